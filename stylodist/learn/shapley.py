"""SHAP values: each feature's part in a row's log odds. Both models here give them exactly."""

import numpy as np

from stylodist.learn.classifiers import logistic
from stylodist.learn.problem import Problem


def top_shap_values(
    name: str, problem: Problem, rows: np.ndarray, count: int
) -> tuple[np.ndarray, np.ndarray]:
    """The weightiest columns, and their values for some rows.

    With two classes the values are towards class 1, and otherwise towards the row's own class.
    """
    x, own = problem.x[rows], np.searchsorted(np.unique(problem.y), problem.y[rows])
    if name == "catboost":
        from stylodist.learn.boosting import Boosted

        values = Boosted(problem).shap_values(x)
        values = values if values.ndim == 2 else values[np.arange(len(rows)), own]
        top = np.argsort(-abs(values).mean(axis=0), kind="stable")[:count]
        return top, values[:, top]
    weights = problem.fit_linear(logistic(len(np.unique(problem.y)))).weights.T
    means, own = problem.x.mean(axis=0), own * (len(weights) > 1)
    # Σ |w · (x − mean)| down each column, without filling in the zeros.
    classes, base = np.repeat(own, np.diff(x.indptr)), means[x.indices]
    change = abs(weights[classes, x.indices]) * (abs(x.data - base) - abs(base))
    totals = np.bincount(own, minlength=len(weights)) @ abs(weights) * abs(means)
    totals += np.bincount(x.indices, change, len(means))
    top = np.argsort(-totals, kind="stable")[:count]
    return top, weights[:, top][own] * (x[:, top].toarray() - means[top])
