"""The report of a sweep."""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

import pandas as pd

from stylodist.report.findings import notes_of
from stylodist.report.page import Report, Section, Table
from stylodist.studies.sweep import advice, figures
from stylodist.studies.sweep.advice import percent

Tables = Mapping[str, pd.DataFrame]

MOST_AUTHORS = 50  # In a figure. More would be too small to read.
LEGEND = (
    "Held out: each work is scored with the setting that did best on all the other works."
    " Best: each author gets the setting that suits them, chosen after seeing the answers, which"
    " is optimistic. In brackets, 95% intervals from resampling works."
)


def compose(tables: Tables) -> Report:
    (corpus,) = tables["corpus"].itertuples()
    (chosen,) = tables["recommendation"].itertuples()
    measures = advice.measures_beside(chosen, tables)
    table, legend = _length_table(chosen, tables["summary"], tables["comparison"])
    return Report(
        title="Which measure names the author?",
        subject=f"{corpus.texts:,} texts by {corpus.authors:,} authors, in {corpus.groups:,} groups"
        f" that share no text; {corpus.words:,} words,"
        f" {corpus.wordforms:,} {advice.counted_things(corpus, 'wordforms')}.",
        headline=advice.headline(chosen, measures, corpus),
        lead=advice.lead(chosen, measures, _author_rates(tables, chosen.length), tables),
        command=chosen.command if chosen.held_out_low > chosen.chance else "",
        table=table,
        legend=legend,
        findings=notes_of(tables["findings"]),
        sections=[
            *_measure_sections(chosen, measures, tables),
            *_length_sections(tables),
            *_author_sections(chosen, tables),
            _rank_section(tables["ranks"]),
        ],
    )


def _length_table(
    chosen: Any, summary: pd.DataFrame, comparison: pd.DataFrame
) -> tuple[Table, str]:
    """A row for each length, and how to read it."""
    overall = summary[summary.family == "all"]
    header = ["Length", "Setting", "Held out", "Best", "Authors"]
    legend = LEGEND
    rows = [
        [
            f"{row.length:,}{' (sampled)' if row.sampled else ''}",
            advice.setting_of(row),
            _rate(row, "held_out"),
            _rate(row, "best"),
            f"{row.authors}",
        ]
        for row in overall.itertuples()
    ]
    if overall.authors.nunique() > 1:
        header.append(f"Same {overall.authors.min()}")
        legend += (
            " Compare lengths by the last column, which is held out over the authors who are"
            " scored at every length."
        )
        for row, rate in zip(rows, comparison.held_out[comparison.family == "all"], strict=True):
            row.append(f"{percent(rate)}%")
    if overall.sampled.any():
        legend += (
            f" Sampled: at most {overall.fragments[overall.sampled].max():,} fragments were scored,"
            " each against all the others. The intervals include the sampling."
        )
    marked = list(overall.length).index(chosen.length)
    if percent(chosen.held_out) != percent(overall.held_out.iloc[marked]):
        legend += " The recommendation's figure is lower, as it holds out the choice of length too."
    return Table(header, rows, marked), legend


def _rate(row: Any, name: str) -> str:
    """A rate with its interval."""
    rate, low, high = (percent(getattr(row, name + end)) for end in ("", "_low", "_high"))
    return f"{rate}% ({low}–{high})"


def _points(row: Any) -> str:
    """A difference with its interval, in percentage points."""
    if pd.isna(row.difference):
        return ""
    text = f"{100 * row.difference:+.1f} ({100 * row.low:+.1f} to {100 * row.high:+.1f})"
    return text.replace("-", "−")


def _verdict(row: Any) -> str:
    """How a measure stands to the recommended one, or else to the one that beats it."""
    if row.high < 0:
        return "worse"
    if row.beaten_by:
        return f"worse than {row.beaten_by}"
    if row.low > 0:
        return "better"
    return "ties" if row.ties else ""


def _author_rates(tables: Tables, length: int) -> pd.DataFrame:
    """Each scored author's rates at a length, with settings chosen among all."""
    authors = tables["authors"]
    return authors[(authors.family == "all") & (authors.length == length)]


def _hardest(rates: pd.DataFrame) -> tuple[list[str], str]:
    """The authors to draw, and a sentence to add if that is not all of them."""
    names = sorted(rates.nsmallest(MOST_AUTHORS, "held_out").author)
    if len(rates) <= MOST_AUTHORS:
        return names, ""
    return names, f" Only the {MOST_AUTHORS} hardest authors are drawn; the tables have them all."


def _measure_sections(chosen: Any, measures: pd.DataFrame, tables: Tables) -> Iterator[Section]:
    if len(measures) < 2:
        return
    rows = [
        (row.measure, advice.mfw_of(row), _rate(row, "held_out"), _points(row), _verdict(row))
        for row in measures.itertuples()
    ]
    header = ("Measure", "Best at", "Held out", "Difference", "Verdict")
    yield Section(
        f"The measures at {chosen.length:,} words",
        "Each measure has its own MFW, chosen on the other works. Its difference from the first is"
        " in percentage points. Judge that by its own interval, not by whether two measures'"
        " intervals overlap. A measure ties if none is shown to beat it. That does not mean equal:"
        " the interval says how large the gap could be.",
        Table(header, rows, marked=0),
    )
    differences = tables["differences"]
    yield Section(
        "Is one measure better than another?",
        "Each pair of measures is compared on the same works. The 95% intervals hold for all the"
        " pairs at once, so if the measures were equally good, at most one sweep in twenty would"
        " show any difference at this length. On the right, coloured cells are the differences"
        " that this corpus shows.",
        figure="differences",
        draw=partial(
            figures.differences,
            differences[differences.length == chosen.length],
            list(measures.measure),
        ),
    )


def _length_sections(tables: Tables) -> Iterator[Section]:
    comparison = tables["comparison"]
    tpr = tables["tpr"]
    common = _author_rates(tables, comparison.length.max()).author
    among = f" Over the authors scored at every length ({len(common):,})."
    yield Section(
        "Accuracy by fragment length",
        "The true positive rate (TPR) is the share of an author's fragments whose nearest"
        " fragment, outside its own work, is by the same author. Each family of measures has its"
        " own best setting. Bars are 95% intervals." + among,
        figure="mean-tpr",
        draw=partial(figures.mean_tpr, comparison),
    )
    yield Section(
        "Mean rank",
        "Each family's place among the families, by its best TPR for each author." + among,
        figure="mean-rank",
        draw=partial(figures.mean_rank, comparison),
    )
    yield Section(
        "Every setting",
        "How far each measure and MFW falls below the best setting of the same length, in"
        " percentage points of mean TPR. A broad bright region is safer than a single bright cell."
        + among,
        figure="heat-map",
        draw=partial(figures.heat_map, tpr[tpr.author.isin(common)]),
    )


def _author_sections(chosen: Any, tables: Tables) -> Iterator[Section]:
    authors, only = _hardest(_author_rates(tables, chosen.length))
    confusion = tables["confusion"]
    yield Section(
        "Who is taken for whom",
        f"Where each author's fragments of {chosen.length:,} words go, in percent, with held-out"
        " settings." + only,
        figure="confusion",
        draw=partial(
            figures.confusion_matrix, confusion[confusion.length == chosen.length], authors
        ),
    )
    tpr = tables["tpr"]
    by_mfw = tpr[(tpr.length == chosen.length) & tpr.mfw.notna()]
    if len(by_mfw):
        yield Section(
            "Each author, by MFW",
            f"TPR for fragments of {chosen.length:,} words." + only,
            figure="tpr-by-mfw",
            draw=partial(figures.tpr_by_mfw, by_mfw, authors),
        )
    authors, only = _hardest(_author_rates(tables, tpr.length.min()))
    yield Section(
        "Each author, by fragment length",
        "Each family's best TPR for the author, so optimistic. A line ends where the author no"
        " longer has two works that long." + only,
        figure="tpr-by-length",
        draw=partial(figures.tpr_by_length, tables["authors"], authors),
    )


def _rank_section(ranks: pd.DataFrame) -> Section:
    return Section(
        "What Spearman's ρ sees",
        f"Each dot is one of the corpus's {len(ranks) // 2:,} most frequent words, placed by its"
        " rank in two whole works; tied words make a larger dot. The closer the dots keep to the"
        " diagonal, the higher ρ. The works were picked by length, not by how well they agree.",
        figure="rank-scatter",
        draw=partial(figures.rank_scatter, ranks),
    )
