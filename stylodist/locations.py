"""Files and folders, on this computer or at an fsspec URL."""

import os
import re
from contextlib import suppress
from os import PathLike
from pathlib import Path
from typing import Any, cast

from platformdirs import user_cache_path

from stylodist.errors import StylodistError, reason

_URL = re.compile(r"[a-z][a-z0-9+]+://", re.I)
_OBJECT_STORE = re.compile(r"(s3a?|gc?s|az|abfss?|oss)://", re.I)


def is_url(where: object) -> bool:
    return bool(_URL.match(str(where)))


def has_buckets(where: object) -> bool:
    """Whether it is in an object store, where making a folder would make a bucket."""
    return bool(_OBJECT_STORE.match(str(where)))


def check_bucket(where: Any) -> None:
    """Refuse to write to a bucket that does not exist: its name was most likely mistyped."""
    if not has_buckets(where):
        return
    bucket = where.path.lstrip("/").partition("/")[0]
    if not where.fs.exists(bucket):
        raise StylodistError(
            f"cannot write to {public(where)}: there is no bucket '{bucket}', or it is closed to"
            " you. Check its name; stylodist does not create buckets."
        )


def knock(store: Any, name: str) -> None:
    """Raise now if an object store cannot be asked at all, as without credentials or a network."""
    with suppress(OSError):  # It has answered, and whoever uses the name says what that means.
        store.info(name)


def locate(where: str | PathLike[str]) -> Path:
    """An absolute path without links, or for a URL something that acts like one."""
    if not is_url(where):
        return _local(os.fspath(where))
    from upath import UPath

    try:
        path = UPath(where)
        local = "file" in path.fs.protocol
        path.fs.invalidate_cache()  # An earlier job's listing would miss new files.
        if has_buckets(where):
            knock(path.fs, path.path)
    except Exception as error:  # Each of fsspec's backends fails in its own way.
        raise StylodistError(f"cannot open {public(where)}: {error}") from None
    return _local(path.path) if local else cast(Path, path)


def _local(name: str) -> Path:
    if not name.strip():
        raise StylodistError("the path is empty. For the working folder, give a full stop (.).")
    try:
        path = Path(name).expanduser()
    except RuntimeError:
        raise StylodistError(f"cannot open {name}: there is no such user's home folder.") from None
    try:
        path = Path(os.path.realpath(path))
        with suppress(FileNotFoundError, NotADirectoryError):
            path.stat()  # Finds a loop of links, or a name that is too long.
    except OSError as error:
        raise StylodistError(f"cannot open {name}: {reason(error)}.") from None
    except ValueError:
        raise StylodistError(f"cannot open {name!r}: no file can have that name.") from None
    return path


def public(where: object) -> str:
    """For files and messages: without the password or token that a URL may hold."""
    return re.sub(r"(?<=://)[^/]*@|\?.*", "", str(where)) if is_url(where) else str(where)


def private_folder(name: str) -> Path:
    """A folder in this computer's cache that only the user can read."""
    given = os.environ.get("STYLODIST_CACHE", "")
    cache = user_cache_path("stylodist")
    if given and not is_url(given):
        cache = Path(os.path.expanduser(given))  # noqa: PTH111 (Path's raises for an unknown user.)
    with suppress(OSError):
        cache.mkdir(mode=0o700, parents=True, exist_ok=True)
        (cache / name).mkdir(mode=0o700, exist_ok=True)
    return cache.absolute() / name
