"""The value that counting hands to the measures."""

from typing import NamedTuple

import numpy as np


class Block(NamedTuple):
    """Sparse counts for consecutive rows. A feature's number is its rank in the vocabulary."""

    first: int  # The number of the first row, among all rows.
    starts: np.ndarray  # Row r's entries are starts[r]:starts[r + 1].
    features: np.ndarray  # Ascending within a row.
    counts: np.ndarray
    total: int  # Tokens in each row, whether or not their feature is kept.

    @property
    def rows(self) -> int:
        return len(self.starts) - 1

    def entry_rows(self) -> np.ndarray:
        """The row of each entry."""
        return np.repeat(np.arange(self.rows), np.diff(self.starts))

    def top(self, width: int) -> "Block":
        """Keep the `width` most frequent features."""
        kept = np.flatnonzero(self.features < width)
        return self._replace(
            starts=np.searchsorted(kept, self.starts),
            features=self.features[kept],
            counts=self.counts[kept],
        )

    def dense(self, start: int, stop: int, width: int) -> np.ndarray:
        """Rows start:stop as a matrix, for a block with no feature beyond `width`."""
        edges = self.starts[start : stop + 1]
        entries = slice(edges[0], edges[-1])
        matrix = np.zeros((len(edges) - 1, width), self.counts.dtype)
        rows = np.repeat(np.arange(len(matrix)), np.diff(edges))
        matrix[rows, self.features[entries]] = self.counts[entries]
        return matrix
