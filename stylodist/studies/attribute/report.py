"""The report of `attribute`, from its tables."""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

import pandas as pd

from stylodist.errors import counted
from stylodist.report.findings import notes_of
from stylodist.report.numbers import percent, ranged
from stylodist.report.page import Report, Section, Table
from stylodist.report.style import PUBLISHED
from stylodist.studies.attribute import figures
from stylodist.studies.attribute.headline import headline, lead

LISTED = 100  # Texts in a table.
EXPLAINED = 12
FOLLOWED = 16
RATIOS_LISTED = 5  # Candidates for each text.
HARDEST = 10


def compose(tables: Mapping[str, pd.DataFrame]) -> Report:
    verdicts = tables["verdicts"]
    texts = tables["texts"]
    about = next(tables["about"].itertuples())
    judged = verdicts[verdicts.verdict != "not-judged"]
    sections = [
        *_ratios(tables["candidates"], about),
        *_evidence(judged, tables["evidence"]),
        *_along(judged, tables["rolling"]),
        *_second_opinions(judged, tables["shares"]),
        *_validation(tables),
    ]
    others = ""
    if about.reference_authors:
        others = f" and {counted(about.reference_authors, 'other author')}"
    return Report(
        title="Who wrote it?",
        subject=f"{counted(len(verdicts), 'disputed text')}, against {len(texts):,} texts by"
        f" {counted(about.candidates, 'candidate')}{others} ({texts.words.sum():,} words).",
        headline=headline(verdicts),
        lead=list(lead(verdicts, about)),
        table=Table(
            ("Text", "Words", "Answer", "Chance that it is wrong"),
            [_verdict_row(row) for row in verdicts.head(LISTED).itertuples()],
        ),
        legend=_legend(verdicts),
        findings=notes_of(tables["findings"]),
        sections=[*_reasons(verdicts), *sections],
        formats=PUBLISHED,
        command=about.command,
    )


def _verdict_row(row: Any) -> tuple[str, ...]:
    leaning = f" ({percent(row.probability)})" if pd.notna(row.expected_error) else ""
    answers = {
        "named": row.author,
        "undecided": f"undecided; leans to {row.nearest}{leaning}",
        "none": "none of the candidates",
        "mixed": f"mixed: {row.reason}",
        "not-judged": "not judged",
    }
    error = "–"
    if row.verdict in ("named", "none"):
        error = ranged(row.expected_error, row.error_low, row.error_high)
    return row.text, f"{row.words:,}", answers[row.verdict], error


def _legend(verdicts: pd.DataFrame) -> str:
    sentences = []
    if verdicts.verdict.isin(["named", "none"]).any():
        sentences.append(
            "The chance that an answer is wrong is the figure to quote. It comes with a 95%"
            " interval, which narrows as more works are known."
        )
    if len(verdicts) > LISTED:
        sentences.append("verdicts.csv has all the texts.")
    return " ".join(sentences)


def _reasons(verdicts: pd.DataFrame) -> Iterator[Section]:
    unnamed = verdicts[verdicts.verdict.isin(["undecided", "none", "not-judged"])]
    if len(unnamed) and len(verdicts) > 1:
        rows = [
            (row.text, f"{row.reason[0].upper()}{row.reason[1:]}")
            for row in unnamed.head(LISTED).itertuples()
        ]
        yield Section("Why some texts have no name", "", Table(("Text", "Reason"), rows))


def _ratios(candidates: pd.DataFrame, about: Any) -> Iterator[Section]:
    shown = candidates.dropna(subset="log10_lr").groupby("text").head(RATIOS_LISTED).head(LISTED)
    if not about.reference_authors or shown.empty:
        return
    rows = [(row.text, row.author, _ratio(row.log10_lr)) for row in shown.itertuples()]
    yield Section(
        "The weight of the evidence for each suspect",
        "A likelihood ratio says how much more probable the text's style is if the suspect wrote it"
        " than if someone like the authors of the reference did. It assumes no prior chance, and"
        " never exceeds the number of known works.",
        Table(("Text", "Suspect", "Likelihood ratio"), rows),
    )


def _ratio(log10_ratio: float) -> str:
    ratio = 10 ** abs(log10_ratio)
    figure = f"{ratio:,.0f}" if ratio >= 10 else f"{ratio:.1f}"
    return f"{figure} to 1 {'for' if log10_ratio >= 0 else 'against'}"


def _evidence(judged: pd.DataFrame, evidence: pd.DataFrame) -> Iterator[Section]:
    """A text whose scores were no evidence has none to show."""
    telling = judged[judged.expected_error.notna() | judged.probability.isna()]
    for number, verdict in enumerate(telling.head(EXPLAINED).itertuples()):
        features = evidence[evidence.text == verdict.text]
        if features.empty:
            continue
        nearest = features.nearest.iloc[0]
        runner_up = features.runner_up.iloc[0]
        rows = [
            (
                figures.feature_name(row.family, row.feature),
                nearest if row.weight > 0 else runner_up,
                *(f"{1000 * rate:.2f}" for rate in (row.in_text, row.in_nearest, row.in_runner_up)),
                row.passage,
            )
            for row in features.itertuples()
        ]
        yield Section(
            f"{verdict.text}: why {nearest} rather than {runner_up}",
            "First come the common words and patterns that weigh most, and then a few rarer ones,"
            " which may only follow the subject. Rates are in a thousand words."
            " A star stands for any word but the commonest. An absence counts too. Each is"
            " a small part of the whole, which rests on thousands of features.",
            Table(("Feature", "Points to", "Here", nearest, runner_up, "Passage"), rows),
            figure=None if number else "evidence",
            draw=None if number else partial(figures.evidence, features),
        )


def _along(judged: pd.DataFrame, rolling: pd.DataFrame) -> Iterator[Section]:
    windows = rolling.groupby("text").start.nunique()
    long = judged.text[judged.text.map(windows) > 1]
    if long.empty:
        return
    more = f" These are the first {FOLLOWED} long texts." if len(long) > FOLLOWED else ""
    yield Section(
        "Along the text",
        "Each candidate's probability for the fragment around each word. A single fragment is"
        f" often wrong; the command segment weighs whole stretches.{more}",
        figure="rolling",
        draw=partial(figures.rolling, rolling[rolling.text.isin(long[:FOLLOWED])]),
    )


def _second_opinions(judged: pd.DataFrame, shares: pd.DataFrame) -> Iterator[Section]:
    if len(judged):
        yield Section(
            "Do other methods agree?",
            "The share of all the disputed passages that each candidate gets, with each distance"
            " measure at its best number of words. These are for comparison, and decide nothing.",
            figure="shares",
            draw=partial(figures.shares, shares[shares.text.isin(judged.text)]),
        )


def _validation(tables: Mapping[str, pd.DataFrame]) -> Iterator[Section]:
    validation = tables["validation"]
    verdicts = tables["verdicts"]
    if validation.empty:
        return
    rows = [
        (
            f"{row.size * row.length:,.0f}",
            row.distance,
            ranged(row.wrong, row.wrong_low, row.wrong_high),
            percent(row.lost),
            percent(row.admitted),
        )
        for row in tables["simulation"].head(LISTED).itertuples()
    ]
    usual = verdicts.case[verdicts.case.isin(validation.case)].mode().iloc[0]
    header = ("Words", "As hard as for", "Names wrong", "Left unnamed", "Outsiders named")
    yield Section(
        "How well it does on the known works",
        "Passages of the known works were judged as if disputed, with their own work left out. For"
        " a text on another subject, the author's nearest works were left out too. Each author also"
        " played the outsider. The figure compares the methods on single fragments.",
        Table(header, rows) if rows else None,
        "validation",
        partial(figures.validation, validation[validation.case == usual]),
    )
    authors = tables["authors"][tables["authors"].case == usual].nsmallest(HARDEST, "tpr")
    yield Section(
        "The candidates who are hardest to recognise",
        "A text of theirs is missed more often than the average says.",
        Table(
            ("Author", "Works held out", "Fragments right"),
            [(row.author, f"{row.works:,}", percent(row.tpr)) for row in authors.itertuples()],
        ),
    )
