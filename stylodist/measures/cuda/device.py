"""The sweep's scan and the matrix's fill, on a card."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from stylodist.measures.cuda.card import Card, open_card
from stylodist.measures.cuda.tiles import Tiles
from stylodist.measures.cuda.translate import translate
from stylodist.measures.declaration import Measure, Pass
from stylodist.measures.nearest import NOBODY, Nearest
from stylodist.measures.prepared import Prepared
from stylodist.measures.search import Target, runs


@dataclass(frozen=True)
class Gpu:
    """Translated where the measures' source is at hand, and run wherever the card is."""

    functions: dict[str, str]
    card: Callable[[], Card]

    @classmethod
    def of(cls, measures: Sequence[Measure]) -> "Gpu":
        return cls({measure.name: translate(measure) for measure in measures}, open_card)

    def scan(
        self, work: Pass, blocks: Sequence[Prepared], grid: np.ndarray, targets: Sequence[Target]
    ) -> None:
        for run in runs(work, grid, targets):
            self._scan_run(work, blocks, *run)

    def _scan_run(
        self, work: Pass, blocks: Sequence[Prepared], grid: np.ndarray, targets: Sequence[Target]
    ) -> None:
        card = self.card()
        tiles, xp = Tiles(card, work, self.functions, np.dtype(np.float64)), card.xp
        with card.lock:
            for tile in tiles.between(blocks, grid):
                for measure, points, nearest in targets:
                    low, distances = tiles.finish(measure, tile, points, grid)
                    if measure.interval:
                        passed = (low <= distances.min(axis=2, keepdims=True)) | (
                            low <= distances.min(axis=1, keepdims=True)
                        )
                        unsure = xp.flatnonzero(passed & (low < distances))
                        tiles.settle(measure, tile, grid, unsure, distances)
                    rows, columns = tile.a.rows.start, tile.b.rows.start
                    nearest[0].absorb(
                        _minima(xp, distances, 2, blocks[-1].first + columns), 0, rows
                    )
                    nearest[-1].absorb(
                        _minima(xp, distances, 1, blocks[0].first + rows), 0, columns
                    )

    def fill(self, measure: Measure, mfw: int, a: Prepared, b: Prepared, out: np.ndarray) -> None:
        card, grid = self.card(), np.array([mfw])
        tiles = Tiles(card, Pass((measure,), (mfw,), mfw), self.functions, out.dtype)
        with card.lock:
            for tile in tiles.between([a] if a.token == b.token else [a, b], grid):
                apart = tile._replace(b=tile.b._replace(groups=-1 - tile.b.groups))
                distances, _ = tiles.finish(measure, apart, slice(None), grid)
                out[tile.a.rows, tile.b.rows] = card.xp.asnumpy(distances[0].astype(out.dtype))


def _minima(xp: Any, distances: Any, axis: int, first: int) -> Nearest:
    """On a tie, `argmin` gives the first."""
    least, place = xp.asnumpy(distances.min(axis=axis)), xp.asnumpy(distances.argmin(axis=axis))
    return Nearest(least, np.where(np.isfinite(least), place + first, NOBODY).astype(np.int32))
