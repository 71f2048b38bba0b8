"""Ranks within the top m features, for any m, from one sort of each row."""

from collections.abc import Callable
from math import ceil
from typing import Any, NamedTuple

import numpy as np

from stylodist.block import Block
from stylodist.jit import kernel, prefetch

_SORT_CELLS = 2**18  # Sorted at a time, to stay in the cache.
NARROW_MFW = 2**14 - 2  # Up to here, the difference of two centred ranks fits 16 bits.


class Ranks(NamedTuple):
    """Twice each rank's distance from the mean rank: an integer even when ties are averaged."""

    values: np.ndarray  # Rows × features.
    squares: np.ndarray  # Σ value² of each row.
    levels: np.ndarray  # Rows × features.
    shifts: np.ndarray  # The value of the words that a sparse row lacks; 0 for other rows.


class Order(NamedTuple):
    """Each value's level: how many distinct smaller values its row holds."""

    levels: np.ndarray
    heights: np.ndarray  # The number of levels in each row.
    sparse: np.ndarray  # Whether a quarter of the row ties at its lowest level.

    def ranks(self, mfw: int) -> Ranks:
        return Ranker(self, mfw).ranks(mfw)


class Ranker:
    """A counting sort that keeps its tallies, so that the next MFW counts only what differs."""

    def __init__(self, order: Order, largest_mfw: int) -> None:
        self.order = order
        self.dtype = np.dtype(np.int16 if largest_mfw <= NARROW_MFW else np.int32)
        words = ceil(order.heights.max() * self.dtype.itemsize / 8)
        self.tallies = np.zeros((len(order.levels), words), np.uint64)
        self.counted = 0

    def ranks(self, mfw: int, memory: np.ndarray | None = None) -> Ranks:
        """The ranks within the first `mfw` features, in the flat array `memory` if it is given."""
        levels, heights, sparse = self.order
        rows = len(levels)
        if memory is None:
            memory = np.empty(rows * mfw, self.dtype)
        values = memory[: rows * mfw].reshape(rows, mfw)
        squares = np.empty(rows)
        lowest = np.empty(rows, np.int64)
        tied = self.tallies.view(self.dtype)
        _rank(levels, heights, self.counted, tied, self.tallies, values, squares, lowest)
        self.counted = mfw
        return Ranks(values, squares, levels[:, :mfw], lowest * sparse)


def order_of(block: Block, width: int, score: Callable[[np.ndarray, Any], np.ndarray]) -> Order:
    """By a score of values and their features. What a row lacks is sorted once, for all rows."""
    levels = np.empty((block.rows, width), np.uint16 if width <= 2**16 else np.uint32)
    values = block.values()
    sizes = np.diff(block.starts)
    absent = score(np.zeros(width, values.dtype), slice(None)).astype(np.float64)
    lacking = np.argsort(absent).astype(np.uint32)
    floors = np.append(absent[lacking], np.inf)
    longest = int(sizes.max(initial=0)) + 1
    step = max(1, _SORT_CELLS // longest)
    for top in range(0, block.rows, step):
        starts = block.starts[top : top + step + 1]
        own = slice(starts[0], starts[-1])
        scores = np.full((len(starts) - 1, longest), np.inf)
        held = np.arange(longest) < sizes[top : top + step, None]
        scores[held] = score(values[own], block.features[own])
        order = np.argsort(scores, axis=1)
        _level(scores, order, starts, block.features, floors, lacking, levels[top : top + step])
    heights = levels.max(axis=1).astype(np.int64) + 1
    return Order(levels, heights, 4 * np.count_nonzero(levels, axis=1) < 3 * width)


@kernel
def _level(
    scores: np.ndarray,
    order: np.ndarray,
    starts: np.ndarray,
    features: np.ndarray,
    floors: np.ndarray,
    lacking: np.ndarray,
    levels: np.ndarray,
) -> None:
    """Merge each row's own scores with those of the features that it lacks. Both end with ∞."""
    holder = np.full(len(lacking), -1, np.int32)
    for row in range(len(scores)):
        held = features[starts[row] : starts[row + 1]]
        out = levels[row]
        for feature in held:
            holder[feature] = row
        level = -1
        last = -np.inf
        passed = np.uint64(0)
        for entry in order[row, : len(held) + 1]:
            score = scores[row, entry]
            while floors[passed] < score:
                if holder[lacking[passed]] != row:
                    level += floors[passed] != last
                    last = floors[passed]
                    out[lacking[passed]] = level
                passed += np.uint64(1)
            if entry < len(held):
                level += score != last
                last = score
                out[held[entry]] = level


@kernel
def _rank(
    levels: np.ndarray,
    heights: np.ndarray,
    counted: int,
    tied: np.ndarray,
    tied_words: np.ndarray,
    values: np.ndarray,
    squares: np.ndarray,
    lowest: np.ndarray,
) -> None:
    """A value is (features below its level) − (features above it).

    `tied` tallies the first `counted` features by level, and `tied_words` is the same memory.
    Multiplying a 64-bit word of tallies by 1 in each place gives their running sums at once.
    """
    mfw = values.shape[1]
    bits = 8 * tied.itemsize
    ones = np.uint64(0x0001000100010001 if bits == 16 else 0x0000000100000001)
    last_place = np.uint64(64 - bits)
    table_words = np.empty(tied_words.shape[1], np.uint64)
    table = table_words.view(tied.dtype)
    for row in range(len(levels)):
        own = levels[row]
        following = min(row + 1, len(levels) - 1)  # The loops below are too slow to look ahead.
        prefetch(levels[following, : max(mfw, counted)])
        prefetch(tied[following, : heights[following]])
        prefetch(values[following])
        for level in own[counted:mfw]:
            tied[row, level] += 1
        for level in own[mfw:counted]:
            tied[row, level] -= 1
        below = np.uint64(0)
        for word in range((heights[row] * bits + 63) // 64):
            running = tied_words[row, word] * ones
            through = running + below * ones
            table_words[word] = through + through - tied_words[row, word]
            below += running >> last_place
        out = values[row]
        for feature in range(mfw):
            out[feature] = table[own[feature]]
        total = 0
        for feature in range(mfw):
            out[feature] -= mfw
            total += np.int64(out[feature]) * out[feature]
        squares[row] = total
        lowest[row] = table[0] - mfw
