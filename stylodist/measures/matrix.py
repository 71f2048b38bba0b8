"""Whole tiles of a distance matrix, at one MFW."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from stylodist.block import Block
from stylodist.jit import kernel, variant
from stylodist.measures.columns import Columns
from stylodist.measures.declaration import Finish, Measure, Numbers, Pass, Term, product
from stylodist.measures.functions import compilable, once
from stylodist.measures.minima import resolved, summaries_at, sums_at
from stylodist.measures.prepared import Prepared, Sums, prepare, sums_between
from stylodist.measures.ranks import Ranks
from stylodist.measures.sums import Strip

BLAS_DENSITY = 0.15  # BLAS overtakes the sparse kernel about here.
PATCH = 16  # The side of a patch of a transposition, whose rows all stay in the cache.

Fill = Callable[[Measure, int, Prepared, Prepared, np.ndarray], None]
"""Write the distances at one MFW between two blocks: in one block, at least above the diagonal."""


def without_screen(measure: Measure) -> Measure:
    """The measure for matrices: at one MFW rows are rescaled first, so its screen is exact."""
    if not measure.interval:
        return measure
    first = measure.terms[0]
    second = measure.terms[-1]
    finish = measure.finish

    def both(x: float, y: float) -> float:
        return first(x, y) + second(x, y)

    def rescaled(s: Numbers, a: Numbers, b: Numbers, m: int) -> float:
        half = s[0] * 0.5
        return finish((half, half), a, b, m)

    terms: tuple[Term] = (both,)
    return replace(measure, terms=terms, finish=rescaled, interval=None)


def operand(
    block: Block, columns: Columns, measure: Measure, mfw: int, dtype: np.dtype, cpu: bool = True
) -> Prepared:
    """A block ready for `tile`."""
    work = Pass((replace(measure, costly=measure.costly and not measure.interval),), (mfw,), mfw)
    ready = prepare(block, columns, np.arange(block.rows, dtype=np.int32), work)
    if measure.preparation.depends_on_mfw:
        return ready.at(work, mfw) if cpu else ready
    rows = ready.rows
    summaries = ready.summaries[measure.name]
    if measure.interval:
        rows = rows._replace(
            values=rows.values * np.repeat(summaries[0, 0], np.diff(rows.cuts)[:, 0])
        )
        summaries[0] = [[1], [0], [0]]
    if rows.values.dtype.kind == "f":
        rows = rows._replace(values=rows.values.astype(dtype, copy=False))
    if cpu and measure.terms == (product,) and len(rows.values) > BLAS_DENSITY * block.rows * mfw:
        return ready._replace(rows=Dense(rows.dense()))
    return ready._replace(rows=rows)


def tile(
    a: Prepared,
    b: Prepared,
    measure: Measure,
    mfw: int,
    dtype: np.dtype,
    fill: Fill | None = None,
) -> np.ndarray:
    """The distances between two operands' rows."""
    out = np.empty((len(a.groups), len(b.groups)), dtype)
    (fill or fill_on_cpu)(without_screen(measure), mfw, a, b, out)
    if a.token == b.token:
        _mirror(out)
    return out


def fill_on_cpu(measure: Measure, mfw: int, a: Prepared, b: Prepared, out: np.ndarray) -> None:
    source: Sums
    if isinstance(a.rows, Dense) or isinstance(b.rows, Dense):
        source = _Products(a.rows.dense(), b.rows.dense())
    else:
        source = sums_between(measure, a, b, out.dtype)
    finish = _finisher(measure.finish)
    own = a.summaries[measure.name]
    theirs = b.summaries[measure.name]
    for left in range(0, out.shape[1], source.width):
        right = min(left + source.width, out.shape[1])
        for top, bottom, sums in source.strip(
            left, right, right if a.token == b.token else len(out)
        ):
            finish(sums, own, theirs, mfw, top, bottom, left, right, out)


class Dense(NamedTuple):
    matrix: np.ndarray

    def dense(self) -> np.ndarray:
        return self.matrix


class _Products:
    """BLAS, which computes only half of a block's product with itself."""

    def __init__(self, a: np.ndarray, b: np.ndarray) -> None:
        self.sums = a @ b.T
        self.width = len(b)

    def strip(self, left: int, right: int, rows: int) -> Strip:
        yield 0, rows, self.sums[None, :, None, :]


def shares(blocks: Sequence[Block], columns: Columns, measure: Measure, mfw: int) -> np.ndarray:
    """How much of the distance between two one-row blocks each feature makes."""
    dtype = np.dtype(np.float64)
    a, b = (operand(block, columns, measure, mfw, dtype) for block in blocks)
    distance = tile(a, b, measure, mfw, dtype)[0, 0]
    work = Pass((measure,), (mfw,), mfw)
    ready = [prepare(block, columns, a.groups, work) for block in blocks]
    if measure.preparation.depends_on_mfw:
        ready = [each.at(work, mfw) for each in ready]
    rows = [each.rows for each in ready]
    x, y = (row.values[0, :mfw] if isinstance(row, Ranks) else row.dense()[0] for row in rows)
    context = getattr(rows[0], "context", np.zeros(mfw))
    with np.errstate(divide="ignore", invalid="ignore"):
        parts = np.nan_to_num(measure.shares(x.astype(dtype), y.astype(dtype), context))
    return parts * (distance / parts.sum()) if parts.any() else np.full(mfw, distance / mfw)


@once
def _finisher(name: str, declared: Finish) -> Callable[..., None]:
    finish = compilable(declared)

    @variant(name)
    def finish_tile(
        sums: np.ndarray,
        a: np.ndarray,
        b: np.ndarray,
        mfw: int,
        top: int,
        bottom: int,
        left: int,
        right: int,
        out: np.ndarray,
    ) -> None:
        for r in range(bottom - top):
            own = summaries_at(a, 0, top + r)
            target = out[top + r, left:right]
            for c in range(right - left):
                theirs = summaries_at(b, 0, np.uint64(left) + np.uint64(c))
                target[c] = resolved(finish(sums_at(sums, 0, r, c), own, theirs, mfw))

    return finish_tile


@kernel
def _mirror(square: np.ndarray) -> None:
    """Copy the upper triangle to the lower, in patches that suit the cache."""
    size = len(square)
    for top in range(0, size, PATCH):
        for left in range(0, top + 1, PATCH):
            for row in range(top, min(top + PATCH, size)):
                for column in range(np.uint64(left), np.uint64(min(left + PATCH, row))):
                    square[row, column] = square[column, row]
    for row in range(size):
        square[row, row] = 0


@kernel
def transposed(values: np.ndarray) -> np.ndarray:
    """A contiguous copy, made in patches that suit the cache."""
    out = np.empty(values.shape[::-1], values.dtype)
    for left in range(0, len(out), 4 * PATCH):
        for top in range(0, len(values), PATCH):
            for column in range(np.uint64(left), np.uint64(min(left + 4 * PATCH, len(out)))):
                for row in range(np.uint64(top), np.uint64(min(top + PATCH, len(values)))):
                    out[column, row] = values[row, column]
    return out
