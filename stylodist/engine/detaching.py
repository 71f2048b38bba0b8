"""Processes that outlive the one that starts them, and how to stop them."""

import os
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import psutil

POLL_SECONDS = 0.02
TERMINATE_SECONDS = 1  # Between asking processes to end and killing them.
# Started through this, a process is nobody's child: an editor that kills all that it has started
# misses it, and no one has to collect its exit status.
GO_BETWEEN = """
import subprocess, sys
print(subprocess.Popen(sys.argv[1:], stdin=sys.stdin, stdout=sys.stderr, stderr=sys.stderr).pid)
"""


def python_command(module: str, *arguments: str) -> list[str]:
    """The command that runs a module, without the working folder among its imports."""
    return [sys.executable, "-P", "-m", module, *arguments]


def start_detached(
    command: Sequence[str], given: bytes, log: Path, environment: Mapping[str, str]
) -> psutil.Process | None:
    """A new process that reads `given` and writes to `log`; or None, if it has already ended."""
    imports = os.pathsep.join(str(Path(folder).absolute()) for folder in sys.path)
    variables = {**os.environ, **environment, "PYTHONPATH": imports, "PYTHONIOENCODING": "utf-8"}
    with log.open("ab") as output:

        def start(flags: int) -> bytes:
            return subprocess.run(
                [sys.executable, "-I", "-S", "-c", GO_BETWEEN, *command],
                input=given,
                stdout=subprocess.PIPE,
                stderr=output,
                env=variables,
                start_new_session=sys.platform != "win32",
                creationflags=flags,
                check=True,
            ).stdout

        if sys.platform == "win32":
            own_console = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
            try:
                number = start(own_console | subprocess.CREATE_BREAKAWAY_FROM_JOB)
            except PermissionError:  # The terminal lets nothing leave its group of processes.
                number = start(own_console)
        else:
            number = start(0)
    return process_with(int(number))


def process_with(number: int, argument: str | None = None) -> psutil.Process | None:
    """The process of that number. Numbers are used again, so an `argument` makes sure of it."""
    with suppress(psutil.Error):
        process = psutil.Process(number)
        if argument is None or argument in process.cmdline():
            return process
    return None


def is_alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False


def with_descendants(process: psutil.Process) -> list[psutil.Process]:
    try:
        return [process, *process.children(recursive=True)]
    except psutil.Error:
        return []


def wait_for_end(processes: Sequence[psutil.Process], seconds: float) -> None:
    deadline = time.monotonic() + seconds
    while any(map(is_alive, processes)) and time.monotonic() < deadline:
        time.sleep(POLL_SECONDS)


def stop(processes: Sequence[psutil.Process]) -> None:
    """End the processes. The one that frees the others' semaphores is given time to do so."""
    for end in (psutil.Process.terminate, psutil.Process.kill):
        for process in processes:
            with suppress(psutil.Error):
                end(process)
        wait_for_end(processes, TERMINATE_SECONDS)
