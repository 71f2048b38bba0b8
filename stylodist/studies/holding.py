"""Holding out by a column of the metadata, so that a genre or a topic cannot pass for an author.

Settings modules import this one, so it loads nothing heavy until it is called.
"""

import unicodedata
from collections.abc import Sequence
from typing import TYPE_CHECKING

from pydantic import Field

from stylodist.errors import StylodistError, unknown_name
from stylodist.studies.job import Settings

if TYPE_CHECKING:
    import numpy as np

    from stylodist.corpus.text import Text

NO_VALUE = -1  # The code of an empty cell. Two empty cells have nothing in common.


class HoldOutSettings(Settings):
    hold_out: str | None = Field(
        None,
        min_length=1,
        description="a column of the metadata, such as genre: no text is judged by others that"
        " have its value there",
    )


def column_named(texts: Sequence["Text"], name: str, option: str = "--hold-out") -> str:
    """The texts' own spelling of a column's name, which the user may have typed in any case."""
    columns = dict.fromkeys(column for text in texts for column in text.fields)
    if name in columns:
        return name
    for column in columns:
        if _folded(column) == _folded(name):
            return column
    raise StylodistError(
        f"{option}: {unknown_name('column', name, columns)}"
        " Further columns come from metadata.csv, a table of texts, or --pattern."
    )


def column_codes(texts: Sequence["Text"], name: str, option: str = "--hold-out") -> "np.ndarray":
    """For each text, the number of its value in a column, or `NO_VALUE` for an empty cell.

    Values are numbered from 0 in sorted order. Those of the metadata are compared without regard
    to case or spacing, since "Poetry" and "poetry " in a hand-made sheet are one genre.
    """
    import numpy as np

    column = column_named(texts, name, option)
    values = [_value(text, column) for text in texts]
    codes = {value: code for code, value in enumerate(sorted(set(values) - {""}))}
    if not codes:
        raise StylodistError(f"{option}: the column '{column}' is empty for every text.")
    return np.array([codes.get(value, NO_VALUE) for value in values], np.int64)


def _value(text: "Text", column: str) -> str:
    """What two texts must share to be held out together."""
    if column == "work":  # Two authors may each have a work named "Poems".
        return f"{text.author}\n{text.work}"
    if column in ("text", "author"):
        return text.fields[column]
    return _folded(text.metadata.get(column, ""))


def _folded(value: str) -> str:
    return " ".join(unicodedata.normalize("NFC", value).casefold().split())
