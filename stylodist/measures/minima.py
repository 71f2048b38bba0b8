"""From a tile of sums to the nearest neighbours of both its rows and its columns.

A vectorised loop finishes each sum and flags the few pairs that could beat a neighbour.
A screened measure gives an interval, not a distance: a row keeps its best interval, and pays
for exact distances only when two intervals overlap, and once at the end.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from stylodist.jit import inline, variant
from stylodist.measures.declaration import Finish, Measure, PairFunction, Term
from stylodist.measures.functions import compilable, once

# Below this a distance is rounding error, which must not decide between identical rows.
ZERO = 1e-12


class Side(NamedTuple):
    """One block's part in a search. Arrays are indexed by grid point first and by row last."""

    first: int
    groups: np.ndarray
    summaries: np.ndarray
    low: np.ndarray  # The distance of the best neighbour lies in low..high.
    high: np.ndarray
    neighbour: np.ndarray
    values: np.ndarray  # The sparse rows, which only a screened measure reads.
    features: np.ndarray
    cuts: np.ndarray


class Reducer(NamedTuple):
    offer: Callable[..., None]
    """(sums, grid, side, first row, end of rows, other side, first column, end of columns)"""
    settle: Callable[..., None]
    """(grid, side, other side): replace the side's remaining intervals by exact distances."""


def reducer(measure: Measure) -> Reducer:
    return _reducer(measure.terms, measure.finish, measure.interval)


@inline
def resolved(distance: float) -> float:
    return distance if distance > ZERO else 0.0


@inline
def _common(k: int, a: Side, row: int, b: Side, column: int, scratch: np.ndarray) -> int:
    """Put the rescaled values of the features that both rows hold in scratch[1] and scratch[2]."""
    own = slice(a.cuts[row, 0], a.cuts[row, k + 1])
    theirs = slice(b.cuts[column, 0], b.cuts[column, k + 1])
    features, values = b.features[theirs], b.values[theirs]
    for entry in range(len(features)):
        scratch[0, features[entry]] = values[entry]
    features, values, found = a.features[own], a.values[own], np.uint64(0)
    for entry in range(len(features)):
        y = scratch[0, features[entry]]
        scratch[1, found], scratch[2, found] = values[entry], y
        found += np.uint64(y > 0)
    for feature in b.features[theirs]:
        scratch[0, feature] = 0
    return int(found)


@inline
def _overlaps(side: Side, k: int, row: int, low: float, high: float) -> bool:
    """Whether only exact distances can choose between this interval and the row's best."""
    inexact = low < high or side.low[k, row] < side.high[k, row]
    return bool(inexact and low <= side.high[k, row] and side.low[k, row] <= high)


@inline
def _keep(side: Side, k: int, row: int, neighbour: int, low: float, high: float) -> None:
    best = side.high[k, row]
    if high < best or (high == best and neighbour < side.neighbour[k, row]):
        side.low[k, row], side.high[k, row], side.neighbour[k, row] = low, high, neighbour


@once
def _reducer(
    name: str, terms: tuple[Term, ...], finish: Finish, interval: PairFunction | None
) -> Reducer:
    screened = interval is not None
    first, second = (compilable(term if screened else _unused) for term in (terms[0], terms[-1]))
    finish, bounds = compilable(finish), compilable(interval or _unused)

    @inline
    def exact(m: int, k: int, a: Side, row: int, b: Side, column: int, work: np.ndarray) -> float:
        found = _common(k, a, row, b, column, work)
        xs, ys, own, theirs = work[1], work[2], a.summaries[k, 0, row], b.summaries[k, 0, column]
        for i in range(found):
            x, y = xs[i] * own, ys[i] * theirs
            xs[i], ys[i] = first(x, y), second(x, y)
        s0 = s1 = 0.0
        for i in range(found):
            s0 += xs[i]
            s1 += ys[i]
        return resolved(finish((s0, s1), (1.0, 0.0, 0.0), (1.0, 0.0, 0.0), m))

    @inline
    def settle_row(m: int, k: int, a: Side, row: int, b: Side, work: np.ndarray) -> None:
        if a.low[k, row] < a.high[k, row]:
            column = a.neighbour[k, row] - b.first
            a.low[k, row] = a.high[k, row] = exact(m, k, a, row, b, column, work)

    @variant(name)
    def offer(
        sums: np.ndarray,
        grid: np.ndarray,
        a: Side,
        top: int,
        bottom: int,
        b: Side,
        left: int,
        right: int,
    ) -> None:
        flags = np.zeros(sums.shape[3], np.uint8)
        eights, flagged = flags.view(np.uint64), np.empty(len(flags) + 1, np.int64)
        work = np.zeros((3, grid[-1] + 1 if screened else 0))
        groups, shift = b.groups[left:right], np.uint64(left)
        for k, m in enumerate(grid):
            bests = b.high[k, left:right]
            for row in range(top, bottom):
                own, best, group = a.summaries[k, :, row], a.high[k, row], a.groups[row]
                line = sums[k, row - top]
                for c in range(right - left):
                    low = finish(line[:, c], own, b.summaries[k, :, shift + np.uint64(c)], m)
                    flags[c] = (low - ZERO <= max(best, bests[c])) & (groups[c] != group)
                for c in flagged[: _list_flags(flags, eights, flagged)]:
                    column = left + c
                    s, theirs = line[:, c], b.summaries[k, :, column]
                    if screened:
                        low, high = bounds(s, own, theirs, m)
                        if _overlaps(a, k, row, low, high) or _overlaps(b, k, column, low, high):
                            low = high = exact(m, k, a, row, b, column, work)
                            if _overlaps(a, k, row, low, high):
                                settle_row(m, k, a, row, b, work)
                            if _overlaps(b, k, column, low, high):
                                settle_row(m, k, b, column, a, work)
                    else:
                        low = high = resolved(finish(s, own, theirs, m))
                    _keep(a, k, row, b.first + column, low, high)
                    _keep(b, k, column, a.first + row, low, high)

    @variant(name)
    def settle(grid: np.ndarray, a: Side, b: Side) -> None:
        work = np.zeros((3, grid[-1] + 1))
        for row in range(len(a.groups)):
            for k, m in enumerate(grid):
                settle_row(m, k, a, row, b, work)

    return Reducer(offer, settle)


@inline
def _list_flags(flags: np.ndarray, eights: np.ndarray, places: np.ndarray) -> int:
    """Write the places of the few set flags, skipping clear ones eight at a time."""
    count = 0
    for eight in range(len(eights)):
        if eights[eight]:
            for place in range(8 * eight, 8 * eight + 8):
                places[count] = place
                count += flags[place]
    return count


def _unused(*_: object) -> Any:
    """Stands in for the parts of a screen in measures that have none."""
