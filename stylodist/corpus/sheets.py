"""Tables with named columns, in every format, as spreadsheets save them."""

import csv
import gzip
import io
import json
import re
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import islice
from typing import Any

import pandas as pd
import pyarrow as pa

from stylodist.corpus.decoding import decode
from stylodist.corpus.delimited import MissingColumnsError, find_header, rows_under
from stylodist.corpus.limits import check_unpacked, most_unpacked
from stylodist.corpus.parquet import read_parquet
from stylodist.corpus.workbooks import sheets_of
from stylodist.errors import StylodistError, listing

SUFFIXES = (".csv", ".tsv", ".xlsx", ".jsonl", ".parquet", ".csv.gz", ".tsv.gz", ".jsonl.gz")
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
    pa.ArrowException,
)


@contextmanager
def reading_table(name: str) -> Iterator[None]:
    """Within it, whatever a library raises over a damaged table becomes an error by name."""
    try:
        yield
    except StylodistError:
        raise
    except (*UNREADABLE, LookupError, TypeError) as error:
        raise StylodistError(f"cannot read {name} as a table: {str(error).strip()}") from None


def sheet_text(
    data: bytes, name: str, needed: Sequence[str] = (), encoding: str | None = None
) -> str:
    """A table's text. Of a workbook, it is that of the sheet with the needed columns."""
    if name.lower().endswith(".xlsx"):
        return _chosen_sheet(sheets_of(data, name), name, needed)
    if name.lower().endswith(".gz"):
        packed = len(data)
        data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(most_unpacked(packed) + 1)
        check_unpacked(name, len(data), packed)
    return decode(data, name, encoding)[0]


def read_sheet(
    data: bytes, name: str, needed: Sequence[str], sample: bool = False, encoding: str | None = None
) -> pd.DataFrame:
    """The table as `tidy` leaves it. Rows keep their numbers, from 1."""
    with reading_table(name):
        if name.lower().endswith(".parquet"):
            frame = read_parquet(data, name, (SAMPLE, _sampled) if sample else None)
        elif name.lower().endswith((".jsonl", ".jsonl.gz")):
            frame = pd.DataFrame(json_lines(sheet_text(data, name, (), encoding)), dtype=object)
        else:
            frame = _delimited(sheet_text(data, name, needed, encoding), name, needed, sample)
        return tidy(frame, name, needed)


def sample_of(frame: pd.DataFrame) -> pd.DataFrame:
    """Enough of a table to tell what it holds."""
    return frame.iloc[:SAMPLE, _sampled(frame.columns)]


def tidy(frame: pd.DataFrame, name: str, needed: Sequence[str]) -> pd.DataFrame:
    """Lower-case headings, cells as stripped strings, and no empty row or unnamed column."""
    frame = frame.set_axis([str(column).strip().lower() for column in frame.columns], axis=1)
    frame = frame.loc[:, frame.columns != ""].set_axis(pd.RangeIndex(1, len(frame) + 1))
    if absent := [column for column in needed if column not in frame]:
        raise MissingColumnsError(
            f"{name} needs a column called {' and one called '.join(absent)}."
            f" It has: {listing(frame.columns) or 'none'}."
        )
    if frame.columns.has_duplicates:
        twice = frame.columns[frame.columns.duplicated()][0]
        raise MissingColumnsError(f"{name} has more than one column called '{twice}'.")
    frame = pd.DataFrame(
        {
            column: frame[column].convert_dtypes().astype("str").fillna("").str.strip()
            for column in frame
        }
    )
    return frame[(frame != "").any(axis=1)]


def json_lines(text: str) -> list[dict[str, Any]]:
    """An object for each line, with its keys in lower case. An empty line gives an empty one."""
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


def _delimited(text: str, name: str, needed: Sequence[str], sample: bool) -> pd.DataFrame:
    header = find_header(text, name, needed)
    rows = rows_under(header, text, name)
    if not sample:
        return pd.DataFrame(list(rows), columns=header.names, dtype="str")
    places = _sampled(header.names)
    cells = [[row[place] for place in places] for row in islice(rows, SAMPLE)]
    return pd.DataFrame(cells, columns=[header.names[place] for place in places], dtype="str")


def _chosen_sheet(sheets: dict[str, str], name: str, needed: Sequence[str]) -> str:
    fitting = []
    for title, text in sheets.items() if needed else ():
        with suppress(MissingColumnsError):
            find_header(text, name, needed)
            fitting.append(title)
    if len(fitting) > 1:
        raise StylodistError(
            f"{name} has a table with {' and '.join(needed)} on each of the sheets"
            f" {listing(fitting)}. Put all the rows on one, or hide the others."
        )
    return sheets[fitting[0]] if fitting else next(iter(sheets.values()), "")


def _sampled(names: Iterable[object]) -> list[int]:
    """The places of a sample's columns: the first few, and those that a corpus would have."""
    cleaned = (str(name).strip().lower() for name in names)
    return [place for place, name in enumerate(cleaned) if place < SAMPLE or name in COLUMNS]
