"""The words of the report."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import pandas as pd

from stylodist.errors import counted
from stylodist.report.findings import notes_of
from stylodist.report.numbers import decimal, percent
from stylodist.report.page import Report, Section, Table
from stylodist.studies.verify import case_report, figures
from stylodist.studies.verify.case_report import Tables

TITLE = "Same author or not?"
USELESS = 0.93  # A Cllr above this is what pairs with no signal give, by chance.
WEAK = 0.7  # Above this, most single cases are inconclusive.
_MEASURES = {
    "macro_f1": "Macro F1",
    "auc": "AUC",
    "c_at_1": "c@1",
    "f05u": "F0.5u",
    "brier": "Brier",
    "cllr": "Cllr",
}


def compose(tables: Tables) -> Report:
    """The report on one case, or on labelled pairs."""
    (about,) = tables["about"].itertuples()
    return _on_a_case(tables, about) if "verdict" in tables else _on_pairs(tables, about)


def _on_a_case(tables: Tables, about: Any) -> Report:
    (case,) = tables["verdict"].itertuples()
    headline, lead = case_report.opening(case, tables, _trust(tables, about.method))
    ratio = case.log10_lr if case.reason in ("", "weak") else None
    methods = Section(
        "The methods, on the reference's pairs",
        _legend(tables),
        _scores(tables["scores"], about.method),
    )
    return Report(
        title=TITLE,
        subject=case_report.subject(case, about.pairs),
        headline=headline,
        lead=lead,
        table=case_report.ratio_table(case),
        legend="The words are those of the ENFSI guideline for evaluative reporting (2015). The"
        " interval shows how uncertain the calibration is, given the size of the reference.",
        findings=notes_of(tables["findings"]),
        sections=[*case_report.sections(case, tables), _tippett(tables, ratio), methods],
    )


def _on_pairs(tables: Tables, about: Any) -> Report:
    if about.asked:
        same = tables["predictions"]["LABEL"].sum()
        headline = f"{same:,} of the {about.asked:,} pairs are labelled same author."
    else:
        macro_f1 = decimal(tables["scores"].set_index("method")["macro_f1"][about.method])
        headline = f"Same and different authors are told apart with a macro F1 of {macro_f1}."
    sections = [_tippett(tables, None), *_errors(tables), _summary(tables["summary"])]
    if "test_scores" in tables:
        text = "These are the scores on those of them that came with labels."
        scores = _scores(tables["test_scores"], about.method)
        sections.insert(0, Section("The predicted pairs", text, scores))
    pairs = counted(about.pairs, "labelled pair")
    return Report(
        title=TITLE,
        subject=f"{pairs}, with texts of about {about.words:,} words.",
        headline=headline,
        lead=[_trust(tables, about.method)],
        table=_scores(tables["scores"], about.method),
        legend=_legend(tables),
        findings=notes_of(tables["findings"]),
        sections=sections,
    )


def _trust(tables: Tables, method: str) -> str:
    """How much the method's ratios are worth."""
    scores = tables["scores"].set_index("method").loc[method]
    if scores["cllr"] > USELESS:
        worth = "of little or no use"
    else:
        worth = "weak" if scores["cllr"] > WEAK else "informative"
    trust = (
        f"On held-out pairs the {method} method has an AUC of {decimal(scores['auc'])} (0.5 is"
        f" chance) and a Cllr of {decimal(scores['cllr'])} (1 is useless), so its likelihood"
        f" ratios are {worth} for texts like these."
    )
    if "optimistic" in set(tables["findings"]["kind"]):
        trust += " These figures are optimistic: see the notes."
    return trust


def _legend(tables: Tables) -> str:
    splits = tables["splits"]["method"].value_counts().max()
    return (
        f"The scores are cross-validated, and ± is the sd over {splits} splits. Lower is better"
        " for Brier and Cllr, and higher for the rest. c@1 and F0.5u are PAN's, and allow for"
        " withheld answers."
    )


def _scores(scores: pd.DataFrame, method: str) -> Table:
    rows = [
        (row["method"], *(decimal(row[name], row.get(f"{name}_sd")) for name in _MEASURES))
        for row in scores.to_dict("records")
    ]
    return Table(("Method", *_MEASURES.values()), rows, list(scores["method"]).index(method))


def _tippett(tables: Tables, ratio: float | None) -> Section:
    return Section(
        "How often a ratio misleads",
        "This is a Tippett plot of the held-out pairs. The further apart the curves, the better."
        " The part of a curve on the wrong side of zero is misleading evidence.",
        figure="tippett",
        draw=partial(figures.tippett, tables["held_out"], ratio),
    )


def _errors(tables: Tables) -> Iterator[Section]:
    held_out = tables["held_out"]
    counts = pd.crosstab(held_out["same"], held_out["LABEL"])
    counts = counts.reindex(index=[True, False], columns=[1, 0], fill_value=0)
    yield Section(
        "Right and wrong labels",
        "These are counts of the held-out pairs.",
        Table(
            ("In truth", "Labelled same", "Labelled different"),
            [(figures.CLASSES[same], *(f"{n:,}" for n in row)) for same, row in counts.iterrows()],
        ),
    )
    conditions = tables["conditions"]
    is_length = conditions["condition"] == conditions["condition"].iloc[0]
    yield Section(
        "Accuracy by length",
        "Short texts hold little style.",
        figure="by-length",
        draw=partial(figures.by_length, conditions[is_length]),
    )
    quarters = [
        (
            row.condition,
            f"{row.low:.2g} to {row.high:.2g}",
            percent(row.same_right),
            percent(row.different_right),
        )
        for row in conditions[~is_length].itertuples()
    ]
    yield Section(
        "What goes with errors",
        "The rows run from the lowest quarter of the pairs to the highest. Words in common stand"
        " for a shared subject, which makes different authors look alike.",
        Table(("Property", "Range", "Same author: right", "Different authors: right"), quarters),
    )
    worst = [
        (row.ID, "same" if row.LABEL else "different", row.first, row.second)
        for row in tables["errors"].itertuples()
    ]
    yield Section(
        "The most confident errors",
        "The start of each text is shown.",
        Table(("Pair", "Labelled", "First text", "Second text"), worst),
    )


def _summary(summary: pd.DataFrame) -> Section:
    means = summary.set_index("label").sort_index(ascending=False).T
    rows = [
        (name, *(f"{mean:,.0f}" if mean >= 100 else f"{mean:.3g}" for mean in row))
        for name, row in means.iterrows()
    ]
    return Section(
        "The labelled pairs",
        "The table gives their number, and means over them.",
        Table(("", "Same author", "Different authors"), rows),
    )
