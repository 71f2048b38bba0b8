"""The error that users see, and help with misspelt names."""

from collections.abc import Iterable
from difflib import get_close_matches
from importlib.util import find_spec
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pathlib import Path

OUT_OF_MEMORY = "out of memory. Use fewer --workers, longer fragments or fewer settings."


class StylodistError(ValueError):
    """A problem with the user's files or settings. The message names the cause and the remedy."""


class CancelledError(StylodistError):
    """The job was stopped on request. What it had finished stays in the cache."""


class DamagedResultError(StylodistError):
    """A saved result or model is incomplete, or is no longer as it was written."""


class FolderInUseError(StylodistError):
    """Another job has reserved the folder for its results."""


class UnreachableError(StylodistError):
    """A cluster's scheduler does not answer."""


class KeptElsewhereError(StylodistError):
    """The job finished, but its results could not be put in their folder. They are in `folder`."""

    def __init__(self, message: str, folder: "Path | None" = None) -> None:
        super().__init__(message)
        self.folder = folder


def unknown_name(what: str, name: str, known: Iterable[str]) -> str:
    """Say that `name` is not a known `what`, with the nearest name and all the choices."""
    choices = list(known)
    nearest = get_close_matches(name, choices, n=1) or get_close_matches(name.lower(), choices, n=1)
    hint = f" Did you mean '{nearest[0]}'?" if nearest else ""
    return f"unknown {what} '{name}'.{hint} Choose from: {listing(choices, 30)}."


def listing(names: Iterable[str], most: int = 6) -> str:
    """Join names for a message, counting those that do not fit."""
    names = list(names)
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    separator = "; " if any("," in name for name in names) else ", "
    return separator.join(names[:most]) + rest


def counted(count: int, noun: str) -> str:
    """A number with its noun, as in "1 text" and "1,200 texts"."""
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def duration(seconds: float) -> str:
    """A length of time, for a message."""
    for unit, length in (("days", 86_400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * length:
            return f"{seconds / length:,.0f} {unit}"
    return f"{max(seconds, 2):.0f} seconds"


def reason(error: OSError) -> str:
    """Why a file could not be used. Remote stores often give only the kind of error."""
    return error.strerror or type(error).__name__


def require(package: str, extra: str, purpose: str) -> None:
    if not find_spec(package):
        raise StylodistError(
            f"{purpose} needs the package {package}. Install it with:"
            f' python -m pip install "stylodist[{extra}]"'
        )
