"""The `stylodist` command. It imports next to nothing until it can answer Ctrl-C."""

import gc
import os
import signal
import sys
import warnings
from collections.abc import Sequence
from typing import Any, NoReturn

from stylodist.errors import OUT_OF_MEMORY, StylodistError

FAILED = 2
INTERRUPTED = 130  # As a shell reports SIGINT.
GARBAGE_THRESHOLD = 100_000  # Imports make a great many objects, and none of them is garbage.

_signals: list[int] = []  # Those that have asked the command to stop.


def main(arguments: Sequence[str], cores: int = 1) -> int:
    """Run a command. Returns its exit status."""
    try:
        from stylodist.cli.commands import run_command

        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_: _say(f"warning: {message}")
            run_command(arguments, cores)
    except (KeyboardInterrupt, Exception) as error:
        # A library that is interrupted as it loads may raise anything.
        if isinstance(error, KeyboardInterrupt) or _signals:
            _say("interrupted. A long job goes on from its finished work if it is run again.")
            return INTERRUPTED
        if isinstance(error, MemoryError):
            _say(f"error: {OUT_OF_MEMORY}")
        elif isinstance(error, StylodistError | OSError):
            _say(f"error: {error}")
        else:
            raise
        return FAILED
    return 0


def script() -> NoReturn:
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
    # After Ctrl-C, a process of loky's frees the helpers' locks. It need not say so.
    os.environ["PYTHONWARNINGS"] = f"{os.environ.get('PYTHONWARNINGS', '')},ignore:resource_tracker"
    gc.set_threshold(GARBAGE_THRESHOLD)
    sys.unraisablehook = _interrupt_again
    try:
        signal.signal(signal.SIGTERM, _stop)  # As a batch system ends a job.
        if signal.getsignal(signal.SIGINT) != signal.SIG_IGN:  # As it is for a background job.
            signal.signal(signal.SIGINT, _stop)
        status = main(sys.argv[1:], os.cpu_count() or 1)
        signal.signal(signal.SIGINT, signal.SIG_IGN)
    except KeyboardInterrupt:  # A second one, while the first was answered.
        status = INTERRUPTED
    if status == INTERRUPTED:
        os._exit(status)  # Without waiting for running kernels.
    gc.freeze()  # Spares a last search for garbage.
    sys.exit(status)


def _stop(number: int, _frame: object) -> None:
    _signals.append(number)
    raise KeyboardInterrupt


def _interrupt_again(unraisable: Any) -> None:
    """Python prints and forgets a Ctrl-C that lands in a destructor or a callback."""
    if isinstance(unraisable.exc_value, KeyboardInterrupt):
        from _thread import interrupt_main
        from threading import Timer

        Timer(0.05, interrupt_main, [_signals[-1] if _signals else signal.SIGINT]).start()
    elif not _signals:
        sys.__unraisablehook__(unraisable)


def _say(message: str) -> None:
    print(f"stylodist: {message}", file=sys.stderr, flush=True)
