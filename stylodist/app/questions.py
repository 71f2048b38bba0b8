"""The questions that the app offers: the job that answers each, and the texts that it is given."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from stylodist.app.table import Row, TextTable, name_of
from stylodist.errors import StylodistError, counted

Answers = Mapping[str, Any]
Parts = dict[str, list[Row]]  # The texts for each of a job's inputs.
IN_TEXTS = "Under Texts,"
FEWEST_TO_GROUP = 3  # Two texts can be joined in only one way.


@dataclass(frozen=True)
class Choice:
    """What a form asks in plain words. It is a setting of the job, or it chooses the texts."""

    name: str
    label: str
    options: Sequence[tuple[str, str]] = ()  # Each value, with its wording. The first is preset.
    values_of: str = ""  # Another choice, which names the column whose values are the options.
    blank: str = ""  # The wording for choosing none of those values, if that is allowed.


@dataclass(frozen=True)
class Question:
    kind: str
    title: str
    purpose: str
    choices: Callable[[TextTable], list[Choice]]
    """It raises a StylodistError that says why, if these texts cannot answer the question."""
    parts: Callable[[TextTable, Answers], Parts]
    needs_authors: bool = True


TYPOGRAPHY = Choice(
    "typography",
    "Who chose the punctuation and spelling?",
    [
        ("", "Editors or printers, or I do not know"),
        ("authorial", "The authors: they typed these texts, as with mail or messages"),
        ("printed", "One edition, whose spelling and brackets should count as they stand"),
    ],
)


def values_in(table: TextTable, column: str) -> list[str]:
    """A column's different values among the texts that are not in dispute."""
    return sorted({row[column] for row in _settled(table)} - {""})


def _settled(table: TextTable) -> list[Row]:
    return table.used_as("known", "reference")


def _labelled(table: TextTable, *uses: str) -> list[Row]:
    return [row for row in table.used_as(*uses) if row["author"]]


def _works_by_author(rows: Sequence[Row]) -> Counter[str]:
    return Counter(author for author, _ in {(row["author"], row["work"]) for row in rows})


def _testable_authors(rows: Sequence[Row]) -> set[str]:
    """Those with a work to learn from while another is held out."""
    return {author for author, works in _works_by_author(rows).items() if works > 1}


def _require(condition: object, obstacle: str) -> None:
    if not condition:
        raise StylodistError(obstacle)


def _require_disputed(table: TextTable) -> None:
    _require(
        table.used_as("disputed"), f"No text is disputed yet. {IN_TEXTS} set one's use to Disputed."
    )


def _same(values: Sequence[str]) -> list[tuple[str, str]]:
    return [(value, value) for value in values]


def _varying_columns(table: TextTable, columns: Sequence[str]) -> list[str]:
    return [column for column in columns if len(values_in(table, column)) > 1]


def _attribute_choices(table: TextTable) -> list[Choice]:
    _require_disputed(table)
    candidates = _works_by_author(_labelled(table, "known"))
    _require(
        len(candidates) > 1 or (candidates and table.used_as("reference")),
        "It needs known texts by two candidates, or by one and some reference texts by others."
        f" This project has {counted(len(candidates), 'candidate')}.",
    )
    closed = [
        ("", "Perhaps"),
        ("0.5", "Yes, that is as likely as not"),
        ("0", "No, it must be one of them"),
    ]
    label = "Could the author be someone who is not among the candidates?"
    return [Choice("outsider_prior", label, closed), TYPOGRAPHY]


def _attribute_parts(table: TextTable, _: Answers) -> Parts:
    return {
        "corpus": _labelled(table, "known"),
        "disputed": table.used_as("disputed"),
        "reference": table.used_as("reference"),
    }


def _disputed_options(table: TextTable) -> list[tuple[str, str]]:
    return [(row["file"], name_of(row)) for row in table.used_as("disputed")]


def _chosen_disputed(table: TextTable, answers: Answers) -> list[Row]:
    return [row for row in table.used_as("disputed") if answers["which"] in ("", row["file"])]


def _segment_choices(table: TextTable) -> list[Choice]:
    _require_disputed(table)
    texts = _disputed_options(table)
    if len(texts) > 1:
        texts.append(("", "Each of the disputed texts"))
    ways = [("changes", "Only find where its style changes")]
    if len(_works_by_author(_labelled(table, "known"))) > 1:
        ways.insert(0, ("candidates", "Give each part to one of the known authors"))
    return [Choice("which", "Which text?", texts), Choice("way", "What should be done?", ways)]


def _segment_parts(table: TextTable, answers: Answers) -> Parts:
    parts = {"text": _chosen_disputed(table, answers)}
    if answers["way"] == "candidates":
        return parts | {"candidates": _labelled(table, "known")}
    return parts | {"reference": table.used_as("reference")}


def _verify_choices(table: TextTable) -> list[Choice]:
    _require_disputed(table)
    testable = _testable_authors(_labelled(table, "known", "reference"))
    authors = sorted(_works_by_author(_labelled(table, "known")))
    suspects = [author for author in authors if len(testable - {author}) > 1]
    _require(
        suspects,
        "It needs the suspect's known texts, and two works each by at least two other people, to"
        " show how alike different writers are. Ten other people are better.",
    )
    return [
        Choice("which", "Which text is in question?", _disputed_options(table)),
        Choice("suspect", "Who may have written it?", _same(suspects)),
        TYPOGRAPHY,
    ]


def _verify_parts(table: TextTable, answers: Answers) -> Parts:
    rows = _labelled(table, "known", "reference")
    return {
        "known": [row for row in rows if row["author"] == answers["suspect"]],
        "questioned": _chosen_disputed(table, answers),
        "reference": [row for row in rows if row["author"] != answers["suspect"]],
    }


def _explore_choices(table: TextTable) -> list[Choice]:
    enough = len(table.used_as("known", "disputed", "reference")) >= FEWEST_TO_GROUP
    _require(enough, f"It needs at least {FEWEST_TO_GROUP} texts.")
    columns = ["author", *_varying_columns(table, table.further_columns)]
    return [Choice("colour", "Colour the texts by", _same(columns))]


def _contrast_choices(table: TextTable) -> list[Choice]:
    columns = _varying_columns(table, ["author", *table.further_columns])
    _require(
        columns, f"It needs two groups. {IN_TEXTS} fill in authors, or a column such as genre."
    )
    return [
        Choice("column", "Make the groups by", _same(columns)),
        Choice("primary", "One group", values_of="column"),
        Choice("secondary", "The other group", values_of="column", blank="All the rest"),
    ]


def _classify_choices(table: TextTable) -> list[Choice]:
    columns = _varying_columns(table, table.further_columns)
    _require(
        columns, f"It needs something to follow. {IN_TEXTS} add a column such as genre or year."
    )
    columns += _varying_columns(table, ["author"])
    return [Choice("column", "Does style follow", _same(columns))]


def _column_parts(table: TextTable, answers: Answers) -> Parts:
    return {"corpus": [row for row in _settled(table) if row[answers["column"]]]}


def _sweep_choices(table: TextTable) -> list[Choice]:
    testable = _testable_authors(_labelled(table, "known", "reference"))
    _require(len(testable) > 1, "It needs at least two authors with two works each.")
    return []


QUESTIONS = {
    question.kind: question
    for question in (
        Question(
            "attribute",
            "Who wrote this?",
            "Names the author of each disputed text, and says how often such an answer is wrong.",
            _attribute_choices,
            _attribute_parts,
        ),
        Question(
            "segment",
            "Who wrote which part?",
            "Divides a collaboration among its authors, or finds where its style changes.",
            _segment_choices,
            _segment_parts,
        ),
        Question(
            "verify",
            "Same author or not?",
            "Weighs one disputed text against one suspect, and gives a likelihood ratio.",
            _verify_choices,
            _verify_parts,
        ),
        Question(
            "explore",
            "How do my texts group?",
            "Draws all the texts as trees, a network and maps.",
            _explore_choices,
            lambda table, _: {"corpus": table.used_as("known", "disputed", "reference")},
            needs_authors=False,
        ),
        Question(
            "contrast",
            "What sets two groups apart?",
            "Finds the words that one author, genre or period prefers and another avoids.",
            _contrast_choices,
            _column_parts,
            needs_authors=False,
        ),
        Question(
            "classify",
            "Does style follow genre or year?",
            "Tests how well a column of your table can be told from style alone.",
            _classify_choices,
            _column_parts,
            needs_authors=False,
        ),
        Question(
            "sweep",
            "Which measure works here?",
            "Compares distance measures, numbers of words and lengths on your known texts.",
            _sweep_choices,
            lambda table, _: {"corpus": _labelled(table, "known", "reference")},
        ),
    )
}
