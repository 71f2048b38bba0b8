"""The quick check for more than one hand, which `attribute` makes of every long text."""

from typing import NamedTuple

import numpy as np

from stylodist.learn.segmentation.hands import DEFAULT_PENALTY, NOBODY, divide
from stylodist.learn.segmentation.paths import Cells, interpolate, stretch_bounds
from stylodist.learn.segmentation.scale import Scale

CELLS_PER_WINDOW = 8  # Seams are placed this finely between the windows' centres.
FEWEST_WINDOWS = 2  # A text must be as long as this many, end to end.
LEAST_SHARE = 0.1  # A smaller part, such as a preface or a quotation, leaves the text its author's.
LEAST_UNNAMED_SHARE = 0.2  # A part by nobody may be only a change of genre, so it must be larger.


class HandFinder(NamedTuple):
    scale: Scale
    length: int  # Of the windows, in words.

    @classmethod
    def fit(
        cls, scores: np.ndarray, authors: np.ndarray, works: np.ndarray, length: int
    ) -> "HandFinder":
        """The finder from held-out fragments × candidates, with each fragment's author and work."""
        return cls(Scale.fit(scores, authors, works, length), length)

    def shares(
        self, scores: np.ndarray, starts: np.ndarray, stops: np.ndarray
    ) -> np.ndarray | None:
        """Each candidate's share of a mixed text, or None if it shows one hand or is too short.

        `scores` is the text's windows × candidates, in order, with each window's first word and
        its end. What the shares lack of 1 is the part that fits nobody.
        """
        size = int(stops[-1])
        if size < FEWEST_WINDOWS * self.length:
            return None
        count = CELLS_PER_WINDOW * size // self.length
        cells = Cells.between(np.unique(np.linspace(0, size, count + 1).astype(np.int64)))
        scaled = interpolate(self.scale.apply(scores), (starts + stops) / 2, cells.centres)
        path = divide(scaled, cells, self.scale, DEFAULT_PENALTY)
        # A window across a seam fits neither hand, so a short stretch by nobody proves nothing.
        bounds = stretch_bounds(path)
        is_short = np.diff(cells.edges[bounds]) < FEWEST_WINDOWS * self.length
        blurred = (path == NOBODY) & np.repeat(is_short, np.diff(bounds))
        hands = np.unique(path[path != NOBODY])
        if not len(hands):
            return None
        path[blurred] = hands[scaled[blurred][:, hands].argmax(axis=1)]
        named = path != NOBODY
        shares = np.bincount(path[named], cells.words[named], scores.shape[1]) / size
        large = np.count_nonzero(shares >= LEAST_SHARE)
        if large > 1 or (large == 1 and 1 - shares.sum() >= LEAST_UNNAMED_SHARE):
            return shares
        return None
