"""The words of the report."""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from stylodist.report.numbers import counted, decimal, percent
from stylodist.report.page import Report, Section, Table
from stylodist.studies.verify import figures

Tables = Mapping[str, pd.DataFrame]
_MEASURES = {
    "macro_f1": "Macro F1",
    "auc": "AUC",
    "c_at_1": "c@1",
    "f05u": "F0.5u",
    "brier": "Brier",
    "cllr": "Cllr",
}


def compose(tables: Tables) -> Report:
    (about,), scores = tables["about"].itertuples(), tables["scores"]
    own, held_out = scores.set_index("method").loc[about.method], tables["held_out"]
    worth = (
        "of little or no use" if own.cllr > 0.93 else "weak" if own.cllr > 0.7 else "informative"
    )
    trust = (
        f"On held-out pairs the {about.method} method has an AUC of {decimal(own.auc)} (0.5 is"
        f" chance) and a Cllr of {decimal(own.cllr)} (1 is useless), so its likelihood ratios are"
        f" {worth} for texts like these."
    )
    if "optimistic" in set(tables["findings"].kind):
        trust += " These figures are optimistic: see the notes."
    subject = f"{counted(about.pairs, 'labelled pair')}, with texts of about {about.words:,} words."
    ratio, sections = None, list[Section]()
    if "verdict" in tables:
        (case,) = tables["verdict"].itertuples()
        headline, lead = _case(case, held_out, trust)
        subject = (
            f"{counted(case.passages, 'passage')} of {case.known_words:,} known and"
            f" {case.questioned_words:,} questioned words, calibrated on {about.pairs:,} such pairs"
            f" from {case.reference_works:,} works by {case.reference_authors:,} other authors."
        )
        ratio = None if pd.isna(case.log10_lr) else case.log10_lr
        sections.append(_coloured(tables["evidence"]))
    elif about.asked:
        same = tables["predictions"].LABEL.sum()
        headline, lead = f"{same:,} of the {about.asked:,} pairs are labelled same author.", [trust]
    else:
        headline = (
            f"Same and different authors are told apart with a macro F1 of {decimal(own.macro_f1)}."
        )
        lead = [trust]
    if "test_scores" in tables:
        text = "Those of them that came with labels."
        sections.append(
            Section("The predicted pairs", text, _scores(tables["test_scores"], about.method))
        )
    return Report(
        title="Same author or not?",
        subject=subject,
        headline=headline,
        lead=lead,
        table=_scores(scores, about.method),
        legend=f"Cross-validated; ± is the sd over {tables['splits'].method.value_counts().max()}"
        " splits. Lower is better for Cllr, and higher for the rest. c@1, F0.5u and Brier are"
        " PAN's, and allow for withheld answers.",
        findings=list(tables["findings"].message),
        sections=[*sections, *_analysis(tables, ratio)],
    )


def _case(case: Any, held_out: pd.DataFrame, trust: str) -> tuple[str, list[str]]:
    if pd.isna(case.log10_lr):
        return "Inconclusive: the two share text.", [
            "Remove the shared passages, and run it again."
        ]
    if case.log10_lr == 0:
        why = "The reference cannot tell authors apart at this length, or is unlike the case."
        return "Inconclusive: there is no evidence either way.", [f"{why} See the notes.", trust]
    same, times = case.log10_lr > 0, 10 ** abs(case.log10_lr)
    sides = "the known author wrote it", "someone like the reference authors did"
    if not same:
        sides = "someone like the reference authors wrote it", "the known author did"
    others = held_out.log10_lr[held_out.same != same]
    misled = int((others * np.sign(case.log10_lr) >= abs(case.log10_lr)).sum())
    return (
        "Inconclusive: the evidence is too weak either way."
        if case.answer == "inconclusive"
        else f"The style points to {'the same author' if same else 'different authors'}.",
        [
            f"The evidence is about {times:,.{int(times < 10)}f} times likelier if {sides[0]}"
            f" than if {sides[1]}. Of {len(others):,} reference pairs where the opposite was true,"
            f" {misled:,} got a ratio as strong.",
            f"{trust} The reference can support a ratio of at most about {case.bound:,.0f}.",
            "A ratio is the weight of this evidence, not the probability of authorship. If the two"
            " texts share a genre or subject that the reference lacks, it overstates sameness.",
        ],
    )


def _scores(scores: pd.DataFrame, method: str) -> Table:
    return Table(
        ("Method", *_MEASURES.values()),
        [
            (row["method"], *(decimal(row[name], row.get(f"{name}_sd")) for name in _MEASURES))
            for row in scores.to_dict("records")
        ],
        list(scores.method).index(method),
    )


def _coloured(evidence: pd.DataFrame) -> Section:
    reach = evidence.evidence.abs().quantile(0.95) or 1.0
    return Section(
        "Where the evidence lies",
        "The first questioned passage. By LambdaG, blue and underlined words follow the known"
        " author's grammar more than the reference's, and orange ones less. Only the commonest"
        " words and marks are seen as themselves.",
        shaded=list(zip(evidence.word, (evidence.evidence / reach).clip(-1, 1), strict=True)),
    )


def _analysis(tables: Tables, ratio: float | None) -> Iterator[Section]:
    held_out, conditions, summary = tables["held_out"], tables["conditions"], tables["summary"]
    yield Section(
        "How often a ratio misleads",
        "A Tippett plot of the held-out pairs. The further apart the curves, the better; a curve"
        " on the wrong side of zero is misleading evidence.",
        figure="tippett",
        draw=partial(figures.tippett, held_out, ratio),
    )
    counts = pd.crosstab(held_out.same, held_out.LABEL).reindex(
        index=[True, False], columns=[1, 0], fill_value=0
    )
    yield Section(
        "Right and wrong labels",
        "Of the held-out pairs.",
        Table(
            ("In truth", "Labelled same", "Labelled different"),
            [(figures.CLASSES[same], *(f"{n:,}" for n in row)) for same, row in counts.iterrows()],
        ),
    )
    is_length = conditions.condition == conditions.condition.iloc[0]
    yield Section(
        "Accuracy by length",
        "Short texts hold little style.",
        figure="by-length",
        draw=partial(figures.by_length, conditions[is_length]),
    )
    yield Section(
        "What goes with errors",
        "From the lowest quarter of the pairs to the highest. Words in common stand for a shared"
        " subject, which makes different authors look alike.",
        Table(
            ("Property", "Range", "Same author: right", "Different authors: right"),
            [
                (
                    r.condition,
                    f"{r.low:.2g} to {r.high:.2g}",
                    percent(r.same_right),
                    percent(r.different_right),
                )
                for r in conditions[~is_length].itertuples()
            ],
        ),
    )
    yield Section(
        "The most confident errors",
        "With the start of each text.",
        Table(
            ("Pair", "Labelled", "First text", "Second text"),
            [
                (r.ID, "same" if r.LABEL else "different", r.first, r.second)
                for r in tables["errors"].itertuples()
            ],
        ),
    )
    means = summary.set_index("label")[::-1].T
    yield Section(
        "The labelled pairs",
        "Their number, and means over them.",
        Table(
            ("", "Same author", "Different authors"),
            [
                (name, *(f"{v:,.0f}" if v >= 100 else f"{v:.3g}" for v in row))
                for name, row in means.iterrows()
            ],
        ),
    )
