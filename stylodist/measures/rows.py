"""Row preparation: from counts to the numbers that a measure compares."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from stylodist.block import Block
from stylodist.measures.columns import Columns
from stylodist.measures.ranks import Order, order_of


class Rows(NamedTuple):
    """Sparse rows whose values are the same at every MFW, so that sums run along the grid."""

    values: np.ndarray
    features: np.ndarray
    cuts: np.ndarray  # At grid point k, row r's entries are cuts[r, 0]:cuts[r, k + 1].
    grid: np.ndarray
    unit: float = 1.0  # A value of 1 stands for 1 / unit.
    centre: np.ndarray | None = None  # Per feature. Left unsubtracted, to keep the rows sparse.

    def sum(self, entries: np.ndarray) -> np.ndarray:
        """Sum one number per entry over the features up to each MFW: grid points × rows."""
        sizes = np.diff(self.cuts)
        slabs = np.bincount(np.repeat(np.arange(sizes.size), sizes.ravel()), entries, sizes.size)
        return slabs.reshape(sizes.shape).cumsum(axis=1, dtype=np.float64).T


@dataclass(frozen=True)
class Preparation:
    prepare: Callable[[Block, Columns, np.ndarray], Rows | Order]
    """From a block cut to the largest MFW, its column statistics and the grid."""
    depends_on_mfw: bool = False


def _rows(block: Block, values: np.ndarray, grid: np.ndarray) -> Rows:
    width = int(grid[-1])
    places = block.entry_rows() * width + block.features
    cuts = np.searchsorted(places, np.arange(block.rows)[:, None] * width + np.append(0, grid))
    return Rows(values, block.features, cuts, grid, unit=float(block.total))


def _counts(block: Block, columns: Columns, grid: np.ndarray) -> Rows:
    # Σ min never exceeds a row's total, so the total decides the width of the sums too.
    dtype = np.uint16 if block.total < 2**16 else np.uint32
    return _rows(block, block.counts.astype(dtype), grid)


def _doubles(block: Block, columns: Columns, grid: np.ndarray) -> Rows:
    return _rows(block, block.counts.astype(np.float64), grid)


def _singles(block: Block, columns: Columns, grid: np.ndarray) -> Rows:
    return _rows(block, block.counts.astype(np.float32), grid)


def _z_scores(block: Block, columns: Columns, grid: np.ndarray) -> Rows:
    spread = columns.spread()
    # Counting from each feature's least value keeps centres small, and so spares digits.
    values = (block.counts - columns.least[block.features]) * (columns.rows / spread)[
        block.features
    ]
    centre = (columns.sums - columns.rows * columns.least) / spread
    return _rows(block, values, grid)._replace(unit=1.0, centre=centre)


def _count_order(block: Block, columns: Columns, grid: np.ndarray) -> Order:
    return order_of(block, int(grid[-1]), lambda counts: counts)


def _z_order(block: Block, columns: Columns, grid: np.ndarray) -> Order:
    n, spread = np.int64(columns.rows), columns.spread()
    # Exactly this expression: other roundings of z break ties differently.
    return order_of(block, int(grid[-1]), lambda counts: (n * counts - columns.sums) / spread)


INTEGER_COUNTS = Preparation(_counts)  # For sums that cannot exceed a row's total.
COUNTS = Preparation(_doubles)
SCREEN_COUNTS = Preparation(_singles)  # For a screen whose interval allows for float32 sums.
Z_SCORES = Preparation(_z_scores)
RANKS = Preparation(_count_order, depends_on_mfw=True)
RANKS_OF_Z = Preparation(_z_order, depends_on_mfw=True)
