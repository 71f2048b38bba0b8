"""Running sums of terms along the MFW grid: sparse rows against a dense panel of columns.

The grid's MFW values are nested prefixes, so one walk along a row's entries serves them all, and
its absent features cost nothing. The innermost loops run over columns, which Numba vectorises.
"""

from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

from stylodist.jit import inline, kernel
from stylodist.measures.declaration import Term
from stylodist.measures.rows import Rows
from stylodist.source import fingerprint

TILE_BYTES = 2**21  # Of sums, which should still be in the cache when they are finished.
PANEL_BYTES = 2**25
REPEATS = 4  # How often entries must recur, on average, for a table of their terms to pay.


class Repeats(NamedTuple):
    """The distinct (feature, value) pairs among some rows' entries."""

    features: np.ndarray
    values: np.ndarray
    of_entry: np.ndarray


def repeats_in(rows: Rows) -> Repeats | None:
    """Counts are small integers, so a block holds the same entries over and over."""
    levels, level = np.unique(rows.values, return_inverse=True)
    keys, of_entry = np.unique(rows.features * np.int64(len(levels)) + level, return_inverse=True)
    if REPEATS * len(keys) >= len(of_entry):
        return None
    features = (keys // len(levels)).astype(np.uint32)
    return Repeats(features, levels[keys % len(levels)], of_entry.astype(np.uint32))


def aligned(shape: tuple[int, ...], dtype: np.dtype) -> np.ndarray:
    """Zeros that start on a cache line, so that no vector straddles two."""
    size = int(np.prod(shape)) * dtype.itemsize
    memory = np.zeros(size + 64, np.uint8)
    return memory[-memory.ctypes.data % 64 :][:size].view(dtype).reshape(shape)


class RunningSums:
    """Tiles of sums between the rows of `a` and those of `b`.

    Given the repeats in `a`, a term is evaluated once for each of them and then only added.
    """

    def __init__(self, terms: tuple[Term, ...], a: Rows, b: Rows, repeats: Repeats | None) -> None:
        self.terms, self.a, self.b, self.repeats = terms, a, b, repeats
        dtype, count = a.values.dtype, len(terms)
        lines = len(repeats.values) * count if repeats else int(a.grid[-1])
        self.width = int(np.clip(PANEL_BYTES // (lines * dtype.itemsize) // 64 * 64, 128, 256))
        height = TILE_BYTES // (len(a.grid) * count * self.width * dtype.itemsize)
        height = int(np.clip(height, 1, len(a.cuts)))
        self.tile = aligned((len(a.grid), height, count, self.width), dtype)
        self.table = aligned((count, len(repeats.values) if repeats else 0, self.width), dtype)

    def strip(self, left: int, right: int, rows: int) -> Iterator[tuple[int, int, np.ndarray]]:
        """(top, bottom, sums[grid point, row − top, term, column − left]) down the first rows."""
        a, height = self.a, self.tile.shape[1]
        lines, line_of = self._panel(left, right)
        if self.repeats:
            features, values, of_entry = self.repeats
            for term, table in zip(self.terms, self.table, strict=True):
                _kernels(term).tabulate(values, line_of[features], lines, table)
            jobs = [(_looked_up, of_entry, table) for table in self.table]
        else:
            of_entry = line_of[a.features[: a.cuts[rows - 1, -1]]]
            jobs = [(term, of_entry, lines) for term in self.terms]
        for top in range(0, rows, height):
            bottom = min(top + height, rows)
            for t, (term, of_entry, source) in enumerate(jobs):
                _kernels(term).add(a.values, of_entry, a.cuts[top:bottom], source, self.tile, t)
            yield top, bottom, self.tile

    def _panel(self, left: int, right: int) -> tuple[np.ndarray, np.ndarray]:
        """Rows of `b`, transposed. Only features that they hold get a line; line 0 is empty."""
        b = self.b
        line_of = np.zeros(b.grid[-1], np.uint32)
        line_of[b.features[b.cuts[left, 0] : b.cuts[right - 1, -1]]] = 1
        held = np.flatnonzero(line_of)
        line_of[held] = np.arange(1, len(held) + 1)
        lines = aligned((len(held) + 1, self.width), b.values.dtype)
        _transpose(b.values, b.features, b.cuts[left:right], line_of, lines)
        return lines, line_of


def _looked_up(x: float, y: float) -> float:
    return y


@kernel
def _transpose(
    values: np.ndarray,
    features: np.ndarray,
    cuts: np.ndarray,
    line_of: np.ndarray,
    lines: np.ndarray,
) -> None:
    for column in range(len(cuts)):
        for entry in range(cuts[column, 0], cuts[column, -1]):
            lines[line_of[features[entry]], column] = values[entry]


class _Kernels(NamedTuple):
    add: Callable[..., None]
    tabulate: Callable[..., None]


@cache
def _kernels(term: Term) -> _Kernels:
    term, source = inline(term), fingerprint("measures")

    @kernel
    def add(
        values: np.ndarray,
        line_of: np.ndarray,
        cuts: np.ndarray,
        lines: np.ndarray,
        out: np.ndarray,
        t: int,
    ) -> None:
        _ = source  # Numba's cache key covers a closure's values, but not other files.
        width = lines.shape[1]
        for k in range(cuts.shape[1] - 1):
            for r in range(len(cuts)):
                for c in range(width):
                    out[k, r, t, c] = out[k - 1, r, t, c] if k else 0
                p, end = cuts[r, k], cuts[r, k + 1]
                while p + 4 <= end:  # Loads and stores are the limit, so share them.
                    x0, x1, x2, x3 = values[p], values[p + 1], values[p + 2], values[p + 3]
                    f0, f1, f2, f3 = line_of[p], line_of[p + 1], line_of[p + 2], line_of[p + 3]
                    for c in range(width):
                        out[k, r, t, c] = (
                            out[k, r, t, c]
                            + term(x0, lines[f0, c])
                            + term(x1, lines[f1, c])
                            + term(x2, lines[f2, c])
                            + term(x3, lines[f3, c])
                        )
                    p += 4
                for entry in range(p, end):
                    x, f = values[entry], line_of[entry]
                    for c in range(width):
                        out[k, r, t, c] += term(x, lines[f, c])

    @kernel
    def tabulate(
        values: np.ndarray, line_of: np.ndarray, lines: np.ndarray, table: np.ndarray
    ) -> None:
        _ = source
        for entry in range(len(values)):
            x, f = values[entry], line_of[entry]
            for c in range(lines.shape[1]):
                table[entry, c] = term(x, lines[f, c])

    return _Kernels(add, tabulate)
