"""The whole `stylodist sweep` command beside the best-of-breed loop, which is its one baseline.

For every measure and MFW, the loop calls the fastest peer on all cores (see `peers.py`).
stylodist is charged for everything: start-up, reading, counting, tables and the report. The peers
are charged only for their search. They are timed at evenly spaced MFW values and scaled by the
sum of the grid; the slow ones, for JSD and Labbé, on every eighth row. Their neighbours are
checked against ours.
"""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from benchmarks.timing import command, header, row, timed
from benchmarks.versions import WARM_UP_LENGTH

GRID = np.arange(100, 3201, 50)
MEASURES = (
    *("manhattan", "burrows", "cosine", "cosine-delta", "spearman", "spearman-delta"),
    *("jensen-shannon", "soergel", "labbe"),
)
SLOW_PEERS_STEP = 8  # They search for every eighth row.


def main(corpus, length, samples):
    with TemporaryDirectory() as scratch:
        out = Path(scratch, "sweep")
        job = "sweep", corpus, "--out", out, "--overwrite"
        command(*job, "--lengths", WARM_UP_LENGTH)
        ours = {
            name: command(*job, "--lengths", length, "--measures", name)
            for name in [*MEASURES, "paper"]
        }
        found = pd.read_parquet(out / "neighbours.parquet", columns=["measure", "mfw", "neighbour"])

    header(
        "Measure", "Peer", "Peer's loop (s)", "stylodist (s)", "Ratio", "Peak GB", "Same neighbour"
    )
    total = 0
    for name, peer, seconds, agreement in time_peers(corpus, length, samples, found):
        total += seconds
        show(name, peer, seconds, *ours[name], f"{agreement:.2%}")
    show("all nine", "", total, *ours["paper"], "")
    print(f"\nThe sweep is {total / ours['paper'][0]:.0f}× the speed of the best-of-breed loop.")


def show(name, peer, theirs, ours, memory, agreement):
    row(
        name,
        peer,
        f"{theirs:,.0f}",
        f"{ours:.1f}",
        f"{theirs / ours:.1f}×",
        f"{memory:.2f}",
        agreement,
    )


def time_peers(corpus, length, samples, found):
    """For each measure: its peer, the seconds of its loop, and the share of equal neighbours."""
    # Imported late: a child process starts with its parent's peak memory.
    from benchmarks.inputs import fragment_counts
    from benchmarks.peers import PEERS, labbe

    counts, groups = fragment_counts(corpus, length)
    x = counts[:, : GRID[-1]].toarray()
    spread = x.std(axis=0, ddof=1, dtype=np.float64)
    z = ((x - x.mean(axis=0, dtype=np.float64)) / np.where(spread, spread, 1)).astype(np.float32)
    points = GRID[(np.arange(samples) * 2 + 1) * len(GRID) // (2 * samples)]
    rows = np.arange(0, len(groups), SLOW_PEERS_STEP)
    for name, (peer, search, standardised) in PEERS.items():
        seconds = 0
        same = []
        for mfw in points:
            part = np.ascontiguousarray((z if standardised else x)[:, :mfw])
            if name == "jensen-shannon":
                search = partial(search, rows=rows)
            took, nearest = timed(search, part, groups, repeats=3 if "BLAS" in peer else 1)
            own = found.neighbour[(found.measure == name) & (found.mfw == mfw)].to_numpy()
            seconds += took * len(own) / len(nearest)
            same.append(nearest == (own if len(own) == len(nearest) else own[rows]))
        yield name, peer, seconds * GRID.sum() / points.sum(), np.mean(same)
    took, nearest = timed(labbe, counts, groups, rows)
    same = nearest == found.neighbour[found.measure == "labbe"].to_numpy()[rows]
    yield "labbe", "scikit-learn, sparse", took * len(groups) / len(rows), same.mean()
