"""A large matrix as a Zarr array, with a file for each tile."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import product
from math import prod
from pathlib import Path
from typing import Any
from uuid import uuid4

import numpy as np

from stylodist.engine.arrays import Handover, Sink
from stylodist.errors import DamagedResultError, StylodistError
from stylodist.locations import public
from stylodist.results import files
from stylodist.results.checking import REMEDY, StoredFile, reading
from stylodist.studies.job import LazyMatrix

METADATA = "zarr.json"
CHECKSUM_BYTES = 4  # Each tile ends with its CRC-32C, which Zarr checks as it reads.


@contextmanager
def writing_tiles(matrix: LazyMatrix, path: Path, job: str) -> Iterator[Sink]:
    """A sink that keeps the sound tiles which an interrupted run of this job has left at `path`."""
    tiled = matrix.tiled
    chunks = (len(tiled.rows[0]), len(tiled.columns[0]))
    tile_bytes = prod(chunks) * tiled.dtype.itemsize + CHECKSUM_BYTES
    (path / METADATA).unlink(missing_ok=True)
    labels = {"rows": matrix.rows, "columns": matrix.columns, "job": job}
    array = _new_array(path, tiled.shape, chunks, tiled.dtype, labels)
    # It is this run's alone, so a task that outlives the run has nowhere to write.
    inbox = path / f"{files.DRAFT}-{uuid4().hex}"

    def file_of(rows: range, columns: range) -> Path:
        return path / _tile_name(rows.start, columns.start, chunks)

    def is_whole(file: Path) -> bool:
        return file.exists() and file.stat().st_size == tile_bytes

    def earlier(rows: range, columns: range) -> np.ndarray | None:
        if not is_whole(file_of(rows, columns)):
            return None
        try:
            return np.ascontiguousarray(array[rows.start : rows.stop, columns.start : columns.stop])
        except ValueError:  # Its checksum is wrong.
            return None

    def write(rows: range, columns: range, values: np.ndarray) -> None:
        if earlier(rows, columns) is None:
            file_of(rows, columns).unlink(missing_ok=True)
            array[rows.start : rows.stop, columns.start : columns.stop] = values

    def collect(rows: range, columns: range, name: str) -> None:
        files.move(inbox / name, file_of(rows, columns))

    for earlier_inbox in path.glob(f"{files.DRAFT}-*"):
        shutil.rmtree(earlier_inbox, ignore_errors=True)
    inbox.mkdir()
    try:
        deposit = partial(_deposit, inbox=str(inbox), chunks=chunks)
        yield Sink(write, earlier, handover=Handover(deposit, collect))
    finally:
        shutil.rmtree(inbox, ignore_errors=True)
    tiles = {file_of(rows, columns) for rows, columns in product(tiled.rows, tiled.columns)}
    for file in set(path.rglob("*")) - tiles - {path / METADATA}:
        if file.is_file():  # What Zarr was writing when an earlier run was killed.
            file.unlink()
    if lost := sum(not is_whole(file) for file in tiles):
        raise StylodistError(
            f"{lost:,} of the {len(tiles):,} tiles of {path.name} were lost while it was written."
            " Give the same command again."
        )


def _new_array(
    store: Any,
    shape: tuple[int, ...],
    chunks: tuple[int, int],
    dtype: np.dtype,
    attributes: dict[str, Any] | None = None,
) -> Any:
    import zarr
    from zarr.codecs import Crc32cCodec

    return zarr.create_array(
        store,
        shape=shape,
        chunks=chunks,
        dtype=dtype,
        compressors=Crc32cCodec(),  # Distances hardly compress.
        attributes=attributes,
        config={"write_empty_chunks": True},
    )


def _deposit(values: np.ndarray, inbox: str, chunks: tuple[int, int]) -> str | None:
    """The name of a new file in `inbox` that holds the tile; or None, if none can be written."""
    name = uuid4().hex
    encoded: dict[str, Any] = {}
    try:
        with Path(inbox, name).open("xb") as file:
            _new_array(encoded, values.shape, chunks, values.dtype)[:] = values
            file.write(encoded[_tile_name(0, 0, chunks)].as_numpy_array())
    except OSError:
        return None
    return name


class StoredArray:
    """A saved array that refuses to give zeros for a tile that is gone, as Zarr would."""

    def __init__(self, file: StoredFile, labels_digest: str | None) -> None:
        import zarr

        self.path = file.path
        file.check()
        metadata = self.path / METADATA
        self._metadata = StoredFile(metadata, labels_digest or files.hash_of(metadata))
        self._metadata.check()
        self._array = zarr.open_array(str(self.path), mode="r")
        self.shape = self._array.shape
        self.dtype = self._array.dtype
        self.chunks = (self._array.chunks[0], self._array.chunks[1])
        self.rows: list[str] = self._array.attrs["rows"]  # type: ignore[assignment]
        self.columns: list[str] = self._array.attrs["columns"]  # type: ignore[assignment]
        # 0.2.0 could publish an array with tiles missing, and record it so.
        expected = self._array.nchunks
        tiles = [name for name in files.names_in(self.path / "c") if name[-1].isdigit()]
        if len(tiles) < expected:
            raise DamagedResultError(
                f"{public(self.path)} has only {len(tiles):,} of its {expected:,} tiles. {REMEDY}"
            )
        if not all(files.stays_inside(self.path, f"c/{name}") for name in tiles):
            raise DamagedResultError(f"{public(self.path)} links to a file outside its folder.")

    def __getitem__(self, tile: tuple[slice, slice]) -> np.ndarray:
        file = self.path / _tile_name(tile[0].start, tile[1].start, self.chunks)
        with reading(file):
            values = np.asarray(self._array[tile])
            file.stat()
        self._metadata.check()  # Another job's results may have taken its place.
        return values


def _tile_name(row: int, column: int, chunks: tuple[int, int]) -> str:
    return f"c/{row // chunks[0]}/{column // chunks[1]}"
