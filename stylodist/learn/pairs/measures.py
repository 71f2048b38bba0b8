"""How good a verifier's answers are, as PAN and forensic science measure it."""

import numpy as np
from sklearn import metrics

NO_ANSWER = 0.5


def pan_measures(same: np.ndarray, answers: np.ndarray) -> dict[str, float]:
    """PAN's scores of answers from 0 to 1 (Kestemont and others 2021). Higher is better."""
    answered = answers != NO_ANSWER
    called_same = answers > NO_ANSWER
    unanswered = np.count_nonzero(~answered)
    accuracy = np.mean(answered & (called_same == same))
    found = np.count_nonzero(called_same & same)
    missed = np.count_nonzero(answered & ~called_same & same)
    false_alarms = np.count_nonzero(called_same & ~same)
    f05u_total = 1.25 * found + 0.25 * (missed + unanswered) + false_alarms  # β² is 0.25.
    f1 = metrics.f1_score(same[answered], called_same[answered]) if found else 0.0
    return {
        "c_at_1": float(accuracy * (1 + unanswered / len(same))),
        "f1": float(f1),
        "f05u": 1.25 * found / f05u_total if found else 0.0,
        "pan_brier": 1 - brier(same, answers),
    }


def auc(same: np.ndarray, scores: np.ndarray) -> float:
    """The area under the ROC curve, or NaN if there is only one class."""
    return float(metrics.roc_auc_score(same, scores)) if _has_both(same) else np.nan


def brier(same: np.ndarray, probabilities: np.ndarray) -> float:
    """The mean squared error of the probabilities of "same"."""
    return float(metrics.mean_squared_error(same, probabilities))


def macro_f1(same: np.ndarray, labels: np.ndarray) -> float:
    """The mean F1 of the two classes."""
    both = [False, True]
    return float(metrics.f1_score(same, labels, labels=both, average="macro", zero_division=0))


def cllr(same: np.ndarray, log_ratios: np.ndarray) -> float:
    """The cost of ln LRs (Brümmer and du Preez 2006): 0 is perfect, and saying nothing costs 1."""
    if not _has_both(same):
        return np.nan
    costs = np.logaddexp(0, -log_ratios[same]).mean() + np.logaddexp(0, log_ratios[~same]).mean()
    return float(costs / 2 / np.log(2))


def _has_both(same: np.ndarray) -> bool:
    return bool(same.any() and not same.all())
