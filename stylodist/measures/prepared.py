"""A block made ready for a pass, and its sums against another on the CPU."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple, Protocol
from uuid import uuid4

import numpy as np

from stylodist.block import Block
from stylodist.measures.columns import Columns
from stylodist.measures.declaration import Measure, Pass
from stylodist.measures.products import RankProducts
from stylodist.measures.ranks import Order, Ranks
from stylodist.measures.repeats import Repeats, repeats_in
from stylodist.measures.rows import Rows
from stylodist.measures.sums import RunningSums, Strip


class Prepared(NamedTuple):
    first: int
    groups: np.ndarray
    rows: Any  # Rows; or an Order, which `at` turns into Ranks or Rows.
    summaries: dict[str, np.ndarray]  # By measure: grid points × summaries × rows.
    repeats: Repeats | None
    token: str  # Names these values, so that a card need not be sent them twice.

    def at(self, work: Pass, mfw: int) -> "Prepared":
        """The block at one MFW, for a preparation that depends on it."""
        ranks = self.rows.ranks(mfw)
        from_ranks = work.lead.preparation.from_ranks
        rows = Rows.with_zeros(from_ranks(ranks)) if from_ranks else ranks
        return self._replace(rows=rows, summaries=summarise(work, ranks))


class Sums(Protocol):
    width: int

    def strip(self, left: int, right: int, rows: int) -> Strip: ...


def prepare(block: Block, columns: Columns, groups: np.ndarray, work: Pass) -> Prepared:
    """The block with whatever all its tiles need, made once."""
    grid = work.grid
    rows = work.lead.preparation.prepare(block.top(grid[-1]), columns, grid)
    if isinstance(rows, Order):
        return Prepared(block.first, groups, rows, {}, None, uuid4().hex)
    repeats = repeats_in(rows) if work.lead.costly and block.even else None
    return Prepared(block.first, groups, rows, summarise(work, rows), repeats, uuid4().hex)


def summarise(work: Pass, rows: Rows | Ranks, xp: Any = np) -> dict[str, np.ndarray]:
    """Each measure's summaries, as grid points × summaries × rows."""
    made = {}
    for function in {measure.summaries for measure in work.measures}:
        parts = xp.broadcast_arrays(*(xp.atleast_2d(xp.asarray(p, float)) for p in function(rows)))
        made[function] = xp.ascontiguousarray(xp.stack(parts, axis=1))
    return {measure.name: made[measure.summaries] for measure in work.measures}


def sum_type(measure: Measure, values: np.dtype, wanted: np.dtype) -> np.dtype:
    """The type of the sums: integers, being exact; float32 for a screen; else what is wanted."""
    return np.dtype(values if values.kind == "u" else np.float32 if measure.interval else wanted)


def absent_values(measure: Measure, a: np.ndarray, b: np.ndarray) -> tuple[Any, Any]:
    """For each pair, from the two sides' summaries, what stands for each side's absent features."""
    assert measure.absent
    own = a[0, :, :, None]
    theirs = b[0, :, None, :]
    return measure.absent(own, theirs), measure.absent(theirs, own)


def sums_between(measure: Measure, a: Prepared, b: Prepared, wanted: np.dtype) -> Sums:
    """The source of tiles of sums between two blocks."""
    if isinstance(a.rows, Ranks):
        return RankProducts(a.rows, b.rows)
    absent: Callable[[slice, slice], Any] | None = None
    if measure.absent:
        own = a.summaries[measure.name]
        theirs = b.summaries[measure.name]

        def absent(rows: slice, columns: slice) -> Any:
            return absent_values(measure, own[..., rows], theirs[..., columns])

    dtype = sum_type(measure, a.rows.values.dtype, wanted)
    return RunningSums(measure.terms, a.rows, b.rows, dtype, a.repeats, absent)


def strips(blocks: Sequence[Prepared], width: int) -> Iterator[tuple[int, int, int]]:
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
