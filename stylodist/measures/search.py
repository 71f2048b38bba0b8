"""The search of one block against another, tile by tile. No distance matrix ever exists."""

from collections.abc import Callable, Iterator, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from stylodist.measures.declaration import Measure, Pass
from stylodist.measures.minima import Side, reducer
from stylodist.measures.nearest import Nearest
from stylodist.measures.prepared import Prepared, strips, sums_between
from stylodist.measures.rank_screen import is_worth_screening, search_ranks
from stylodist.measures.turbulence_screen import search_turbulence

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
    rows: Sequence[Prepared],
    columns: Sequence[Prepared],
    work: Pass,
    scan: Scan | None = None,
    one_sided: bool = False,
) -> Found:
    """For both sides of some block pairs, each row's nearest outside its own group.

    `work` may hold fewer measures than the blocks were prepared for, or, if the preparation
    depends on the MFW, fewer MFW values. A `one_sided` search finds only the neighbours of the
    `columns`, which must be numbered after the `rows`.
    """
    found: Found = {}
    for a, b in product(rows, columns):
        if a.first > b.first:
            continue
        blocks = [a] if a.first == b.first else [a, b]
        grid = np.array(work.mfw) if work.lead.preparation.depends_on_mfw else a.rows.grid
        targets = [_target(work, m, grid, blocks, found, one_sided) for m in work.measures]
        (scan or scan_on_cpu)(work, blocks, grid, targets)
    return found


def _target(
    work: Pass,
    measure: Measure,
    grid: np.ndarray,
    blocks: Sequence[Prepared],
    found: Found,
    one_sided: bool,
) -> Target:
    """The measure's target, whose neighbours are entered in `found` if they are wanted."""
    own_grid = work.grid_of(measure)
    nearest = []
    for block in blocks:
        unknown = Nearest.unknown(len(own_grid), len(block.groups))
        if one_sided and block is not blocks[-1]:
            unknown.distance[:] = -np.inf  # No pair can beat this, so none is looked at for it.
            nearest.append(unknown)
        else:
            nearest.append(found.setdefault((measure.name, own_grid[0], block.first), unknown))
    first, last = np.searchsorted(grid, [own_grid[0], own_grid[-1]]).tolist()
    return Target(measure, slice(first, last + 1), nearest)


def runs(
    work: Pass, grid: np.ndarray, targets: Sequence[Target]
) -> Iterator[tuple[np.ndarray, Sequence[Target]]]:
    """The whole grid and its targets; or, since ranks change with the MFW, each point's."""
    if not work.lead.preparation.depends_on_mfw:
        yield grid, targets
        return
    for point in range(len(grid)):
        at_point = [
            Target(measure, slice(0, 1), [side.at(point) for side in nearest])
            for measure, _, nearest in targets
        ]
        yield grid[point : point + 1], at_point


def scan_on_cpu(
    work: Pass, blocks: Sequence[Prepared], grid: np.ndarray, targets: Sequence[Target]
) -> None:
    """The `Scan` that needs no card."""
    if work.lead.absent:
        for target in targets:
            search_turbulence(target.measure, blocks, grid, target.nearest)
    elif is_worth_screening(work, grid):
        for target in targets:
            search_ranks(blocks, grid, target.nearest)
    else:
        for run in runs(work, grid, targets):
            _scan_run(work, blocks, *run)


def _scan_run(
    work: Pass, blocks: Sequence[Prepared], grid: np.ndarray, targets: Sequence[Target]
) -> None:
    if work.lead.preparation.depends_on_mfw:
        blocks = [block.at(work, int(grid[0])) for block in blocks]
    sides = [_sides(target, blocks) for target in targets]
    reducers = [reducer(target.measure) for target in targets]
    source = sums_between(work.lead, blocks[0], blocks[-1], np.dtype(np.float64))
    for left, right, count in strips(blocks, source.width):
        for top, bottom, sums in source.strip(left, right, count):
            for (_, points, _), (a, b), (offer, _) in zip(targets, sides, reducers, strict=True):
                offer(sums[points], grid[points], a, top, bottom, b, left, right)
    if work.lead.interval:
        for (_, points, _), (a, b), (_, settle) in zip(targets, sides, reducers, strict=True):
            settle(grid[points], a, b)
            settle(grid[points], b, a)


def _sides(target: Target, blocks: Sequence[Prepared]) -> tuple[Side, Side]:
    """The sides of the rows and of the columns, which within one block are the same."""
    sides = []
    for block, (high, neighbour) in zip(blocks, target.nearest, strict=True):
        if target.measure.interval:
            low = high.copy()
            rows = block.rows.values, block.rows.features, block.rows.cuts
        else:
            low = high
            rows = np.empty(0), np.empty(0, np.uint32), np.empty((0, 0), np.int64)
        summaries = block.summaries[target.measure.name][target.points]
        sides.append(Side(block.first, block.groups, summaries, low, high, neighbour, *rows))
    return sides[0], sides[-1]
