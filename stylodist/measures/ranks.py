"""Ranks within the top m features, for any m, from one sort of each row."""

from collections.abc import Callable
from math import ceil
from typing import Any, NamedTuple

import numpy as np

from stylodist.block import Block
from stylodist.jit import kernel, prefetch
from stylodist.measures.balances import LEVELS_AT_ONCE, write_balances
from stylodist.measures.functions import linked_kernel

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
    height: int  # The most levels that a row has.
    sparse: np.ndarray  # Whether a quarter of the row ties at its lowest level.

    def ranks(self, mfw: int) -> Ranks:
        return Ranker(self, mfw).ranks(mfw)


class Ranker:
    """A counting sort of each row's levels, at one MFW after another.

    Where rows have few levels it keeps their tallies, and counts only the features that differ.
    Tallies of many levels take longer to fetch from memory than to count afresh.
    """

    def __init__(self, order: Order, largest_mfw: int) -> None:
        self.order = order
        self.dtype = np.dtype(np.int16 if largest_mfw <= NARROW_MFW else np.int32)
        height = ceil(order.height / LEVELS_AT_ONCE) * LEVELS_AT_ONCE
        rows, width = order.levels.shape
        self.tallies = np.zeros((rows if 2 * order.height < width else 1, height), self.dtype)
        self.counted = 0

    def ranks(self, mfw: int, memory: np.ndarray | None = None) -> Ranks:
        """The ranks within the first `mfw` features, in the flat array `memory` if it is given."""
        levels, _, sparse = self.order
        rows = len(levels)
        if memory is None:
            memory = np.empty(rows * mfw, self.dtype)
        values = memory[: rows * mfw].reshape(rows, mfw)
        squares = np.empty(rows)
        lowest = np.empty(rows, np.int64)
        _rank(levels, self.counted, self.tallies, values, squares, lowest)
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
    height = int(levels.max()) + 1
    return Order(levels, height, 4 * np.count_nonzero(levels, axis=1) < 3 * width)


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


@linked_kernel
def _rank(
    levels: np.ndarray,
    counted: int,
    tied: np.ndarray,
    values: np.ndarray,
    squares: np.ndarray,
    lowest: np.ndarray,
) -> None:
    """A value is (features below its level) − (features above it).

    `tied` tallies the first `counted` features of each row by level. If it has only one row, that
    is working space.
    """
    mfw = values.shape[1]
    balances = np.empty(tied.shape[1], tied.dtype)
    fresh = len(tied) == 1
    for row in range(len(levels)):
        own = levels[row]
        following = min(row + 1, len(levels) - 1)  # The loops below are too slow to look ahead.
        prefetch(levels[following, : max(mfw, counted)])
        prefetch(values[following])
        if fresh:
            tallies = tied[0]
            tallies[:] = 0
            counted = 0
        else:
            prefetch(tied[following])
            tallies = tied[row]
        for feature in range(np.uint64(counted), np.uint64(mfw)):
            tallies[own[feature]] += 1
        for feature in range(np.uint64(mfw), np.uint64(counted)):
            tallies[own[feature]] -= 1
        write_balances(tallies, mfw, balances)
        out = values[row]
        for feature in range(mfw):
            out[feature] = balances[own[feature]]
        total = 0
        for feature in range(mfw):
            total += np.int64(out[feature]) * out[feature]
        squares[row] = total
        lowest[row] = balances[0]
