"""A corpus, from whatever holds it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from hashlib import sha256
from itertools import pairwise
from pathlib import Path
from typing import Any

import pandas as pd

from stylodist.corpus import labels, rows, sheets
from stylodist.corpus.decoding import decode, read_bytes
from stylodist.corpus.files import METADATA, File, files_at, is_metadata
from stylodist.corpus.formats import HTML, XML, suffix_of
from stylodist.corpus.formats.tei_header import Header, header_of, members_of
from stylodist.corpus.naming import Label, read_names
from stylodist.corpus.reading import DEFAULT, Reading
from stylodist.corpus.text import Corpus, Text
from stylodist.corpus.workbooks import CELL_LENGTH
from stylodist.errors import StylodistError, listing
from stylodist.locations import is_url, public

LAYOUT = (
    "Name the files Author_Title.txt, put each author's files in a folder of their own,"
    f" or give the authors in {METADATA[0]} or with --pattern."
)


@dataclass(frozen=True)
class Columns:
    """The user's names for the columns of a table, or of metadata."""

    text: str | None = None
    author: str | None = None
    optional: bool = False  # Whether the usual names will do where these are not there.


USUAL = Columns()


def open_corpus(
    given: Any,
    pattern: str | None = None,
    need_authors: bool = True,
    work_column: str | None = None,
    columns: Columns = USUAL,
    reading: Reading = DEFAULT,
) -> Corpus:
    """The corpus in a folder, a zip, a table, a single file, a DataFrame or a dict."""
    in_memory = isinstance(given, Mapping | pd.DataFrame)
    if not in_memory and hasattr(given, "columns"):
        raise StylodistError("a corpus is needed here, not a matrix: give the texts themselves.")
    name = "the corpus" if in_memory else public(given)
    if not in_memory and is_url(given):
        given.fs.invalidate_cache()  # Or an object store would show what it held at the last job.
    if in_memory or is_sheet(given):
        found = _of_table(given, name, need_authors, columns, reading.encoding)
    else:
        found = _of_files(given, pattern, need_authors, columns, reading)
    texts = sorted(found.texts, key=lambda text: text.id)
    skipped = found.skipped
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
    notes = (*found.notes, *_unused_options(texts, reading, name))
    return Corpus(tuple(texts), skipped, notes, found.labelled or bool(work_column))


def is_sheet(path: Path) -> bool:
    """Whether the path is a table's file."""
    return path.name.lower().endswith(sheets.SUFFIXES) and not path.is_dir()


def _unused_options(texts: list[Text], reading: Reading, name: str) -> Iterator[str]:
    """Texts that keep what the others lose would differ from them for that reason alone."""
    for option, used, formats in (
        ("--speech-only", reading.speech_only, XML),
        ("--drop-elements", reading.dropped, (*XML, *HTML, ".epub", ".fb2", ".fb2.zip", ".md")),
    ):
        if used and (whole := [text.id for text in texts if text.suffix not in formats]):
            yield f"{option} needs markup, so these texts of {name} are whole: {listing(whole)}."


def _of_table(
    given: Any, name: str, need_authors: bool, columns: Columns, encoding: str | None
) -> Corpus:
    column = (columns.text or "text").strip().lower()
    try:
        sheet = _sheet(given, name, column, encoding)
    except sheets.MissingColumnsError as error:
        if columns.text and columns.optional:
            return _of_table(given, name, need_authors, replace(columns, text=None), encoding)
        advice = "" if columns.text else "\nIf the texts are in another column, give --text-column."
        raise sheets.MissingColumnsError(f"{error}{advice}") from None
    sheet = _with_authors(sheet, name, columns)
    if need_authors and "author" not in sheet:
        raise sheets.MissingColumnsError(
            f"{name} needs a column called author. It has: {listing(sheet.columns)}."
            " If the authors are in one of these, give --author-column."
        )
    texts = rows.texts_of_sheet(sheet, name)
    notes = []
    lengths = sheet.text.str.len()
    cut = [text.id for text, length in zip(texts, lengths, strict=True) if length == CELL_LENGTH]
    if cut:
        notes.append(
            f"These texts of {name} have {CELL_LENGTH:,} characters, where Excel cuts a cell, so"
            f" their ends are probably lost: {listing(cut)}. Give long texts as files."
        )
    return Corpus(tuple(texts), {}, tuple(notes), labelled=True)


def _sheet(given: Any, name: str, column: str, encoding: str | None) -> pd.DataFrame:
    """The table, with that column as its `text`."""
    if isinstance(given, Mapping):
        return sheets.tidy(rows.frame_of(given), name, ["text"])
    if isinstance(given, pd.DataFrame):
        named = not isinstance(given.index, pd.RangeIndex) and given.index.dtype.kind == "O"
        frame = given.assign(id=given.index) if named and "id" not in given else given
        sheet = sheets.tidy(frame, name, [column])
    else:
        sheet = sheets.read_sheet(read_bytes(given), name, [column], encoding=encoding)
    if column == "text":
        return sheet
    return sheet.drop(columns="text", errors="ignore").rename(columns={column: "text"})


def _with_authors(sheet: pd.DataFrame, name: str, columns: Columns) -> pd.DataFrame:
    absent = columns.optional and (columns.author or "").strip().lower() not in sheet
    return labels.with_authors(sheet, name, None if absent else columns.author)


def _of_files(
    place: Path, pattern: str | None, need_authors: bool, columns: Columns, reading: Reading
) -> Corpus:
    files = files_at(place)
    skipped = {file.name: file.problem for file in files if file.problem}
    works = [file for file in files if not file.problem and not is_metadata(file.name)]
    tables = [file for file in files if not file.problem and is_metadata(file.name)]
    metadata = _metadata_of(works, tables)
    skipped |= {file.name: "not the corpus's metadata" for file in tables if file is not metadata}
    if columns.author and not columns.optional and not metadata:
        raise StylodistError(f"author_column: {public(place)} has no {METADATA[0]}.")

    naming = read_names([file.stem for file in works])
    texts = []
    headers = {}
    for file, label in zip(works, naming.labels, strict=True):
        for text, header in _texts_in(file, label, reading):
            texts.append(text)
            if header is not None:
                headers[text.id] = header
    stated = {text_id for text_id, header in headers.items() if header.author}
    texts, notes = labels.from_headers(texts, headers) if headers else (texts, [])
    if pattern:
        texts = labels.from_pattern(texts, pattern)
        notes = []
    if metadata:
        sheet = labels.read_metadata(metadata.read(), metadata.name, reading.encoding)
        sheet = _with_authors(sheet, metadata.name, columns)
        texts, unmatched = labels.from_metadata(texts, sheet, metadata.name)
        notes = unmatched if "author" in sheet else [*notes, *unmatched]
        if "author" in sheet:
            stated = {text.id for text in texts}
    if naming.doubt and not pattern and 2 * len(stated) <= len(texts):
        if need_authors:
            raise StylodistError(f"{public(place)}: {naming.doubt}")
        notes.append(f"{naming.doubt} The first is used here.")
    return Corpus(tuple(texts), skipped, tuple(notes), bool(headers or pattern or metadata))


def _metadata_of(works: list[File], tables: list[File]) -> File | None:
    """The table in the outermost folder that holds all the texts."""

    def order(table: File) -> tuple[int, int]:
        folder, _, name = table.name.rpartition("/")
        return len(folder), METADATA.index(name.lower())

    for table in sorted(tables, key=order):
        folder = table.name[: table.name.rfind("/") + 1]
        if all(file.name.startswith(folder) for file in works):
            return table
    return None


def _texts_in(file: File, label: Label, reading: Reading) -> Iterator[tuple[Text, Header | None]]:
    """A file's text, or each text of a TEI corpus, with its header if it is XML."""
    data = file.read()
    text = Text(
        id=file.stem,
        author=label.author,
        work=label.work,
        suffix=suffix_of(file.name),
        size=len(data),
        sha256=sha256(data).hexdigest(),
        path=file.path,
        data=file.data,
        metadata={"folder": label.folder} if label.folder else {},
        reading=reading,
        guessed=label.guessed,
    )
    if text.suffix not in XML:
        yield text, None
        return
    try:
        content = decode(data, file.name, reading.encoding)[0]
    except StylodistError:
        content = ""  # Reading the text will name the fault.
    members = members_of(content, file.name)
    if not members:
        yield text, header_of(content, file.name)
    for member in members:
        text_id = f"{text.id}/{member.name}"
        own = replace(text, id=text_id, work=text_id, path=None, data=member.data)
        own = replace(own, size=len(member.data), sha256=sha256(member.data).hexdigest())
        yield (
            own,
            Header(member.header.author),
        )  # Letters often share a title, and are not one work.
