"""What a classifier learns from."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from stylodist.models.folds import assign_folds, groups_per_label

INNER_FOLDS = 3

Scorer = Callable[[Any], np.ndarray]
"""From inputs to rows × classes. The highest score is the answer."""


@dataclass(frozen=True)
class Problem:
    x: Any  # A CSR array.
    y: np.ndarray
    groups: np.ndarray
    classes: int  # Some may be absent here.
    seed: int
    widths: Sequence[int]  # Of the families, which lie side by side.

    @cached_property
    def weights(self) -> np.ndarray:
        sizes = np.bincount(self.y)
        return np.asarray(len(self.y) / (np.count_nonzero(sizes) * sizes[self.y]))

    @cached_property
    def row_space(self) -> tuple[Callable[[Any], Any], Callable[[np.ndarray], np.ndarray]]:
        """For linear models: a map of inputs to fewer columns, and one of weights back again.

        Their weights lie in the span of the rows, so with few rows a basis of that loses nothing.
        """
        rows, width = self.x.shape
        # Finding the basis, against a solver's passes over the entries and the weights.
        sides = self.classes if self.classes > 2 else 1
        costly = rows * (rows**2 + self.x.nnz) > 400 * sides * (self.x.nnz + 5 * width)
        if costly or rows > min(width / 2, 4000):
            return lambda x: x, lambda weights: weights
        values, vectors = np.linalg.eigh(own := products(self.x, self.x))
        kept = values > 1e-6 * max(values[-1], 1e-6)
        kept[-1] = True
        basis = vectors[:, kept] / np.sqrt(np.maximum(values[kept], 1e-12))
        return (
            lambda x: (own if x is self.x else products(x, self.x)) @ basis,
            lambda weights: weights @ basis.T @ self.x,
        )

    def take(self, rows: np.ndarray) -> "Problem":
        return replace(self, x=self.x[rows], y=self.y[rows], groups=self.groups[rows])

    def splits(self, count: int = INNER_FOLDS) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Training and held-out rows, where both have two classes."""
        count = min(count, groups_per_label(self.y, self.groups, self.classes).max())
        folds = assign_folds(self.y, self.groups, count, self.seed + 1)
        for fold in range(count):
            sides = np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)
            if all(len(np.unique(self.y[side])) > 1 for side in sides):
                yield sides


Fit = Callable[[Problem], Scorer]


def dense(x: Any) -> np.ndarray:
    return np.asarray(x.astype(np.float32).toarray())


def products(a: Any, b: Any) -> np.ndarray:
    """a · bᵀ for CSR arrays: BLAS for the common features, and a sparse product for the rare."""
    common = np.bincount(b.indices, minlength=b.shape[1]) > 0.03 * b.shape[0]
    right, rare = dense(b[:, np.flatnonzero(common)]), np.flatnonzero(~common)
    left = right if a is b else dense(a[:, np.flatnonzero(common)])  # BLAS then does only half.
    return np.asarray(left @ right.T + (a[:, rare] @ b[:, rare].T).toarray())
