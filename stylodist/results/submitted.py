"""The records of submitted jobs: a private folder of plain files for each.

A job's driver, the process that runs it, holds a lock in that folder. The system frees the lock
however the driver ends, so a job is never taken to be running when it is not.
"""

import json
import re
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal, Self, TypeVar, cast

from filelock import FileLock, Timeout

from stylodist.errors import StylodistError
from stylodist.locations import is_url, locate, private_folder, public
from stylodist.results import files

FORMAT = 1
ID = re.compile(r"[0-9a-f]{8}")
PROBE_SECONDS = 0.05  # Another reader may hold a dead driver's lock for an instant.
WINDOWS_TRIES = 20  # Windows neither replaces a file that is being read, nor the reverse.
DRIVER_DIED = (
    "its process ended before the job did. It may have been killed, or run out of memory, or the"
    " computer was shut down. Submit the job again, and it resumes."
)

State = Literal["queued", "running", "done", "failed", "cancelled"]
Value = TypeVar("Value")


@dataclass(frozen=True)
class JobStatus:
    """How a submitted job stands. `progress` (0 to 1) and `seconds_left` are those of its stage."""

    id: str
    kind: str
    state: State = "queued"
    stage: str = ""
    progress: float = 0.0
    seconds_left: float | None = None
    folder: Path | None = None  # It holds the results once the job is done.
    error: str | None = None
    warnings: tuple[str, ...] = ()
    submitted: float = 0.0  # Seconds since 1970.
    scheduler: str | None = None

    @property
    def ended(self) -> bool:
        """Whether the job is done, has failed or was cancelled."""
        return self.state not in ("queued", "running")

    def ending(self, state: State, error: str | None = None) -> Self:
        """The status of the job once it has ended so."""
        if state == "done":
            return replace(self, state=state, stage="", progress=1.0, seconds_left=None, error=None)
        return replace(self, state=state, seconds_left=None, error=error)


@dataclass(frozen=True)
class Entry:
    """What a record's file holds."""

    status: JobStatus
    process: int | None = None  # The driver's.
    accepted: bool = False  # Whether its settings, inputs and folder have passed their checks.
    earlier_results: float | None = None  # When those that were in its folder were saved.

    def plain(self) -> dict[str, Any]:
        """The entry as JSON holds it, without any password that the folder's URL has."""
        folder = public(self.status.folder) if self.status.folder else None
        return vars(self) | {"status": vars(self.status) | {"folder": folder}}

    @classmethod
    def from_plain(cls, values: dict[str, Any]) -> Self:
        status = dict(values["status"])
        status["folder"] = _folder(status["folder"]) if status["folder"] else None
        status["warnings"] = tuple(status["warnings"])
        others = {name: value for name, value in values.items() if name != "status"}
        return cls(JobStatus(**status), **others)


class JobRecord:
    """One job's files. Only its driver writes the entry for as long as the driver lives."""

    def __init__(self, job_id: str, on_cluster: bool = False) -> None:
        """With `on_cluster`, it is this computer's copy of a record that a cluster keeps."""
        self.id = job_id
        self.home = private_folder("jobs") / job_id
        self.log = self.home / "log.txt"
        self.cancel_request = self.home / "cancel"
        self.path = self.home / ("cluster.json" if on_cluster else "status.json")

    @classmethod
    def every(cls, on_cluster: bool = False) -> list[Self]:
        folder = private_folder("jobs")
        names = [path.name for path in folder.glob("*") if ID.fullmatch(path.name)]
        records = [cls(name, on_cluster) for name in names]
        return [record for record in records if record.path.exists()]

    def create(self) -> None:
        self.home.mkdir(mode=0o700, exist_ok=True)

    def lock(self) -> FileLock:
        """The lock that the driver holds."""
        return FileLock(self.home / "lock", thread_local=False)

    def has_driver(self, wait_seconds: float = PROBE_SECONDS) -> bool:
        """Whether a driver still holds the lock after so long."""
        if not self.home.exists():
            return False
        try:
            with self.lock().acquire(timeout=wait_seconds, poll_interval=PROBE_SECONDS / 5):
                return False
        except Timeout:
            return True

    def write(self, entry: Entry) -> None:
        data = json.dumps({"format": FORMAT, **entry.plain()}, indent=1).encode()
        _retrying(lambda: files.write_whole(self.path, data), StylodistError)

    def read(self) -> Entry | None:
        """The entry as it was last written, if there is one."""
        try:
            values = json.loads(_retrying(self.path.read_bytes, PermissionError))
            version = values.pop("format")
            if version == FORMAT:
                return Entry.from_plain(values)
        except FileNotFoundError:
            return None
        except StylodistError:
            raise
        except (ValueError, KeyError, TypeError, AttributeError):
            raise StylodistError(f"{self.path} is damaged. Delete its folder.") from None
        raise StylodistError(
            f"{self.path} has format {version}, and this stylodist reads format {FORMAT}."
            " Upgrade stylodist."
        )

    def current(self) -> Entry | None:
        """The entry, corrected if its driver has died."""
        entry = self.read()
        if entry is None or entry.status.ended or self.has_driver():
            return entry
        entry = self.read()  # The driver may have finished in the meantime.
        if entry is None or entry.status.ended:
            return entry
        if self.cancel_request.exists():
            return replace(entry, status=entry.status.ending("cancelled"))
        return replace(entry, status=entry.status.ending("failed", DRIVER_DIED))


def saved_at(folder: Path) -> float | None:
    """When the results in a folder were saved, if it has any."""
    try:
        return (locate(folder) / "job.toml").stat().st_mtime
    except (OSError, StylodistError):
        return None


def _folder(name: str) -> Path:
    """Its store is not asked, since only the cluster may have the credentials."""
    if not is_url(name):
        return Path(name)
    from upath import UPath

    return cast(Path, UPath(name))


def _retrying(action: Callable[[], Value], failure: type[Exception]) -> Value:
    for _ in range(WINDOWS_TRIES - 1):
        try:
            return action()
        except failure:
            time.sleep(0.01)
    return action()
