"""A corpus with a text in each row of a table, or in each item of a dict."""

from collections.abc import Mapping
from hashlib import sha256
from typing import Any

import pandas as pd

from stylodist.corpus.labels import AUTHOR_COLUMNS, clean
from stylodist.corpus.limits import TEXT_BYTES, check_size
from stylodist.corpus.naming import author_and_work
from stylodist.corpus.text import Text
from stylodist.errors import StylodistError


def holds_texts(sheet: pd.DataFrame) -> bool:
    """Whether a sample of a table is of texts. Frequencies may have columns of the same names."""
    numeric = pd.DataFrame({c: pd.to_numeric(sheet[c], errors="coerce").notna() for c in sheet})
    fractions = any(sheet[c].str.fullmatch(r"\d*[.,]\d+(e-\d+)?").any() for c in sheet)
    prose = sheet.text.str.len().mean() > 100
    figures = numeric.text.all() or fractions or numeric.all().sum() > 5
    return bool(prose or (not AUTHOR_COLUMNS.isdisjoint(sheet) and not figures))


def texts_of_sheet(sheet: pd.DataFrame, name: str) -> list[Text]:
    """A text for each row, named by its `id` or else by its number."""
    texts = []
    digits = len(str(sheet.index.max()))
    for number, row in zip(sheet.index, sheet.to_dict("records"), strict=True):
        data = row.pop("text").encode(errors="replace")
        check_size(f"row {number} of {name}", len(data), TEXT_BYTES)
        fields = {str(column): clean(cell) for column, cell in row.items()}
        text_id = fields.pop("id", "") or f"{number:0{digits}}"
        author = fields.pop("author", "")
        work = fields.pop("work", "") or text_id
        digest = sha256(data).hexdigest()
        texts.append(Text(text_id, author, work, "", len(data), digest, None, data, fields))
    return texts


def frame_of(given: Mapping[Any, Any]) -> pd.DataFrame:
    """A table, from {"Ann_Title": text}, {"Ann": {"Title": text}} or {"Ann": [text, …]}."""
    texts: dict[str, Any] = {}
    for name, value in given.items():
        works = dict(enumerate(value, 1)) if isinstance(value, list | tuple) else value
        if isinstance(works, Mapping):
            texts |= {f"{name}/{title}": text for title, text in works.items()}
        else:
            texts[str(name)] = value
    if wrong := [name for name, text in texts.items() if not isinstance(text, str)]:
        raise StylodistError(f"the corpus's '{wrong[0]}' is not a string.")
    rows = [(name, *author_and_work(name), text) for name, text in texts.items()]
    return pd.DataFrame(rows, columns=["id", "author", "work", "text"])
