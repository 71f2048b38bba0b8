"""Sums and distances between two blocks on a card, in tiles that fit its memory."""

from collections.abc import Iterator, Sequence
from itertools import pairwise, product
from math import ceil, isqrt
from typing import Any, NamedTuple

import numpy as np

from stylodist.measures import declaration
from stylodist.measures.cuda.card import SIDE, THREADS, Card, patch_of, source_of
from stylodist.measures.declaration import Measure, Pass
from stylodist.measures.prepared import Prepared, absent_values, sum_type, summarise
from stylodist.measures.ranks import Order, Ranks


class Piece(NamedTuple):
    """Some rows of a block, on the card."""

    rows: slice
    values: Any  # Features × rows.
    groups: Any
    summaries: dict[str, Any]


class Tile(NamedTuple):
    a: Piece
    b: Piece
    ends: Any  # How many of the pieces' features each grid point covers.
    sums: Any  # Grid points × terms × rows × columns.


class Tiles:
    """For a pass. `functions` has each of its measures' device functions, by name."""

    def __init__(self, card: Card, work: Pass, functions: dict[str, str], wanted: np.dtype) -> None:
        self.card = card
        self.xp = card.xp
        self.work = work
        self.functions = functions
        self.wanted = wanted

    def between(self, blocks: Sequence[Prepared], grid: np.ndarray) -> Iterator[Tile]:
        """Within one block, only the tiles on and above the diagonal."""
        xp = self.xp
        held = [self._resident(block) for block in blocks]
        side = self._side(len(grid), int(grid[-1]))
        parts = [
            [slice(n, min(n + side, len(b.groups))) for n in range(0, len(b.groups), side)]
            for b in blocks
        ]
        for rows, columns in product(parts[0], parts[-1]):
            if len(blocks) == 1 and rows.start > columns.start:
                continue
            both = (blocks[0], held[0], rows), (blocks[-1], held[-1], columns)
            if isinstance(blocks[0].rows, Order):
                a, b = (self._ranked(arrays, part, int(grid[0])) for _, arrays, part in both)
                ends = grid
                context = xp.zeros(int(grid[0]))
            else:
                a, b, kept = self._densified(both)
                ends = xp.asnumpy(xp.searchsorted(kept, xp.asarray(grid)))
                context = held[0]["context"][kept]
            yield Tile(a, b, xp.asarray(ends, np.int32), self.sums(a, b, ends, context))

    def sums(self, a: Piece, b: Piece, ends: np.ndarray, context: Any) -> Any:
        """Grid points × terms × rows × columns."""
        xp = self.xp
        lead = self.work.lead
        exact = lead.preparation.depends_on_mfw and not lead.preparation.from_ranks
        dtype = sum_type(lead, a.values.dtype, np.dtype(np.float64) if exact else self.wanted)
        x, y = (piece.values.astype(dtype, copy=False) for piece in (a, b))
        rows = x.shape[1]
        columns = y.shape[1]
        out = xp.empty((len(ends), len(lead.terms), rows, columns), dtype)
        if lead.terms == (declaration.product,):  # cuBLAS, a slab of features at a time.
            for k, (start, stop) in enumerate(pairwise([0, *ends.tolist()])):
                out[k, 0] = x[start:stop].T @ y[start:stop] if stop > start else 0
                if k:
                    out[k, 0] += out[k - 1, 0]
            return out
        fills = out
        if lead.absent:
            pair = absent_values(lead, a.summaries[lead.name], b.summaries[lead.name])
            fills = xp.ascontiguousarray(xp.stack(pair), dtype)
        tile = SIDE * patch_of(dtype, len(lead.terms))
        arrays = x, y, context.astype(dtype), fills, xp.asarray(ends, np.int32)
        self._kernel(lead, dtype, "sums")(
            (ceil(columns / tile), ceil(rows / tile)),
            (SIDE * SIDE,),
            (*arrays, *map(np.int32, (len(ends), rows, columns)), out),
        )
        return out

    def finish(
        self, measure: Measure, tile: Tile, points: slice, grid: np.ndarray
    ) -> tuple[Any, Any]:
        """The least and greatest distance: grid points × rows × columns. Equal but for a screen."""
        sums = tile.sums[points]
        a, b = self._summaries(measure, tile, points)
        low = self.xp.empty((len(sums), *sums.shape[2:]), np.float64)
        high = self.xp.empty_like(low) if measure.interval else low
        arrays = sums, a, b, self.xp.asarray(grid[points], np.int32), tile.a.groups, tile.b.groups
        sizes = map(np.int32, (len(sums), a.shape[1], *sums.shape[2:]))
        self._kernel(measure, sums.dtype, "finish")(
            (ceil(low.size / THREADS),),
            (THREADS,),
            (*arrays, *sizes, np.float64(np.inf), low, high),
        )
        return low, high

    def settle(self, measure: Measure, tile: Tile, grid: np.ndarray, passed: Any, out: Any) -> None:
        """Write the exact distances of the pairs at the flat places `passed`."""
        a, b = self._summaries(measure, tile, slice(None))
        arrays = tile.a.values, tile.b.values, a, b, self.xp.asarray(grid, np.int32), tile.ends
        sizes = np.int64(len(passed)), *map(np.int32, (a.shape[1], *out.shape[1:]))
        if len(passed):
            self._kernel(measure, tile.sums.dtype, "exact")(
                (ceil(len(passed) / THREADS),), (THREADS,), (*arrays, passed, *sizes, out)
            )

    def _summaries(self, measure: Measure, tile: Tile, points: slice) -> list[Any]:
        return [self.xp.ascontiguousarray(p.summaries[measure.name][points]) for p in tile[:2]]

    def _kernel(self, measure: Measure, dtype: np.dtype, name: str) -> Any:
        functions = self.functions[measure.name]
        filled = measure.absent is not None
        return self.card.kernel(source_of(functions, dtype, len(measure.terms), filled), name)

    def _side(self, points: int, width: int) -> int:
        """Rows to a piece, so that sums and distances take a third of the card, and rows less."""
        by_sums = isqrt(self.card.memory // 3 // (points * 8 * (len(self.work.lead.terms) + 4)))
        return max(1, min(by_sums, self.card.memory // 3 // (width * 8 * 8)))

    def _resident(self, block: Prepared) -> dict[str, Any]:
        def arrays() -> dict[str, np.ndarray]:
            rows = block.rows
            if isinstance(rows, Order):
                return {"groups": block.groups, "levels": rows.levels}
            narrow = rows.values.dtype == np.uint16
            return {
                "groups": block.groups,
                "values": rows.values.astype(np.uint32) if narrow else rows.values,
                "features": rows.features,
                "rows": np.repeat(
                    np.arange(len(rows.cuts), dtype=np.int32), rows.cuts[:, -1] - rows.cuts[:, 0]
                ),
                "context": rows.context,
            } | {f"summaries {name}": summaries for name, summaries in block.summaries.items()}

        return self.card.resident(block.token, arrays)

    def _densified(
        self, both: Sequence[tuple[Prepared, dict[str, Any], slice]]
    ) -> tuple[Piece, Piece, Any]:
        """Two pieces over just the features that both hold, since terms vanish on the others."""
        xp = self.xp
        width = int(both[0][0].rows.grid[-1])
        spans = [
            slice(int(b.rows.cuts[p.start, 0]), int(b.rows.cuts[p.stop - 1, -1]))
            for b, _, p in both
        ]
        holds = xp.zeros((2, width), np.bool_)
        for flags, (_, arrays, _), span in zip(holds, both, spans, strict=True):
            flags[arrays["features"][span]] = True
        kept = xp.flatnonzero(holds[0] & holds[1])
        line_of = xp.full(width, len(kept), np.int64)  # The others go to a spare last line.
        line_of[kept] = xp.arange(len(kept))
        pieces = []
        for (_, arrays, part), span in zip(both, spans, strict=True):
            values = xp.zeros((len(kept) + 1, part.stop - part.start), arrays["values"].dtype)
            places = line_of[arrays["features"][span]], arrays["rows"][span] - part.start
            values[places] = arrays["values"][span]
            summaries = {
                m.name: arrays[f"summaries {m.name}"][..., part] for m in self.work.measures
            }
            pieces.append(Piece(part, values, arrays["groups"][part], summaries))
        return pieces[0], pieces[1], kept

    def _ranked(self, arrays: dict[str, Any], part: slice, mfw: int) -> Piece:
        """A counting sort of each row's levels: a rank is (features below) − (features above)."""
        xp = self.xp
        levels = arrays["levels"][part, :mfw]
        rows = len(levels)
        height = arrays["levels"].shape[1]
        places = levels + xp.arange(rows)[:, None] * height
        tied = xp.zeros((rows, height), np.int32)
        # Not `bincount`, which overflows with millions of bins before CuPy 14.2.
        xp.add.at(tied.ravel(), places.ravel(), 1)
        values = (2 * tied.cumsum(axis=1) - tied - mfw).ravel()[places].astype(np.float64)
        ranks = Ranks(values, (values * values).sum(axis=1), levels, xp.zeros(rows))
        from_ranks = self.work.lead.preparation.from_ranks
        lines = xp.ascontiguousarray((from_ranks(ranks) if from_ranks else values).T)
        return Piece(part, lines, arrays["groups"][part], summarise(self.work, ranks, xp))
