"""The words of the report."""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

import pandas as pd

from stylodist.errors import listing
from stylodist.report.numbers import counted, percent, ranged
from stylodist.report.page import Report, Section, Table
from stylodist.report.style import PUBLISHED
from stylodist.studies.attribute import figures

VERDICTS, EXPLAINED, ROLLED = 100, 12, 16  # Texts shown.
NOBODY = "none of the candidates"


def compose(tables: Mapping[str, pd.DataFrame]) -> Report:
    verdicts, texts = tables["verdicts"], tables["texts"]
    judged = verdicts[verdicts.note == ""]
    rolling = tables["rolling"][tables["rolling"].text.isin(judged.text[:ROLLED])]
    sections = [
        Section(
            "Along the text",
            "Each candidate's probability for the fragment around each word. A long stretch of"
            " another colour may be another hand; a single fragment is often wrong."
            + f" These are the first {ROLLED} texts."
            * (len(judged) > ROLLED),
            figure="rolling",
            draw=partial(figures.rolling, rolling),
        ),
        Section(
            "Do other methods agree?",
            "The share of all the disputed fragments that each candidate gets, by length, with"
            " each measure at its best MFW. The model is the one fitted at the chosen length.",
            figure="shares",
            draw=partial(figures.shares, tables["shares"]),
        ),
        *_validation(tables),
        *(_evidence(row, tables["evidence"]) for row in judged.head(EXPLAINED).itertuples()),
    ]
    rows = [
        (
            r.text,
            r.author or ("no verdict" if r.note else f"none (nearest: {r.nearest})"),
            percent(r.probability),
            "–" if r.note else ranged(r.expected_error, r.error_low, r.error_high),
            f"{r.runner_up} ({percent(r.runner_up_probability)})".removesuffix(" (–)"),
            f"{r.words:,}",
        )
        for r in verdicts.head(VERDICTS).itertuples()
    ]
    return Report(
        title="Who wrote it?",
        subject=f"{counted(len(verdicts), 'disputed text')}, against {len(texts):,} texts by"
        f" {texts.author.nunique():,} candidates ({texts.words.sum():,} words).",
        headline=_headline(judged),
        lead=list(_trust(judged, tables)),
        table=Table(
            ("Text", "Author", "Probability", "How often wrong", "Runner-up", "Words"), rows
        ),
        legend="The probability assumes that the author is a candidate. “How often wrong” is the"
        " error rate, with its 95% interval, of verdicts about as confident on held-out passages"
        " about as long. For “none”, it is how often a candidate's own passage got that answer."
        + " verdicts.csv has all the texts."
        * (len(verdicts) > VERDICTS),
        findings=list(tables["findings"].message),
        sections=sections if len(judged) else [],
        formats=PUBLISHED,
    )


def _headline(judged: pd.DataFrame) -> str:
    counts = judged.author.replace("", NOBODY).value_counts()
    if judged.empty:
        return "No verdict could be given."
    if len(judged) == 1:
        return f"{judged.text.iloc[0]} goes to {counts.index[0]}."
    if len(counts) == 1:
        return f"All {len(judged):,} texts go to {counts.index[0]}."
    return f"Of {len(judged):,} texts, {listing(f'{n:,} to {name}' for name, n in counts.items())}."


def _trust(judged: pd.DataFrame, tables: Mapping[str, pd.DataFrame]) -> Iterator[str]:
    known = judged.dropna(subset="expected_error")
    if known.empty:
        small = "The corpus is too small to know how often such a verdict is wrong."
        yield small if len(judged) else "The notes say why."
        return
    named = known[known.author != ""]
    worst = known.loc[(named if len(named) else known).expected_error.idxmax()]
    which = "the least sure of these" if named.expected_error.nunique() > 1 else "this"
    errors = (
        f"Tried on {counted(worst.error_works, 'held-out work')} of the candidates, a verdict like"
        f" {which} had an estimated error rate of"
        f" {ranged(worst.expected_error, worst.error_low, worst.error_high)}. "
        if worst.error_works
        else f"No held-out work got a verdict like {which}, so its error rate is not known. "
    )
    summary = tables["simulation"].set_index(["case", "size"]).loc[worst.case, worst["size"]]
    outsiders = "An author from outside the corpus was not ruled out."
    if pd.notna(summary.admitted):
        outsiders = (
            f"In the simulation, {percent(summary.admitted)} of outsiders' texts wrongly got a"
            f" name, and {percent(summary.lost)} of the candidates' own wrongly got none."
        )
        if summary.admitted > 0.25 and len(named):
            outsiders += " So here a name does not rule out an outsider."
    yield errors * bool(len(named)) + outsiders
    yield (
        "These rates hold for texts like the candidates' own. Another genre, period or editor, or"
        " a deliberate disguise, makes errors more likely."
    )


def _validation(tables: Mapping[str, pd.DataFrame]) -> Iterator[Section]:
    validation, verdicts = tables["validation"], tables["verdicts"]
    if validation.empty:
        return
    chosen = validation[validation.chosen].merge(tables["accuracy"], on="case", suffixes=("_", ""))
    rows = [
        (
            listing(verdicts.text[verdicts.case == r.case], 2),
            f"{r.length:,}",
            figures.method_name(r.method, r.mfw),
            ranged(r.tpr, r.low, r.high),
        )
        for r in chosen.head(VERDICTS).itertuples()
    ]
    usual = verdicts.case[verdicts.case.isin(chosen.case)].mode().iloc[0]
    yield Section(
        "How the method was chosen",
        "Every method named the author of single fragments, with the fragment's own work left out"
        " of all fitting. In the table, each work is scored by the method that was best on the"
        " other works, so the choice does not flatter it. The figure has each measure at its best.",
        Table(("Texts", "Length", "Method", "Fragments right"), rows),
        "validation",
        partial(figures.validation, validation[validation.case == usual]),
    )
    authors = tables["authors"][tables["authors"].case == usual].nsmallest(10, "tpr")
    yield Section(
        "The candidates who are hardest to recognise",
        "A text of theirs is missed more often than the average says.",
        Table(
            ("Author", "Works held out", "Fragments right"),
            [(r.author, f"{r.works:,}", percent(r.tpr)) for r in authors.itertuples()],
        ),
    )


def _evidence(verdict: Any, evidence: pd.DataFrame) -> Section:
    rows = [
        (
            r.feature if r.family == "words" else f"{r.family}: {r.feature.replace(' ', '␣')}",
            verdict.nearest if r.weight > 0 else verdict.runner_up,
            *(f"{1000 * rate:.2f}" for rate in (r.in_text, r.in_nearest, r.in_runner_up)),
            r.passage,
        )
        for r in evidence[evidence.text == verdict.text].itertuples()
    ]
    return Section(
        f"{verdict.text}: why {verdict.nearest} rather than {verdict.runner_up}",
        "The features that weigh most in the model, with their rates in a thousand. An absence"
        " counts too. Each is a small part of the whole."
        + f" The verdict itself is by {verdict.method}."
        * (verdict.method != "model"),
        Table(
            ("Feature", "Points to", "Here", verdict.nearest, verdict.runner_up, "Passage"), rows
        ),
    )
