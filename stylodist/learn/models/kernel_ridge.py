"""Multi-view kernel ridge classification: the default model.

Each family of features is a view. Rows are compared in each view by the cosine of their
standardised log counts, and the views' kernels are averaged. Ridge regression (Saunders et al.
1998) on each class's indicator then gives that class a direction, which is regularised linear
discriminant analysis in its dual form. A row's score is its projection on that direction.

Leaving rows out of a ridge regression has a closed form (Pahikkala et al. 2006), so one kernel
serves any number of splits.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy import linalg

from stylodist.block import Counts, with_entries
from stylodist.counting.notation import Family
from stylodist.learn.arrays import dense
from stylodist.learn.dataset import Dataset
from stylodist.learn.features import FeatureRule, Scaler
from stylodist.learn.model import Model
from stylodist.learn.splits import Split

# These constants were chosen on the data that docs/performance.md names.
RULE = FeatureRule(most=20_000, least_share=0.02, weighting="log", spread_power=1, spread_floor=0.5)
RIDGE = 0.03  # On a kernel with a diagonal of 1.
REPEAT_RIDGE = 1.0  # See `_ridge`.
NOISE_RETURNED = 0.8  # See `_ridge`.
MOST_EIGEN_ROWS = 1500  # With more rows the smallest eigenvalue is too small to repay finding it.
INTERCEPT = 10.0  # Added to the kernel, so that the fit has an all but unpenalised constant.
LENGTH_POWER = 0.75  # See `_class_scales`.
LEAD_ROWS = 400  # Enough for the mean of a class that has more than its share of the rows.
BLOCK_CELLS = 2**24  # Rows × features that are dense at one time.


@dataclass(frozen=True)
class KernelRidge(Model):
    def fit(self, dataset: Dataset) -> "FittedRidge":
        return Solution(self._views(dataset), dataset).without(np.arange(0)).in_primal_form()

    def fit_each(
        self, dataset: Dataset, splits: Sequence[Split]
    ) -> Iterator[tuple["DualRidge", np.ndarray]]:
        is_known = np.zeros(len(dataset), bool)
        for split in splits:
            is_known[split.training] = True
        known = np.flatnonzero(is_known)
        training = dataset if is_known.all() else dataset.take(known)
        solution = Solution(self._views(training), training)
        del training
        for split in splits:
            fitted = solution.without(np.flatnonzero(~np.isin(known, split.training)))
            if is_known[split.test].all():
                kernel = solution.kernel[np.searchsorted(known, split.test)]
                yield fitted, kernel @ fitted.duals + fitted.offsets
            else:
                yield fitted, fitted.scores(dataset.take(split.test))

    def _views(self, dataset: Dataset) -> dict[Family, "View"]:
        rule = replace(RULE, most=self.options.mfw or RULE.most)
        views = {}
        for family in self.families:
            counts = dataset.counts[family]
            views[family] = View.of(rule.fit(counts), counts)
        return views


class View(NamedTuple):
    """Rows in one family's space. Row r is (matrix[r] − centre) / lengths[r], which is dense."""

    scaler: Scaler
    matrix: Any
    lengths: np.ndarray

    @classmethod
    def of(cls, scaler: Scaler, counts: Counts) -> "View":
        matrix = scaler.transform(counts)
        centre = scaler.centre
        squares = with_entries(matrix, matrix.data**2) @ np.ones(len(centre))
        squared_lengths = squares - 2 * (matrix @ centre) + centre @ centre
        # A row that has none of the features says nothing, so it is put at the centre.
        lengths = np.where(squares > 0, np.sqrt(np.maximum(squared_lengths, 1e-12)), np.inf)
        return cls(scaler, matrix, lengths)

    def times(self, weights: np.ndarray) -> np.ndarray:
        """The rows · weights, for weights of features × anything."""
        products = self.matrix @ weights - self.scaler.centre @ weights
        return np.asarray(products / self.lengths[:, None])

    def combined(self, duals: np.ndarray) -> np.ndarray:
        """The rowsᵀ · duals, for duals of rows × anything."""
        scaled = duals / self.lengths[:, None]
        return np.asarray(self.matrix.T @ scaled - np.outer(self.scaler.centre, scaled.sum(axis=0)))

    def cosines(self) -> np.ndarray:
        """The rows · rowsᵀ, in float32."""
        rows = dense(self.matrix)
        rows -= self.scaler.centre.astype(np.float32)
        rows /= self.lengths.astype(np.float32)[:, None]
        return np.asarray(rows @ rows.T)


class Solution:
    """The ridge regression on all rows, from which that on any subset follows."""

    def __init__(self, views: Mapping[Family, View], dataset: Dataset) -> None:
        self.views = views
        self.kernel = np.zeros((len(dataset), len(dataset)))
        for view in views.values():
            self.kernel += view.cosines()
        self.kernel /= len(views)
        self.ridge = _ridge(self.kernel, dataset.groups)
        self.inverse = _inverse(self.kernel + INTERCEPT, self.ridge)
        self.mean_target = dataset.target.mean() if dataset.is_regression else None
        if self.mean_target is None:
            self.goals = np.eye(len(dataset.classes))[dataset.target]
        else:
            self.goals = (dataset.target - self.mean_target)[:, None]
        self.duals = self.inverse @ self.goals

    def without(self, rows: np.ndarray) -> "DualRidge":
        """The model that would have been fitted without these rows."""
        is_kept = np.ones(len(self.duals), bool)
        is_kept[rows] = False
        # Without them, the inverse is inverse − inverse[:, rows] · block⁻¹ · inverse[rows].
        block = linalg.cho_factor(self.inverse[np.ix_(rows, rows)], check_finite=False)
        duals = self.duals - self.inverse[rows].T @ linalg.cho_solve(block, self.duals[rows])
        duals[rows] = 0
        constants = INTERCEPT * duals.sum(axis=0)
        if self.mean_target is not None:
            return DualRidge(self.views, duals, self.mean_target + constants, np.arange(0))
        members = self.goals[is_kept]
        sizes = members.sum(axis=0)
        classes = np.flatnonzero(sizes)
        # kernel · duals on the training rows, as the normal equations give it.
        projections = members - self.ridge[is_kept, None] * duals[is_kept] - constants
        lengths = np.sqrt(np.maximum((duals[is_kept] * projections).sum(axis=0), 1e-24))
        scales = np.zeros(len(sizes))
        scales[classes] = _class_scales(lengths[classes], sizes[classes])
        # The mean row lies near a class that has most of the rows, which would shrink its scores.
        excess_shares = np.maximum(sizes / sizes.sum() - 1 / len(classes), 0)
        leads = self._leads(duals, np.flatnonzero(is_kept), rows, block)
        centres = projections.mean(axis=0) - excess_shares * leads
        offsets = np.where(sizes > 0, -centres * scales, np.nan)
        return DualRidge(self.views, duals * scales, offsets, classes)

    def _leads(
        self, duals: np.ndarray, kept: np.ndarray, left_out: np.ndarray, block: Any
    ) -> np.ndarray:
        """For each class, how much higher its indicator is predicted for its rows than for others.

        It is found by leaving single rows out (Allen's PRESS residuals), on a sample of them.
        """
        shares = self.goals[kept].mean(axis=0)
        sample = kept[:: max(len(kept) // LEAD_ROWS, 1)]
        links = self.inverse[np.ix_(left_out, sample)]
        diagonal = self.inverse[sample, sample] - (links * linalg.cho_solve(block, links)).sum(
            axis=0
        )
        members = self.goals[sample]
        residuals = (members * duals[sample] / diagonal[:, None]).sum(axis=0)
        sampled = members.sum(axis=0)
        predicted = np.where(sampled > 0, 1 - residuals / np.maximum(sampled, 1), 0)
        return np.asarray(np.clip((predicted - shares) / np.maximum(1 - shares, 1e-9), 0, 1))


@dataclass(frozen=True)
class DualRidge:
    """A fitted model as weights on the training rows."""

    views: Mapping[Family, View]
    duals: np.ndarray  # Rows × classes.
    offsets: np.ndarray
    classes: np.ndarray
    _directions: dict[tuple[Family, int], np.ndarray] = field(default_factory=dict, repr=False)

    def scores(self, dataset: Dataset) -> np.ndarray:
        if len(dataset) > self.duals.shape[1]:
            return self.in_primal_form().scores(dataset)
        kernel = np.zeros((len(self.duals), len(dataset)))
        step = max(BLOCK_CELLS // (RULE.most or 1), 1)
        for family, known in self.views.items():
            for first in range(0, len(dataset), step):
                some = slice(first, first + step)
                asked = View.of(known.scaler, dataset.counts[family].take(some))
                kernel[:, some] += known.times(asked.combined(np.eye(len(asked.lengths))))
        return np.asarray(kernel.T @ self.duals / len(self.views) + self.offsets)

    def contributions(self, dataset: Dataset, first: int, second: int) -> dict[Family, np.ndarray]:
        """For the families that the dataset has."""
        return {
            family: _contributions(
                self.views[family].scaler,
                counts,
                self._direction(family, first) - self._direction(family, second),
            )
            for family, counts in dataset.counts.items()
            if family in self.views
        }

    def _direction(self, family: Family, label: int) -> np.ndarray:
        """One class's weights on one family's features."""
        if (family, label) not in self._directions:
            weights = self.views[family].combined(self.duals[:, [label]]) / len(self.views)
            self._directions[family, label] = weights[:, 0]
        return self._directions[family, label]

    def in_primal_form(self) -> "FittedRidge":
        return self._primal

    @cached_property
    def _primal(self) -> "FittedRidge":
        scalers = {family: view.scaler for family, view in self.views.items()}
        weights = {
            family: view.combined(self.duals) / len(self.views)
            for family, view in self.views.items()
        }
        return FittedRidge(scalers, weights, self.offsets, self.classes)


@dataclass(frozen=True)
class FittedRidge:
    """A fitted model as weights on the features: plain arrays, which can be saved."""

    scalers: Mapping[Family, Scaler]
    weights: Mapping[Family, np.ndarray]  # Features × classes.
    offsets: np.ndarray
    classes: np.ndarray

    def scores(self, dataset: Dataset) -> np.ndarray:
        scores = np.tile(self.offsets, (len(dataset), 1))
        for family, scaler in self.scalers.items():
            scores += View.of(scaler, dataset.counts[family]).times(self.weights[family])
        return scores

    def contributions(self, dataset: Dataset, first: int, second: int) -> dict[Family, np.ndarray]:
        """For the families that the dataset has."""
        return {
            family: _contributions(
                self.scalers[family],
                counts,
                self.weights[family][:, first] - self.weights[family][:, second],
            )
            for family, counts in dataset.counts.items()
            if family in self.scalers
        }


def _contributions(scaler: Scaler, counts: Counts, direction: np.ndarray) -> np.ndarray:
    """Each feature's part in the rows' mean projection on a direction."""
    rows, width = counts.matrix.shape
    mean_row = View.of(scaler, counts).combined(np.full((rows, 1), 1 / rows))[:, 0]
    parts = np.zeros(width)
    parts[scaler.columns] = mean_row * direction
    return parts


def _ridge(kernel: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Each row's penalty, which may be negative.

    A row that nearly repeats another gets more, or their small differences would be fitted.

    With far more features than rows, sampling noise adds to the kernel's diagonal and so acts as
    a large penalty of its own (Kobak et al. 2020). The smallest eigenvalue measures it, and most
    of it is taken back. That helps where each row is a work, and harms where a few works are cut
    into many rows, so it goes by the number of works to a row.
    """
    nearest = kernel.max(axis=1, initial=0, where=~np.eye(len(kernel), dtype=bool))
    ridge = REPEAT_RIDGE * nearest**2
    if len(kernel) <= MOST_EIGEN_ROWS:
        smallest = linalg.eigvalsh(kernel + INTERCEPT + np.diag(ridge), subset_by_index=(0, 0))[0]
        works_per_row = len(np.unique(groups)) / len(groups)
        ridge -= NOISE_RETURNED * works_per_row * max(smallest, 0)
    return np.asarray(RIDGE + ridge)


def _inverse(matrix: np.ndarray, ridge: np.ndarray) -> np.ndarray:
    """(matrix + diag(ridge))⁻¹, for a positive definite sum. The matrix is overwritten."""
    matrix[np.diag_indices_from(matrix)] += ridge
    return linalg.inv(matrix.T, overwrite_a=True, check_finite=False, assume_a="pos").T


def _class_scales(lengths: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """The factor for each class's direction, given its length and the class's number of rows.

    Directions of unit length favour the classes with most text, and class means as they are
    favour those with least. The scale lies between the two.
    """
    mean_lengths = lengths / sizes
    usual_length = mean_lengths.mean()
    return np.asarray((usual_length / mean_lengths) ** LENGTH_POWER / (sizes * usual_length))
