"""From scores on held-out works to calibrated verdicts and their error rates."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import betaincinv, log_softmax, logit, softmax

from stylodist.learn.arrays import sum_rows

ALIKE = 3  # A verdict is compared with simulated ones whose odds are within this factor of its own.
SURE = 0.98  # All probabilities from here up count as the same.
FEWEST_CANDIDATES = 5  # With fewer, too little is left when one of them plays the outsider.
MOST_LOST = 0.06  # Of the candidates' own works, to the answer "none of them".


class Simulation(NamedTuple):
    """The held-out fragments, in corpus order."""

    texts: np.ndarray
    groups: np.ndarray
    authors: np.ndarray
    scores: np.ndarray  # Methods × fragments × authors. The first method is the model.
    chosen: np.ndarray  # Each fragment's method: the best on all other groups.
    best: int  # The best on all groups, which disputed texts get.
    outside: np.ndarray
    """The model's scores with the fragment's author left out of training. Empty if too few."""


class Rate(NamedTuple):
    rate: float
    low: float
    high: float
    works: int


class Verdict(NamedTuple):
    probabilities: np.ndarray
    fits: bool  # Whether any candidate does.
    error: Rate


UNKNOWN = Rate(np.nan, np.nan, np.nan, 0)


class Judge:
    """For texts of one size: the simulation, replayed on passages of as many fragments."""

    def __init__(self, simulation: Simulation, size: int) -> None:
        texts, groups, authors, scores, chosen, best, outside = simulation
        passages = _passages(texts, size)
        sizes, firsts = np.bincount(passages), np.unique(passages, return_index=True)[1]
        self.texts, self.groups, self.authors = texts[firsts], groups[firsts], authors[firsts]
        # Authors weigh the same. So do an author's works, unless they are too short for the size.
        work = np.bincount(groups)[self.groups]
        weights = sizes * np.minimum(work, size) / work
        self.weights = weights / np.bincount(self.authors, weights)[self.authors]
        self.floor = 1 / (len(np.unique(groups)) + 2)

        def means(values: np.ndarray) -> np.ndarray:
            return sum_rows(values, passages) / sizes[:, None]

        self.probabilities = np.empty((len(sizes), scores.shape[2]))
        for method in sorted({best, *chosen.tolist()}):
            own, rows = _filled(means(scores[method])), chosen[firsts] == method
            sharpness = self._fit_sharpness(own)
            self.probabilities[rows] = self._calibrated(own[rows], sharpness)
            if method == best:
                self.sharpness = sharpness
        self.wrong = self.probabilities.argmax(axis=1) != self.authors

        fit, self.bar, self.admitted = np.nanmax(means(scores[0]), axis=1), -np.inf, UNKNOWN
        if len(outside):
            strangers = np.nanmax(means(outside), axis=1)
            self.bar = _bar(fit, strangers, self.weights)
            self.admitted = self.rate(strangers >= self.bar)
        self.named = fit >= self.bar
        self.lost = self.rate(~self.named) if len(outside) else UNKNOWN

    def calibrate(self, scores: np.ndarray) -> np.ndarray:
        return self._calibrated(_filled(scores), self.sharpness)

    def verdict(self, scores: np.ndarray, model_scores: np.ndarray) -> Verdict:
        """From a text's mean scores, by the best method and by the model."""
        probabilities = self.calibrate(scores[None])[0]
        if np.nanmax(model_scores) < self.bar:
            return Verdict(probabilities, False, self.lost)
        theirs, own = (
            logit(np.minimum(each.max(axis=-1), SURE))
            for each in (self.probabilities, probabilities)
        )
        alike = self.named & (abs(theirs - own) <= np.log(ALIKE))
        return Verdict(probabilities, True, self.rate(self.wrong, alike))

    def rate(self, events: np.ndarray, among: np.ndarray | bool = True) -> Rate:
        """Jeffreys' estimate, and the exact 95% interval. Works are the evidence, not passages."""
        weights = self.weights * among
        by_work = np.bincount(self.groups, weights)
        works = by_work.sum() ** 2 / (by_work @ by_work) if by_work.any() else 0.0
        seen = works * (weights @ events) / max(weights.sum(), 1e-12)
        right = works - seen
        low = betaincinv(seen, right + 1, 0.025) if seen > 1e-9 else 0.0
        high = betaincinv(seen + 1, right, 0.975) if right > 1e-9 else 1.0
        return Rate((seen + 0.5) / (works + 1), low, high, int(np.count_nonzero(by_work)))

    def _calibrated(self, scores: np.ndarray, sharpness: float) -> np.ndarray:
        """So many works can show only so much certainty."""
        sure = softmax(scores * sharpness, axis=1)
        return np.asarray((1 - self.floor) * sure + self.floor / scores.shape[1])

    def _fit_sharpness(self, scores: np.ndarray) -> float:
        """By likelihood, with each passage's nearest rival taken as right a little of the time.

        Otherwise works that were all named rightly would make every close call certain.
        """
        rows, spread = np.arange(len(scores)), float(scores.std(axis=1).mean()) or 1.0
        rivals = np.where(np.arange(scores.shape[1]) == self.authors[:, None], -np.inf, scores)
        rivals = rivals.argmax(axis=1)

        def loss(power: float) -> float:
            logs = log_softmax(scores * (np.exp(power) / spread), axis=1)
            mixed = logs[rows, self.authors] + self.floor / 2 * logs[rows, rivals]
            return float(-self.weights @ mixed)

        found = minimize_scalar(loss, bounds=(-6, 6), options={"xatol": 1e-3})
        return float(np.exp(found.x) / spread)


def winners(scores: np.ndarray) -> np.ndarray:
    """Each row's best author, of those who could be scored."""
    return np.asarray(np.nan_to_num(scores, nan=-np.inf).argmax(axis=1))


def size_of(words: int, length: int) -> int:
    """A text's size in fragments, rounded down to a power of two."""
    return 1 << max(words // length, 1).bit_length() - 1


def _passages(texts: np.ndarray, size: int) -> np.ndarray:
    """Number runs of `size` fragments within each text. A shorter rest joins the last run."""
    _, firsts, text, sizes = np.unique(texts, True, True, True)
    runs = np.maximum(sizes // size, 1)
    own = np.minimum((np.arange(len(texts)) - firsts[text]) // size, runs[text] - 1)
    return np.asarray((np.cumsum(runs) - runs)[text] + own)


def _filled(scores: np.ndarray) -> np.ndarray:
    """An author who could not be scored is last."""
    return np.nan_to_num(np.where(np.isnan(scores), np.fmin.reduce(scores, 1)[:, None], scores))


def _bar(own: np.ndarray, strangers: np.ndarray, weights: np.ndarray) -> float:
    """As many sd below the candidates' own scores as above outsiders', unless that loses many."""
    means = [np.average(side, weights=weights) for side in (own, strangers)]
    spreads = [
        np.sqrt(np.average((side - mean) ** 2, weights=weights)) + 1e-9
        for side, mean in zip((own, strangers), means, strict=True)
    ]
    lowest = np.quantile(own, MOST_LOST, weights=weights, method="inverted_cdf")
    return float(min(np.average(means, weights=spreads[::-1]), lowest))
