"""Words that are one edit apart, and so may be two spellings of one word."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

# Print did not tell these apart until the seventeenth century, and editors still differ.
# Less evidence is asked of them. The first of each is counted as the second.
OLD_TWINS = (("v", "u"), ("j", "i"))
ENDING = 2  # Letters. An edit so near a word's end may be grammar, as in smiled and smiles.
LONGEST_WORD = 20  # Longer tokens are phrases or noise, and have many edits.
_DIGRAPH_CONTEXT = 2  # With fewer letters in common, most short words would be twins.
_BITS = 21  # In a code point.


class Edit(NamedTuple):
    """Letters that one word has, and what its twin has in their place."""

    old: str
    new: str


class Twins(NamedTuple):
    """Pairs of words that are one edit apart, in order of their edits."""

    words: np.ndarray  # Places in the first list.
    others: np.ndarray  # Places in the second.
    letters_after: np.ndarray  # Between the edit and the word's end.
    edits: np.ndarray  # Places in `distinct_edits`.
    distinct_edits: list[Edit]


class _Cuts(NamedTuple):
    """Every way to cut no, one or two letters out of each word."""

    rest: np.ndarray  # A hash of what is left before and after the cut.
    letters: np.ndarray  # Their code points, side by side.
    sizes: np.ndarray
    words: np.ndarray
    letters_after: np.ndarray


def twins_between(words: Sequence[str], others: Sequence[str] | None = None) -> Twins:
    """The words and others that differ by a changed, added or lost letter, or by one for two.

    Without `others`, each pair among the words is given once.
    """
    ours = _cuts(words)
    theirs = ours if others is None else _cuts(others)
    starts = theirs.rest.searchsorted(ours.rest)
    counts = theirs.rest.searchsorted(ours.rest, "right") - starts
    left = np.repeat(np.arange(len(starts)), counts)
    right = np.arange(len(left)) + (starts - (np.cumsum(counts) - counts))[left]
    old = ours.letters[left]
    new = theirs.letters[right]
    sizes = ours.sizes[left] + theirs.sizes[right]
    is_edit = old > new if others is None else old != new
    is_edit &= (sizes < 2) | ((ours.sizes[left] > 0) & (theirs.sizes[right] > 0) & (sizes < 4))
    # One letter for two that include it is only an added letter.
    mask = (1 << _BITS) - 1
    is_edit &= (sizes < 3) | (
        (old >> _BITS != new >> _BITS) & (old >> _BITS != new & mask) & (new >> _BITS != old & mask)
    )
    left = left[is_edit]
    right = right[is_edit]
    olds, old_numbers = np.unique(old[is_edit], return_inverse=True)
    news, new_numbers = np.unique(new[is_edit], return_inverse=True)
    codes, edits = np.unique(old_numbers * len(news) + new_numbers, return_inverse=True)
    # A doubled letter can be cut in two places, which give the same pair.
    pair_codes = (edits * len(words) + ours.words[left]) * len(others or words) + theirs.words[
        right
    ]
    by_nearness_to_end = np.argsort(ours.letters_after[left], kind="stable")
    kept = by_nearness_to_end[np.unique(pair_codes[by_nearness_to_end], return_index=True)[1]]
    old_names = [_spelt(code) for code in olds.tolist()]
    new_names = [_spelt(code) for code in news.tolist()]
    distinct = [Edit(old_names[c // len(news)], new_names[c % len(news)]) for c in codes.tolist()]
    return Twins(
        ours.words[left[kept]],
        theirs.words[right[kept]],
        ours.letters_after[left[kept]],
        edits[kept],
        distinct,
    )


def is_old_twin(edit: Edit) -> bool:
    return edit in OLD_TWINS or edit[::-1] in OLD_TWINS


def edited(word: str, edit: Edit) -> Iterator[str]:
    """The word with the edit made once, at each place where it can be."""
    for place in range(len(word) + 1):
        if word.startswith(edit.old, place):
            yield word[:place] + edit.new + word[place + len(edit.old) :]


def _spelt(code: int) -> str:
    return "".join(chr(point) for point in divmod(code, 1 << _BITS) if point)


def _cuts(words: Sequence[str]) -> _Cuts:
    """The words' cuts, in order of what they leave."""
    width = LONGEST_WORD + 2
    points = np.array(words, f"U{width}").view(np.uint32).reshape(-1, width).astype(np.uint64)
    lengths = np.count_nonzero(points, axis=1)
    weights = np.random.default_rng(0).integers(0, 2**64, (2, width), np.uint64)
    # Letters before a cut are weighed by their place from the start, those after from the end.
    from_end = np.maximum(lengths[:, None] - 1 - np.arange(width), 0)
    before = np.cumsum(points * weights[0], axis=1) - points * weights[0]
    after = np.cumsum((points * weights[1][from_end])[:, ::-1], axis=1)[:, ::-1]
    parts = []
    for size, shortest in enumerate((1, 2, _DIGRAPH_CONTEXT + 2)):
        usable = (lengths >= shortest) & (lengths <= LONGEST_WORD)
        rows, places = np.nonzero(usable[:, None] & (np.arange(width) + size <= lengths[:, None]))
        letters = np.zeros(len(rows), np.int64)
        for step in range(size):
            letters |= points[rows, places + step].astype(np.int64) << _BITS * (1 - step)
        rest = before[rows, places] + after[rows, places + size]
        parts.append((rest, letters, np.full(len(rows), size), rows, lengths[rows] - places - size))
    columns = [np.concatenate(column) for column in zip(*parts, strict=True)]
    order = np.argsort(columns[0])
    return _Cuts(*(column[order] for column in columns))
