"""Rank turbulence's neighbours, from sparse sums in single precision, rechecked exactly.

Its terms give a feature that a row lacks a value u or v, which depends on how many features the
two rows hold. The sum of a term f over all features is nevertheless sparse:

    Σ f(x, y) = Σ over x > 0 of [f(x, y) − f(0, y)] + Σ over y > 0 of f(0, y).

The last sum depends on the other row only through its size, so it is tabulated. The denominator
is two such sums. Pairs that rounding could make a row's nearest are computed again in float64.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from stylodist.jit import inline, kernel, variant
from stylodist.measures.declaration import Finish, Measure, Term
from stylodist.measures.functions import compilable, once
from stylodist.measures.minima import resolved
from stylodist.measures.nearest import Nearest, keep_nearer
from stylodist.measures.prepared import Prepared, strips
from stylodist.measures.ranks import Ranker, Ranks

TILE_WIDTH = 128
SINGLE_ERROR = 2.0**-23  # Relative, of one operation in float32.
UNDERFLOW = 2.0**-148  # Absolute, of the smallest weights there.


class Side(NamedTuple):
    """One block at one MFW. Row r's entries are starts[r]:starts[r + 1]."""

    first: int
    groups: np.ndarray
    starts: np.ndarray
    features: np.ndarray
    weights: np.ndarray
    size_number: np.ndarray  # The place of the row's size among the block's distinct sizes.
    distance: np.ndarray  # To the best neighbour so far.
    neighbour: np.ndarray


class Alone(NamedTuple):
    """What a block's rows sum to against an empty row, for each size of the other side."""

    fills: np.ndarray  # (own, other's) value of an absent feature × own size × other's size.
    sums: np.ndarray  # Row × (numerator, denominator) × other's size.
    errors: np.ndarray  # For each row, the most that rounding its weights does to a sum.


class Kernels(NamedTuple):
    alone: Callable[..., Alone]
    try_neighbours: Callable[..., None]
    offer: Callable[..., None]


def search_turbulence(
    measure: Measure, blocks: Sequence[Prepared], grid: np.ndarray, nearest: Sequence[Nearest]
) -> None:
    """Improve the neighbours, at every MFW, with all the pairs within one block or between two."""
    assert measure.absent
    kernels = _kernels(measure.terms, measure.finish)
    rankers = [Ranker(block.rows, int(grid[-1])) for block in blocks]
    for point, mfw in enumerate(grid.tolist()):
        sides = [
            _side(measure, block, ranker.ranks(mfw), found.at(point))
            for block, ranker, found in zip(blocks, rankers, nearest, strict=True)
        ]
        a, a_sizes = sides[0]
        b, b_sizes = sides[-1]
        own = measure.absent(a_sizes[None, :, None], b_sizes[None, None, :])
        other = measure.absent(b_sizes[None, None, :], a_sizes[None, :, None])
        a_alone = kernels.alone(a, np.array([own, other]))
        b_alone = kernels.alone(b, np.array([np.transpose(other), np.transpose(own)]))
        if point:  # The last point's neighbours leave few pairs a chance.
            kernels.try_neighbours(nearest[0].neighbour[point - 1], a, b, a_alone.fills)
            kernels.try_neighbours(nearest[-1].neighbour[point - 1], b, a, b_alone.fills)
        for left, right, rows in strips(blocks, TILE_WIDTH):
            kernels.offer(a, a_alone, rows, b, b_alone, left, right, mfw)


def _side(
    measure: Measure, block: Prepared, ranks: Ranks, nearest: Nearest
) -> tuple[Side, np.ndarray]:
    """The side, and the distinct sizes of its rows."""
    assert measure.preparation.from_ranks
    mfw = ranks.values.shape[1]
    every_value = np.arange(1 - mfw, mfw + 1).reshape(2, mfw)
    every_rank = ranks._replace(values=every_value, levels=np.ones_like(every_value))
    weight_of = measure.preparation.from_ranks(every_rank).ravel()
    starts, features, weights = _entries(ranks.values, block.rows.levels, weight_of)
    sizes, size_number = np.unique(np.diff(starts), return_inverse=True)
    entries = starts, features, weights, size_number
    found = nearest.distance[0], nearest.neighbour[0]
    return Side(block.first, block.groups, *entries, *found), sizes.astype(np.float64)


@kernel
def _entries(
    values: np.ndarray, levels: np.ndarray, weight_of: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The starts, features and weights of the features that the rows hold."""
    rows, mfw = values.shape
    starts = np.zeros(rows + 1, np.int64)
    for row in range(rows):
        starts[row + 1] = starts[row]
        for feature in range(mfw):
            starts[row + 1] += levels[row, feature] > 0
    features = np.empty(starts[-1] + 1, np.uint32)
    weights = np.empty(starts[-1] + 1)
    size = 0
    for row in range(rows):
        for feature in range(mfw):
            features[size] = feature
            weights[size] = weight_of[int(values[row, feature]) + mfw - 1]
            size += int(levels[row, feature] > 0)
    return starts, features, weights


@once
def _kernels(name: str, terms: tuple[Term, Term], declared_finish: Finish) -> Kernels:
    numerator, denominator = map(compilable, terms)
    finish = compilable(declared_finish)
    zero = np.float32(0)

    @variant(name)
    def alone(side: Side, fills: np.ndarray) -> Alone:
        single_fills = fills.astype(np.float32)
        sums = np.zeros((len(side.groups), 2, fills.shape[2]), np.float32)
        errors = np.zeros(len(side.groups))
        for row in range(len(side.groups)):
            own = single_fills[0, side.size_number[row]]
            other = single_fills[1, side.size_number[row]]
            for weight in side.weights[side.starts[row] : side.starts[row + 1]]:
                # A root magnifies the error of a difference most where that is nearly 0.
                rounded = weight * (1 + 2 * SINGLE_ERROR) + UNDERFLOW
                errors[row] += numerator(weight, rounded, 0.0, 0.0)
                x = np.float32(weight)
                for size in range(len(own)):
                    sums[row, 0, size] += numerator(x, zero, own[size], other[size])
                for size in range(len(own)):
                    sums[row, 1, size] += denominator(x, zero, own[size], zero)
        return Alone(fills, sums, errors)

    @inline
    def recheck(a: Side, row: int, b: Side, column: int, fills: np.ndarray) -> None:
        """Offer a pair's exact distance to both of its rows, unless one of them has it already."""
        if a.neighbour[row] == b.first + column or b.neighbour[column] == a.first + row:
            return
        u = fills[0, a.size_number[row], b.size_number[column]]
        v = fills[1, a.size_number[row], b.size_number[column]]
        i = a.starts[row]
        j = b.starts[column]
        above = 0.0
        below = 0.0
        while i < a.starts[row + 1] or j < b.starts[column + 1]:  # Merge the rows' features.
            a_feature = np.int64(a.features[i]) if i < a.starts[row + 1] else np.int64(2**32)
            b_feature = np.int64(b.features[j]) if j < b.starts[column + 1] else np.int64(2**32)
            x = a.weights[i] if a_feature <= b_feature else 0.0
            y = b.weights[j] if b_feature <= a_feature else 0.0
            above += numerator(x, y, u, v)
            below += denominator(x, y, u, v)
            i += int(a_feature <= b_feature)
            j += int(b_feature <= a_feature)
        distance = resolved(finish((above, below), (0.0,), (0.0,), 0))
        keep_nearer(a.distance, a.neighbour, row, b.first + column, distance)
        keep_nearer(b.distance, b.neighbour, column, a.first + row, distance)

    @variant(name)
    def try_neighbours(neighbours: np.ndarray, a: Side, b: Side, fills: np.ndarray) -> None:
        for row in range(len(neighbours)):
            column = neighbours[row] - b.first
            if 0 <= column < len(b.groups):
                recheck(a, row, b, column, fills)

    @variant(name)
    def offer(
        a: Side, a_alone: Alone, rows: int, b: Side, b_alone: Alone, left: int, right: int, mfw: int
    ) -> None:
        width = right - left
        panel = np.zeros((mfw, width), np.float32)
        for column in range(left, right):
            for entry in range(b.starts[column], b.starts[column + 1]):
                panel[b.features[entry], column - left] = b.weights[entry]
        u = np.empty(width, np.float32)
        v = np.empty(width, np.float32)
        shared = np.empty(width, np.float32)
        for row in range(rows):
            size_number = a.size_number[row]
            for c in range(width):
                u[c] = a_alone.fills[0, size_number, b.size_number[left + c]]
                v[c] = a_alone.fills[1, size_number, b.size_number[left + c]]
                shared[c] = 0
            for entry in range(a.starts[row], a.starts[row + 1]):
                x = np.float32(a.weights[entry])
                feature = a.features[entry]
                for c in range(width):
                    y = panel[feature, c]
                    shared[c] += numerator(x, y, u[c], v[c]) - numerator(zero, y, u[c], v[c])
            for column in range(left, right):
                if a.groups[row] == b.groups[column]:
                    continue
                column_alone = b_alone.sums[column, 0, size_number]
                above = shared[column - left] + column_alone
                below = a_alone.sums[row, 1, b.size_number[column]]
                below += b_alone.sums[column, 1, size_number]
                size = a.starts[row + 1] - a.starts[row] + b.starts[column + 1] - b.starts[column]
                summing = (size + 8) * SINGLE_ERROR  # Each addition, and each term's few steps.
                error = a_alone.errors[row] + b_alone.errors[column]
                least_above = above - error - summing * (abs(above) + 2 * column_alone)
                most_below = below + error + summing * below
                if not least_above > max(a.distance[row], b.distance[column]) * most_below:
                    recheck(a, row, b, column, a_alone.fills)

    return Kernels(alone, try_neighbours, offer)
