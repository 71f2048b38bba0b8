"""The rows of `classify`'s tables."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from stylodist.learn.scores import classification_scores, confusion, roc
from stylodist.studies.classify.rows import Subset
from stylodist.studies.classify.trials import Answers
from stylodist.studies.job import Part

RATES = np.r_[np.linspace(0, 0.2, 21), np.linspace(0.24, 1, 20)]
MEASURES = ("auc", "balanced_accuracy", "f1", "precision", "recall", "accuracy")
KEYS = ["features", "model", "min_lines"]


def by_fold(subset: Subset, answers: Sequence[Answers], target: bool) -> pd.DataFrame:
    return pd.DataFrame(
        classification_scores(subset.y[split.test], each.scores, target)
        | {"training_accuracy": each.training_accuracy, "feature_count": each.width, "fold": fold}
        for fold, (split, each) in enumerate(zip(subset.splits, answers, strict=False), 1)
    )


def validated(
    subset: Subset, answers: Sequence[Answers], target: bool, labels: pd.DataFrame
) -> Iterator[Part]:
    """For one set of features and one model. `labels` has the text and author of every row."""
    yield "folds", by_fold(subset, answers, target)
    tested = [subset.y[split.test] for split in subset.splits]
    y, scores = np.concatenate(tested), np.concatenate([each.scores for each in answers])
    matrix, names = (
        confusion(y, scores.argmax(axis=1), len(subset.classes)),
        np.array(subset.classes),
    )
    true, given = np.nonzero(matrix)
    counts = {"author": names[true], "predicted": names[given], "texts": matrix[true, given]}
    yield "confusion", pd.DataFrame(counts)
    curves = [
        roc(own == label, each.scores[:, label], RATES)
        for own, each in zip(tested, answers, strict=True)
        for label in ([1] if target else np.unique(own))
        if 0 < (own == label).mean() < 1
    ]
    rates = np.mean(curves, axis=0) if curves else np.nan
    yield "roc", pd.DataFrame({"false_positive": RATES, "true_positive": rates})
    if answers[0].history is not None:
        yield (
            "epochs",
            pd.DataFrame(answers[0].history, columns=["epoch", "training", "validation"]),
        )
    for panel, points in answers[0].maps.items():
        yield "maps", mapped(labels, points[:, 0].astype(int), points[:, 1:], panel)


def predicted(
    subset: Subset, rows: np.ndarray, scores: np.ndarray, target: bool, labels: pd.DataFrame
) -> pd.DataFrame:
    answers = np.array(subset.classes)[scores.argmax(axis=1)]
    return labels.iloc[rows].assign(
        predicted=answers, score=scores[:, 1] if target else scores.max(axis=1)
    )


def outside(subset: Subset, answers: Answers, target: bool, labels: pd.DataFrame) -> Iterator[Part]:
    assert subset.outside
    rows = subset.outside.test
    yield "test", predicted(subset, rows, answers.scores, target, labels)
    if (known := subset.y[rows] >= 0).any():
        scores = classification_scores(subset.y[rows][known], answers.scores[known], target)
        yield "test_scores", pd.DataFrame([scores | {"texts": known.sum()}])


def mapped(labels: pd.DataFrame, rows: np.ndarray, points: np.ndarray, panel: str) -> pd.DataFrame:
    return labels.iloc[rows].assign(panel=panel, x=points[:, 0], y=points[:, 1])


def summary(folds: pd.DataFrame) -> pd.DataFrame:
    """Means and standard deviations over the folds."""
    grouped = folds.groupby(KEYS, sort=False)
    columns: dict[str, Any] = {}
    for name in (*MEASURES, "training_accuracy"):
        columns |= {name: grouped[name].mean(), f"{name}_sd": grouped[name].std()}
    table = pd.DataFrame(columns | {"feature_count": grouped.feature_count.max()}).reset_index()
    return table[[*KEYS[:2], *columns, "feature_count", "min_lines"]]


def leader(folds: pd.DataFrame) -> dict[str, Any]:
    """The best row of a grid; and the scores if each fold takes the row best on the others."""
    aucs = folds.pivot_table("auc", KEYS[:2], "fold", sort=False, dropna=False)
    present = pd.MultiIndex.from_frame(folds[KEYS[:2]].drop_duplicates())
    aucs = aucs.reindex(present).fillna(0)
    others = aucs.rsub(aucs.sum(axis=1), axis=0).idxmax()
    own = folds.set_index([*KEYS[:2], "fold"]).loc[[(*row, fold) for fold, row in others.items()]]
    features, model = aucs.sum(axis=1).idxmax()
    scores = {"auc": own.auc.mean(), "auc_sd": own.auc.std()}
    return {
        "features": features,
        "model": model,
        **scores,
        "balanced_accuracy": own.balanced_accuracy.mean(),
    }
