"""What a sweep on a cluster sends to its driver, and from that a million fragments' projection.

Two real sweeps run on two loopback workers, while every byte that the driver reads is counted.
The million's graph is then built, and its first wave handed to the scheduler. That wave's first
tasks ask for a resource that no worker has, so nothing of it runs.
"""

import os
import time
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np
import psutil
import pyarrow as pa
from distributed import Client
from distributed.comm import tcp

import stylodist
from benchmarks.timing import header, row, timed
from stylodist.counting.fragments import cut
from stylodist.counting.notation import Family
from stylodist.counting.tokenizers import Tokenizer
from stylodist.engine import merging, neighbours
from stylodist.engine.checkpoints import Band, Checkpoint, Record
from stylodist.engine.features import Counted, Features, Vocabulary
from stylodist.engine.graph import task
from stylodist.engine.reading import Tokenised
from stylodist.engine.session import Session
from stylodist.engine.store import Store, key
from stylodist.measures.catalogue import PAPER
from stylodist.measures.declaration import passes
from stylodist.measures.nearest import Nearest
from stylodist.studies.sweep.plan import NEIGHBOUR_BYTES, neighbour_bytes
from tests.clusters import CommandCluster, wait_for
from tests.corpora import invented

WORKS = 8000
WORDS = 157_500  # Which gives each work 125 fragments.
LENGTH = 2500
GRID = tuple(range(100, 3201, 50))
WORKERS = 100  # Of one thread each, in the projection.
BLOCK_ROW_BYTES = 7500  # A prepared fragment of 2,500 words.
BAND_ROWS = 20_000  # About as many as in the million's bands.


def received_share(address, words):
    """Measure a real sweep. Returns the bytes that reach the driver for each byte of its result."""
    received = []
    from_frames = tcp.from_frames

    def counting(frames, *arguments, **keywords):
        received.append(sum(memoryview(frame).nbytes for frame in frames))
        return from_frames(frames, *arguments, **keywords)

    job = {"lengths": 100, "mfw": "10:320:10", "measures": "manhattan,cosine", "quiet": True}
    with patch.object(tcp, "from_frames", counting):
        result = stylodist.sweep(invented("ABCDE", 4, words), scheduler=address, **job)
    final = NEIGHBOUR_BYTES * len(result.neighbours)
    row(
        f"A sweep of {result.summary.fragments.max():,} fragments: its result; sent to the driver",
        f"{final / 1e6:.1f} MB; {sum(received) / 1e6:.1f} MB ({sum(received) / final:.2f}×)",
    )
    return sum(received) / final


def million():
    """The search over a million fragments, and its strips."""
    firsts = np.arange(0, WORKS, 5)
    streams = [replace(task(int, x=first), on_gpu=True) for first in firsts]
    corpus = Tokenised([], Tokenizer(), np.full(WORKS, WORDS), [], None, [], streams, firsts)
    words = Counted(corpus, Family(), pa.array([]), [task(int, stream) for stream in streams])
    counted = Features([words], [], Vocabulary(words.tokens))
    fragments = cut(corpus.sizes, LENGTH, 0.5)
    groups = np.arange(WORKS, dtype=np.int32)
    job = neighbours.Search(counted, groups, [fragments], passes(PAPER, GRID, 500_000), 1.0, None)
    checkpoints = {}  # Without their arrays, which would take 6 GB.
    for work in job.passes:
        spans = {rows for s in job.strips(fragments, work) for rows in job.bands(fragments, s)}
        for measure in work.measures:
            bands = [Band(measure.name, work.grid_of(measure), rows, "") for rows in spans]
            records = {band.rows: Record(band, None, set()) for band in bands}
            checkpoints[LENGTH, measure.name] = Checkpoint(None, None, records)
    return job, list(neighbours.pending_strips(job, checkpoints))


def strip_result(number):
    return {("cosine", GRID[0], 0): Nearest.unknown(len(GRID), BAND_ROWS)}


def merging_rate(session):
    """The bytes a second that a worker takes in, merges and saves."""
    sides = ((Band("cosine", GRID, range(BAND_ROWS), key("benchmark")),),)
    todo = [merging.Pending(str(n), task(strip_result, number=n), 0.0, sides) for n in range(48)]
    seconds, _ = timed(merging.merge_on_workers, session, todo, lambda _: None, lambda _: None)
    return len(todo) * size_of(sides[0]) / seconds


def size_of(bands):
    return sum(NEIGHBOUR_BYTES * len(band.grid) * len(band.rows) for band in bands)


def schedule(session, client, scheduler_pid, wave):
    """Hand a wave to the scheduler, and show what that takes."""

    def known():
        return client.run_on_scheduler(lambda dask_scheduler: len(dask_scheduler.tasks))

    began = time.perf_counter()
    shared = merging.SharedStore.marked(Store.default())
    session.keep(list(merging.merges_of(wave, {}, shared).values()))
    wait_for(lambda: known() > len(wave), 600)
    seconds = time.perf_counter() - began
    memory = psutil.Process(scheduler_pid).memory_info().rss
    row(
        f"Handing its first wave, of {known():,} tasks, to a scheduler",
        f"{seconds:.1f} s, and {memory / 1e9:.2f} GB there",
    )


def project(job, todo, waves, share, rate):
    (fragments,) = job.cuts
    strips = [strip for work in job.passes for strip in job.strips(fragments, work)]
    final = neighbour_bytes(len(fragments.texts), job.passes)
    rows = [sum(map(len, {*strip.rows, *strip.columns})) for strip in strips]
    merged = sum(neighbour_bytes(n, [strip.work]) for n, strip in zip(rows, strips, strict=True))
    saved = sum(size_of(b) for wave in waves for b in {b for strip in wave for b in strip.sides})
    header("Projected for a million fragments", f"On {WORKERS} workers")
    row("The result; sent to the driver", f"{final / 1e9:.1f} GB; {share * final / 1e9:.1f} GB")
    row("Merged on the workers", f"{merged / 1e9:,.0f} GB: {merged / rate / WORKERS:.0f} s each")
    row("Checkpoints written by the workers, in all", f"{saved / 1e9:,.0f} GB")
    row("Blocks sent between workers, at most", f"{BLOCK_ROW_BYTES * sum(rows) / 1e9:,.0f} GB")
    row("The largest task's memory", f"{max(strip.memory for strip in strips) / 1e9:.2f} GB")
    hours = sum(strip.seconds for strip in todo) / 3600
    row("Work, by the planner's model", f"{hours:,.0f} core-hours: {hours / WORKERS:.1f} h each")


def main():
    header("Step", "Measured")
    with TemporaryDirectory() as name, CommandCluster(Path(name)) as running:
        os.environ["STYLODIST_CACHE"] = str(Path(name, "cache"))
        for worker in "ab":
            running.worker(worker)
        with Client(running.address) as client:
            client.wait_for_workers(2)
            shares = [received_share(running.address, words) for words in (15_000, 45_000)]
            with Session() as session:
                seconds, _ = timed(session.gather, *(task(dict, n=n) for n in range(1000)))
                row("An empty task, from the driver and back", f"{seconds:.1f} ms")
                rate = merging_rate(session)
                row("Merging on a worker", f"{rate / 1e6:.0f} MB/s")
                seconds, (job, todo) = timed(million)
                waves = list(merging.waves_of(todo, WORKERS))
                row(
                    f"Building a million fragments' {len(todo):,} searches, in {len(waves)} waves",
                    f"{seconds:.1f} s",
                )
                schedule(session, client, running.processes[0].pid, waves[0])
    project(job, todo, waves, shares[-1], rate)
