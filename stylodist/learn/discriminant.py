"""The supervised model of `attribute`: a projection on each author's direction, after whitening."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import linalg

from stylodist.block import Counts
from stylodist.learn.arrays import sum_rows
from stylodist.learn.features import top_columns

FEATURES = 1500  # Of each family.
FLOOR = 0.1  # Added to a feature's sd, in √counts, so that a rare one is not blown up.
RIDGE = 1.0


class Discriminant(NamedTuple):
    columns: list[np.ndarray]  # Of each family.
    sizes: np.ndarray  # Each family's usual total in a fragment.
    centre: np.ndarray
    weights: np.ndarray  # Features × authors.
    intercepts: np.ndarray
    rates: np.ndarray  # Authors × features: mean frequencies.

    def inputs(self, chosen: Sequence[Counts]) -> np.ndarray:
        """From counts of the model's own features."""
        return _roots(chosen, self.sizes, np.float64) - self.centre

    def scores(self, chosen: Sequence[Counts]) -> np.ndarray:
        """Rows × authors. An author who was not in training gets NaN."""
        return np.asarray(self.inputs(chosen) @ self.weights + self.intercepts)

    def is_foreign(self, chosen: Sequence[Counts]) -> bool:
        """Whether the rows hold under half of what any author's do of the features.

        A text in another language would otherwise go to the author with the rarest words.
        """
        held, usual = sum(part.frequencies().sum() for part in chosen), self.rates.sum(axis=1)
        return bool(held / len(chosen[0].totals) < usual[usual > 0].min(initial=1e9) / 2)

    def chosen(self, counts: Sequence[Counts], rows: np.ndarray) -> list[Counts]:
        return [part.take(rows, own) for part, own in zip(counts, self.columns, strict=True)]


def fit_discriminant(
    counts: Sequence[Counts], rows: np.ndarray, authors: np.ndarray, groups: np.ndarray, count: int
) -> Discriminant:
    """On some rows, which must not overlap, for `count` authors. The labels cover all rows."""
    y, groups = authors[rows], groups[rows]
    counts = [part.take(rows) for part in counts]
    # A word that fills one novel, such as its hero's name, loses to one that is in them all.
    by_work = (sum_rows(part.matrix, groups) for part in counts)
    spread = (np.bincount(own.indices, np.sqrt(own.data, dtype=float)) for own in by_work)
    columns = [top_columns(each, FEATURES) for each in spread]
    counts = [part.take(slice(None), own) for part, own in zip(counts, columns, strict=True)]
    sizes = np.array([max(part.totals.mean(), 1) for part in counts])
    x = _roots(counts, sizes, np.float32)

    # Authors weigh the same, and within an author a work weighs as the root of its length.
    share = np.bincount(groups)[groups] ** -0.5
    share = (share / np.bincount(y, share)[y]).astype(np.float32)
    present = np.bincount(y, minlength=count) > 0
    weight = share / np.float32(present.sum())
    squares = sum_rows(share[:, None] * x**2, y, count)
    x -= (centre := weight @ x)
    x /= (scale := np.sqrt(weight @ x**2) + np.float32(FLOOR))
    means = sum_rows(share[:, None] * x, y, count)
    x -= means[y]
    x *= np.sqrt(weight)[:, None]
    directions, leverage = _whiten(x, means)

    # An author with little text has a noisy mean, which lies far out and would lose every close
    # call. The noise is measured by leaving each row out, and its pull is taken back.
    alone = share > 0.999
    fresh = leverage / weight / np.maximum(1 - share - leverage, 1e-3)
    fresh[alone] = 0 if alone.all() else fresh[~alone].mean()
    noise = np.bincount(y, share**2 * fresh, count)
    squared = (directions * means.T).sum(axis=0, dtype=np.float64)
    norms = np.sqrt(np.maximum(squared - noise / 2, squared / 4)) + 1e-9
    pull = np.where(present, noise - noise[present].mean(), np.nan) / present.sum()
    rates = squares / np.repeat(sizes, [len(own) for own in columns])
    weights = directions / norms / scale[:, None]
    return Discriminant(columns, sizes, centre, weights, pull / norms, rates)


def _whiten(residuals: np.ndarray, means: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """(RᵀR + λ)⁻¹ times the means, and the diagonal of R (RᵀR + λ)⁻¹ Rᵀ, by the smaller side."""
    wide = residuals.shape[1] > len(residuals)
    scatter = residuals @ residuals.T if wide else residuals.T @ residuals
    scatter[np.diag_indices_from(scatter)] += RIDGE
    root = linalg.cholesky(scatter, lower=True, overwrite_a=True, check_finite=False)
    # NumPy's products release the GIL, so that folds run side by side; LAPACK's solvers do not.
    inverse = linalg.lapack.strtri(root, lower=True, overwrite_c=True)[0]
    if not wide:
        return inverse.T @ (inverse @ means.T), ((residuals @ inverse.T) ** 2).sum(axis=1)
    explained = residuals.T @ (inverse.T @ (inverse @ (residuals @ means.T)))
    return (means.T - explained) / RIDGE, 1 - RIDGE * (inverse**2).sum(axis=0)


def _roots(counts: Sequence[Counts], sizes: np.ndarray, dtype: type) -> np.ndarray:
    parts = (part.frequencies() * size for part, size in zip(counts, sizes, strict=True))
    return np.hstack([part.sqrt().astype(dtype).toarray() for part in parts])
