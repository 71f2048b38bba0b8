"""The graph that finds every fragment's neighbour at every setting.

Fragments are cut into blocks, and half of the block pairs are searched, each for both of its
sides. The client merges and stores what each task finds, so a repeated job resumes.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations_with_replacement, pairwise
from threading import Lock

import numpy as np

from stylodist.counting.fragments import Fragments
from stylodist.engine.arrays import BLOCK_CELLS, column_statistics
from stylodist.engine.graph import Node, task
from stylodist.engine.progress import progress_bar
from stylodist.engine.reading import Counted
from stylodist.engine.runner import Runner
from stylodist.engine.store import Store, key
from stylodist.measures.cuda.device import Gpu
from stylodist.measures.declaration import Measure, Pass
from stylodist.measures.nearest import Nearest
from stylodist.measures.prepared import prepare
from stylodist.measures.search import Found, search

BLOCK_ROWS = 4096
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
        return key(source, self.length, measure.identity, grid, self.rows, self.columns)


def pair_seconds(work: Pass, length: int) -> float:
    """Roughly what one pair of fragments costs a core. Used to size tasks and to show progress."""
    grid = work.grid
    if work.lead.preparation.depends_on_mfw:
        each = 3.0 if work.lead.preparation.from_ranks else 0.014
        return float(each * grid.sum() + 3 * len(grid)) * 1e-9
    entries = min(length / 3, grid[-1] / 2)
    each = 0.12 * entries + len(grid) * len(work.measures)
    return float(each * (3 if work.lead.costly else 1)) * 1e-9


@dataclass(frozen=True)
class Search:
    """What to search, and on what."""

    counted: Counted
    groups: np.ndarray  # Of the texts.
    cuts: Sequence[Fragments]
    works: Sequence[Pass]
    unit: float
    gpu: Gpu | None


def find_neighbours(runner: Runner, store: Store, job: Search, quiet: bool) -> Neighbours:
    works, mfw = job.works, job.works[0].mfw
    neighbours: Neighbours = {}

    def absorb(length: int, found: Found) -> None:
        for (name, first_mfw, first_row), part in found.items():
            point = mfw.index(first_mfw) if len(neighbours[length, name].distance) > 1 else 0
            neighbours[length, name].absorb(part, point, first_row)

    todo: list[tuple[Strip, str, Node]] = []
    for fragments in job.cuts:
        length, graph = fragments.length, _Graph(job, fragments)
        source = key(
            job.counted.key, job.groups.tolist(), fragments.digest(), job.unit, not job.gpu
        )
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

    lock = Lock()
    with progress_bar("Comparing", sum(strip.seconds for strip, *_ in todo), quiet) as bar:

        def receive(number: int, found: Found) -> None:
            strip, source, _ = todo[number]
            for measure in strip.work.measures:
                store.put(strip.key(measure, source), _to_arrays(measure.name, found))
            with lock:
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
        if not work.lead.preparation.depends_on_mfw:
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

    job: Search
    fragments: Fragments
    columns: dict[object, Node] = field(default_factory=dict)
    prepared: dict[tuple[Pass, range], Node] = field(default_factory=dict)

    def __post_init__(self) -> None:
        job = self.job
        self.mfw, width = job.works[0].mfw[-1], max(int(work.grid[-1]) for work in job.works)
        most = int(np.clip(BLOCK_CELLS // self.mfw, min(256, BLOCK_ROWS), BLOCK_ROWS))
        self.ranges = even_ranges(len(self.fragments.texts), most)
        self.blocks = {
            r: job.counted.block(self.fragments, r, width, job.unit) for r in self.ranges
        }

    def search(self, work: Pass, strip: Strip) -> Node:
        gpu = self.job.gpu
        sides = ([self._prepare(work, r) for r in band] for band in (strip.rows, strip.columns))
        return task(search, *sides, work=strip.work, scan=gpu and gpu.scan, on_gpu=bool(gpu))

    def _prepare(self, work: Pass, rows: range) -> Node:
        if (terms := work.lead.preparation.column_terms) not in self.columns:
            self.columns[terms] = column_statistics(self.blocks, work.lead, self.mfw, False)
        if (work, rows) not in self.prepared:
            groups = self.job.groups[self.fragments.texts[rows.start : rows.stop]]
            self.prepared[work, rows] = task(
                prepare, self.blocks[rows], self.columns[terms], groups=groups, work=work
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
