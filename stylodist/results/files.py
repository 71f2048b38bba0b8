"""Files on this computer or at a URL: listing, hashing, moving, and writing them whole."""

import os
import shutil
from collections.abc import Iterator
from contextlib import suppress
from hashlib import file_digest, sha256
from pathlib import Path, PureWindowsPath
from typing import Any
from uuid import uuid4

from stylodist.errors import StylodistError, reason
from stylodist.locations import check_bucket, has_buckets, is_url, public

DRAFT = ".stylodist-draft"  # Begins the name of everything that is not yet published.
SYSTEM_FILES = (".DS_Store", "Thumbs.db", "desktop.ini")
# What Excel, LibreOffice and macOS put beside a file that is open or was copied.
SYSTEM_PREFIXES = ("~$", ".~lock.", "._")


def write_whole(path: Path, data: bytes) -> None:
    """Write a file, here or at a URL, so that it has either its old contents or the new."""
    check_bucket(path)
    # An object store shows an object only when it is whole.
    draft = path if has_buckets(path) else path.with_name(f"{DRAFT}-{uuid4().hex}")
    try:
        if path.is_dir():
            raise IsADirectoryError(0, "it is a folder")
        make_folder(path.parent)
        draft.write_bytes(data)
        if draft is not path:
            move(draft, path)
    except OSError as error:
        raise StylodistError(f"cannot write {public(path)}: {reason(error)}.") from None
    finally:
        if draft is not path:
            with suppress(OSError):
                remove(draft)


def names_in(folder: Path) -> Iterator[str]:
    """The files under a folder, without drafts or system files. A Zarr array counts as one."""
    for path in sorted(folder.iterdir(), key=str) if folder.is_dir() else ():
        if path.name.startswith((DRAFT, *SYSTEM_PREFIXES)) or path.name in SYSTEM_FILES:
            continue
        if is_real_folder(path) and path.suffix != ".zarr":
            yield from (f"{path.name}/{name}" for name in names_in(path))
        else:
            yield path.name


def hash_of(path: Path) -> str:
    """The SHA-256 of a file. An array may hold terabytes, so it is that of its files' sizes."""
    if path.is_dir():
        sizes = [(name, (path / name).stat().st_size) for name in names_in(path)]
        return sha256(repr(sizes).encode()).hexdigest()
    with path.open("rb") as file:
        return file_digest(file, "sha256").hexdigest()


def is_relative_name(name: str) -> bool:
    """Whether a name leads down from a folder on every system."""
    strictest = PureWindowsPath(name)  # It knows both slashes, and drives.
    leaves = strictest.anchor or ".." in strictest.parts or "://" in name
    return bool(strictest.parts) and not leaves and "\0" not in name


def stays_inside(folder: Path, name: object) -> bool:
    """Whether a name that a folder gives lies within it, through any links."""
    if not isinstance(name, str) or not is_relative_name(name):
        return False
    if is_url(folder):
        return True
    return Path(os.path.realpath(folder / name)).is_relative_to(os.path.realpath(folder))


def is_link(path: Path) -> bool:
    return not is_url(path) and path.is_symlink()


def is_real_folder(path: Path) -> bool:
    return path.is_dir() and not is_link(path)


def present(path: Path) -> bool:
    """Whether anything has this name, even a broken link."""
    return is_link(path) or path.exists()


def make_folder(path: Path) -> None:
    if not has_buckets(path):  # An object store has no folders, and would make a bucket.
        path.mkdir(parents=True, exist_ok=True)


def move(source: Any, target: Any) -> None:
    """Move a file or an array within one file system."""
    make_folder(target.parent)
    if not is_url(source):
        source.replace(target)
    elif source.is_dir():
        for name in names_in(source):
            move(source / name, target / name)
        remove(source)
    else:
        source.fs.mv(source.path, target.path)


def copy(source: Path, target: Any) -> None:
    """Copy a file or a folder, to or from a URL too."""
    if source.is_dir():
        for name in names_in(source):
            copy(source / name, target / name)
        return
    make_folder(target.parent)
    with source.open("rb") as original, target.open("wb") as duplicate:
        shutil.copyfileobj(original, duplicate)


def remove(path: Any) -> None:
    """Delete a file or a folder, if it is there."""
    if is_url(path):
        if path.exists():
            path.fs.rm(path.path, recursive=True)
    elif is_real_folder(path):
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
