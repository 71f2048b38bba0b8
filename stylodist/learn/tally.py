"""Accuracy: the optimistic `best`, the honest `held_out`, and their intervals."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from stylodist.learn.arrays import sum_rows

RESAMPLES = 2000  # They place an interval's ends to within a few percent of its width.
TIE = 1e-12  # Means of the same rates, summed in another order, are this close.


class Setting(NamedTuple):
    measure: str
    mfw: int | None
    family: str


@dataclass(frozen=True)
class Tally:
    """Right answers at one length, in cells: the fragments of one author in one group."""

    settings: Sequence[Setting]  # In the order that breaks ties.
    correct: np.ndarray  # Settings × cells.
    sizes: np.ndarray
    authors: np.ndarray
    groups: np.ndarray
    author_count: int

    def by_author(self, values: np.ndarray) -> np.ndarray:
        """Sum the last axis from cells to authors."""
        return np.asarray(sum_rows(values.T, self.authors, self.author_count).T)

    def choices(self) -> Iterator[tuple[str, np.ndarray]]:
        """Each family's settings, and then all of them."""
        families = np.array([setting.family for setting in self.settings])
        for family in dict.fromkeys(families.tolist()):
            yield family, np.flatnonzero(families == family)
        yield "all", np.arange(len(families))


class Choice(NamedTuple):
    """Settings chosen from among some, as their places in the tally."""

    overall: int  # The best mean TPR: the one to use on new texts.
    best: np.ndarray  # For each cell, its author's best setting.
    held_out: np.ndarray  # For each cell, the best setting on all other groups.


def choose(tally: Tally, among: np.ndarray, scored: np.ndarray, head_start: float = 0) -> Choice:
    """The best of some settings: overall, for each author, and without each group.

    The first of the settings may have a head start, in mean TPR.
    """
    correct = tally.correct[among]
    right = tally.by_author(correct)
    sizes = tally.by_author(tally.sizes)
    rates = np.where(scored, right / np.maximum(sizes, 1), 0)
    # Leaving a group out changes only its own authors' rates, and every setting's divisor alike.
    rest = np.maximum(sizes[tally.authors] - tally.sizes, 1)
    change = (right[:, tally.authors] - correct) / rest - rates[:, tally.authors]
    _, group = np.unique(tally.groups, return_inverse=True)
    totals = rates.sum(axis=1)
    totals[0] += head_start * scored.sum()
    without = totals[:, None] + sum_rows((change * scored[tally.authors]).T, group).T
    return Choice(
        int(among[_first_best(totals)]),
        among[_first_best(rates)[tally.authors]],
        among[_first_best(without)[group]],
    )


def author_rates(tally: Tally, chosen: np.ndarray, scored: np.ndarray) -> np.ndarray:
    """Each scored author's TPR when each cell has its own setting."""
    right = tally.by_author(tally.correct[chosen, np.arange(len(chosen))])
    return np.asarray(right[scored] / tally.by_author(tally.sizes)[scored])


def rates_without_groups(
    tally: Tally, chosen: np.ndarray, scored: np.ndarray, group_count: int
) -> np.ndarray:
    """For each group, the mean TPR on all the other groups, when each cell has its own setting."""
    correct = tally.correct[chosen, np.arange(len(chosen))]
    right = tally.by_author(correct)[tally.authors]
    sizes = tally.by_author(tally.sizes)[tally.authors]
    change = (right - correct) / np.maximum(sizes - tally.sizes, 1) - right / sizes
    changes = np.bincount(tally.groups, change * scored[tally.authors], group_count)
    return np.asarray(author_rates(tally, chosen, scored).mean() + changes / scored.sum())


def intervals(tally: Tally, chosen: np.ndarray, scored: np.ndarray, seed: int) -> np.ndarray:
    """95% intervals of the mean TPR, low and high, for each row of cells' settings in `chosen`.

    Each author's n groups are resampled, n − 1 at a time, which gives the right variance even
    for two or three works (Rao and Wu's bootstrap). Half a work all right and half a work all
    wrong are mixed in, as in Jeffreys' interval, so that a few works without an error do not
    pass for certainty.
    """
    random = np.random.default_rng(seed)
    right = tally.correct[chosen, np.arange(chosen.shape[1])].astype(np.float64)
    means = np.zeros((RESAMPLES, len(chosen)))
    cells_of_author = np.bincount(tally.authors, minlength=len(scored))
    for author in np.flatnonzero(scored & (cells_of_author > 1)):
        cells = np.flatnonzero(tally.authors == author)
        draws = random.multinomial(len(cells) - 1, np.full(len(cells), 1 / len(cells)), RESAMPLES)
        means += draws @ right[:, cells].T / (draws @ tally.sizes[cells])[:, None]
    # One tested work shows no variance, so the authors who have just one are resampled together.
    lone = np.flatnonzero((scored & (cells_of_author == 1))[tally.authors])
    if len(lone):
        draws = random.multinomial(len(lone), np.full(len(lone), 1 / len(lone)), RESAMPLES)
        means += draws @ (right[:, lone] / tally.sizes[lone]).T
    # Resampled ratios drift towards the short works' rates, so only their spread is kept.
    estimates = [author_rates(tally, cells, scored).mean() for cells in chosen]
    means = np.clip(estimates + (means - means.mean(axis=0)) / scored.sum(), 0, 1)
    weights = random.dirichlet([scored[tally.authors].sum(), 0.5, 0.5], RESAMPLES)
    return np.quantile(weights[:, :1] * means + weights[:, 1:2], [0.025, 0.975], axis=0)


def places(rates: np.ndarray) -> np.ndarray:
    """Each family's place for each author, from families × authors. Ties take the best place."""
    return np.asarray(1 + (rates[None] > rates[:, None]).sum(axis=1))


def _first_best(values: np.ndarray) -> np.ndarray:
    """The first place along the first axis that has the greatest value."""
    return np.asarray((values >= values.max(axis=0) - TIE).argmax(axis=0))
