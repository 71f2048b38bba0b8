"""The hidden folder in which the results for a folder are drafted, and who owns it."""

from contextlib import suppress
from hashlib import sha256
from itertools import takewhile
from pathlib import Path

from stylodist.errors import FolderInUseError, StylodistError
from stylodist.locations import is_url, private_folder, public
from stylodist.results import files
from stylodist.results.journal import CLEARED, JOURNAL, NEW, OLD
from stylodist.results.locks import LOCK, Lease, Lock

OWNER = "job"  # Names the job whose unfinished array is in the draft.


class Workspace:
    """It lies on the folder's own disk: inside the folder, or beside it until it exists."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.home, self._other_home = _homes(folder)
        self.draft = self.home / NEW
        # Where files wait to be moved into the folder. For a URL the draft is uploaded there.
        self.stage = folder / files.DRAFT if is_url(folder) else self.home
        self._lock = Lock(self.home)
        self._lease = Lease(self.stage, self._lock) if is_url(folder) else None
        self._made = list(takewhile(lambda path: not path.exists(), self.home.parents))

    def acquire(self, wait_seconds: float = 0) -> None:
        """Become its one owner, or raise `FolderInUseError`."""
        if any(map(files.is_link, (self.home, self.draft, self.home / OWNER))):
            raise StylodistError(f"{self.home} is or holds a link. Delete it.")
        if not self._lock.acquire(wait_seconds):
            raise self._in_use()
        try:
            # The folder may have appeared between one job's choice of a home and another's.
            if self._other_home and _is_locked(self._other_home):
                raise self._in_use()
            if self._lease and not self._lease.acquire():
                raise self._in_use()
        except BaseException:
            self._unlock()
            raise

    def is_held(self) -> bool:
        return self._lock.is_held() and (self._lease is None or self._lease.is_held())

    def is_in_use(self) -> bool:
        """Whether a running job owns it."""
        return _is_locked(self.home) or bool(self._lease and self._lease.holder())

    def has_journal(self) -> bool:
        return (self.stage / JOURNAL).exists()

    def unfinished_job(self) -> str | None:
        """The job whose array an interrupted run has left in the draft."""
        with suppress(OSError):
            if any(self.draft.glob("*.zarr")):
                return (self.home / OWNER).read_text("ascii", "replace")
        return None

    def held_bytes(self) -> int:
        """The disk that an interrupted run's array takes."""
        return sum(path.stat().st_size for path in self.draft.glob("*.zarr/c/*/*"))

    def start_draft(self, job: str) -> None:
        """Empty the draft, but for the tiles that this same job has finished before."""
        self.tidy(keep_array=self.unfinished_job() == job)
        self.draft.mkdir(exist_ok=True)
        (self.home / OWNER).write_text(job, "ascii")

    def tidy(self, keep_array: bool) -> None:
        """Remove what a move or a draft has left. No journal may be open."""
        files.remove(self.stage / CLEARED)
        files.remove(self.stage / OLD)
        if self._lease:
            files.remove(self.stage / NEW)
        if keep_array:
            left = [path for path in self.draft.iterdir() if path.suffix != ".zarr"]
        else:
            left = [path for path in self.home.iterdir() if path.name != LOCK]
        for path in left:
            files.remove(path)

    def release(self) -> None:
        """Give it up. Only an open journal, or an array that can be resumed, is left behind."""
        try:
            if self._lease:
                self._lease.release()
            with suppress(OSError):
                if self.is_held() and not self.has_journal():
                    self.tidy(keep_array=self.unfinished_job() is not None)
                    if self._lease:
                        files.remove(self.stage)
        finally:
            self._unlock()

    def _unlock(self) -> None:
        self._lock.release()
        with suppress(OSError):  # Only empty folders go.
            for path in (self.home, *self._made):
                path.rmdir()

    def _in_use(self) -> FolderInUseError:
        return FolderInUseError(
            f"another job is writing its results to {public(self.folder)}. Wait for it to end,"
            " or choose another folder."
        )


def _homes(folder: Path) -> tuple[Path, Path | None]:
    """Where a folder's workspace is, and where else another job might have put it."""
    if is_url(folder):
        name = sha256(public(folder).rstrip("/").encode()).hexdigest()[:32]
        return private_folder("drafts") / name, None
    inside = folder / files.DRAFT
    beside = folder.parent / f"{files.DRAFT}-{folder.name}"
    if folder.is_dir() and (inside.exists() or not beside.exists()):
        return inside, beside
    return beside, inside


def _is_locked(home: Path) -> bool:
    if not (home / LOCK).exists():
        return False
    lock = Lock(home)
    if not lock.acquire():
        return True
    lock.release()
    with suppress(OSError):
        home.rmdir()
    return False
