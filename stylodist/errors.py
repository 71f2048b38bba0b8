"""The error that users see, and help with misspelt names."""

from collections.abc import Iterable
from difflib import get_close_matches
from importlib.util import find_spec


class StylodistError(ValueError):
    """A problem with the user's files or settings. The message names the cause and the remedy."""


class CancelledError(StylodistError):
    """The job was stopped on request. What it had finished stays in the cache."""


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
    return ("; " if any("," in name for name in names) else ", ").join(names[:most]) + rest


def reason(error: OSError) -> str:
    """Why a file could not be used. Remote stores often give only the kind of error."""
    return error.strerror or type(error).__name__


def require(package: str, extra: str, purpose: str) -> None:
    if not find_spec(package):
        raise StylodistError(
            f"{purpose} needs the package {package}. Install it with:"
            f' python -m pip install "stylodist[{extra}]"'
        )
