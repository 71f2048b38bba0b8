"""Exact products of centred ranks, which is nearly all the work in Spearman's ρ."""

from collections.abc import Iterator
from math import ceil
from typing import NamedTuple

import numpy as np

from stylodist.jit import inline
from stylodist.measures.functions import linked_kernel
from stylodist.measures.ranks import Ranks
from stylodist.measures.vectors import PATCH_COLUMNS, PATCH_ROWS, add_patch

TILE_HEIGHT = 256  # A tile of float64 sums then fills half of a 1 MB cache.
TILE_WIDTH = 256
_WEIGHED_PAIRS = 32  # A run is checked for overflow after so many pairs of features, at most.


class Bands(NamedTuple):
    """Rows in bands of `PATCH_ROWS`, without the pairs of features where a whole band is 0.

    Centred ranks sum to 0, so one side's rows can be shifted at will. Shifting the words that a
    fragment lacks to 0 empties many pairs, because neighbouring fragments lack the same words.
    """

    pairs: np.ndarray  # Band × pair × row × 2.
    places: np.ndarray  # Which pair of features each is.
    cuts: np.ndarray  # Runs of pairs whose products cannot overflow 32 bits, ending with −1.


class RankProducts:
    """Tiles of products between the rows of `a` and those of `b`."""

    width = TILE_WIDTH

    def __init__(self, a: Ranks, b: Ranks) -> None:
        self.a = a.values
        self.b = b.values
        self.mfw = a.values.shape[1]
        self.tile = np.empty((1, TILE_HEIGHT, 1, TILE_WIDTH))
        narrow = a.values.dtype == np.int16  # Wider ranks go to BLAS.
        self.bands = bands_of(a.values, a.shifts, 0, self.mfw) if narrow else None

    def strip(self, left: int, right: int, rows: int) -> Iterator[tuple[int, int, np.ndarray]]:
        """(top, bottom, sums[0, row − top, 0, column − left]) down the first rows."""
        out = self.tile.reshape(TILE_HEIGHT, TILE_WIDTH)
        columns = self.b[left:right]
        panel = panel_of(columns, 0, self.mfw) if self.bands else columns.T.astype(float)
        for top in range(0, rows, TILE_HEIGHT):
            bottom = min(top + TILE_HEIGHT, rows)
            if self.bands:
                _multiply(self.bands, top // PATCH_ROWS, ceil(bottom / PATCH_ROWS), panel, out)
            else:
                out[: bottom - top, : right - left] = self.a[top:bottom].astype(float) @ panel
            yield top, bottom, self.tile


@linked_kernel
def bands_of(ranks: np.ndarray, shifts: np.ndarray, first: int, last: int) -> Bands:
    """The features first:last of the shifted rows, to multiply by other ranks at the same MFW."""
    rows, mfw = ranks.shape
    bands = (rows + PATCH_ROWS - 1) // PATCH_ROWS
    width = (last - first + 1) // 2
    room = (2**31 - 1) // mfw  # For a run's Σ |x|, since no rank exceeds the MFW.
    step = min(_WEIGHED_PAIRS, room // (4 * mfw))
    pairs = np.empty((bands, width, PATCH_ROWS, 2), np.int16)
    places = np.empty((bands, width + 1), np.uint32)
    cuts = np.full((bands, width // step + 4), -1)
    packed = pairs.reshape(bands, width, 2 * PATCH_ROWS).view(np.int32)
    shifted = np.zeros((PATCH_ROWS, 2 * width), np.int16)
    shifted_pairs = shifted.view(np.int32)
    live = np.empty(width, np.int32)
    for band in range(bands):
        live[:] = 0
        for r in range(PATCH_ROWS):
            row = min(band * PATCH_ROWS + r, rows - 1)
            source = ranks[row, first:last]
            shift = np.int16(shifts[row])
            for feature in range(len(source)):
                shifted[r, feature] = source[feature] - shift
            for pair in range(width):
                live[pair] |= shifted_pairs[r, pair]
        size = _cut_runs(shifted, live, step, room, places[band], cuts[band])
        for kept in range(size):
            for r in range(PATCH_ROWS):
                packed[band, kept, r] = shifted_pairs[r, places[band, kept]]
    return Bands(pairs, places, cuts)


@inline
def _cut_runs(
    shifted: np.ndarray,
    live: np.ndarray,
    step: int,
    room: int,
    places: np.ndarray,
    cuts: np.ndarray,
) -> int:
    """The number of a band's live pairs. Writes their places, and cuts them into runs."""
    size = 0
    runs = 0
    weight = 0
    cuts[0] = 0
    for start in range(0, len(live), step):
        stop = min(start + step, len(live))
        heaviest = np.int32(0)
        for r in range(PATCH_ROWS):
            part = shifted[r, 2 * start : 2 * stop]
            total = np.int32(0)
            for feature in range(len(part)):
                total = np.int32(total + abs(np.int32(part[feature])))
            heaviest = max(heaviest, total)
        weight += int(heaviest)
        if weight > room:
            runs += 1
            cuts[runs] = size
            weight = int(heaviest)
        for pair in range(np.uint64(start), np.uint64(stop)):
            places[np.uint64(size)] = pair
            size += int(live[pair] != 0)
    cuts[runs + 1] = size
    return size


@linked_kernel
def panel_of(ranks: np.ndarray, first: int, last: int) -> np.ndarray:
    """The features first:last of some rows, as strip × pair of features × column × 2."""
    strips = (len(ranks) + PATCH_COLUMNS - 1) // PATCH_COLUMNS
    width = (last - first + 1) // 2
    panel = np.empty((strips, width, PATCH_COLUMNS, 2), np.int16)
    packed = panel.reshape(strips, width, 2 * PATCH_COLUMNS).view(np.int32)
    line = np.zeros(2 * width, np.int16)
    line_pairs = line.view(np.int32)
    for row in range(strips * PATCH_COLUMNS):
        source = ranks[min(row, len(ranks) - 1), first:last]
        for feature in range(len(source)):
            line[feature] = source[feature]
        strip, column = divmod(row, PATCH_COLUMNS)
        for pair in range(width):
            packed[np.uint64(strip), pair, np.uint64(column)] = line_pairs[pair]
    return panel


@inline
def multiply(bands: Bands, first: int, last: int, panel: np.ndarray, out: np.ndarray) -> None:
    """Write the products of the bands first:last with a panel, summing each run in 32 bits."""
    pairs, places, cuts = bands
    for strip in range(len(panel)):
        for band in range(first, last):
            top = (band - first) * PATCH_ROWS
            left = strip * PATCH_COLUMNS
            run = 0
            while cuts[band, run + 1] >= 0:
                start = cuts[band, run]
                stop = cuts[band, run + 1]
                add_patch(pairs[band], places[band], panel[strip], start, stop, out, top, left)
                run += 1


_multiply = linked_kernel(multiply)
