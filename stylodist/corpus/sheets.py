"""Tables with named columns, as spreadsheets save them."""

import csv
import gzip
import io
import json
import re
import zlib
from collections.abc import Iterable, Sequence
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from stylodist.corpus.decoding import decode
from stylodist.corpus.limits import CORPUS_BYTES, check_size
from stylodist.errors import StylodistError, listing

SUFFIXES = (".csv", ".tsv", ".jsonl", ".parquet", ".csv.gz", ".tsv.gz", ".jsonl.gz")
COLUMNS = ("text", "author")  # Of a corpus.
SAMPLE = 50  # Rows and columns enough to tell texts from frequencies, however large the table.
UNREADABLE = (
    ValueError,
    OSError,
    EOFError,
    RecursionError,
    NotImplementedError,
    csv.Error,
    zlib.error,
)


class MissingColumnsError(StylodistError):
    pass


def sheet_text(data: bytes, name: str) -> str:
    if name.lower().endswith(".gz"):
        data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(CORPUS_BYTES + 1)
        check_size(f"{name}, unpacked,", len(data), CORPUS_BYTES)
    return decode(data, name)[0]


def read_sheet(data: bytes, name: str, needed: Sequence[str], sample: bool = False) -> pd.DataFrame:
    """See `tidy`. Rows keep their numbers, from 1."""
    try:
        if name.lower().endswith(".parquet"):
            frame = _parquet_sample(data) if sample else pd.read_parquet(io.BytesIO(data))
        elif ".jsonl" in name.lower()[-9:]:
            frame = pd.DataFrame(json_lines(sheet_text(data, name)), dtype=object)
        else:
            frame = _delimited(sheet_text(data, name), name, needed, sample)
    except StylodistError:
        raise
    except (*UNREADABLE, KeyError, TypeError) as error:
        raise StylodistError(f"cannot read {name} as a table: {str(error).strip()}") from None
    return tidy(frame, name, needed)


def sample_of(frame: pd.DataFrame) -> pd.DataFrame:
    return frame.iloc[:SAMPLE, _sampled(frame.columns)]


def tidy(frame: pd.DataFrame, name: str, needed: Sequence[str]) -> pd.DataFrame:
    """Lower-case headings, cells as stripped strings, and no empty row or unnamed column."""
    frame = frame.set_axis([str(c).strip().lower() for c in frame.columns], axis=1)
    frame = frame.loc[:, frame.columns != ""].set_axis(pd.RangeIndex(1, len(frame) + 1))
    if absent := [column for column in needed if column not in frame]:
        raise MissingColumnsError(
            f"{name} needs a column called {' and one called '.join(absent)}."
            f" It has: {listing(frame.columns) or 'none'}."
        )
    if frame.columns.has_duplicates:
        twice = frame.columns[frame.columns.duplicated()][0]
        raise MissingColumnsError(f"{name} has more than one column called '{twice}'.")
    cells = {c: frame[c].convert_dtypes().astype("str").fillna("").str.strip() for c in frame}
    frame = pd.DataFrame(cells)
    return frame[(frame != "").any(axis=1)]


def json_lines(text: str) -> list[dict[str, Any]]:
    rows = []
    for number, line in enumerate(re.split(r"\r*\n|\r", text), 1):
        try:
            row = json.loads(line) if line.strip() else {}
        except ValueError as error:
            raise ValueError(f"line {number} is not JSON ({error.args[0]})") from None
        if not isinstance(row, dict):
            raise ValueError(f"line {number} is not a JSON object")
        rows.append({key.strip().lower(): value for key, value in row.items()})
    return rows


def _sampled(names: Iterable[object]) -> list[int]:
    """The places of a sample's columns: the first few, and those that a corpus would have."""
    cleaned = (str(name).strip().lower() for name in names)
    return [n for n, name in enumerate(cleaned) if n < SAMPLE or name in COLUMNS]


def _parquet_sample(data: bytes) -> pd.DataFrame:
    with pq.ParquetFile(io.BytesIO(data)) as file:
        names = file.schema_arrow.names
        batches = file.iter_batches(SAMPLE, columns=[names[n] for n in _sampled(names)])
        return next(batches, pa.table({})).to_pandas()


def _delimited(text: str, name: str, needed: Sequence[str], sample: bool) -> pd.DataFrame:
    """The header is the first line that has the needed names, by whichever separator gives them."""
    start = 0
    for line in io.StringIO(text[:200_000], newline="").readlines()[:30]:
        for separator in ",;\t|":
            names = [cell.strip(" \"'\r\n").lower() for cell in line.split(separator)]
            if set(needed) <= set(names):
                header = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
                part: Any = {"nrows": SAMPLE, "usecols": _sampled(header)} if sample else {}
                rows = pd.read_csv(
                    io.StringIO(text[start:].replace("\0", ""), newline=""), sep=separator,
                    header=None, dtype="str", keep_default_na=False, skipinitialspace=True, **part,
                )  # fmt: skip
                return rows.iloc[1:].set_axis(rows.iloc[0].fillna(""), axis=1)
        start += len(line)
    first = next((line for line in text[:2000].splitlines() if line.strip()), "")
    raise MissingColumnsError(
        f"{name} needs a header that names {' and '.join(needed)}. It starts: {first[:80]}"
    )
