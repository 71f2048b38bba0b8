"""The two sides of a contrast."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from stylodist.corpus.labels import clean
from stylodist.corpus.text import Corpus
from stylodist.errors import StylodistError, listing, unknown_name
from stylodist.studies.contrast.settings import ContrastSettings
from stylodist.studies.folds import column_values
from stylodist.studies.holding import column_named


class Sides(NamedTuple):
    column: str
    names: tuple[str, str]  # Of the primary and the secondary side.
    of_texts: np.ndarray  # 0 for a primary text, and 1 for a secondary one.


def sides_of(settings: ContrastSettings, corpus: Corpus) -> tuple[Corpus, Sides]:
    """The corpus of the texts that are on a side, and which side that is."""
    column = column_named(corpus.texts, settings.column, "--column")
    cells = column_values(corpus.texts, column)
    values = sorted(set(cells.dropna()))
    problem = f"a contrast needs two sides, and the {column} column holds {listing(values, 20)}."
    if len(values) < 2:
        raise StylodistError(problem)
    if len(values) > 2 and not settings.primary:
        raise StylodistError(
            f"{problem} Name one side with --primary, and the other with --secondary."
        )
    secondary = _chosen("secondary", settings.secondary or (), values)
    others = [value for value in values if value not in secondary]
    primary = _chosen("primary", settings.primary or others[:1], values)
    secondary = secondary or [value for value in values if value not in primary]
    if not primary or not secondary or set(primary) & set(secondary):
        raise StylodistError(
            "primary and secondary must each name something that the other does not."
        )
    taken = np.flatnonzero(cells.isin(primary + secondary))
    of_texts = cells.iloc[taken].isin(secondary).to_numpy(np.int64)
    sides = Sides(column, (listing(primary, 2), listing(secondary, 2)), of_texts)
    return replace(corpus, texts=tuple(corpus.texts[number] for number in taken)), sides


def _chosen(option: str, given: Sequence[str], values: Sequence[str]) -> list[str]:
    """The values that an option names, in any case. One may hold a comma, as in Austen, Jane."""
    spelling = {value.casefold(): value for value in values} | {value: value for value in values}
    chosen = []
    for part in given:
        for name in map(clean, [part] if part.casefold() in spelling else part.split(",")):
            value = spelling.get(name) or spelling.get(name.casefold())
            if not value:
                raise StylodistError(f"{option}: {unknown_name('name', name, values)}")
            chosen.append(value)
    return chosen
