"""From held-out scores to probabilities and likelihood ratios, and from errors to their rate.

The calibrator is a conditional logit model (McFadden 1974): an outcome's log odds are a weighted
sum of its terms. With a score as the only term, that is temperature scaling (Guo et al. 2017).
With two outcomes and a constant, it is Platt scaling (Platt 1999).
"""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import betaincinv, log_softmax, softmax

RIDGE = 0.01  # On standardised terms, against one case's log likelihood. It keeps them finite.
TAIL = 0.025  # On each side of a 95% interval.


class Calibrator(NamedTuple):
    coefficients: np.ndarray  # Of the terms.
    covariance: np.ndarray  # Of the coefficients, by the Laplace approximation.
    cases: float  # How many independent cases it rests on.

    @classmethod
    def fit(
        cls, terms: np.ndarray, truth: np.ndarray, weights: np.ndarray, cases: float
    ) -> "Calibrator":
        """The calibrator of maximum likelihood, from held-out rows.

        `terms` is rows × outcomes × terms, with NaN for an outcome that a row cannot have. The
        rows are worth `cases` independent ones, since fragments of one work are not independent.
        As in Platt's method, a row's strongest wrong outcome, by the first term, counts as right
        a little of the time. Otherwise a few works without an error would make all calls certain.
        """
        possible = ~np.isnan(terms).any(axis=2)
        filled = np.where(possible[:, :, None], terms, 0)
        means = filled.sum(axis=1, keepdims=True) / possible.sum(axis=1)[:, None, None]
        centred = (filled - means) * possible[:, :, None]
        scales = np.sqrt((centred**2).sum(axis=(0, 1)) / possible.sum()) + 1e-12
        standard = centred / scales
        weights = weights * (cases / weights.sum())
        targets = _smoothed_targets(np.where(possible, filled[:, :, 0], -np.inf), truth, cases)
        observed = np.einsum("r,ro,rot->t", weights, targets, standard)
        barred = np.where(possible, 0, -np.inf)

        def loss(coefficients: np.ndarray) -> tuple[float, np.ndarray]:
            logs = log_softmax(standard @ coefficients + barred, axis=1)
            likelihood = weights @ (targets * np.where(possible, logs, 0)).sum(axis=1)
            expected = np.tensordot(weights[:, None] * np.exp(logs), standard, 2)
            penalty = RIDGE * coefficients @ coefficients / 2
            return float(penalty - likelihood), expected - observed + RIDGE * coefficients

        fitted = minimize(loss, np.zeros(terms.shape[2]), jac=True, method="BFGS").x
        chances = softmax(standard @ fitted + barred, axis=1)
        deviations = standard - np.einsum("ro,rot->rt", chances, standard)[:, None]
        weighted = deviations * (weights[:, None] * chances)[:, :, None]
        information = np.tensordot(weighted, deviations, ((0, 1), (0, 1)))
        covariance = np.linalg.inv(information + RIDGE * np.eye(len(fitted)))
        return cls(fitted / scales, covariance / np.outer(scales, scales), cases)

    def log_odds(self, terms: np.ndarray) -> np.ndarray:
        """Rows × outcomes, up to a constant in each row; −∞ for an impossible outcome.

        If the outcomes weighed the same in fitting, a difference is a log likelihood ratio.
        """
        return np.asarray(np.nan_to_num(terms @ self.coefficients, nan=-np.inf))

    def probabilities(self, terms: np.ndarray, offsets: np.ndarray | float = 0.0) -> np.ndarray:
        """Softmax, mixed with the uniform distribution at weight 1 / (cases + 2).

        That is Laplace's rule of succession: so many cases can show only so much certainty.
        `offsets` are added to the log odds, to give the outcomes other priors than in fitting.
        """
        log_odds = self.log_odds(terms) + offsets
        possible = np.isfinite(log_odds)
        uniform = possible / possible.sum(axis=1, keepdims=True)
        doubt = 1 / (self.cases + 2)
        return np.asarray((1 - doubt) * softmax(log_odds, axis=1) + doubt * uniform)


def _smoothed_targets(scores: np.ndarray, truth: np.ndarray, cases: float) -> np.ndarray:
    """Rows × outcomes: nearly 1 for the truth, and the rest for its strongest rival."""
    rows = np.arange(len(truth))
    wrong = scores.copy()
    wrong[rows, truth] = -np.inf
    rivals = np.where(np.isfinite(wrong.max(axis=1)), wrong.argmax(axis=1), truth)
    smoothing = 0.5 / (cases + 1)  # Jeffreys' estimate of an error rate, after no error.
    targets = np.zeros(scores.shape)
    targets[rows, truth] = 1 - smoothing
    targets[rows, rivals] += smoothing
    return targets


class Rate(NamedTuple):
    """How often something happened, with its 95% interval and the works that it rests on."""

    rate: float
    low: float
    high: float
    works: int


UNKNOWN_RATE = Rate(np.nan, np.nan, np.nan, 0)


def effective_cases(weights: np.ndarray, groups: np.ndarray) -> float:
    """Kish's effective number of groups, given their rows' weights."""
    by_group = np.bincount(groups, weights)
    return float(by_group.sum() ** 2 / (by_group @ by_group)) if by_group.any() else 0.0


def rate_of(events: np.ndarray, weights: np.ndarray, groups: np.ndarray) -> Rate:
    """Jeffreys' estimate and the Clopper–Pearson interval. Groups are the evidence, not rows."""
    cases = effective_cases(weights, groups)
    if not cases:
        return UNKNOWN_RATE
    seen = cases * float(weights @ events) / weights.sum()
    low, high = interval_of(seen, cases)
    return Rate((seen + 0.5) / (cases + 1), low, high, len(np.unique(groups[weights > 0])))


def interval_of(seen: float, cases: float) -> tuple[float, float]:
    """The Clopper–Pearson 95% interval of a rate, for counts that need not be whole."""
    unseen = cases - seen
    low = betaincinv(seen, unseen + 1, TAIL) if seen > 1e-9 else 0.0
    high = betaincinv(seen + 1, unseen, 1 - TAIL) if unseen > 1e-9 else 1.0
    return float(low), float(high)
