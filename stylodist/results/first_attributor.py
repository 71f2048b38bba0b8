"""Attributors of format 1, as release 0.2.0 saved them. They keep their own probabilities.

Such a file holds a linear discriminant on root counts, and its scores for held-out fragments.
Its numbers depend on the formulas here, so these must not change.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax, logit, softmax

from stylodist.corpus.text import Corpus
from stylodist.counting.fragments import Fragments
from stylodist.counting.scheme import Counting
from stylodist.engine.preparing import Prepared
from stylodist.engine.session import Session
from stylodist.errors import StylodistError
from stylodist.learn.arrays import sum_rows, winners
from stylodist.learn.calibration import UNKNOWN_RATE, Rate, rate_of
from stylodist.learn.open_set import LEAST_NAMED
from stylodist.learn.passages import size_of
from stylodist.studies.attribute.trained import counts_of
from stylodist.studies.attribute.verdicts import FOREIGN, TOO_FEW_WORKS

MODEL_ARRAYS = ("sizes", "centre", "weights", "intercepts", "rates")
SIMULATION_ARRAYS = ("texts", "groups", "authors", "scores", "outside")
ALIKE = 3  # A verdict is compared with simulated ones whose odds are within this factor of its own.
SURE = 0.98  # All probabilities from here up count as the same.
MOST_LOST = 0.06  # Of the candidates' own works, which may fall below the threshold for a name.


class _Text(NamedTuple):
    scores: np.ndarray  # The mean over its windows, for each author.
    words: int
    is_foreign: bool


@dataclass(frozen=True)
class FirstAttributor:
    length: int
    tokens: list[list[str]]  # Of each family.
    arrays: dict[str, np.ndarray]

    @classmethod
    def of(
        cls, length: int, tokens: list[list[str]], arrays: dict[str, np.ndarray]
    ) -> "FirstAttributor":
        """Raises KeyError if an array is missing."""
        needed = [f"model.{name}" for name in MODEL_ARRAYS]
        if "simulation.best" in arrays:
            needed += [f"simulation.{name}" for name in SIMULATION_ARRAYS]
        if missing := set(needed) - arrays.keys():
            raise KeyError(missing)
        return cls(length, tokens, arrays)

    def prepare(self, session: Session, corpus: Corpus, counting: Counting) -> Prepared:
        """Other texts, counted as that release counted."""
        tokenizer = replace(counting.tokenizer, name="letters-0.2")
        return session.prepare(corpus, replace(counting, tokenizer=tokenizer), cleaning={})

    def nearest(self, texts: Prepared) -> np.ndarray:
        """The number of each text's nearest candidate."""
        return winners(np.array([text.scores for text in self._scored(texts)]))

    def probabilities(self, texts: Prepared) -> np.ndarray:
        """Texts × candidates. A text shorter than a fragment counts for less."""
        if "simulation.best" not in self.arrays:
            raise StylodistError("probabilities need two authors with two separate works each.")
        return np.array(
            [
                calibration.probabilities(text.scores[None] * min(text.words / self.length, 1))[0]
                for text, calibration in self._calibrated(texts)
                if calibration
            ]
        )

    def verdicts(
        self, texts: Prepared, names: Sequence[Any], outsider_prior: float
    ) -> list[dict[str, Any]]:
        """Each text's row of verdicts.csv. It cannot tell an outsider from a change of genre, so
        it never answers "none"."""
        rows = []
        for text, calibration in self._calibrated(texts):
            if text.is_foreign:
                rows.append({"verdict": "not-judged", "reason": FOREIGN, "note": FOREIGN})
                continue
            nearest, runner_up = np.argsort(-text.scores, kind="stable")[:2]
            row = {"verdict": "undecided", "nearest": names[nearest], "runner_up": names[runner_up]}
            if calibration is None:
                row["reason"] = TOO_FEW_WORKS
            elif text.words < self.length:
                row["reason"] = f"it is shorter than the {self.length:,} words of a fragment"
            else:
                probabilities = calibration.probabilities(text.scores[None])[0]
                row["probability"] = probabilities[nearest].round(9)
                row["runner_up_probability"] = probabilities[runner_up].round(9)
                error = calibration.error_at(probabilities[nearest])
                row |= dict(zip(_ERROR_COLUMNS, error, strict=True))
                if text.scores[nearest] < calibration.reject_threshold:
                    row["reason"] = "someone who is not a candidate is not ruled out"
                elif probabilities[nearest] < LEAST_NAMED:
                    row["reason"] = "other candidates are not ruled out"
                else:
                    row |= {"verdict": "named", "author": names[nearest]}
            rows.append(row)
        return rows

    def _calibrated(self, texts: Prepared) -> Iterator[tuple[_Text, "_Calibration | None"]]:
        by_size: dict[int, _Calibration] = {}
        for text in self._scored(texts):
            size = max(int(size_of(text.words, self.length)), 1)
            if size not in by_size and "simulation.best" in self.arrays:
                by_size[size] = _Calibration(self.arrays, size)
            yield text, by_size.get(size)

    def _scored(self, texts: Prepared) -> Iterator[_Text]:
        sizes, centre, weights, intercepts, rates = (
            self.arrays[f"model.{n}"] for n in MODEL_ARRAYS
        )
        fragments = _windows(texts.sizes, self.length)
        tokens = dict(zip(texts.counting.families, self.tokens, strict=True))
        frequencies = [part.frequencies() for part in counts_of(texts, fragments, tokens).values()]
        coverages = rates.sum(axis=1)
        least_coverage = coverages[coverages > 0].min(initial=np.inf) / 2
        for text, words in enumerate(texts.sizes.tolist()):
            rows = [part[fragments.texts == text].toarray() for part in frequencies]
            roots = np.hstack(
                [np.sqrt(part * size) for part, size in zip(rows, sizes, strict=True)]
            )
            scores = (roots.mean(axis=0) - centre) @ weights + intercepts
            yield _Text(scores, words, np.hstack(rows).sum(axis=1).mean() < least_coverage)


_ERROR_COLUMNS = ("expected_error", "error_low", "error_high", "error_works")


class _Calibration:
    """Temperature scaling on held-out passages of `size` fragments."""

    def __init__(self, arrays: Mapping[str, np.ndarray], size: int) -> None:
        texts, groups, authors, scores, outside = (
            arrays[f"simulation.{name}"] for name in SIMULATION_ARRAYS
        )
        passages = _passages(texts, size)
        _, firsts, rows = np.unique(passages, return_index=True, return_counts=True)
        self.groups = groups[firsts]
        self.authors = authors[firsts]
        work_rows = np.bincount(groups)[self.groups]
        weights = rows * np.minimum(work_rows, size) / work_rows
        self.weights = weights / np.bincount(self.authors, weights)[self.authors]
        self.doubt = 1 / (len(np.unique(groups)) + 2)
        self.scores = sum_rows(scores[0], passages) / rows[:, None]
        self.inverse_temperature = self._fit(_filled(self.scores))
        self.reject_threshold = -np.inf
        if len(outside):
            outsider_scores = sum_rows(outside, passages) / rows[:, None]
            self.reject_threshold = self._threshold(np.nanmax(outsider_scores, axis=1))

    def probabilities(self, scores: np.ndarray) -> np.ndarray:
        """Softmax, mixed with the uniform distribution at weight 1 / (works + 2)."""
        sure = softmax(_filled(scores) * self.inverse_temperature, axis=1)
        return np.asarray((1 - self.doubt) * sure + self.doubt / scores.shape[1])

    def error_at(self, probability: float) -> Rate:
        """How often held-out passages that were named about as surely were named wrongly."""
        held_out = self.probabilities(self.scores)
        distances = logit(np.minimum(held_out.max(axis=1), SURE)) - logit(min(probability, SURE))
        is_alike = abs(distances) <= np.log(ALIKE)
        is_alike &= np.nanmax(self.scores, axis=1) >= self.reject_threshold
        if not is_alike.any():
            return UNKNOWN_RATE
        is_wrong = held_out.argmax(axis=1) != self.authors
        return rate_of(is_wrong, self.weights * is_alike, self.groups)

    def _fit(self, scores: np.ndarray) -> float:
        rows = np.arange(len(scores))
        spread = float(scores.std(axis=1).mean()) or 1.0
        is_author = np.arange(scores.shape[1]) == self.authors[:, None]
        rivals = np.where(is_author, -np.inf, scores).argmax(axis=1)

        def loss(log_scale: float) -> float:
            logs = log_softmax(scores * (np.exp(log_scale) / spread), axis=1)
            mixed = logs[rows, self.authors] + self.doubt / 2 * logs[rows, rivals]
            return float(-self.weights @ mixed)

        best = minimize_scalar(loss, bounds=(-6, 6), options={"xatol": 1e-3})
        return float(np.exp(best.x) / spread)

    def _threshold(self, outsiders: np.ndarray) -> float:
        """As many sd below candidates' top scores as above outsiders', unless that loses many."""
        insiders = np.nanmax(self.scores, axis=1)
        means = [np.average(side, weights=self.weights) for side in (insiders, outsiders)]
        deviations = [
            np.sqrt(np.average((side - mean) ** 2, weights=self.weights)) + 1e-9
            for side, mean in zip((insiders, outsiders), means, strict=True)
        ]
        lowest = np.quantile(insiders, MOST_LOST, weights=self.weights, method="inverted_cdf")
        return float(min(np.average(means, weights=deviations[::-1]), lowest))


def _windows(sizes: np.ndarray, length: int) -> Fragments:
    """Overlapping fragments from each text's first word to its last. A short text is one."""
    starts = []
    for size in sizes.tolist():
        room = max(size - length, 0)
        step = length / (4 if size < 10 * length else 2)
        starts.append(np.linspace(0, room, int(np.ceil(room / step)) + 1).astype(np.int64))
    texts = np.repeat(np.arange(len(sizes)), [len(each) for each in starts])
    firsts = np.concatenate(starts)
    return Fragments(texts, firsts, np.minimum(firsts + length, sizes[texts]), length)


def _passages(texts: np.ndarray, size: int) -> np.ndarray:
    """Each fragment's run of `size` within its text. A shorter rest joins the last run."""
    _, firsts, text, rows = np.unique(
        texts, return_index=True, return_inverse=True, return_counts=True
    )
    runs = np.maximum(rows // size, 1)
    run_in_text = np.minimum((np.arange(len(texts)) - firsts[text]) // size, runs[text] - 1)
    return np.asarray((np.cumsum(runs) - runs)[text] + run_in_text)


def _filled(scores: np.ndarray) -> np.ndarray:
    """The scores, with an author who has none put last."""
    return np.nan_to_num(np.where(np.isnan(scores), np.fmin.reduce(scores, 1)[:, None], scores))
