"""The linear models: logistic regression, the support vector classifier and ridge regression."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from scipy.special import log_softmax

from stylodist.counting.notation import Family
from stylodist.learn.dataset import Dataset
from stylodist.learn.models.classifier import Classifier, Examples, FittedClassifier, Scorer
from stylodist.learn.models.dual import Hyperplanes, fit_hyperplanes, squared_lengths
from stylodist.learn.models.inputs import Inputs

# Both costs (scikit-learn's C) were chosen on the Pushkin passages, for rows of unit length.
LOGISTIC_COST = 10.0
SVC_COST = 0.3
RIDGES = (0.3, 0.03, 3.0)  # As shares of the rows' variance. The first serves if none can be tried.
RIDGE_FOLDS = 3


@dataclass(frozen=True)
class LinearScorer:
    planes: Hyperplanes
    logistic: bool

    def __call__(self, inputs: Inputs) -> np.ndarray:
        margins = self.planes.margins(inputs)
        return np.asarray(log_softmax(margins, axis=1)) if self.logistic else margins


@dataclass(frozen=True, eq=False)
class FittedLinear(FittedClassifier):
    scorer: LinearScorer

    def contributions(self, dataset: Dataset, first: int, second: int) -> Mapping[Family, Any]:
        """Each feature's mean value in these rows, times its weight for `first` over `second`."""
        inputs = self.inputs(dataset)
        weights = self.scorer.planes.weights[:, np.searchsorted(self.classes, [first, second])]
        pushes = inputs.matrix.mean(axis=0) * (weights[:, 0] - weights[:, 1])
        by_family = np.split(pushes, np.cumsum(inputs.widths)[:-1])
        contributions = {}
        for part, family_pushes in zip(self.features, by_family, strict=True):
            contributions[part.family] = np.zeros(dataset.counts[part.family].matrix.shape[1])
            contributions[part.family][part.scaler.columns] = family_pushes
        return contributions


@dataclass(frozen=True)
class Logistic(Classifier):
    """Multinomial logistic regression, with an L2 penalty."""

    fitted_type: ClassVar[type[FittedClassifier]] = FittedLinear

    @property
    def batch(self) -> Hashable:
        """One for all linear models, since most of their time goes on scaling the same families."""
        return "linear"

    def learn(self, examples: Examples) -> Scorer:
        return learn_logistic(examples)


@dataclass(frozen=True)
class LinearSvc(Logistic):
    """The linear support vector classifier (Cortes and Vapnik 1995), with the squared hinge."""

    gives_log_probabilities: ClassVar[bool] = False

    def learn(self, examples: Examples) -> Scorer:
        return learn_svc(examples)


@dataclass(frozen=True)
class Ridge(Classifier):
    """Ridge regression (Hoerl and Kennard 1970), on a number or on each class's indicator.

    Its penalty is the one with the least squared error on inner folds.
    """

    gives_log_probabilities: ClassVar[bool] = False
    regresses: ClassVar[bool] = True
    fitted_type: ClassVar[type[FittedClassifier]] = FittedLinear

    def learn(self, examples: Examples) -> Scorer:
        from sklearn import linear_model

        matrix = examples.inputs.matrix.astype(np.float64)
        goals = examples.labels[:, None]
        if not examples.is_regression:
            goals = np.eye(examples.class_count)[examples.labels]
        variance = variance_of(examples.inputs)
        weights = examples.weights

        def fitted(ridge: float, rows: Any) -> Any:
            regression = linear_model.Ridge(ridge * variance, solver="lsqr")
            return regression.fit(matrix[rows], goals[rows], weights[rows])

        def held_out_error(ridge: float) -> float:
            error = 0.0
            for training, test in splits:
                estimates = fitted(ridge, training).predict(matrix[test]).reshape(len(test), -1)
                error += weights[test] @ ((estimates - goals[test]) ** 2).sum(axis=1)
            return error

        splits = examples.splits(RIDGE_FOLDS)
        best = fitted(min(RIDGES, key=held_out_error), slice(None))
        planes = Hyperplanes(np.atleast_2d(best.coef_).T, best.intercept_, training=None)
        return LinearScorer(planes, logistic=False)


def learn_logistic(examples: Examples, cost: float = LOGISTIC_COST) -> LinearScorer:
    return LinearScorer(fit_hyperplanes(examples, cost, logistic=True), logistic=True)


def learn_svc(examples: Examples) -> LinearScorer:
    return LinearScorer(fit_hyperplanes(examples, SVC_COST, logistic=False), logistic=False)


def variance_of(inputs: Inputs) -> float:
    """The rows' mean squared distance from their mean, which is never quite 0."""
    matrix = inputs.matrix
    mean_row = np.bincount(matrix.indices, matrix.data) / len(inputs)
    return max(float(squared_lengths(inputs).mean() - mean_row @ mean_row), 1e-12)
