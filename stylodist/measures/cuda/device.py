"""The sweep's scan and the matrix's fill, on a card that has first proved their kernels."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from stylodist.errors import StylodistError
from stylodist.measures.cuda.card import REMEDY, Card, open_card
from stylodist.measures.cuda.proof import matrix_fault, search_fault
from stylodist.measures.cuda.tiles import Tile, Tiles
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
        """A `Scan` on the card."""
        with self.card().in_use():
            for measure in work.measures:
                self._prove(measure, search_fault, self._scan)
            self._scan(work, blocks, grid, targets)

    def fill(self, measure: Measure, mfw: int, a: Prepared, b: Prepared, out: np.ndarray) -> None:
        """A `Fill` on the card."""
        with self.card().in_use():
            self._prove(measure, matrix_fault, self._fill)
            self._fill(measure, mfw, a, b, out)

    def _prove(self, measure: Measure, find_fault: Callable[..., str | None], job: Any) -> None:
        """Compare with the CPU once in each process, so that no worker's card goes unchecked."""
        proved = self.card().proved
        if (claim := (measure.identity, find_fault.__name__)) not in proved:
            if fault := find_fault(measure, job):
                raise StylodistError(
                    f"the GPU cannot be trusted: for {measure.name} it gives {fault}. {REMEDY}"
                )
            proved.add(claim)

    def _scan(
        self, work: Pass, blocks: Sequence[Prepared], grid: np.ndarray, targets: Sequence[Target]
    ) -> None:
        tiles = Tiles(self.card(), work, self.functions, np.dtype(np.float64))
        for run_grid, run_targets in runs(work, grid, targets):
            for tile in tiles.between(blocks, run_grid):
                top = tile.a.rows.start
                left = tile.b.rows.start
                for measure, points, nearest in run_targets:
                    distances = _distances(tiles, measure, tile, points, run_grid)
                    across = _minima(tiles.xp, distances, 2, blocks[-1].first + left)
                    down = _minima(tiles.xp, distances, 1, blocks[0].first + top)
                    nearest[0].absorb(across, first_row=top)
                    nearest[-1].absorb(down, first_row=left)

    def _fill(self, measure: Measure, mfw: int, a: Prepared, b: Prepared, out: np.ndarray) -> None:
        grid = np.array([mfw])
        tiles = Tiles(self.card(), Pass((measure,), (mfw,), mfw), self.functions, out.dtype)
        for tile in tiles.between([a] if a.token == b.token else [a, b], grid):
            # A matrix holds every pair, so the columns get groups that no row has.
            apart = tile._replace(b=tile.b._replace(groups=-1 - tile.b.groups))
            distances, _ = tiles.finish(measure, apart, slice(None), grid)
            out[tile.a.rows, tile.b.rows] = tiles.xp.asnumpy(distances[0].astype(out.dtype))


def _distances(tiles: Tiles, measure: Measure, tile: Tile, points: slice, grid: np.ndarray) -> Any:
    """A tile's distances: exact for every pair that can be a row's or a column's nearest."""
    low, high = tiles.finish(measure, tile, points, grid)
    if measure.interval:
        for_row = low <= high.min(axis=2, keepdims=True)
        for_column = low <= high.min(axis=1, keepdims=True)
        unsure = tiles.xp.flatnonzero((for_row | for_column) & (low < high))
        tiles.settle(measure, tile, grid, unsure, high)
    return high


def _minima(xp: Any, distances: Any, axis: int, first: int) -> Nearest:
    """The nearest along an axis whose places are numbered from `first`. A tie goes to the first."""
    least = xp.asnumpy(distances.min(axis=axis))
    place = xp.asnumpy(distances.argmin(axis=axis))
    return Nearest(least, np.where(np.isfinite(least), place + first, NOBODY).astype(np.int32))
