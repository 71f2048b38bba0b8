"""The values that counting hands to the measures and the models."""

from typing import Any, NamedTuple

import numpy as np

from stylodist.jit import kernel


class Counts(NamedTuple):
    """One family's counts, as a SciPy CSR array of rows × features."""

    matrix: Any
    totals: np.ndarray  # What each row's counts are a share of, kept or not.

    def take(self, rows: Any, columns: np.ndarray | None = None) -> "Counts":
        matrix = self.matrix[rows]
        return Counts(matrix if columns is None else matrix[:, columns], self.totals[rows])

    def frequencies(self) -> Any:
        matrix = self.matrix.astype(np.float64)
        matrix.data /= np.repeat(self.totals, np.diff(matrix.indptr))
        return matrix


def with_entries(matrix: Any, entries: np.ndarray) -> Any:
    """A CSR array that shares another's places, so neither may be sorted while both are used.

    SciPy's `astype` and `sqrt` sort first, which takes most of their time.
    """
    return type(matrix)((entries, matrix.indices, matrix.indptr), matrix.shape)


def inverse_frequencies(holding: np.ndarray, texts: int) -> np.ndarray:
    """The weights of TF-IDF, smoothed as if one more text held every feature."""
    return np.log((1 + texts) / (1 + holding)) + 1


class Block(NamedTuple):
    """Sparse counts for consecutive rows. A feature's number is its rank in the vocabulary."""

    first: int  # The number of the first row, among all rows.
    starts: np.ndarray  # Row r's entries are starts[r]:starts[r + 1].
    features: np.ndarray  # Ascending within a row.
    counts: np.ndarray  # Integers, unless they come from a table of frequencies.
    totals: np.ndarray | int
    """What each row's counts are a share of, kept or not. One integer if all rows have the same."""
    unit: float = 1.0  # The frequency of a whole row: 1, or 100 for percent.

    @classmethod
    def from_dense(cls, first: int, matrix: np.ndarray, totals: np.ndarray, unit: float) -> "Block":
        starts, features, counts = compress(matrix)
        return cls(first, starts, features, counts, totals, unit)

    @property
    def rows(self) -> int:
        return len(self.starts) - 1

    @property
    def even(self) -> bool:
        """Whether counts can stand for frequencies, which keeps sums of them exact."""
        return isinstance(self.totals, int)

    def frequencies(self, unit: float | None = None) -> np.ndarray:
        scale = (unit or self.unit) / np.where(self.totals, self.totals, 1.0)
        if scale.ndim and (scale == 1).all():
            return np.asarray(self.counts, np.float64)
        return self.counts * (np.repeat(scale, np.diff(self.starts)) if scale.ndim else scale)

    def values(self) -> np.ndarray:
        """Numbers in proportion to the frequencies."""
        return self.counts if self.even else self.frequencies()

    def top(self, width: int) -> "Block":
        """Keep the `width` most frequent features."""
        if self.features.max(initial=0) < width:
            return self
        kept = np.flatnonzero(self.features < width)
        return self._replace(
            starts=np.searchsorted(kept, self.starts),
            features=self.features[kept],
            counts=self.counts[kept],
        )

    def dense(self, entries: np.ndarray, width: int) -> np.ndarray:
        """A matrix of one number for each entry, for a block with no feature beyond `width`."""
        return expand(self.starts[:-1], self.starts[1:], self.features, entries, width)


@kernel
def expand(
    starts: np.ndarray, stops: np.ndarray, features: np.ndarray, entries: np.ndarray, width: int
) -> np.ndarray:
    matrix = np.zeros((len(starts), width), entries.dtype)
    for row in range(len(starts)):
        for entry in range(np.uint64(starts[row]), np.uint64(stops[row])):
            matrix[row, features[entry]] = entries[entry]
    return matrix


@kernel
def compress(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    room = np.count_nonzero(matrix) + 1
    size = np.uint64(0)
    starts = np.zeros(len(matrix) + 1, np.int64)
    features = np.empty(room, np.uint32)
    entries = np.empty(room)
    for row in range(len(matrix)):
        for feature in range(matrix.shape[1]):
            features[size] = feature
            entries[size] = matrix[row, feature]
            size += np.uint64(matrix[row, feature] != 0)
        starts[row + 1] = size
    return starts, features[:-1], entries[:-1]
