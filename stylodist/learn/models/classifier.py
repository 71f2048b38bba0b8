"""What the classic classifiers share. Each has only to say how it learns from scaled rows."""

from abc import abstractmethod
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import ClassVar

import numpy as np

from stylodist.errors import StylodistError
from stylodist.learn.dataset import Dataset
from stylodist.learn.model import Model
from stylodist.learn.models.inputs import FamilyFeatures, Inputs, fit_features, inputs_of
from stylodist.learn.splits import Split, inner_splits

SEEDS = 2**31  # Libraries take no larger seed.
LEAST_PROBABILITY = 1e-30  # Keeps a logarithm finite, in float32 too.

Scorer = Callable[[Inputs], np.ndarray]
"""From rows to their score for each label learnt; or, in the last column, an estimate."""


@dataclass(frozen=True, eq=False)
class Examples:
    """Training rows. Their labels run from 0 without a gap, or are the numbers to estimate."""

    inputs: Inputs
    labels: np.ndarray
    groups: np.ndarray
    seed: int

    @property
    def is_regression(self) -> bool:
        return bool(self.labels.dtype.kind == "f")

    @property
    def class_count(self) -> int:
        return int(self.labels.max()) + 1

    @cached_property
    def weights(self) -> np.ndarray:
        """Each row's weight, so that all classes weigh the same. Their mean is 1."""
        if self.is_regression:
            return np.ones(len(self.labels))
        sizes = np.bincount(self.labels)
        return np.asarray(len(self.labels) / (len(sizes) * sizes[self.labels]))

    def take(self, rows: np.ndarray) -> "Examples":
        """These rows alone, with the labels that they have numbered afresh."""
        labels = self.labels[rows]
        if not self.is_regression:
            labels = np.unique(labels, return_inverse=True)[1]
        return Examples(self.inputs.take(rows), labels, self.groups[rows], self.seed)

    def splits(self, count: int) -> list[Split]:
        """Inner folds of whole groups, for tuning. There may be none."""
        return inner_splits(self.labels, self.groups, count, self.seed + 1)


@dataclass(frozen=True, eq=False)
class FittedClassifier:
    features: Sequence[FamilyFeatures]
    classes: np.ndarray
    scorer: Scorer

    def inputs(self, dataset: Dataset) -> Inputs:
        """The rows as the model reads them."""
        return inputs_of(self.features, dataset)

    def scores(self, dataset: Dataset) -> np.ndarray:
        learnt = self.scorer(self.inputs(dataset))
        if dataset.is_regression:
            return learnt.reshape(len(dataset), -1)[:, -1:]
        scores = np.full((len(dataset), len(dataset.classes)), np.nan, np.float32)
        scores[:, self.classes] = learnt
        return scores


@dataclass(frozen=True)
class Classifier(Model):
    most_features: ClassVar[int | None] = None  # Of each family, unless the job sets a number.
    gives_log_probabilities: ClassVar[bool] = True  # Otherwise its scores are margins.
    regresses: ClassVar[bool] = False
    fitted_type: ClassVar[type[FittedClassifier]] = FittedClassifier

    @property
    def batch(self) -> Hashable:
        return type(self), self.families

    def fit(self, dataset: Dataset) -> FittedClassifier:
        most = self.options.mfw or self.most_features
        features = fit_features(dataset, self.families, most, self.options.tfidf)
        inputs = inputs_of(features, dataset)
        examples = Examples(inputs, dataset.target, dataset.groups, self.options.seed % SEEDS)
        if dataset.is_regression:
            if not self.regresses:
                raise StylodistError(f"{self.name} names classes, and cannot estimate a number.")
            mean = partial(_constant, dataset.target.mean(keepdims=True))
            scorer = self.learn(examples) if any(inputs.widths) else mean
            return FittedClassifier(features, np.arange(0), scorer)
        classes, labels = np.unique(dataset.target, return_inverse=True)
        if len(classes) < 2 or not any(inputs.widths):
            even = np.full(len(classes), -np.log(len(classes)))
            return FittedClassifier(features, classes, partial(_constant, even))
        return self.fitted_type(features, classes, self.learn(replace(examples, labels=labels)))

    @abstractmethod
    def learn(self, examples: Examples) -> Scorer:
        """The scorer that these examples teach. They have at least two labels and one feature."""


def logarithms(probabilities: np.ndarray) -> np.ndarray:
    """Log probabilities, none of them infinite."""
    return np.asarray(np.log(np.maximum(probabilities, LEAST_PROBABILITY)))


def _constant(scores: np.ndarray, inputs: Inputs) -> np.ndarray:
    return np.tile(scores, (len(inputs), 1))
