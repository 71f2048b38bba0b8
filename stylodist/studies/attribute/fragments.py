"""Which length a disputed text is judged at, and the fragments of each side."""

from bisect import bisect

import numpy as np

from stylodist.counting.fragments import Fragments
from stylodist.learn.splits import groups_per_label
from stylodist.studies.layout import Layout

LENGTHS = (20, 39, 78, 156, 312, 625, 1250, 2500)
"""Longer fragments would be too few, and a long text's fragments are averaged anyway."""
STEEP_LENGTH = 625  # Below it, accuracy falls so fast that some candidates are given up instead.
KEPT_CANDIDATES = 0.8
KEPT_WORDS = 0.75
MANY_FRAGMENTS = 10  # A text with this many can spare a tail that is shorter than one.
MOST_FRAGMENTS = 4000  # The model's time grows with the cube of their number,
MOST_WORDS = 5_000_000  # and its memory with their words.
FEWEST_OF_AN_AUTHOR = 3
LEAST_SIZE = 0.25  # Of a fragment: the shortest text that is learnt from, or judged, as one.


def works_at(layout: Layout, length: int) -> np.ndarray:
    """For each author, the number of separate works that give a fragment of this length."""
    usable = _is_usable(layout.sizes, length)
    return groups_per_label(layout.authors[usable], layout.groups[usable], len(layout.names))


def longest_length(layout: Layout) -> int:
    """The longest length that the known works support."""
    return next((length for length in LENGTHS[::-1] if _is_supported(layout, length)), LENGTHS[0])


def lengths_for(layout: Layout, sizes: np.ndarray, most: int | None) -> list[int]:
    """For texts of these sizes, the longest supported length that each fills.

    Where the known works would have to be thinned at that length, and not at a slightly longer
    one, the longer is taken: losing half of the known text costs more than the mismatch.
    """
    supported = LENGTHS[: LENGTHS.index(longest_length(layout)) + 1]
    whole = [n for n in supported if _fragments_per_text(layout.sizes, n).sum() <= _cap(n, most)]
    lengths = []
    for words in sizes.tolist():
        filled = max((length for length in supported if length <= words), default=supported[0])
        is_near = whole and words >= max(LEAST_SIZE * whole[0], LENGTHS[0])
        lengths.append(max(filled, whole[0]) if is_near else filled)
    return lengths


def known_fragments(layout: Layout, length: int, most: int | None) -> Fragments:
    """Fragments that do not overlap. If there are too many, the fullest authors' are thinned.

    A short text is cut into equal parts of at least `length` words, so that none of it is lost,
    and a text of a quarter of that length is a fragment by itself.
    """
    sizes = layout.sizes
    counts = _fragments_per_text(sizes, length)
    texts = np.repeat(np.arange(len(sizes)), counts)
    places = np.arange(len(texts)) - (np.cumsum(counts) - counts)[texts]
    used_words = np.where(counts < MANY_FRAGMENTS, sizes, counts * length)[texts]
    starts = places * used_words // counts[texts]
    stops = (places + 1) * used_words // counts[texts]
    rows = _thinned(layout.authors[texts], _cap(length, most))
    return Fragments(texts[rows], starts[rows], stops[rows], length)


def windows(sizes: np.ndarray, texts: np.ndarray, length: int) -> Fragments:
    """Overlapping fragments from each text's first word to its last, as long as known ones."""
    starts = []
    stops = []
    for size, count in zip(sizes[texts].tolist(), _parts(sizes[texts], length), strict=True):
        width = size // count if count < MANY_FRAGMENTS else length
        step = width / (4 if count < MANY_FRAGMENTS else 2)
        room = size - width
        starts.append(np.linspace(0, room, int(np.ceil(room / step)) + 1).astype(np.int64))
        stops.append(starts[-1] + width)
    owners = np.repeat(texts, [len(each) for each in starts])
    return Fragments(owners, np.concatenate(starts), np.concatenate(stops), length)


def _cap(length: int, most: int | None) -> int:
    return most or min(MOST_FRAGMENTS, MOST_WORDS // length)


def _fragments_per_text(sizes: np.ndarray, length: int) -> np.ndarray:
    return np.asarray(_parts(sizes, length) * _is_usable(sizes, length))


def _parts(sizes: np.ndarray, length: int) -> np.ndarray:
    """How many parts each text is cut into. Two very short halves say less than their whole."""
    parts = np.maximum(sizes // length, 1)
    return np.where(parts == 2, 1, parts) if length < STEEP_LENGTH else parts


def _is_usable(sizes: np.ndarray, length: int) -> np.ndarray:
    return np.asarray(sizes >= LEAST_SIZE * length)


def _is_supported(layout: Layout, length: int) -> bool:
    """Whether fragments this long keep the candidates, and most words are in texts that long."""
    before = works_at(layout, LENGTHS[0])
    now = works_at(layout, length)
    if length > STEEP_LENGTH and np.any((works_at(layout, STEEP_LENGTH) > 0) & (now == 0)):
        return False
    if layout.sizes[layout.sizes >= length].sum() < KEPT_WORDS * layout.sizes.sum():
        return False
    return all(
        np.count_nonzero(now >= works) >= KEPT_CANDIDATES * np.count_nonzero(before >= works)
        for works in (1, 2)
    )


def _thinned(authors: np.ndarray, most: int) -> np.ndarray:
    """The rows to keep: for each author, evenly spaced ones up to a common cap."""
    counts = np.bincount(authors)
    caps = range(FEWEST_OF_AN_AUTHOR, most + FEWEST_OF_AN_AUTHOR)
    cap = caps[max(bisect(caps, most, key=lambda cap: np.minimum(counts, cap).sum()) - 1, 0)]
    by_author = np.split(np.argsort(authors, kind="stable"), np.cumsum(counts)[:-1])
    kept = [
        rows[np.linspace(0, len(rows) - 1, min(len(rows), cap)).astype(int)] for rows in by_author
    ]
    return np.sort(np.concatenate(kept))
