"""From a text's scores to its hands.

The Viterbi path proposes stretches, each by a candidate or by nobody. One author's book has weak
passages too, so the text is divided only if its scores also shift, between those stretches, by
about as much as they differ between two people. That is a likelihood ratio test for a shift of
known size (Page 1954), against the text's own mean. A change of genre or subject lowers the scores
throughout, and so does not pass it.

Scores are on the `Scale`. The constants were chosen on splices of English and Russian novels and
French plays; `benchmarks/segment.py` measures them on other authors.
"""

import numpy as np
from scipy.ndimage import uniform_filter1d

from stylodist.learn.segmentation.paths import Cells, stretch_bounds, stretch_means, viterbi
from stylodist.learn.segmentation.scale import TINY, TYPICAL_STRETCH, WINDOW, Scale

NOBODY = -1
NOBODY_SCORE = 0.37  # About what an outsider's text scores for the candidate nearest to it.
NOBODY_SHARE = 0.52  # Nor is a passage a candidate's if it scores half of their others in the text.
UPPER_QUANTILE = 0.7  # Of those others, some of which may be an outsider's themselves.
STRETCH_LEAD = 0.29  # A stretch needs this to keep its name, after the deduction below.
WHOLE_LEAD = 0.34  # An undivided text needs more, since it has had no contest with nobody.
RIVAL_WEIGHT = 0.5  # Of the rivals' spread: an outsider is close to several candidates at once.
LEVEL_RANGE = (0.5, 1.4)  # Within it, the thresholds follow the root of the text's own level.
LEAST_SHIFT = 0.43  # Of the difference between two people. A smaller shift counts against a seam.
STRETCH_COST = 2.0  # Times the log of the places where a stretch could lie, as in Schwarz's BIC.
LEAST_EVIDENCE = 6.0  # The log likelihood ratio that a second hand needs.
DIVISION_PULL = 150.0  # On a seam's profile. It draws a seam to a division some 300 words away.
DEFAULT_PENALTY = 300.0  # For a change of hand, in words of a typical lead.


def divide(
    scores: np.ndarray, cells: Cells, scale: Scale, penalty: float, searched: int | None = None
) -> np.ndarray:
    """Each cell's candidate, or NOBODY, from cells × candidates of scaled scores.

    `searched` is the number of words in which a second hand is looked for, if these cells stand
    for a text of another length. 0 says that the text is known to have several hands.
    """
    words = cells.words
    searched = cells.edges[-1] if searched is None else searched
    path = propose(scores, cells, penalty)
    if searched and second_hand_evidence(scores, words, path, scale, searched) < LEAST_EVIDENCE:
        whole = np.average(scores, axis=0, weights=words)
        return np.full(
            len(words), whole.argmax() if _leads(whole[None])[0] >= WHOLE_LEAD else NOBODY
        )
    return _centre_seams(scores, cells, path)


def propose(scores: np.ndarray, cells: Cells, penalty: float) -> np.ndarray:
    """The Viterbi path over the candidates and nobody, less the names that fit poorly.

    A first path without nobody shows how high each candidate scores in this text. One who scores
    high must do so to win a passage, from nobody and from the others alike.
    """
    words = cells.words
    penalties = penalty * cells.seam_costs
    nearest = viterbi(scores * words[:, None], penalties)
    fits = scores[np.arange(len(scores)), nearest]
    leniency = np.sqrt(np.clip(np.average(fits, weights=words), *LEVEL_RANGE))
    smoothed = uniform_filter1d(fits, max(1, round(TYPICAL_STRETCH / words.mean())))
    nobody_score = leniency * NOBODY_SCORE
    gains = np.column_stack([scores, np.full(len(scores), nobody_score)])
    for candidate in np.unique(nearest):
        level = np.quantile(smoothed[nearest == candidate], UPPER_QUANTILE)
        gains[:, candidate] -= max(NOBODY_SHARE * level - nobody_score, 0)
    path = viterbi(gains * words[:, None], penalties)
    bounds = stretch_bounds(path)
    hands = path[bounds[:-1]]
    is_unclear = _leads(stretch_means(scores, words, bounds)) < leniency * STRETCH_LEAD
    hands[is_unclear | (hands == scores.shape[1])] = NOBODY
    return np.repeat(hands, np.diff(bounds))


def second_hand_evidence(
    scores: np.ndarray, words: np.ndarray, path: np.ndarray, scale: Scale, searched: int
) -> float:
    """The log likelihood ratio that some of the path's stretches are not its main hand's."""
    candidates = scores.shape[1]
    main = np.bincount(path - NOBODY, words).argmax() + NOBODY
    baseline = np.average(scores[path == main], axis=0, weights=words[path == main])
    bounds = stretch_bounds(path)
    hands = path[bounds[:-1]]
    signatures = np.eye(candidates + 1, candidates)  # The last row, of zeros, is NOBODY's.
    directions = signatures[main] - signatures[hands]
    shifts = ((baseline - stretch_means(scores, words, bounds)) * directions).sum(axis=1)
    expected = scale.level * (directions**2).sum(axis=1)
    sizes = np.add.reduceat(words, bounds[:-1])
    ratios = sizes * scale.level * (shifts - LEAST_SHIFT * expected) / scale.variance
    return float(np.maximum(ratios - STRETCH_COST * np.log1p(searched / WINDOW), 0).sum())


def seam_profile(scores: np.ndarray, words: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    """How well a seam parts two stretches, at each edge from `bounds[0]` to `bounds[2]`.

    It is the least-squares criterion for a change between the stretches' own means, in words.
    """
    first, seam, stop = bounds
    before = np.average(scores[first:seam], axis=0, weights=words[first:seam])
    after = np.average(scores[seam:stop], axis=0, weights=words[seam:stop])
    direction = before - after
    leaning = (scores[first:stop] - (before + after) / 2) @ direction
    return np.append(0, np.cumsum(leaning * words[first:stop])) / (direction @ direction + TINY)


def _leads(means: np.ndarray) -> np.ndarray:
    """For each stretch, its top score less a part of the other scores' spread."""
    ordered = np.sort(means, axis=1)
    return np.asarray(ordered[:, -1] - RIVAL_WEIGHT * ordered[:, :-1].std(axis=1))


def _centre_seams(scores: np.ndarray, cells: Cells, path: np.ndarray) -> np.ndarray:
    """The path with each seam at its profile's peak, or at a division near it.

    Viterbi's seam lies where the scores cross, which takes words from the less distinctive hand.
    """
    bounds = stretch_bounds(path)
    hands = path[bounds[:-1]]
    for seam in range(1, len(hands)):
        inside = slice(bounds[seam - 1] + 1, bounds[seam + 1])
        profile = seam_profile(scores, cells.words, bounds[seam - 1 : seam + 2])[1:-1]
        bounds[seam] = inside.start + (profile - DIVISION_PULL * cells.seam_costs[inside]).argmax()
    return np.repeat(hands, np.diff(bounds))
