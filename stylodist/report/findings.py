"""How every report shows its findings: ordered by effect, brief in a terminal, whole on a page."""

import textwrap
from collections.abc import Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

LABELS = {
    "grave": "Can change the results",
    "moderate": "Check",
    "corrected": "Corrected",
    "slight": "Minor",
}
CHECKED = (
    "unreadable files, copies, boilerplate, mixed editions and spellings, broken words, similar"
    " names, volumes of one work, authors' names in their texts, mixed scripts and typography"
)
NOT_CHECKED = "differences of genre, subject or date, wrong labels, quotations and editors' notes"
TERMINAL_NOTES = 3
NOTE_WIDTH = 260  # Characters: three lines of a terminal.


def notes_of(findings: "pd.DataFrame") -> list[str]:
    """The messages of a findings table, in its order, each headed by its effect."""
    effects = findings["effect"] if "effect" in findings else [""] * len(findings)
    return [
        f"{LABELS[effect]}: {message}" if effect in LABELS else message
        for effect, message in zip(effects, findings["message"], strict=True)
    ]


def terminal_notes(notes: Sequence[str]) -> list[str]:
    """The beginnings of the first few notes, and a count of the rest."""
    headed = tuple(f"{label}: " for label in LABELS.values())
    lines = [
        textwrap.shorten(
            note if note.startswith(headed) else f"Note: {note}", NOTE_WIDTH, placeholder=" …"
        )
        for note in notes[:TERMINAL_NOTES]
    ]
    rest = len(notes) - len(lines)
    if rest:
        lines.append(f"The report and findings.csv have these in full, and {rest:,} more.")
    return lines
