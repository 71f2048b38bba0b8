"""From held-out scores to the rows of `classify`'s tables."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from stylodist.learn import scores as measures
from stylodist.learn.arrays import winners
from stylodist.learn.dataset import UNKNOWN
from stylodist.learn.model import HeldOut, Model
from stylodist.studies.classify.observing import Observed, spaced
from stylodist.studies.classify.rows import Subset
from stylodist.studies.job import Part

FALSE_POSITIVE_RATES = np.r_[
    np.linspace(0, 0.2, 21), np.linspace(0.24, 1, 20)
]  # Finest where bent.
CLASS_MEASURES = ("auc", "balanced_accuracy", "f1", "precision", "recall", "accuracy")
NUMBER_MEASURES = ("mae", "r2")


def validated(subset: Subset, model: Model, held_out: HeldOut) -> dict[str, pd.DataFrame]:
    """One model's `folds` table and, for classes, its `roc` and `confusion`."""
    rows = []
    curves = []
    places = [(r, f) for r, deal in enumerate(subset.deals, 1) for f in range(1, len(deal) + 1)]
    for (repeat, fold), split, scores, observed in zip(places, *held_out, strict=True):
        row, curve = measured(subset, model, split.test, scores)
        rows.append(row | noted(observed) | {"fold": fold, "repeat": repeat})
        if curve is not None:
            curves.append(curve)
    tables = {"folds": pd.DataFrame(rows)}
    if subset.classes:
        rates = np.mean(curves, axis=0) if curves else np.nan
        tables["roc"] = pd.DataFrame(
            {"false_positive": FALSE_POSITIVE_RATES, "true_positive": rates}
        )
        tables["confusion"] = _confusion(subset, held_out)
    return tables


def measured(
    subset: Subset, model: Model, rows: np.ndarray, scores: np.ndarray
) -> tuple[dict[str, float], np.ndarray | None]:
    """The measures of these rows' scores, and their ROC curve if they have one."""
    target = subset.target[rows]
    if not subset.classes:
        return measures.regression_scores(target, scores[:, 0]), None
    row = measures.answer_scores(target, scores, subset.has_sought)
    if len(np.unique(target)) < 2:
        return row | {"auc": np.nan}, None
    placements = measures.placements(target, _comparable(model, scores))
    drawn = target == 1 if subset.has_sought else slice(None)
    curve = measures.roc(target[drawn], placements[drawn], FALSE_POSITIVE_RATES)
    return row | {"auc": float(measures.balanced_weights(target) @ placements)}, curve


def noted(observed: Observed | None) -> dict[str, Any]:
    """The columns that come from watching a fit. A model with a closed form is not watched."""
    observed = observed or Observed()
    return {
        "training_accuracy": observed.training_accuracy,
        "feature_count": observed.feature_count,
    }


def summary(subset: Subset, held_out: HeldOut, folds: pd.DataFrame) -> dict[str, Any]:
    """One model's row of `scores`: means and standard deviations over the folds."""
    row: dict[str, Any] = {"feature_count": folds["feature_count"].max()}
    for name in (*(CLASS_MEASURES if subset.classes else NUMBER_MEASURES), "training_accuracy"):
        row[name] = folds[name].mean()
        row[f"{name}_sd"] = folds[name].std()
    if subset.classes:
        return row
    # A fold of a few authors spans few years, so R² is taken over whole deals.
    by_deal = [
        measures.regression_scores(subset.target[rows], scores[:, 0])
        for rows, scores in stacked_deals(subset, held_out.scores)
    ]
    return row | pd.DataFrame(by_deal).mean().to_dict()


def stacked_deals(
    subset: Subset, by_split: list[np.ndarray]
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """For each deal, the test rows of all its folds, and what `by_split` has for them."""
    start = 0
    for deal in subset.deals:
        rows = np.concatenate([split.test for split in deal])
        yield rows, np.concatenate(by_split[start : start + len(deal)])
        start += len(deal)


def predictions(
    subset: Subset, model: Model, labels: pd.DataFrame, scores: np.ndarray
) -> pd.DataFrame:
    """The rows' labels, with the answer and its score.

    The score is for the sought class, or else the answer. It is a probability if the model has one.
    """
    if not subset.classes:
        return labels.assign(predicted=scores[:, 0].astype(float))
    answers = winners(scores)
    if getattr(model, "gives_log_probabilities", False):
        scores = np.exp(scores)
    elif subset.has_sought:
        scores = _comparable(model, scores)
    score = scores[:, 1] if subset.has_sought else scores[np.arange(len(scores)), answers]
    return labels.assign(predicted=np.array(subset.classes)[answers], score=score)


def outside(
    subset: Subset, model: Model, labels: pd.DataFrame, scores: np.ndarray
) -> Iterator[Part]:
    """The outside rows' answers, and the measures of those whose truth is known."""
    yield "test", predictions(subset, model, labels.iloc[subset.outside], scores)
    target = subset.target[subset.outside]
    is_known = target != UNKNOWN if subset.classes else ~np.isnan(target)
    if is_known.any():
        row, _ = measured(subset, model, subset.outside[is_known], scores[is_known])
        yield "test_scores", pd.DataFrame([row | {"texts": is_known.sum()}])


def network_tables(held_out: HeldOut, labels: pd.DataFrame) -> Iterator[Part]:
    """A network's losses and maps in the first fold."""
    observed = held_out.observed[0] or Observed()
    if observed.losses:
        yield "epochs", pd.DataFrame(observed.losses, columns=["epoch", "training", "validation"])
    for (side, what), points in (observed.maps or {}).items():
        rows = spaced(getattr(held_out.splits[0], side))
        yield "maps", mapped(labels.iloc[rows], points, f"{side} {what}")


def mapped(labels: pd.DataFrame, points: np.ndarray, panel: str) -> pd.DataFrame:
    return labels.assign(panel=panel, x=points[:, 0], y=points[:, 1])


def _confusion(subset: Subset, held_out: HeldOut) -> pd.DataFrame:
    """The first deal's counts, as in `predictions`."""
    answers = [winners(scores) for scores in held_out.scores[: len(subset.deals[0])]]
    rows, answered = next(stacked_deals(subset, answers))
    matrix = measures.confusion(subset.target[rows], answered, len(subset.classes))
    true, given = np.nonzero(matrix)
    names = np.array(subset.classes)
    return pd.DataFrame(
        {"author": names[true], "predicted": names[given], "texts": matrix[true, given]}
    )


def _comparable(model: Model, scores: np.ndarray) -> np.ndarray:
    """Scores that can be ranked across rows: a short text, say, is far from every author."""
    if getattr(model, "gives_log_probabilities", False) and scores.shape[1] > 2:
        return scores
    return np.asarray(scores - np.nanmean(scores, axis=1, keepdims=True))
