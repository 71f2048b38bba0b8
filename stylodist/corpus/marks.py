"""Marks that readers leave in a text, and their removal.

They are Unicode's noncharacters, which are set aside for such use and stand in no real text.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

HYPHENATED = "\ufdd2"  # Inside a word that a line's end broke. A hyphen before it goes.
GLUED = "\ufdd3"  # Between two pieces that the original writes without a space.
PARTED = "\ufdd4"  # Between two words, which need a space unless punctuation parts them.
PAGE_BREAK = "\ufdd5"  # Between two words, or inside one.

_DIVISION = re.compile("\ufdd0([0-9]{1,4}):((?:[0-9a-f]{2})*)\ufdd1")
_TITLE_LENGTH = 200
_HYPHENS = "-¬⸗‐\u00ad"
_TOUCHING = re.compile(rf"{PARTED}(?<=[^\W_]{PARTED}){PARTED}*(?=[^\W_])")
_IN_LETTERS = re.compile(rf"(?<![^\W\d_])([^\W\d_]+){PAGE_BREAK}+(?=([^\W\d_]+))")
_AFTER_PUNCTUATION = re.compile(rf"{PAGE_BREAK}(?<=[-¬⸗.,;:!?]{PAGE_BREAK})(?=\w)")
WORD = re.compile(r"[^\W\d_]+")
_AMPLE_VOCABULARY = 500  # Distinct words: a text with so many has all the commonest.


class Division(NamedTuple):
    start: int  # In characters of the text as `read` gives it.
    title: str
    level: int  # 1 for the largest parts, such as acts; 2 for the parts of those; and so on.


def division_mark(title: str, level: int) -> str:
    """A mark for a division's start. The title is in hexadecimal, so no clean-up changes it."""
    title = " ".join(title.split())[:_TITLE_LENGTH]
    return f"\ufdd0{level}:{title.encode(errors='replace').hex()}\ufdd1"


def without_divisions(marked: str) -> str:
    """The text alone."""
    return _DIVISION.sub("", marked) if "\ufdd0" in marked else marked


def marked_divisions(marked: str) -> Iterator[Division]:
    """Each mark's division, placed in the text without the marks."""
    removed = 0
    for mark in _DIVISION.finditer(marked):
        title = bytes.fromhex(mark[2]).decode(errors="replace")
        yield Division(mark.start() - removed, title, int(mark[1]))
        removed += len(mark[0])


def resolved(text: str) -> str:
    """The text with its words joined or parted as the marks say."""
    if HYPHENATED in text:
        text = _joined(text, HYPHENATED, _HYPHENS)
    if GLUED in text:
        text = _joined(text, GLUED, "")
    if PAGE_BREAK in text:
        text = _without_page_breaks(text)
    if PARTED in text:
        text = _TOUCHING.sub(" ", text).replace(PARTED, "")
    return text


def _joined(text: str, mark: str, hyphens: str) -> str:
    first, *pieces = text.split(mark)
    kept = [first]
    for piece in pieces:
        before = kept.pop().rstrip().rstrip(PARTED + PAGE_BREAK)
        kept.append(before[:-1] if before and before[-1] in hyphens else before)
        kept.append(piece.lstrip().lstrip(PARTED + PAGE_BREAK).lstrip())
    return "".join(kept)


def _without_page_breaks(text: str) -> str:
    """A page break parts two words, unless the text's own words show that they are one."""
    if re.search(rf"{PAGE_BREAK}(?<=\w{PAGE_BREAK}){PAGE_BREAK}*\w", text):
        unbroken = " ".join(piece for piece in text.lower().split() if PAGE_BREAK not in piece)
        words = set(WORD.findall(unbroken))

        def mend(broken: re.Match[str]) -> str:
            head = broken[1].lower()
            tail = broken[2].lower()
            neither = len(words) > _AMPLE_VOCABULARY and not {head, tail} & words
            return broken[1] if head + tail in words or neither else broken[1] + " "

        text = _IN_LETTERS.sub(mend, text)
    return _AFTER_PUNCTUATION.sub("\n", text).replace(PAGE_BREAK, "")
