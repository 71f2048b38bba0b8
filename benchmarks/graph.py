"""The graph of a sweep over a million fragments: the cost to build it and to schedule it.

A real scheduler takes the whole graph. Its first tasks ask for a resource that no worker has, so
nothing runs. The cost of a task and of a transfer are then measured on two loopback workers.
"""

import time
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import psutil
import pyarrow as pa
from distributed import Client

from benchmarks.timing import header, row, timed
from stylodist.counting.fragments import cut
from stylodist.counting.notation import Family
from stylodist.counting.tokenizers import Tokenizer
from stylodist.engine import neighbours
from stylodist.engine.cluster import Cluster
from stylodist.engine.features import Counted, Features, Vocabulary
from stylodist.engine.graph import task
from stylodist.engine.reading import Tokenised
from stylodist.measures.catalogue import PAPER
from stylodist.measures.declaration import passes
from stylodist.measures.nearest import Nearest
from tests.clusters import CommandCluster, wait_for

WORKS, WORDS = 8000, 157_500


def million():
    firsts = np.arange(0, WORKS, 5)
    streams = [replace(task(int), on_gpu=True) for _ in firsts]
    corpus = Tokenised([], Tokenizer(), np.full(WORKS, WORDS), [], None, [], streams, firsts)
    words = Counted(corpus, Family(), pa.array([]), [task(int, s) for s in streams])
    counted = Features([words], [], Vocabulary(words.tokens))
    works = passes(PAPER, range(100, 3201, 50), 500_000)
    cuts = [cut(corpus.sizes, 2500, 0.5)]
    job = neighbours.Search(counted, np.arange(WORKS, dtype=np.int32), cuts, works, 1.0, None)
    nothing = neighbours.Checkpoint(None, "", (), None)
    return list(neighbours.tasks_for(job, {(2500, measure.name): nothing for measure in PAPER}))


def main():
    header("Step", "Measured")
    seconds, todo = timed(million)
    strips = [strip for _, strip, _ in todo]
    row(f"Building {len(todo):,} search tasks", f"{seconds:.1f} s")
    with TemporaryDirectory() as name, CommandCluster(Path(name)) as running:
        for worker in "ab":
            running.worker(worker)
        with Client(running.address) as client:
            client.wait_for_workers(2)
            with Cluster(None, client) as cluster:
                seconds, _ = timed(
                    cluster.each, [task(dict, n=n) for n in range(2000)], lambda *_: None
                )
                row("An empty task, from the client and back", f"{seconds / 2:.1f} ms")
                large = [task(Nearest.unknown, points=63, rows=40_000 - n) for n in range(40)]
                into = Nearest.unknown(63, 40_000)
                seconds, _ = timed(cluster.each, large, lambda _, part: into.absorb(part))
                row(
                    "Fetching and merging results",
                    f"{40 * 63 * 40_000 * 12 / seconds / 1e6:.0f} MB/s",
                )

                began = time.perf_counter()
                cluster.keep([node for *_, node in todo])

                def known():
                    return client.run_on_scheduler(lambda dask_scheduler: len(dask_scheduler.tasks))

                wait_for(lambda: known() > len(todo), 600)
                memory = psutil.Process(running.processes[0].pid).memory_info().rss
                row(
                    f"Handing {known():,} tasks to the scheduler",
                    f"{time.perf_counter() - began:.1f} s",
                )
                row("The scheduler's memory", f"{memory / 1e9:.2f} GB")

    def moved(strip):
        return sum(map(len, {*strip.rows, *strip.columns}))

    results = sum(
        12 * moved(s) * sum(len(s.work.grid_of(m)) for m in s.work.measures) for s in strips
    )
    row("Results sent to the client", f"{results / 1e9:,.0f} GB")
    row(
        "Blocks sent between workers, at most",
        f"{sum(7500 * moved(s) for s in strips) / 1e9:,.0f} GB",
    )
    row("The largest task's memory", f"{max(s.memory for s in strips) / 1e9:.2f} GB")
    row("Work, by the planner's model", f"{sum(s.seconds for s in strips) / 3600:,.0f} core-hours")
