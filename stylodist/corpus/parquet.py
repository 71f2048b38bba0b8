"""Parquet tables, which are measured before they are unpacked."""

import io
from collections.abc import Callable, Sequence
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from stylodist.corpus.limits import CORPUS_BYTES, TABLE_ROWS, check_size, check_unpacked
from stylodist.errors import StylodistError

_NUMBER_BYTES = 4  # At the least, and twice that at the most.
_BATCH = 2**16  # Rows at a time.
_CAUTIOUS_BATCH = 4  # Where each row may be as long as its whole column.


def read_parquet(
    data: bytes, name: str, sample: tuple[int, Callable[[Sequence[str]], list[int]]] | None = None
) -> pd.DataFrame:
    """The table; or a sample, given as a number of rows and a choice of columns by their names."""
    _check_size(data, name)
    if sample is None:
        return pd.read_parquet(io.BytesIO(data))
    rows, chosen = sample
    with pq.ParquetFile(io.BytesIO(data)) as file:
        names = file.schema_arrow.names
        batches = file.iter_batches(rows, columns=[names[place] for place in chosen(names)])
        return next(batches, pa.table({})).to_pandas()


def _check_size(data: bytes, name: str) -> None:
    footer = pq.read_metadata(io.BytesIO(data))
    if footer.num_rows > TABLE_ROWS:
        raise StylodistError(
            f"{name} has {footer.num_rows:,} rows, and the limit is {TABLE_ROWS:,}."
        )
    # A column's own metadata would say more, but asking for it ends the process if it is damaged.
    stored = sum(footer.row_group(n).total_byte_size for n in range(footer.num_row_groups))
    columns = [footer.schema.column(place) for place in range(footer.num_columns)]
    varying = [
        column.path
        for column in columns
        if "BYTE_ARRAY" in column.physical_type or column.max_repetition_level
    ]
    numbers = footer.num_rows * (len(columns) - len(varying)) * _NUMBER_BYTES
    check_size(f"{name}, unpacked,", max(numbers, stored), CORPUS_BYTES)
    check_unpacked(name, stored - 2 * numbers, len(data))
    if varying:
        try:
            _check_cells(data, name, varying, by_number=True)
        except (OSError, NotImplementedError):  # Some encodings cannot be read by number.
            _check_cells(data, name, varying, by_number=False)


def _check_cells(data: bytes, name: str, columns: list[str], by_number: bool) -> None:
    """A text that many rows repeat is stored once. Read by its number, it stays so."""
    size = 0
    with pq.ParquetFile(io.BytesIO(data), read_dictionary=columns if by_number else None) as file:
        for batch in file.iter_batches(_BATCH if by_number else _CAUTIOUS_BATCH, columns=columns):
            size += sum(map(_unpacked_size, batch.columns))
            check_unpacked(name, size, len(data))


def _unpacked_size(cells: Any) -> int:
    if isinstance(cells, pa.DictionaryArray):
        lengths = pc.binary_length(cells.dictionary).cast(pa.int64())
        return pc.sum(lengths.take(cells.indices)).as_py() or 0
    if isinstance(cells, pa.StructArray):
        return sum(map(_unpacked_size, cells.flatten()))
    return _unpacked_size(cells.values) if pa.types.is_nested(cells.type) else cells.nbytes
