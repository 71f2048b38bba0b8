"""How good a verifier's answers are, as PAN and forensic science measure it."""

import numpy as np

from stylodist.learn.scores import auc, class_rates, confusion


def pan_measures(same: np.ndarray, answers: np.ndarray) -> dict[str, float]:
    """An answer runs from 0 to 1, and exactly 0.5 is none. Higher is better in all of these."""
    count, answered = len(same), answers != 0.5
    matrix = confusion(same[answered].astype(int), (answers[answered] > 0.5).astype(int), 2)
    (_, false_same), (missed, found) = matrix
    right, silent = matrix.trace(), count - answered.sum()
    return {
        "auc": auc(same, answers),
        "c_at_1": (right + silent * right / count) / count,
        "f1": class_rates(matrix)["f1"][1],
        "f05u": 1.25 * found / max(1.25 * found + 0.25 * (missed + silent) + false_same, 1e-12),
        "brier": 1 - np.mean((answers - same) ** 2),
    }


def macro_f1(same: np.ndarray, labels: np.ndarray) -> float:
    return float(class_rates(confusion(same.astype(int), labels.astype(int), 2))["f1"].mean())


def cllr(same: np.ndarray, log_ratios: np.ndarray) -> float:
    """The cost of ln LRs, in bits: 0 is perfect, and 1 is what saying nothing costs."""
    if same.all() or not same.any():
        return np.nan
    costs = np.logaddexp(0, -log_ratios[same]).mean() + np.logaddexp(0, log_ratios[~same]).mean()
    return float(costs / 2 / np.log(2))
