"""Open-set attribution: from a text's scores to probabilities that allow for an outsider.

The simulation is replayed on passages of the text's size, and made as hard as the text is remote.
A calibrator is fitted to it with one outcome for each author and one for an outsider.
"""

from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

import numpy as np

from stylodist.learn.arrays import sum_rows, winners
from stylodist.learn.calibration import (
    UNKNOWN_RATE,
    Calibrator,
    Rate,
    effective_cases,
    interval_of,
    rate_of,
)
from stylodist.learn.simulation import Simulation
from stylodist.learn.subjects import Remoteness

# These constants were chosen on the data that docs/performance.md names.
OUTSIDER_PRIOR = 0.25
LEAST_NAMED = 0.7  # The probability that a name needs.
MOST_ADMITTED = 0.2  # Of simulated outsiders, who may reach the probability that a name needs.
LEAST_NONE = 0.8  # The probability of an outsider that "none" needs, in a yet harder simulation.
SUBJECT_SDS = 0.5  # A text this many sd more remote than the known works is on another subject,
KIND_SDS = 1.65  # and of another kind: one known passage in twenty is.
OUTSIDER_SPREAD = 0.3  # See `_invented_outsiders`.
OUTSIDER_SCATTER = 0.75
REMOTE_OUTSIDER_ODDS = 2  # A text unlike all known ones is this much likelier to be an outsider's.
ENOUGH_AUTHORS = 5  # From here on, the authors who play the outsider are sample enough.
INVENTED_ROWS = 600
MOST_CELLS = 500_000  # Passages × authors for a calibrator, whose two numbers need no more.
FEWEST_PASSAGES = 500


class Difficulty(IntEnum):
    SAME_KIND = 0
    OTHER_SUBJECT = 1
    OTHER_KIND = 2
    FARTHEST = 3  # Only to test "none" for a text of another kind.


# The share of an author's usual lead that is left in each simulation. Beyond a change of subject
# no known work is remote enough to be held out, so the lead is cut instead.
LEAD_LEFT = {
    Difficulty.SAME_KIND: 1.0,
    Difficulty.OTHER_SUBJECT: 1.0,
    Difficulty.OTHER_KIND: 0.8,
    Difficulty.FARTHEST: 0.55,
}


class Passages(NamedTuple):
    """Runs of held-out rows, each within one work."""

    scores: np.ndarray  # Passages × authors, centred.
    rows: np.ndarray  # The first row of each.
    weights: np.ndarray  # They sum to 1, and every author has an equal part.

    def thinned(self, most: int) -> "Passages":
        step = int(np.ceil(len(self.rows) / most)) or 1
        weights = self.weights[::step]
        return Passages(self.scores[::step], self.rows[::step], weights / (weights.sum() or 1))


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
        outsider_prior: float = OUTSIDER_PRIOR,
    ) -> None:
        self.simulation = simulation
        self.size = size
        self.difficulty = difficulty
        self.candidates = candidates
        self.outsider_prior = outsider_prior
        most = max(MOST_CELLS // simulation.other_work.shape[1], FEWEST_PASSAGES)
        self.insiders = self._passages(_hardened(simulation, difficulty, size)).thinned(most)
        self.outsiders = self._outsiders().thinned(most)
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
        fitted_prior = np.log((1 - OUTSIDER_PRIOR) / authors / OUTSIDER_PRIOR)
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

    def _passages(self, scores: np.ndarray) -> Passages:
        return passages_of(self.simulation, scores, self.size)

    def _outsiders(self) -> Passages:
        """The authors who were left out in turn, and with few authors some invented ones."""
        real = self._passages(self.simulation.other_author)
        authors = len(np.unique(self.simulation.authors))
        if len(real.rows) and authors >= ENOUGH_AUTHORS:
            return real
        known = self._passages(self.simulation.other_work)
        invented = _invented_outsiders(known, self.simulation.authors[known.rows])
        real_share = max(authors - 2, 0) / (ENOUGH_AUTHORS - 2) if len(real.rows) else 0
        return Passages(
            np.concatenate([real.scores, invented.scores]),
            np.concatenate([real.rows, invented.rows]),
            np.concatenate([real.weights * real_share, invented.weights * (1 - real_share)]),
        )

    def _calibrator(self) -> Calibrator:
        outsider = self.insiders.scores.shape[1]
        return Calibrator.fit(
            _terms(np.concatenate([self.insiders.scores, self.outsiders.scores])),
            np.concatenate([self.truth, np.full(len(self.outsiders.rows), outsider)]),
            np.concatenate(
                [
                    self.insiders.weights * (1 - OUTSIDER_PRIOR),
                    self.outsiders.weights * OUTSIDER_PRIOR,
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
        fitted_author = (1 - OUTSIDER_PRIOR) / (candidates + reference)
        ratios = np.empty((len(scores), scores.shape[1] + 1))
        ratios[:, : self.candidates] = (1 - self.outsider_prior) / candidates / fitted_author
        ratios[:, self.candidates : -1] = unseen / np.maximum(reference, 1) / fitted_author
        ratios[:, -1:] = unseen / OUTSIDER_PRIOR
        if self.difficulty == Difficulty.OTHER_KIND:
            ratios[:, self.candidates :] *= REMOTE_OUTSIDER_ODDS
        with np.errstate(divide="ignore"):
            return np.asarray(np.log(ratios))


class OpenSets:
    """The open set for each size and difficulty of text, calibrated when first needed."""

    def __init__(
        self, simulation: Simulation, candidates: int, outsider_prior: float = OUTSIDER_PRIOR
    ) -> None:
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
            known = passages_of(self.simulation, measures, size, centred=False)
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


def size_of(words: int, length: int) -> float:
    """A text's size in fragments, rounded down to a power of two. It may be less than 1."""
    return float(2 ** np.floor(np.log2(max(words, 1) / length)))


def passages_of(
    simulation: Simulation, scores: np.ndarray, size: float, centred: bool = True
) -> Passages:
    """The mean scores of runs of `size` rows. A work's shorter rest joins its last run."""
    run_rows = max(int(size), 1)
    tried = np.flatnonzero(~np.isnan(scores).all(axis=1))
    if not len(tried):
        return Passages(np.empty((0, scores.shape[1])), tried, np.empty(0))
    cells = simulation.groups[tried].astype(np.int64) * (simulation.authors.max() + 1)
    cells += simulation.authors[tried]
    order = np.argsort(cells, kind="stable")
    tried = tried[order]
    _, firsts, work, work_rows = np.unique(
        cells[order], return_index=True, return_inverse=True, return_counts=True
    )
    runs = np.maximum(work_rows // run_rows, 1)
    run_in_work = np.minimum((np.arange(len(tried)) - firsts[work]) // run_rows, runs[work] - 1)
    passage = (np.cumsum(runs) - runs)[work] + run_in_work
    _, starts, passage_rows = np.unique(passage, return_index=True, return_counts=True)
    means = sum_rows(scores[tried].astype(np.float64), passage) / passage_rows[:, None]
    # An author's works weigh the same, unless they are too short for the size.
    rows_of_work = work_rows[work[starts]]
    weights = passage_rows * np.minimum(rows_of_work, run_rows) / rows_of_work
    authors = simulation.authors[tried[starts]]
    weights /= np.bincount(authors, weights)[authors]
    return Passages(_centred(means) if centred else means, tried[starts], weights / weights.sum())


def _centred(scores: np.ndarray) -> np.ndarray:
    """Each row less its mean, since only the differences between authors mean the same anywhere."""
    is_scored = ~np.isnan(scores)
    means = np.nansum(scores, axis=1) / np.maximum(is_scored.sum(axis=1), 1)
    return np.asarray(scores - means[:, None])


def _terms(scores: np.ndarray) -> np.ndarray:
    """For the calibrator: an author's term is the centred score, and the outsider's a constant."""
    terms = np.zeros((len(scores), scores.shape[1] + 1, 2))
    terms[:, :-1, 0] = _centred(scores)
    terms[:, -1, 1] = 1
    return terms


def _hardened(simulation: Simulation, difficulty: Difficulty, size: float) -> np.ndarray:
    """The rows' held-out scores at this difficulty.

    In a text shorter than a fragment, an author's lead shrinks as the root of its length.
    """
    lead_left = LEAD_LEFT[difficulty] * min(size, 1) ** 0.5
    is_alike = difficulty == Difficulty.SAME_KIND
    scores = _centred(simulation.other_work if is_alike else simulation.other_subject)
    rows = np.flatnonzero(~np.isnan(scores).all(axis=1))
    authors = simulation.authors[rows]
    count = scores.shape[1]
    leads = np.bincount(authors, scores[rows, authors], count)
    leads /= np.maximum(np.bincount(authors, minlength=count), 1)
    rivals = np.maximum(np.count_nonzero(~np.isnan(scores[rows]), axis=1) - 1, 1)
    lost = (1 - lead_left) * np.maximum(leads[authors], 0)
    scores[rows, authors] -= lost * (rivals + 1) / rivals  # Centring gives a part of it back.
    return scores


def _invented_outsiders(known: Passages, authors: np.ndarray) -> Passages:
    """Outsiders for a corpus with too few authors to spare one.

    An outsider's passages vary OUTSIDER_SCATTER times as much as a candidate's, around a point of
    their own. That point lies towards each candidate by a normal amount, with an sd of
    OUTSIDER_SPREAD times the lead that the median candidate has on their own works.
    """
    scores = np.nan_to_num(known.scores)
    author_means = sum_rows(scores, authors) / np.maximum(np.bincount(authors), 1)[:, None]
    lead = max(np.median(author_means.diagonal()[np.unique(authors)]), 0)
    count = len(np.unique(authors))
    lead *= count / (count - 1)  # Over the rivals, and not over the mean that includes the author.
    sources = np.resize(np.arange(len(scores)), max(INVENTED_ROWS, len(scores)))
    random = np.random.default_rng(0)
    points = random.normal(0, OUTSIDER_SPREAD * lead, (len(sources), scores.shape[1]))
    invented = OUTSIDER_SCATTER * (known.scores - author_means[authors])[sources] + points
    weights = known.weights[sources] / np.bincount(sources)[sources]
    return Passages(_centred(invented), known.rows[sources], weights)


def _scatters(window_scores: np.ndarray) -> bool:
    """Whether the windows go to various candidates, as an outsider's do."""
    candidates = np.count_nonzero(~np.isnan(window_scores[0]))
    if len(window_scores) == 1 or candidates == 1:
        return True
    leading_share = np.bincount(winners(window_scores)).max() / len(window_scores)
    return bool(leading_share < (1 + 1 / candidates) / 2)
