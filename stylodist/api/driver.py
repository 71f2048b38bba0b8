"""The process that runs a submitted job: it checks the job, waits for its turn, and runs it.

It loads nothing heavy before its turn, so a long queue takes little memory.
"""

import gc
import logging
import os
import pickle
import subprocess
import sys
import time
import traceback
import warnings
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from hashlib import sha256
from pathlib import Path
from threading import Event, RLock, Thread
from typing import TYPE_CHECKING, Any

from filelock import FileLock, Timeout

from stylodist.engine.detaching import python_command
from stylodist.errors import OUT_OF_MEMORY, CancelledError, FolderInUseError, StylodistError
from stylodist.locations import locate, public
from stylodist.results.submitted import Entry, JobRecord, JobStatus, State, saved_at

if TYPE_CHECKING:
    from stylodist.api.drawing import Render
    from stylodist.engine.progress import Progress

MODULE = "stylodist.api.driver"
CHECK_ONLY = "--check"
STARTING = "Starting"  # The stage before the job's own first.
TICK_SECONDS = 0.2  # Between two looks at the queue, and two writings of the progress.
MOST_WARNINGS = 20  # The log has them all.
GARBAGE_THRESHOLD = 100_000  # Imports make a great many objects, and none of them is garbage.


@dataclass(frozen=True)
class Request:
    """A job as it was at its submission, in a form that any system can load."""

    id: str
    kind: str
    job: bytes  # Its settings, and the file that they came from, pickled.
    default_out: str
    spellings: dict[str, str]  # The settings that the user typed under another name.
    scheduler: str | None  # As the user gave it.
    own_scheduler: str | None = None  # The same, as its own computer reaches it.


class Reporter:
    """Keeps a job's record up to date, and passes on a request to cancel."""

    def __init__(self, record: JobRecord, entry: Entry) -> None:
        self.record = record
        self.entry = entry
        self.on_cancel: Callable[[], None] = lambda: None
        self._stages: dict[str, Progress] = {}  # Those under way, the innermost last.
        self._written: Entry | None = None
        self._lock = RLock()
        self._ended = Event()

    def change(self, **fields: Any) -> None:
        with self._lock:
            self.entry = replace(self.entry, status=replace(self.entry.status, **fields))

    def write(self) -> None:
        with self._lock:
            if self.entry != self._written:
                self.record.write(self.entry)
                self._written = self.entry

    def follow(self) -> None:
        """Write every change, from now until the job ends."""
        Thread(target=self._follow, daemon=True).start()

    def accept(self, folder: Path | None) -> None:
        earlier_results = saved_at(folder) if folder else None
        with self._lock:
            self.entry = replace(self.entry, accepted=True, earlier_results=earlier_results)
            self.change(folder=folder)
            self.write()

    def progress(self, event: "Progress") -> None:
        with self._lock:
            self._stages[event.stage] = event
            if event.finished:
                del self._stages[event.stage]
            shown = next(reversed(self._stages.values()), None)
            if shown is None:
                self.change(stage="Working", progress=0.0, seconds_left=None)
            else:
                share = shown.done / shown.total if shown.total else 0.0
                self.change(stage=shown.stage, progress=share, seconds_left=shown.seconds_left)

    def warn(self, message: object, *_: object) -> None:
        print(f"warning: {message}", file=sys.stderr, flush=True)
        with self._lock:
            different = dict.fromkeys([*self.entry.status.warnings, str(message)])
            self.change(warnings=tuple(different)[-MOST_WARNINGS:])

    def end(self, state: State, error: str | None = None) -> None:
        self._ended.set()
        with self._lock:
            self.entry = replace(self.entry, status=self.entry.status.ending(state, error))
            self.write()

    def _follow(self) -> None:
        while not self._ended.wait(TICK_SECONDS):
            with suppress(StylodistError, OSError):  # The job matters more than its record.
                if self.record.cancel_request.exists():
                    self.on_cancel()
                self.write()


class _CheckPassed(Exception):
    """Ends a job that was started only to be checked."""


def drive(request: Request) -> None:
    """Run the job in its turn, and record how it ends."""
    record = JobRecord(request.id)
    status = JobStatus(request.id, request.kind, submitted=time.time(), scheduler=request.scheduler)
    reporter = Reporter(record, Entry(status, os.getpid()))
    with record.lock():
        reporter.write()
        try:
            with _turn(request, reporter):
                reporter.change(state="running", stage=STARTING)
                reporter.follow()
                _run(request, reporter)
        except Exception as error:
            _record_failure(reporter, error)
        else:
            reporter.end("done")


def check(request: Request) -> None:
    """Record whether a job that has to wait could start, and then give its memory back."""
    record = JobRecord(request.id)
    entry = record.read()
    assert entry, "The driver writes it first."
    reporter = Reporter(record, entry)

    def accept(folder: Path) -> None:
        is_named = _values(request).get("out") is not None  # Else it is chosen in the job's turn.
        for other in _unfinished(before=entry.status) if is_named else ():
            if other.folder and public(other.folder) == public(folder):
                raise FolderInUseError(
                    f"job {other.id} will put its results in {public(folder)}."
                    " Cancel it, or choose another folder."
                )
        raise _CheckPassed(folder if is_named else None)

    try:
        _execute(request, reporter, accept)
    except _CheckPassed as passed:
        reporter.accept(passed.args[0])
    except Exception as error:
        _record_failure(reporter, error)


def _turn(request: Request, reporter: Reporter) -> Any:
    """The held lock of the job's queue. This computer has one queue, and each cluster another."""
    record = reporter.record
    queue = sha256(repr(request.own_scheduler).encode()).hexdigest()[:16]
    lock = FileLock(record.home.parent / f"queue-{queue}.lock")
    earlier = _unfinished(before=reporter.entry.status)
    ahead = [JobRecord(other.id) for other in earlier if other.scheduler == request.scheduler]
    while True:
        while ahead and not ahead[-1].has_driver():
            ahead.pop()
        if not ahead:
            with suppress(Timeout):
                return lock.acquire(timeout=0)
        if not reporter.entry.accepted:
            _check_apart(request, reporter)
        if record.cancel_request.exists():
            raise CancelledError("the job was cancelled.")
        time.sleep(TICK_SECONDS)


def _unfinished(before: JobStatus) -> list[JobStatus]:
    """The queued and running jobs that were submitted earlier, the earliest first."""
    earlier = []
    for record in JobRecord.every():
        with suppress(StylodistError):  # A damaged record must not stop other jobs.
            entry = record.current()
            if entry and not entry.status.ended and entry.status.submitted < before.submitted:
                earlier.append(entry.status)
    return sorted(earlier, key=lambda other: other.submitted)


def _check_apart(request: Request, reporter: Reporter) -> None:
    command = python_command(MODULE, request.id, CHECK_ONLY)
    subprocess.run(command, input=pickle.dumps(vars(request)), check=False)
    reporter.entry = reporter.record.read() or reporter.entry
    if not reporter.entry.accepted:
        raise StylodistError(reporter.entry.status.error or "the job's check was killed.")


def _run(request: Request, reporter: Reporter) -> None:
    from stylodist.api.drawing import helping_with
    from stylodist.api.kinds import KINDS

    with helping_with(KINDS[request.kind], _values(request), os.cpu_count() or 1) as helpers:
        result = _execute(request, reporter, reporter.accept, helpers)
    reporter.change(folder=result.folder)


def _values(request: Request) -> dict[str, Any]:
    return pickle.loads(request.job)[0]


def _execute(
    request: Request,
    reporter: Reporter,
    on_reserved: Callable[[Path], None],
    helpers: Sequence["Render"] = (),
) -> Any:
    from stylodist.api.executing import execute
    from stylodist.api.kinds import KINDS

    values, origin = pickle.loads(request.job)
    origin = replace(origin, stored=replace(origin.stored, path=locate(origin.stored.path)))
    warnings.showwarning = reporter.warn  # type: ignore[assignment]

    def watch(session: Any) -> None:
        session.listeners.append(reporter.progress)
        reporter.on_cancel = session.cancel

    return execute(
        KINDS[request.kind],
        values | {"quiet": True, "scheduler": request.own_scheduler},
        origin,
        spell=lambda name: request.spellings.get(name, name),
        default_out=Path(request.default_out),
        helpers=helpers,
        on_session=watch,
        on_reserved=on_reserved,
    )


def _record_failure(reporter: Reporter, error: Exception) -> None:
    if isinstance(error, CancelledError) or reporter.record.cancel_request.exists():
        reporter.end("cancelled")
    elif isinstance(error, MemoryError):
        reporter.end("failed", OUT_OF_MEMORY)
    elif isinstance(error, StylodistError | OSError):
        reporter.end("failed", str(error))
    else:
        traceback.print_exception(error)
        reporter.end("failed", f"{error!r}. The details are in {reporter.record.log}.")


def main() -> None:
    gc.set_threshold(GARBAGE_THRESHOLD)
    logging.getLogger("distributed.client").disabled = True  # The job says what was lost.
    request = Request(**pickle.load(sys.stdin.buffer))
    if CHECK_ONLY in sys.argv:
        check(request)
    else:
        drive(request)
    sys.stderr.flush()
    os._exit(0)  # Without waiting for running kernels.


if __name__ == "__main__":
    main()
