"""A table of frequencies: CSV, Parquet, or R stylo's `table_with_frequencies.txt`."""

import csv
import io
import re
from collections import Counter
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from stylodist.corpus.decoding import decode, read_bytes
from stylodist.corpus.sheets import UNREADABLE, sheet_text
from stylodist.errors import StylodistError, listing
from stylodist.locations import public

_STYLO_HEADER = re.compile(r'\s*("[^"\n]*"[ \t]*){2,}\r*\n\s*"[^"\n]*"[ \t]+[\d.]')
_LABELS = ("", "text", "id", "file", "name", "label", "title")
_TOTALS = ("total", "totals", "grand total", "sum", "mean", "average")
FORMULA = r"'*[=+\-@\t\r]"
"""Spreadsheets run a cell that starts like this, so stylodist writes an apostrophe before it."""


@dataclass(frozen=True)
class Table:
    name: str
    texts: list[str]
    features: list[str]
    values: np.ndarray
    sha256: str
    ignored: list[str]  # Its columns of words, and a row of totals.

    def hashes(self) -> dict[str, str]:
        return {self.name: self.sha256}


def is_stylo_table(path: Path) -> bool:
    if path.suffix.lower() != ".txt" or not path.is_file():
        return False
    return bool(_STYLO_HEADER.match(decode(read_bytes(path), public(path))[0]))


def read_table(path: Path) -> Table:
    data = read_bytes(path)
    try:
        parquet = path.suffix.lower() == ".parquet"
        frame = pd.read_parquet(io.BytesIO(data)) if parquet else _delimited(data, path)
    except StylodistError:
        raise
    except (*UNREADABLE, KeyError, TypeError, IndexError) as error:
        raise StylodistError(
            f"cannot read {public(path)} as a table: {str(error).strip()}"
        ) from None
    return table_of(frame, public(path), sha256(data).hexdigest())


def table_of(frame: pd.DataFrame, name: str, digest: str | None = None) -> Table:
    """From a frame with a row for each text, named by its index or by a column of words."""
    frame, ignored = _frequencies_in(frame)
    if not frame.size:
        raise StylodistError(f"{name} needs a row for each text and a column for each feature.")
    texts, features = (
        [str(text).strip() for text in frame.index.tolist()],
        [str(f) for f in frame.columns],
    )
    for what, labels in (("text", texts), ("feature", features)):
        if repeated := [f"'{label}'" for label, count in Counter(labels).items() if count > 1]:
            raise StylodistError(f"{name} has more than one {what} called {listing(repeated)}.")
    numeric = all(dtype.kind in "fiub" for dtype in set(frame.dtypes))
    numbers = frame if numeric else frame.apply(pd.to_numeric, errors="coerce")
    narrow = set(numbers.dtypes) == {np.dtype(np.float32)}
    values = numbers.to_numpy(np.float32 if narrow else np.float64)
    if not (values.min() >= 0 and np.isfinite(values.max())):
        row, column = np.argwhere(~((values >= 0) & np.isfinite(values)))[0]
        cell = "empty" if pd.isna(given := frame.iat[row, column]) else f"'{given}'"
        raise StylodistError(
            f"{name}: '{features[column]}' in '{texts[row]}' is {cell}, which"
            " is not a frequency. Every cell must be a number, 0 or more."
        )
    if digest is None:
        hashed = sha256(repr((texts, features)).encode())
        hashed.update(values.ravel("K").data)
        digest = hashed.hexdigest()
    return Table(Path(name).name, texts, features, values, digest, ignored)


def _frequencies_in(frame: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """Label the rows, and set aside what a spreadsheet adds: notes, and a row of totals."""
    columns = [n for n, dtype in enumerate(frame.dtypes) if dtype.kind == "O"]
    words = [n for n in columns if _mostly_words(frame.iloc[:, n])]
    if not words and columns[:1] == [0] and str(frame.columns[0]).lower() in _LABELS:
        words = [0]  # Texts that are named by numbers.
    ignored = [str(frame.columns[n]) for n in words]
    if words:
        labels = frame.index
        if isinstance(labels, pd.RangeIndex):
            named = [n for n in words if str(frame.columns[n]).lower() in _LABELS]
            labels = frame.iloc[:, (named or words)[0]].fillna("")
            ignored.remove(str(labels.name))
        frame = frame.iloc[:, np.delete(np.arange(frame.shape[1]), words)].set_axis(labels)
    if len(frame) and str(frame.index[-1]).strip(": ").lower() in _TOTALS:
        frame, ignored = frame.iloc[:-1], [*ignored, str(frame.index[-1])]
    return frame, ignored


def _mostly_words(cells: pd.Series) -> bool:
    cells = cells.dropna()
    return bool(2 * pd.to_numeric(cells, errors="coerce").isna().sum() > len(cells))


def _delimited(data: bytes, path: Path) -> pd.DataFrame:
    text = sheet_text(data, public(path))
    stylo = bool(_STYLO_HEADER.match(text))
    header, body, separator = _split_header(text, " \t" if stylo else ",;\t")
    # With semicolons or tabs between the cells, a comma in a number can only be a decimal mark.
    comma = separator != "," and re.search(rf"{separator}\"?\d+,\d", body)
    options: dict[str, Any] = {"keep_default_na": False, "na_values": [""], "low_memory": False}
    options |= {"sep": separator, "header": None, "decimal": "," if comma else "."}
    # The copy joins the columns into one array, without which each later step loops over them.
    frame = pd.read_csv(io.StringIO(body), dtype={0: str}, **options).copy().dropna(how="all")
    filled = np.flatnonzero(frame.notna().any())
    if filled.max(initial=0) == len(header):  # R leaves out the first name.
        header = ["", *header]
    if filled.max(initial=0) >= len(header) or len(header) > frame.shape[1]:
        raise ValueError(f"it has {len(header)} names over {frame.shape[1]} columns.")
    kept = np.union1d(filled, [n for n, name in enumerate(header) if name]).astype(int)
    frame = frame.iloc[:, kept].set_axis([header[n] for n in kept], axis=1).reset_index(drop=True)
    first = frame.iloc[:, 0]
    if stylo:
        return frame.iloc[:, 1:].set_axis(first).T
    if first.dtype == "str":
        first = first.str.replace(f"^'({FORMULA})", r"\1", regex=True)
        frame.isetitem(0, first.str.replace(r"^(\d+),(\d+)$", r"\1.\2", regex=True))
    return frame


def _split_header(text: str, separators: str) -> tuple[list[str], str, str]:
    """The names, the rest, and the separator. Titles and empty rows above the names are passed."""
    lines = re.split(r"\r*\n|\r", text, maxsplit=20)

    def cells(separator: str, most: int | None = None) -> list[list[str]]:
        return [next(csv.reader([line[:most]], delimiter=separator), []) for line in lines[:20]]

    # The separator is the one that the most lines agree on. By a wrong one, a whole line is one
    # cell, which may be longer than the reader allows; so only the lines' starts are tried.
    filled = {s: [sum(map(bool, row)) for row in cells(s, 10_000)] for s in separators}
    separator = max(separators, key=lambda s: (sum(n > 1 for n in filled[s]), filled[s][0]))
    rows = cells(separator)
    counts = [sum(map(bool, row)) for row in rows]
    first = next((n for n, count in enumerate(counts) if count >= max(max(counts) - 1, 2)), 0)
    header = [name.strip() if name.strip() and ":" not in name else name for name in rows[first]]
    while header and not header[-1]:
        header.pop()
    return header, "\n".join(lines[first + 1 :]), separator


def escaped(cells: pd.Series) -> pd.Series:
    return cells.mask(cells.str.match(FORMULA), "'" + cells)


def unescaped(cells: pd.Series) -> pd.Series:
    return cells.mask(cells.str.match("'" + FORMULA), cells.str[1:])
