"""Running sums of terms along the MFW grid: sparse rows against a dense panel of columns.

The grid's MFW values are nested prefixes, so one walk along a row's entries serves them all, and
its absent features cost nothing. The commonest terms are summed in registers (`walks.py`). For
any other, the innermost loops run over columns, which Numba vectorises.
"""

from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from stylodist.jit import CACHE_LINE, inline, kernel, variant
from stylodist.measures.declaration import Term, product, smaller
from stylodist.measures.functions import compilable, once
from stylodist.measures.repeats import Repeats
from stylodist.measures.rows import Rows, cuts_at
from stylodist.measures.walks import LOOKED_UP, PRODUCT, SMALLER, walk, walk_width

TILE_BYTES = 2**21  # Of sums, which should still be in the cache when they are finished.
TILE_ROWS = 256
SLAB_ROWS = 64  # The height of a tile whose sums are added in memory, and so must stay cached.
SLAB_ENTRIES = 48  # Of each row, at most, before all the tile's rows move on together.
SAMPLE_ROWS = 16  # From which the slabs' edges are chosen.
PANEL_BYTES = 2**25
_WALKED = {product: PRODUCT, smaller: SMALLER}

Strip = Iterator[tuple[int, int, np.ndarray]]
"""(top, bottom, sums[grid point, row − top, term, column − left]) down the first rows."""


def aligned(shape: tuple[int, ...], dtype: np.dtype) -> np.ndarray:
    """Zeros that start on a cache line, so that no vector straddles two."""
    size = int(np.prod(shape)) * dtype.itemsize
    memory = np.zeros(size + CACHE_LINE, np.uint8)
    return memory[-memory.ctypes.data % CACHE_LINE :][:size].view(dtype).reshape(shape)


class RunningSums:
    """Tiles of sums between the rows of `a` and those of `b`, in the type `dtype`.

    Given the repeats in `a`, a term is evaluated once for each of them and then only added.
    `absent(rows, columns)` gives a tile's two values for absent features, if the terms take them.
    """

    def __init__(
        self,
        terms: tuple[Term, ...],
        a: Rows,
        b: Rows,
        dtype: np.dtype,
        repeats: Repeats | None = None,
        absent: Callable[[slice, slice], Any] | None = None,
    ) -> None:
        self.a = a
        self.b = b
        self.repeats = repeats
        self.absent = absent
        self.kernels = [kernels(term) for term in terms]
        self.values = a.values.astype(dtype, copy=False)
        self.context = a.context.astype(dtype)
        self.walked = [LOOKED_UP if repeats else _WALKED.get(term) for term in terms]
        self.in_memory = None in self.walked
        if self.in_memory:
            line_bytes = int(a.grid[-1]) * dtype.itemsize
            self.width = int(np.clip(PANEL_BYTES // line_bytes // 64 * 64, 128, 256))
            edges = _slab_edges(a)
            self.slabs = cuts_at(a.cuts[:, 0], a.cuts[:, -1], a.features, edges)
            self.points = np.searchsorted(a.grid, edges)
        else:
            self.width = walk_width(dtype)
        height = TILE_BYTES // (len(a.grid) * len(terms) * self.width * dtype.itemsize)
        height = int(np.clip(height, 1, SLAB_ROWS if self.in_memory else TILE_ROWS))
        self.tile = aligned((len(a.grid), height, len(terms), self.width), dtype)
        self.table = aligned((len(terms), len(repeats.values) if repeats else 0, self.width), dtype)
        self.fills = np.zeros((2, height, self.width), dtype)

    def strip(self, left: int, right: int, rows: int) -> Strip:
        """The tiles of the first `rows` against the columns left:right, in one reused array."""
        lines, line_of = self._panel(left, right)
        places = self.a.features
        sources = [lines] * len(self.kernels)
        if self.repeats:
            features, values, places = self.repeats
            distinct = values.astype(lines.dtype), self.context[features], line_of[features]
            for each, table in zip(self.kernels, self.table, strict=True):
                each.tabulate(*distinct, lines, table)
            sources = list(self.table)
            line_of = np.arange(len(features), dtype=np.uint32)
        for top in range(0, rows, self.tile.shape[1]):
            bottom = min(top + self.tile.shape[1], rows)
            if self.absent:
                fills = self.absent(slice(top, bottom), slice(left, right))
                self.fills[:, : bottom - top, : right - left] = fills
            for t, source in enumerate(sources):
                if self.in_memory:
                    entries = self.values, places, self.context, self.slabs[top:bottom], self.points
                    self.kernels[t].add(*entries, source, line_of, self.fills, self.tile, t)
                else:
                    cuts = self.a.cuts[top:bottom]
                    walk(self.walked[t], self.values, places, cuts, source, line_of, self.tile, t)
            yield top, bottom, self.tile

    def _panel(self, left: int, right: int) -> tuple[np.ndarray, np.ndarray]:
        """Rows of `b`, transposed. Only features that they hold get a line; line 0 is empty."""
        b = self.b
        line_of = _number_lines(b.features[b.cuts[left, 0] : b.cuts[right - 1, -1]], b.grid[-1])
        lines = aligned((int(line_of.max()) + 1, self.width), self.tile.dtype)
        _transpose(b.values, b.features, b.cuts[left:right], line_of, lines)
        return lines, line_of


def _slab_edges(rows: Rows) -> np.ndarray:
    """The grid, with more edges in its long gaps, so that a slab of the panel stays cached."""
    spans = rows.cuts[:: 1 + len(rows.cuts) // SAMPLE_ROWS, [0, -1]]
    sample = np.sort(np.concatenate([rows.features[start:stop] for start, stop in spans]))
    edges = sample[len(spans) * SLAB_ENTRIES :: len(spans) * SLAB_ENTRIES].astype(np.int64)
    gaps = [(low, high) for low, high in pairwise([0, *rows.grid]) if high - low > 2 * SLAB_ENTRIES]
    return np.unique(
        np.concatenate([rows.grid, *(edges[(a < edges) & (edges < b)] for a, b in gaps)])
    )


@kernel
def _number_lines(features: np.ndarray, width: int) -> np.ndarray:
    """For each feature, its number from 1 among those given, or 0."""
    line_of = np.zeros(width, np.uint32)
    count = 0
    for feature in features:
        line_of[feature] = 1
    for feature in range(width):
        count += line_of[feature]
        line_of[feature] *= count
    return line_of


@kernel
def _transpose(
    values: np.ndarray,
    features: np.ndarray,
    cuts: np.ndarray,
    line_of: np.ndarray,
    lines: np.ndarray,
) -> None:
    for column in range(len(cuts)):
        for entry in range(np.uint64(cuts[column, 0]), np.uint64(cuts[column, -1])):
            lines[line_of[features[entry]], column] = values[entry]


class Kernels(NamedTuple):
    add: Callable[..., None]
    tabulate: Callable[..., None]


def with_all_arguments(term: Term) -> Term:
    """term(x, y, c, u, v), whichever of those a term takes."""

    def plain(x: float, y: float, c: float, u: float, v: float) -> float:
        return term(x, y)

    def in_context(x: float, y: float, c: float, u: float, v: float) -> float:
        return term(x, y, c)

    def filled(x: float, y: float, c: float, u: float, v: float) -> float:
        return term(x, y, u, v)

    return {2: plain, 3: in_context, 4: filled}[term.__code__.co_argcount]


@once
def kernels(name: str, declared: Term) -> Kernels:
    term = compilable(with_all_arguments(declared))
    in_context = declared.__code__.co_argcount == 3

    @inline
    def entry(values: Any, places: Any, context: Any, line_of: Any, place: int) -> tuple[Any, ...]:
        """An entry's value, its line of the panel, and its feature's context."""
        value = values[np.uint64(place)]
        feature = places[np.uint64(place)]
        return value, line_of[feature], context[feature] if in_context else value

    @variant(name)
    def add(
        values: np.ndarray,
        places: np.ndarray,
        context: np.ndarray,
        slabs: np.ndarray,
        points: np.ndarray,
        lines: np.ndarray,
        line_of: np.ndarray,
        fills: np.ndarray,
        out: np.ndarray,
        t: int,
    ) -> None:
        """Write out[k, r, t], the sums of term t for row r up to grid point k."""
        width = lines.shape[1]
        for slab, k in enumerate(points):
            for r in range(len(slabs)):
                if slab == 0 or points[slab - 1] != k:
                    for j in range(width):
                        out[k, r, t, j] = out[k - 1, r, t, j] if k else 0
                start = slabs[r, slab]
                end = slabs[r, slab + 1]
                rest = end - (end - start) % 4
                for first in range(start, rest, 4):  # Loads and stores are the limit: share them.
                    x0, l0, c0 = entry(values, places, context, line_of, first)
                    x1, l1, c1 = entry(values, places, context, line_of, first + 1)
                    x2, l2, c2 = entry(values, places, context, line_of, first + 2)
                    x3, l3, c3 = entry(values, places, context, line_of, first + 3)
                    for j in range(width):
                        u = fills[0, r, j]
                        v = fills[1, r, j]
                        out[k, r, t, j] = (
                            out[k, r, t, j]
                            + term(x0, lines[l0, j], c0, u, v)
                            + term(x1, lines[l1, j], c1, u, v)
                            + term(x2, lines[l2, j], c2, u, v)
                            + term(x3, lines[l3, j], c3, u, v)
                        )
                for place in range(rest, end):
                    x, line, c = entry(values, places, context, line_of, place)
                    for j in range(width):
                        out[k, r, t, j] += term(
                            x, lines[line, j], c, fills[0, r, j], fills[1, r, j]
                        )

    @variant(name)
    def tabulate(
        values: np.ndarray,
        context: np.ndarray,
        line_of: np.ndarray,
        lines: np.ndarray,
        table: np.ndarray,
    ) -> None:
        """Write each value's terms against its line of the panel."""
        for place in range(len(values)):
            x = values[place]
            c = context[place]
            line = line_of[place]
            for j in range(lines.shape[1]):
                table[place, j] = term(x, lines[line, j], c, x, x)

    return Kernels(add, tabulate)


def against_absent(term: Term, rows: Rows) -> np.ndarray:
    """term(x, 0, c) for each entry x."""
    out = np.empty((len(rows.values), 1))
    zeros = np.zeros(len(rows.values), np.uint32)
    kernels(term).tabulate(rows.values, rows.context[rows.features], zeros, np.zeros((1, 1)), out)
    return out[:, 0]
