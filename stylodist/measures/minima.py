"""From a tile of sums to the nearest neighbours of both its rows and its columns.

A vectorised loop finishes each sum and flags the few pairs that could beat a neighbour.
A screened measure gives an interval, not a distance: a row keeps its best interval, and pays
for exact distances only when two intervals overlap, and once at the end.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from stylodist.jit import Index, inline, variant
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
    """The distance, or 0 if it is only rounding error."""
    return distance if distance > ZERO else 0.0


@inline
def sums_at(sums: np.ndarray, k: int, row: int, column: int) -> tuple[float, float]:
    """A pair's one or two sums.

    A tuple, since a slice would hide from the vectoriser that columns lie side by side.
    """
    return sums[k, row, 0, column], sums[k, row, sums.shape[2] - 1, column]


@inline
def summaries_at(summaries: np.ndarray, k: int, row: Index) -> tuple[float, float, float]:
    """A row's summaries, of which there are at most three, as a tuple for the same reason."""
    last = summaries.shape[1] - 1
    return summaries[k, 0, row], summaries[k, min(1, last), row], summaries[k, last, row]


@inline
def _common(k: int, a: Side, row: int, b: Side, column: int, scratch: np.ndarray) -> int:
    """How many features both rows hold. Puts their values in scratch[1] and scratch[2]."""
    own = slice(a.cuts[row, 0], a.cuts[row, k + 1])
    theirs = slice(b.cuts[column, 0], b.cuts[column, k + 1])
    features = b.features[theirs]
    values = b.values[theirs]
    for entry in range(len(features)):
        scratch[0, features[entry]] = values[entry]
    features = a.features[own]
    values = a.values[own]
    common = np.uint64(0)
    for entry in range(len(features)):
        y = scratch[0, features[entry]]
        scratch[1, common] = values[entry]
        scratch[2, common] = y
        common += np.uint64(y > 0)
    for feature in b.features[theirs]:
        scratch[0, feature] = 0
    return int(common)


@inline
def _overlaps(side: Side, k: int, row: int, low: float, high: float) -> bool:
    """Whether only exact distances can choose between this interval and the row's best."""
    inexact = low < high or side.low[k, row] < side.high[k, row]
    return bool(inexact and low <= side.high[k, row] and side.low[k, row] <= high)


@inline
def _keep(side: Side, k: int, row: int, neighbour: int, low: float, high: float) -> None:
    best = side.high[k, row]
    if high < best or (high == best and neighbour < side.neighbour[k, row]):
        side.low[k, row] = low
        side.high[k, row] = high
        side.neighbour[k, row] = neighbour


@once
def _reducer(
    name: str, terms: tuple[Term, ...], finish: Finish, interval: PairFunction | None
) -> Reducer:
    screened = interval is not None
    first, second = (compilable(term if screened else _unused) for term in (terms[0], terms[-1]))
    finish = compilable(finish)
    bounds = compilable(interval or _unused)

    @inline
    def exact(
        m: int, k: int, a: Side, row: int, b: Side, column: int, scratch: np.ndarray
    ) -> float:
        """The distance between two rows that are rescaled at the MFW m, the grid's point k."""
        common = _common(k, a, row, b, column, scratch)
        xs = scratch[1]
        ys = scratch[2]
        own = a.summaries[k, 0, row]
        theirs = b.summaries[k, 0, column]
        for i in range(common):
            x = xs[i] * own
            y = ys[i] * theirs
            xs[i] = first(x, y)
            ys[i] = second(x, y)
        first_sum = 0.0
        second_sum = 0.0
        for i in range(common):
            first_sum += xs[i]
            second_sum += ys[i]
        return resolved(finish((first_sum, second_sum), (1.0, 0.0, 0.0), (1.0, 0.0, 0.0), m))

    @inline
    def settle_row(m: int, k: int, a: Side, row: int, b: Side, scratch: np.ndarray) -> None:
        if a.low[k, row] < a.high[k, row]:
            column = a.neighbour[k, row] - b.first
            a.low[k, row] = a.high[k, row] = exact(m, k, a, row, b, column, scratch)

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
        flag_words = flags.view(np.uint64)
        flagged = np.empty(len(flags) + 1, np.int64)
        scratch = np.zeros((3, grid[-1] + 1 if screened else 0))
        groups = b.groups[left:right]
        for k in range(len(grid)):
            m = grid[k]
            for r in range(bottom - top):
                row = top + r
                own = summaries_at(a.summaries, k, row)
                best = a.high[k, row]
                group = a.groups[row]
                for c in range(right - left):
                    place = np.uint64(left) + np.uint64(c)  # Unsigned, so it cannot count back.
                    low = finish(
                        sums_at(sums, k, r, c), own, summaries_at(b.summaries, k, place), m
                    )
                    reaches = (low - ZERO <= best) | (low - ZERO <= b.high[k, place])
                    flags[c] = reaches & (groups[c] != group)
                for listed in range(list_flags(flags, flag_words, flagged)):
                    column = left + flagged[listed]
                    s = sums_at(sums, k, r, flagged[listed])
                    theirs = summaries_at(b.summaries, k, column)
                    if screened:
                        low, high = bounds(s, own, theirs, m)
                        if _overlaps(a, k, row, low, high) or _overlaps(b, k, column, low, high):
                            low = high = exact(m, k, a, row, b, column, scratch)
                            if _overlaps(a, k, row, low, high):
                                settle_row(m, k, a, row, b, scratch)
                            if _overlaps(b, k, column, low, high):
                                settle_row(m, k, b, column, a, scratch)
                    else:
                        low = high = resolved(finish(s, own, theirs, m))
                    _keep(a, k, row, b.first + column, low, high)
                    _keep(b, k, column, a.first + row, low, high)

    @variant(name)
    def settle(grid: np.ndarray, a: Side, b: Side) -> None:
        scratch = np.zeros((3, grid[-1] + 1))
        for row in range(len(a.groups)):
            for k, m in enumerate(grid):
                settle_row(m, k, a, row, b, scratch)

    return Reducer(offer, settle)


@inline
def list_flags(flags: np.ndarray, words: np.ndarray, places: np.ndarray) -> int:
    """The number of set flags, whose places it writes. `words` holds the flags eight at a time."""
    any_set = np.uint64(0)
    for word in range(len(words)):
        any_set |= words[word]
    count = 0
    if any_set:
        for word in range(len(words)):
            if words[word]:
                for place in range(8 * word, 8 * word + 8):
                    places[np.uint64(count)] = place
                    count += int(flags[place])
    return count


def _unused(*_: object) -> Any:
    """Stands in for the parts of a screen in measures that have none."""
