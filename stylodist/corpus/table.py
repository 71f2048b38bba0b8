"""A table of frequencies: CSV, Excel, Parquet, or R stylo's `table_with_frequencies.txt`."""

import io
import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from stylodist.corpus.decoding import decode, read_bytes
from stylodist.corpus.delimited import find_header
from stylodist.corpus.parquet import read_parquet
from stylodist.corpus.sheets import reading_table, sheet_text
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
    """Whether the file starts as R stylo's table of frequencies does."""
    if path.suffix.lower() != ".txt" or not path.is_file():
        return False
    with suppress(StylodistError):  # Reading it as a text will name the fault.
        return bool(_STYLO_HEADER.match(decode(read_bytes(path), public(path))[0]))
    return False


def read_table(path: Path, encoding: str | None = None) -> Table:
    """The frequencies in a file."""
    data = read_bytes(path)
    name = public(path)
    with reading_table(name):
        if path.suffix.lower() == ".parquet":
            frame = read_parquet(data, name)
        else:
            frame = _numbers(sheet_text(data, name, encoding=encoding), name)
    return table_of(frame, name, sha256(data).hexdigest())


def table_of(frame: pd.DataFrame, name: str, digest: str | None = None) -> Table:
    """From a frame with a row for each text, named by its index or by a column of words."""
    frame, ignored = _frequencies_in(frame)
    if not frame.size:
        raise StylodistError(f"{name} needs a row for each text and a column for each feature.")
    texts = [str(text).strip() for text in frame.index.tolist()]
    features = [str(feature) for feature in frame.columns]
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
        ignored.append(str(frame.index[-1]))
        frame = frame.iloc[:-1]
    return frame, ignored


def _mostly_words(cells: pd.Series) -> bool:
    cells = cells.dropna()
    return bool(2 * pd.to_numeric(cells, errors="coerce").isna().sum() > len(cells))


def _numbers(text: str, name: str) -> pd.DataFrame:
    """The rows are parsed by pandas, since a table may hold a hundred million numbers."""
    stylo = bool(_STYLO_HEADER.match(text))
    names, separator, _, end = find_header(text, name, separators=" \t" if stylo else ",;\t")
    # The spaces of a feature such as "chars: a" are part of it.
    header = [each.strip() if each.strip() and ":" not in each else each for each in names]
    while header and not header[-1]:
        header.pop()
    body = text[end:].replace("\r", "\n") if "\r" in text else text[end:]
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
    kept = np.union1d(filled, [n for n, each in enumerate(header) if each]).astype(int)
    frame = frame.iloc[:, kept].set_axis([header[n] for n in kept], axis=1).reset_index(drop=True)
    first = frame.iloc[:, 0]
    if stylo:
        return frame.iloc[:, 1:].set_axis(first).T
    if first.dtype == "str":
        first = first.str.replace(f"^'({FORMULA})", r"\1", regex=True)
        frame.isetitem(0, first.str.replace(r"^(\d+),(\d+)$", r"\1.\2", regex=True))
    return frame


def escaped(cells: pd.Series) -> pd.Series:
    """The cells, with an apostrophe before each that a spreadsheet would run."""
    return cells.mask(cells.str.match(FORMULA), "'" + cells)


def unescaped(cells: pd.Series) -> pd.Series:
    """The cells as they were before `escaped`."""
    return cells.mask(cells.str.match("'" + FORMULA), cells.str[1:])
