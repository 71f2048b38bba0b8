"""What overrides a file's name: a TEI header, then a pattern, then a table of metadata."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

import pandas as pd

from stylodist.corpus.files import printable
from stylodist.corpus.formats import suffix_of
from stylodist.corpus.formats.tei_header import Header
from stylodist.corpus.naming import author_and_work
from stylodist.corpus.sheets import MissingColumnsError, read_sheet
from stylodist.corpus.table import unescaped
from stylodist.corpus.text import Text
from stylodist.errors import StylodistError, listing, unknown_name

__all__ = ["author_and_work"]

_AUTHOR = "author authors writer creator autor autore auteur autorin verfasser автор"
AUTHOR_COLUMNS = frozenset(
    [*_AUTHOR.split(), "author(s)", "dc:creator", "name of author"]
    + [f"author{space}{name}" for space in ("", " ", "_", "-", ".") for name in ("name", "id")]
)
_ABOUT_AUTHOR = re.compile(
    r"gender|sex|birth|death|born|died|age\b|year|date|nation|country|count\b"
)
NO_AUTHOR = "?"  # In metadata. An empty cell leaves the author that the file's name gives.
_FILE_COLUMNS = ("file", "filename", "file name", "file_name", "path", "id")


def clean(label: str) -> str:
    """The label in NFC, with single spaces."""
    return " ".join(unicodedata.normalize("NFC", label).split())


def from_headers(
    texts: Sequence[Text], headers: Mapping[str, Header]
) -> tuple[list[Text], list[str]]:
    """The texts under their headers' authors, and a note where that may split an author in two.

    A name's author stays where the header bears it out, as Austen does in Jane Austen.
    """
    stated = {text.id: clean(headers.get(text.id, Header()).author) for text in texts}
    overruled = defaultdict(set)  # For each author by name, the others that headers gave instead.
    for text in texts:
        if stated[text.id] and not _bears_out(stated[text.id], text.author):
            overruled[text.author].add(stated[text.id])

    def label(text: Text) -> Text:
        if not stated[text.id]:
            others = len(overruled.get(text.author, ()))
            # A folder or a prefix that stands for other people is no author.
            is_author = others == 0 or (others == 1 and text.id not in headers)
            return text if is_author else replace(text, author="", work=text.id)
        if _bears_out(stated[text.id], text.author):
            return replace(text, guessed=False)
        work = clean(headers[text.id].title) or text.id
        return replace(text, author=stated[text.id], work=work, guessed=False)

    labelled = [label(text) for text in texts]
    notes = [
        f"'{author}', from the names of files, may be '{min(overruled[author])}', from the headers"
        " of the files beside them. If so, give them one name in metadata.csv or with --pattern."
        for author in sorted({text.author for text in labelled} & overruled.keys() - {""})
    ]
    return labelled, notes


def from_pattern(texts: Sequence[Text], pattern: str) -> list[Text]:
    """The texts as `{author}.{work}.{year}` labels them. A name that does not fit has no author."""
    pieces = re.split(r"\{(\w*)\}", _without_suffix(pattern))
    names = [name.lower().replace("title", "work") for name in pieces[1::2]]
    fields = ["([^/]+?)"] * (len(names) - 1) + ["(.+?)"]  # The last may hold further folders.
    ends = map(re.escape, pieces[2::2])
    expression = re.compile(re.escape(pieces[0]) + "".join(map(str.__add__, fields, ends)))

    def label(text: Text) -> Text:
        match = expression.fullmatch(text.id if "/" in pattern else text.id.rpartition("/")[2])
        if not match:
            return replace(text, author="")
        values: dict[str, str] = {}
        for name, value in zip(names, match.groups(), strict=True):
            if name:  # A field that is given twice is made of both parts.
                values[name] = clean(f"{values.get(name, '')} {value}")
        guessed = text.guessed and "author" not in values
        author = values.pop("author", text.author)
        work = values.pop("work", text.id)
        metadata = {**text.metadata, **values}
        return replace(text, author=author, work=work, metadata=metadata, guessed=guessed)

    return [label(text) for text in texts]


def with_authors(sheet: pd.DataFrame, name: str, column: str | None) -> pd.DataFrame:
    """The table with its column of authors called `author`, if it has one."""
    if column and (column := column.strip().lower()) not in sheet:
        raise StylodistError(f"author_column, in {name}: {unknown_name('column', column, sheet)}")
    if not column and "author" not in sheet:
        evident = [each for each in sheet if each in AUTHOR_COLUMNS]
        evident = [each for each in evident if not each.endswith("id")] or evident
        likely = evident or [
            each for each in sheet if "author" in each and not _ABOUT_AUTHOR.search(each)
        ]
        if len(likely) > 1:
            raise StylodistError(
                f"{name}: the authors could be in the columns {listing(likely)}. Choose one with"
                " --author-column, or call it author."
            )
        column = likely[0] if likely else None
    if not column or column == "author":
        return sheet
    return sheet.drop(columns="author", errors="ignore").rename(columns={column: "author"})


def read_metadata(data: bytes, name: str, encoding: str | None) -> pd.DataFrame:
    """The table, with its column of files called `file`, and no apostrophe before a formula."""
    sheet = _with_files(data, name, encoding)
    return pd.DataFrame({column: unescaped(sheet[column]) for column in sheet})


def _with_files(data: bytes, name: str, encoding: str | None) -> pd.DataFrame:
    try:
        return read_sheet(data, name, _FILE_COLUMNS[:1], encoding=encoding)
    except MissingColumnsError:
        for column in _FILE_COLUMNS[1:]:
            with suppress(MissingColumnsError):
                sheet = read_sheet(data, name, [column], encoding=encoding)
                return sheet.rename(columns={column: "file"})
        raise


def from_metadata(
    texts: Sequence[Text], sheet: pd.DataFrame, name: str
) -> tuple[list[Text], list[str]]:
    """The texts as the table labels them, and notes on what did not match."""
    rows, strays = _joined(texts, sheet, name)

    def label(text: Text) -> Text:
        fields = {column: clean(cell) for column, cell in rows.get(text.id, ())}
        stated = fields.pop("author", "")
        author = "" if stated == NO_AUTHOR else stated or text.author
        # A title taken from a name must not tie two files that the table gives to one author.
        work = fields.pop("work", "") or (text.work if author == text.author else text.id)
        guessed = text.guessed and not stated
        metadata = {**text.metadata, **fields}
        return replace(text, author=author, work=work, metadata=metadata, guessed=guessed)

    notes = []
    if strays:
        notes.append(f"Rows of {name} that match no text: {listing(strays, 20)}.")
    if unlisted := [text.id for text in texts if text.id not in rows]:
        notes.append(f"Not in {name}, so labelled by their names: {listing(unlisted, 20)}.")
    return [label(text) for text in texts], notes


def from_column(texts: Sequence[Text], column: str, name: str) -> list[Text]:
    """The texts with their works from a column of metadata. An empty cell changes nothing."""
    known = dict.fromkeys(["work", *(key for text in texts for key in text.metadata)])
    if (column := column.strip().lower()) not in known:
        raise StylodistError(f"work_column, in {name}: {unknown_name('column', column, known)}")
    return [replace(text, work=text.metadata.get(column) or text.work) for text in texts]


def _bears_out(stated: str, by_name: str) -> bool:
    stated = stated.casefold()
    by_name = by_name.casefold()
    return by_name in stated.split() or (len(by_name) > 2 and by_name in stated)


def _joined(
    texts: Sequence[Text], sheet: pd.DataFrame, name: str
) -> tuple[dict[str, tuple[tuple[str, str], ...]], list[str]]:
    """Each text's cells, and the rows without a text. Folders and the extension are optional."""
    known = {text.id for text in texts}
    loose = defaultdict(list)
    for text in texts:
        parts = text.id.casefold().split("/")
        for start in range(len(parts)):
            loose["/".join(parts[start:])].append(text.id)
    rows = set()
    strays = []
    for row in sheet.to_dict("records"):
        given = printable(row.pop("file")).replace("\\", "/").removeprefix("./")
        text_id = given if given in known else _without_suffix(given)
        matches = [text_id] if text_id in known else loose.get(text_id.casefold(), [])
        if len(matches) > 1:
            raise StylodistError(
                f"{name}: '{given}' could be {listing(matches)}. Give its folder too."
            )
        if matches:
            rows.add((matches[0], tuple((str(column), cell) for column, cell in row.items())))
        else:
            strays.append(given or "(no name)")
    counts = Counter(text_id for text_id, _ in rows)
    if twice := sorted(text_id for text_id, count in counts.items() if count > 1):
        raise StylodistError(f"{name} has rows that disagree for {listing(twice)}.")
    return dict(rows), strays


def _without_suffix(name: str) -> str:
    return name[: len(name) - len(suffix_of(name))]
