"""Tables as files."""

from collections.abc import Iterator, Mapping
from io import BytesIO
from itertools import chain
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from stylodist.corpus.table import escaped, unescaped


def write_csv(table: pd.DataFrame, path: Path) -> dict[str, str]:
    """Returns the columns' types, which CSV does not keep."""
    texts = {str(name): escaped(cells) for name, cells in table.items() if cells.dtype == "str"}
    table.assign(**texts).to_csv(path, index=False, lineterminator="\n")
    return {str(name): str(dtype) for name, dtype in table.dtypes.items()}


def read_csv(path: Path, types: Mapping[str, str]) -> pd.DataFrame:
    gaps = {name: [""] for name, dtype in types.items() if dtype != "str"}
    table = pd.read_csv(
        BytesIO(path.read_bytes()), dtype=dict(types), keep_default_na=False, na_values=gaps
    )
    return table.assign(**{name: unescaped(table[name]) for name in types.keys() - gaps.keys()})


def write_parquet(batches: Iterator[pa.RecordBatch], path: Path) -> None:
    first = next(batches)
    repeated = [field.name for field in first.schema if not pa.types.is_floating(field.type)]
    with pq.ParquetWriter(
        path, first.schema, use_dictionary=repeated, write_statistics=first.schema.names[:3]
    ) as writer:
        for batch in chain([first], batches):
            writer.write_batch(batch)


def read_parquet(path: Path) -> Iterator[pa.RecordBatch]:
    with path.open("rb") as data, pq.ParquetFile(data) as file:
        yield from file.iter_batches(2**20)


def to_frame(batches: Iterator[pa.RecordBatch]) -> pd.DataFrame:
    table = pa.Table.from_batches(batches)
    gaps = [field.name for field in table.schema if table[field.name].null_count]
    return table.to_pandas().astype(dict.fromkeys(gaps, "Int64"))
