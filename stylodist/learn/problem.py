"""What a classifier learns from."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy.linalg import solve_triangular

from stylodist.block import with_entries
from stylodist.learn.splits import assign_folds, groups_per_label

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
    def row_space(self) -> np.ndarray | None:
        """The rows in a basis of their own span, as a lower triangle, if that is worth finding.

        A linear model's weights lie in that span, so nothing is lost.
        """
        rows, width = self.x.shape
        # Finding the basis, against a solver's passes over the entries and the weights.
        sides = self.classes if self.classes > 2 else 1
        costly = rows * (rows**2 + self.x.nnz) > 400 * sides * (self.x.nnz + 5 * width)
        if costly or rows > min(width / 2, 4000):
            return None
        inner = products(self.x, self.x).astype(np.float64)
        inner[np.diag_indices(rows)] += 1e-5 * inner.trace() / rows  # Rows may repeat.
        try:
            return np.linalg.cholesky(inner)
        except np.linalg.LinAlgError:
            return None

    def fit_linear(self, model: Any) -> "Linear":
        basis = self.row_space
        model.fit(self.x if basis is None else basis, self.y, sample_weight=self.weights)
        return Linear(self, model.coef_.T.astype(np.float64), model.intercept_)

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


@dataclass(frozen=True)
class Linear:
    """A fitted linear model. It has a column for each class; of two, only for the second."""

    problem: Problem
    fitted: np.ndarray  # In the problem's row space, if it has one.
    intercepts: np.ndarray

    @cached_property
    def weights(self) -> np.ndarray:
        """Of the features."""
        spanned = self.problem.row_space is not None
        return np.ascontiguousarray(self.problem.x.T @ self._of_rows() if spanned else self.fitted)

    def scores(self, x: Any) -> np.ndarray:
        known, basis = self.problem.x, self.problem.row_space
        if basis is not None and x is known:
            found = basis @ self.fitted
        elif basis is not None and len(basis) < 30 * self.fitted.shape[1]:  # Few rows to a class.
            found = products(x, known) @ self._of_rows()
        else:
            found = x @ self.weights
        return np.asarray(found + self.intercepts)

    def _of_rows(self) -> np.ndarray:
        return solve_triangular(self.problem.row_space, self.fitted, "T", True, check_finite=False)


Fit = Callable[[Problem], Scorer]


def dense(x: Any) -> np.ndarray:
    return np.asarray(with_entries(x, x.data.astype(np.float32)).toarray())


def products(a: Any, b: Any) -> np.ndarray:
    """a · bᵀ for CSR arrays: BLAS for the common features, and a sparse product for the rare."""
    common = np.bincount(b.indices, minlength=b.shape[1]) > 0.03 * b.shape[0]
    right, rare = dense(b[:, np.flatnonzero(common)]), np.flatnonzero(~common)
    left = right if a is b else dense(a[:, np.flatnonzero(common)])  # BLAS then does only half.
    return np.asarray(left @ right.T + (a[:, rare] @ b[:, rare].T).toarray())
