"""How far a text lies from the known works in subject and in kind. No label is used.

Subject shows in the rarer words that two texts share. Kind (genre, register, medium) shows in the
rates of the commonest words, which move more between a novel and an essay than between authors.
"""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from stylodist.block import Counts, with_entries
from stylodist.learn.arrays import dense, sum_rows
from stylodist.learn.splits import Split

COMMON = 150  # The top features, which are mostly function words.
NEIGHBOURS = 5  # A row's kind is compared with this many of the nearest known rows.
NEAREST_SHARE = 0.25  # Of an author's other works, which a test of another subject leaves out.
LOW_COVERAGE = 0.1  # The quantile of the known rows that a foreign text is held against.
PRIOR_WORKS = 50  # With this many works, a feature's own variance counts as much as the mean one.
BLOCK_ROWS = 2048


class Remoteness(NamedTuple):
    """For each row. A known row is measured against the other works only."""

    subject: np.ndarray  # 1 − the TF-IDF cosine with the nearest work.
    kind: np.ndarray  # Mean squared z-score difference from the nearest rows, less sampling noise.


class Background(NamedTuple):
    """What texts are measured against: plain arrays, from the known rows of one family."""

    work_profiles: Any  # Groups × features: a CSR array of log counts of the rarer features.
    means: np.ndarray  # Of the common features' root frequencies.
    deviations: np.ndarray
    z_scores: np.ndarray  # Known rows × common features.
    groups: np.ndarray  # Of the known rows.
    coverage: float  # The share of a known row that is common features, where that is low.

    @classmethod
    def fit(cls, counts: Counts, groups: np.ndarray) -> "Background":
        by_work = sparse.csr_array(sum_rows(counts.matrix[:, COMMON:], groups))
        profiles = with_entries(by_work, np.log1p(by_work.data, dtype=np.float32))
        roots = _common_roots(counts)
        means = roots.mean(axis=0)
        # A few works make some features look constant, which any new text would then offend.
        works = len(np.unique(groups))
        variances = roots.var(axis=0)
        variances = (works * variances + PRIOR_WORKS * variances.mean()) / (works + PRIOR_WORKS)
        deviations = np.sqrt(variances + _sampling_variances(counts).mean())
        z_scores = (roots - means) / deviations
        coverage = np.quantile(_coverage(counts), LOW_COVERAGE)
        return cls(_unit_rows(profiles), means, deviations, z_scores, groups, float(coverage))

    def is_foreign(self, counts: Counts) -> bool:
        """Whether the rows have under half of the common features that known rows have.

        A text in another language would otherwise go to the author with the rarest words.
        """
        return bool(_coverage(counts).mean() < self.coverage / 2)

    def affinities(self) -> np.ndarray:
        """Groups × groups: how alike their subjects are."""
        weighted = self._weighted(self.work_profiles, are_known=True)
        return np.asarray((weighted @ self.work_profiles.T).toarray())

    def measure(self, counts: Counts, groups: np.ndarray | None = None) -> Remoteness:
        """The remoteness of other rows; or, given their `groups`, of the known rows themselves."""
        parts = []
        for first in range(0, len(counts.totals), BLOCK_ROWS):
            rows = slice(first, first + BLOCK_ROWS)
            block = counts.take(rows)
            own_groups = None if groups is None else groups[rows]
            parts.append((self._subject(block, own_groups), self._kind(block, own_groups)))
        return Remoteness(*map(np.concatenate, zip(*parts, strict=True)))

    def _weighted(self, profiles: Any, are_known: bool) -> Any:
        """TF-IDF rows. A known work does not count among those that hold its own words."""
        works, width = self.work_profiles.shape
        holding = np.bincount(self.work_profiles.indices, minlength=width) - int(are_known)
        rarity = np.log((works + 1 - int(are_known)) / np.maximum(holding, 1)) * (holding > 0)
        return _unit_rows(with_entries(profiles, profiles.data * rarity[profiles.indices]))

    def _subject(self, counts: Counts, groups: np.ndarray | None) -> np.ndarray:
        rare = counts.matrix[:, COMMON:]
        profiles = with_entries(rare, np.log1p(rare.data, dtype=np.float64))
        weighted = self._weighted(profiles, are_known=groups is not None)
        cosines = (weighted @ self.work_profiles.T).toarray()
        if groups is not None:
            cosines[np.arange(len(groups)), groups] = 0
        return np.asarray(1 - cosines.max(axis=1))

    def _kind(self, counts: Counts, groups: np.ndarray | None) -> np.ndarray:
        z_scores = (_common_roots(counts) - self.means) / self.deviations
        squares = (z_scores**2).sum(axis=1)[:, None] + (self.z_scores**2).sum(axis=1)
        distances = squares - 2 * z_scores @ self.z_scores.T
        if groups is not None:
            distances[groups[:, None] == self.groups] = np.nan
        nearest = np.sort(distances, axis=1)[:, :NEIGHBOURS]
        mean_nearest = np.nansum(nearest, axis=1) / np.maximum(np.isfinite(nearest).sum(axis=1), 1)
        # Otherwise a short text would be far from everything.
        noise = (1 / self.deviations**2).sum() * _sampling_variances(counts)
        return np.asarray((mean_nearest - noise) / len(self.means))


def without_nearest_subjects(
    split: Split, authors: np.ndarray, groups: np.ndarray, affinities: np.ndarray
) -> Split:
    """The split, with each tested author also losing their works nearest to the tested ones.

    An author's other works tend to share a subject, so holding out one work flatters.
    """
    left_out = []
    for author in np.unique(authors[split.test]):
        tested = np.unique(groups[split.test][authors[split.test] == author])
        others = np.unique(groups[split.training][authors[split.training] == author])
        if len(others) > 1:
            nearness = affinities[np.ix_(tested, others)].max(axis=0)
            count = max(int(NEAREST_SHARE * len(others)), 1)
            left_out.append(others[np.argsort(-nearness, kind="stable")[:count]])
    if not left_out:
        return split
    is_kept = ~np.isin(groups[split.training], np.concatenate(left_out))
    return Split(split.training[is_kept], split.test)


def _common_roots(counts: Counts) -> np.ndarray:
    common = dense(counts.matrix[:, :COMMON]).astype(np.float64)
    return np.asarray(np.sqrt(common / np.maximum(counts.totals, 1)[:, None]))


def _sampling_variances(counts: Counts) -> np.ndarray:
    """For each row, that of a root frequency: the root of a Poisson count varies by about ¼."""
    return np.asarray(1 / (4 * np.maximum(counts.totals, 1)))


def _coverage(counts: Counts) -> np.ndarray:
    return np.asarray(counts.matrix[:, :COMMON].sum(axis=1) / np.maximum(counts.totals, 1))


def _unit_rows(matrix: Any) -> Any:
    lengths = np.sqrt(with_entries(matrix, matrix.data**2) @ np.ones(matrix.shape[1]))
    return with_entries(matrix, matrix.data / np.repeat(lengths + 1e-12, np.diff(matrix.indptr)))
