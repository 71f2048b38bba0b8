"""A corpus, from whatever holds it."""

from collections.abc import Mapping
from hashlib import sha256
from itertools import pairwise
from pathlib import Path
from typing import Any

import pandas as pd

from stylodist.corpus import labels, rows, sheets
from stylodist.corpus.decoding import decode, read_bytes
from stylodist.corpus.files import METADATA, files_at
from stylodist.corpus.formats import XML
from stylodist.corpus.formats.tei_header import header_of as tei_header
from stylodist.corpus.text import Corpus, Text
from stylodist.errors import StylodistError, listing
from stylodist.locations import public

LAYOUT = (
    "Name the files Author_Title.txt, put each author's files in a folder of their own,"
    f" or give the authors in {METADATA} or with --pattern."
)


def open_corpus(
    given: Any,
    pattern: str | None = None,
    need_authors: bool = True,
    work_column: str | None = None,
) -> Corpus:
    """From a folder, a zip, a table's file, a single text's file, a DataFrame or a dict."""
    columns = sheets.COLUMNS if need_authors else sheets.COLUMNS[:1]
    if isinstance(given, Mapping | pd.DataFrame):
        name, frame = "the corpus", rows.frame_of(given) if isinstance(given, Mapping) else given
        if not isinstance(frame.index, pd.RangeIndex) and frame.index.dtype.kind == "O":
            frame = frame if "id" in frame else frame.assign(id=frame.index)
        found = _of_sheet(sheets.tidy(frame, name, columns), name)
    elif hasattr(given, "columns"):
        raise StylodistError("a corpus is needed here, not a matrix: give the texts themselves.")
    elif is_sheet(given):
        name = public(given)
        found = _of_sheet(sheets.read_sheet(read_bytes(given), name, columns), name)
    else:
        name, found = public(given), _of_files(given, pattern)
    texts, skipped = sorted(found.texts, key=lambda text: text.id), found.skipped
    for one, other in pairwise(texts):
        if one.id == other.id:
            raise StylodistError(f"{name} has two texts called {one.id}. Rename or remove one.")
    if work_column:
        texts = labels.from_column(texts, work_column, name)
    if need_authors:
        why = "its name does not fit the pattern" if pattern else "no author is given"
        skipped |= {text.id + text.suffix: why for text in texts if not text.author}
        texts = [text for text in texts if text.author]
    if not texts:
        held = listing(f"{file} ({why})" for file, why in skipped.items()) or "nothing"
        raise StylodistError(f"no texts in {name}: it holds {held}. {LAYOUT}")
    return Corpus(tuple(texts), skipped, found.notes, found.labelled or bool(work_column))


def is_sheet(path: Path) -> bool:
    return path.name.lower().endswith(sheets.SUFFIXES) and not path.is_dir()


def _of_sheet(sheet: pd.DataFrame, name: str) -> Corpus:
    return Corpus(tuple(rows.texts_of_sheet(sheet, name)), {}, labelled=True)


def _of_files(place: Path, pattern: str | None) -> Corpus:
    texts, skipped, headers, metadata, notes = [], {}, {}, None, list[str]()
    for file in files_at(place):
        if file.problem:
            skipped[file.name] = file.problem
        elif file.name.lower() == METADATA:
            metadata = file.read()
        else:
            data, (text_id, _, extension) = file.read(), file.name.rpartition(".")
            suffix, digest = f".{extension.lower()}", sha256(data).hexdigest()
            author, work = labels.author_and_work(text_id)
            texts.append(
                Text(text_id, author, work, suffix, len(data), digest, file.path, file.data)
            )
            if suffix in XML:
                headers[text_id] = _header(data, file.name)
    texts = labels.from_headers(texts, headers) if headers else texts
    texts = labels.from_pattern(texts, pattern) if pattern else texts
    if metadata is not None:
        texts, notes = labels.from_metadata(texts, metadata)
    return Corpus(tuple(texts), skipped, tuple(notes), bool(headers or pattern or metadata))


def _header(data: bytes, name: str) -> tuple[str, str]:
    try:
        return tei_header(decode(data, name)[0], name)
    except StylodistError:
        return "", ""  # Reading the text will name the fault.
