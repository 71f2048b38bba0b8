"""How a search is cut into tasks, and what each will roughly cost."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations_with_replacement, pairwise, product
from math import ceil

import numpy as np

from stylodist.engine.arrays import BLOCK_CELLS
from stylodist.measures.declaration import Pass
from stylodist.measures.rank_screen import is_worth_screening, screened_features
from stylodist.measures.sums import PANEL_BYTES

BLOCK_ROWS = 5120  # A tile ranks its rows and rechecks their nearest, which larger tiles share.
FEWEST_BLOCK_ROWS = 256  # However wide the rows, since a tile's set-up must be repaid.
BANDS = 48  # A task joins two bands of blocks, so tasks stop multiplying in a huge corpus.
TASK_SECONDS = 2.0
SCREENED_TASKS = 6  # Splitting a screened grid costs a window, so it is done only to have so many.

# Nanoseconds for a pair of rows, on one core of about 3 GHz with AVX2, within a factor of two.
PRODUCT_NS = 0.013  # For each feature of two rows of ranks.
TURBULENCE_NS = 0.5  # For each entry of a row, at each MFW.
ENTRY_NS = 0.1  # For each entry of a row, in each running sum.
POINT_NS = 0.7  # For each measure at each MFW, to finish and compare a sum.
RANKED_POINT_NS = 3.0  # The same, with the pair's share of the ranking.

TILE_MEMORY = 2**22  # Bytes of sums and other small working arrays.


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
        """Bytes for its prepared blocks, what it finds, and its working space."""
        work = self.work
        points = len(work.grid)
        width = int(work.grid[-1])
        rows = sum(map(len, {*self.rows, *self.columns}))
        entries = min(0.6 * self.counted, width)  # At most: the rest are repeats.
        found = 12 * rows * points * len(work.measures)
        if not work.lead.preparation.depends_on_mfw:
            prepared = rows * (16 * entries + 48 * points)
            panel = min(2 * PANEL_BYTES, 2**11 * width) * (3 if work.lead.costly else 1)
            return float(found + prepared + panel + TILE_MEMORY)
        levels = 2 * rows * width
        height = len(self.rows[0])
        breadth = len(self.columns[0])
        ranked_rows = min(rows, height + breadth)
        ranks = 7 * ranked_rows * width  # Values, their tallies and their bands.
        if work.lead.absent:
            ranks += int(24 * ranked_rows * entries)  # At two points, as one replaces the other.
        elif is_worth_screening(work, work.grid):
            ranks += 4 * ranked_rows * width + 4 * height * breadth  # Two anchors, their products.
        return float(found + levels + ranks + TILE_MEMORY)


def pair_seconds(work: Pass, counted: float) -> float:
    """What a pair of rows costs one core."""
    grid = work.grid
    lead = work.lead
    entries = np.minimum(counted / 4, grid / 2)  # In a typical row, at each MFW.
    if lead.absent:
        nanoseconds = TURBULENCE_NS * entries.sum()
    elif lead.preparation.depends_on_mfw:
        screened = is_worth_screening(work, grid)
        features = screened_features(grid.tolist()) if screened else grid.sum()
        nanoseconds = PRODUCT_NS * features + RANKED_POINT_NS * len(grid)
    else:
        sums = ENTRY_NS * entries[-1] * len(lead.terms)
        nanoseconds = sums + POINT_NS * len(grid) * len(work.measures)
        if lead.interval:
            nanoseconds *= 2  # For the exact distances of the pairs that pass.
    return float(nanoseconds) * 1e-9


def even_ranges(size: int, most: int) -> list[range]:
    """Cut range(size) into the fewest nearly equal parts of at most `most`."""
    edges = np.linspace(0, size, ceil(size / most) + 1).round().astype(int).tolist()
    return [range(*ends) for ends in pairwise(edges)]


def block_ranges(rows: int, mfw: int) -> list[range]:
    """The rows of each block. They depend on the job alone, never on the workers."""
    fewest = min(FEWEST_BLOCK_ROWS, BLOCK_ROWS)
    return even_ranges(rows, int(np.clip(BLOCK_CELLS // mfw, fewest, BLOCK_ROWS)))


def _bands_of(ranges: Sequence[range]) -> list[tuple[range, ...]]:
    """Consecutive blocks, gathered into at most `BANDS` bands."""
    parts = even_ranges(len(ranges), ceil(len(ranges) / BANDS))
    return [tuple(ranges[block] for block in part) for part in parts]


def strips_of(
    work: Pass, ranges: Sequence[range], counted: float, queries: Sequence[range] = ()
) -> Iterator[Strip]:
    """The tasks for all pairs of rows; or, given blocks of `queries`, for those against all."""
    bands = _bands_of(ranges)
    pairs = list(
        product(bands, _bands_of(queries)) if queries else combinations_with_replacement(bands, 2)
    )
    if not work.lead.preparation.depends_on_mfw:
        most_parts = 1  # Running sums serve the whole grid at once.
    elif is_worth_screening(work, work.grid):
        most_parts = ceil(SCREENED_TASKS / len(pairs))
    else:
        most_parts = max(4, 64 // len(bands))  # Each MFW is searched afresh, so parts cost nothing.
    for rows, columns in pairs:
        yield from _split(Strip(work, rows, columns, counted), most_parts)


def _split(strip: Strip, most_parts: int) -> Iterator[Strip]:
    """The strip, with its grid shared out so that a part takes about `TASK_SECONDS`."""
    if most_parts == 1:
        yield strip
        return
    grid = strip.work.mfw
    count = min(int(strip.seconds // TASK_SECONDS) + 1, most_parts)
    costs = np.array(grid) + sum(grid) // len(grid)  # A point has a fixed cost beside its features.
    parts = costs.cumsum() * count // (costs.sum() + 1)
    for part in np.unique(parts):
        mfw = tuple(np.compress(parts == part, grid).tolist())
        yield replace(strip, work=replace(strip.work, mfw=mfw))
