"""The methods of verification, as models whose rows are pairs.

A pair's measurements take the place of counts, under families of their own.
"""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from stylodist.counting.notation import Family
from stylodist.learn.dataset import Dataset
from stylodist.learn.features import FeatureRule, Scaler
from stylodist.learn.model import Fitted, Model, Options
from stylodist.learn.pairs.comparing import Measured

CLASSES = ("different authors", "same author")

STANDINGS = Family("standings")
IMPOSTORS = Family("impostors")
LAMBDAG = Family("lambdag")
LIKENESS = Family("likeness")
STYLE_RATES = Family("style")
EXTRAS = Family("extras")
POOLED_WORDS = Family("words", 1, 2)  # Of both texts together. These are true counts.

# The inverse strength of the L2 penalty. Similarities are many and nearly alike, so they need a
# strong one, which was chosen on pairs from novels. The baselines keep scikit-learn's default.
STRONG_PENALTY = 0.02
USUAL_PENALTY = 1.0
MOST_DEVIATIONS = 6  # A pair unlike any in training must not be taken as overwhelming evidence.
BASELINE_RULE = FeatureRule(most=50_000, weighting="tfidf")


def inputs_of(measured: Measured) -> dict[Family, np.ndarray]:
    """Pairs × columns, for each family that a model can read."""
    known, questioned = measured.style.transpose(1, 0, 2)
    return {
        STANDINGS: measured.standings.mean(axis=1),
        IMPOSTORS: np.log(measured.impostors.mean(axis=1, keepdims=True)),
        LAMBDAG: measured.lambdag,
        LIKENESS: measured.likeness,
        STYLE_RATES: np.hstack([known, questioned, abs(known - questioned)]),
        EXTRAS: measured.extras,
    }


class Inputs(NamedTuple):
    """How the training pairs scale a model's inputs."""

    measured: tuple[Family, ...]
    means: np.ndarray
    deviations: np.ndarray
    words: Scaler | None

    @classmethod
    def fit(cls, dataset: Dataset, families: tuple[Family, ...]) -> "Inputs":
        measured = tuple(family for family in families if family != POOLED_WORDS)
        columns = _side_by_side(dataset, measured)
        deviations = columns.std(axis=0)
        deviations[deviations < 1e-9] = np.inf  # A constant column says nothing.
        words = None
        if POOLED_WORDS in families:
            words = dataset.shared("rule", lambda: BASELINE_RULE.fit(dataset.counts[POOLED_WORDS]))
        return cls(measured, columns.mean(axis=0), deviations, words)

    def transform(self, dataset: Dataset) -> Any:
        """Pairs × inputs: z-scores, after the words' TF-IDF if the model reads that."""
        standard = (_side_by_side(dataset, self.measured) - self.means) / self.deviations
        standard = standard.clip(-MOST_DEVIATIONS, MOST_DEVIATIONS)
        if (words := self.words) is None:
            return standard
        weighted = dataset.shared("tfidf", lambda: words.transform(dataset.counts[POOLED_WORDS]))
        return sparse.hstack([weighted, sparse.csr_array(standard)], "csr")


class Linear(NamedTuple):
    inputs: Inputs
    weights: np.ndarray
    intercept: float = 0.0

    @property
    def classes(self) -> np.ndarray:
        return np.arange(len(CLASSES))

    def scores(self, dataset: Dataset) -> np.ndarray:
        """Pairs × classes. The score of "different authors" is always 0."""
        same = self.inputs.transform(dataset) @ self.weights + self.intercept
        return np.column_stack([np.zeros(len(same)), same])


class Mean(NamedTuple):
    families: tuple[Family, ...]

    @property
    def classes(self) -> np.ndarray:
        return np.arange(len(CLASSES))

    def scores(self, dataset: Dataset) -> np.ndarray:
        """Pairs × classes. The score of "different authors" is always 0."""
        same = _side_by_side(dataset, self.families).mean(axis=1)
        return np.column_stack([np.zeros(len(same)), same])


@dataclass(frozen=True)
class PairModel(Model):
    """Logistic regression; or, without a penalty, the plain mean of the measurements."""

    inverse_penalty: float | None = None

    @property
    def batch(self) -> Hashable:
        return PairModel, POOLED_WORDS in self.families

    def fit(self, dataset: Dataset) -> Fitted:
        if self.inverse_penalty is None:
            return Mean(self.families)
        inputs = Inputs.fit(dataset, self.families)
        matrix = inputs.transform(dataset)
        if len(np.unique(dataset.target)) < len(CLASSES):
            return Linear(inputs, np.zeros(matrix.shape[1]))

        from sklearn.linear_model import LogisticRegression

        regression = LogisticRegression(
            C=self.inverse_penalty, class_weight="balanced", solver="newton-cg", tol=1e-3
        )
        regression.fit(matrix, dataset.target)
        return Linear(inputs, regression.coef_[0], float(regression.intercept_[0]))


_DECLARED: Mapping[str, tuple[tuple[Family, ...], float | None]] = {
    "fusion": ((STANDINGS, IMPOSTORS, LAMBDAG, LIKENESS, EXTRAS), STRONG_PENALTY),
    "similarity": ((STANDINGS, LIKENESS, EXTRAS), STRONG_PENALTY),
    "impostors": ((IMPOSTORS,), None),
    "lambdag": ((LAMBDAG,), None),
    "combined": ((POOLED_WORDS, STYLE_RATES, EXTRAS), USUAL_PENALTY),
    "stylometric": ((STYLE_RATES, EXTRAS), USUAL_PENALTY),
    "tfidf": ((POOLED_WORDS,), USUAL_PENALTY),
}


def model_named(name: str) -> PairModel:
    """The method of that name."""
    families, inverse_penalty = _DECLARED[name]
    return PairModel(name, Options(families), inverse_penalty)


def _side_by_side(dataset: Dataset, families: tuple[Family, ...]) -> np.ndarray:
    parts = [dataset.counts[family].matrix for family in families]
    return np.hstack([np.empty((len(dataset), 0)), *parts])
