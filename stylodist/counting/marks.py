"""Counts of the marks that follow an edition rather than an author."""

from typing import NamedTuple

import numpy as np

from stylodist.jit import kernel

ANY = None


class Style(NamedTuple):
    """One way to print something: a character of `marks` after one of `after`."""

    name: str
    marks: str
    after: str | None = ANY
    weight: float = 1.0  # Below 1 for plain characters, which stand for a mark's absence.


_ELIDED = "δτλθπφμγ"  # No whole Greek word ends with one of these.
STYLES = {
    "quotes": (
        Style('"straight"', '"'),
        Style("“curly”", "”"),
        Style("«angle»", "«»", weight=0.5),
        Style("„low“", "„"),
    ),
    "dashes": (
        Style("—", "—"),
        Style("–", "–"),
        Style("--", "-", "-"),
        Style("a spaced hyphen", "-", " \u00a0\n"),
    ),
    "ellipses": (Style("…", "…"), Style("three dots", ".", ".", 0.5)),
    "ё": (Style("with ё", "ёЁ"), Style("without ё", "е", weight=0.005)),
    "no-break spaces": (Style("with them", "\u00a0\u202f"), Style("without", " ", weight=0.001)),
    "editors' brackets": (Style("with [ ] or < >", "[<"), Style("without", " ", weight=0.0005)),
    "elision": (
        Style("an apostrophe (δʼ)", "'\u2019\u02bc\u1fbd\u1fbf", _ELIDED),
        Style("a combining comma (δ\u0313)", "\u0313", _ELIDED),
        Style("no mark (δ)", " \n\r", _ELIDED),
    ),
}
_ALL = [style for styles in STYLES.values() for style in styles]
_TRACKED = sorted({c for style in _ALL for c in style.marks + (style.after or "")})
_SLOTS = np.zeros(max(map(ord, _TRACKED)) + 2, np.uint8)
_SLOTS[list(map(ord, _TRACKED))] = np.arange(1, len(_TRACKED) + 1)


def _style_of_pair() -> np.ndarray:
    """For each two slots, the styles that the pair counts towards, padded with a spare one."""
    table = np.full((len(_TRACKED) + 1, len(_TRACKED) + 1, 3), len(_ALL), np.uint8)
    for number, style in enumerate(_ALL):
        before = (
            range(len(table)) if style.after is ANY else _SLOTS[list(map(ord, style.after or ""))]
        )
        for first in before:
            for second in _SLOTS[list(map(ord, style.marks))]:
                table[first, second, (table[first, second] < len(_ALL)).sum()] = number
    return table


_PAIRS = _style_of_pair()


def count_marks(points: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """Texts × styles, in the order of `STYLES`."""
    return _count(points, ends, _SLOTS, _PAIRS, len(_ALL))[:, :-1]


@kernel
def _count(
    points: np.ndarray, ends: np.ndarray, slots: np.ndarray, styles: np.ndarray, count: int
) -> np.ndarray:
    marks = np.zeros((len(ends), count + 1), np.int64)
    last = np.uint32(len(slots) - 1)
    pairs = np.zeros((2, len(styles), len(styles)), np.int32)  # Two, so that additions overlap.
    for text, end in enumerate(ends):
        own = points[ends[text - 1] if text else 0 : end]
        before = np.uint8(0)
        if len(own) < pairs.size:  # Summing the table of pairs would take longer than the text.
            for point in own:
                slot = slots[min(point, last)]
                if slot:
                    for style in styles[before, slot]:
                        marks[text, style] += 1
                before = slot
            continue
        pairs[:] = 0
        for place in range(len(own)):
            slot = slots[min(own[place], last)]
            pairs[place & 1, before, slot] += 1
            before = slot
        for first in range(len(styles)):
            for second in range(len(styles)):
                for style in styles[first, second]:
                    marks[text, style] += pairs[0, first, second] + pairs[1, first, second]
    return marks
