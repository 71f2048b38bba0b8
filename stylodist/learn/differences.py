"""Is one method better than another? Paired intervals that hold for all the pairs at once.

Every method is scored on the same works, so only its differences from the others are resampled.
Works are not independent: two works by one author are each other's only right answer, and succeed
or fail together. A plain bootstrap of works misses that, and with two or three works to an author
it claims far too many differences. Two intervals that allow for it share the 5% between them, and
the narrower one is given:

- a sign-flip test that resamples each author's works together, with the largest statistic among
  the pairs as its yardstick (Westfall and Young's max-T), which needs six authors or more;
- Student's interval over works, widened for their dependence and by Bonferroni's rule, which
  can still show a glaring difference among a few authors.

Holding out the choice of setting adds an error that no spread shows. Where a method's two best
settings nearly tie, leaving a work out tips the choice to the one that is worse for that work, so
all works lose together. The interval therefore also reaches as far around the difference between
the methods' best settings overall, which has no such error but is optimistic.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri, stdtrit

from stylodist.learn.arrays import sum_rows
from stylodist.learn.tally import Choice, Tally

# The two add up to less than 5%, since authors too depend a little on each other: a work that
# attracts other authors' fragments costs all of them.
FLIP_ERROR = 0.035
STUDENT_ERROR = 0.005
FLIPS = 10_000  # They place that quantile to within half a percentage point.
DESIGN_EFFECT = 2.0  # Each work counts twice in the variance: as a query, and as a candidate.
UNSEEN_FRAGMENTS = 3  # The rule of three: so many disagreements can go unseen by chance.
_FLIP_CELLS = 2**22  # Signs drawn at a time, which bounds the memory.


class Differences(NamedTuple):
    """For each pair of methods, the first one's mean TPR less the second one's."""

    first: np.ndarray
    second: np.ndarray
    difference: np.ndarray
    low: np.ndarray
    high: np.ndarray


def paired_differences(
    tally: Tally, choices: Sequence[Choice], scored: np.ndarray, seed: int
) -> Differences:
    """The held-out differences between all pairs of methods, with simultaneous 95% intervals."""
    cells = np.flatnonzero(scored[tally.authors])
    sizes = tally.sizes[cells]
    authors = tally.authors[cells]
    shares = sizes / tally.by_author(tally.sizes)[authors]
    weights = shares / scored.sum()
    rates = np.array([tally.correct[choice.held_out[cells], cells] for choice in choices]) / sizes
    best_rates = np.array([tally.correct[choice.overall, cells] for choice in choices]) / sizes
    first, second = np.triu_indices(len(choices), k=1)
    gaps = rates[first] - rates[second]  # Pairs × cells.
    difference = gaps @ weights
    if not len(difference):
        return Differences(first, second, difference, difference, difference)

    by_author = sum_rows((gaps * shares).T, authors, tally.author_count)[scored].T
    margin = np.minimum(_sign_flip_margin(by_author, seed), _student_margin(gaps, weights))
    margin = np.maximum(margin, UNSEEN_FRAGMENTS / sizes.sum())
    optimistic = (best_rates[first] - best_rates[second]) @ weights
    low = np.minimum(difference, optimistic) - margin
    high = np.maximum(difference, optimistic) + margin
    return Differences(first, second, difference, np.maximum(low, -1), np.minimum(high, 1))


def _sign_flip_margin(by_author: np.ndarray, seed: int) -> np.ndarray:
    """Half the width of each pair's interval, from its differences as pairs × authors.

    A true difference δ is kept if |Σ (d − δ)| ≤ critical · √Σ (d − δ)², summed over the authors.
    Too few authors cannot reject any, and then the margin is infinite.
    """
    authors = by_author.shape[1]
    critical = _critical_value(by_author, seed)
    if critical**2 >= authors:
        return np.full(len(by_author), np.inf)
    return np.asarray(critical * by_author.std(axis=1) / np.sqrt(authors - critical**2))


def _critical_value(by_author: np.ndarray, seed: int) -> float:
    """How large the largest standardised difference gets when each author's sign is a coin toss."""
    random = np.random.default_rng(seed)
    norms = np.linalg.norm(by_author, axis=1, keepdims=True)
    standardised = by_author / np.where(norms > 0, norms, 1)
    step = max(1, _FLIP_CELLS // max(by_author.shape))
    largest = []
    for done in range(0, FLIPS, step):
        shape = (min(step, FLIPS - done), by_author.shape[1])
        signs = 2.0 * random.integers(2, size=shape) - 1
        largest.append(np.abs(signs @ standardised.T).max(axis=1))
    critical = np.quantile(np.concatenate(largest), 1 - FLIP_ERROR, method="higher")
    # A statistic that only equals the critical value must not pass it by rounding.
    return max(float(critical) * (1 + 1e-6), float(ndtri(1 - FLIP_ERROR / 2)))


def _student_margin(gaps: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Half the width of each pair's interval, from the spread of its differences over works.

    Half a work on which the methods wholly disagree is mixed in, so that a few works that happen
    to agree do not pass for certainty.
    """
    effective_works = 1 / weights.dot(weights)  # Kish's effective sample size.
    freedom = effective_works - 1
    residuals = weights * (gaps - (gaps @ weights)[:, None])
    variance = (residuals**2).sum(axis=1) * effective_works / freedom + 0.5 / effective_works**2
    critical = stdtrit(freedom, 1 - STUDENT_ERROR / 2 / len(gaps))
    return np.asarray(critical * np.sqrt(DESIGN_EFFECT * variance))
