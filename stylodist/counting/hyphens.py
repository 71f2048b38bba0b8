"""Words that the end of a printed line has broken."""

import re
from collections import Counter
from collections.abc import Container, Sequence
from itertools import pairwise
from math import ceil
from typing import NamedTuple

import numpy as np

from stylodist.counting.streams import tokenise
from stylodist.counting.tokenizers import Tokenizer

_NEXT_LINE = r"[ \t]*\r*\n[\s\ufdd0]{0,200}"  # A running head may have been blanked there.
_MARKED_BREAKS = {
    "¬": re.compile(rf"¬(?<=[^\W\d_]¬)(?:{_NEXT_LINE}| ?)(?=[^\W\d_])"),
    "⸗": re.compile(rf"⸗(?<=[^\W\d_]⸗){_NEXT_LINE}(?=[^\W\d_])"),
}
_HYPHEN_BREAKS = {
    hyphen: re.compile(rf"{hyphen}(?<=[^\W\d_]{hyphen}){_NEXT_LINE}(?=([^\W\d_]+))")
    for hyphen in "-\u2010"
}
_INNER_HYPHEN = re.compile(r"-(?=([^\W\d_]+))")
_LAST_WORD = re.compile(r"(?<![\w-])[^\W\d_]+\Z")
_LONGEST_HALF = 40
# Print breaks a word every few hundred characters. Texts that only wrap their lines at real
# compounds have one in tens of thousands.
_CHARACTERS_A_BREAK = 5000
_FEW = 20  # So few words are found sooner by searching the text than by counting all of it.
_SCANNED = 1 / 3  # A text is a scan if this share of its breaks are in known words.

Span = tuple[int, int]


class Breaks(NamedTuple):
    joins: list[Span]  # The characters to take out.
    doubtful: Sequence[str] = ()  # Whole words that would be joined if other texts had them.
    wanted: int = 0  # How many of those they must have, to show that this text is a scan.


def broken_words(content: str, whole_words: Container[str]) -> Breaks:
    """Where words are to be joined: at ¬ and ⸗, and at a hyphen if the whole word is known.

    A compound that the text also hyphenates within a line stays as it is.
    """
    marked = [
        found.span()
        for mark, pattern in _MARKED_BREAKS.items()
        if mark in content
        for found in pattern.finditer(content)
    ]
    halves = {}
    for hyphen, pattern in _HYPHEN_BREAKS.items():
        for found in pattern.finditer(content) if hyphen in content else ():
            first = _word_before(content, found.start())
            if first and not (found[1][0].isupper() and first[-1].islower()):
                halves[found.span()] = (first, found[1])
    is_printed = len(halves) * _CHARACTERS_A_BREAK >= len(content)
    if not halves or (len(halves) <= _FEW and not is_printed):
        joins = [span for span, pair in halves.items() if _usually_whole(content, *pair)]
        return Breaks(marked + joins)
    joins, doubtful, rare = _by_own_words(content, halves)
    if not is_printed:
        return Breaks(marked + joins)
    wanted = ceil(_SCANNED * len(halves)) - len(joins)
    known = [span for span, whole in doubtful.items() if whole in whole_words]
    if len(known) >= wanted:
        joins += {*known, *rare}
    return Breaks(marked + sorted(joins), list(doubtful.values()), wanted)


def _word_before(content: str, place: int) -> str:
    found = _LAST_WORD.search(content, max(place - _LONGEST_HALF, 0), place)
    return found[0] if found else ""


def _usually_whole(content: str, first: str, second: str) -> bool:
    return first + second in content and (
        content.count(first + second) > content.count(f"{first}-{second}")
    )


def _by_own_words(
    content: str, halves: dict[Span, tuple[str, str]]
) -> tuple[list[Span], dict[Span, str], list[Span]]:
    """The breaks in words that the text has whole, and the others with their whole words.

    Third come those of the others of which one half is no word, so that they are no compounds.
    """
    pieces = [piece for pair in halves.values() for piece in pair]
    stream = tokenise([content, *pieces], Tokenizer(unspaced=True))
    tokens = stream.tokens.to_pylist()
    in_text = np.bincount(stream.ids[: stream.offsets[1]], minlength=len(tokens))
    counts = Counter(dict(zip(tokens, in_text.tolist(), strict=True)))
    spelt = [
        "".join(tokens[number] for number in stream.ids[start:stop].tolist())
        for start, stop in pairwise(stream.offsets[1:].tolist())
    ]
    counts.subtract(spelt)
    seconds = {second for _, second in halves.values()}
    compounds = Counter(
        (_word_before(content, found.start()).casefold(), found[1])
        for found in _INNER_HYPHEN.finditer(content)
        if found[1] in seconds
    )
    joins = []
    doubtful = {}
    rare = []
    for span, first, second in zip(halves, spelt[::2], spelt[1::2], strict=True):
        hyphenated = compounds[halves[span][0].casefold(), halves[span][1]]
        if counts[first + second] > hyphenated:
            joins.append(span)
        elif not hyphenated:
            doubtful[span] = first + second
            if min(counts[first], counts[second]) <= 0:
                rare.append(span)
    return joins, doubtful, rare
