"""Matrices as files: CSV when small; Parquet for a large frequency table, Zarr for distances."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq

from stylodist.corpus.table import escaped, unescaped
from stylodist.engine.arrays import Sink, Tiled, stored_matrix
from stylodist.engine.session import Session
from stylodist.studies.job import LazyMatrix
from stylodist.studies.matrices.plan import CSV_CELLS


def file_name(matrix: LazyMatrix, as_csv: bool) -> str:
    large = ".zarr" if matrix.name == "distances" else ".parquet"
    return matrix.name + (".csv" if as_csv or np.prod(matrix.tiled.shape) <= CSV_CELLS else large)


def writing(matrix: LazyMatrix, path: Path, unfinished: Path) -> AbstractContextManager[Sink]:
    return _zarr(matrix, path, unfinished) if path.suffix == ".zarr" else _by_rows(matrix, path)


@contextmanager
def _zarr(matrix: LazyMatrix, path: Path, unfinished: Path) -> Iterator[Sink]:
    """It grows at `unfinished`, where a job that is given again finds the tiles already done."""
    import zarr

    tiled = matrix.tiled
    chunks = len(tiled.rows[0]), len(tiled.columns[0])
    (unfinished / "zarr.json").unlink(missing_ok=True)
    array = zarr.create_array(
        unfinished,
        shape=tiled.shape,
        chunks=chunks,
        dtype=tiled.dtype,
        compressors=None,  # Distances hardly compress.
        attributes={"rows": matrix.rows, "columns": matrix.columns},
        config={"write_empty_chunks": True},
    )

    def chunk(rows: range, columns: range) -> Path:
        return unfinished / "c" / f"{rows.start // chunks[0]}" / f"{columns.start // chunks[1]}"

    def whole(file: Path) -> bool:
        return file.exists() and file.stat().st_size == np.prod(chunks) * tiled.dtype.itemsize

    def write(rows: range, columns: range, values: np.ndarray) -> None:
        if not whole(file := chunk(rows, columns)):
            file.unlink(missing_ok=True)
            array[rows.start : rows.stop, columns.start : columns.stop] = values

    def earlier(rows: range, columns: range) -> np.ndarray | None:
        if not whole(chunk(rows, columns)):
            return None
        return np.ascontiguousarray(array[rows.start : rows.stop, columns.start : columns.stop])

    yield Sink(write, earlier)
    unfinished.rename(path)


@contextmanager
def _by_rows(matrix: LazyMatrix, path: Path) -> Iterator[Sink]:
    """Tiles come in any order, so a band of rows waits until those above it are written."""
    tiled, csv = matrix.tiled, path.suffix == ".csv"
    labels, headings = (pd.Series(names, dtype="str") for names in (matrix.rows, matrix.columns))
    if csv:
        labels, headings = escaped(labels), escaped(headings)
    number = pa.from_numpy_dtype(tiled.dtype)
    schema = pa.schema([("text", pa.large_string()), *((name, number) for name in headings)])
    waiting: dict[range, dict[int, np.ndarray]] = {rows: {} for rows in tiled.rows}

    def sink(rows: range, columns: range, values: np.ndarray) -> None:
        waiting[rows][columns.start] = values
        while waiting and len(parts := waiting[band := next(iter(waiting))]) == len(tiled.columns):
            lines = np.concatenate([parts[start].T for start in sorted(parts)])
            names = pa.array(labels[band.start : band.stop], pa.large_string())
            writer.write_table(
                pa.Table.from_arrays([names, *np.ascontiguousarray(lines)], schema=schema)
            )
            del waiting[band]

    with path.open("wb") as file:
        if csv:
            file.write(
                pd.DataFrame(columns=schema.names).to_csv(index=False, lineterminator="\n").encode()
            )
            options = pa.csv.WriteOptions(include_header=False)
            writer = pa.csv.CSVWriter(file, schema, write_options=options)
        else:
            writer = pq.ParquetWriter(file, schema, write_statistics=False)
        with writer:
            yield Sink(sink)


def read_matrix(path: Path, dtype: str) -> tuple[list[str], list[str], Tiled]:
    values: Any
    if path.suffix == ".zarr":
        import zarr

        values = zarr.open_array(str(path), mode="r")
        rows, columns = values.attrs["rows"], values.attrs["columns"]
        return rows, columns, stored_matrix(Session(), values, values.chunks)
    if path.suffix == ".csv":
        frame = pd.read_csv(
            BytesIO(path.read_bytes()), header=None, dtype="str", keep_default_na=False
        )
        rows, columns = (list(unescaped(names)) for names in (frame.iloc[1:, 0], frame.iloc[0, 1:]))
        values = frame.iloc[1:, 1:].to_numpy().astype(dtype)
    else:
        table = pq.ParquetFile(BytesIO(path.read_bytes())).read(use_threads=False)
        rows, columns = table[0].to_pylist(), table.column_names[1:]
        values = np.stack([column.to_numpy() for column in table.columns[1:]], axis=1)
    return rows, columns, stored_matrix(Session(), values, values.shape)
