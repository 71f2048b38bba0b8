"""The graph that finds every fragment's neighbour at every setting.

Fragments are cut into blocks, and half of the block pairs are searched, each for both of its
sides. The client merges and stores what each task finds, so a repeated job resumes.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations_with_replacement, pairwise

import numpy as np
from dask.delayed import Delayed

from stylodist.counting.fragments import Fragments
from stylodist.engine.progress import progress_bar
from stylodist.engine.reading import Counted
from stylodist.engine.runner import Runner, task
from stylodist.engine.store import Store, key
from stylodist.measures.columns import Columns
from stylodist.measures.declaration import Measure, Pass, passes
from stylodist.measures.nearest import Nearest
from stylodist.measures.search import Found, prepare, search

BLOCK_ROWS = 4096
BLOCK_CELLS = 2**24  # Rows × MFW, which bounds a block's dense ranks.
BANDS = 24  # A task joins two bands of blocks, so tasks stop multiplying in a huge corpus.
TASK_SECONDS = 2.0

Neighbours = dict[tuple[int, str], Nearest]
"""By length and measure."""


@dataclass(frozen=True)
class Strip:
    """One task: a pass, or part of its grid, over the tiles between two bands of blocks."""

    length: int
    work: Pass
    rows: tuple[range, ...]
    columns: tuple[range, ...]

    @property
    def seconds(self) -> float:
        rows, columns = (sum(map(len, band)) for band in (self.rows, self.columns))
        pairs = rows * columns / (2 if self.rows == self.columns else 1)
        return pairs * pair_seconds(self.work, self.length)

    def key(self, measure: Measure, source: str) -> str:
        grid = self.work.grid_of(measure)
        return key(source, self.length, measure.name, grid, self.rows, self.columns)


def pair_seconds(work: Pass, length: int) -> float:
    """Roughly what one pair of fragments costs a core. Used to size tasks and to show progress."""
    grid = work.grid
    if work.preparation.depends_on_mfw:
        return float(0.016 * grid.sum() + 3 * len(grid)) * 1e-9
    entries = min(length / 3, grid[-1] / 2)
    each = 0.12 * entries + len(grid) * len(work.measures)
    return float(each * (3 if work.measures[0].costly else 1)) * 1e-9


def find_neighbours(
    runner: Runner,
    store: Store,
    counted: Counted,
    cuts: Sequence[Fragments],
    measures: Sequence[Measure],
    mfw: Sequence[int],
    quiet: bool,
) -> Neighbours:
    works = passes(measures, mfw, len(counted.space.tokens))
    neighbours: Neighbours = {}

    def absorb(length: int, found: Found) -> None:
        for (name, first_mfw, first_row), part in found.items():
            point = mfw.index(first_mfw) if len(neighbours[length, name].distance) > 1 else 0
            neighbours[length, name].absorb(part, point, first_row)

    todo: list[tuple[Strip, str, Delayed]] = []
    for fragments in cuts:
        length, source = fragments.length, key(counted.key, fragments.digest())
        graph = _Graph(counted, fragments, works)
        for work in works:
            for measure in work.measures:
                shape = len(work.grid_of(measure)), len(fragments.texts)
                neighbours[length, measure.name] = Nearest.unknown(*shape)
            for strip in _strips(length, work, graph.ranges):
                missing = []
                for measure in work.measures:
                    if saved := store.get(strip.key(measure, source)):
                        absorb(length, _from_arrays(measure.name, saved))
                    else:
                        missing.append(measure)
                if missing:
                    strip = replace(strip, work=replace(strip.work, measures=tuple(missing)))
                    todo.append((strip, source, graph.search(work, strip)))

    with progress_bar("Comparing", sum(strip.seconds for strip, *_ in todo), quiet) as bar:

        def receive(number: int, found: Found) -> None:
            strip, source, _ = todo[number]
            for measure in strip.work.measures:
                store.put(strip.key(measure, source), _to_arrays(measure.name, found))
            absorb(strip.length, found)
            bar.update(min(strip.seconds, bar.total - bar.n))

        runner.each([each for *_, each in todo], receive)
    store.trim()
    return neighbours


def even_ranges(size: int, most: int) -> list[range]:
    """Cut range(size) into the fewest nearly equal parts of at most `most`."""
    edges = np.linspace(0, size, -(-size // most) + 1).round().astype(int).tolist()
    return [range(*ends) for ends in pairwise(edges)]


def _strips(length: int, work: Pass, ranges: Sequence[range]) -> Iterator[Strip]:
    parts = even_ranges(len(ranges), -(-len(ranges) // BANDS))
    bands = [tuple(ranges[block] for block in part) for part in parts]
    for rows, columns in combinations_with_replacement(bands, 2):
        strip = Strip(length, work, rows, columns)
        if not work.preparation.depends_on_mfw:
            yield strip
            continue
        # Each MFW is searched afresh, so the grid can be shared out at no cost.
        count = int(np.clip(strip.seconds // TASK_SECONDS + 1, 1, max(1, 64 // len(bands))))
        shares = np.cumsum(work.mfw) * count // (sum(work.mfw) + 1)
        for share in np.unique(shares):
            mfw = tuple(np.compress(shares == share, work.mfw).tolist())
            yield replace(strip, work=replace(work, mfw=mfw))


@dataclass
class _Graph:
    """The tasks for one length. Each block is counted once, and prepared once for each pass."""

    counted: Counted
    fragments: Fragments
    works: Sequence[Pass]
    prepared: dict[tuple[Pass, range], Delayed] = field(default_factory=dict)

    def __post_init__(self) -> None:
        mfw, width = self.works[0].mfw[-1], max(int(work.grid[-1]) for work in self.works)
        most = int(np.clip(BLOCK_CELLS // mfw, min(256, BLOCK_ROWS), BLOCK_ROWS))
        self.ranges = even_ranges(len(self.fragments.texts), most)
        self.blocks = {r: self.counted.block(self.fragments, r, width) for r in self.ranges}
        parts = [task(Columns.of, block, width=mfw) for block in self.blocks.values()]
        self.columns = task(Columns.merge, parts)

    def search(self, work: Pass, strip: Strip) -> Delayed:
        sides = ([self._prepare(work, r) for r in band] for band in (strip.rows, strip.columns))
        return task(search, *sides, work=strip.work)

    def _prepare(self, work: Pass, rows: range) -> Delayed:
        if (work, rows) not in self.prepared:
            groups = self.counted.groups[self.fragments.texts[rows.start : rows.stop]]
            self.prepared[work, rows] = task(
                prepare, self.blocks[rows], self.columns, groups=groups, work=work
            )
        return self.prepared[work, rows]


def _to_arrays(measure: str, found: Found) -> dict[str, np.ndarray]:
    return {
        f"{first_mfw} {first_row} {part}": array
        for (name, first_mfw, first_row), nearest in found.items()
        if name == measure
        for part, array in nearest._asdict().items()
    }


def _from_arrays(measure: str, arrays: dict[str, np.ndarray]) -> Found:
    places = {tuple(map(int, name.split()[:2])) for name in arrays}
    return {
        (measure, mfw, row): Nearest(*(arrays[f"{mfw} {row} {part}"] for part in Nearest._fields))
        for mfw, row in places
    }
