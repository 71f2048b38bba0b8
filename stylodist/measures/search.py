"""The search of one block against another, tile by tile. No distance matrix ever exists."""

from collections.abc import Callable, Iterator, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from stylodist.measures.declaration import Measure, Pass
from stylodist.measures.minima import Side, reducer
from stylodist.measures.nearest import Nearest
from stylodist.measures.prepared import Prepared, strips, sums_between

Found = dict[tuple[str, int, int], Nearest]
"""Neighbours by measure, first MFW value and first row."""


class Target(NamedTuple):
    """Where one measure's sums lie along a pass's grid, and each block's neighbours there."""

    measure: Measure
    points: slice
    nearest: list[Nearest]


Scan = Callable[[Pass, Sequence[Prepared], np.ndarray, Sequence[Target]], None]
"""Improve the targets' neighbours with all the pairs within one block, or between two."""


def search(
    rows: Sequence[Prepared], columns: Sequence[Prepared], work: Pass, scan: Scan | None = None
) -> Found:
    """For both sides of some block pairs, each row's nearest outside its own group.

    `work` may hold fewer measures than the blocks were prepared for, or, if the preparation
    depends on the MFW, fewer MFW values.
    """
    found: Found = {}
    for a, b in product(rows, columns):
        if a.first <= b.first:
            blocks = [a] if a.first == b.first else [a, b]
            for grid, targets in _runs(work, blocks, found):
                (scan or scan_on_cpu)(work, blocks, grid, targets)
    return found


def _runs(
    work: Pass, blocks: Sequence[Prepared], found: Found
) -> Iterator[tuple[np.ndarray, list[Target]]]:
    """One run along the whole grid; or, since ranks change with the MFW, one for each point."""
    nearest = {}
    for measure in work.measures:
        own = work.grid_of(measure)
        places = [(measure.name, own[0], block.first) for block in blocks]
        for place, block in zip(places, blocks, strict=True):
            if place not in found:
                found[place] = Nearest.unknown(len(own), len(block.groups))
        nearest[measure] = [found[place] for place in places]
    if work.lead.preparation.depends_on_mfw:
        for k, mfw in enumerate(work.mfw):
            at = {m: [Nearest(*(x[k : k + 1] for x in n)) for n in nearest[m]] for m in nearest}
            yield np.array([mfw]), [Target(m, slice(0, 1), at[m]) for m in nearest]
    else:
        grid = blocks[0].rows.grid
        ends = {m: np.searchsorted(grid, work.grid_of(m))[[0, -1]].tolist() for m in nearest}
        yield grid, [Target(m, slice(low, high + 1), nearest[m]) for m, (low, high) in ends.items()]


def scan_on_cpu(
    work: Pass, blocks: Sequence[Prepared], grid: np.ndarray, targets: Sequence[Target]
) -> None:
    if work.lead.preparation.depends_on_mfw:
        blocks = [block.at(work, int(grid[0])) for block in blocks]
    jobs = [
        (
            reducer(measure),
            points,
            [_side(measure, points, *x) for x in zip(blocks, nearest, strict=True)],
        )
        for measure, points, nearest in targets
    ]
    source = sums_between(work.lead, blocks[0], blocks[-1], np.dtype(np.float64))
    for left, right, count in strips(blocks, source.width):
        for top, bottom, sums in source.strip(left, right, count):
            for (offer, _), points, sides in jobs:
                offer(sums[points], grid[points], sides[0], top, bottom, sides[-1], left, right)
    if work.lead.interval:
        for (_, settle), points, sides in jobs:
            for side, other in zip(sides, reversed(sides), strict=True):
                settle(grid[points], side, other)


def _side(measure: Measure, points: slice, block: Prepared, nearest: Nearest) -> Side:
    high, neighbour = nearest
    low, rows = high, (np.empty(0), np.empty(0, np.uint32), np.empty((0, 0), np.int64))
    if measure.interval:
        low, rows = high.copy(), block.rows[:3]
    summaries = block.summaries[measure.name][points]
    return Side(block.first, block.groups, summaries, low, high, neighbour, *rows)
