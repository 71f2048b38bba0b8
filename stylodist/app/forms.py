"""A question's form, made from its job's settings model, and the job that its answers give."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

from pydantic.fields import FieldInfo

from stylodist.api.kinds import KINDS, Kind
from stylodist.app.questions import Answers, Choice, Parts, Question, values_in
from stylodist.app.table import TextTable, name_of
from stylodist.errors import StylodistError, counted, listing
from stylodist.studies.counting_settings import FamilySettings, ReadingSettings
from stylodist.studies.job import Settings

STOP_WORDS = "stop_words"  # A file in a job, and the words themselves in a form.
# The app decides these, or the table does, or they could name a file outside the project.
WITHHELD = frozenset(
    {"out", "overwrite", "figure_formats", "dry_run", "quiet", "embeddings", "columns"}
    | {"pattern", "text_column", "author_column", "work_column"}
)
LABELS = {
    "mfw": "Most frequent words",
    "pca": "Principal components",
    "scheduler": "Dask scheduler",
}
GROUPS: dict[str, type[Settings]] = {  # The first that has a setting gets it.
    "Where it runs": Settings,
    "Reading the texts": ReadingSettings,
    "Choosing the features": FamilySettings,
}
OWN_GROUP = "Method"
_ADDRESS = re.compile(r"(?:[a-z]+://)?[\w.\-\[\]:]+:\d+")


class FormError(StylodistError):
    """`problems` has a message for each field that is wrong, and under "" those of the whole."""

    def __init__(self, problems: dict[str, str]) -> None:
        super().__init__(" ".join(problems.values()))
        self.problems = problems


@dataclass(frozen=True)
class Request:
    """A job, before its texts are laid out."""

    settings: dict[str, Any]
    parts: Parts
    stop_words: str


def form_of(question: Question, table: TextTable, unreadable: Collection[str]) -> dict[str, Any]:
    """All that the page needs to offer a question, or to say why it cannot be asked."""
    form = {"kind": question.kind, "title": question.title, "purpose": question.purpose}
    try:
        choices = _choices(question, table, unreadable)
    except StylodistError as obstacle:
        return form | {"obstacle": str(obstacle)}
    columns = [
        column
        for choice in choices
        if choice.name in {each.values_of for each in choices}
        for column, _ in choice.options
    ]
    offered = _offered(KINDS[question.kind], choices)
    return form | {
        "caution": _caution(question, table),
        "choices": [asdict(choice) for choice in choices],
        "values": {column: values_in(table, column) for column in columns},
        "groups": [OWN_GROUP, *reversed(GROUPS)],
        "fields": [_field(name, field) for name, field in offered.items()],
    }


def request_of(
    question: Question, table: TextTable, unreadable: Collection[str], answers: Answers, here: Path
) -> Request:
    """The job that a form asks for, checked by its model. `here` is a folder that exists."""
    kind = KINDS[question.kind]
    choices = _choices(question, table, unreadable)
    offered = _offered(kind, choices)
    if strange := answers.keys() - offered.keys() - {choice.name for choice in choices}:
        raise FormError({"": f"This form has no field called {listing(sorted(strange))}."})
    chosen = dict(_chosen(choices, table, answers))
    given: dict[str, Any] = {name: chosen[name] for name in chosen if name in kind.fields()}
    given |= {name: answers[name] for name in offered if name in answers}
    given = {name: value for name, value in given.items() if value != ""}
    stop_words = str(given.pop(STOP_WORDS, ""))
    if "scheduler" in given and not _ADDRESS.fullmatch(str(given["scheduler"])):
        raise FormError({"scheduler": "Give an address with its port, such as tcp://server:8786."})
    parts = {name: rows for name, rows in question.parts(table, chosen).items() if rows}
    try:
        settings = kind.settings.parse(given | dict.fromkeys(parts, here))
    except StylodistError as error:
        raise FormError(_by_field(str(error), given)) from None
    if unused := kind.unused(settings):
        raise FormError({name: f"It would have no effect: {why}." for name, why in unused.items()})
    for name in given:
        if isinstance(value := getattr(settings, name), int | float):
            given[name] = value
    return Request(given, parts, stop_words)


def summary_of(parts: Parts) -> str:
    """The texts of a job in a few words, as in "corpus: 9 texts; disputed: letter"."""
    return "; ".join(
        f"{name}: {name_of(rows[0]) if len(rows) == 1 else counted(len(rows), 'text')}"
        for name, rows in parts.items()
    )


def label_of(name: str) -> str:
    """A setting's name in a form."""
    return LABELS.get(name) or name.replace("_", " ").capitalize()


def _choices(question: Question, table: TextTable, unreadable: Collection[str]) -> list[Choice]:
    if not table.rows:
        raise StylodistError("There are no texts yet. Add some under Texts.")
    in_use = table.used_as("known", "disputed", "reference")
    if damaged := [row["file"] for row in in_use if row["file"] in unreadable]:
        raise StylodistError(f"{listing(damaged, 3)} cannot be read. Under Texts, leave it out.")
    return question.choices(table)


def _caution(question: Question, table: TextTable) -> str:
    """That known texts have no author, if the question needs one."""
    unnamed = [name_of(row) for row in table.used_as("known") if not row["author"]]
    if not unnamed or not question.needs_authors:
        return ""
    return f"Known texts without an author are not used: {listing(unnamed)}."


def _offered(kind: Kind, choices: Sequence[Choice]) -> dict[str, FieldInfo]:
    """The settings under "More settings"."""
    chosen = {choice.name for choice in choices}
    hidden = WITHHELD | chosen | (kind.settings.paths() - {STOP_WORDS})
    return {name: field for name, field in kind.fields().items() if name not in hidden}


def _chosen(
    choices: Sequence[Choice], table: TextTable, answers: Answers
) -> Iterator[tuple[str, str]]:
    """Each choice's name and value. Another tab may have changed the options meanwhile."""
    values: dict[str, str] = {}
    for choice in choices:
        options = [value for value, _ in choice.options]
        if choice.values_of:
            options = values_in(table, values[choice.values_of])
        if choice.blank:
            options.insert(0, "")
        values[choice.name] = answers.get(choice.name, options[0])
        if values[choice.name] not in options:
            raise FormError({choice.name: "That is no longer in the table. Choose again."})
        yield choice.name, values[choice.name]


def _field(name: str, field: FieldInfo) -> dict[str, Any]:
    is_optional = type(None) in get_args(field.annotation)
    annotation = get_args(field.annotation)[0] if is_optional else field.annotation
    groups = (group for group, base in GROUPS.items() if name in base.model_fields)
    description = "words to leave out" if name == STOP_WORDS else field.description or ""
    return {
        "name": name,
        "label": label_of(name),
        "help": description,
        "group": next(groups, OWN_GROUP),
        "default": "" if field.default is None else field.default,
        "switch": annotation is bool,
        "options": get_args(annotation) if get_origin(annotation) is Literal else (),
    }


def _by_field(message: str, names: Collection[str]) -> dict[str, str]:
    """A settings model's errors, which each begin with their setting's name if they have one."""
    problems: dict[str, str] = {}
    for line in message.splitlines():
        name, _, problem = line.partition(": ")
        if name not in names:
            name = ""
            problem = line
        problems[name] = f"{problems.get(name, '')} {problem[:1].upper()}{problem[1:]}".strip()
    return problems
