"""How good a classifier's answers are, and how far that can be known from so many works.

The measures are scikit-learn's, and the tests compare them. They are computed here because a grid
needs them for every class in every fold, and its checks of each call take longer than the fits.
"""

from collections.abc import Sequence

import numpy as np

from stylodist.learn.arrays import winners
from stylodist.learn.calibration import effective_cases, interval_of


def placements(labels: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """For each row, the share of the other classes' rows that it outscores for its own class.

    Their mean over a class is its AUC (DeLong et al. 1988). NaN if there is no other class.
    """
    shares = np.full(len(labels), np.nan)
    present = np.unique(labels)
    by_class = np.nan_to_num(scores.T[present], nan=-np.inf)
    for label, class_scores in zip(present, by_class, strict=True):
        members = labels == label
        if not members.all():
            shares[members] = _share_outscored(class_scores[members], class_scores[~members])
    return shares


def mean_auc(labels: np.ndarray, scores: np.ndarray) -> float:
    """The mean AUC of each class that is present, against the rest."""
    return float(balanced_weights(labels) @ placements(labels, scores))


def roc(labels: np.ndarray, shares: np.ndarray, false_positive_rates: np.ndarray) -> np.ndarray:
    """The classes' mean true-positive rate at each false-positive rate, from rows' placements."""
    is_found = 1 - shares <= false_positive_rates[:, None] + 1e-9
    return np.asarray(is_found @ balanced_weights(labels))


def balanced_weights(labels: np.ndarray) -> np.ndarray:
    """Weights that sum to 1, of which each class that is present has the same."""
    sizes = np.bincount(labels)
    return np.asarray(1 / (sizes[labels] * np.count_nonzero(sizes)))


def confusion(labels: np.ndarray, answers: np.ndarray, count: int) -> np.ndarray:
    """The number of rows for each true class and each answer."""
    return np.bincount(labels * count + answers, minlength=count**2).reshape(count, count)


def class_rates(matrix: np.ndarray) -> dict[str, np.ndarray]:
    """Each class's precision, recall and F1, from a confusion matrix. A share of nothing is 0."""
    right = matrix.diagonal()
    true = matrix.sum(axis=1)
    given = matrix.sum(axis=0)
    return {
        "precision": right / np.maximum(given, 1),
        "recall": right / np.maximum(true, 1),
        "f1": 2 * right / np.maximum(true + given, 1),
    }


def answer_scores(labels: np.ndarray, scores: np.ndarray, has_target: bool) -> dict[str, float]:
    """The accuracies; and precision, recall and F1, of class 1 if it is the target or as means."""
    matrix = confusion(labels, winners(scores), scores.shape[1])
    rates = class_rates(matrix)
    present = matrix.any(axis=1)
    measures = {
        name: float(by_class[1] if has_target else by_class[present].mean())
        for name, by_class in rates.items()
    }
    return measures | {
        "balanced_accuracy": float(rates["recall"][present].mean()),
        "accuracy": float(matrix.trace() / len(labels)),
    }


def regression_scores(numbers: np.ndarray, estimates: np.ndarray) -> dict[str, float]:
    """The mean absolute error and R², which is NaN if all the numbers are the same."""
    from sklearn.metrics import mean_absolute_error, r2_score

    r2 = r2_score(numbers, estimates) if np.ptp(numbers) else np.nan
    return {"mae": float(mean_absolute_error(numbers, estimates)), "r2": float(r2)}


def balanced_cases(labels: np.ndarray, groups: np.ndarray) -> float:
    """How many independent cases a mean over the classes rests on. A group's rows are one."""
    return effective_cases(balanced_weights(labels), groups)


def interval_over_deals(rates: Sequence[float], cases: float) -> tuple[float, float]:
    """The 95% interval of a rate's mean over deals of the folds, each of the same few cases.

    It is the Clopper–Pearson interval for the number of cases whose binomial variance equals
    these cases' own plus that between the deals.
    """
    rate = float(np.mean(rates))
    if np.isnan(rate):
        return np.nan, np.nan
    if len(rates) > 1 and 0 < rate < 1:
        cases = 1 / (1 / cases + float(np.var(rates, ddof=1)) / (rate * (1 - rate)))
    return interval_of(rate * cases, cases)


def _share_outscored(scores: np.ndarray, rivals: np.ndarray) -> np.ndarray:
    """The share of the rivals below each score. A tie counts as half."""
    ranked = np.sort(rivals)
    below = np.searchsorted(ranked, scores, "left") + np.searchsorted(ranked, scores, "right")
    return np.asarray(below / (2 * len(ranked)))
