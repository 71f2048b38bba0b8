"""Open-set attribution: from a text's scores to probabilities that allow for an outsider.

The simulation is replayed on passages of the text's size, and made as hard as the text is remote.
A calibrator is fitted to it with one outcome for each author and one for an outsider.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from stylodist.learn.arrays import winners
from stylodist.learn.calibration import (
    UNKNOWN_RATE,
    Calibrator,
    Rate,
    effective_cases,
    interval_of,
    rate_of,
)
from stylodist.learn.passages import (
    Difficulty,
    centred,
    insider_passages,
    outsider_passages,
    passages_of,
)
from stylodist.learn.simulation import Simulation
from stylodist.learn.subjects import Remoteness

# These constants were chosen on the data that docs/performance.md names.
FITTED_PRIOR = 0.25  # The outsiders' weight in fitting. Any other prior is an offset from it.
LEAST_NAMED = 0.7  # The probability that a name needs.
MOST_ADMITTED = 0.2  # Of simulated outsiders, who may reach the probability that a name needs.
LEAST_NONE = 0.8  # The probability of an outsider that "none" needs, in a yet harder simulation.
SUBJECT_SDS = 0.5  # A text this many sd more remote than the known works is on another subject,
KIND_SDS = 1.65  # and of another kind: one known passage in twenty is.
REMOTE_OUTSIDER_ODDS = 2  # A text unlike all known ones is this much likelier to be an outsider's.
MOST_CELLS = 500_000  # Passages × authors for a calibrator, whose two numbers need no more.
FEWEST_PASSAGES = 500


class Decision(NamedTuple):
    verdict: str  # named, undecided or none.
    probabilities: np.ndarray  # Of each candidate, and last of anyone else.
    error: Rate  # Of naming the nearest candidate; for "none", of that answer.


class OpenSet:
    """Probabilities and verdicts for texts of one size and difficulty.

    The first `candidates` authors are the candidates. Any others are the reference.
    """

    def __init__(
        self,
        simulation: Simulation,
        size: float,
        difficulty: Difficulty,
        candidates: int,
        outsider_prior: float,
    ) -> None:
        self.simulation = simulation
        self.size = size
        self.difficulty = difficulty
        self.candidates = candidates
        self.outsider_prior = outsider_prior
        most = max(MOST_CELLS // simulation.other_work.shape[1], FEWEST_PASSAGES)
        self.insiders = insider_passages(simulation, size, difficulty).thinned(most)
        self.outsiders = outsider_passages(simulation, size).thinned(most)
        self.truth = simulation.authors[self.insiders.rows]
        self.groups = simulation.groups[self.insiders.rows]
        self.calibrator = self._calibrator()

    def probabilities(self, scores: np.ndarray) -> np.ndarray:
        """Texts × (candidates + 1). The last column is for anyone else, the reference included."""
        every = self.calibrator.probabilities(_terms(scores), self._prior_offsets(scores))
        return np.c_[every[:, : self.candidates], every[:, self.candidates :].sum(axis=1)]

    def log10_ratios(self, scores: np.ndarray) -> np.ndarray:
        """For each candidate, the likelihood ratio that they wrote the text and not an outsider.

        So many works cannot show that something is more than that many times rarer.
        """
        log_odds = self.calibrator.log_odds(_terms(scores[None]))[0]
        authors = np.count_nonzero(~np.isnan(scores))
        fitted_prior = np.log((1 - FITTED_PRIOR) / authors / FITTED_PRIOR)
        ratios = log_odds[: self.candidates] - log_odds[-1] - fitted_prior
        bound = np.log(self.calibrator.cases + 1)
        bounded = np.clip(ratios, -bound, bound) / np.log(10)
        return np.where(np.isnan(scores[: self.candidates]), np.nan, bounded)

    def decide(self, window_scores: np.ndarray) -> Decision:
        """The verdict on one text, from the scores of its windows."""
        scores = window_scores.mean(axis=0, keepdims=True)
        probabilities = self.probabilities(scores)[0]
        best = probabilities[:-1].max()
        if best >= self.naming_threshold:
            return Decision("named", probabilities, self._error(best))
        if probabilities[-1] >= LEAST_NONE and _scatters(window_scores[:, : self.candidates]):
            harder = self.harder.probabilities(scores)[0]
            if harder[-1] >= LEAST_NONE:
                return Decision("none", harder, self._error(harder[-1]))
        return Decision("undecided", probabilities, self._error(best))

    @cached_property
    def harder(self) -> "OpenSet":
        """The next harder simulation: "none" must not be what a mere change of subject gives."""
        difficulty = Difficulty(max(self.difficulty + 1, Difficulty.OTHER_KIND))
        return OpenSet(self.simulation, self.size, difficulty, self.candidates, self.outsider_prior)

    @cached_property
    def naming_threshold(self) -> float:
        """The probability that a name needs here, so that few outsiders get one."""
        if not self.outsider_prior:
            return LEAST_NAMED
        reached = self.probabilities(self.outsiders.scores)[:, :-1].max(axis=1)
        usual = np.quantile(
            reached, 1 - MOST_ADMITTED, weights=self.outsiders.weights, method="inverted_cdf"
        )
        return max(LEAST_NAMED, float(np.nextafter(usual, 1)))

    @cached_property
    def admitted(self) -> Rate:
        """How often a simulated outsider's passage would be given a name."""
        if not self.outsider_prior:
            return UNKNOWN_RATE
        reached = self.probabilities(self.outsiders.scores)[:, :-1].max(axis=1)
        groups = self.simulation.groups[self.outsiders.rows]
        return rate_of(reached >= self.naming_threshold, self.outsiders.weights, groups)

    def _error(self, probability: float) -> Rate:
        cases = self.calibrator.cases
        low, high = interval_of((1 - probability) * cases, cases)
        return Rate(1 - probability, low, high, len(np.unique(self.groups)))

    def _calibrator(self) -> Calibrator:
        outsider = self.insiders.scores.shape[1]
        return Calibrator.fit(
            _terms(np.concatenate([self.insiders.scores, self.outsiders.scores])),
            np.concatenate([self.truth, np.full(len(self.outsiders.rows), outsider)]),
            np.concatenate(
                [
                    self.insiders.weights * (1 - FITTED_PRIOR),
                    self.outsiders.weights * FITTED_PRIOR,
                ]
            ),
            effective_cases(self.insiders.weights, self.groups),
        )

    def _prior_offsets(self, scores: np.ndarray) -> np.ndarray:
        """Texts × outcomes: ln(the prior that is asked for / the prior of the fit).

        The candidates share equally what the outsider leaves. A reference takes half of the
        outsider's part, so a text that looks like one of its authors counts against every name.
        """
        is_scored = ~np.isnan(scores)
        candidates = np.maximum(is_scored[:, : self.candidates].sum(axis=1, keepdims=True), 1)
        reference = is_scored[:, self.candidates :].sum(axis=1, keepdims=True)
        unseen = self.outsider_prior / np.where(reference, 2, 1)
        fitted_author = (1 - FITTED_PRIOR) / (candidates + reference)
        ratios = np.empty((len(scores), scores.shape[1] + 1))
        ratios[:, : self.candidates] = (1 - self.outsider_prior) / candidates / fitted_author
        ratios[:, self.candidates : -1] = unseen / np.maximum(reference, 1) / fitted_author
        ratios[:, -1:] = unseen / FITTED_PRIOR
        if self.difficulty == Difficulty.OTHER_KIND:
            ratios[:, self.candidates :] *= REMOTE_OUTSIDER_ODDS
        with np.errstate(divide="ignore"):
            return np.asarray(np.log(ratios))


class OpenSets:
    """The open set for each size and difficulty of text, calibrated when first needed."""

    def __init__(self, simulation: Simulation, candidates: int, outsider_prior: float) -> None:
        self.simulation = simulation
        self.candidates = candidates
        self.outsider_prior = outsider_prior
        self.calibrated: dict[tuple[float, Difficulty], OpenSet] = {}
        self._usual_remoteness: dict[float, tuple[np.ndarray, np.ndarray]] = {}

    def at(self, size: float, difficulty: Difficulty) -> OpenSet:
        if (size, difficulty) not in self.calibrated:
            self.calibrated[size, difficulty] = OpenSet(
                self.simulation, size, difficulty, self.candidates, self.outsider_prior
            )
        return self.calibrated[size, difficulty]

    def remoteness_in_sds(self, size: float, remoteness: Remoteness) -> tuple[float, float]:
        """In subject and in kind: how much more remote a text is than known passages as long."""
        if size not in self._usual_remoteness:
            measures = np.c_[self.simulation.subject_remoteness, self.simulation.kind_remoteness]
            known = passages_of(self.simulation, measures, size, centre=False)
            mean = known.weights @ known.scores
            deviation = np.sqrt(known.weights @ (known.scores - mean) ** 2) + 1e-12
            self._usual_remoteness[size] = mean, deviation
        mean, deviation = self._usual_remoteness[size]
        subject, kind = (np.mean(remoteness, axis=1) - mean) / deviation
        return float(subject), float(kind)

    def difficulty(self, size: float, remoteness: Remoteness) -> Difficulty:
        """How hard a simulation must be to stand for a text whose windows are this remote."""
        subject, kind = self.remoteness_in_sds(size, remoteness)
        if kind > KIND_SDS:
            return Difficulty.OTHER_KIND
        return Difficulty.OTHER_SUBJECT if subject > SUBJECT_SDS else Difficulty.SAME_KIND


def _terms(scores: np.ndarray) -> np.ndarray:
    """For the calibrator: an author's term is the centred score, and the outsider's a constant."""
    terms = np.zeros((len(scores), scores.shape[1] + 1, 2))
    terms[:, :-1, 0] = centred(scores)
    terms[:, -1, 1] = 1
    return terms


def _scatters(window_scores: np.ndarray) -> bool:
    """Whether the windows go to various candidates, as an outsider's do."""
    candidates = np.count_nonzero(~np.isnan(window_scores[0]))
    if len(window_scores) == 1 or candidates == 1:
        return True
    leading_share = np.bincount(winners(window_scores)).max() / len(window_scores)
    return bool(leading_share < (1 + 1 / candidates) / 2)
