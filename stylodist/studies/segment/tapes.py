"""The known works as tapes: long runs of one author's words, each held out in one fold.

A long work is a tape by itself. Poems and letters are too short to hold a window, so those of one
author and fold are joined end to end.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from stylodist.counting.fragments import Fragments
from stylodist.learn.splits import assign_folds
from stylodist.studies.layout import Layout

FOLD_RANGE = (2, 5)
FEWEST_WINDOWS = 2  # Of a text to divide, of a candidate, and of their works beside the longest.
LONG_WORK = 8  # In windows.
TRAINING_ROWS = 1200  # The default model's time is quadratic in them.
FEWEST_TRAINING_ROWS = 8  # For an author: longer rows must not leave anyone with fewer.
LONGEST_TRAINING_ROW = 4  # In windows. Longer rows cover more of the works in the same time.
PROBES = 4000  # Windows of held-out works, which overlap by half: a million words by default.


class Windows(NamedTuple):
    """Runs of words on the tapes, in order."""

    tapes: np.ndarray
    starts: np.ndarray  # Counted through all the tapes, end to end.
    stops: np.ndarray


@dataclass(frozen=True, eq=False)
class Tapes:
    spans: pd.DataFrame  # text, start, words, author, fold and tape, in the order of the tapes.
    works: np.ndarray  # How many independent works each author has.

    @classmethod
    def of(cls, layout: Layout, window: int, seed: int) -> "Tapes":
        """The tapes of all texts that have words.

        There are as many folds as a typical author has works. Each fold then takes one work from
        everybody, and nobody is judged at a disadvantage. An only work is cut across the folds.
        """
        works = layout.groups_per_author(1)
        by_work = pd.Series(layout.sizes).groupby([layout.authors, layout.groups]).sum()
        beside_longest = by_work.groupby(level=0).sum() - by_work.groupby(level=0).max()
        works = np.where(beside_longest < FEWEST_WINDOWS * window, np.minimum(works, 1), works)
        folds = int(np.clip(np.median(works[works > 0]), *FOLD_RANGE))
        texts = np.flatnonzero(layout.sizes)
        spans = pd.DataFrame(
            {
                "text": texts,
                "start": 0,
                "words": layout.sizes[texts],
                "author": layout.authors[texts],
                "fold": assign_folds(layout.authors[texts], layout.groups[texts], folds, seed),
            }
        )
        is_only_work = works[spans["author"]] == 1
        parts = [_part_of(spans[is_only_work], fold, folds) for fold in range(folds)]
        spans = pd.concat([spans[~is_only_work], *parts]).query("words > 0")
        alone = np.where(spans["words"] >= LONG_WORK * window, layout.groups[spans["text"]], -1)
        spans = spans.assign(tape=spans.groupby(["author", "fold", alone]).ngroup().to_numpy())
        return cls(spans.sort_values(["tape", "text"], ignore_index=True), works)

    @cached_property
    def table(self) -> pd.DataFrame:
        """Each tape's author, fold and words."""
        return self.spans.groupby("tape").agg({"author": "first", "fold": "first", "words": "sum"})

    @property
    def kept_share(self) -> float:
        """The share of an author's works that a fold trains on. An only work counts as all kept."""
        folds = self.table.groupby("author")["fold"].nunique()
        return float(np.where(self.works[folds.index] > 1, 1 - 1 / folds, 1).mean())

    def training(self, window: int) -> Windows:
        """Rows to learn from, evenly spaced, with about as many for each author."""
        words = self.table.groupby("author")["words"].sum()
        wanted = min(words.sum() / TRAINING_ROWS, words.min() / FEWEST_TRAINING_ROWS)
        length = int(np.clip(wanted, window, LONGEST_TRAINING_ROW * window))
        sizes = self.table["words"].to_numpy()
        counts = self._shared_out(np.maximum(sizes // length, 1), TRAINING_ROWS)
        room = np.maximum(sizes - length, 0)
        return self._windows(counts, np.zeros_like(room), room, length)

    def probes(self, window: int) -> Windows:
        """An unbroken run of overlapping windows from the middle of each tape."""
        step = window // 2
        room = np.maximum(self.table["words"].to_numpy() - window, 0)
        counts = self._shared_out(room // step + 1, PROBES)
        margins = (room - (counts - 1) * step) // 2
        return self._windows(counts, margins, margins + (counts - 1) * step, window)

    def pieces(self, starts: np.ndarray, stops: np.ndarray) -> tuple[Fragments, np.ndarray]:
        """The parts of texts that some windows consist of, and each part's window."""
        edges = np.append(0, np.cumsum(self.spans["words"]))
        firsts = np.searchsorted(edges, starts, "right") - 1
        counts = np.searchsorted(edges, stops) - firsts
        windows = np.repeat(np.arange(len(starts)), counts)
        spans = firsts[windows] + np.arange(len(windows)) - (np.cumsum(counts) - counts)[windows]
        shifts = self.spans["start"].to_numpy()[spans] - edges[spans]
        pieces = Fragments(
            texts=self.spans["text"].to_numpy()[spans],
            starts=np.maximum(starts[windows], edges[spans]) + shifts,
            stops=np.minimum(stops[windows], edges[spans + 1]) + shifts,
            length=0,
        )
        return pieces, windows

    def _shared_out(self, available: np.ndarray, budget: int) -> np.ndarray:
        """Each tape's rows. An author's share of the budget goes evenly to their tapes."""
        authors = self.table["author"].to_numpy()
        counts = available.copy()
        share = budget // len(np.unique(authors))
        for author in np.unique(authors):
            theirs = available[authors == author]
            caps = np.arange(1, share + 2)
            totals = np.minimum(theirs, caps[:, None]).sum(axis=1)
            counts[authors == author] = np.minimum(theirs, max(np.sum(totals <= share), 1))
        return counts

    def _windows(
        self, counts: np.ndarray, firsts: np.ndarray, lasts: np.ndarray, length: int
    ) -> Windows:
        """So many windows of each tape, from a first start to a last. None runs past its tape."""
        ends = np.cumsum(self.table["words"].to_numpy())
        tapes = np.repeat(np.arange(len(counts)), counts)
        within = np.concatenate(list(map(np.linspace, firsts, lasts, counts))).round()
        starts = np.append(0, ends)[tapes] + within.astype(np.int64)
        return Windows(tapes, starts, np.minimum(starts + length, ends[tapes]))


def _part_of(spans: pd.DataFrame, fold: int, folds: int) -> pd.DataFrame:
    starts = spans["words"] * fold // folds
    stops = spans["words"] * (fold + 1) // folds
    return spans.assign(start=starts, words=stops - starts, fold=fold)
