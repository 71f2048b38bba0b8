"""Column statistics over all fragments of one length, from exact integer sums."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from stylodist.block import Block


class Columns(NamedTuple):
    rows: int
    sums: np.ndarray  # Σc
    squares: np.ndarray  # Σc²
    least: np.ndarray  # min c

    @classmethod
    def of(cls, block: Block, width: int) -> "Columns":
        block = block.top(width)
        counts = block.counts.astype(np.int64)
        sums, squares = np.zeros((2, width), np.int64)
        np.add.at(sums, block.features, counts)
        np.add.at(squares, block.features, counts * counts)
        least = np.where(np.bincount(block.features, minlength=width) == block.rows, sums, 0)
        np.minimum.at(least, block.features, counts)
        return cls(block.rows, sums, squares, least)

    @classmethod
    def merge(cls, parts: Sequence["Columns"]) -> "Columns":
        rows, sums, squares, least = zip(*parts, strict=True)
        return cls(sum(rows), sum(sums), sum(squares), np.min(least, axis=0))

    def spread(self) -> np.ndarray:
        """N · sd, or infinity for a constant feature, so that z = (N·c − Σc) / spread is 0."""
        n = self.rows
        # Python's integers, because N · Σc² can pass 2⁶³.
        scatter = n * self.squares.astype(object) - self.sums.astype(object) ** 2
        spread = np.sqrt((scatter * n / max(n - 1, 1)).astype(np.float64))
        return np.where(spread > 0, spread, np.inf)
