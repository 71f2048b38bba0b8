"""A corpus with a text in each row of a table, or in each item of a dict."""

from collections.abc import Mapping
from hashlib import sha256
from typing import Any

import pandas as pd

from stylodist.corpus.labels import author_and_work, clean
from stylodist.corpus.limits import TEXT_BYTES, check_size
from stylodist.corpus.text import Text
from stylodist.errors import StylodistError


def holds_texts(sheet: pd.DataFrame) -> bool:
    """Or frequencies, whose table may have columns of the same names. Give only a sample."""
    numeric = pd.DataFrame({c: pd.to_numeric(sheet[c], errors="coerce").notna() for c in sheet})
    fractions = any(sheet[c].str.fullmatch(r"\d*[.,]\d+(e-\d+)?").any() for c in sheet)
    prose = sheet.text.str.len().mean() > 100
    figures = numeric.text.all() or fractions or numeric.all().sum() > 5
    return bool(prose or ("author" in sheet and not figures))


def texts_of_sheet(sheet: pd.DataFrame, name: str) -> list[Text]:
    """A row is named by its `id`, or else by its number."""
    texts, digits = [], len(str(sheet.index.max()))
    for number, row in zip(sheet.index, sheet.to_dict("records"), strict=True):
        data = row.pop("text").encode(errors="replace")
        check_size(f"row {number} of {name}", len(data), TEXT_BYTES)
        fields = {str(column): clean(cell) for column, cell in row.items()}
        text_id = fields.pop("id", "") or f"{number:0{digits}}"
        author, work = fields.pop("author", ""), fields.pop("work", "") or text_id
        digest = sha256(data).hexdigest()
        texts.append(Text(text_id, author, work, "", len(data), digest, None, data, fields))
    return texts


def frame_of(given: Mapping[Any, Any]) -> pd.DataFrame:
    """From {"Author_Title": text}, {"Author": {"Title": text}} or {"Author": [text, …]}."""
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
