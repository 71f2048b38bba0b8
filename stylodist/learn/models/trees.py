"""scikit-learn's ensembles of decision trees."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from stylodist.learn.models.classifier import Classifier, Examples, Scorer, logarithms
from stylodist.learn.models.inputs import Inputs

TREE_FEATURES = 1000  # Their time grows with the features, and their accuracy does not.
TREES = 200
LEAF_ROWS = 3  # Leaves of one row would make every vote certain.


@dataclass(frozen=True)
class Trees(Classifier):
    most_features: ClassVar[int | None] = TREE_FEATURES
    regresses: ClassVar[bool] = True
    estimator: ClassVar[str]  # Its name in `sklearn.ensemble`, less Classifier or Regressor.
    parameters: ClassVar[Mapping[str, Any]] = {}

    def learn(self, examples: Examples) -> Scorer:
        from sklearn import ensemble

        kind = "Regressor" if examples.is_regression else "Classifier"
        estimator = getattr(ensemble, self.estimator + kind)
        trees = estimator(random_state=examples.seed, **self.parameters)
        if not examples.is_regression:
            return self._classify(trees, examples)
        trees.fit(examples.inputs.dense(), examples.labels)
        return lambda inputs: trees.predict(inputs.dense())

    def _classify(self, trees: Any, examples: Examples) -> Scorer:
        trees.fit(examples.inputs.dense(), examples.labels, sample_weight=examples.weights)
        return lambda inputs: logarithms(trees.predict_proba(inputs.dense()))


@dataclass(frozen=True)
class RandomForest(Trees):
    """Breiman 2001."""

    estimator: ClassVar[str] = "RandomForest"
    parameters: ClassVar[Mapping[str, Any]] = {
        "n_estimators": TREES,
        "min_samples_leaf": LEAF_ROWS,
        "max_features": "sqrt",
    }

    def _classify(self, trees: Any, examples: Examples) -> Scorer:
        """Deep trees vote in the classes' own proportions whatever the weights, so that is undone.

        One more tree votes in just those proportions, so that no class is impossible.
        """
        trees.fit(examples.inputs.dense(), examples.labels)
        shares = np.bincount(examples.labels) / len(examples.labels)

        def balanced(inputs: Inputs) -> np.ndarray:
            votes = TREES * trees.predict_proba(inputs.dense()) / shares + 1
            return logarithms(votes / votes.sum(axis=1, keepdims=True))

        return balanced


@dataclass(frozen=True)
class ExtraTrees(RandomForest):
    """Geurts et al. 2006."""

    estimator: ClassVar[str] = "ExtraTrees"


@dataclass(frozen=True)
class AdaBoost(Trees):
    """Freund and Schapire 1997."""

    estimator: ClassVar[str] = "AdaBoost"


@dataclass(frozen=True)
class GradientBoosting(Trees):
    """Friedman 2001."""

    estimator: ClassVar[str] = "GradientBoosting"
    parameters: ClassVar[Mapping[str, Any]] = {"max_features": "sqrt"}
