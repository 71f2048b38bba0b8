"""Spearman's neighbours along a grid of MFW values, for a quarter of the products.

Ranks change with the MFW, but smoothly. Between two anchors A < m ≤ B, a row's ranks r of its
first A features lie near the interpolation w = (1 − t)·a + t·b of their ranks a and b at the
anchors, where t = (m − A)/(B − A). For any two rows, over those features,

    r·r′ = (1 − t)(m/A) a·a′ + t (m/B) b·b′ + e·h′ + h·e′ − d·d′,

with the residual e = r − w, the midpoint h = (r + w)/2 and the drift
d = √(t(1 − t)AB)·(b/B − a/A).

So the products a·a′ and b·b′ serve every m in the window, and only the features from A to m are
multiplied afresh. In the last three terms, what e, h and d share with a typical row's is summed
exactly for each row, and the Cauchy–Schwarz inequality bounds the rest by its norms.

That gives an upper bound on ρ. The few pairs whose bound reaches a row's best ρ so far are
computed exactly, so the neighbours are those of the full products.
"""

from collections.abc import Sequence
from functools import partial
from math import sqrt
from typing import Any, NamedTuple

import numpy as np

from stylodist.jit import inline, kernel
from stylodist.measures.declaration import Pass
from stylodist.measures.functions import linked_kernel
from stylodist.measures.minima import list_flags, resolved
from stylodist.measures.nearest import Nearest, keep_nearer
from stylodist.measures.prepared import Prepared, strips
from stylodist.measures.products import Bands, bands_of, multiply, panel_of
from stylodist.measures.ranks import NARROW_MFW, Ranker, Ranks
from stylodist.measures.vectors import PATCH_ROWS

WIDEST_WINDOW = 1.4  # B / A. Beyond it, the bound lets too many pairs pass.
WORTHWHILE = 0.7  # Of the full products, at most, for the screen to repay its own overhead.
RECHECK_COST = 20  # One pair computed alone, in pairs of a matrix product.
MARGIN = 1e-4  # On ρ, for the rounding of the bound, which is in single precision.
NORM_MARGIN = 1.001  # The same for the norms in it.
TYPICAL_ROWS = 32  # Averaged for the typical row. Any number gives a true bound.
STORED_RANGE = 32_000  # The anchors' products are kept as 16-bit integers, rounded up.
TILE_HEIGHT = 32  # A tile of float32 sums then stays in the first-level cache.
TILE_WIDTH = 256


def window_end(grid: Sequence[int], anchor: int) -> int:
    """The point B that makes a window from the point `anchor` cheapest for each of its points."""
    start = grid[anchor]
    end = anchor + 1
    cost = grid[end]
    while end + 1 < len(grid) and grid[end + 1] <= WIDEST_WINDOW * start:
        if grid[end + 1] - start >= cost / (end - anchor):
            break
        end += 1
        cost += grid[end] - start
    return end


def screened_features(grid: Sequence[int]) -> int:
    """How many features the screen multiplies for each pair of rows, over the whole grid."""
    total = grid[0]
    anchor = 0
    while anchor + 1 < len(grid):
        end = window_end(grid, anchor)
        total += grid[anchor] + sum(mfw - grid[anchor] for mfw in grid[anchor + 1 : end + 1])
        anchor = end
    return total


def is_worth_screening(work: Pass, grid: np.ndarray) -> bool:
    """Whether the pass is a Spearman correlation, on a grid with close enough points."""
    preparation = work.lead.preparation
    if not preparation.depends_on_mfw or preparation.from_ranks or grid[-1] > NARROW_MFW:
        return False
    return bool(screened_features(grid.tolist()) < WORTHWHILE * grid.sum())


class Side(NamedTuple):
    """One block at one MFW."""

    first: int
    groups: np.ndarray
    ranks: np.ndarray
    inverse_norm: np.ndarray
    distance: np.ndarray  # To the best neighbour so far.
    neighbour: np.ndarray
    goal: np.ndarray  # The ρ that a pair's bound must reach. It and the rest are float32.
    scale: np.ndarray  # The inverse norm again.
    offset: np.ndarray  # The row's part of the three terms.
    residual: np.ndarray  # The norms of e, h and d, less the typical row's.
    midpoint: np.ndarray
    drift: np.ndarray


class Anchor(NamedTuple):
    """Products of ranks over some first features, as strip × row × column."""

    stored: np.ndarray
    unit: float  # What 1 stands for there.


class _Block:
    """A block's ranks at the current MFW and at both anchors."""

    def __init__(self, block: Prepared, nearest: Nearest, largest_mfw: int) -> None:
        self.block = block
        self.nearest = nearest
        self.ranker = Ranker(block.rows, largest_mfw)
        # Fresh memory for every MFW would cost as much as the ranking.
        size = len(block.groups) * largest_mfw
        self.start_memory, self.end_memory, self.memory = np.empty((3, size), np.int16)
        self.end = self.ranker.ranks(1, self.end_memory)  # Stands in until a window is opened.
        self.start = self.end
        self.current = self.end

    def open_window(self, mfw: int) -> None:
        """Make the last anchor the start, and rank at the next."""
        self.start_memory, self.end_memory = self.end_memory, self.start_memory
        self.start = self.end
        self.end = self.ranker.ranks(mfw, self.end_memory)

    def move_to(self, mfw: int) -> None:
        at_end = mfw == _mfw(self.end)
        self.current = self.end if at_end else self.ranker.ranks(mfw, self.memory)

    def mixture(self) -> np.ndarray:
        """The matrix that gives (e, h, d) from (r, a, b)."""
        start = _mfw(self.start)
        end = _mfw(self.end)
        t = (_mfw(self.current) - start) / (end - start)
        spread = sqrt(t * (1 - t) * start * end)
        rows = [1, t - 1, -t], [1 / 2, (1 - t) / 2, t / 2], [0, -spread / start, spread / end]
        return np.array(rows, np.float32)

    def typical(self) -> np.ndarray:
        """The mean e, h and d of some rows."""
        sample = np.s_[:: 1 + len(self.block.groups) // TYPICAL_ROWS, : _mfw(self.start)]
        all_ranks = self.current, self.start, self.end
        means = [ranks.values[sample].mean(axis=0, dtype=np.float32) for ranks in all_ranks]
        return self.mixture() @ np.array(means)

    def side(self, point: int, typical: np.ndarray | None, shifted: bool) -> Side:
        """As the `shifted` rows of a search, or as its columns. An anchor has no `typical` row."""
        ranks = self.current
        inverse_norm = 1.0 / np.where(ranks.squares > 0, np.sqrt(ranks.squares), np.inf)
        terms = np.zeros((4, len(inverse_norm)), np.float32)
        if typical is not None:
            shifts = np.array([ranks.shifts, self.start.shifts, self.end.shifts], np.float32)
            values = ranks.values, self.start.values, self.end.values
            _summarise(*values, shifts * shifted, self.mixture(), typical, terms)
        distance = self.nearest.distance[point]
        exact = ranks.values, inverse_norm, distance, self.nearest.neighbour[point]
        single = np.array([1 - distance, inverse_norm, *terms], np.float32)
        return Side(self.block.first, self.block.groups, *exact, *single)


def _mfw(ranks: Ranks) -> int:
    return ranks.values.shape[1]


def search_ranks(blocks: Sequence[Prepared], grid: np.ndarray, nearest: Sequence[Nearest]) -> None:
    """Improve the neighbours, at every MFW, with all the pairs within one block or between two."""
    points = grid.tolist()
    screen = _Screen(blocks, nearest, points)
    screen.search_window(0, 0)
    anchor = 0
    paying = True
    while anchor + 1 < len(points):
        end = window_end(points, anchor) if paying else anchor + 1
        rechecks = screen.search_window(anchor + 1, end)
        if end > anchor + 2:  # Where most pairs are nearly as good as the best, no bound helps.
            paying = rechecks * RECHECK_COST < screen.pairs * (end - anchor)
        anchor = end


class _Screen:
    """The state that passes from one window to the next."""

    def __init__(
        self, blocks: Sequence[Prepared], nearest: Sequence[Nearest], grid: list[int]
    ) -> None:
        self.grid = grid
        self.blocks = [_Block(*both, grid[-1]) for both in zip(blocks, nearest, strict=True)]
        self.strips = list(strips(blocks, TILE_WIDTH))
        self.pairs = sum((right - left) * rows for left, right, rows in self.strips)
        shape = len(self.strips), len(blocks[0].groups), TILE_WIDTH
        self.start = Anchor(np.zeros(shape, np.int16), 0.0)
        self.end = Anchor(np.zeros(shape, np.int16), 0.0)
        self.tile = np.zeros((TILE_HEIGHT, TILE_WIDTH), np.float32)

    def search_window(self, first: int, last: int) -> int:
        """Search the points up to the anchor `last`. Returns how many pairs passed the screen."""
        for block in self.blocks:
            block.open_window(self.grid[last])
        rows = self.blocks[0].end
        columns = self.blocks[-1].end
        shifted_squares = rows.squares + _mfw(rows) * rows.shifts**2
        largest = sqrt(shifted_squares.max() * columns.squares.max())
        self.end = self.end._replace(unit=max(largest, 1.0) / STORED_RANGE)
        # A window of one point shares nothing, so all its features are multiplied afresh.
        shared = self.grid[first - 1] if first < last else 0
        if shared:
            bands = bands_of(rows.values, rows.shifts, 0, shared)
            for stored, (left, right, count) in zip(self.end.stored, self.strips, strict=True):
                panel = panel_of(columns.values[left:right], 0, shared)
                _store(bands, panel, count, self.tile, 1 / self.end.unit, stored)
        rechecks = sum(self._search_point(point, shared, last) for point in range(first, last + 1))
        self.start = self.start._replace(unit=self.end.unit)
        return rechecks

    def _search_point(self, point: int, shared: int, last: int) -> int:
        mfw = self.grid[point]
        for block in self.blocks:
            block.move_to(mfw)
        typical = self.blocks[-1].typical() if point < last else None
        a = self.blocks[0].side(point, typical, shifted=True)
        if len(self.blocks) == 2:
            b = self.blocks[1].side(point, typical, shifted=False)
        elif self.blocks[0].block.rows.sparse.any():
            b = self.blocks[0].side(point, typical, shifted=False)._replace(goal=a.goal)
        else:
            b = a
        if point:  # The last point's neighbours set a high goal from the start.
            for block, side, other in zip(self.blocks, (a, b), (b, a), strict=False):
                _try_neighbours(block.nearest.neighbour[point - 1], side, other)
        weights = np.zeros(3, np.float32)
        if shared:
            t = (mfw - shared) / (self.grid[last] - shared)
            weights[0] = (1 - t) * mfw / shared * self.start.unit
            weights[1] = t * mfw / self.grid[last] * self.end.unit
        if point == last:  # These products start the next window.
            weights[2] = 1 / self.end.unit
        bands = bands_of(a.ranks, self.blocks[0].current.shifts, shared, mfw)
        rechecks = 0
        for strip, (left, right, count) in enumerate(self.strips):
            panel = panel_of(b.ranks[left:right], shared, mfw)
            anchors = self.start.stored[strip], self.end.stored[strip], weights
            rechecks += _offer(bands, panel, self.tile, *anchors, a, count, b, left, right)
        return rechecks


@partial(kernel, any_order=True)
def _summarise(
    ranks: np.ndarray,
    start: np.ndarray,
    end: np.ndarray,
    shifts: np.ndarray,
    mixture: np.ndarray,
    typical: np.ndarray,
    out: np.ndarray,
) -> None:
    """Write each row's offset and three norms, after subtracting its `shifts` from r, a and b."""
    half_of_typical = np.float32(0)  # Each row of a pair carries half of the typical rows' terms.
    for f in range(typical.shape[1]):
        half_of_typical += typical[0, f] * typical[1, f] - typical[2, f] ** 2 * np.float32(0.5)
    for row in range(len(ranks)):
        offset = residual = midpoint = drift = np.float32(0)
        for f in range(typical.shape[1]):
            r = np.float32(ranks[row, f]) - shifts[0, row]
            a = np.float32(start[row, f]) - shifts[1, row]
            b = np.float32(end[row, f]) - shifts[2, row]
            e = r + mixture[0, 1] * a + mixture[0, 2] * b - typical[0, f]
            h = mixture[1, 0] * r + mixture[1, 1] * a + mixture[1, 2] * b - typical[1, f]
            d = mixture[2, 1] * a + mixture[2, 2] * b - typical[2, f]
            offset += e * typical[1, f] + h * typical[0, f] - d * typical[2, f]
            residual += e * e
            midpoint += h * h
            drift += d * d
        out[0, row] = offset + half_of_typical
        out[1, row] = np.sqrt(residual) * NORM_MARGIN
        out[2, row] = np.sqrt(midpoint) * NORM_MARGIN
        out[3, row] = np.sqrt(drift) * NORM_MARGIN


@inline
def _keep(side: Side, row: int, neighbour: int, distance: float) -> None:
    keep_nearer(side.distance, side.neighbour, row, neighbour, distance)
    side.goal[row] = 1 - side.distance[row]


@inline
def _recheck(a: Side, row: Any, b: Side, column: int) -> None:
    """Offer a pair's exact distance to both of its rows, unless one of them has it already."""
    if a.neighbour[row] == b.first + column or b.neighbour[column] == a.first + row:
        return
    scale = a.inverse_norm[row] * b.inverse_norm[column]
    total = np.int64(0)
    if scale:
        x = a.ranks[row]
        y = b.ranks[column]
        for feature in range(len(x)):
            total += np.int64(np.int32(x[feature]) * np.int32(y[feature]))
    distance = resolved(1.0 - float(total) * scale)
    _keep(a, row, b.first + column, distance)
    _keep(b, column, a.first + row, distance)


@linked_kernel
def _try_neighbours(neighbours: np.ndarray, a: Side, b: Side) -> None:
    for row in range(len(neighbours)):
        column = neighbours[row] - b.first
        if 0 <= column < len(b.groups):
            _recheck(a, row, b, column)


@inline
def _rounded_up(value: float) -> np.int16:
    return np.int16(np.int32(np.ceil(value)))


@linked_kernel
def _store(
    bands: Bands, panel: np.ndarray, rows: int, tile: np.ndarray, scale: float, out: np.ndarray
) -> None:
    """Write the products of the first rows with a panel, in the units of an anchor."""
    for top in range(0, rows, TILE_HEIGHT):
        bottom = min(top + TILE_HEIGHT, rows)
        multiply(bands, top // PATCH_ROWS, (bottom + PATCH_ROWS - 1) // PATCH_ROWS, panel, tile)
        for r in range(bottom - top):
            line = out[top + r]
            for c in range(TILE_WIDTH):
                line[c] = _rounded_up(tile[r, c] * np.float32(scale))


@linked_kernel
def _offer(
    bands: Bands,
    panel: np.ndarray,
    tile: np.ndarray,
    start: np.ndarray,
    end: np.ndarray,
    weights: np.ndarray,
    a: Side,
    rows: int,
    b: Side,
    left: int,
    right: int,
) -> int:
    """Screen the first rows against a strip of columns. Returns how many pairs passed.

    `weights` are those of the two anchors, and the scale at which to store the sums as the next
    window's `start`, or 0.
    """
    bounds = np.empty(TILE_WIDTH, np.float32)
    flags = np.zeros(TILE_WIDTH, np.uint8)
    flag_words = flags.view(np.uint64)
    flagged = np.empty(TILE_WIDTH + 1, np.int64)
    start_weight, end_weight, store_scale = weights
    groups = b.groups[left:right]
    goals = b.goal[left:right]
    scales = b.scale[left:right]
    offsets = b.offset[left:right]
    residuals = b.residual[left:right]
    midpoints = b.midpoint[left:right]
    drifts = b.drift[left:right]
    passed = 0
    for top in range(0, rows, TILE_HEIGHT):
        bottom = min(top + TILE_HEIGHT, rows)
        multiply(bands, top // PATCH_ROWS, (bottom + PATCH_ROWS - 1) // PATCH_ROWS, panel, tile)
        for row in range(np.uint64(top), np.uint64(bottom)):
            r = row - np.uint64(top)
            group = a.groups[row]
            goal = a.goal[row]
            scale = a.scale[row]
            offset = a.offset[row]
            residual = a.residual[row]
            midpoint = a.midpoint[row]
            drift = a.drift[row]
            for c in range(len(groups)):
                total = tile[r, c] + start_weight * start[row, c] + end_weight * end[row, c]
                error = residual * midpoints[c] + midpoint * residuals[c] + drift * drifts[c]
                most = (total + error) + (offset + offsets[c])
                bounds[c] = most * (scale * scales[c]) + np.float32(MARGIN)
            for c in range(len(groups)):
                reaches = (bounds[c] >= goal) | (bounds[c] >= goals[c])
                flags[c] = reaches & (groups[c] != group)
            if store_scale:
                for c in range(len(groups)):
                    start[row, c] = _rounded_up(
                        (tile[r, c] + end_weight * end[row, c]) * store_scale
                    )
            for place in range(list_flags(flags, flag_words, flagged)):
                c = flagged[place]
                if bounds[c] >= min(a.goal[row], goals[c]):  # The row's goal may have risen.
                    passed += 1
                    _recheck(a, np.intp(row), b, left + c)
    return passed
