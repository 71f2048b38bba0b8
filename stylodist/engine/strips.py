"""How a search is cut into tasks, and what each will roughly cost."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations_with_replacement, pairwise, product
from math import ceil

import numpy as np

from stylodist.engine.arrays import BLOCK_CELLS
from stylodist.measures.declaration import Pass
from stylodist.measures.sums import PANEL_BYTES

BLOCK_ROWS = 4096
BANDS = 48  # A task joins two bands of blocks, so tasks stop multiplying in a huge corpus.
TASK_SECONDS = 2.0


@dataclass(frozen=True)
class Strip:
    """One task: a pass, or part of its grid, over the tiles between two bands of blocks."""

    work: Pass
    rows: tuple[range, ...]
    columns: tuple[range, ...]
    counted: float  # Features counted in a row, repeats included.

    @property
    def name(self) -> str:
        ends = (f"{band[0].start}:{band[-1].stop}" for band in (self.rows, self.columns))
        return " ".join([*ends, f"{self.work.mfw[0]}:{self.work.mfw[-1]}"])

    @property
    def seconds(self) -> float:
        rows, columns = (sum(map(len, band)) for band in (self.rows, self.columns))
        pairs = rows * columns / (2 if self.rows == self.columns else 1)
        return pairs * pair_seconds(self.work, self.counted)

    @property
    def memory(self) -> float:
        """Its prepared blocks, what it finds, and its working space."""
        work, rows = self.work, sum(map(len, {*self.rows, *self.columns}))
        grid, pair = work.grid, min(rows, 2 * len(self.rows[0]))
        found = 12 * rows * len(grid) * len(work.measures)
        if work.lead.preparation.depends_on_mfw:
            each = 30 if work.lead.preparation.from_ranks else 7
            return float(found + grid[-1] * (2 * rows + each * pair) + 2**22)
        entries = min(0.6 * self.counted, grid[-1])
        panel = min(2 * PANEL_BYTES, 2**11 * int(grid[-1])) * (3 if work.lead.costly else 1)
        return float(found + rows * (16 * entries + 48 * len(grid)) + panel + 2**22)


def pair_seconds(work: Pass, counted: float) -> float:
    """What a pair of rows costs one core of about 3 GHz with AVX2, within a factor of two."""
    grid, lead = work.grid, work.lead
    if lead.preparation.depends_on_mfw:
        each = 3.0 if lead.preparation.from_ranks else 0.013
        return float(each * grid.sum() + 3 * len(grid)) * 1e-9
    entries = min(counted / 4, grid[-1] / 2)
    sums = 0.17 * entries * len(lead.terms) + len(grid) * len(work.measures)
    return float(sums * (2 if lead.interval else 1)) * 1e-9


def even_ranges(size: int, most: int) -> list[range]:
    """Cut range(size) into the fewest nearly equal parts of at most `most`."""
    edges = np.linspace(0, size, ceil(size / most) + 1).round().astype(int).tolist()
    return [range(*ends) for ends in pairwise(edges)]


def block_ranges(rows: int, mfw: int) -> list[range]:
    """They depend on the job alone, never on the workers."""
    return even_ranges(rows, int(np.clip(BLOCK_CELLS // mfw, min(256, BLOCK_ROWS), BLOCK_ROWS)))


def _bands_of(ranges: Sequence[range]) -> list[tuple[range, ...]]:
    """Consecutive blocks, gathered into at most `BANDS` bands."""
    parts = even_ranges(len(ranges), ceil(len(ranges) / BANDS))
    return [tuple(ranges[block] for block in part) for part in parts]


def strips_of(
    work: Pass, ranges: Sequence[range], counted: float, queries: Sequence[range] = ()
) -> Iterator[Strip]:
    """The tasks for all pairs of rows; or, given blocks of `queries`, for those against all."""
    bands = _bands_of(ranges)
    pairs = (
        product(bands, _bands_of(queries)) if queries else combinations_with_replacement(bands, 2)
    )
    for rows, columns in pairs:
        strip = Strip(work, rows, columns, counted)
        if not work.lead.preparation.depends_on_mfw:
            yield strip
            continue
        # Each MFW is searched afresh, so the grid can be shared out at no cost.
        count = int(min(strip.seconds // TASK_SECONDS + 1, max(4, 64 // len(bands))))
        shares = np.cumsum(work.mfw) * count // (sum(work.mfw) + 1)
        for share in np.unique(shares):
            mfw = tuple(np.compress(shares == share, work.mfw).tolist())
            yield replace(strip, work=replace(work, mfw=mfw))
