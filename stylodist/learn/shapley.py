"""SHAP values (Lundberg and Lee 2017): each feature's part in a row's score.

Linear models and CatBoost give them exactly. With two classes they are towards the second, in a
regression towards a higher number, and otherwise towards the row's own class.
"""

from typing import NamedTuple

import numpy as np

from stylodist.learn.models.boosting import BoostedTrees
from stylodist.learn.models.classifier import Scorer
from stylodist.learn.models.inputs import Inputs
from stylodist.learn.models.linear import LinearScorer


class ShapValues(NamedTuple):
    columns: np.ndarray  # Of the inputs, by falling mean absolute value.
    values: np.ndarray  # Rows × those columns.


def top_shap_values(
    scorer: Scorer, training: Inputs, rows: Inputs, labels: np.ndarray, count: int
) -> ShapValues:
    """The rows' values for the `count` weightiest features. `labels` are the scorer's own."""
    if isinstance(scorer, LinearScorer):
        return _linear(scorer.planes.weights, training, rows, labels, count)
    if not isinstance(scorer, BoostedTrees):  # It had nothing to learn from.
        return ShapValues(np.arange(0), np.empty((len(rows), 0)))
    values = scorer.shap_values(rows)
    if values.ndim > 2:
        values = values[np.arange(len(rows)), labels]
    top = np.argsort(-abs(values).mean(axis=0), kind="stable")[:count]
    return ShapValues(top, values[:, top])


def _linear(
    weights: np.ndarray, training: Inputs, rows: Inputs, labels: np.ndarray, count: int
) -> ShapValues:
    """weight · (value − the training rows' mean), ranked without filling in the zeros."""
    matrix = rows.matrix
    width = matrix.shape[1]
    if weights.shape[1] == 2:
        weights = weights[:, 1:] - weights[:, :1]
        labels = np.zeros(len(rows), np.int64)
    means = np.bincount(training.matrix.indices, training.matrix.data, width) / len(training)
    if_all_zero = abs(weights) @ np.bincount(labels, minlength=weights.shape[1]) * abs(means)
    entry_weights = abs(weights[matrix.indices, np.repeat(labels, np.diff(matrix.indptr))])
    entry_means = means[matrix.indices]
    corrections = entry_weights * (abs(matrix.data - entry_means) - abs(entry_means))
    totals = if_all_zero + np.bincount(matrix.indices, corrections, width)
    top = np.argsort(-totals, kind="stable")[:count]
    return ShapValues(top, weights[top].T[labels] * (matrix[:, top].toarray() - means[top]))
