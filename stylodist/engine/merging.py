"""On a cluster, neighbours are merged by the workers, and each band comes to the driver once.

The strips run in waves. After each wave, every band that it touched is merged, saved where the
workers share the driver's store, and held on its worker for the next. So the unmerged results
never exceed one wave's, and a job that is killed loses one wave at most.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple
from uuid import uuid4

from stylodist.engine.checkpoints import Band, Record
from stylodist.engine.graph import Node, task
from stylodist.engine.session import Advance, Session
from stylodist.engine.store import Store, key
from stylodist.measures.search import Found

# Threads stand idle at a wave's end, and the next wave counts its blocks again. With these two
# least sizes for each thread, that costs a few percent.
WAVE_SECONDS = 120.0
WAVE_TASKS = 8
FAN_IN = 6  # Strips to a merging task, which must hold all their results at once.

Bands = tuple[Band, ...]
"""The same rows, for each measure of a pass."""


class Pending(NamedTuple):
    """A strip that has yet to be searched."""

    name: str
    node: Node
    seconds: float
    sides: tuple[Bands, ...]  # What it finds neighbours for.


class Merged(NamedTuple):
    records: list[Record]
    saved: bool


class SharedStore(NamedTuple):
    """The driver's store, and a mark in it, by which a worker knows that it sees the same one."""

    store: Store
    mark: bytes

    @classmethod
    def marked(cls, store: Store) -> "SharedStore":
        mark = store.read(key("mark")) or uuid4().bytes
        store.write(key("mark"), mark)
        return cls(store, mark)

    def is_seen(self) -> bool:
        return self.store.read(key("mark")) == self.mark


def merge_on_workers(
    session: Session, todo: Sequence[Pending], receive: Callable[[Merged], None], advance: Advance
) -> None:
    """Search the strips, and hand over each band as soon as it is complete."""
    shared = SharedStore.marked(session.store)
    last_strips = {bands: strip for strip in todo for bands in strip.sides}
    held: dict[Bands, Node] = {}
    try:
        for wave in waves_of(todo, session.threads):
            merges = merges_of(wave, held, shared)
            complete = {b for strip in wave for b in strip.sides if last_strips[b] is strip}
            earlier = [held[bands] for bands in merges if bands in held]
            held |= merges
            try:
                _run_wave(session, wave, merges, complete, receive, advance)
            finally:
                session.release([*earlier, *(held.pop(bands) for bands in complete)])
    finally:
        session.release(list(held.values()))


def waves_of(todo: Sequence[Pending], threads: int) -> Iterator[list[Pending]]:
    """Consecutive runs of the strips, each enough to keep the threads busy."""
    wave: list[Pending] = []
    seconds = 0.0
    for strip in todo:
        wave.append(strip)
        seconds += strip.seconds
        if len(wave) >= WAVE_TASKS * threads and seconds >= WAVE_SECONDS * threads:
            yield wave
            wave = []
            seconds = 0.0
    if wave:
        yield wave


def merges_of(
    wave: Sequence[Pending], held: dict[Bands, Node], shared: SharedStore
) -> dict[Bands, Node]:
    """For each band that a wave touches, the task that adds the wave to what is held of it."""
    touching: dict[Bands, list[Pending]] = {}
    for strip in wave:
        for bands in strip.sides:
            touching.setdefault(bands, []).append(strip)
    merges = {}
    for bands, strips in touching.items():
        earlier = [held[bands]] if bands in held else []
        for start in range(0, len(strips), FAN_IN):
            some = strips[start : start + FAN_IN]
            merges[bands] = task(
                merge,
                earlier,
                [strip.node for strip in some],
                names=[strip.name for strip in some],
                bands=bands,
                shared=shared,
                save=start + FAN_IN >= len(strips),
            )
            earlier = [merges[bands]]
    return merges


def _run_wave(
    session: Session,
    wave: Sequence[Pending],
    merges: dict[Bands, Node],
    complete: set[Bands],
    receive: Callable[[Merged], None],
    advance: Advance,
) -> None:
    """Wait for a wave. Only complete bands are fetched; for the rest, a receipt stands in."""
    strip_receipts = [task(_receipt, strip.node) for strip in wave]
    merge_receipts = [task(_receipt, merges[bands]) for bands in merges if bands not in complete]
    receipts = [*strip_receipts, *merge_receipts]

    def take(number: int, result: Any) -> None:
        if number < len(wave):
            advance(wave[number].seconds)
        elif number >= len(receipts):
            receive(result)

    try:
        # In one graph, or a strip might be merged and forgotten before its receipt is asked for.
        session.keep([*receipts, *merges.values()])
        session.each([*receipts, *(merges[bands] for bands in complete)], take)
    finally:
        session.release(receipts)


def merge(
    earlier: Sequence[Merged],
    results: Sequence[Found],
    names: Sequence[str],
    bands: Bands,
    shared: SharedStore,
    save: bool,
) -> Merged:
    """New records of the bands: those `earlier`, or else the store's, and the strips' results."""
    records = [Record.empty(band) for band in bands]
    is_shared = shared.is_seen()
    for number, record in enumerate(records):
        if earlier:
            record.join(earlier[0].records[number])
        elif is_shared:
            record.resume(shared.store)
        for name, found in zip(names, results, strict=True):
            record.absorb(name, found)
        if save and is_shared:
            record.save(shared.store)
    return Merged(records, saved=save and is_shared)


def _receipt(_: object) -> None:
    """Tells the driver that a task is done, without its result."""
