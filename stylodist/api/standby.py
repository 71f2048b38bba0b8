"""A driver that is started before its job is known. Most of a short job's time goes on imports."""

import gc
import pickle
import shutil
import sys
import time
from dataclasses import replace
from importlib import import_module
from os import getpid
from secrets import token_hex
from threading import Lock, Timer
from typing import NamedTuple

import psutil

from stylodist.api import driver, supervising
from stylodist.api.kinds import KINDS
from stylodist.engine import detaching
from stylodist.results.files import write_whole
from stylodist.results.submitted import JobRecord

MODULE = "stylodist.api.standby"
REQUEST = "request"  # The file, in the job's private folder, that sets it going.
PATIENCE_SECONDS = 600  # Time to fill in a form. After that its memory is given back.


class _Waiting(NamedTuple):
    record: JobRecord
    process: psutil.Process
    dismissal: Timer


class Standby:
    """It keeps at most one driver waiting. Any thread may use it."""

    def __init__(self) -> None:
        self._lock = Lock()
        self._waiting: _Waiting | None = None

    def prepare(self) -> None:
        """Have a driver ready, since a job is likely soon."""
        with self._lock:
            if self._waiting:
                return
            record = JobRecord(token_hex(4))
            record.create()
            command = detaching.python_command(MODULE, record.id, str(getpid()))
            if process := detaching.start_detached(command, b"", record.log, {}):
                self._waiting = _Waiting(record, process, Timer(PATIENCE_SECONDS, self.dismiss))
                self._waiting.dismissal.daemon = True
                self._waiting.dismissal.start()

    def start(self, request: driver.Request) -> supervising.Plain:
        """As `supervising.start`, with the waiting driver if there is one."""
        waiting = self._take()
        if waiting is None or not detaching.is_alive(waiting.process):
            return supervising.start(request, {})
        request = replace(request, id=waiting.record.id)
        write_whole(waiting.record.home / REQUEST, pickle.dumps(vars(request)))
        return supervising.start(request, {}, waiting.process)

    def dismiss(self) -> None:
        """End the driver that got no job."""
        if waiting := self._take():
            detaching.stop([waiting.process])
            shutil.rmtree(waiting.record.home, ignore_errors=True)

    def _take(self) -> _Waiting | None:
        with self._lock:
            waiting = self._waiting
            self._waiting = None
        if waiting:
            waiting.dismissal.cancel()
        return waiting


def main() -> None:
    """Load libraries until the job comes, and then drive it. Without its starter, none will."""
    gc.set_threshold(driver.GARBAGE_THRESHOLD)
    record = JobRecord(sys.argv[1])
    starter = detaching.process_with(int(sys.argv[2]))
    request = record.home / REQUEST
    modules = ["stylodist.api.executing", "stylodist.report.style"]
    modules += [KINDS[kind].module_name("run") for kind in ("attribute", "explore", "contrast")]
    while starter and detaching.is_alive(starter) and not request.exists():
        if modules:
            import_module(modules.pop(0))
        else:
            time.sleep(detaching.POLL_SECONDS)
    if not request.exists():
        shutil.rmtree(record.home, ignore_errors=True)
        return
    with request.open(encoding="utf-8") as sys.stdin:  # Where a driver reads its job's bytes.
        driver.main()


if __name__ == "__main__":
    main()
