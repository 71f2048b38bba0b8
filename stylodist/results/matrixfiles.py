"""Matrices as files: CSV when small; Parquet for a large frequency table, Zarr for distances."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from io import BytesIO
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq

from stylodist.corpus.table import escaped, unescaped
from stylodist.engine.arrays import Sink, Tiled, stored_matrix
from stylodist.engine.session import Session
from stylodist.errors import StylodistError
from stylodist.results.checking import StoredFile, reading
from stylodist.results.tablefiles import encoding_for
from stylodist.results.zarrfiles import StoredArray, writing_tiles
from stylodist.studies.job import LazyMatrix
from stylodist.studies.matrices.plan import CSV_CELLS


def file_name(matrix: LazyMatrix, as_csv: bool) -> str:
    if as_csv or np.prod(matrix.tiled.shape) <= CSV_CELLS:
        return f"{matrix.name}.csv"
    return matrix.name + (".zarr" if matrix.name == "distances" else ".parquet")


def writing(matrix: LazyMatrix, path: Path, job: str) -> AbstractContextManager[Sink]:
    """A sink for the matrix's tiles. Leaving the block checks that every one has come."""
    if path.suffix == ".zarr":
        return writing_tiles(matrix, path, job)
    return _writing_rows(matrix, path)


@contextmanager
def _writing_rows(matrix: LazyMatrix, path: Path) -> Iterator[Sink]:
    """Tiles come in any order, so a band of rows waits until those above it are written."""
    tiled = matrix.tiled
    labels = pd.Series(matrix.rows, dtype="str")
    headings = pd.Series(matrix.columns, dtype="str")
    if path.suffix == ".csv":
        labels = escaped(labels)
        headings = escaped(headings)
    number = pa.from_numpy_dtype(tiled.dtype)
    schema = pa.schema([("text", pa.large_string()), *((name, number) for name in headings)])
    waiting: dict[range, dict[int, np.ndarray]] = {rows: {} for rows in tiled.rows}

    def write(rows: range, columns: range, values: np.ndarray) -> None:
        waiting[rows][columns.start] = values
        while waiting:
            band, tiles = next(iter(waiting.items()))
            if len(tiles) < len(tiled.columns):
                return
            by_column = np.concatenate([tiles[start].T for start in sorted(tiles)])
            names = pa.array(labels[band.start : band.stop], pa.large_string())
            writer.write_table(
                pa.Table.from_arrays([names, *np.ascontiguousarray(by_column)], schema=schema)
            )
            del waiting[band]

    with path.open("wb") as file:
        if path.suffix == ".csv":
            header = pd.DataFrame(columns=schema.names).to_csv(index=False, lineterminator="\n")
            file.write(header.encode(encoding_for(header + "".join(matrix.rows))))
            options = pa.csv.WriteOptions(include_header=False)
            writer = pa.csv.CSVWriter(file, schema, write_options=options)
        else:
            writer = pq.ParquetWriter(file, schema, write_statistics=False)
        with writer:
            yield Sink(write)
    if waiting:
        raise StylodistError(f"{path.name} lacks some of its rows. Give the same command again.")


def read_matrix(
    file: StoredFile, dtype: str, labels_digest: str | None
) -> tuple[list[str], list[str], Tiled]:
    """The labels of a saved matrix's rows and columns, and its tiles."""
    with reading(file.path):
        if file.path.suffix == ".zarr":
            array = StoredArray(file, labels_digest)
            return array.rows, array.columns, stored_matrix(Session(), array, array.chunks)
        data = BytesIO(file.read())
        if file.path.suffix == ".csv":
            frame = pd.read_csv(data, header=None, dtype="str", keep_default_na=False)
            rows = list(unescaped(frame.iloc[1:, 0]))
            columns = list(unescaped(frame.iloc[0, 1:]))
            values = frame.iloc[1:, 1:].to_numpy().astype(dtype)
        else:
            table = pq.ParquetFile(data).read(use_threads=False)
            rows = table[0].to_pylist()
            columns = table.column_names[1:]
            values = np.stack([column.to_numpy() for column in table.columns[1:]], axis=1)
        return rows, columns, stored_matrix(Session(), values, values.shape)
