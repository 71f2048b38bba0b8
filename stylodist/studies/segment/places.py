"""A text to be divided: its words' places, its own divisions, and where a seam may fall."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from stylodist.corpus.divisions import Division
from stylodist.counting.places import Located
from stylodist.counting.tokenizers import is_unspaced
from stylodist.learn.segmentation.paths import Cells
from stylodist.learn.segmentation.splices import CELL

DIVISION_COST = 0.4  # Of the penalty: hands change between scenes far more often than within one.
CHARACTERS_PER_WORD = 1.6  # In Chinese.
OPENING_WORDS = 8
OPENING_CHARACTERS = 80
_CLOSING = r"[\"'”’»)\]」』]*"
_BREAKS = (  # Each is a better place for a seam than the one before it.
    re.compile(r"[\r\n]"),
    re.compile(rf"[.!?…]{_CLOSING}\s|[。！？]"),
    re.compile(rf"[.!?…。！？]{_CLOSING}[ \t]*[\r\n]"),
    re.compile(r"\n[ \t]*\r?\n"),
)
_OPENING_MARKS = re.compile(r"(?:(?<=\s)[^\w\s]+[ \t]?|[「『“]+)\Z")


@dataclass(frozen=True, eq=False)
class Placed:
    name: str
    number: int  # In its corpus.
    located: Located
    divisions: Sequence[Division]

    @property
    def size(self) -> int:
        return len(self.located.starts)

    @cached_property
    def pace(self) -> float:
        """Counted words to a real word. A script without spaces is counted in whole clauses."""
        if not self.size or not is_unspaced(self.located.content):
            return 1.0
        return min(1.0, CHARACTERS_PER_WORD / (self.located.stops - self.located.starts).mean())

    @cached_property
    def division_words(self) -> np.ndarray:
        """The first word of each division."""
        return np.searchsorted(self.located.stops, [d.start for d in self.divisions], "right")

    @cached_property
    def cells(self) -> Cells:
        """Cells that start at the divisions, and else at the best break in each run of words."""
        width = max(1, round(CELL * self.pace))
        merits = np.zeros(self.size + width)
        for merit, pattern in enumerate(_BREAKS, 1):
            ends = [found.end() for found in pattern.finditer(self.located.content)]
            merits[np.searchsorted(self.located.starts, ends)] = merit
        runs = merits[: self.size // width * width].reshape(-1, width)
        off_centre = np.abs(np.arange(width) - width / 2) / width
        breaks = np.arange(len(runs)) * width + (runs - off_centre).argmax(axis=1)
        edges = np.unique(np.concatenate([[0], breaks, self.division_words, [self.size]]))
        return Cells(edges, np.where(np.isin(edges[:-1], self.division_words), DIVISION_COST, 1.0))

    def snapped(self, word: int, reach: int) -> int:
        """The nearest division within reach of a word, or else the nearest edge of a cell."""
        near = self.division_words[np.abs(self.division_words - word) <= reach]
        places = near if len(near) else self.cells.edges
        return int(places[np.abs(places - word).argmin()])

    def division_at(self, word: int) -> Division | None:
        """The largest division that starts with this word."""
        numbers = np.flatnonzero(self.division_words == word)
        return self.divisions[numbers[0]] if len(numbers) else None

    def character(self, word: int) -> int:
        """Where a stretch that starts with this word starts, with its opening quotation marks."""
        if word <= 0:
            return 0
        if word >= self.size:
            return len(self.located.content)
        start = int(self.located.starts[word])
        if division := self.division_at(word):
            return min(division.start, start)
        marks = _OPENING_MARKS.search(self.located.content, self.located.stops[word - 1], start)
        return marks.start() if marks else start

    def opening(self, word: int) -> str:
        """The first few words from this one, on one line."""
        passage = self.located.passage(word, word + OPENING_WORDS)
        return " ".join(passage.split())[:OPENING_CHARACTERS]
