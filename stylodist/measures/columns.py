"""Column statistics over all the rows: exact integer sums where the rows have equal totals."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from stylodist.block import Block
from stylodist.jit import kernel

ColumnTerms = Callable[[Block], tuple[np.ndarray, ...]]
"""Further numbers to sum down each column, one for each entry."""


class Columns(NamedTuple):
    rows: int
    sums: np.ndarray
    squares: np.ndarray
    least: np.ndarray
    extra: np.ndarray

    @classmethod
    def of(cls, block: Block, width: int, terms: ColumnTerms | None = None) -> "Columns":
        block = block.top(width)
        sums, squares, least, present = np.zeros((4, width), np.int64 if block.even else np.float64)
        _accumulate(block.features, block.values(), sums, squares, least, present)
        extra = [
            np.bincount(block.features, each, width) for each in (terms(block) if terms else ())
        ]
        return cls(block.rows, sums, squares, least * (present == block.rows), np.array(extra))

    @classmethod
    def merge(cls, parts: Sequence["Columns"]) -> "Columns":
        rows, sums, squares, least, extra = map(np.array, zip(*parts, strict=True))
        return cls(int(rows.sum()), sums.sum(0), squares.sum(0), least.min(0), extra.sum(0))

    def for_other_rows(self) -> "Columns":
        """The same scaling, for rows that may fall below these rows' least values."""
        return self._replace(least=np.zeros_like(self.least))

    def spread(self) -> np.ndarray:
        """N · sd, or infinity for a constant feature, so that z = (N·c − Σc) / spread is 0."""
        n = self.rows
        if self.sums.dtype == np.int64:  # In Python's integers, because N · Σc² can pass 2⁶³.
            scatter = n * self.squares.astype(object) - self.sums.astype(object) ** 2
        else:
            scatter = n * self.squares - self.sums**2
            scatter[scatter < 1e-11 * self.sums**2] = 0  # All that rounding leaves of a constant.
        spread = np.sqrt((scatter * n / max(n - 1, 1)).astype(np.float64))
        return np.where(spread > 0, spread, np.inf)


@kernel
def _accumulate(
    features: np.ndarray,
    values: np.ndarray,
    sums: np.ndarray,
    squares: np.ndarray,
    least: np.ndarray,
    present: np.ndarray,
) -> None:
    for entry in range(len(features)):
        f = features[entry]
        value = sums.dtype.type(values[entry])
        sums[f] += value
        squares[f] += value * value
        least[f] = min(least[f], value) if present[f] else value
        present[f] += 1
