"""What is noted of a fitted model, on the worker that holds it."""

from math import ceil
from typing import NamedTuple

import numpy as np

from stylodist.clustering.maps import points_of_products
from stylodist.counting.notation import Family
from stylodist.learn.arrays import winners
from stylodist.learn.dataset import Dataset
from stylodist.learn.model import Fitted
from stylodist.learn.models.classifier import FittedClassifier
from stylodist.learn.shapley import top_shap_values

DRAWN_ROWS = 500  # More points only hide each other.
SHAP_FEATURES = 20
CHECKED_ROWS = 2000  # Enough to give the accuracy in training to about 0.01.


class Observed(NamedTuple):
    training_accuracy: float = np.nan
    feature_count: int | None = None
    losses: list[tuple[int, float, float]] | None = None  # A network's, by epoch.
    maps: dict[tuple[str, str], np.ndarray] | None = None
    """A network's spaced rows as points, by "training" or "test" and "features" or "outputs"."""


class Explanation(NamedTuple):
    features: list[tuple[Family, int]]  # The weightiest, by their places in the vocabulary.
    values: np.ndarray  # Rows × those features.
    shap: np.ndarray
    points: np.ndarray


def spaced(rows: np.ndarray, most: int = DRAWN_ROWS) -> np.ndarray:
    """At most so many of the rows, evenly spaced."""
    return rows[:: ceil(len(rows) / most)]


def observe(fitted: Fitted, training: Dataset, test: Dataset, maps: bool = False) -> Observed:
    """A classifier's size and its accuracy in training, and a network's course and maps."""
    if not isinstance(fitted, FittedClassifier):
        return Observed()
    feature_count = sum(len(part.scaler.columns) for part in fitted.features)
    if training.is_regression:
        return Observed(feature_count=feature_count)
    checked = training
    if len(training) > CHECKED_ROWS:
        checked = training.shared("checked rows", lambda: _some(training, CHECKED_ROWS))
    accuracy = float(np.mean(winners(fitted.scores(checked)) == checked.target))
    losses = getattr(fitted.scorer, "losses", None)
    points = {}
    if losses and maps:
        for side, dataset in {"training": training, "test": test}.items():
            inputs = fitted.inputs(_some(dataset, DRAWN_ROWS))
            outputs = np.exp(fitted.scorer(inputs))
            points[side, "features"] = points_of_products(inputs.products(inputs))
            points[side, "outputs"] = points_of_products(outputs @ outputs.T)
    return Observed(accuracy, feature_count, losses, points)


def explain(fitted: Fitted, training: Dataset, drawn: Dataset) -> Explanation:
    """SHAP values and a map of the drawn rows, which are the spaced training rows."""
    assert isinstance(fitted, FittedClassifier)
    inputs = fitted.inputs(drawn)
    labels = np.searchsorted(fitted.classes, spaced(training.target))
    top = top_shap_values(fitted.scorer, fitted.inputs(training), inputs, labels, SHAP_FEATURES)
    parts = np.repeat(np.arange(len(inputs.widths)), inputs.widths)[top.columns]
    places = np.concatenate([part.scaler.columns for part in fitted.features])[top.columns]
    return Explanation(
        [(fitted.features[part].family, place) for part, place in zip(parts, places, strict=True)],
        inputs.matrix[:, top.columns].toarray(),
        top.values,
        points_of_products(inputs.products(inputs)),
    )


def _some(dataset: Dataset, most: int) -> Dataset:
    return dataset.take(spaced(np.arange(len(dataset)), most))
