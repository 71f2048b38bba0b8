"""A linear SVC for many classes. liblinear fits them one at a time; this fits all by BLAS."""

from typing import Any, Self

import numpy as np

STEPS, INNER_STEPS, TOLERANCE = 30, 10, 1e-2


class ManySVC:
    """Each class against the rest, with `LinearSVC`'s squared hinge and penalised intercept."""

    def __init__(self, c: float) -> None:
        self.c = c

    def fit(self, x: Any, y: np.ndarray, sample_weight: np.ndarray) -> Self:
        """Newton's method, with conjugate gradients that run for every class side by side."""
        x, signs = x.astype(np.float32), np.where(y[:, None] == np.unique(y), 1, -1).astype("f4")
        costs = (2 * self.c * sample_weight[:, None]).astype(np.float32)

        def back(values: np.ndarray) -> np.ndarray:
            return np.vstack([x.T @ values, values.sum(axis=0)])

        weights, first = np.zeros((x.shape[1] + 1, signs.shape[1]), np.float32), None
        for _ in range(STEPS):
            scores = _scores(x, weights)
            active = costs * (signs * scores < 1)
            rest = -weights - back(active * (scores - signs))
            size = _dot(rest, rest)
            # As in liblinear, the tolerance shrinks with the share of rows that a class has.
            first = size * (signs > 0).mean(axis=0) ** 2 if first is None else first
            if (size <= TOLERANCE**2 * first).all():
                break
            step, way = np.zeros_like(weights), rest.copy()
            for _ in range(INNER_STEPS):
                bent = way + back(active * _scores(x, way))
                reach = size / (_dot(way, bent) + 1e-30)
                step += reach * way
                rest -= reach * bent
                before, size = size, _dot(rest, rest)
                way = rest + size / (before + 1e-30) * way
            # A full step may overshoot where rows enter the margin, so each class takes its best.
            change, tries = _scores(x, step), np.array([1, 0.5, 0.25, 0], np.float32)
            losses = [
                _dot(weights + t * step, weights + t * step)
                + (costs * np.maximum(1 - signs * (scores + t * change), 0) ** 2).sum(axis=0)
                for t in tries
            ]
            if not (taken := tries[len(tries) - 1 - np.argmin(losses[::-1], axis=0)]).any():
                break
            weights += taken * step
        self.weights = weights
        return self

    def decision_function(self, x: Any) -> np.ndarray:
        return np.asarray(_scores(x, self.weights), np.float64)


def _scores(x: Any, weights: np.ndarray) -> np.ndarray:
    return np.asarray(x @ weights[:-1] + weights[-1])


def _dot(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.asarray(np.einsum("ij,ij->j", a, b))
