"""How large a change of style must be, to be more than one author's book shows."""

from collections.abc import Sequence

import numpy as np
from scipy.special import stdtrit

from stylodist.learn.segmentation.changes import BLOCK, Split

MOST_SPLITS = 5  # So at most six hands are told apart.
LESSER_SPLITS = 5  # The splits after those that are taken, which show one hand's own variety.
TYPICAL_LESSER = 0.31  # In novels and plays. So few splits are noisy, and are shrunk halfway to it.
LESSER_RATIO = 2.2  # In nine books of ten by one author, the first split is smaller than this.
CHANCE_SIZE = 2.2  # Over the root of the blocks: the least that lesser splits are taken to be.
CONFIDENCE = 0.9
TYPICAL_LOG_SPREAD = 0.33  # Of the largest split's size, between books. It steadies a few books',
PRIOR_BOOKS = 3  # and counts as this many.


def limit_from_text(splits: Sequence[Split], words: int) -> float:
    """The size that a split must reach, going by the text's own lesser splits.

    As many splits are taken as all stand clear of the ones that follow.
    """
    sizes = np.array([split.size for split in splits])
    least = CHANCE_SIZE / np.sqrt(words / BLOCK)

    def limit_after(taken: int) -> float:
        lesser = sizes[taken : taken + LESSER_SPLITS]
        typical = np.sqrt(TYPICAL_LESSER * np.median(lesser)) if len(lesser) else TYPICAL_LESSER
        return LESSER_RATIO * float(max(least, typical))

    for taken in range(min(MOST_SPLITS, len(sizes)), 1, -1):
        if sizes[:taken].min() >= limit_after(taken):
            return limit_after(taken)
    return limit_after(1)


def limit_from_books(sizes: np.ndarray, books: np.ndarray) -> float:
    """The size that the largest split of nine new books in ten stays below.

    `sizes` are the largest splits of passages by one author each, and `books` number their books.
    It is a log-normal prediction bound, so it is higher when the books are few.
    """
    logs = np.log(np.maximum(sizes, np.median(sizes) / 2) + 1e-9)  # A size near 0 says little.
    count = len(np.unique(books))
    freedom = count - 1 + PRIOR_BOOKS
    variance = (count * logs.var() + PRIOR_BOOKS * TYPICAL_LOG_SPREAD**2) / freedom
    margin = stdtrit(freedom, CONFIDENCE) * np.sqrt(variance * (1 + 1 / count))
    return float(np.exp(logs.mean() + margin))


def taken_splits(splits: Sequence[Split], limit: float) -> list[Split]:
    """The splits up to the first that falls short of the limit."""
    short = (place for place, split in enumerate(splits) if split.size < limit)
    return list(splits[: min(next(short, len(splits)), MOST_SPLITS)])
