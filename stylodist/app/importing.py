"""From dropped files, folders, zips and tables to a project's own copies of the texts."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path
from typing import BinaryIO

from pydantic import BaseModel, Field, TypeAdapter

from stylodist.app.projects import Project, inside, portable
from stylodist.app.table import OWN_COLUMNS, USES, Row, TextTable, name_of, read_table, write_table
from stylodist.corpus import labels
from stylodist.corpus.files import files_at, is_metadata
from stylodist.corpus.formats import suffix_of
from stylodist.corpus.limits import CORPUS_BYTES, TEXT_BYTES, check_size
from stylodist.corpus.opening import USUAL, Columns, is_sheet, open_corpus
from stylodist.corpus.text import Corpus, Text, with_bytes
from stylodist.errors import StylodistError, counted, listing
from stylodist.results.files import is_relative_name

MOST_TEXTS = 50_000  # In a project. Each is a file, and a row that the browser holds.
LONGEST_LIST = 50 * 10**6  # Bytes of an upload's list of files.
CHUNK_BYTES = 2**20
FORMATS = "plain text, Word, PDF, RTF, ODT, EPUB, FB2, HTML, Markdown, TEI or CoNLL-U"


class Listed(BaseModel):
    """An upload is one line of JSON that lists its files, and then their bytes in that order."""

    name: str
    size: int = Field(ge=0)


@dataclass
class Added:
    count: int = 0
    notes: list[str] = field(default_factory=list)


def add_upload(project: Project, upload: Path, use: str, columns: Columns = USUAL) -> Added:
    """Add all the texts of an upload, or none. It is unpacked in the draft folder that it is in."""
    dropped = upload.with_name("your files")
    try:
        with upload.open("rb") as body:
            files = _unpack(body, dropped)
        if len(files) == 1 and is_metadata(files[0].name):
            return _relabel(project, files[0])
        corpora = list(_corpora(dropped, files, columns))
    except StylodistError as error:
        message = str(error).replace(f"{dropped}{os.sep}", "").replace(str(dropped), dropped.name)
        raise type(error)(message) from None
    skipped = [f"{name} ({why})" for each in corpora for name, why in each.skipped.items()]
    texts = [text for corpus in corpora for text in corpus.texts]
    if not texts:
        raise StylodistError(
            f"No texts were found: {listing(skipped) or 'the folder is empty'}. Give {FORMATS}"
            " files, a zip of them, or a table with a column called text."
        )
    added = add_texts(project, texts, use)
    added.notes += [note for corpus in corpora for note in corpus.notes]
    if visible := [each for each in skipped if "(hidden or system" not in each]:
        added.notes.append(f"Not read: {listing(visible)}.")
    return added


def add_texts(project: Project, texts: Sequence[Text], use: str) -> Added:
    """Copy the texts into the project, and give each a row. A failure leaves none of them."""
    if use not in USES:
        raise StylodistError(f"A text's use is one of: {listing(USES)}.")
    with project.lock():
        table = read_table(project)
        if len(table.rows) + len(texts) > MOST_TEXTS:
            raise StylodistError(
                f"A project holds up to {MOST_TEXTS:,} texts. For more, use the command line."
            )
        folder = project.texts
        before = {name_of(row).casefold(): row["file"] for row in table.rows}
        taken = set(before)
        written: list[Path] = []
        try:
            for text in texts:
                data = with_bytes(text).data or b""
                name = "/".join(map(portable, text.id.split("/")))
                namesake = before.get(name.casefold())
                if namesake and (folder / namesake).read_bytes() == data:
                    continue
                suffix = text.suffix or ".txt"
                file = _free_name(name, suffix, taken, folder)
                path = inside(folder, file)
                written.append(path)
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(data)
                table.rows.append(_labelled({"file": file, "use": use}, text, table))
            write_table(folder, table)
        except BaseException:
            _take_back(written, project.folder)
            raise
    repeated = len(texts) - len(written)
    notes = [f"Not added again, being here already: {counted(repeated, 'text')}."]
    return Added(len(written), notes if repeated else [])


def _unpack(body: BinaryIO, folder: Path) -> list[Path]:
    """Write the upload's files in the folder. Returns their paths."""
    listed = TypeAdapter(list[Listed]).validate_json(body.readline(LONGEST_LIST))
    if len(listed) > MOST_TEXTS:
        raise StylodistError(f"Add up to {MOST_TEXTS:,} files. For more, use the command line.")
    folder.mkdir()
    paths = []
    for entry in listed:
        if not is_relative_name(entry.name):
            raise StylodistError(f"'{entry.name}' cannot be the name of a file in a project.")
        path = inside(folder, entry.name)
        check_size(entry.name, entry.size, TEXT_BYTES if suffix_of(path.name) else CORPUS_BYTES)
        if path.exists():
            raise StylodistError(f"Two of the files are called {entry.name}. Add them one by one.")
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("wb") as file:
            for start in range(0, entry.size, CHUNK_BYTES):
                file.write(body.read(min(CHUNK_BYTES, entry.size - start)))
        if path.stat().st_size < entry.size:
            raise StylodistError(f"Only a part of {entry.name} arrived. Add it again.")
        paths.append(path)
    return paths


def _corpora(dropped: Path, files: Sequence[Path], columns: Columns) -> Iterator[Corpus]:
    """One for each zip and table that was dropped by itself, and one for all the rest."""
    for path in files:
        is_zip = path.suffix.lower() == ".zip" and not suffix_of(path.name)
        is_table = is_sheet(path) and not is_metadata(path.name)
        if path.parent == dropped and (is_zip or is_table):
            yield open_corpus(path, need_authors=False, columns=columns if is_table else USUAL)
            path.unlink()
    rest = files_at(dropped)
    if all(file.problem or is_metadata(file.name) for file in rest):
        yield Corpus((), {file.name: file.problem or "it labels texts" for file in rest})
        return
    first, *others = dropped.iterdir()
    if first.is_dir() and not others:  # It either holds a corpus, or is named for its author.
        within = open_corpus(first, need_authors=False)
        works = Counter(text.author for text in within.texts if text.author)
        if within.labelled or (len(works) > 1 and max(works.values()) > 1):
            yield within
            return
    yield open_corpus(dropped, need_authors=False)


def _relabel(project: Project, metadata: Path) -> Added:
    """Apply a table of metadata to the texts that the project has."""
    sheet = labels.read_metadata(metadata.read_bytes(), metadata.name, None)
    sheet = labels.with_authors(sheet, metadata.name, None)
    with project.lock():
        table = read_table(project)
        if not table.rows:
            raise StylodistError(f"{metadata.name} labels texts. Add the texts first, or with it.")
        blank = Text("", "", "", "", 0, "")
        texts = [
            replace(blank, id=name_of(row), author=row["author"], work=row["work"])
            for row in table.rows
        ]
        texts, notes = labels.from_metadata(texts, sheet, metadata.name)
        table.rows = [_labelled(*pair, table) for pair in zip(table.rows, texts, strict=True)]
        write_table(project.texts, table)
    return Added(0, [f"The table now has the labels in {metadata.name}.", *notes])


def _labelled(row: Row, text: Text, table: TextTable) -> Row:
    """The row with the text's labels. The table gains any columns that are new."""
    row = row | {"author": text.author, "work": text.work}
    for column, cell in text.metadata.items():
        is_use = column == "use" and cell in USES
        if not is_use and (column in OWN_COLUMNS or not column[:1].isalnum()):
            column = f"metadata {column}"
        if column not in table.columns:
            table.columns.append(column)
        row[column] = cell
    return row


def _free_name(name: str, suffix: str, taken: set[str], folder: Path) -> str:
    """A file's name that no text has, in any case or format. It is then taken."""
    names = (name if number == 1 else f"{name} ({number})" for number in count(1))
    free = next(
        each
        for each in names
        if each.casefold() not in taken and not (folder / f"{each}{suffix}").exists()
    )
    taken.add(free.casefold())
    return free + suffix


def _take_back(files: Sequence[Path], top: Path) -> None:
    """Delete the files, and the folders below `top` that are then empty."""
    for path in files:
        with suppress(OSError):
            path.unlink(missing_ok=True)
            for parent in path.relative_to(top).parents[:-1]:
                (top / parent).rmdir()
