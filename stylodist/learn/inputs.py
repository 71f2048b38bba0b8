"""Counts to a classifier's inputs, with the features and their scaling taken from training rows."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from stylodist.block import Counts, inverse_frequencies, with_entries
from stylodist.counting.notation import UNITS, Family
from stylodist.learn.features import top_columns

NARROW = 0.4  # The length of a narrow family's rows, beside a wide family's 1.


class Scaled(NamedTuple):
    """One family, for all rows."""

    matrix: Any  # A CSR array, with the weightiest features first.
    columns: np.ndarray  # Their places in the family's vocabulary.
    weights: np.ndarray  # How many training rows hold each; in a narrow family, their total rate.


def is_narrow(family: Family) -> bool:
    """Whether it is a short list of rates, which say more as they are than as a direction."""
    listed = family.unit in ("pos", "relations") and family.longest == 1
    return listed or family.unit == "verse" or UNITS[family.unit].closed


def scale(
    counts: Counts, family: Family, training: np.ndarray, tfidf: bool, most: int | None
) -> Scaled:
    """Wide families get rows of unit length; narrow ones, standardised roots of their rates."""
    known = counts.matrix[training]
    spread = np.bincount(known.indices, minlength=known.shape[1])
    if is_narrow(family):
        x = counts.frequencies().sqrt().toarray()
        x -= x[training].mean(axis=0)
        # Flags keep their size, so that a rare metre does not outweigh a common one.
        sd = x[training].std(axis=0) if family.unit != "verse" else np.ones(x.shape[1])
        x *= (spread > 0) / (sd + 0.1 * sd.mean() + 1e-12)
        x *= (NARROW if family.unit != "verse" else 0.5) / (
            np.sqrt((x[training] ** 2).sum(axis=1).mean()) + 1e-12
        )
        rates = counts.frequencies()[training].sum(axis=0)
        columns = np.argsort(-rates, kind="stable")  # Nearly all of them are in every row.
        return Scaled(_compact(sparse.csr_array(x[:, columns])), columns, rates[columns])
    # A feature of one row tells nothing of any other, unless there are no better ones.
    columns = top_columns(spread * (spread >= min(2, spread.max())), most)
    matrix = counts.matrix[:, columns]
    if tfidf:
        entries = 1 + np.log(matrix.data, dtype=np.float64)
        entries *= inverse_frequencies(spread[columns], len(training))[matrix.indices]
    else:
        entries = np.sqrt(matrix.data, dtype=np.float64)
    lengths = np.sqrt(with_entries(matrix, entries**2) @ np.ones(len(columns)))
    matrix = with_entries(matrix, entries / np.repeat(lengths, np.diff(matrix.indptr)))
    return Scaled(_compact(matrix), columns, spread[columns])


def joined(parts: Sequence[Scaled], most: int | None) -> tuple[Any, list[np.ndarray]]:
    """At most so many features of each family, side by side; and which those are."""
    widths = [len(top_columns(p.weights + 1, most)) for p in parts]
    matrices = [
        p.matrix[:, :w] if w < len(p.columns) else p.matrix
        for p, w in zip(parts, widths, strict=True)
    ]
    matrix = sparse.hstack(matrices, "csr") if len(parts) > 1 else matrices[0]
    return _compact(matrix), [p.columns[:w] for p, w in zip(parts, widths, strict=True)]


def _compact(matrix: Any) -> Any:
    """scikit-learn takes only 32-bit indices."""
    places = (each.astype(np.int32, copy=False) for each in (matrix.indices, matrix.indptr))
    return sparse.csr_array((matrix.data, *places), matrix.shape)
