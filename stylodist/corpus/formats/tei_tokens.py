"""Tokenised TEI, in which each word is a `w` and each mark a `pc`: back to the words as written.

Some projects keep the original's spaces, inside the tokens, between them or as `c` elements.
Others write no space at all, or put each token on a line of its own.
"""

import re
from itertools import pairwise
from typing import Any

from stylodist.corpus.formats.markup import tag
from stylodist.corpus.marks import GLUED, HYPHENATED

_TOKENS = ("{*}w", "{*}tok", "{*}pc", "{*}c")
_ENCLITIC = re.compile(r"n['’]t|['’](?:s|ll|re|ve|d|m)", re.I)
_PROCLITIC = re.compile(r"(?:[cdjlmnst]|\w*qu|un|(?:a|da|de|ne|su|que)ll|quest)['’]", re.I)
_CLOSING = re.compile(r"[.,;:!?)\]…”]+")
_OPENING = re.compile(r"[(\[„]+")
_LAYOUT = re.compile(r"\s*\n\s*")


def restore_spacing(root: Any) -> None:
    """Mark where tokens join, and remove the line breaks that only lay out the file."""
    for mark in list(root.iter("{*}pc")):
        if _ends_a_line_in_word(mark):
            mark.text = HYPHENATED
            mark.tag = "seg"
    if next(root.iter("{*}w", "{*}tok"), None) is None:
        return
    tokens = [token for token in root.iter(*_TOKENS) if tag(token.getparent()) not in ("w", "tok")]
    for word in root.iter("{*}w", "{*}tok"):
        if tag(word.getparent()) in ("w", "tok") or len(word):
            _close_up(word)
    forms = ["".join(token.itertext()) for token in tokens]
    spaces_are_tokens = any(form.isspace() for form in forms)
    for token in tokens:
        if token.tail and token.tail.isspace():
            token.tail = _LAYOUT.sub("" if spaces_are_tokens else " ", token.tail)
    pairs = list(pairwise(zip(tokens, forms, strict=True)))
    spaced = sum(
        bool(token.tail) or form != form.rstrip() or following != following.lstrip()
        for (token, form), (_, following) in pairs
    )
    keeps_spaces = 2 * spaced > len(pairs)
    for (token, form), (after, following) in pairs:
        if (token.tail or "").strip():  # Only some of the words are marked.
            continue
        touching = not token.tail and token.getnext() is after
        as_written = touching and form == form.rstrip() and following == following.lstrip()
        if (keeps_spaces and as_written) or _join(token, form.strip(), after, following.strip()):
            token.tail = GLUED + (token.tail or "")
        elif as_written and _CLOSING.fullmatch(form):
            token.tail = " "


def _ends_a_line_in_word(mark: Any) -> bool:
    after = mark.getnext()
    at_break = after is not None and tag(after) in ("lb", "pb", "cb", "fw")
    ends_line = (at_break and not (mark.tail or "").strip()) or (mark.tail or "").startswith("\n")
    return mark.get("force") == "weak" and mark.text in ("-", "¬", "⸗", "=", "\u00ad") and ends_line


def _close_up(word: Any) -> None:
    """Nothing within a word parts it: not its morphemes, nor a line's end."""
    for part in word:
        if tag(part) in ("w", "tok", "dtok"):
            part.tag = "seg"
        elif tag(part) in ("lb", "pb", "cb"):
            part.set("break", "no")
        part.tail = _LAYOUT.sub("", part.tail or "")
    word.text = _LAYOUT.sub("", word.text or "")


def _join(token: Any, form: str, after: Any, following: str) -> bool:
    """Whether the original had no space between two tokens."""
    if token.get("join") in ("right", "both") or token.get("part") in ("I", "M"):
        return True
    if after.get("join") in ("left", "both"):
        return True
    if token.getnext() is None and after.getprevious() is None:
        return False  # They are in different lines or paragraphs.
    if _ENCLITIC.fullmatch(following) or _CLOSING.fullmatch(following):
        return True
    return bool(_PROCLITIC.fullmatch(form) or _OPENING.fullmatch(form))
