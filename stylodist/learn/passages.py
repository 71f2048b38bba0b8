"""Simulated passages: held-out scores, made to stand for a text of some size and difficulty."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from stylodist.learn.arrays import sum_rows
from stylodist.learn.simulation import Simulation

# These constants were chosen on the data that docs/performance.md names.
OUTSIDER_SPREAD = 0.3  # See `_invented_outsiders`.
OUTSIDER_SCATTER = 0.75
ENOUGH_AUTHORS = 5  # From here on, the authors who play the outsider are sample enough.
INVENTED_ROWS = 600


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


def size_of(words: int, length: int) -> float:
    """A text's size in fragments, rounded down to a power of two. It may be less than 1."""
    return float(2 ** np.floor(np.log2(max(words, 1) / length)))


def passages_of(
    simulation: Simulation, scores: np.ndarray, size: float, centre: bool = True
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
    return Passages(centred(means) if centre else means, tried[starts], weights / weights.sum())


def centred(scores: np.ndarray) -> np.ndarray:
    """Each row less its mean, since only the differences between authors mean the same anywhere."""
    is_scored = ~np.isnan(scores)
    means = np.nansum(scores, axis=1) / np.maximum(is_scored.sum(axis=1), 1)
    return np.asarray(scores - means[:, None])


def insider_passages(simulation: Simulation, size: float, difficulty: Difficulty) -> Passages:
    """Those of authors who are among the known ones."""
    return passages_of(simulation, _hardened(simulation, difficulty, size), size)


def outsider_passages(simulation: Simulation, size: float) -> Passages:
    """Those of the authors who were left out in turn, and with few authors some invented ones."""
    real = passages_of(simulation, simulation.other_author, size)
    authors = len(np.unique(simulation.authors))
    if len(real.rows) and authors >= ENOUGH_AUTHORS:
        return real
    known = passages_of(simulation, simulation.other_work, size)
    invented = _invented_outsiders(known, simulation.authors[known.rows])
    real_share = max(authors - 2, 0) / (ENOUGH_AUTHORS - 2) if len(real.rows) else 0
    return Passages(
        np.concatenate([real.scores, invented.scores]),
        np.concatenate([real.rows, invented.rows]),
        np.concatenate([real.weights * real_share, invented.weights * (1 - real_share)]),
    )


def _hardened(simulation: Simulation, difficulty: Difficulty, size: float) -> np.ndarray:
    """The rows' held-out scores at this difficulty.

    In a text shorter than a fragment, an author's lead shrinks as the root of its length.
    """
    lead_left = LEAD_LEFT[difficulty] * min(size, 1) ** 0.5
    is_alike = difficulty == Difficulty.SAME_KIND
    scores = centred(simulation.other_work if is_alike else simulation.other_subject)
    rows = np.flatnonzero(~np.isnan(scores).all(axis=1))
    authors = simulation.authors[rows]
    count = scores.shape[1]
    author_rows = np.maximum(np.bincount(authors, minlength=count), 1)
    leads = np.bincount(authors, scores[rows, authors], count) / author_rows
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
    return Passages(centred(invented), known.rows[sources], weights)
