"""What is predicted: the author, another class, or a number."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from stylodist.corpus.labels import clean
from stylodist.corpus.text import Text
from stylodist.errors import StylodistError, listing, unknown_name
from stylodist.studies.classify.settings import ClassifySettings
from stylodist.studies.folds import column_values
from stylodist.studies.holding import column_named
from stylodist.studies.layout import check_two_authors

REST = "the rest"
MOST_NUMBERED_CLASSES = 8  # A column with more different numbers than this is regressed,
LEAST_NUMERIC_SHARE = 0.75  # if this share of its cells are numbers. Others may be like "c. 1850".


@dataclass(frozen=True)
class Target:
    column: str
    values: pd.Series
    """Each text's class or number, the known texts first. It is missing where there is none."""
    sought: str = ""  # The one class that is told from the rest, if there is one.

    @property
    def is_regression(self) -> bool:
        return bool(self.values.dtype.kind == "f")


def target_of(settings: ClassifySettings, known: Sequence[Text], outside: Sequence[Text]) -> Target:
    """The column's cells as classes or as numbers. The known texts alone decide which."""
    column = column_named(known, settings.column, "--column")
    if column == "author":
        check_two_authors(known, "a classification")
    cells = column_values([*known, *outside], column)
    known_cells = cells[: len(known)].dropna()
    choices = sorted(set(known_cells))
    if len(choices) < 2:
        raise StylodistError(
            f"--column: there is nothing to tell apart, since {column} holds"
            f" {'only ' + listing(choices) if choices else 'nothing'}."
        )
    if settings.target:
        sought = _class_named(clean(settings.target), choices, column)
        return Target(column, cells.mask(cells.notna() & (cells != sought), REST), sought)
    numbers = pd.to_numeric(cells, errors="coerce").astype(float)
    numbers = numbers.where(np.isfinite(numbers))
    known_numbers = numbers[known_cells.index]
    is_numeric = (
        column != "author"
        and known_numbers.notna().mean() >= LEAST_NUMERIC_SHARE
        and known_numbers.nunique() > MOST_NUMBERED_CLASSES
    )
    return Target(column, numbers if is_numeric else cells)


def _class_named(name: str, choices: Sequence[str], column: str) -> str:
    if name in choices:
        return name
    for choice in choices:
        if choice.casefold() == name.casefold():
            return choice
    raise StylodistError(f"target: {unknown_name(column, name, choices)}")
