"""Matrices as tiles of a graph: lazy Dask arrays, or a stream that never holds them whole."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from itertools import product
from math import ceil
from threading import Lock
from typing import Any, NamedTuple
from uuid import uuid4

import numpy as np
from dask.task_spec import Alias, Task, TaskRef

from stylodist.block import Block
from stylodist.engine.graph import Node, layered, task, tasks_of
from stylodist.engine.session import Session
from stylodist.measures.columns import Columns
from stylodist.measures.cuda.device import Gpu
from stylodist.measures.declaration import Measure
from stylodist.measures.matrix import operand, tile, transposed

TILE_ROWS = 2048  # A tile of float64 is then 32 MB.
BLOCK_CELLS = 2**24  # Rows × features.

Digest = Callable[[np.ndarray, range, range], Any]
Blocks = dict[range, Node]


class Handover(NamedTuple):
    """How workers that share the driver's disk write tiles, which then need not travel."""

    deposit: Callable[[np.ndarray], str | None]
    """On a worker: saves a tile, and returns its file's name; or None, if it cannot."""
    collect: Callable[[range, range, str], None]
    """On the driver: puts that file in its place."""


class Sink(NamedTuple):
    """Where tiles go, each with its rows and columns."""

    write: Callable[[range, range, np.ndarray], None] = lambda *_: None
    earlier: Callable[[range, range], np.ndarray | None] = lambda *_: None
    """A tile that an interrupted run has already computed."""
    concurrent: bool = False
    handover: Handover | None = None


def ranges_of(size: int, width: int) -> list[range]:
    """Ranges of rows that are equal but for the last, as Zarr's chunks are."""
    most = int(np.clip(BLOCK_CELLS // width, 1, TILE_ROWS))
    step = ceil(size / ceil(size / most))
    return [range(start, min(start + step, size)) for start in range(0, size, step)]


@dataclass(frozen=True)
class Tiled:
    session: Session
    rows: Sequence[range]
    columns: Sequence[range]
    dtype: np.dtype
    tiles: dict[tuple[range, range], Node]
    """A symmetric matrix has none below its diagonal."""

    @property
    def shape(self) -> tuple[int, int]:
        return self.rows[-1].stop, self.columns[-1].stop

    def array(self) -> Any:
        import dask.array

        name = f"stylodist-{uuid4().hex}"
        tasks, on_gpu = tasks_of(self.tiles.values(), self.session.runner.lasting)
        for (i, rows), (j, columns) in product(enumerate(self.rows), enumerate(self.columns)):
            if node := self.tiles.get((rows, columns)):
                tasks[name, i, j] = Alias((name, i, j), node.key)
            else:
                mirrored = TaskRef(self.tiles[columns, rows].key)
                tasks[name, i, j] = Task((name, i, j), transposed, mirrored)
        chunks = tuple(map(len, self.rows)), tuple(map(len, self.columns))
        meta = np.empty((0, 0), self.dtype)
        return dask.array.Array(layered(name, tasks, on_gpu), name, chunks, meta=meta)

    def stream(self, sink: Sink, digest: Digest | None = None) -> dict[tuple[range, range], Any]:
        """Hand every tile to `sink`. Returns what `digest` made of each, where it was computed."""
        digests = {}
        lock = Lock()
        stopped = False
        handover = sink.handover if self.session.runner.remote else None

        def is_mirrored(rows: range, columns: range) -> bool:
            return self.rows is self.columns and rows != columns

        def deliver(rows: range, columns: range, values: Any, digested: Any) -> None:
            """`values` are the tile, or the names of the files that a worker has written."""
            digests[rows, columns] = digested
            places = [(rows, columns)]
            if is_mirrored(rows, columns):
                places.append((columns, rows))
            if handover and isinstance(values, list):
                write: Callable[[range, range, Any], None] = handover.collect
                parts = values
            else:
                write = sink.write
                parts = _with_mirror(values, is_mirrored(rows, columns))
            with nullcontext() if sink.concurrent else lock:
                if stopped:
                    return
                for place, part in zip(places, parts, strict=True):
                    write(*place, part)
                advance(1)

        def finishing(place: tuple[range, range]) -> Node:
            node = task(_with_digest, self.tiles[place], digest=digest, place=place)
            if handover is None:
                return node
            return task(_deposited, node, deposit=handover.deposit, mirrored=is_mirrored(*place))

        with self.session, self.session.stage("Computing", len(self.tiles)) as advance:
            todo = []
            for place in self.tiles:
                if (values := sink.earlier(*place)) is None:
                    todo.append(place)
                else:
                    deliver(*place, *_with_digest(values, digest, place))
            nodes = [finishing(place) for place in todo]
            try:
                self.session.each(nodes, lambda number, result: deliver(*todo[number], *result))
            finally:
                with lock:  # After Ctrl-C, tasks that are still running must write nothing.
                    stopped = True
        return digests


def frequency_matrix(session: Session, blocks: Blocks, width: int, dtype: np.dtype) -> Tiled:
    columns = range(width)
    tiles = {
        (rows, columns): task(_dense, b, width=width, dtype=dtype) for rows, b in blocks.items()
    }
    return Tiled(session, list(blocks), [columns], dtype, tiles)


def column_statistics(blocks: Blocks, measure: Measure, width: int, for_others: bool) -> Node:
    terms = measure.preparation.column_terms
    parts = [task(Columns.of, block, width=width, terms=terms) for block in blocks.values()]
    merged = task(Columns.merge, parts)
    return task(Columns.for_other_rows, merged) if for_others else merged


def distance_matrix(
    session: Session,
    sides: Sequence[Blocks],
    columns: Node,
    measure: Measure,
    mfw: int,
    dtype: np.dtype,
    gpu: Gpu | None,
) -> Tiled:
    """One side gives a square matrix, of which half is computed."""
    shared: dict[str, Any] = {"measure": measure, "mfw": mfw, "dtype": dtype}
    ready = [
        {rows: task(operand, block, columns, cpu=not gpu, **shared) for rows, block in side.items()}
        for side in sides
    ]
    tiles = {
        (rows, others): task(tile, a, b, fill=gpu and gpu.fill, on_gpu=bool(gpu), **shared)
        for (rows, a), (others, b) in product(ready[0].items(), ready[-1].items())
        if len(sides) == 2 or rows.start <= others.start
    }
    ranges = [list(side) for side in sides]
    return Tiled(session, ranges[0], ranges[-1], dtype, tiles)


def stored_matrix(session: Session, values: Any, chunks: tuple[int, int]) -> Tiled:
    """The tiles of anything that can be sliced like an array."""
    rows, columns = (
        [range(start, min(start + step, size)) for start in range(0, size, step)]
        for size, step in zip(values.shape, chunks, strict=True)
    )
    tiles = {place: task(_window, values=values, place=place) for place in product(rows, columns)}
    return Tiled(session, rows, columns, np.dtype(values.dtype), tiles)


def _window(values: Any, place: tuple[range, range]) -> np.ndarray:
    return np.asarray(values[tuple(slice(part.start, part.stop) for part in place)])


def _dense(block: Block, width: int, dtype: np.dtype) -> np.ndarray:
    return block.dense(block.frequencies().astype(dtype, copy=False), width)


def _with_mirror(values: np.ndarray, mirrored: bool) -> list[np.ndarray]:
    return [values, transposed(values)] if mirrored else [values]


def _deposited(
    digested: tuple[np.ndarray, Any], deposit: Callable[[np.ndarray], str | None], mirrored: bool
) -> tuple[Any, Any]:
    """The tile and its digest, with the names of its files in the tile's place if it has any."""
    values, digest = digested
    names = [deposit(part) for part in _with_mirror(values, mirrored)]
    return (names if all(names) else values), digest


def _with_digest(values: np.ndarray, digest: Any, place: tuple[range, range]) -> tuple[Any, Any]:
    return values, digest and digest(values, *place)
