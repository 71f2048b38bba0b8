"""The graph that finds every fragment's neighbour at every setting.

Fragments are cut into blocks, and half of the block pairs are searched, each for both of its
sides. Where only a sample of queries is scored, they are counted again as further blocks, numbered
after the fragments, and each is searched against all the fragments' blocks.
"""

import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from hashlib import sha256
from threading import Lock

import numpy as np

from stylodist.counting.fragments import Fragments
from stylodist.engine.arrays import column_statistics
from stylodist.engine.checkpoints import Band, Checkpoint
from stylodist.engine.features import Features
from stylodist.engine.graph import Node, task
from stylodist.engine.merging import Merged, Pending, merge_on_workers
from stylodist.engine.session import Advance, Session
from stylodist.engine.store import Store, key
from stylodist.engine.strips import Strip, block_ranges, strips_of
from stylodist.measures.cuda.device import Gpu
from stylodist.measures.declaration import Pass
from stylodist.measures.nearest import Nearest
from stylodist.measures.prepared import prepare
from stylodist.measures.search import Found, search

CHECKPOINT_SHARE = 0.03  # Of the time, at most, that a measure spends writing checkpoints.

Place = tuple[int, str]
"""A length, and the name of a measure."""


@dataclass(frozen=True)
class Search:
    """What to search: every pass, over the fragments of each length."""

    counted: Features
    groups: np.ndarray  # Of the texts. No fragment is matched to one in its own group.
    cuts: Sequence[Fragments]
    passes: Sequence[Pass]
    unit: float
    gpu: Gpu | None
    queries: Mapping[int, np.ndarray] = field(default_factory=dict)
    """For each length that is sampled, the fragments whose neighbours are wanted, ascending."""

    @property
    def largest_mfw(self) -> int:
        return self.passes[0].mfw[-1]

    def rows(self, fragments: Fragments) -> Fragments:
        """The fragments, followed by the queries among them."""
        if fragments.length not in self.queries:
            return fragments
        rows = np.append(np.arange(len(fragments.texts)), self.queries[fragments.length])
        return Fragments(
            fragments.texts[rows], fragments.starts[rows], fragments.stops[rows], fragments.length
        )

    def blocks(self, fragments: Fragments) -> tuple[list[range], list[range]]:
        """The rows in each block of fragments, and in each block of queries."""
        count = len(fragments.texts)
        candidates = block_ranges(count, self.largest_mfw)
        if fragments.length not in self.queries:
            return candidates, []
        queries = block_ranges(len(self.queries[fragments.length]), self.largest_mfw)
        return candidates, [range(count + rows.start, count + rows.stop) for rows in queries]

    def strips(self, fragments: Fragments, work: Pass) -> Iterator[Strip]:
        candidates, queries = self.blocks(fragments)
        return strips_of(work, candidates, fragments.length * self.counted.per_word, queries)

    def bands(self, fragments: Fragments, strip: Strip) -> list[range]:
        """The runs of rows whose neighbours a strip finds."""
        sampled = fragments.length in self.queries
        sides = [strip.columns] if sampled else dict.fromkeys([strip.rows, strip.columns])
        return [range(blocks[0].start, blocks[-1].stop) for blocks in sides]


def find_neighbours(session: Session, job: Search) -> dict[Place, Nearest]:
    """The neighbours of every fragment, or of every query at a length that is sampled."""
    store = session.store
    checkpoints = dict(checkpoints_for(store, job))
    todo = list(pending_strips(job, checkpoints))
    by_key = {
        record.band.key: checkpoint
        for checkpoint in checkpoints.values()
        for record in checkpoint.records.values()
    }

    def receive(merged: Merged) -> None:
        for record in merged.records:
            by_key[record.band.key].join(record, merged.saved)

    with session.stage("Comparing", sum(strip.seconds for strip in todo)) as advance:
        try:
            if session.runner.remote:
                merge_on_workers(session, todo, receive, advance)
            else:
                _merge_here(session, todo, by_key, advance)
        finally:
            store.trim(spare=by_key.keys())
    store.trim()
    return {place: checkpoint.nearest for place, checkpoint in checkpoints.items()}


def _merge_here(
    session: Session, todo: Sequence[Pending], by_key: Mapping[str, Checkpoint], advance: Advance
) -> None:
    """Search the strips on this process's threads, which merge straight into the checkpoints."""
    lock = Lock()
    checkpoints = {id(checkpoint): checkpoint for checkpoint in by_key.values()}
    due = dict.fromkeys(checkpoints, 0.0)

    def receive(number: int, found: Found) -> None:
        strip = todo[number]
        searched = {measure for measure, _, _ in found}
        with lock:
            for bands in zip(*strip.sides, strict=True):
                if bands[0].measure in searched:
                    by_key[bands[0].key].absorb(strip.name, [band.rows for band in bands], found)
            for identity, checkpoint in checkpoints.items():
                began = time.monotonic()
                if checkpoint.unsaved and began >= due[identity]:
                    checkpoint.save()
                    due[identity] = began + (time.monotonic() - began) / CHECKPOINT_SHARE
            advance(strip.seconds)

    try:
        session.each([strip.node for strip in todo], receive)
    finally:
        with lock:
            for checkpoint in checkpoints.values():
                checkpoint.save()


def checkpoints_for(store: Store, job: Search) -> Iterator[tuple[Place, Checkpoint]]:
    """Each measure's checkpoint at each length, with whatever earlier jobs have left of it.

    A key covers the fragments' words and groups and the features used, and nothing else.
    """
    digest = cache(job.counted.digest)
    for fragments in job.cuts:
        rows_key = _rows_key(job, fragments)
        for work in job.passes:
            spans = {rows for s in job.strips(fragments, work) for rows in job.bands(fragments, s)}
            for measure in work.measures:
                grid = work.grid_of(measure)
                features = digest(grid[-1])
                name = key(rows_key, features, grid, measure.identity, job.unit, job.gpu is None)
                bands = [
                    Band(measure.name, grid, rows, key(name, rows))
                    for rows in sorted(spans, key=lambda rows: rows.start)
                ]
                yield (fragments.length, measure.name), Checkpoint.resumed(store, bands)


def _rows_key(job: Search, fragments: Fragments) -> str:
    """A name for the fragments' words and groups, and for the queries among them."""
    corpus = job.counted.corpus
    texts = np.unique(fragments.texts)
    groups = np.unique(job.groups[texts], return_inverse=True)[1]
    hashes = [corpus.hashes[text] for text in texts.tolist()]
    spans = sha256(fragments.starts.tobytes() + groups.tobytes()).hexdigest()
    queries = sha256(job.queries.get(fragments.length, np.empty(0)).tobytes()).hexdigest()
    return key(hashes, spans, queries, fragments.length, corpus.tokenizer, job.counted.families)


def pending_strips(job: Search, checkpoints: Mapping[Place, Checkpoint]) -> Iterator[Pending]:
    """A task for each strip, for those of its measures that the checkpoints lack."""
    for fragments in job.cuts:
        graph = _Graph(job, fragments)
        for work in job.passes:
            own = {
                measure: checkpoints[fragments.length, measure.name] for measure in work.measures
            }
            for strip in job.strips(fragments, work):
                spans = job.bands(fragments, strip)
                missing = tuple(m for m in work.measures if not own[m].has(strip.name, spans))
                if not missing:
                    continue
                part = replace(strip, work=replace(strip.work, measures=missing))
                sides = tuple(
                    tuple(checkpoint.records[rows].band for checkpoint in own.values())
                    for rows in spans
                )
                yield Pending(strip.name, graph.search(work, part), part.seconds, sides)


class _Graph:
    """The tasks for one length. Each block is counted once, and prepared once for each pass."""

    def __init__(self, job: Search, fragments: Fragments) -> None:
        self.job = job
        self.rows = job.rows(fragments)
        self.candidates, self.queries = job.blocks(fragments)
        width = max(int(work.grid[-1]) for work in job.passes)
        self.blocks = {
            rows: job.counted.block(self.rows, rows, width, job.unit)
            for rows in [*self.candidates, *self.queries]
        }
        self.columns: dict[object, Node] = {}
        self.prepared: dict[tuple[str, range], Node] = {}

    def search(self, work: Pass, strip: Strip) -> Node:
        gpu = self.job.gpu
        return task(
            search,
            [self._prepare(work, rows) for rows in strip.rows],
            [self._prepare(work, rows) for rows in strip.columns],
            work=strip.work,
            scan=gpu.scan if gpu else None,
            on_gpu=bool(gpu),
            **({"one_sided": True} if self.queries else {}),
        )

    def _prepare(self, work: Pass, rows: range) -> Node:
        place = (work.lead.name, rows)
        if place not in self.prepared:
            groups = self.job.groups[self.rows.texts[rows.start : rows.stop]]
            self.prepared[place] = task(
                prepare, self.blocks[rows], self._statistics(work), groups=groups, work=work
            )
        return self.prepared[place]

    def _statistics(self, work: Pass) -> Node:
        """The columns' statistics over all the fragments, in which no query counts twice."""
        terms = work.lead.preparation.column_terms
        if terms not in self.columns:
            blocks = {rows: self.blocks[rows] for rows in self.candidates}
            self.columns[terms] = column_statistics(
                blocks, work.lead, self.job.largest_mfw, for_others=False
            )
        return self.columns[terms]
