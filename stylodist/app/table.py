"""A project's table of texts, which is its `metadata.csv`, and corpora made from its rows."""

import os
import shutil
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from pydantic import BaseModel

from stylodist.app.projects import Project, inside
from stylodist.corpus.formats import suffix_of
from stylodist.corpus.labels import NO_AUTHOR, clean, read_metadata
from stylodist.corpus.table import escaped
from stylodist.errors import StylodistError, listing
from stylodist.results.files import write_whole
from stylodist.results.tablefiles import encoding_for

METADATA = "metadata.csv"
OWN_COLUMNS = ("file", "author", "work", "use")
USES = ("known", "disputed", "reference", "left out")
RESERVED_COLUMNS = ("text", "words", "group", "encoding", "preview")  # Results have these.
LONGEST_CELL = 1000  # Characters. A label is far shorter, so this is a text pasted by mistake.

Row = dict[str, str]


class Edit(BaseModel):
    """Edits name their cells, so those from two tabs do not undo each other."""

    file: str
    column: str
    value: str


@dataclass
class TextTable:
    columns: list[str]
    rows: list[Row]

    @property
    def further_columns(self) -> list[str]:
        """The user's own."""
        return [column for column in self.columns if column not in OWN_COLUMNS]

    def used_as(self, *uses: str) -> list[Row]:
        """The rows with one of these uses."""
        return [row for row in self.rows if row["use"] in uses]


def name_of(row: Row) -> str:
    """What results call the text."""
    return row["file"][: len(row["file"]) - len(suffix_of(row["file"]))]


def as_given_to_jobs(row: Row) -> Row:
    """The row. A disputed text's label is a claim to be tested, so it must not pass for a fact."""
    return row | {"author": "", "work": name_of(row)} if row["use"] == "disputed" else row


def read_table(project: Project) -> TextTable:
    """The table, whether the app or a spreadsheet saved it. A row needs its file."""
    path = inside(project.texts, METADATA)
    if not path.exists():
        return TextTable(list(OWN_COLUMNS), [])
    sheet = read_metadata(path.read_bytes(), str(path), None)
    columns = list(dict.fromkeys([*OWN_COLUMNS, *sheet.columns]))
    present = set(_files_under(project.texts))
    rows = []
    for cells in sheet.reindex(columns=columns, fill_value="").to_numpy().tolist():
        row = dict(zip(columns, cells, strict=True))
        row["author"] = "" if row["author"] == NO_AUTHOR else row["author"]
        row["use"] = row["use"].lower() or USES[0]
        if row["file"] in present:
            rows.append(row)
    if strange := sorted({row["use"] for row in rows} - set(USES)):
        raise StylodistError(
            f"The column use of {path} holds {listing(strange)}. Give one of: {listing(USES)}."
        )
    return TextTable(columns, rows)


def write_table(folder: Path, table: TextTable) -> None:
    """Save it beside the texts, so that no spreadsheet runs a cell."""
    sheet = pd.DataFrame(table.rows, columns=table.columns, dtype="str").fillna("")
    sheet["author"] = sheet["author"].replace("", NO_AUTHOR)  # Or the file's name would give one.
    safe = pd.DataFrame({column: escaped(sheet[column]) for column in table.columns})
    text = safe.to_csv(index=False, lineterminator="\n")
    write_whole(folder / METADATA, text.encode(encoding_for(text), errors="replace"))


def version_of(project: Project) -> str:
    """What changes whenever the table does."""
    path = project.texts / METADATA
    if not path.exists():
        return ""
    status = path.stat()
    return f"{status.st_mtime_ns}-{status.st_size}-{status.st_ino}"


def change_table(
    project: Project, edits: Sequence[Edit], new_columns: Sequence[str], removed: Iterable[str]
) -> None:
    """Make all of the changes, or none. Removing a text deletes only the project's copy."""
    with project.lock():
        table = read_table(project)
        for column in map(_checked_column, new_columns):
            if column in table.columns:
                raise StylodistError(f"There is a column called {column} already.")
            table.columns.append(column)
        rows = {row["file"]: row for row in table.rows}
        for edit in edits:
            if edit.file not in rows:
                raise StylodistError(f"{edit.file} is no longer in this project.")
            rows[edit.file][edit.column] = _checked_cell(edit, table, rows[edit.file])
        gone = rows.keys() & set(removed)
        table.rows = [row for row in table.rows if row["file"] not in gone]
        write_table(project.texts, table)
        for file in gone:
            (project.texts / file).unlink()


def write_corpus(project: Project, table: TextTable, folder: Path) -> None:
    """Lay out some of the project's texts as a corpus, which later edits leave as it is."""
    texts = project.texts
    for row in table.rows:
        copy = folder / row["file"]
        copy.parent.mkdir(parents=True, exist_ok=True)
        try:
            os.link(texts / row["file"], copy)  # It takes no room.
        except OSError:  # Memory sticks and some shared drives have no links.
            shutil.copyfile(texts / row["file"], copy)
    write_table(folder, table)


def _files_under(folder: Path, prefix: str = "") -> Iterable[str]:
    """Without links, which could lead out of the project."""
    for entry in list(os.scandir(folder)):
        if entry.is_dir(follow_symlinks=False):
            yield from _files_under(Path(entry.path), f"{prefix}{entry.name}/")
        elif entry.is_file(follow_symlinks=False):
            yield prefix + entry.name


def _checked_column(name: str) -> str:
    name = clean(name).lower()
    if not name[:1].isalnum() or len(name) > LONGEST_CELL:
        raise StylodistError("Begin the column's name with a letter, as in genre or year.")
    if name in RESERVED_COLUMNS:
        raise StylodistError(f"Results have their own column called {name}. Choose another name.")
    return name


def _checked_cell(edit: Edit, table: TextTable, row: Row) -> str:
    value = clean(edit.value)
    if edit.column not in table.columns[1:]:
        raise StylodistError(f"There is no column called {edit.column} to change.")
    if len(value) > LONGEST_CELL:
        raise StylodistError(f"A cell holds up to {LONGEST_CELL:,} characters.")
    if edit.column == "use" and value not in USES:
        raise StylodistError(f"A text's use is one of: {listing(USES)}.")
    return name_of(row) if edit.column == "work" and not value else value
