"""From scores to likelihood ratios that claim no more than the calibration pairs can show."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit, ndtri

from stylodist.learn.calibration import TAIL, Calibrator

SOFTNESS = 4  # Of the approach to a bound: a log ratio of half the bound loses 1.5%.
NEARLY_EVEN = 0.1  # Classes whose shares are within this of a half count as equal.
LEAST_SLOPE = 0.1  # For each sd of the scores, so that `score` keeps their order.


class Ratios(NamedTuple):
    """Logistic calibration (Brümmer and du Preez 2006), shrunk and bounded."""

    calibrator: Calibrator  # Its terms are the centred score and a constant.
    centre: float
    shrinkage: float  # James and Stein's: the share of the slope that is not likely to be noise.
    bounds: tuple[float, float]  # Of the size of ln LR, against and for the same author.
    steepness: float  # Of `score`.
    threshold: float  # The score above which the label is "same".

    @classmethod
    def fit(cls, scores: np.ndarray, same: np.ndarray, independent: int | None = None) -> "Ratios":
        """ln LR = a · score + b, from held-out scores, with the classes balanced.

        n pairs of one class cannot show that a score is more than n + 1 times rarer in it (after
        Vergeer and others 2016). Pairs cut from a few works are worth only `independent` ones.
        """
        truth = same.astype(int)
        sizes = np.maximum(np.bincount(truth, minlength=2), 1)
        worth = np.minimum(sizes, independent or len(same))
        weights = 1 / sizes[truth]
        centre = float(np.average(scores, weights=weights))
        cases = 2 / np.mean(1 / worth)  # Twice the harmonic mean.
        calibrator = Calibrator.fit(_terms(scores - centre), truth, weights, cases)
        slope, intercept = calibrator.coefficients
        shrinkage = max(1 - calibrator.covariance[0, 0] / slope**2, 0) if slope > 0 else 0.0
        steepness = max(slope, LEAST_SLOPE / (scores.std() or 1.0))
        if abs(same.mean() - 0.5) < NEARLY_EVEN:
            threshold = centre - intercept / steepness
        else:  # Macro F1 is near its best if each label is given as often as it is true.
            threshold = np.quantile(scores, 1 - same.mean())
        bounds = np.log1p(worth[1]), np.log1p(worth[0])
        return cls(calibrator, centre, shrinkage, bounds, steepness, float(threshold))

    def log_ratio(self, scores: np.ndarray) -> np.ndarray:
        """ln LR."""
        return self._bounded(self._unbounded(scores))

    def interval(self, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The ends of a 95% interval of ln LR, for the uncertainty of the calibration."""
        terms = _terms(scores - self.centre)[:, 1]
        variances = ((terms @ self.calibrator.covariance) * terms).sum(axis=1)
        margins = ndtri(1 - TAIL) * np.sqrt(variances)
        middles = self._unbounded(scores)
        return self._bounded(middles - margins), self._bounded(middles + margins)

    def score(self, scores: np.ndarray) -> np.ndarray:
        """From 0 to 1, and above a half where the label is "same"."""
        return np.asarray(expit(self.steepness * (scores - self.threshold)))

    def _unbounded(self, scores: np.ndarray) -> np.ndarray:
        different, same = self.calibrator.log_odds(_terms(scores - self.centre)).T
        return np.asarray(self.shrinkage * (same - different))

    def _bounded(self, log_ratios: np.ndarray) -> np.ndarray:
        bounds = np.where(log_ratios > 0, self.bounds[1], self.bounds[0])
        return np.asarray(log_ratios / (1 + (log_ratios / bounds) ** SOFTNESS) ** (1 / SOFTNESS))


def _terms(scores: np.ndarray) -> np.ndarray:
    """Pairs × outcomes × terms. "Different authors" is the baseline, whose terms are 0."""
    terms = np.zeros((len(scores), 2, 2))
    terms[:, 1, 0] = scores
    terms[:, 1, 1] = 1
    return terms
