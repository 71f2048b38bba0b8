"""The graph that finds every fragment's neighbour at every setting.

Fragments are cut into blocks, and half of the block pairs are searched, each for both of its
sides. The client merges what each task finds and keeps a checkpoint, so a repeated job resumes.
"""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from hashlib import sha256
from threading import Lock

import numpy as np

from stylodist.counting.fragments import Fragments
from stylodist.engine.arrays import column_statistics
from stylodist.engine.features import Features
from stylodist.engine.graph import Node, task
from stylodist.engine.session import Session
from stylodist.engine.store import Store, key
from stylodist.engine.strips import Strip, block_ranges, strips_of
from stylodist.measures.cuda.device import Gpu
from stylodist.measures.declaration import Measure, Pass
from stylodist.measures.nearest import Nearest
from stylodist.measures.prepared import prepare
from stylodist.measures.search import Found, search

CHECKPOINT_SHARE = 0.03  # Of the time, at most, that a measure spends writing checkpoints.


@dataclass(frozen=True)
class Search:
    counted: Features
    groups: np.ndarray  # Of the texts.
    cuts: Sequence[Fragments]
    works: Sequence[Pass]
    unit: float
    gpu: Gpu | None

    def strips(self, fragments: Fragments) -> Iterator[tuple[Pass, Strip]]:
        ranges = block_ranges(len(fragments.texts), self.works[0].mfw[-1])
        counted = fragments.length * self.counted.per_word
        return ((work, strip) for work in self.works for strip in strips_of(work, ranges, counted))


@dataclass
class Checkpoint:
    """One measure's neighbours at one length, and the strips that have gone into them."""

    store: Store
    key: str
    grid: tuple[int, ...]
    nearest: Nearest
    done: set[str] = field(default_factory=set)
    unsaved: bool = False
    due: float = 0.0

    def resume(self) -> None:
        if saved := self.store.get(self.key):
            self.done = set(saved.pop("done").tolist())
            self.nearest = Nearest(**saved)

    def absorb(self, strip: Strip, measure: Measure, found: Found) -> None:
        for (name, first_mfw, first_row), part in found.items():
            if name == measure.name:
                self.nearest.absorb(part, self.grid.index(first_mfw), first_row)
        self.done.add(strip.name)
        self.unsaved = True

    def save_if_due(self) -> None:
        if self.unsaved and (start := time.monotonic()) >= self.due:
            self.save()
            self.due = start + (time.monotonic() - start) / CHECKPOINT_SHARE

    def save(self) -> None:
        if self.unsaved:
            self.store.put(self.key, self.nearest._asdict() | {"done": np.array(sorted(self.done))})
            self.unsaved = False


def find_neighbours(session: Session, job: Search) -> dict[tuple[int, str], Nearest]:
    """By length and measure."""
    store = session.store
    checkpoints = dict(_checkpoints(store, job))
    todo, lock = list(tasks_for(job, checkpoints)), Lock()
    with session.stage("Comparing", sum(strip.seconds for _, strip, _ in todo)) as advance:

        def receive(number: int, found: Found) -> None:
            length, strip, _ = todo[number]
            with lock:
                for measure in strip.work.measures:
                    checkpoints[length, measure.name].absorb(strip, measure, found)
                for checkpoint in checkpoints.values():
                    checkpoint.save_if_due()
                advance(strip.seconds)

        try:
            session.each([node for *_, node in todo], receive)
        finally:
            with lock:
                for checkpoint in checkpoints.values():
                    checkpoint.save()
            store.trim(spare={checkpoint.key for checkpoint in checkpoints.values()})
    store.trim()
    return {place: checkpoint.nearest for place, checkpoint in checkpoints.items()}


def _checkpoints(store: Store, job: Search) -> Iterator[tuple[tuple[int, str], Checkpoint]]:
    """A key covers the fragments' words and groups and the features used, and nothing else."""
    counted, digest = job.counted, cache(job.counted.digest)
    for fragments in job.cuts:
        texts = np.unique(fragments.texts)
        groups = np.unique(job.groups[texts], return_inverse=True)[1]
        hashes = [counted.corpus.hashes[text] for text in texts.tolist()]
        spans = sha256(fragments.starts.tobytes() + groups.tobytes()).hexdigest()
        rows = key(hashes, spans, fragments.length, counted.corpus.tokenizer, counted.families)
        for work in job.works:
            for measure in work.measures:
                grid = work.grid_of(measure)
                features = digest(grid[-1])
                name = key(rows, features, grid, measure.identity, job.unit, job.gpu is None)
                checkpoint = Checkpoint(
                    store, name, grid, Nearest.unknown(len(grid), len(fragments.texts))
                )
                checkpoint.resume()
                yield (fragments.length, measure.name), checkpoint


def tasks_for(
    job: Search, checkpoints: dict[tuple[int, str], Checkpoint]
) -> Iterator[tuple[int, Strip, Node]]:
    for fragments in job.cuts:
        length, graph = fragments.length, _Graph(job, fragments)
        for work, strip in job.strips(fragments):
            name = strip.name
            if missing := [
                m for m in work.measures if name not in checkpoints[length, m.name].done
            ]:
                strip = replace(strip, work=replace(strip.work, measures=tuple(missing)))
                yield length, strip, graph.search(work, strip)


class _Graph:
    """The tasks for one length. Each block is counted once, and prepared once for each pass."""

    def __init__(self, job: Search, fragments: Fragments) -> None:
        self.job, self.fragments = job, fragments
        self.mfw, width = job.works[0].mfw[-1], max(int(work.grid[-1]) for work in job.works)
        ranges = block_ranges(len(fragments.texts), self.mfw)
        self.blocks = {rows: job.counted.block(fragments, rows, width, job.unit) for rows in ranges}
        self.columns: dict[object, Node] = {}
        self.prepared: dict[tuple[str, range], Node] = {}

    def search(self, work: Pass, strip: Strip) -> Node:
        gpu = self.job.gpu
        sides = ([self._prepare(work, r) for r in band] for band in (strip.rows, strip.columns))
        return task(search, *sides, work=strip.work, scan=gpu and gpu.scan, on_gpu=bool(gpu))

    def _prepare(self, work: Pass, rows: range) -> Node:
        if (terms := work.lead.preparation.column_terms) not in self.columns:
            self.columns[terms] = column_statistics(self.blocks, work.lead, self.mfw, False)
        if (place := (work.lead.name, rows)) not in self.prepared:
            groups = self.job.groups[self.fragments.texts[rows.start : rows.stop]]
            self.prepared[place] = task(
                prepare, self.blocks[rows], self.columns[terms], groups=groups, work=work
            )
        return self.prepared[place]
