"""Made-up collaborations, spliced from the scores of the candidates' held-out works."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from stylodist.learn.segmentation.hands import NOBODY
from stylodist.learn.segmentation.paths import Cells

CELL = 50  # In words: how finely a seam is placed.


class Run(NamedTuple):
    """A long passage by one person, scored by a model that has not seen its work."""

    scores: np.ndarray  # Cells × candidates.
    author: int  # NOBODY if the model had seen nothing of its author either.
    work: int


class Splice(NamedTuple):
    scores: np.ndarray
    truth: np.ndarray  # Each cell's author.

    @property
    def cells(self) -> Cells:
        return Cells.between(np.arange(len(self.truth) + 1) * CELL)


class Splicer:
    """It draws passages at random, with every author as likely as any other."""

    def __init__(self, runs: Sequence[Run], window: int, seed: int) -> None:
        self.by_author: dict[int, list[Run]] = {}
        for run in runs:
            self.by_author.setdefault(run.author, []).append(run)
        self.candidates = sorted(set(self.by_author) - {NOBODY})
        self.window = max(window / CELL, 1)
        self.random = np.random.default_rng(seed)

    @property
    def has_outsiders(self) -> bool:
        return NOBODY in self.by_author

    def collaboration(self, stretches: int, typical: int, outsider: bool = False) -> Splice:
        """Stretches of 0.4 to 1.6 times the typical words, of which one may be an outsider's."""
        authors = [self._candidate(NOBODY)]
        while len(authors) < stretches:
            authors.append(self._candidate(authors[-1]))
        if outsider:
            authors[self.random.integers(stretches)] = NOBODY
        sizes = typical * self.random.uniform(0.4, 1.6, stretches)
        parts = zip(authors, sizes, strict=True)
        return self._join([(self._run(author), int(size)) for author, size in parts])

    def insertion(self, words: int, around: int) -> Splice:
        """One candidate's stretch, with `around` words of another's work on either side."""
        host = self._run(self._candidate(NOBODY))
        guest = self._run(self._candidate(host.author))
        return self._join([(host, around), (guest, words), (host, around)])

    def _candidate(self, other_than: int) -> int:
        others = [author for author in self.candidates if author != other_than]
        return others[self.random.integers(len(others))]

    def _run(self, author: int) -> Run:
        runs = self.by_author[author]
        return runs[self.random.integers(len(runs))]

    def _join(self, parts: Sequence[tuple[Run, int]]) -> Splice:
        """A window across a seam scores between its two sides, in proportion to their words."""
        sizes = [int(np.clip(words // CELL, 1, len(run.scores))) for run, words in parts]
        edges = np.cumsum([0, *sizes])
        sums = np.zeros((edges[-1], parts[0][0].scores.shape[1]))
        weights = np.zeros(edges[-1])
        reach = int(self.window / 2) + 1
        for (run, _), first, stop in zip(parts, edges[:-1], edges[1:], strict=True):
            cells = np.arange(max(first - reach, 0), min(stop + reach, edges[-1]))
            depth = np.minimum(cells + 0.5 - first, stop - cells - 0.5)
            share = np.clip(depth / self.window + 0.5, 0, 1)
            shift = self.random.integers(len(run.scores) - (stop - first) + 1) - first
            sums[cells] += share[:, None] * run.scores.take(cells + shift, axis=0, mode="clip")
            weights[cells] += share
        truth = np.repeat([run.author for run, _ in parts], sizes)
        return Splice(sums / weights[:, None], truth)
