"""CatBoost. It crashes if two threads use it at once, since each resets one shared logger."""

from threading import Lock
from typing import Any

import numpy as np
from catboost import CatBoostClassifier, Pool

from stylodist.learn.problem import Problem, dense

SETTINGS = {"iterations": 200, "depth": 4, "learning_rate": 0.1, "border_count": 32}
SETTINGS |= {"thread_count": 1, "verbose": False, "allow_writing_files": False}
_ALONE = Lock()


class Boosted:
    def __init__(self, problem: Problem) -> None:
        share = min(1, 300 / problem.x.shape[1])
        self.model = CatBoostClassifier(**SETTINGS, rsm=share, random_seed=problem.seed % 2**31)
        with _ALONE:
            self.model.fit(dense(problem.x), problem.y, sample_weight=problem.weights)

    def probabilities(self, x: Any) -> np.ndarray:
        with _ALONE:
            return np.asarray(self.model.predict_proba(dense(x), thread_count=1))

    def shap_values(self, x: Any) -> np.ndarray:
        """Rows × features; with more than two classes, rows × classes × features."""
        with _ALONE:
            values = self.model.get_feature_importance(Pool(dense(x)), "ShapValues", thread_count=1)
        return np.asarray(values[..., :-1])
