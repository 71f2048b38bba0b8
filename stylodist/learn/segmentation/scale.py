"""One scale for any model's scores, set by the candidates' held-out works."""

from typing import NamedTuple

import numpy as np

from stylodist.learn.arrays import sum_rows

WINDOW = 500
"""The words that are scored at once. Shorter windows lose more in accuracy than they gain in
sharpness, and the constants here are stated for this length."""
VARIANCE_POWER = 0.6
"""A score's variance within a book falls as this power of the words scored. It would be 1 if
passages were independent, but neighbouring ones share speakers and subjects."""
TYPICAL_STRETCH = 2500  # In words: where that power law is made to fit.
TYPICAL_SPREAD = 0.29  # Of windows within a novel, beside the mean score of its true author.
OUTSIDER_SHRINKAGE = 0.4  # Outsiders' mean scores come from few authors, so only this much is kept.
TINY = 1e-12


class Scale(NamedTuple):
    """It puts a candidate's own text near 1, and other people's near 0."""

    offsets: np.ndarray  # By candidate. One with a plain style attracts everybody's text.
    unit: float
    level: float  # A typical held-out work's score for its own author, in units.
    variance: float  # Of a mean score within a book, times the words that it is taken over.

    @classmethod
    def fit(
        cls,
        scores: np.ndarray,
        authors: np.ndarray,
        works: np.ndarray,
        length: int,
        outsider_means: np.ndarray | None = None,
    ) -> "Scale":
        """The scale from held-out windows of `length` words, each with its author and work.

        `outsider_means` is each candidate's mean `centred` score for other people's text.
        """
        usable = ~np.isnan(scores[np.arange(len(scores)), authors])
        scores = np.nan_to_num(centred(scores[usable]))
        _, first_rows, works = np.unique(works[usable], return_index=True, return_inverse=True)
        sizes = np.bincount(works)
        means = sum_rows(scores, works) / sizes[:, None]
        own_means = means[np.arange(len(means)), authors[usable][first_rows]]
        squares = ((scores - means[works]) ** 2).mean(axis=1).sum()
        if len(scores) > len(means):
            variance = squares / (len(scores) - len(means))
        else:  # Every work is one window, so only the differences between works can be seen.
            variance = own_means.var()
        spread = np.sqrt(variance * (length / WINDOW) ** VARIANCE_POWER) + TINY
        level = max(np.median(own_means), spread)
        unit = np.sqrt(level * spread / TYPICAL_SPREAD)  # Steadier than either is alone.
        long_run = (spread / unit) ** 2 * (WINDOW / TYPICAL_STRETCH) ** VARIANCE_POWER
        offsets = np.zeros(scores.shape[1])
        if outsider_means is not None:
            offsets = OUTSIDER_SHRINKAGE * outsider_means
        return cls(offsets, float(unit), float(level / unit), float(long_run * TYPICAL_STRETCH))

    def apply(self, scores: np.ndarray) -> np.ndarray:
        """Rows × candidates on this scale. A candidate without a score gets that of a stranger."""
        stranger = -self.level / (scores.shape[1] - 1)
        return np.asarray(np.nan_to_num((centred(scores) - self.offsets) / self.unit, nan=stranger))


def centred(scores: np.ndarray) -> np.ndarray:
    """Each row less its mean, so that a passage far from every candidate favours none."""
    return np.asarray(scores - np.nanmean(scores, axis=1, keepdims=True))
