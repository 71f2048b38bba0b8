"""Tables as files."""

from collections.abc import Iterator, Mapping
from io import BytesIO
from itertools import chain
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from stylodist.corpus.table import escaped, unescaped
from stylodist.results.checking import StoredFile, reading

BATCH_ROWS = 2**20
INDEXED_COLUMNS = 3  # A large table's first columns are those that readers filter it by.


def encoding_for(text: str) -> str:
    """UTF-8, with the mark that Excel needs to recognise it, unless the text is plain ASCII."""
    return "utf-8" if text.isascii() else "utf-8-sig"


def write_csv(table: pd.DataFrame, path: Path) -> dict[str, str]:
    """Write a table. Returns its columns' types, which CSV does not keep."""
    safe = table.assign(
        **{str(name): escaped(cells) for name, cells in table.items() if cells.dtype == "str"}
    )
    headings = [str(name) for name in table.columns]
    if not all(name[:1].isalnum() for name in headings):
        headings = list(escaped(pd.Series(headings, dtype="str")))
    text = safe.to_csv(index=False, header=headings, lineterminator="\n")
    path.write_bytes(text.encode(encoding_for(text)))
    return {str(name): str(dtype) for name, dtype in table.dtypes.items()}


def read_csv(file: StoredFile, types: Mapping[str, str]) -> pd.DataFrame:
    """A table as it was before it was written."""
    data = file.read()
    with reading(file.path):
        gaps = {name: [""] for name, dtype in types.items() if dtype != "str"}
        table = pd.read_csv(
            BytesIO(data),
            header=0,
            names=list(types),
            dtype=dict(types),
            keep_default_na=False,
            na_values=gaps,
        )
        if not isinstance(table.index, pd.RangeIndex):  # Where pandas puts columns without a name.
            raise ValueError("it has more columns than the job file lists")
        return table.assign(**{name: unescaped(table[name]) for name in types.keys() - gaps.keys()})


def write_parquet(batches: Iterator[pa.RecordBatch], path: Path) -> None:
    first = next(batches)
    repeated = [field.name for field in first.schema if not pa.types.is_floating(field.type)]
    with pq.ParquetWriter(
        path,
        first.schema,
        use_dictionary=repeated,
        write_statistics=first.schema.names[:INDEXED_COLUMNS],
    ) as writer:
        for batch in chain([first], batches):
            writer.write_batch(batch)


def read_parquet(file: StoredFile) -> Iterator[pa.RecordBatch]:
    file.check()
    with reading(file.path), file.path.open("rb") as data, pq.ParquetFile(data) as parquet:
        yield from parquet.iter_batches(BATCH_ROWS)


def to_frame(batches: Iterator[pa.RecordBatch]) -> pd.DataFrame:
    """A large table in memory. Whole numbers stay whole where some are missing."""
    table = pa.Table.from_batches(batches)
    gaps = [
        field.name
        for field in table.schema
        if pa.types.is_integer(field.type) and table[field.name].null_count
    ]
    return table.to_pandas().astype(dict.fromkeys(gaps, "Int64"))
