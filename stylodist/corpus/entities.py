"""Named characters, such as `&eacute;`, of HTML and of the older SGML and TEI sets."""

import re
import unicodedata
from contextlib import suppress
from html.entities import html5

_ISO_GREEK = "a b g d e z ee th i k l m n x o p r sf s t u ph kh ps oh"  # &agr; is α, and so on.
_GREEK = {f"{name}gr": chr(ord("α") + place) for place, name in enumerate(_ISO_GREEK.split())}
_ACCENTS = {
    "acute": "\u0301",
    "grave": "\u0300",
    "circ": "\u0302",
    "tilde": "\u0303",
    "macr": "\u0304",
    "macron": "\u0304",
    "breve": "\u0306",
    "dot": "\u0307",
    "uml": "\u0308",
    "ring": "\u030a",
    "caron": "\u030c",
    "cedil": "\u0327",
    "ogon": "\u0328",
}
_ACCENTED = re.compile(rf"([A-Za-z])({'|'.join(_ACCENTS)})")
_OTHERS = {"longs": "ſ", "slong": "ſ", "stigma": "ϛ", "lpress": "‘", "rpress": "’"}


def character_named(name: str) -> str | None:
    """The character that an entity stands for, if that is known."""
    if known := html5.get(f"{name};") or _GREEK.get(name.lower()) or _OTHERS.get(name):
        return known
    if accented := _ACCENTED.fullmatch(name):
        return unicodedata.normalize("NFC", accented[1] + _ACCENTS[accented[2]])
    case = "CAPITAL" if name[0].isupper() else "SMALL"
    with suppress(KeyError):
        if len(name) > 2:  # As yogh and wynn. A shorter name is a word: "&c;".
            return unicodedata.lookup(f"LATIN {case} LETTER {name}")
    return None
