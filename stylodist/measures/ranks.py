"""Ranks within the top m features, for any m, from one sort of each row."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from stylodist.block import Block
from stylodist.jit import kernel

_SORT_CELLS = 2**18  # Sorted at a time, to stay in the cache.


class Ranks(NamedTuple):
    """Twice each rank's distance from the mean rank: an integer even when ties are averaged."""

    values: np.ndarray  # Rows × features, padded with zeros to an even width.
    squares: np.ndarray  # Σ value² of each row.
    levels: np.ndarray  # Rows × features.


class Order(NamedTuple):
    """Each value's level: how many distinct smaller values its row holds."""

    levels: np.ndarray
    heights: np.ndarray  # The number of levels in each row.

    def ranks(self, mfw: int) -> Ranks:
        rows = len(self.levels)
        # Narrow only if the difference of two ranks is narrow too.
        values = np.empty((rows, mfw + mfw % 2), np.int16 if mfw < 2**14 - 1 else np.int32)
        values[:, mfw:] = 0
        squares = np.empty(rows)
        _rank(self.levels, self.heights, mfw, values, squares)
        return Ranks(values, squares, self.levels[:, :mfw])


def order_of(block: Block, width: int, score: Callable[[np.ndarray, Any], np.ndarray]) -> Order:
    """By a score of values and their features. What a row lacks is sorted once, for all rows."""
    levels = np.empty((block.rows, width), np.uint16 if width <= 2**16 else np.uint32)
    values, sizes = block.values(), np.diff(block.starts)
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
    return Order(levels, levels.max(axis=1).astype(np.int64) + 1)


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
        own, out = features[starts[row] : starts[row + 1]], levels[row]
        for feature in own:
            holder[feature] = row
        level, last, passed = -1, -np.inf, np.uint64(0)
        for entry in order[row, : len(own) + 1]:
            score = scores[row, entry]
            while floors[passed] < score:
                if holder[lacking[passed]] != row:
                    level += floors[passed] != last
                    last, out[lacking[passed]] = floors[passed], level
                passed += np.uint64(1)
            if entry < len(own):
                level += score != last
                last, out[own[entry]] = score, level


@kernel
def _rank(
    levels: np.ndarray, heights: np.ndarray, mfw: int, values: np.ndarray, squares: np.ndarray
) -> None:
    """A counting sort: a value is (features below its level) − (features above it)."""
    table = np.empty(heights.max(), np.int32)
    for row in range(len(levels)):
        own, out, height = levels[row], values[row], heights[row]
        table[:height] = 0
        for feature in range(mfw):
            table[own[feature]] += 1
        balance = -mfw
        for level in range(height):
            tied = table[level]
            table[level] = balance + tied
            balance += 2 * tied
        for feature in range(mfw):
            out[feature] = table[own[feature]]
        total = 0
        for feature in range(mfw):
            total += np.int64(out[feature]) * out[feature]
        squares[row] = total
