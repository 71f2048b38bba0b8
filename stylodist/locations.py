"""Files and folders, on this computer or at an fsspec URL."""

import re
from os import PathLike
from pathlib import Path
from typing import cast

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
