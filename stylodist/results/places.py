"""The paths in a job file. They are relative, so that results can travel with their corpus."""

import os
import posixpath
import warnings
from collections.abc import Iterator
from pathlib import Path, PurePath, PureWindowsPath

from stylodist.errors import StylodistError
from stylodist.locations import is_url, locate, public

# A moved corpus is looked for this many folders above the results, by this many parts of its path.
SEARCH_DEPTH = 3


def is_place(value: object) -> bool:
    """Whether a setting holds a URL, or an absolute path of any system."""
    if not isinstance(value, str):
        return False
    return is_url(value) or bool(PureWindowsPath(value).root)


def last_name(place: str) -> str:
    """The name of a file or folder, without the private path to it."""
    return PureWindowsPath(public(place).rpartition("://")[2]).name


def relative_to(folder: Path, place: str) -> str:
    """A place as a job file in `folder` gives it: relative, if the two have a folder in common."""
    if is_url(folder) and is_url(place):
        base = public(folder)
        if base.split("/")[:3] == place.split("/")[:3]:  # The same store, and bucket or host.
            return posixpath.relpath(f"/{place}", f"/{base}")
    elif not is_url(folder) and PurePath(place).parts[:2] == folder.parts[:2]:
        return PurePath(os.path.relpath(place, folder)).as_posix()
    return abbreviated(place)


def abbreviated(place: str) -> str:
    """A path with ~ for the user's home folder, whose name is private."""
    home = os.path.expanduser("~")  # noqa: PTH111 (Path.home raises if there is none.)
    if not is_url(place) and PurePath(home).name and PurePath(place).is_relative_to(home):
        return "~/" + PurePath(place).relative_to(home).as_posix()
    return place


def resolved(folder: Path, given: str) -> str:
    """Where a path leads from the job file in `folder`."""
    if given.startswith("~"):
        return os.path.expanduser(given)  # noqa: PTH111 (Path's raises for an unknown user.)
    if is_place(given) or not given.strip():
        return given
    parts = PurePath(os.path.normpath(given)).parts if is_url(folder) else [given]
    for part in parts:
        folder = folder.parent if part == ".." else folder / part
    return str(folder) if is_url(folder) else os.path.realpath(folder)


def found_again(folder: Path, given: str, former: str | None) -> str | None:
    """Where an input of the results in `folder` is now, if it can be found.

    That is where the job file says, or where it was when the results were saved, or else under
    the same name near the results.
    """
    for place in (resolved(folder, given), former):
        if isinstance(place, str) and _exists(place):
            return place
    for path in _nearby(folder, given):
        if _exists(str(path)):
            warnings.warn(f"{given} is not there, so {public(path)} is used.", stacklevel=2)
            return str(path)
    return None


def _exists(place: str) -> bool:
    """Another computer's path may be closed to this user, or no path at all here."""
    try:
        return locate(place).exists()
    except (OSError, StylodistError):
        if is_url(place):  # Then the cause is worth knowing: a missing package, or credentials.
            raise
        return False


def _nearby(folder: Path, given: str) -> Iterator[Path]:
    path = PureWindowsPath(given)
    names = [part for part in path.parts if part not in (path.anchor, "..")]
    for length in range(min(SEARCH_DEPTH, len(names)), 0, -1):
        for base in [folder, *folder.parents][:SEARCH_DEPTH]:
            yield base.joinpath(*names[-length:])
