"""A report as a value, and its rendering as one self-contained page or as plain text."""

import json
import textwrap
from base64 import b64encode
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from hashlib import sha256
from importlib.resources import files
from typing import TYPE_CHECKING, Any

from stylodist.report.findings import terminal_notes

if TYPE_CHECKING:
    import pandas as pd

    from stylodist.report.style import Figure

WIDTH = 96  # Of a line of text, in characters.
MARKS = "marks"  # Among a figure's formats: what lies where in it. Only the page has them.
NOT_LABELS = ("group", "encoding", "preview")  # Of the table of texts: no reader colours by these.


@dataclass(frozen=True)
class Table:
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    marked: int | None = None  # The row to stand out.


@dataclass(frozen=True)
class Passage:
    """Part of a user's text, tinted."""

    heading: str
    note: str
    text: str
    colour: str  # As #rrggbb.


@dataclass(frozen=True)
class Section:
    heading: str
    text: str
    table: Table | None = None
    figure: str | None = None  # Its file's name.
    draw: Callable[[], "Figure"] | None = None
    shaded: Sequence[tuple[str, float]] = ()  # Words, each with a shade from −1 to 1.
    passages: Sequence[Passage] = ()


@dataclass(frozen=True)
class Report:
    title: str
    subject: str
    headline: str
    lead: Sequence[str]
    table: Table
    legend: str  # How to read the table.
    findings: Sequence[str]
    sections: Sequence[Section]
    findings_first: bool = False  # Whether they are what the report is for.
    formats: Sequence[str] = ("svg",)  # Of the figures' files.
    command: str = ""  # What to run next.
    leading_sections: int = 0  # How many of the sections come before the table.

    def drawings(self) -> dict[str, Callable[[], "Figure"]]:
        return {s.figure: s.draw for s in self.sections if s.figure and s.draw}


def as_html(
    report: Report,
    figures: Mapping[str, bytes],
    settings: Mapping[str, Any],
    tables: Mapping[str, "pd.DataFrame"],
) -> str:
    """The page. Figures go in as images, in which no text can act as markup.

    Its policy admits one script, by its hash. Of `tables`, that uses `texts` and `excerpts`.
    """
    from jinja2 import Environment, PackageLoader, StrictUndefined

    environment = Environment(
        loader=PackageLoader("stylodist.report", "."), autoescape=True, undefined=StrictUndefined
    )
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    images = {name: b64encode(figures[f"{name}.svg"]).decode() for name in report.drawings()}
    marks = {name: json.loads(figures[f"{name}.{MARKS}"]) for name in images}
    excerpts = tables["excerpts"].to_numpy().tolist() if "excerpts" in tables else []
    script = (files("stylodist.report") / "page.js").read_text("utf-8")
    return environment.get_template("page.html").render(
        report=report,
        images=images,
        settings=settings,
        data={"marks": marks, "columns": _columns(marks, tables), "excerpts": excerpts},
        script=script,
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
    )


def _columns(marks: Mapping[str, Any], tables: Mapping[str, "pd.DataFrame"]) -> list[Any]:
    """The labels of the texts that some figure can recolour, with their names first."""
    drawn = {text for notes in marks.values() for note in notes for text in note.get("texts", ())}
    if not drawn or "texts" not in tables:
        return []
    texts = tables["texts"][tables["texts"]["text"].isin(drawn)]
    return [
        {"name": name, "values": texts[name].astype("str").fillna("").tolist()}
        for name in dict.fromkeys(["text", *texts.columns])
        if name not in NOT_LABELS
    ]


def as_text(report: Report) -> str:
    """The report's opening, table and first findings, for a terminal."""
    table = report.table
    rows = [[_printable(cell) for cell in row] for row in (table.header, *table.rows)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = [
        ("> " if number == table.marked else "  ") + "  ".join(map(str.ljust, row, widths)).rstrip()
        for number, row in enumerate(rows, -1)
    ]
    parts = [
        _wrap(report.subject),
        _wrap(" ".join([report.headline, *report.lead[:1]])),
        "\n".join(lines),
        _wrap(report.legend),
        f"Next:\n  {_printable(report.command)}" if report.command else "",
        "\n".join(_wrap(note, "  ") for note in terminal_notes(report.findings)),
    ]
    return "\n\n".join(filter(None, parts))


def _printable(text: str) -> str:
    """No terminal codes from names."""
    return "".join(c if c.isprintable() else " " for c in text)


def _wrap(text: str, indent: str = "") -> str:
    shown = _printable(text)
    return textwrap.fill(
        shown, WIDTH, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False
    )
