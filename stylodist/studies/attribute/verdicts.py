"""The rules of a verdict. The command and a saved attributor both follow them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from stylodist.learn.calibration import UNKNOWN_RATE, Rate
from stylodist.learn.open_set import OpenSet, OpenSets
from stylodist.learn.passages import Difficulty, size_of
from stylodist.learn.segmentation.mixing import LEAST_SHARE, HandFinder
from stylodist.learn.simulation import Simulation
from stylodist.learn.subjects import Remoteness
from stylodist.report.numbers import percent

FOREIGN = "it has few of the candidates' common words. Is it in their language and spelling?"
TOO_FEW_WORKS = (
    "there are too few known works to test the method on, which takes two authors with two"
    " separate works each"
)
DISTANCES = {
    Difficulty.SAME_KIND: "alike",
    Difficulty.OTHER_SUBJECT: "another subject",
    Difficulty.OTHER_KIND: "another kind",
}


class Scored(NamedTuple):
    """One disputed text, as its windows were scored and measured."""

    words: int
    starts: np.ndarray
    stops: np.ndarray
    scores: np.ndarray  # Windows × authors.
    remoteness: Remoteness
    is_foreign: bool = False
    obstacle: str = ""  # Why its scores cannot be taken as evidence, if they cannot.
    least_difficulty: Difficulty = Difficulty.SAME_KIND


class Verdict(NamedTuple):
    answer: str  # named, undecided, none, mixed or not-judged.
    reason: str = ""
    ranking: np.ndarray = np.empty(0, int)  # The candidates who have a score, the nearest first.
    probabilities: np.ndarray = np.empty(0)  # Of each candidate, and last of anyone else.
    error: Rate = UNKNOWN_RATE
    open_set: OpenSet | None = None
    shares: np.ndarray | None = None  # Of each candidate in a mixed text.


@dataclass(frozen=True, eq=False)
class Rules:
    """What turns the scores of texts, judged at one length, into verdicts."""

    names: Sequence[Any]  # Of the candidates.
    length: int
    simulation: Simulation | None
    outsider_prior: float

    @cached_property
    def open_sets(self) -> OpenSets | None:
        if self.simulation is None:
            return None
        return OpenSets(self.simulation, len(self.names), self.outsider_prior)

    def evened(self, scores: np.ndarray) -> np.ndarray:
        """A model's scores, on the scale that the simulation has and `Scored` must have."""
        return scores if self.simulation is None else scores / self.simulation.noise

    def open_set_for(self, text: Scored) -> OpenSet | None:
        """The calibration for a text of this size and remoteness."""
        if self.open_sets is None:
            return None
        size = size_of(text.words, self.length)
        difficulty = self.open_sets.difficulty(size, text.remoteness)
        return self.open_sets.at(size, max(difficulty, text.least_difficulty))

    def verdict(self, text: Scored) -> Verdict:
        count = len(self.names)
        means = text.scores.mean(axis=0)
        if text.is_foreign:
            return Verdict("not-judged", FOREIGN)
        ranking = _ranked(means[:count])
        open_set = self.open_set_for(text)
        if open_set is None:
            unknown = np.full(count + 1, np.nan)
            return Verdict("undecided", text.obstacle or TOO_FEW_WORKS, ranking, unknown)
        decision = open_set.decide(text.scores)
        if text.obstacle:
            priors = np.zeros(count + 1)
            priors[ranking] = (1 - self.outsider_prior) / len(ranking)
            priors[-1] = self.outsider_prior
            return Verdict("undecided", text.obstacle, ranking, priors)
        shares = self._shares(text)
        if shares is not None:
            ranking = ranking[np.argsort(-shares[ranking], kind="stable")]
            parts = np.append(shares, max(1 - shares.sum(), 0))
            return Verdict("mixed", self._hands(parts, ranking), ranking, parts, shares=shares)
        reason = self._reason(decision.verdict, decision.probabilities, ranking)
        return Verdict(
            decision.verdict, reason, ranking, decision.probabilities, decision.error, open_set
        )

    def row(self, verdict: Verdict) -> dict[str, Any]:
        """The verdict's columns in verdicts.csv."""
        row: dict[str, Any] = {"verdict": verdict.answer}
        if verdict.answer == "not-judged":
            return row | {"note": verdict.reason, "reason": verdict.reason}
        probabilities = verdict.probabilities.round(9)
        nearest, *rivals = verdict.ranking
        row |= {
            "author": self.names[nearest] if verdict.answer == "named" else "",
            "probability": probabilities[nearest],
            "expected_error": round(verdict.error.rate, 9),
            "error_low": round(verdict.error.low, 9),
            "error_high": round(verdict.error.high, 9),
            "error_works": verdict.error.works,
            "nearest": self.names[nearest],
            "outsider_probability": probabilities[-1],
            "reason": verdict.reason,
        }
        if rivals:
            row["runner_up"] = self.names[rivals[0]]
            row["runner_up_probability"] = probabilities[rivals[0]]
        if verdict.open_set:
            row["distance"] = DISTANCES[verdict.open_set.difficulty]
            row["size"] = verdict.open_set.size
        return row

    @cached_property
    def _hand_finder(self) -> HandFinder | None:
        assert self.simulation
        count = len(self.names)
        scores = self.simulation.other_work[:, :count]
        rows = (self.simulation.authors < count) & ~np.isnan(scores).all(axis=1)
        authors = self.simulation.authors[rows]
        if len(np.unique(authors)) < 2:
            return None
        return HandFinder.fit(scores[rows], authors, self.simulation.groups[rows], self.length)

    def _shares(self, text: Scored) -> np.ndarray | None:
        """Each candidate's share of the text, if it shows more than one hand."""
        if len(text.scores) == 1 or self._hand_finder is None:
            return None
        return self._hand_finder.shares(text.scores[:, : len(self.names)], text.starts, text.stops)

    def _hands(self, parts: np.ndarray, ranking: np.ndarray) -> str:
        hands = [f"{self.names[a]} about {parts[a]:.0%}" for a in ranking if parts[a] > 0]
        if parts[-1] >= LEAST_SHARE:
            hands.append(f"about {parts[-1]:.0%} that fits no candidate")
        return ", ".join(hands)

    def _reason(self, answer: str, probabilities: np.ndarray, ranking: np.ndarray) -> str:
        """Why a text that could have had a name has none."""
        if answer == "named":
            return ""
        if answer == "none":
            return "it is farther from every candidate than a change of subject or genre explains"
        nearest, *rivals = ranking
        if probabilities[-1] > probabilities[nearest]:
            return "someone who is not a candidate is at least as likely"
        if rivals and probabilities[rivals].sum() > probabilities[-1]:
            rival = f"{self.names[rivals[0]]} ({percent(probabilities[rivals[0]])})"
            return f"other candidates are not ruled out, above all {rival}"
        return "someone who is not a candidate is not ruled out"


def _ranked(scores: np.ndarray) -> np.ndarray:
    """The places of the scores that are not NaN, the highest first."""
    return np.argsort(-scores, kind="stable")[: np.count_nonzero(~np.isnan(scores))]
