"""Files and folders, on this computer or at an fsspec URL."""

import os
import re
from contextlib import suppress
from os import PathLike
from pathlib import Path
from typing import cast

from platformdirs import user_cache_path

from stylodist.errors import StylodistError

_URL = re.compile(r"[a-z][a-z0-9+]+://", re.I)


def is_url(where: object) -> bool:
    return bool(_URL.match(str(where)))


def locate(where: str | PathLike[str]) -> Path:
    """An absolute path, or for a URL something that acts like one."""
    if not is_url(where):
        return Path(where).expanduser().resolve()
    from upath import UPath

    try:
        path = UPath(where)
        local = "file" in path.fs.protocol
    except Exception as error:  # Each of fsspec's backends fails in its own way.
        raise StylodistError(f"cannot open {public(where)}: {error}") from None
    return Path(path.path).resolve() if local else cast(Path, path)


def public(where: object) -> str:
    """For files and messages: without the password or token that a URL may hold."""
    return re.sub(r"(?<=://)[^/]*@|\?.*", "", str(where)) if is_url(where) else str(where)


def private_folder(name: str) -> Path:
    """A folder in this computer's cache that only the user can read."""
    given = os.environ.get("STYLODIST_CACHE", "")
    cache = (
        Path(given).expanduser() if given and not is_url(given) else user_cache_path("stylodist")
    )
    with suppress(OSError):
        cache.mkdir(mode=0o700, parents=True, exist_ok=True)
        (cache / name).mkdir(mode=0o700, exist_ok=True)
    return cache.absolute() / name
