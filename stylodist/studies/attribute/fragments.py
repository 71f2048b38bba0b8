"""Which length a disputed text is judged at, and the fragments of each side."""

from bisect import bisect

import numpy as np

from stylodist.counting.fragments import Fragments, cut
from stylodist.studies.layout import Layout

GRID = (20, 39, 78, 156, 312, 625, 1250, 2500, 5000, 10_000, 20_000)
LONGEST = 2500  # Longer fragments are fewer, and a long text's fragments are averaged anyway.
FEWEST = 16  # Thinning leaves an author at least this many fragments.


def supported(layout: Layout, length: int) -> bool:
    """Whether fragments this long keep the candidates, and most of their words.

    Below 625 words accuracy falls so fast that a fifth of the candidates may be given up instead.
    """
    before, now = layout.groups_per_author(GRID[0]), layout.groups_per_author(length)
    if length > 625 and (layout.groups_per_author(625) > 0).sum() > (now > 0).sum():
        return False
    kept = (layout.sizes // length * length).sum() / layout.sizes.sum()
    return kept >= 0.75 and all((now >= n).sum() >= 0.8 * (before >= n).sum() for n in (1, 2))


def length_for(layout: Layout, words: int) -> int:
    """It depends on this text and the candidates alone."""
    fitting = (n for n in GRID[::-1] if n <= min(words, LONGEST) and supported(layout, n))
    return next(fitting, GRID[0])


def known_fragments(layout: Layout, length: int, most: int) -> Fragments:
    """They do not overlap. If there are too many, the fullest authors keep evenly spaced ones."""
    fragments = cut(layout.sizes, length, 0)
    authors = layout.authors[fragments.texts]
    counts = np.bincount(authors)
    caps = range(FEWEST, most + FEWEST)
    cap = caps[max(bisect(caps, most, key=lambda c: np.minimum(counts, c).sum()) - 1, 0)]
    owns = np.split(np.argsort(authors, kind="stable"), np.cumsum(counts)[:-1])
    kept = [own[np.linspace(0, len(own) - 1, min(len(own), cap)).astype(int)] for own in owns]
    rows = np.sort(np.concatenate(kept))
    return Fragments(fragments.texts[rows], fragments.starts[rows], fragments.stops[rows], length)


def covering(sizes: np.ndarray, texts: np.ndarray, length: int) -> Fragments:
    """Overlapping fragments from each text's first word to its last. A short text is one."""
    starts = []
    for size in sizes[texts].tolist():
        room, step = max(size - length, 0), length / (4 if size < 10 * length else 2)
        starts.append(np.linspace(0, room, int(np.ceil(room / step)) + 1).astype(np.int64))
    own, first = np.repeat(texts, [len(each) for each in starts]), np.concatenate(starts)
    return Fragments(own, first, np.minimum(first + length, sizes[own]), length)
