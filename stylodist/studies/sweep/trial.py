"""The neighbours at one length, and the right answers among them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from stylodist.counting.fragments import Fragments
from stylodist.learn.tally import Setting, Tally
from stylodist.measures.declaration import Measure
from stylodist.measures.nearest import Nearest
from stylodist.studies.layout import Layout


@dataclass(frozen=True)
class Trial:
    """Every setting's neighbours for the queries: all the fragments of a length, or a sample."""

    layout: Layout  # Its groups are those that the search kept apart.
    work_groups: np.ndarray  # Of the texts. They differ from the layout's if a column is held out.
    fragments: Fragments
    queries: np.ndarray
    mfw: Sequence[int]
    nearest: dict[Measure, Nearest]

    @property
    def length(self) -> int:
        return self.fragments.length

    @property
    def sampled(self) -> bool:
        return len(self.queries) < len(self.fragments.texts)

    def grid_of(self, measure: Measure) -> Sequence[int | None]:
        return [None] if measure.whole_vocabulary else self.mfw

    @cached_property
    def neighbours(self) -> dict[Setting, np.ndarray]:
        """For each setting, each query's nearest fragment."""
        return {
            Setting(measure.name, mfw, measure.family): row
            for measure, nearest in self.nearest.items()
            for mfw, row in zip(self.grid_of(measure), nearest.neighbour, strict=True)
        }

    @cached_property
    def authors(self) -> np.ndarray:
        """Of all the fragments."""
        return np.asarray(self.layout.authors[self.fragments.texts])

    @cached_property
    def scored(self) -> np.ndarray:
        """For each author, whether a right answer is possible."""
        return self.layout.scored(self.length)

    @cached_property
    def _fragment_cells(self) -> np.ndarray:
        """For each fragment, a number for its group and author that is the same at every length."""
        groups = self.work_groups[self.fragments.texts].astype(np.int64)
        return np.asarray(groups * len(self.layout.names) + self.authors)

    @cached_property
    def cell_ids(self) -> np.ndarray:
        """Those numbers for the tally's cells, ascending."""
        return np.unique(self._fragment_cells[self.queries])

    @cached_property
    def cells(self) -> np.ndarray:
        """Each query's cell in the tally."""
        return np.searchsorted(self.cell_ids, self._fragment_cells[self.queries])

    @cached_property
    def counts(self) -> Tally:
        """The queries, and the right answers among them."""
        settings = sorted(self.neighbours, key=lambda setting: setting.mfw or np.inf)
        sizes = np.bincount(self.cells)
        truth = self.authors[self.queries]
        correct = np.empty((len(settings), len(sizes)), np.int64)
        for row, setting in zip(correct, settings, strict=True):
            right = self.authors[self.neighbours[setting]] == truth
            row[:] = np.bincount(self.cells[right], minlength=len(sizes))
        groups, authors = np.divmod(self.cell_ids, len(self.layout.names))
        return Tally(settings, correct, sizes, authors, groups, len(self.layout.names))

    @cached_property
    def tally(self) -> Tally:
        """The counts, with each work's sample scaled up to all its fragments.

        A sample takes as many from a short work as from a long one. Scaled so, its rates estimate
        those of the full search, and its noise is part of the spread between works.
        """
        if not self.sampled:
            return self.counts
        ids, sizes = np.unique(self._fragment_cells, return_counts=True)
        sizes = sizes[np.searchsorted(ids, self.cell_ids)]
        correct = self.counts.correct * sizes / self.counts.sizes
        return replace(self.counts, correct=correct, sizes=sizes)

    @cached_property
    def chance(self) -> float:
        """The mean TPR of guessing among the authors who have a fragment that could be matched."""
        groups = self.layout.groups[self.fragments.texts]
        group_counts = self.layout.groups_per_author(self.length)
        present, firsts = np.unique(self.authors, return_index=True)
        confined = firsts[group_counts[present] == 1]  # No candidates within their only group.
        absent = np.bincount(groups[confined], minlength=groups.max() + 1)
        guesses = np.bincount(self.authors, 1 / np.maximum(len(present) - absent[groups], 1))
        scored = np.flatnonzero(self.scored)
        return float(np.mean(guesses[scored] / np.bincount(self.authors)[scored]))
