"""How good a classifier's answers are."""

import numpy as np


def auc(truth: np.ndarray, scores: np.ndarray) -> float:
    """The chance that a true row outscores a false one. NaN if there is only one kind."""
    hits, misses = np.count_nonzero(truth), np.count_nonzero(~truth)
    if not hits or not misses:
        return np.nan
    false = np.sort(scores[~truth])
    below = sum(np.searchsorted(false, scores[truth], side).sum() for side in ("left", "right"))
    return float(below / 2 / hits / misses)


def mean_auc(y: np.ndarray, scores: np.ndarray) -> float:
    """Of each class that is present, against the rest."""
    return float(np.mean([auc(y == label, scores[:, label]) for label in np.unique(y)]))


def confusion(y: np.ndarray, answers: np.ndarray, count: int) -> np.ndarray:
    return np.bincount(y * count + answers, minlength=count**2).reshape(count, count)


def class_rates(matrix: np.ndarray) -> dict[str, np.ndarray]:
    """From a confusion matrix, each class's. A share of nothing is 0."""
    right, true, given = matrix.diagonal(), matrix.sum(axis=1), matrix.sum(axis=0)
    return {
        "precision": right / np.maximum(given, 1),
        "recall": right / np.maximum(true, 1),
        "f1": 2 * right / np.maximum(true + given, 1),
    }


def classification_scores(y: np.ndarray, scores: np.ndarray, target: bool) -> dict[str, float]:
    """Precision, recall and F1 are of class 1 if there is a target, and otherwise means."""
    matrix = confusion(y, scores.argmax(axis=1), scores.shape[1])
    rates, present = class_rates(matrix), matrix.any(axis=1)
    own = {name: float(r[1] if target else r[present].mean()) for name, r in rates.items()}
    return {
        "auc": mean_auc(y, scores),
        "balanced_accuracy": float(rates["recall"][present].mean()),
        "f1": own["f1"],
        **own,
        "accuracy": float(matrix.trace() / len(y)),
    }


def roc(truth: np.ndarray, scores: np.ndarray, at: np.ndarray) -> np.ndarray:
    """The true-positive rate at some false-positive rates."""
    _, levels = np.unique(-scores, return_inverse=True)
    false, true = (np.r_[0, np.bincount(levels, side).cumsum()] for side in (~truth, truth))
    return np.asarray(np.interp(at, false / max(false[-1], 1), true / max(true[-1], 1)))
