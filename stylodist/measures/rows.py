"""Row preparation: from counts to the numbers that a measure compares."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from stylodist.block import Block, expand
from stylodist.jit import kernel
from stylodist.measures.columns import Columns, ColumnTerms
from stylodist.measures.ranks import Order, Ranks, order_of

# Rare features often have equal scaled values, which rounding error must not rank apart.
TIE_DECIMALS = 9
SMOOTHING = 1e-5  # The share of a text that Jeffreys' divergence adds to every feature.


class Rows(NamedTuple):
    """Sparse rows whose values are the same at every MFW, so that sums run along the grid."""

    values: np.ndarray
    features: np.ndarray
    cuts: np.ndarray  # At grid point k, row r's entries are cuts[r, 0]:cuts[r, k + 1].
    grid: np.ndarray
    context: np.ndarray  # A number for each feature, such as a centre left unsubtracted.
    scale: np.ndarray | float = 1.0  # For the finish to multiply sums by: one, or one for each MFW.

    @classmethod
    def of(cls, block: Block, values: np.ndarray, grid: np.ndarray) -> "Rows":
        cuts = cuts_at(block.starts[:-1], block.starts[1:], block.features, grid)
        return cls(values, block.features, cuts, grid, np.zeros(grid[-1]))

    @classmethod
    def with_zeros(cls, matrix: np.ndarray) -> "Rows":
        rows, width = matrix.shape
        features = np.tile(np.arange(width, dtype=np.uint32), rows)
        cuts = width * (np.arange(rows)[:, None] + np.arange(2))
        return cls(matrix.ravel(), features, cuts, np.array([width]), np.zeros(width))

    def sum(self, entries: np.ndarray) -> np.ndarray:
        """Sum one number for each entry over the features up to each MFW: grid points × rows."""
        return _prefix_sums(entries, self.cuts)

    def present(self) -> np.ndarray:
        """The features present up to each MFW: grid points × rows."""
        return (self.cuts[:, 1:] - self.cuts[:, :1]).T.astype(np.float64)

    def dense(self) -> np.ndarray:
        return expand(self.cuts[:, 0], self.cuts[:, -1], self.features, self.values, self.grid[-1])


@dataclass(frozen=True)
class Preparation:
    prepare: Callable[[Block, Columns, np.ndarray], Rows | Order]
    """From a block cut to the largest MFW, its column statistics and the grid."""
    depends_on_mfw: bool = False
    """Whether it gives an order, from which each MFW takes its own ranks."""
    from_ranks: Callable[[Ranks], np.ndarray] | None = None
    """Dense rows to compare in place of the centred ranks."""
    column_terms: ColumnTerms | None = None
    uses_columns: bool = False
    """Whether it scales features by their statistics, which one row cannot give."""


@kernel
def cuts_at(
    starts: np.ndarray, stops: np.ndarray, features: np.ndarray, edges: np.ndarray
) -> np.ndarray:
    """Where each row's entries start, and where they end for each number of features."""
    cuts = np.empty((len(starts), len(edges) + 1), np.int64)
    for row in range(len(starts)):
        cuts[row, 0] = starts[row]
        cuts[row, 1:] = starts[row] + np.searchsorted(features[starts[row] : stops[row]], edges)
    return cuts


@kernel
def _prefix_sums(entries: np.ndarray, cuts: np.ndarray) -> np.ndarray:
    sums = np.empty((cuts.shape[1] - 1, len(cuts)))
    for row in range(len(cuts)):
        total = 0.0
        for k in range(len(sums)):
            for entry in entries[cuts[row, k] : cuts[row, k + 1]]:
                total += entry
            sums[k, row] = total
    return sums


def _frequencies(block: Block, columns: Columns, grid: np.ndarray) -> Rows:
    return Rows.of(block, block.frequencies(), grid)


def _counts(block: Block, columns: Columns, grid: np.ndarray) -> Rows:
    if not isinstance(block.totals, int):
        return _frequencies(block, columns, grid)
    # Σ min never exceeds a row's total, so the total decides the width of the sums too.
    counts = block.counts.astype(np.uint16 if block.totals < 2**16 else np.uint32)
    return Rows.of(block, counts, grid)._replace(scale=block.unit / max(block.totals, 1))


def _doubles(block: Block, columns: Columns, grid: np.ndarray) -> Rows:
    return Rows.of(block, np.asarray(block.values(), np.float64), grid)


def _roots(block: Block, columns: Columns, grid: np.ndarray) -> Rows:
    return Rows.of(block, np.sqrt(block.frequencies()), grid)


def _smoothing_units(block: Block, columns: Columns, grid: np.ndarray) -> Rows:
    return Rows.of(block, block.frequencies(1 / SMOOTHING), grid)


def _over_sd(block: Block, columns: Columns, grid: np.ndarray) -> Rows:
    return Rows.of(block, block.values() * (columns.rows / columns.spread())[block.features], grid)


def _z_scores(block: Block, columns: Columns, grid: np.ndarray) -> Rows:
    """z = value − context. Counting from each feature's least value spares digits."""
    spread = columns.spread()
    values = _rescale(block.values(), block.features, columns.least, columns.rows / spread)
    centre = (columns.sums - columns.rows * columns.least) / spread
    return Rows.of(block, values, grid)._replace(context=centre)


@kernel
def _rescale(
    values: np.ndarray, features: np.ndarray, floor: np.ndarray, factor: np.ndarray
) -> np.ndarray:
    out = np.empty(len(values))
    for entry in range(len(values)):
        out[entry] = (values[entry] - floor[features[entry]]) * factor[features[entry]]
    return out


def _placed_z_scores(block: Block, columns: Columns, grid: np.ndarray) -> Rows:
    return _z_scores(block, columns, grid)._replace(context=np.arange(1.0, grid[-1] + 1))


def skipping_constants(preparation: Preparation) -> Preparation:
    """R leaves a constant feature out of a sum, and scales the rest up to the full number."""
    base = preparation.prepare

    def prepare(block: Block, columns: Columns, grid: np.ndarray) -> Rows:
        rows = base(block, columns, grid)
        assert isinstance(rows, Rows)
        varying = np.cumsum(np.isfinite(columns.spread()))[grid - 1]
        return rows._replace(scale=(grid / np.maximum(varying, 1))[:, None])

    return replace(preparation, prepare=prepare)


def _entropy_terms(block: Block) -> tuple[np.ndarray, np.ndarray]:
    percent = block.frequencies(100)
    return percent, (percent + 1) * np.log1p(percent)


def _entropy_weighted(block: Block, columns: Columns, grid: np.ndarray) -> Rows:
    """ln(x + 2) − ln 2 over H, the entropy of the column's x + 1, for x in percent."""
    total = columns.extra[0] + columns.rows
    entropy = np.log(total) - columns.extra[1] / total
    values = np.log1p(block.frequencies(100) / 2) / np.maximum(entropy, 1e-12)[block.features]
    return Rows.of(block, values, grid)


def _count_order(block: Block, columns: Columns, grid: np.ndarray) -> Order:
    return order_of(block, int(grid[-1]), lambda values, _: values)


def _z_order(block: Block, columns: Columns, grid: np.ndarray) -> Order:
    n = np.int64(columns.rows)
    spread = columns.spread()

    def z_scores(values: np.ndarray, features: Any) -> np.ndarray:
        # Exactly this expression: other roundings of z break ties differently.
        z = (n * values - columns.sums[features]) / spread[features]
        return z if block.even else z.round(TIE_DECIMALS)

    return order_of(block, int(grid[-1]), z_scores)


def order_over_sd(block: Block, columns: Columns, grid: np.ndarray) -> Order:
    """With one more feature, which is 0, so that level 0 always means absent."""
    factor = np.append(columns.rows / columns.spread(), 0)
    return order_of(
        block, int(grid[-1]) + 1, lambda values, at: (values * factor[at]).round(TIE_DECIMALS)
    )


FREQUENCIES = Preparation(_frequencies)
COUNTS = Preparation(_counts)  # Integers if possible, for sums that cannot exceed a row's total.
PROPORTIONAL = Preparation(_doubles)  # For measures that ignore the scale.
ROOTS = Preparation(_roots)
SMOOTHING_UNITS = Preparation(_smoothing_units)
OVER_SD = Preparation(_over_sd, uses_columns=True)
Z_SCORES = Preparation(_z_scores, uses_columns=True)
PLACED_Z_SCORES = Preparation(
    _placed_z_scores, uses_columns=True
)  # The context is the feature's rank.
ENTROPY_WEIGHTED = Preparation(_entropy_weighted, column_terms=_entropy_terms, uses_columns=True)
RANKS = Preparation(_count_order, depends_on_mfw=True)
RANKS_OF_Z = Preparation(_z_order, depends_on_mfw=True, uses_columns=True)
