"""Excel workbooks, whose sheets are read as the CSV files that Excel would save."""

import csv
import io
import warnings
from datetime import datetime, time
from typing import Any

from stylodist.corpus.archive import open_zip
from stylodist.corpus.limits import check_unpacked
from stylodist.errors import StylodistError

CELL_LENGTH = 32_767  # Excel cuts a longer text without a word.


def sheets_of(data: bytes, name: str) -> dict[str, str]:
    """The visible sheets that hold anything, by name."""
    import openpyxl

    sheets = {}
    size = 0
    with open_zip(data, name), warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="openpyxl")  # Of styles that it does not keep.
        try:
            book = openpyxl.load_workbook(
                io.BytesIO(data), read_only=True, data_only=True, keep_links=False
            )
            for sheet in book.worksheets:
                if sheet.sheet_state != "visible":
                    continue
                sheet.reset_dimensions()  # Many programs state them wrongly.
                rows = []
                for row in sheet.iter_rows(values_only=True):
                    # Cells can share one string, so the zip's own size says too little.
                    size += 1 + len(row) + sum(len(cell) for cell in row if isinstance(cell, str))
                    check_unpacked(name, size, len(data))
                    if any(cell is not None for cell in row):
                        rows.append(row)
                check_unpacked(name, max(map(len, rows), default=0) * len(rows), len(data))
                if rows:
                    sheets[sheet.title] = _as_csv(rows)
        except StylodistError:
            raise
        except Exception as error:  # The library has no error of its own for a damaged part.
            raise StylodistError(f"cannot read {name}, which is damaged: {error}") from None
    return sheets


def _as_csv(rows: list[Any]) -> str:
    """All rows are as wide as the widest, since notes may have no heading."""
    text = io.StringIO()
    writer = csv.writer(text)
    width = max(map(len, rows))
    for row in rows:
        writer.writerow([*map(_shown, row), *[""] * (width - len(row))])
    return text.getvalue()


def _shown(cell: object) -> object:
    if isinstance(cell, str):
        return cell.replace("_x000D_", "\r")  # As a workbook stores a carriage return.
    if isinstance(cell, datetime) and cell.time() == time():
        return cell.date()
    return int(cell) if isinstance(cell, float) and cell.is_integer() else cell
