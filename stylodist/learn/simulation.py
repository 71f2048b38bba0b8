"""Attribution tried on the known works: which splits to make, and what their scores add up to."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from stylodist.learn.arrays import sum_rows
from stylodist.learn.splits import Split, apart, assign_folds, groups_per_label
from stylodist.learn.subjects import Remoteness, without_nearest_subjects

FEWEST_FOR_OUTSIDERS = 3  # When one author plays the outsider, two must be left to choose from.
PRIOR_ROWS = 30  # With this many rows, an author's own noise counts as much as the usual one.


class Design(NamedTuple):
    """The splits of a simulation."""

    other_work: list[Split]
    other_subject: list[Split]
    other_author: list[Split]

    @property
    def splits(self) -> list[Split]:
        return [*self.other_work, *self.other_subject, *self.other_author]


class Simulation(NamedTuple):
    """The known rows, in corpus order. Scores are rows × authors, and NaN where not tried."""

    authors: np.ndarray
    groups: np.ndarray
    other_work: np.ndarray  # With the row's own work left out of training.
    other_subject: np.ndarray  # With its author's works on the nearest subjects left out too.
    other_author: np.ndarray  # With all of its author's works left out.
    subject_remoteness: np.ndarray
    kind_remoteness: np.ndarray
    noise: np.ndarray
    """What each author's scores were divided by, and a disputed text's must be."""

    @classmethod
    def of(
        cls,
        design: Design,
        scores: Sequence[np.ndarray],
        authors: np.ndarray,
        groups: np.ndarray,
        remoteness: Remoteness,
    ) -> "Simulation":
        """From the scores of the design's splits, in their order."""
        by_split = iter(scores)
        tables = []
        for splits in design:
            table = np.full((len(authors), scores[0].shape[1]), np.nan, np.float32)
            for split in splits:
                table[split.test] = next(by_split)
            tables.append(table)
        other_work, other_subject, other_author = tables
        is_untried = np.isnan(other_subject).all(axis=1)
        other_subject[is_untried] = other_work[is_untried]
        noise = _relative_noise(other_work, authors)
        evened = (table / noise for table in (other_work, other_subject, other_author))
        return cls(authors, groups, *evened, *remoteness, noise)  # type: ignore[call-arg]


def by_work(
    authors: np.ndarray, groups: np.ndarray, folds: int, seed: int, values: np.ndarray | None = None
) -> list[Split]:
    """Folds of whole groups, which test a row only while its author has another work to learn from.

    Given each row's value in a held-out column, no row is tested against rows with its value.
    Empty if fewer than two authors can be tested.
    """
    count = int(authors.max()) + 1
    works = groups_per_label(authors, groups, count)
    rows = np.flatnonzero(works[authors] >= 2)
    if not len(rows):
        return []
    units = groups if values is None else values
    folds = min(folds, len(np.unique(units[rows])))
    fold_of = assign_folds(authors[rows], units[rows], folds, seed)
    splits = []
    for fold in np.unique(fold_of):
        split = apart(Split(np.arange(len(authors)), rows[fold_of == fold]), groups)
        split = apart(split, units)
        trained = np.unique(authors[split.training])
        test = split.test[np.isin(authors[split.test], trained)]
        if len(test) and len(trained) >= 2:
            splits.append(Split(split.training, test))
    tested = {author for split in splits for author in np.unique(authors[split.test]).tolist()}
    return splits if len(tested) >= 2 else []


def by_author(authors: np.ndarray, groups: np.ndarray, folds: int) -> list[Split]:
    """Folds of whole authors, who then play the outsider."""
    present, places = np.unique(authors, return_inverse=True)
    if len(present) < FEWEST_FOR_OUTSIDERS:
        return []
    everything = np.arange(len(authors))
    splits = [
        apart(Split(everything, np.flatnonzero(places % folds == fold)), groups)
        for fold in range(min(folds, len(present)))
    ]
    splits = [apart(split, authors) for split in splits]
    return [split for split in splits if len(np.unique(authors[split.training])) >= 2]


def design_of(
    authors: np.ndarray,
    groups: np.ndarray,
    affinities: np.ndarray,
    folds: int,
    seed: int,
    values: np.ndarray | None = None,
    genres: np.ndarray | None = None,
) -> Design | None:
    """The splits for these known rows, or None if there are too few works to hold any out.

    Where the rows' genres are known and vary within authors, a held-out genre is the harder test.
    """
    other_work = by_work(authors, groups, folds, seed, values)
    if not other_work:
        return None
    other_subject = [] if genres is None else by_work(authors, groups, folds, seed, genres)
    if not other_subject:
        harder = (without_nearest_subjects(s, authors, groups, affinities) for s in other_work)
        other_subject = [split for split in harder if _trains_its_authors(split, authors)]
    return Design(other_work, other_subject, by_author(authors, groups, folds))


def _relative_noise(scores: np.ndarray, authors: np.ndarray) -> np.ndarray:
    """How much each author's score varies within other authors' works, beside the mean author's.

    An author known from little text has noisier scores, which would otherwise pass for stronger
    evidence. Dividing by this is the Z-norm of speaker verification (Auckenthaler et al. 2000).
    """
    is_used = ~np.isnan(scores) & (authors[:, None] != np.arange(scores.shape[1]))
    used = np.where(is_used, scores, 0).astype(np.float64)
    rows = sum_rows(is_used.astype(np.float64), authors)
    squares = (used**2).sum(axis=0) - (sum_rows(used, authors) ** 2 / np.maximum(rows, 1)).sum(
        axis=0
    )
    freedom = np.maximum(rows - 1, 0).sum(axis=0)
    usual = squares.sum() / max(freedom.sum(), 1)
    if usual < 1e-24:
        return np.ones(scores.shape[1], np.float32)
    variances = (squares + PRIOR_ROWS * usual) / (freedom + PRIOR_ROWS)
    return np.sqrt(variances / usual).astype(np.float32)


def _trains_its_authors(split: Split, authors: np.ndarray) -> bool:
    trained = np.unique(authors[split.training])
    return len(trained) >= 2 and bool(np.isin(authors[split.test], trained).all())
