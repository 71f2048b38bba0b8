"""The GPU: Manhattan's rate beside `torch.cdist`, and the sweep beside the CPU's."""

from importlib.util import find_spec

import numpy as np

from benchmarks.inputs import count
from benchmarks.timing import header, row, timed
from stylodist.counting.notation import Family
from stylodist.measures.catalogue import MEASURES, PAPER
from stylodist.measures.columns import Columns
from stylodist.measures.cuda import device
from stylodist.measures.cuda.tiles import Piece, Tiles
from stylodist.measures.declaration import Pass, passes
from stylodist.measures.prepared import prepare
from stylodist.measures.search import search

ROWS, FEATURES, GRID = 8000, 1650, tuple(range(100, 3201, 50))


def manhattan(x):
    """Seconds for all the pairs' sums, from the card to the card."""
    card, measure = device.open_card(), MEASURES["manhattan"]
    xp, work = card.xp, Pass((measure,), (x.shape[1],), x.shape[1])
    tiles = Tiles(card, work, device.Gpu.of([measure]).functions, np.dtype(np.float32))
    piece, context = Piece(slice(None), xp.asarray(x.T.copy()), None, {}), xp.zeros(x.shape[1])
    return timed(
        lambda: xp.asnumpy(tiles.sums(piece, piece, work.grid, context)[0, 0, 0]), repeats=5
    )[0]


def torch_cdist(x):
    import torch

    x = torch.from_numpy(x).cuda()
    return timed(lambda: torch.cdist(x, x, p=1)[0].cpu(), repeats=3)[0]


def neighbours(block, width, groups, on_gpu):
    """From counts to neighbours, with one CPU core for the preparation."""
    columns, found = Columns.of(block, GRID[-1]), {}
    for work in passes(PAPER, GRID, width):
        ready = [prepare(block, columns, groups, work)]
        found |= search(ready, ready, work, device.Gpu.of(work.measures).scan if on_gpu else None)
    return found


def main(corpus):
    block, width, find_groups = count(corpus, Family(), 2500)
    top, groups = block.top(FEATURES), find_groups()
    x = top.dense(top.frequencies().astype(np.float32), FEATURES)[:ROWS]
    header("Step", "Seconds", "Result")
    own = manhattan(x)
    row("Manhattan", f"{own:.4f}", f"{len(x) * x.size / own / 1e12:.1f} × 10¹² pair-features/s")
    if find_spec("torch"):
        peer = torch_cdist(x)
        row("torch.cdist", f"{peer:.4f}", f"stylodist is {peer / own:.1f}× faster")
    seconds, gpu = timed(neighbours, block, width, groups, True, repeats=2)
    row(f"The full grid on {block.rows:,} fragments", f"{seconds:.1f}", "")
    seconds, cpu = timed(neighbours, block, width, groups, False)
    same = np.concatenate([(gpu[k].neighbour == cpu[k].neighbour).ravel() for k in cpu]).mean()
    worst = max(
        (abs(gpu[k].distance - cpu[k].distance) / (cpu[k].distance + 1e-12)).max() for k in cpu
    )
    row(
        "The same on one CPU core",
        f"{seconds:.1f}",
        f"{same:.4%} same; distances within {worst:.0e}",
    )
