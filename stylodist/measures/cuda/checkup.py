"""A card's check-up: every kernel against the CPU, and the table of speeds."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from importlib.util import find_spec

import numpy as np

from stylodist.errors import StylodistError, listing
from stylodist.measures.catalogue import MEASURES, PAPER, as_in_stylo, measure_named
from stylodist.measures.cuda.device import Gpu
from stylodist.measures.cuda.proof import (
    Sample,
    exercise,
    race,
    sample,
    searcher,
    seconds_of,
    wrong_distances,
)
from stylodist.measures.cuda.tiles import Piece, Tiles
from stylodist.measures.declaration import Measure, Pass, passes
from stylodist.measures.matrix import without_screen

FULL_ROWS = 9300  # The fragments of 2,500 words in 75 novels.
FULL_GRID = tuple(range(100, 3201, 50))
DENSE_ROWS = 8000  # For Manhattan's rate, with the middle MFW of the grid.
SAME_NEIGHBOURS = 0.999  # At least. Rounding may choose otherwise between equally near rows.
REPEATS = 3


def check_gpu(say: Callable[[str], None] = print) -> None:
    """Check every kernel against the CPU, and say the speeds. Raises if anything is wrong."""
    with_other_powers = [measure_named(f"rank-turbulence:{alpha}") for alpha in ("1/3", "1/2")]
    check_measures([*MEASURES.values(), *with_other_powers], say)
    say("")
    for line in full_size(sample(FULL_ROWS, vocabulary=5000, length=2500), FULL_GRID):
        say(line)
    say("\nThe GPU agrees with the CPU.")


def check_measures(measures: Sequence[Measure], say: Callable[[str], None]) -> None:
    """Say a row for each measure. Raises at the end if any of them failed."""
    say(f"The card: {Gpu.of([]).card().name}. Its speed is given in cores of this CPU.\n")
    say(f"{'Measure':22}{'Results':>10}{'Sweep':>10}{'Matrix':>10}")
    failed = []
    for measure in measures:
        try:
            speeds = [_speed(measure, searching=True)]
            if not measure.whole_vocabulary:
                speeds.append(_speed(without_screen(measure), searching=False))
        except StylodistError as error:
            failed.append(measure.name)
            say(f"{measure.name:22}{'WRONG':>10}  {error}")
        else:
            say(f"{measure.name:22}{'agree':>10}" + "".join(f"{s:10.3g}" for s in speeds))
    if failed:
        raise StylodistError(f"the GPU failed for {listing(failed)}. Use --device cpu.")


def _speed(measure: Measure, searching: bool) -> float:
    """The card's speed in cores, once it has proved the measure with both conventions."""
    exercise(as_in_stylo(measure), Gpu.of([as_in_stylo(measure)]), searching)
    times = race(measure, Gpu.of([measure]), searching)
    return times.one_core / times.card


def full_size(data: Sample, grid: Sequence[int]) -> Iterator[str]:
    """Lines on Manhattan's rate, and on the paper's measures. Raises if the CPU disagrees."""
    yield from _manhattan_rate(data, grid[len(grid) // 2])
    card_seconds = 0.0
    core_seconds = 0.0
    for work in passes(PAPER, grid, data.vocabulary):
        on_card, on_core = _time_pass(data, work)
        card_seconds += on_card
        core_seconds += on_core
    yield (
        f"Nine measures at {len(grid)} MFW values on {data.block.rows:,} fragments:"
        f" {card_seconds:.1f} s, against {core_seconds:.1f} s on one core."
    )


def _time_pass(data: Sample, work: Pass) -> tuple[float, float]:
    """The card's seconds and one core's, once their neighbours have been compared."""
    gpu = Gpu.of(work.measures)
    for measure in work.measures:
        exercise(measure, gpu, searching=True)
    neighbours = searcher(data, work)
    results = []
    on_card = seconds_of(lambda: results.append(neighbours(gpu.scan)))
    on_core = seconds_of(lambda: results.append(neighbours(None)))
    found, expected = results
    for name in expected:
        fault = wrong_distances(found[name].distance, expected[name].distance)
        if np.mean(found[name].neighbour == expected[name].neighbour) < SAME_NEIGHBOURS:
            fault = fault or "other neighbours than the CPU"
        if fault:
            raise StylodistError(f"at full size, the GPU's {name} gives {fault}. Use --device cpu.")
    return on_card, on_core


def _manhattan_rate(data: Sample, mfw: int) -> Iterator[str]:
    """Lines on the sums of all pairs in float32, from the card's memory to the card's memory."""
    top = data.block.top(mfw)
    rows = top.dense(top.frequencies().astype(np.float32), mfw)[:DENSE_ROWS]
    measure = MEASURES["manhattan"]
    gpu = Gpu.of([measure])
    work = Pass((measure,), (mfw,), mfw)
    with gpu.card().in_use():
        tiles = Tiles(gpu.card(), work, gpu.functions, np.dtype(np.float32))
        xp = tiles.xp
        piece = Piece(slice(None), xp.asarray(rows.T.copy()), None, {})
        sums = partial(tiles.sums, piece, piece, work.grid, xp.zeros(mfw))
        seconds = _shortest(lambda: xp.asnumpy(sums()[0, 0, 0]))
    yield f"Manhattan: {len(rows) * rows.size / seconds / 1e12:.3g} × 10¹² pair-features a second."
    if find_spec("torch"):
        import torch

        if torch.cuda.is_available():
            tensor = torch.from_numpy(rows).cuda()
            peer = _shortest(lambda: torch.cdist(tensor, tensor, p=1)[0].cpu())
            yield f"That is {peer / seconds:.3g} times the speed of torch.cdist."


def _shortest(job: Callable[[], object]) -> float:
    return min(seconds_of(job) for _ in range(REPEATS))
