"""Dividing a text among candidates, with a penalty and error rates that come from splices."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from stylodist.learn.calibration import Calibrator, Rate, rate_of
from stylodist.learn.segmentation.hands import DEFAULT_PENALTY, NOBODY, divide, seam_profile
from stylodist.learn.segmentation.paths import Cells, stretch_bounds, stretch_means, viterbi
from stylodist.learn.segmentation.scale import TYPICAL_STRETCH, Scale
from stylodist.learn.segmentation.splices import CELL, Run, Splice, Splicer

PENALTIES = (100.0, 170.0, 300.0, 500.0, 850.0)
SPLICES = 60  # Their mean accuracy is then steady to about a point.
STRETCHES = 6  # In each.
STRETCH_RANGE = (2, 16)  # Of their typical stretch, in windows. Longer ones are no harder.
INSERTIONS = 24  # At each length.
INSERTED_WINDOWS = (0.5, 1, 2, 4, 8, 16, 32)
MOST_CONTROLS = 8  # From one held-out work.
COVERAGE = 0.9  # Of a seam's interval.
FEWEST_SEAMS = 10  # Found in the splices, to set that interval by.
USUAL_FIT = 0.85  # Nine unseen works in ten of the known kind fit at least about this well.
LEAST_FIT = 0.3
LEARNING_SKILL = 0.7  # Of the way from chance to no error. Below it, more works help less and less.
LEARNING_POWER = 1.5
"""Errors fall as this power of an author's known works. It was measured on novels, from one known
work to two."""


class Division(NamedTuple):
    """A text's stretches."""

    bounds: np.ndarray  # Each one's first cell, and then the number of cells.
    authors: np.ndarray  # NOBODY where no candidate fits.
    nearest: np.ndarray
    probabilities: np.ndarray  # That most of it is that author's, or an outsider's. May be NaN.
    seam_ranges: np.ndarray  # Seams × 2: the first and last cell before which each may lie.


class Validation(NamedTuple):
    """How the same method does on splices whose stretches are as long as the text's."""

    penalty: float
    typical_stretch: int
    fit: float  # The text's score for its nearest candidates, beside a held-out work's.
    accuracy: float  # The share of the splices' words that go to the right hand.
    outsiders_unnamed: float  # The share of outsiders' words that go to nobody. May be NaN.
    false_seams: Rate  # Among passages by one candidate,
    control_words: int  # of typically this length.
    found: dict[int, float]  # How often an inserted stretch is found, by its words.

    @property
    def shortest_stretch(self) -> int | None:
        """The length from which a stretch is found more often than not."""
        return next((words for words, share in self.found.items() if share > 0.5), None)

    def expected_accuracy(self, kept_share: float, candidates: int) -> float:
        """The accuracy with all known works, if validation could train on this share of them.

        A model that is mostly wrong learns nothing from more works, so the gain fades there.
        """
        skill = (self.accuracy * candidates - 1) / (candidates - 1)
        gain = (1 - kept_share**LEARNING_POWER) * np.clip(skill / LEARNING_SKILL, 0, 1) ** 2
        return float(self.accuracy + (1 - self.accuracy) * gain)


def divide_and_validate(
    scores: np.ndarray, cells: Cells, scale: Scale, runs: Sequence[Run], window: int, seed: int
) -> tuple[Division, Validation]:
    """The stretches of a text, and their error rates. All scores are on the scale."""
    size = int(cells.edges[-1])
    fit = _fit_of(scores, cells) / scale.level
    runs = [_weakened(run, scale, fit) for run in runs]
    splicer = Splicer(runs, window, seed)
    draft = stretch_bounds(divide(scores, cells, scale, DEFAULT_PENALTY))
    is_divided = len(draft) > 2
    searched = 0 if is_divided else size  # The splices must pass the test that the text has yet to.
    typical = size / (len(draft) - 1) if is_divided else size / STRETCHES
    typical = int(np.clip(typical, *(window * np.array(STRETCH_RANGE))))
    splices = [splicer.collaboration(STRETCHES, typical) for _ in range(SPLICES)]
    paths = {penalty: _paths(splices, scale, penalty, searched) for penalty in PENALTIES}
    accuracies = {penalty: _share_right(splices, paths[penalty]) for penalty in PENALTIES}
    penalty = max(accuracies, key=accuracies.__getitem__)
    path = divide(scores, cells, scale, penalty)

    open_count = SPLICES if splicer.has_outsiders else 0
    open_splices = [splicer.collaboration(STRETCHES, typical, True) for _ in range(open_count)]
    open_paths = _paths(open_splices, scale, penalty, searched)
    own_runs = [run for run in runs if run.author != NOBODY]
    false_seams, control_words = _false_seams(own_runs, scale, penalty, size)
    validation = Validation(
        penalty=penalty,
        typical_stretch=typical,
        fit=fit,
        accuracy=accuracies[penalty],
        outsiders_unnamed=_share_right(open_splices, open_paths, only_outsiders=True),
        false_seams=false_seams,
        control_words=control_words,
        found=_insertions_found(splicer, scale, penalty, window, size, searched),
    )
    bounds = stretch_bounds(path)
    terms = _terms(scores, cells.words, bounds, splicer.has_outsiders)
    works = len({run.work for run in own_runs})
    calibrator = _calibrator(
        splices + open_splices, paths[penalty] + open_paths, splicer.has_outsiders, works
    )
    authors = path[bounds[:-1]]
    probabilities = calibrator.probabilities(terms)[np.arange(len(authors)), authors]
    probabilities[(authors == NOBODY) & (not splicer.has_outsiders)] = np.nan
    nearest = stretch_means(scores, cells.words, bounds).argmax(axis=1)
    ranges = _seam_ranges(scores, cells.words, bounds, _profile_drop(splices, paths[penalty]))
    return Division(bounds, authors, nearest, probabilities, ranges), validation


def _fit_of(scores: np.ndarray, cells: Cells) -> float:
    """The mean score on the best path through the candidates alone."""
    nearest = viterbi(scores * cells.words[:, None], DEFAULT_PENALTY * cells.seam_costs)
    return float(np.average(scores[np.arange(len(scores)), nearest], weights=cells.words))


def _weakened(run: Run, scale: Scale, fit: float) -> Run:
    """The run with no more signal than the text has, as when that is of another genre."""
    if run.author == NOBODY or fit >= USUAL_FIT:
        return run
    lost = 1 - max(fit, LEAST_FIT) / USUAL_FIT
    candidates = run.scores.shape[1]
    signal = np.full(candidates, -scale.level / (candidates - 1))
    signal[run.author] = scale.level
    return run._replace(scores=run.scores - lost * signal)


def _paths(
    splices: Sequence[Splice], scale: Scale, penalty: float, searched: int
) -> list[np.ndarray]:
    return [divide(splice.scores, splice.cells, scale, penalty, searched) for splice in splices]


def _share_right(
    splices: Sequence[Splice], paths: Sequence[np.ndarray], only_outsiders: bool = False
) -> float:
    if not splices:
        return np.nan
    truth = np.concatenate([splice.truth for splice in splices])
    right = np.concatenate(paths) == truth
    return float(right[truth == NOBODY].mean() if only_outsiders else right.mean())


def _false_seams(runs: Sequence[Run], scale: Scale, penalty: float, size: int) -> tuple[Rate, int]:
    """How often a passage by one candidate is divided, and the median words of those passages."""
    divided = []
    weights = []
    works = []
    lengths = []
    for run in runs:
        length = int(np.clip(size // CELL, 1, len(run.scores)))
        count = min(len(run.scores) // length, MOST_CONTROLS)
        cells = Cells.between(np.arange(length + 1) * CELL)
        for first in np.linspace(0, len(run.scores) - length, count).astype(np.int64):
            path = divide(run.scores[first : first + length], cells, scale, penalty)
            divided.append(path.min() < path.max())
            weights.append(1 / count)
            works.append(run.work)
            lengths.append(length * CELL)
    return rate_of(np.array(divided), np.array(weights), np.array(works)), int(np.median(lengths))


def _insertions_found(
    splicer: Splicer, scale: Scale, penalty: float, window: int, size: int, searched: int
) -> dict[int, float]:
    """For each length, how often most of an inserted stretch goes to its author, and no more."""
    longest = max(len(run.scores) for runs in splicer.by_author.values() for run in runs) * CELL
    found = {}
    for words in (int(window * count) for count in INSERTED_WINDOWS):
        if words > min(size / 2, longest):
            break
        around = int(np.clip((size - words) / 2, window, max(2 * words, TYPICAL_STRETCH)))
        hits = []
        for _ in range(INSERTIONS):
            splice = splicer.insertion(words, around)
            path = divide(splice.scores, splice.cells, scale, penalty, searched)
            inserted = splice.truth != splice.truth[0]
            given = path == splice.truth[inserted][0]
            hits.append(given[inserted].mean() > 0.5 > given[~inserted].mean())
        found[words] = float(np.mean(hits))
    return found


def _terms(scores: np.ndarray, words: np.ndarray, bounds: np.ndarray, nobody: bool) -> np.ndarray:
    """Stretches × outcomes × terms for the calibrator. The last outcome is NOBODY.

    A mean score counts for more in a longer stretch, up to what a whole work can show.
    """
    sizes = np.add.reduceat(words, bounds[:-1])
    weights = (sizes / (sizes + TYPICAL_STRETCH))[:, None]
    means = np.column_stack([stretch_means(scores, words, bounds), np.zeros(len(sizes))])
    is_nobody = np.zeros_like(means)
    is_nobody[:, NOBODY] = 1 if nobody else np.nan
    return np.stack([means * weights, is_nobody * weights, is_nobody], axis=2)


def _calibrator(
    splices: Sequence[Splice], paths: Sequence[np.ndarray], nobody: bool, works: int
) -> Calibrator:
    """It learns from the stretches that were found, which were chosen for fitting someone."""
    terms = []
    truth = []
    for splice, path in zip(splices, paths, strict=True):
        bounds = stretch_bounds(path)
        terms.append(_terms(splice.scores, splice.cells.words, bounds, nobody))
        outcomes = splice.truth % terms[-1].shape[1]
        truth += [np.bincount(part).argmax() for part in np.split(outcomes, bounds[1:-1])]
    return Calibrator.fit(np.concatenate(terms), np.array(truth), np.ones(len(truth)), works)


def _profile_drop(splices: Sequence[Splice], paths: Sequence[np.ndarray]) -> float:
    """How far below its peak a seam's profile lies at the true seam, nine times in ten."""
    drops = []
    for splice, path in zip(splices, paths, strict=True):
        bounds = stretch_bounds(path)
        true_seams = stretch_bounds(splice.truth)[1:-1]
        for seam in range(1, len(bounds) - 1):
            first, found, stop = around = bounds[seam - 1 : seam + 2]
            true = true_seams[np.abs(true_seams - found).argmin()]
            if (first + found) / 2 <= true <= (found + stop) / 2:  # Otherwise the seam is false.
                profile = seam_profile(splice.scores, splice.cells.words, around)
                drops.append(profile.max() - profile[true - first])
    return float(np.quantile(drops, COVERAGE)) if len(drops) >= FEWEST_SEAMS else np.inf


def _seam_ranges(
    scores: np.ndarray, words: np.ndarray, bounds: np.ndarray, drop: float
) -> np.ndarray:
    """Profile likelihood intervals, widened by a cell since a true seam may lie inside one."""
    ranges = np.empty((len(bounds) - 2, 2), np.int64)
    for seam in range(len(ranges)):
        first, found, stop = around = bounds[seam : seam + 3]
        profile = seam_profile(scores, words, around)
        likely = np.append(first + np.flatnonzero(profile >= profile.max() - drop), found)
        ranges[seam] = max(likely.min() - 1, first), min(likely.max() + 1, stop)
    return ranges
