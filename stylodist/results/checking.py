"""A result folder as it is read: nothing in it is used until it has matched its hash."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

from stylodist.errors import DamagedResultError, StylodistError, listing
from stylodist.locations import public
from stylodist.results import files
from stylodist.results.jobfile import NAME, StoredJob, read_stored_job
from stylodist.results.reserving import settle

REPORT = "report.html"
FIGURES = "figures/"
REMEDY = f"Restore it from a copy, or give the folder's {NAME} to `stylodist run`."


@dataclass
class StoredFile:
    """A file of a result. It may be read long after it was first checked."""

    path: Path
    digest: str
    _checked: tuple[int, float] | None = None  # Its size and time when it last matched.

    def read(self) -> bytes:
        """Its contents as they were written."""
        with reading(self.path):
            data = self.path.read_bytes()
        if sha256(data).hexdigest() != self.digest:
            data = data.replace(b"\r\n", b"\n")  # As Git and some mail programs change them.
            if sha256(data).hexdigest() != self.digest:
                raise self._changed()
        return data

    def check(self) -> None:
        """For a file too large to be read at once, or an array."""
        with reading(self.path):
            status = self.path.stat()
            stamp = (status.st_size, status.st_mtime)
            if stamp != self._checked and files.hash_of(self.path) != self.digest:
                raise self._changed()
        self._checked = stamp

    def _changed(self) -> DamagedResultError:
        return DamagedResultError(
            f"{public(self.path)} is not as it was saved: it is damaged, cut short, edited or"
            f" replaced. {REMEDY}"
        )


@dataclass(frozen=True)
class StoredFolder:
    path: Path
    job: StoredJob
    data: dict[str, StoredFile]  # Tables, matrices and the like. All of them are there.
    pages: dict[str, StoredFile]  # The report and figures that are there. People move these.


def open_folder(folder: Path) -> StoredFolder:
    """A result folder, whose files are all there and all inside it."""
    settle(folder)
    if not (folder / NAME).exists():
        if not folder.exists():
            raise StylodistError(f"{public(folder)} does not exist.")
        raise StylodistError(f"{public(folder)} is not a result folder: it has no {NAME}.")
    try:
        job = read_stored_job(folder / NAME)
    except StylodistError as error:
        raise DamagedResultError(str(error)) from None
    if not job.record:
        raise StylodistError(f"{public(folder)} holds a job file but not its results.")
    _check_record(job)
    stored = {
        name: StoredFile(folder / name, digest) for name, digest in job.record["files"].items()
    }
    data = {name: file for name, file in stored.items() if not _is_page(name)}
    if missing := [name for name, file in data.items() if not file.path.exists()]:
        raise DamagedResultError(f"{public(folder)} has lost {listing(missing)}. {REMEDY}")
    if not job.as_written:
        warnings.warn(
            f"{public(job.path)} was edited, so its settings may not be those of these results.",
            stacklevel=2,
        )
    pages = {name: file for name, file in stored.items() if _is_page(name) and file.path.is_file()}
    return StoredFolder(folder, job, data, pages)


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Name the file in whatever its reader raises. Arrow, Zarr and pandas each have their own."""
    try:
        yield
    except (StylodistError, MemoryError):
        raise
    except Exception as error:
        raise DamagedResultError(f"{public(path)} cannot be read ({error}). {REMEDY}") from None


def _is_page(name: str) -> bool:
    return name == REPORT or name.startswith(FIGURES)


def _check_record(job: StoredJob) -> None:
    record = job.record
    folder = job.path.parent
    damaged = DamagedResultError(f"{public(job.path)} is damaged: its record is not whole.")
    if job.cut_short or not all(record.get(key) for key in ("columns", "files", "jobs")):
        raise damaged
    named = [f"{table}.csv" for table in record["columns"]] + record.get("others", [])
    if "matrix" in record:
        named.append(record["matrix"])
    for name in [*record["files"], *named]:
        if not files.stays_inside(folder, name):
            raise DamagedResultError(f"{public(job.path)} names a file outside its folder: {name}")
    tables = {name for name in record["files"] if name.endswith(".csv")}
    if not tables <= set(named) <= record["files"].keys():
        raise damaged
    if any(map(_is_page, named)) or NAME in record["files"]:
        raise damaged
