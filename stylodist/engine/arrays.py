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


class Sink(NamedTuple):
    """Where tiles go, each with its rows and columns."""

    write: Callable[[range, range, np.ndarray], None] = lambda *_: None
    earlier: Callable[[range, range], np.ndarray | None] = lambda *_: None
    """A tile that an interrupted run has already computed."""
    concurrent: bool = False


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

        def deliver(rows: range, columns: range, values: np.ndarray, digested: Any) -> None:
            digests[rows, columns] = digested
            parts = [(rows, columns, values)]
            if self.rows is self.columns and rows != columns:
                parts.append((columns, rows, transposed(values)))
            with nullcontext() if sink.concurrent else lock:
                if stopped:
                    return
                for part in parts:
                    sink.write(*part)
                advance(1)

        with self.session, self.session.stage("Computing", len(self.tiles)) as advance:
            todo = []
            for place in self.tiles:
                if (values := sink.earlier(*place)) is None:
                    todo.append(place)
                else:
                    deliver(*place, *_with_digest(values, digest, place))
            nodes = [task(_with_digest, self.tiles[p], digest=digest, place=p) for p in todo]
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


def _with_digest(values: np.ndarray, digest: Any, place: tuple[range, range]) -> tuple[Any, Any]:
    return values, digest and digest(values, *place)
