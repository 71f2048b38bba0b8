"""What `inspect` finds in a project, set beside the texts that it concerns, with the remedies."""

import json
import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from hashlib import sha256
from threading import Lock
from typing import Any

import stylodist
from stylodist.app.projects import NotFoundError, Project, inside
from stylodist.app.table import Row, TextTable, as_given_to_jobs, name_of, read_table, write_corpus
from stylodist.corpus.opening import open_corpus
from stylodist.corpus.text import read
from stylodist.report.findings import LABELS
from stylodist.results.files import write_whole

REMEMBERED = ".checked.json"  # Deleting it loses only time.
CHECKED_COLUMNS = ("file", "author", "work")
SHOWN_CHARACTERS = 20_000  # Of a text, beside the table.
# Findings are worded for the command line, where the table is a file.
_IN_THE_APP = {"metadata.csv": "the table", f"texts{os.sep}": ""}

Check = dict[str, Any]
_one_at_a_time = Lock()  # A check takes every core.


def check(project: Project) -> Check:
    """`texts` has each text's words and opening, by file. `findings` each have their `notes`."""
    with _one_at_a_time, project.draft() as draft:
        with project.lock():
            table = read_table(project)
            rows = [_as_checked(row) for row in table.used_as("known", "disputed", "reference")]
            key = _key(project, rows)
            earlier = remembered(project)
            if earlier.get("key") == key:
                return earlier
            write_corpus(project, TextTable(list(CHECKED_COLUMNS), rows), draft / "texts")
        checked: Check = {"key": key, "texts": earlier["texts"], "findings": []}
        if rows:
            tables = stylodist.inspect(draft / "texts", quiet=True).tables
            files = {name_of(row): row["file"] for row in rows}
            for text in tables["texts"][["text", "words", "preview"]].to_dict("records"):
                checked["texts"][files.get(text.pop("text"), "")] = text
            checked["findings"] = list(_findings(tables, table, rows))
        project.require_present()
        write_whole(inside(project.folder, REMEMBERED), json.dumps(checked).encode())
    return checked


def remembered(project: Project) -> Check:
    """The last check, which may be older than the table."""
    with suppress(OSError, ValueError):
        return json.loads(inside(project.folder, REMEMBERED).read_bytes())
    return {"texts": {}, "findings": []}


def unreadable(project: Project) -> set[str]:
    """The files that the last check could not read."""
    findings = [each for each in remembered(project)["findings"] if each["kind"] == "unreadable"]
    return {file for each in findings for note in each["notes"] for file in note["files"]}


def opening_of(project: Project, file: str) -> dict[str, Any]:
    """The beginning of a text as it is read, and whether there is more."""
    if file not in (row["file"] for row in read_table(project).rows):
        raise NotFoundError(f"{file} is no longer in this project.")
    content = read(open_corpus(project.texts / file, need_authors=False).texts[0])[0].strip()
    return {"text": content[:SHOWN_CHARACTERS], "more": len(content) > SHOWN_CHARACTERS}


def _as_checked(row: Row) -> Row:
    """Only the cells that findings depend on, so that other edits need no new check."""
    return {column: as_given_to_jobs(row)[column] for column in CHECKED_COLUMNS}


def _key(project: Project, rows: Sequence[Row]) -> str:
    folder = project.texts
    changed = [(folder / row["file"]).stat().st_mtime_ns for row in rows]
    return sha256(repr((stylodist.__version__, rows, changed)).encode()).hexdigest()


def _findings(tables: Any, table: TextTable, rows: Sequence[Row]) -> Iterator[dict[str, Any]]:
    by_name = {name_of(row): row for row in rows}
    by_author = defaultdict(list)
    for row in rows:
        by_author[row["author"]].append(row)
    details = defaultdict(list)
    for kind, subject, detail in tables["details"][["kind", "subject", "detail"]].to_numpy():
        details[kind].append((subject, detail))
    damaged: list[Row] = []  # They are named first. That they have no words adds nothing.
    for kind, message, effect in tables["findings"][["kind", "message", "effect"]].to_numpy():
        notes = []
        if kind == "unreadable":
            named = [row for row in rows if os.path.normpath(f"texts/{row['file']}") in message]
            notes = [_note(named, "it cannot be read", [_leave_out(named)])]
            damaged += named
        listed = details.pop(kind, [])
        if kind == "empty":
            listed = [each for each in listed if by_name.get(each[0]) not in damaged]
            if not listed:
                continue
        if kind == "shared-text" and sum(tables["findings"].kind == kind) > 1:
            details[kind] = listed  # One is for the copies between authors, and one for the rest.
            listed = [
                each
                for each in listed
                if _between_authors(each, by_name) == (effect != "corrected")
            ]
        for subject, detail in listed:
            if kind == "similar-authors":
                notes.append(_similar_names(subject.split(" / "), table))
            elif kind == "one-work":
                notes.append(_note(by_author[subject], f"the only work by {subject}", []))
            elif subject in by_name:
                row = by_name[subject]
                notes.append(_note([row], detail, list(_remedies(kind, row, detail, by_name))))
        for wording, ours in _IN_THE_APP.items():
            message = message.replace(wording, ours)
        label = LABELS[effect]
        yield {"kind": kind, "effect": effect, "label": label, "message": message, "notes": notes}


def _between_authors(detail: tuple[str, str], by_name: dict[str, Row]) -> bool:
    names = (detail[0], detail[1].partition(" is in ")[2])
    return len({by_name[name]["author"] for name in names if name in by_name}) > 1


def _remedies(kind: str, row: Row, detail: str, by_name: dict[str, Row]) -> Iterator[Any]:
    if kind in ("empty", "shared-text"):
        yield _leave_out([row])
    if kind == "volumes" and (first := by_name.get(detail.partition(", like ")[2])):
        yield _remedy(f"Join {name_of(row)} to {name_of(first)}", [row], "work", first["work"])


def _similar_names(names: Sequence[str], table: TextTable) -> dict[str, Any]:
    rows = [row for row in table.rows if row["author"] in names]
    remedies = [_remedy(f"Call them all {name}", rows, "author", name) for name in names]
    return _note(rows, f"nearly the same name: {' / '.join(names)}", remedies)


def _leave_out(rows: Sequence[Row]) -> dict[str, Any]:
    return _remedy(f"Leave out {', '.join(map(name_of, rows))}", rows, "use", "left out")


def _remedy(label: str, rows: Sequence[Row], column: str, value: str) -> dict[str, Any]:
    edits = [{"file": row["file"], "column": column, "value": value} for row in rows]
    return {"label": label, "edits": edits}


def _note(rows: Sequence[Row], detail: str, remedies: Sequence[Any]) -> dict[str, Any]:
    files = [row["file"] for row in rows]
    return {"files": files, "detail": detail, "remedies": remedies if files else []}
