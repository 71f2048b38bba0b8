"""The recommendation of a sweep, in words."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from stylodist.errors import listing

RELIABLE = 0.9  # Authors whose TPR is below this, and below the mean, are named as hard.
MOST_WEAK_AUTHORS = 3
ALMOST_CERTAIN = 0.999  # The highest rate that one decimal of a percentage tells from 100%.


def percent(rate: float) -> str:
    """A rate as a number of percent, never rounded up to certainty."""
    return f"{100 * (min(rate, ALMOST_CERTAIN) if rate < 1 else rate):.1f}"


def setting_of(row: Any) -> str:
    return f"{row.measure}, {mfw_of(row)}"


def mfw_of(row: Any) -> str:
    return "all words" if pd.isna(row.mfw) else f"{row.mfw:,} MFW"


def counted_things(corpus: Any, plain: str) -> str:
    """The name of what was counted, which is `plain` for words."""
    return plain if corpus.features == "words" else f"features ({corpus.features})"


def measures_beside(chosen: Any, tables: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """The measures at the chosen length, each with its `difference` from the chosen one.

    The chosen one comes first, and then the others from the best down. `beaten_by` names a measure
    that is shown to be better, the chosen one if that is. A measure that none beats `ties`.
    """
    measures = tables["measures"]
    pairs = tables["differences"]
    pairs = pairs[pairs.length == chosen.length]
    beside = pairs.loc[pairs.other == chosen.measure, ["measure", "difference", "low", "high"]]
    table = measures[measures.length == chosen.length].merge(beside, how="left")
    losses = pairs[pairs.high < 0]
    losses = losses.assign(by_another=losses.other != chosen.measure)
    losses = losses.sort_values(["by_another", "high"], kind="stable").drop_duplicates("measure")
    winners = dict(zip(losses.measure, losses.other, strict=True))
    table["beaten_by"] = [winners.get(measure, "") for measure in table.measure]
    table["ties"] = (table.beaten_by == "") & (table.measure != chosen.measure)
    return table.sort_values("difference", ascending=False, na_position="first", kind="stable")


def headline(chosen: Any, measures: pd.DataFrame, corpus: Any) -> str:
    if chosen.held_out_low <= chosen.chance:
        return "No setting can be recommended: none is shown to beat guessing."
    words = "the whole vocabulary"
    if not pd.isna(chosen.mfw):
        words = f"the {chosen.mfw:,} most frequent {counted_things(corpus, 'words')}"
    advice = f"Use {chosen.measure} on {words}, with fragments of {chosen.length:,} words."
    ties = list(measures.measure[measures.ties])
    if len(ties) > 1 and len(ties) == len(measures) - 1:
        return f"{advice} This corpus does not show that it beats any other measure."
    if ties:
        return f"{advice} This corpus does not show that it beats {_either(ties)}."
    return advice


def lead(
    chosen: Any, measures: pd.DataFrame, rates: pd.DataFrame, tables: Mapping[str, pd.DataFrame]
) -> list[str]:
    """The paragraphs under the headline. A terminal shows only the first."""
    summary = tables["summary"]
    first = [_expectation(chosen, summary[summary.recommended].iloc[0])]
    if chosen.held_out_low <= chosen.chance:
        first.append("This corpus does not show that any setting does better than that.")
    else:
        first += _rivals(measures) + _edges(chosen, summary)
    paragraphs = [" ".join(first)]
    weak = rates[rates.held_out < min(chosen.held_out, RELIABLE)]
    if len(weak):
        weakest = weak.nsmallest(MOST_WEAK_AUTHORS, "held_out").itertuples()
        names = ", ".join(f"{row.author} ({row.held_out:.0%})" for row in weakest)
        paragraphs.append(f"It is least reliable for {names}.")
    if unscored := sorted(set(tables["texts"].author) - set(rates.author)):
        paragraphs.append(f"It could not be tested at this length for {listing(unscored)}.")
    limits = ["The figures hold for texts like these, by one of these authors."]
    if chosen.length < summary.length.max():
        limits.append("On the same authors, longer fragments gain at most a percentage point.")
    if chosen.length > summary.length.min():
        limits.append("For a shorter text, see its length in the table.")
    return [*paragraphs, " ".join(limits)]


def _expectation(chosen: Any, summary_row: Any) -> str:
    subject = "it"
    if chosen.held_out_low <= chosen.chance:
        subject = f"the best one ({setting_of(chosen)}, {chosen.length:,} words)"
    work = "a new work"
    if chosen.hold_out:
        work += f" whose {chosen.hold_out} is that of no known work"
    sample = ""
    if summary_row.sampled:
        sample = f", from a sample of {summary_row.fragments:,} fragments"
    return (
        f"Expect {subject} to name the right author for about {percent(chosen.held_out)}% of the"
        f" fragments of {work} (95% interval {percent(chosen.held_out_low)}–"
        f"{percent(chosen.held_out_high)}%{sample}), averaged over the authors. Guessing among the"
        f" {chosen.candidates:,} candidates would get {percent(chosen.chance)}%."
    )


def _rivals(measures: pd.DataFrame) -> list[str]:
    """Sentences on the settings that tie with the chosen one, and the measures that are worse."""
    sentences = []
    ties = [f"{row.measure} ({mfw_of(row)})" for row in measures[measures.ties].itertuples()]
    if ties:
        sentences.append(f"These settings tie with it, best first: {', '.join(ties)}.")
    if worse := list(measures.measure[measures.beaten_by != ""]):
        sentences.append(f"Shown to be worse than another measure: {', '.join(worse)}.")
    return sentences


def _edges(chosen: Any, summary: pd.DataFrame) -> list[str]:
    """Sentences on a best value that lies at the edge of what was tried."""
    sentences = []
    if chosen.edge:
        beyond = "larger" if chosen.edge == "largest" else "smaller"
        sentences.append(
            f"The best MFW is the {chosen.edge} that was tried, at the edge of the grid, so a"
            f" {beyond} one may do better."
        )
    if summary.length.min() < chosen.length == summary.length.max() and chosen.held_out < 1:
        sentences.append("The best length is the longest that was tried.")
    return sentences


def _either(names: list[str], most: int = 3) -> str:
    """Names joined by "or", counting those that do not fit."""
    if len(names) > most + 1:
        names = [*names[:most], f"{len(names) - most} other measures"]
    return names[0] if len(names) == 1 else f"{', '.join(names[:-1])} or {names[-1]}"
