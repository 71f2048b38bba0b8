"""Result folders: which may be written to, and how results appear in them all at once."""

import os
import shutil
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from hashlib import file_digest, sha256
from itertools import count
from pathlib import Path
from typing import Any
from uuid import uuid4

from stylodist.api.jobfile import NAME, read_job
from stylodist.errors import StylodistError, listing
from stylodist.locations import is_url, private_folder, public

DRAFT = ".stylodist-draft-"


def hash_files(folder: Path) -> dict[str, str]:
    return {name: _hash(folder / name) for name in _files(folder)}


def obstacle(folder: Path, job: str) -> str | None:
    """What writing this job's results would disturb, if anything."""
    if not folder.is_dir():
        return None
    record = _record(folder)
    if record and job not in record.get("jobs", ()):
        return "holds the results of another job, or of other texts"
    own = _untouched(folder, record)
    others = (name for name in _files(folder) if name not in own and not (record and name == NAME))
    if first := [name for name, _ in zip(others, range(4), strict=False)]:
        return f"holds files that this job did not write, or that were edited ({listing(first, 4)})"
    return None


def check_folder(folder: Path, job: str, overwrite: bool) -> None:
    nearest = next((path for path in (folder, *folder.parents) if path.exists()), None)
    if nearest and not nearest.is_dir():
        raise StylodistError(f"cannot put the results in {public(folder)}: {nearest} is a file.")
    if nearest and not is_url(folder) and not os.access(nearest, os.W_OK | os.X_OK):
        raise StylodistError(f"cannot put the results in {public(folder)}: {nearest} is read-only.")
    if not overwrite and (reason := obstacle(folder, job)):
        raise StylodistError(
            f"{public(folder)} {reason}. Choose another folder, or add --overwrite"
            " (overwrite=True in Python)."
        )


def free_folder(stem: Path, job: str) -> Path:
    """The first of stem, stem-2, stem-3… that is new or holds only this job's results."""
    names = (stem.with_name(stem.name + (f"-{n}" if n > 1 else "")) for n in count(1))
    return next(path for path in names if not path.is_file() and not obstacle(path, job))


@contextmanager
def drafting(folder: Path) -> Iterator[Path]:
    """A hidden folder to write in. Its files move to `folder` only if all goes well."""
    beside = (
        private_folder("drafts") if is_url(folder) else folder if folder.is_dir() else folder.parent
    )
    draft = beside / f"{DRAFT}{uuid4().hex}"
    try:
        draft.mkdir(parents=True)
        yield draft
        with ThreadPoolExecutor(1) as pool:  # Ctrl-C reaches only the main thread.
            pool.submit(_publish, draft, folder).result()
    except OSError as error:
        raise StylodistError(f"cannot write the results to {public(folder)}: {error}.") from None
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _publish(draft: Path, folder: Path) -> None:
    if not is_url(folder) and not folder.exists():
        draft.rename(folder)
        return
    # The folder itself stays, as it may be a mount or someone's working folder. It has a
    # job.toml only while its results are whole.
    stale = _untouched(folder, _record(folder))
    _remove(folder / NAME)
    for name in stale | {name for name in _files(draft) if name.endswith(".zarr")}:
        _remove(folder / name)
    for name in sorted(_files(draft), key=lambda name: name == NAME):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        _move(draft / name, folder / name)


def _record(folder: Path) -> dict[str, Any]:
    try:
        return read_job(folder / NAME).record
    except StylodistError:
        return {}


def _untouched(folder: Path, record: Mapping[str, Any]) -> set[str]:
    """The files that an earlier run wrote, and that nobody has changed since."""
    written = record.get("files", {})
    present = written.keys() & set(_files(folder)) if written else ()
    return {name for name in present if _hash(folder / name) == written[name]}


def _files(folder: Path) -> Iterator[str]:
    """A Zarr array is a folder, but counts as one file."""
    for path in sorted(folder.iterdir(), key=str) if folder.is_dir() else ():
        if path.name.startswith(DRAFT) or path.name in (".DS_Store", "Thumbs.db"):
            continue
        if path.is_dir() and not path.is_symlink() and path.suffix != ".zarr":
            yield from (f"{path.name}/{name}" for name in _files(path))
        else:
            yield path.name


def _hash(path: Path) -> str:
    if path.is_dir():  # It may hold terabytes, so its files' sizes stand for their contents.
        sizes = [(name, (path / name).stat().st_size) for name in _files(path)]
        return sha256(repr(sizes).encode()).hexdigest()
    with path.open("rb") as file:
        return file_digest(file, "sha256").hexdigest()


def _move(source: Path, target: Any) -> None:
    if is_url(target):
        target.fs.put(str(source), target.path, recursive=source.is_dir())
    else:
        source.replace(target)


def _remove(path: Any) -> None:
    if is_url(path) and path.exists():
        path.fs.rm(path.path, recursive=True)
    elif path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
