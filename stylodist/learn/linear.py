"""Linear models for many classes, all fitted at once in float32.

liblinear takes the classes one at a time, and SciPy's L-BFGS is slow with millions of weights.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, NamedTuple, Self

import numpy as np
from scipy import sparse
from scipy.special import log_softmax, softmax

from stylodist.block import with_entries
from stylodist.jit import kernel

STEPS, INNER_STEPS = 30, 10
BAND = 32  # Passed to the kernel, which would unroll a constant and not vectorise it.
# Shares of a step. The first step may overshoot as many times as there are classes.
TRIES = np.array([1, 0.5, 0.25, 0.06, 0.005, 0], np.float32)


class Loss(NamedTuple):
    """At some scores, as rows × classes."""

    slopes: np.ndarray
    bend: Callable[[np.ndarray], np.ndarray]  # How the slopes change with the scores.


class _Newton(ABC):
    """Minimises ½ |weights|² + c · loss. The intercept is a weight like the others."""

    def __init__(self, c: float) -> None:
        self.c = c

    def fit(self, x: Any, y: np.ndarray, sample_weight: np.ndarray) -> Self:
        """By Newton's method, with conjugate gradients."""
        x = with_entries(x, x.data.astype("f4")) if sparse.issparse(x) else x.astype("f4")
        right = y[:, None] == np.unique(y)
        costs = (self.c * sample_weight[:, None]).astype(np.float32)

        def dot(a: np.ndarray, b: np.ndarray) -> np.ndarray:
            return self.total(np.einsum("ij,ij->j", a, b))

        weights, enough = np.zeros((x.shape[1] + 1, right.shape[1]), np.float32), None
        scores = np.zeros(right.shape, np.float32)
        for _ in range(STEPS):
            slopes, bend = self.loss(scores, right)
            rest = _back(x, -costs * slopes, -weights)
            size = start = dot(rest, rest)
            enough = size * self.tolerance(right) ** 2 if enough is None else enough
            if (size <= enough).all():
                break
            step, change, way = np.zeros_like(weights), np.zeros_like(scores), rest.copy()
            for _ in range(INNER_STEPS):
                bent = _back(x, costs * bend(moved := _scores(x, way)), way.copy())
                reach = size / (dot(way, bent) + 1e-30)
                change += reach * moved
                before, size = size, self.total(_advance(step, rest, way, bent, reach))
                if (size <= np.maximum(start / 100, enough)).all():
                    break
                way *= size / (before + 1e-30)
                way += rest
            along, length = dot(weights, step), dot(step, step)
            totals = [
                t * along
                + t**2 / 2 * length
                + self.total((costs * self.cost(scores + t * change, right)).sum(0, np.float64))
                for t in TRIES
            ]
            if not (taken := TRIES[::-1][np.argmin(totals[::-1], axis=0)]).any():
                break
            weights += taken * step
            scores += taken * change
        self.coef_, self.intercept_ = weights[:-1].T, weights[-1]
        return self

    @abstractmethod
    def tolerance(self, right: np.ndarray) -> Any:
        """Of the gradient, as a share of the first."""

    @abstractmethod
    def total(self, by_class: np.ndarray) -> np.ndarray:
        """Over the classes that are one problem."""

    @abstractmethod
    def cost(self, scores: np.ndarray, right: np.ndarray) -> np.ndarray: ...

    @abstractmethod
    def loss(self, scores: np.ndarray, right: np.ndarray) -> Loss: ...


class ManySVC(_Newton):
    """Each class against the rest, with `LinearSVC`'s squared hinge."""

    def tolerance(self, right: np.ndarray) -> Any:
        return np.minimum(right.mean(axis=0), 0.04) / 100  # As in liblinear, less for a rare class.

    def total(self, by_class: np.ndarray) -> np.ndarray:
        return by_class

    def cost(self, scores: np.ndarray, right: np.ndarray) -> np.ndarray:
        return np.asarray(np.maximum(1 - np.where(right, scores, -scores), 0) ** 2)

    def loss(self, scores: np.ndarray, right: np.ndarray) -> Loss:
        signs = 2 * right.astype(np.float32) - 1
        active = 2 * (signs * scores < 1).astype(np.float32)
        return Loss(active * (scores - signs), lambda moved: active * moved)


class ManyLogistic(_Newton):
    """Multinomial logistic regression."""

    def tolerance(self, right: np.ndarray) -> Any:
        return 3e-3

    def total(self, by_class: np.ndarray) -> np.ndarray:
        return np.full_like(by_class, by_class.sum())

    def cost(self, scores: np.ndarray, right: np.ndarray) -> np.ndarray:
        return np.asarray(-log_softmax(scores, axis=1) * right)

    def loss(self, scores: np.ndarray, right: np.ndarray) -> Loss:
        p = softmax(scores, axis=1)
        return Loss(p - right, lambda moved: p * (moved - (p * moved).sum(axis=1)[:, None]))


def _scores(x: Any, weights: np.ndarray) -> np.ndarray:
    if not sparse.issparse(x):
        return np.asarray(x @ weights[:-1] + weights[-1])
    scores = np.tile(weights[-1], (x.shape[0], 1))
    _add_products(x.indptr, x.indices, x.data, weights, scores, False, BAND)
    return scores


def _back(x: Any, values: np.ndarray, out: np.ndarray) -> np.ndarray:
    """Adds what values for the rows come to for the weights."""
    if sparse.issparse(x):
        _add_products(x.indptr, x.indices, x.data, values, out, True, BAND)
    else:
        out[:-1] += x.T @ values
    out[-1] += values.sum(axis=0)
    return out


@kernel
def _add_products(
    starts: np.ndarray,
    columns: np.ndarray,
    entries: np.ndarray,
    dense: np.ndarray,
    out: np.ndarray,
    transposed: bool,
    band: int,
) -> None:
    """out += sparse · dense, for a band of classes at a time, to fill vectors and fit the cache."""
    given, sums = np.zeros((len(dense), band), np.float32), np.empty((len(out), band), np.float32)
    for left in range(np.uint64(0), np.uint64(dense.shape[1]), np.uint64(band)):
        width, sums[:] = np.uint64(min(band, dense.shape[1] - np.int64(left))), 0
        for row in range(len(dense)):
            for n in range(width):
                given[row, n] = dense[row, left + n]
        for line in range(np.uint64(len(starts) - 1)):
            for place in range(np.uint64(starts[line]), np.uint64(starts[line + np.uint64(1)])):
                column, entry = np.uint64(columns[place]), entries[place]
                source, target = (line, column) if transposed else (column, line)
                for n in range(band):
                    sums[target, n] += entry * given[source, n]
        for row in range(len(out)):
            for n in range(width):
                out[row, left + n] += sums[row, n]


@kernel
def _advance(
    step: np.ndarray, rest: np.ndarray, way: np.ndarray, bent: np.ndarray, reach: np.ndarray
) -> np.ndarray:
    """One pass over the weights, instead of five. Returns each class's Σ rest²."""
    size = np.zeros_like(reach)
    for row in range(len(step)):
        for n in range(len(reach)):
            step[row, n] += reach[n] * way[row, n]
            rest[row, n] -= reach[n] * bent[row, n]
            size[n] += rest[row, n] * rest[row, n]
    return size
