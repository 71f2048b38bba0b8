"""Multi-view kernel ridge classification: the default model.

Each family of features is a view. Rows are compared in each view by the cosine of their
standardised root counts, and the views' kernels are averaged. Ridge regression (Saunders et al.
1998) on each class's indicator then gives that class a direction, which is regularised linear
discriminant analysis in its dual form. A row's score is its projection on that direction.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import linalg

from stylodist.counting.notation import Family
from stylodist.learn.arrays import dense
from stylodist.learn.dataset import Dataset
from stylodist.learn.features import FeatureRule, Scaler
from stylodist.learn.model import Model
from stylodist.learn.splits import Split

RIDGE = 0.03
INTERCEPT = 10.0  # Added to the kernel, so that the fit has an all but unpenalised constant.
RULE = FeatureRule(most=20_000, least_share=0.02, spread_power=1, spread_floor=0.5)


@dataclass(frozen=True)
class KernelRidge(Model):
    def fit(self, dataset: Dataset) -> "FittedRidge":
        scalers = {family: RULE.fit(dataset.counts[family]) for family in self.families}
        views = {family: _view(scaler, dataset, family) for family, scaler in scalers.items()}
        kernel = sum(view @ view.T for view in views.values()) / len(views)
        duals, offsets = Dual(kernel, dataset).without(np.arange(0))
        weights = {family: view.T @ duals / len(views) for family, view in views.items()}
        return FittedRidge(scalers, weights, offsets)

    def held_out_scores(self, dataset: Dataset, splits: Sequence[Split]) -> list[np.ndarray]:
        known = np.unique(np.concatenate([split.training for split in splits]))
        training = dataset.take(known)
        kernel = np.zeros((len(dataset), len(known)))
        for family in self.families:
            view = _view(RULE.fit(training.counts[family]), dataset, family)
            kernel += view @ view[known].T / len(self.families)
        dual = Dual(kernel[known], training)
        scores = []
        for split in splits:
            duals, offsets = dual.without(np.flatnonzero(~np.isin(known, split.training)))
            scores.append(kernel[split.test] @ duals + offsets)
        return scores


@dataclass(frozen=True)
class FittedRidge:
    scalers: Mapping[Family, Scaler]
    weights: Mapping[Family, np.ndarray]  # Features × classes.
    offsets: np.ndarray

    @property
    def classes(self) -> np.ndarray:
        return np.flatnonzero(~np.isnan(self.offsets))

    def scores(self, dataset: Dataset) -> np.ndarray:
        parts = (_view(self.scalers[f], dataset, f) @ self.weights[f] for f in self.scalers)
        return np.asarray(sum(parts) + self.offsets)


class Dual:
    """The ridge solution on all rows, from which that on any subset follows in closed form."""

    def __init__(self, kernel: np.ndarray, dataset: Dataset) -> None:
        self.kernel = kernel.astype(np.float64)
        self.target = dataset.target
        self.is_regression = dataset.is_regression
        self.inverse = linalg.inv(self.kernel + INTERCEPT + RIDGE * np.eye(len(kernel)))
        if self.is_regression:
            self.goals = (self.target - self.target.mean())[:, None]
        else:
            self.goals = np.eye(len(dataset.classes))[self.target]
        self.duals = self.inverse @ self.goals

    def without(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Rows × classes of dual weights, and each class's offset, with these rows left out."""
        duals = self.duals
        if len(rows):
            block = self.inverse[np.ix_(rows, rows)]
            duals = duals - self.inverse[rows].T @ linalg.solve(block, duals[rows], assume_a="pos")
        if self.is_regression:
            return duals, self.target.mean() + INTERCEPT * duals.sum(axis=0)
        members = self.goals.copy()
        members[rows] = 0
        sizes = members.sum(axis=0)
        projections = self.kernel @ duals
        lengths = np.sqrt(np.maximum((duals * projections).sum(axis=0), 1e-24))
        balanced = members @ (1 / np.maximum(sizes, 1)) / np.count_nonzero(sizes)
        return duals / lengths, np.where(sizes > 0, -balanced @ projections / lengths, np.nan)


def _view(scaler: Scaler, dataset: Dataset, family: Family) -> np.ndarray:
    """The rows' standardised features, at unit length."""
    rows = dense(scaler.transform(dataset.counts[family]))
    rows -= scaler.centre.astype(np.float32)
    rows /= np.sqrt(np.einsum("ij,ij->i", rows, rows))[:, None] + 1e-12
    return rows
