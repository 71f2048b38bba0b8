"""The same small jobs on a card and on the CPU: whether they agree, and which is faster."""

from collections.abc import Callable
from functools import partial
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np

from stylodist.block import Block
from stylodist.measures.columns import Columns
from stylodist.measures.declaration import Measure, Pass
from stylodist.measures.matrix import Fill, operand, tile
from stylodist.measures.nearest import Nearest
from stylodist.measures.prepared import prepare
from stylodist.measures.search import Scan, search

# More rows than one block of threads covers, and no multiple of any tile's side.
PROOF_ROWS = 139
PROOF_GRID = (19, 53)
RACE_GRID = tuple(range(100, 1001, 100))
RACE_ROWS = (128, 512, 2048)  # Tried in turn, until one takes long enough to time.
RACE_SECONDS = 0.2
WORK_ROWS = 7  # Fragments in each of a sample's works.
# Relative errors that the order of additions explains. The absolute error may be a tenth as much.
TOLERANCE = {np.dtype(np.float64): 1e-7, np.dtype(np.float32): 1e-3}


class Sample(NamedTuple):
    block: Block
    groups: np.ndarray
    vocabulary: int


class Race(NamedTuple):
    """Seconds for a pair of rows."""

    one_core: float
    card: float


def sample(rows: int, vocabulary: int, length: int) -> Sample:
    """Fragments of about `length` words by Zipf's law, from works that each favour some words."""
    random = np.random.default_rng(0)
    groups = np.arange(rows, dtype=np.int32) // WORK_ROWS
    rates = random.lognormal(0, 0.5, (groups[-1] + 1, vocabulary)) / np.arange(1, vocabulary + 1)
    rates *= length / rates.sum(axis=1, keepdims=True)
    block = Block.from_dense(0, random.poisson(rates[groups]), np.zeros(rows), 1.0)
    block = block._replace(counts=block.counts.astype(np.int32), totals=length)
    return Sample(block, groups, vocabulary)


def _proof_samples() -> tuple[Sample, Sample]:
    """Rows of one length and of many, since only the first are summed as integers."""
    even = sample(PROOF_ROWS, vocabulary=70, length=150)
    totals = 150.0 + np.arange(PROOF_ROWS)
    return even, even._replace(block=even.block._replace(totals=totals))


def _columns(data: Sample, measure: Measure, mfw: int) -> Columns:
    return Columns.of(data.block, mfw, measure.preparation.column_terms)


def searcher(data: Sample, work: Pass) -> Callable[[Scan | None], dict[str, Nearest]]:
    """A function that finds the sample's neighbours by measure, with a card's scan or the CPU's."""
    ready = [prepare(data.block, _columns(data, work.lead, work.mfw[-1]), data.groups, work)]

    def neighbours(scan: Scan | None) -> dict[str, Nearest]:
        return {name: found for (name, _, _), found in search(ready, ready, work, scan).items()}

    return neighbours


def _matrix(data: Sample, measure: Measure, mfw: int, dtype: Any, fill: Fill | None) -> np.ndarray:
    dtype = np.dtype(dtype)
    columns = _columns(data, measure, mfw)
    ready = operand(data.block, columns, measure, mfw, dtype, cpu=fill is None)
    return tile(ready, ready, measure, mfw, dtype, fill)


def wrong_distances(found: np.ndarray, expected: np.ndarray) -> str | None:
    """The first distance that differs by more than rounding, in words, if one does."""
    tolerance = TOLERANCE[found.dtype]
    wrong = ~np.isclose(found, expected, rtol=tolerance, atol=tolerance / 10)
    if not wrong.any():
        return None
    return f"a distance of {found[wrong][0]:.8g} where the CPU gives {expected[wrong][0]:.8g}"


def search_fault(measure: Measure, scan: Scan) -> str | None:
    """What a card's neighbours get wrong, if anything."""
    for data in _proof_samples():
        work = Pass((measure,), PROOF_GRID, data.vocabulary)
        neighbours = searcher(data, work)
        found = neighbours(scan)[measure.name]
        expected = neighbours(None)[measure.name]
        if fault := wrong_distances(found.distance, expected.distance):
            return fault
        for point, mfw in enumerate(work.grid_of(measure)):
            (rows,) = np.nonzero(found.neighbour[point] != expected.neighbour[point])
            if len(rows) and not _tie(data, measure, mfw, rows, found.at(point)):
                return "other neighbours than the CPU"
    return None


def _tie(data: Sample, measure: Measure, mfw: int, rows: np.ndarray, found: Nearest) -> bool:
    """Whether the neighbours of some rows lie outside their groups, and as near as was found."""
    chosen = found.neighbour[0, rows]
    if chosen.min() < 0 or chosen.max() >= len(data.groups):
        return False
    if (data.groups[chosen] == data.groups[rows]).any():
        return False
    distances = _matrix(data, measure, mfw, np.float64, None)[rows, chosen]
    return wrong_distances(found.distance[0, rows], distances) is None


def matrix_fault(measure: Measure, fill: Fill) -> str | None:
    """What a card's matrices get wrong, if anything."""
    for data in _proof_samples():
        for dtype in TOLERANCE:
            matrix = partial(_matrix, data, measure, PROOF_GRID[-1], dtype)
            if fault := wrong_distances(matrix(fill), matrix(None)):
                return fault
    return None


def race(measure: Measure, gpu: Any, searching: bool) -> Race:
    """Both devices' times for a search or a matrix, on the largest sample that is quick."""
    on_card = gpu.scan if searching else gpu.fill
    for rows in RACE_ROWS:
        data = sample(rows, vocabulary=2 * RACE_GRID[-1], length=2500)
        run: Callable[[Any], object]
        if searching:
            run = searcher(data, Pass((measure,), RACE_GRID, data.vocabulary))
        else:
            run = partial(_matrix, data, measure, RACE_GRID[-1], np.float64)
        if rows == RACE_ROWS[0]:  # Compiling is not timed.
            run(on_card)
            run(None)
        one_core = seconds_of(partial(run, None))
        card = seconds_of(partial(run, on_card))
        if max(one_core, card) > RACE_SECONDS:
            break
    return Race(one_core / rows**2, card / rows**2)


def seconds_of(job: Callable[[], object]) -> float:
    start = perf_counter()
    job()
    return perf_counter() - start


def exercise(measure: Measure, gpu: Any, searching: bool) -> None:
    """Give a card the smallest job, which makes it prove the measure's kernels."""
    data = sample(2 * WORK_ROWS, vocabulary=PROOF_GRID[0], length=50)
    if searching:
        searcher(data, Pass((measure,), PROOF_GRID[:1], data.vocabulary))(gpu.scan)
    else:
        _matrix(data, measure, data.vocabulary, np.float64, gpu.fill)
