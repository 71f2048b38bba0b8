"""CatBoost (Prokhorenkova et al. 2018)."""

from dataclasses import dataclass
from threading import Lock
from typing import Any, ClassVar

import numpy as np

from stylodist.learn.models.classifier import Classifier, Examples, Scorer, logarithms
from stylodist.learn.models.inputs import Inputs
from stylodist.learn.models.trees import TREE_FEATURES

# Fewer and shallower trees than its defaults, which take many times as long on so many features.
PARAMETERS = {"iterations": 200, "depth": 4, "learning_rate": 0.1, "border_count": 32}
QUIET = {"thread_count": 1, "verbose": False, "allow_writing_files": False}
FEATURES_PER_SPLIT = 300
_ALONE = Lock()  # It crashes if two threads use it at once, since each resets one shared logger.


@dataclass(frozen=True)
class BoostedTrees:
    trees: Any
    is_regression: bool

    def __call__(self, inputs: Inputs) -> np.ndarray:
        with _ALONE:
            if self.is_regression:
                return np.asarray(self.trees.predict(inputs.dense(), thread_count=1))
            return logarithms(self.trees.predict_proba(inputs.dense(), thread_count=1))

    def shap_values(self, inputs: Inputs) -> np.ndarray:
        """Rows × features; with more than two classes, rows × classes × features."""
        from catboost import Pool

        with _ALONE:
            rows = Pool(inputs.dense())
            values = self.trees.get_feature_importance(rows, "ShapValues", thread_count=1)
        return np.asarray(values[..., :-1])  # The last is the expected value.


@dataclass(frozen=True)
class CatBoost(Classifier):
    most_features: ClassVar[int | None] = TREE_FEATURES
    regresses: ClassVar[bool] = True

    @property
    def needs_own_process(self) -> bool:
        return True

    def learn(self, examples: Examples) -> Scorer:
        from catboost import CatBoostClassifier, CatBoostRegressor

        estimator = CatBoostRegressor if examples.is_regression else CatBoostClassifier
        share = min(1, FEATURES_PER_SPLIT / sum(examples.inputs.widths))
        trees = estimator(**PARAMETERS, **QUIET, rsm=share, random_seed=examples.seed)
        with _ALONE:
            trees.fit(examples.inputs.dense(), examples.labels, sample_weight=examples.weights)
        return BoostedTrees(trees, examples.is_regression)
