"""The words of the report."""

from collections.abc import Mapping, Sequence
from functools import partial
from itertools import zip_longest
from typing import Any

import pandas as pd

from stylodist.errors import counted, listing
from stylodist.report.findings import notes_of
from stylodist.report.numbers import ranged
from stylodist.report.page import Report, Section, Table
from stylodist.report.style import PUBLISHED
from stylodist.studies.contrast import figures
from stylodist.studies.folds import unseen_rows

LISTED = 10  # Words of each side, in the opening table.
NAMED = 3  # In the headline.
PROMISING_ACCURACY = 0.8  # Above this, a result that chance could give is blamed on the few works.


def compose(tables: Mapping[str, pd.DataFrame]) -> Report:
    about: Any = next(tables["about"].itertuples())
    zeta = tables["zeta"]
    slices = tables["slices"]
    names = about.primary, about.secondary
    markers = zeta[zeta.zeta > 0], zeta[zeta.zeta < 0][::-1]
    chosen = " The words were chosen without the slice's own work." if slices.held_out.all() else ""
    return Report(
        title="Which words set them apart?",
        subject=f"{names[0]} ({counted(about.primary_works, 'work')}) against {names[1]}"
        f" ({counted(about.secondary_works, 'work')}), in {len(slices):,} slices of"
        f" {about.length:,} words.",
        headline=_headline(about, names, markers),
        lead=[_trust(about)],
        table=_table(about, names, markers),
        legend=f"{about.method.title()}'s Zeta compares the shares of each side's slices that hold"
        " a word. A word found in only one of a side's works says little of the side.",
        findings=notes_of(tables["findings"]),
        sections=[
            Section(
                "The markers",
                f"zeta.csv has all {len(zeta):,}.",
                figure="zeta",
                draw=partial(figures.bars, markers, names),
            ),
            Section(
                "How well they part the slices",
                "A point for each slice: the share of each side's hundred top words that it holds."
                + chosen,
                figure="slices",
                draw=partial(figures.scatter, slices, names),
            ),
        ],
        formats=PUBLISHED,
    )


def _headline(about: Any, names: Sequence[str], markers: Sequence[pd.DataFrame]) -> str:
    if about.accuracy < PROMISING_ACCURACY and not about.signal:
        return (
            "No signal was found: on new texts, the top words part the two sides no better than"
            " chance allows. Do not read those below as markers."
        )
    sentences = ["The strongest markers."]
    for name, words in zip(names, markers, strict=True):
        sentences.append(f"{name}: {listing(words.word[:NAMED]) or 'none'}.")
    if about.may_be_an_author:
        sentences.append(
            "Authors were not held out, so these may be only a few authors' own words."
        )
    if pd.isna(about.accuracy):
        sentences.append("They could not be tried on other works.")
    elif not about.signal:
        cases = "authors" if about.authors_held_out else "works"
        sentences.append(f"There are too few {cases} to be sure that they hold for others.")
    return " ".join(sentences)


def _trust(about: Any) -> str:
    if pd.isna(about.accuracy):
        return (
            "Any two sets of texts differ in some words. To test them, each side needs two works."
        )
    return (
        "A list of top words was chosen from some of the texts, and tried on"
        f" {unseen_rows(about.hold_out, about.authors_held_out)}. It put"
        f" {ranged(about.accuracy, about.low, about.high)} of the slices on the right side, where"
        " chance gives 50%. Words may mark a subject or a period as well as a style."
    )


def _table(about: Any, names: Sequence[str], markers: Sequence[pd.DataFrame]) -> Table:
    halves = []
    for words, column in zip(markers, ("primary_works", "secondary_works"), strict=True):
        top = words.head(LISTED)
        halves.append(
            [
                (word, f"{abs(zeta):.2f}", f"{works} of {getattr(about, column)}")
                for word, zeta, works in zip(top.word, top.zeta, top[column], strict=True)
            ]
        )
    rows = [(*left, *right) for left, right in zip_longest(*halves, fillvalue=("", "", ""))]
    return Table((names[0], "Zeta", "Works", names[1], "Zeta", "Works"), rows)
