"""The search of one block against another, tile by tile. No distance matrix ever exists."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from stylodist.block import Block
from stylodist.measures.columns import Columns
from stylodist.measures.declaration import Measure, Pass
from stylodist.measures.minima import Side, reducer
from stylodist.measures.nearest import Nearest
from stylodist.measures.products import RankProducts
from stylodist.measures.ranks import Order
from stylodist.measures.rows import Rows
from stylodist.measures.sums import Repeats, RunningSums, repeats_in

Found = dict[tuple[str, int, int], Nearest]
"""Neighbours by measure, first MFW value and first row."""


class Prepared(NamedTuple):
    first: int
    groups: np.ndarray
    rows: Rows | Order
    summaries: dict[str, np.ndarray]  # By measure, unless they depend on the MFW.
    repeats: Repeats | None


def prepare(block: Block, columns: Columns, groups: np.ndarray, work: Pass) -> Prepared:
    """Do once for a block whatever all its tiles need."""
    grid = work.grid
    rows = work.preparation.prepare(block.top(grid[-1]), columns, grid)
    if isinstance(rows, Order):
        return Prepared(block.first, groups, rows, {}, None)
    made = {m.summaries: m for m in work.measures}
    shared = {function: summarise(measure, rows) for function, measure in made.items()}
    summaries = {m.name: shared[m.summaries] for m in work.measures}
    repeats = repeats_in(rows) if work.measures[0].costly else None
    return Prepared(block.first, groups, rows, summaries, repeats)


def search(rows: Sequence[Prepared], columns: Sequence[Prepared], work: Pass) -> Found:
    """For both sides of some block pairs, each row's nearest outside its own group.

    `work` may hold fewer measures than the blocks were prepared for, or, if the preparation
    depends on the MFW, fewer MFW values.
    """
    search_pair = _search_ranks if work.preparation.depends_on_mfw else _search_rows
    found: Found = {}
    for a, b in product(rows, columns):
        if a.first > b.first:
            continue
        blocks = [a] if a.first == b.first else [a, b]
        for measure, block in product(work.measures, blocks):
            grid = work.grid_of(measure)
            if (place := (measure.name, grid[0], block.first)) not in found:
                found[place] = Nearest.unknown(len(grid), len(block.groups))
        search_pair(work, blocks, found)
    return found


def summarise(measure: Measure, rows: Any) -> np.ndarray:
    """Grid points × summaries × rows."""
    parts = np.broadcast_arrays(*map(np.atleast_2d, measure.summaries(rows)))
    return np.ascontiguousarray(np.stack(parts, axis=1))


def _strips(blocks: Sequence[Prepared], width: int) -> Iterator[tuple[int, int, int]]:
    """Ranges of columns, and how many rows each must meet: in one block, half the pairs."""
    groups = blocks[-1].groups
    for left in range(0, len(groups), width):
        right = min(left + width, len(groups))
        candidates = blocks[0].groups[: right if len(blocks) == 1 else None]
        if len(blocks) == 1 or (groups[left:right] == groups[left]).all():
            # The last rows, of the last column's own group, have no pair left to find.
            outsiders = np.flatnonzero(candidates != groups[right - 1])
            candidates = candidates[: outsiders[-1] + 1 if len(outsiders) else 0]
        if len(candidates):
            yield left, right, len(candidates)


def _search_rows(work: Pass, blocks: Sequence[Prepared], found: Found) -> None:
    """One run along the grid serves every MFW value and every measure of the pass."""
    a, b = blocks[0].rows, blocks[-1].rows
    assert isinstance(a, Rows) and isinstance(b, Rows)
    searches = []
    for measure in work.measures:
        own = work.grid_of(measure)
        start = int(np.searchsorted(a.grid, own[0]))
        points = slice(start, start + len(own))
        sides = []
        for block, rows in zip(blocks, (a, b), strict=False):
            high, neighbour = found[measure.name, own[0], block.first]
            low = high.copy() if measure.interval else high
            summaries = block.summaries[measure.name][points]
            sides.append(
                Side(block.first, block.groups, summaries, low, high, neighbour, *rows[:3])
            )
        searches.append((measure, points, sides))

    running = RunningSums(work.measures[0].terms, a, b, blocks[0].repeats)
    for left, right, count in _strips(blocks, running.width):
        for top, bottom, sums in running.strip(left, right, count):
            for measure, points, sides in searches:
                reducer(measure).offer(
                    sums[points], a.grid[points], sides[0], top, bottom, sides[-1], left, right
                )
    for measure, points, sides in searches:
        if measure.interval:
            for side, other in zip(sides, reversed(sides), strict=True):
                reducer(measure).settle(a.grid[points], side, other)


def _search_ranks(work: Pass, blocks: Sequence[Prepared], found: Found) -> None:
    """Ranks change with the MFW, so each grid point needs a product of its own."""
    grid = work.grid
    unread = np.empty(0), np.empty(0, np.uint32), np.empty((0, 0), np.int64)
    for k, mfw in enumerate(grid.tolist()):
        ranks = [block.rows.ranks(mfw) for block in blocks if isinstance(block.rows, Order)]
        searches = []
        for measure in work.measures:
            sides = []
            for block, ranked in zip(blocks, ranks, strict=True):
                high, neighbour = (x[k : k + 1] for x in found[measure.name, grid[0], block.first])
                summaries = summarise(measure, ranked)
                sides.append(
                    Side(block.first, block.groups, summaries, high, high, neighbour, *unread)
                )
            searches.append((reducer(measure).offer, sides))
        products = RankProducts(ranks[0].values, ranks[-1].values)
        for left, right, count in _strips(blocks, products.width):
            for top, bottom, sums in products.strip(left, right, count):
                for offer, sides in searches:
                    offer(sums, grid[k : k + 1], sides[0], top, bottom, sides[-1], left, right)
