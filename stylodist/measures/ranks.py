"""Ranks within the top m features, for any m, from one sort of each row."""

from collections.abc import Callable
from typing import NamedTuple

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


def order_of(block: Block, width: int, score: Callable[[np.ndarray], np.ndarray]) -> Order:
    """Sort each row by a score of its dense values."""
    levels = np.empty((block.rows, width), np.uint16 if width <= 2**16 else np.uint32)
    step, values = max(1, _SORT_CELLS // width), block.values()
    for start in range(0, block.rows, step):
        scores = score(block.dense(values, width, slice(start, start + step)))
        _level(scores, np.argsort(scores, axis=1), levels[start : start + step])
    return Order(levels, levels.max(axis=1).astype(np.int64) + 1)


@kernel
def _level(scores: np.ndarray, order: np.ndarray, levels: np.ndarray) -> None:
    for row in range(len(scores)):
        level, last = 0, scores[row, order[row, 0]]
        for feature in order[row]:
            level += scores[row, feature] != last
            last = scores[row, feature]
            levels[row, feature] = level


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
