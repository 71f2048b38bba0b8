"""What the report of a sweep says."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import pandas as pd

from stylodist.errors import listing
from stylodist.report.page import Report, Section, Table
from stylodist.studies.sweep import figures

MOST_AUTHORS = 50  # In a figure.
LEGEND = (
    "Held out: each work is scored with the setting that did best on all the other works."
    " Best: each author gets the setting that suits them, chosen after seeing the answers, which"
    " is optimistic. In brackets, 95% intervals from resampling works."
)


def compose(tables: Mapping[str, pd.DataFrame]) -> Report:
    summary, (corpus,) = tables["summary"], tables["corpus"].itertuples()
    (chosen,) = summary[summary.recommended].itertuples()
    table, legend = _length_table(chosen, summary, tables["comparison"])
    by_author = tables["authors"]
    rates = by_author[(by_author.family == "all") & (by_author.length == chosen.length)]
    return Report(
        title="Which measure names the author?",
        subject=f"{corpus.texts:,} texts by {corpus.authors:,} authors, in {corpus.groups:,} groups"
        f" that share no text; {corpus.words:,} words,"
        f" {corpus.wordforms:,} {_kind(corpus, 'wordforms')}.",
        headline=f"Use {chosen.measure} on {_words(chosen.mfw, corpus)}, with fragments of"
        f" {chosen.length:,} words.",
        lead=_lead(chosen, rates, tables),
        table=table,
        legend=legend,
        findings=list(tables["findings"].message),
        sections=_sections(chosen, rates, tables),
    )


def _length_table(
    chosen: Any, summary: pd.DataFrame, comparison: pd.DataFrame
) -> tuple[Table, str]:
    overall, common = (table[table.family == "all"] for table in (summary, comparison))
    header, legend = ["Length", "Setting", "Held out", "Best", "Authors"], LEGEND
    rows = [[f"{r.length:,}", _setting(r), *_both(r), f"{r.authors}"] for r in overall.itertuples()]
    if overall.authors.nunique() > 1:
        header.append(f"Same {overall.authors.min()}")
        legend += (
            " Compare lengths by the last column, which is held out over the authors who are"
            " scored at every length."
        )
        for row, rate in zip(rows, common.held_out, strict=True):
            row.append(f"{_percent(rate)}%")
    return Table(header, rows, list(overall.length).index(chosen.length)), legend


def _kind(corpus: Any, plain: str) -> str:
    return plain if corpus.features == "words" else f"features ({corpus.features})"


def _words(mfw: Any, corpus: Any) -> str:
    if pd.isna(mfw):
        return "the whole vocabulary"
    return f"the {mfw:,} most frequent {_kind(corpus, 'words')}"


def _setting(row: Any) -> str:
    return f"{row.measure}, " + ("all words" if pd.isna(row.mfw) else f"{row.mfw:,} MFW")


def _percent(rate: float) -> str:
    """Never rounded up to certainty."""
    return f"{100 * (min(rate, 0.999) if rate < 1 else rate):.1f}"


def _rate(row: Any, name: str) -> str:
    rate, low, high = (_percent(getattr(row, name + end)) for end in ("", "_low", "_high"))
    return f"{rate}% ({low}–{high})"


def _both(row: Any) -> tuple[str, str]:
    return _rate(row, "held_out"), _rate(row, "best")


def _lead(chosen: Any, rates: pd.DataFrame, tables: Mapping[str, pd.DataFrame]) -> list[str]:
    tpr, lengths = tables["tpr"], tables["summary"].length
    candidates = tpr.author[(tpr.length == chosen.length) & (tpr.fragments > 0)].nunique()
    lead = [
        f"Expect it to name the right author for about {_percent(chosen.held_out)}% of the"
        f" fragments of a new work (95% interval {_percent(chosen.held_out_low)}–"
        f"{_percent(chosen.held_out_high)}%), averaged over the authors. Guessing among the"
        f" {candidates:,} candidates would get {_percent(1 / candidates)}%."
    ]
    if chosen.held_out_low <= 1 / candidates:
        lead[0] += " This corpus does not show that any setting does better than that."
    weakest = rates[rates.held_out < min(chosen.held_out, 0.9)].nsmallest(3, "held_out")
    if len(weakest):
        names = ", ".join(f"{r.author} ({r.held_out:.0%})" for r in weakest.itertuples())
        lead.append(f"It is least reliable for {names}.")
    if unscored := sorted(set(tables["texts"].author) - set(rates.author)):
        lead.append(f"It could not be tested at this length for {listing(unscored)}.")
    limits = ["The figures hold for texts like these, by one of these authors."]
    if chosen.length < lengths.max():
        limits.append("On the same authors, longer fragments gain at most a percentage point.")
    if chosen.length > lengths.min():
        limits.append("For a shorter text, see its length in the table.")
    return [*lead, " ".join(limits)]


def _sections(
    chosen: Any, rates: pd.DataFrame, tables: Mapping[str, pd.DataFrame]
) -> list[Section]:
    summary, tpr, comparison = tables["summary"], tables["tpr"], tables["comparison"]
    by_author, confusion, at = tables["authors"], tables["confusion"], f"{chosen.length:,} words"
    common = by_author.author[by_author.length == summary.length.max()].unique()
    among = f" Over the authors scored at every length ({len(common):,})."

    def shown(rates: pd.DataFrame) -> tuple[list[str], str]:
        note = f" Only the {MOST_AUTHORS} hardest authors are drawn; the tables have them all."
        hardest = sorted(rates.nsmallest(MOST_AUTHORS, "held_out").author)
        return hardest, note if len(rates) > MOST_AUTHORS else ""

    authors, only = shown(rates)
    ever, only_ever = shown(
        by_author[(by_author.family == "all") & (by_author.length == summary.length.min())]
    )
    families = summary[(summary.length == chosen.length) & (summary.family != "all")]
    rows = [
        (r.family, _setting(r), *_both(r), f"{r.mean_rank:.2f}")
        for r in families.sort_values("held_out", ascending=False, kind="stable").itertuples()
    ]
    by_mfw = tpr[(tpr.length == chosen.length) & tpr.mfw.notna()]
    sections = [
        Section(
            f"The families of measures at {at}",
            "Each family with its own best setting. Where intervals overlap widely, take the order"
            " as a hint, not a verdict.",
            Table(("Family", "Setting", "Held out", "Best", "Mean rank"), rows),
        ),
        Section(
            "Accuracy by fragment length",
            "The true positive rate (TPR) is the share of an author's fragments whose nearest"
            " fragment, outside its own work, is by the same author. Bars are 95% intervals."
            + among,
            figure="mean-tpr",
            draw=partial(figures.mean_tpr, comparison),
        ),
        Section(
            "Mean rank",
            "Each family's place among the families, by its best TPR for each author." + among,
            figure="mean-rank",
            draw=partial(figures.mean_rank, comparison),
        ),
        Section(
            "Every setting",
            "Mean TPR for each measure, MFW and length. A broad bright region is safer than a"
            " single bright cell." + among,
            figure="heat-map",
            draw=partial(figures.heat_map, tpr[tpr.author.isin(common)]),
        ),
        Section(
            "Who is taken for whom",
            f"Where each author's fragments of {at} go, in percent, with held-out settings." + only,
            figure="confusion",
            draw=partial(
                figures.confusion_matrix, confusion[confusion.length == chosen.length], authors
            ),
        ),
        Section(
            "Each author, by MFW",
            f"TPR for fragments of {at}." + only,
            figure="tpr-by-mfw",
            draw=partial(figures.tpr_by_mfw, by_mfw, authors),
        ),
        Section(
            "Each author, by fragment length",
            "Each family's best TPR for the author, so optimistic. A line ends where the author no"
            " longer has two works that long." + only_ever,
            figure="tpr-by-length",
            draw=partial(figures.tpr_by_length, by_author, ever),
        ),
        Section(
            "What Spearman's ρ sees",
            f"Each dot is one of the corpus's {len(tables['ranks']) // 2:,} most frequent words,"
            " placed by its rank in two whole works; tied words make a larger dot."
            " The closer the dots keep to the diagonal, the"
            " higher ρ. The works were picked by length, not by how well they agree.",
            figure="rank-scatter",
            draw=partial(figures.rank_scatter, tables["ranks"]),
        ),
    ]
    return [s for s in sections if s.figure != "tpr-by-mfw" or len(by_mfw)]
