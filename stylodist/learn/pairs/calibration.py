"""From scores to likelihood ratios that claim no more than the calibration pairs can show."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit


class Calibration(NamedTuple):
    slope: float
    middle: float
    intercept: float
    trust: float  # The share of the slope that is not likely to be noise.
    bounds: tuple[float, float]  # Of the size of ln LR, against and for.
    threshold: float  # The score above which the label is "same".

    def log_ratio(self, scores: np.ndarray) -> np.ndarray:
        """ln LR."""
        plain = self.trust * (self.slope * (scores - self.middle) + self.intercept)
        bound = np.where(plain > 0, self.bounds[1], self.bounds[0])
        return np.asarray(plain / (1 + (plain / bound) ** 4) ** 0.25)

    def score(self, scores: np.ndarray) -> np.ndarray:
        """From 0 to 1, and above a half where the label is "same"."""
        return np.asarray(expit(self.slope * (scores - self.threshold)))


def calibrate(scores: np.ndarray, same: np.ndarray, independent: int | None = None) -> Calibration:
    """ln LR = a · score + b on held-out scores, with the classes balanced.

    n pairs of one class cannot show that a score is more than n + 1 times rarer in it. Pairs that
    are cut from a few works are worth only as many `independent` ones.
    """
    sizes = np.array([np.count_nonzero(~same), np.count_nonzero(same)])
    worth = np.minimum(sizes, independent or len(same))
    weights = (1 / np.maximum(sizes, 1))[same.astype(int)] / (1 / np.maximum(worth, 1)).mean()
    targets = np.where(same, (worth[1] + 1) / (worth[1] + 2), 1 / (worth[0] + 2))
    middle, spread = np.average(scores, weights=weights), scores.std() or 1.0
    x, line = np.c_[(scores - middle) / spread, np.ones(len(scores))], np.zeros(2)
    for _ in range(25):  # Newton's method; the targets keep the answer finite.
        chances = expit(x @ line)
        curvature = x.T * (weights * chances * (1 - chances)) @ x + 0.1 * np.eye(2)
        line += np.linalg.solve(curvature, x.T @ (weights * (targets - chances)) - 0.1 * line)
    variance = np.linalg.inv(curvature)[0, 0]
    trust = max(1 - variance / line[0] ** 2, 0) if line[0] > 0 else 0.0
    slope, share = max(line[0], 0.1) / spread, same.mean()
    # With unequal classes, macro F1 is near its best if each label is given as often as it is true.
    even = abs(share - 0.5) < 0.1
    threshold = middle - line[1] / slope if even else np.quantile(scores, 1 - share)
    against, towards = np.log(np.maximum(worth[::-1], 1) + 1)
    return Calibration(slope, float(middle), line[1], trust, (against, towards), float(threshold))
