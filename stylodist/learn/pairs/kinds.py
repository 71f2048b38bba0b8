"""Whether a difference in kind (genre, register, medium) could explain a case's evidence.

One author's texts of two kinds look like two authors'. Two authors' texts of a kind that the
reference lacks look like one author's. So an exclusion needs more of a difference in style the
further apart the texts are in kind, and a match needs more likeness the further both are from the
reference. All distances are in standard deviations of the reference's own passages or pairs.

The thresholds were chosen on novels, essays, news, plays and verse, in three languages.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from stylodist.learn.pairs.register import Registers

NOTABLE = 1.0  # A smaller distance explains nothing.
MARKED = 2.0  # From here on, a text is said to be of another kind.
FAR = 3.0  # From here on, the reference says nothing about a text, either way.
EXCLUSION = 1.5  # Distance in kind plus likeness of style must be under this to exclude.
LIKENESS_WEIGHT = 0.5  # To match, this much of the likeness must exceed the shared distance.
SHARED_COMMON_WORDS = 2.2  # Two texts that share more than this are more alike than an author's.
SHARED_MEASURES = 1.8  # Likewise, for the root mean product of their measures' z-scores.
# These two vary more within one kind than involvement does, so they count from further out.
GAP_ALLOWANCE = 0.7
COMMON_WORDS_ALLOWANCE = 1.0
MOST_WIDENING = 1.3  # Of the sd, for few authors. More would hide real differences of kind.

# A reference is of two kinds if its works' two clusters lie this many sd of a cluster apart. One
# normal distribution gives 2.7, a uniform one 3.5, and samples of novels up to 3.3.
BETWEEN_CLUSTERS = 4.5
FEWEST_AUTHORS = 3  # On whom pairs of the case's kinds must rest.


class Kinds(NamedTuple):
    """How one case stands to the reference's pairs."""

    remoteness: tuple[float, float]  # Of the known and of the questioned text from their like.
    gap: float  # Between the two in involvement, beside same-author pairs.
    shared: float  # How far both lie to one side in involvement.
    too_alike: bool  # Whether they share more that is unusual than one author's works do.
    likeness: float  # Of their style without register, beside different-author pairs.

    @classmethod
    def of(
        cls, registers: Registers, likeness: np.ndarray, same: np.ndarray, rows: np.ndarray
    ) -> "Kinds":
        """For the case whose pairs of passages are these rows. `same` labels the reference's."""
        one_author = np.flatnonzero(same)
        widening = _widening(registers.authors)
        involvement = registers.involvement
        own = involvement[rows].mean(axis=0)
        z_scores = registers.z_scores[rows].mean(axis=0)
        offset_sizes = np.log((registers.offsets**2).sum(axis=2) + 1e-9)
        remoteness = np.max(
            [
                abs(own),
                np.sqrt((z_scores**2).mean(axis=1)),
                _z_score(offset_sizes, rows, np.arange(len(same))) - COMMON_WORDS_ALLOWANCE,
            ],
            axis=0,
        )
        remoteness /= widening
        gap = _z_score(involvement[:, 0] - involvement[:, 1], rows, one_author)
        shared_offsets = registers.offsets.prod(axis=1).sum(axis=1)
        too_alike = (
            _z_score(shared_offsets, rows, one_author) > SHARED_COMMON_WORDS
            or z_scores.prod(axis=0).mean() > SHARED_MEASURES**2
        )
        return cls(
            remoteness=(float(remoteness[0]), float(remoteness[1])),
            gap=float(abs(gap)) / widening,
            shared=float(abs(own.mean())) / widening,
            too_alike=bool(too_alike),
            likeness=float(_z_score(likeness, rows, np.flatnonzero(~same))),
        )

    @property
    def distance(self) -> float:
        """The largest sign that the three are not of one kind."""
        return max(*self.remoteness, self.gap - GAP_ALLOWANCE)

    def could_explain(self, log_ratio: float) -> bool:
        """Whether a ratio on this side of 1 could come from the kinds alone."""
        if max(self.remoteness) >= FAR:
            return True
        if log_ratio < 0:
            return self.distance > max(NOTABLE, EXCLUSION - self.likeness)
        return self.too_alike or self.shared > max(NOTABLE, LIKENESS_WEIGHT * self.likeness)


def boundary_of_kinds(passages: pd.DataFrame) -> float | None:
    """The involvement that parts a reference's works, if they are of two kinds.

    `passages` has the columns author, work and involvement.
    """
    means = passages.groupby(["author", "work"])["involvement"].mean()
    ordered = np.sort(means.to_numpy())
    if len(ordered) < 2 * FEWEST_AUTHORS:
        return None
    cuts = range(FEWEST_AUTHORS, len(ordered) - FEWEST_AUTHORS + 1)
    scatter = [
        cut * ordered[:cut].var() + (len(ordered) - cut) * ordered[cut:].var() for cut in cuts
    ]
    cut = cuts[int(np.argmin(scatter))]  # Two-means, which is exact in one dimension.
    lower = ordered[:cut].mean()
    upper = ordered[cut:].mean()
    boundary = float(lower + upper) / 2
    within_clusters = np.sqrt(min(scatter) / (len(ordered) - 2))
    authors = means.reset_index().groupby(means.to_numpy() > boundary)["author"].nunique()
    if len(authors) < 2 or authors.min() < FEWEST_AUTHORS:  # Then it may be someone's style.
        return None
    return boundary if upper - lower > BETWEEN_CLUSTERS * within_clusters else None


def _widening(authors: int) -> float:
    """How much further a new author lies than so few suggest: the sd of Student's prediction."""
    return min(float(np.sqrt((authors + 1) / max(authors - 3, 1))), MOST_WIDENING)


def _z_score(values: np.ndarray, rows: np.ndarray, usual_rows: np.ndarray) -> np.ndarray:
    """The rows' mean, among the usual rows."""
    usual = values[usual_rows]
    return np.asarray((values[rows].mean(axis=0) - usual.mean(axis=0)) / (usual.std(axis=0) + 1e-9))
