"""The report of `inspect`."""

from collections.abc import Iterator, Mapping
from functools import partial

import pandas as pd
from matplotlib.ticker import NullFormatter, StrMethodFormatter

from stylodist.errors import counted, listing
from stylodist.report.findings import CHECKED, NOT_CHECKED, notes_of
from stylodist.report.page import Report, Section, Table
from stylodist.report.style import COLOURS, WIDTH, Figure, label

AUTHORS = 50  # Rows shown.
TEXTS = 300
DETAILS = 20
DOTS = 5000
NOBODY = "(no author)"
_HEADLINES = {  # For the largest effect that any finding has.
    "grave": "Mend this before you go on",
    "moderate": "To look at before you go on",
    "corrected": "Found, and allowed for",
    "slight": "The checks found only minor things",
}
_DETAILED = {  # The findings whose lists the page shows, with their headings.
    "editions": "Which edition each text is from",
    "spelling": "How the texts spell",
    "boilerplate": "What was left out",
    "shared-text": "Texts that share text",
}


def compose(tables: Mapping[str, pd.DataFrame]) -> Report:
    texts = tables["texts"]
    authors = tables["authors"]
    named = authors[authors.author != ""]
    shown = authors.head(AUTHORS)
    encodings = listing(f"{name} ({n:,})" for name, n in texts.encoding.value_counts().items())
    legend = (
        "A group is works that share text, or volumes of one work. The longest fragment is the"
        " longest that two of the author's groups can give."
    )
    if len(authors) > AUTHORS:
        legend += f" These are the first {AUTHORS} authors; authors.csv has all."
    rows = [
        (name or NOBODY, *(f"{number:,}" for number in row))
        for name, *row in shown.itertuples(index=False, name=None)
    ]
    return Report(
        title="What is in this corpus?",
        subject=f"{counted(len(texts), 'text')} by {counted(len(named), 'author')}, in"
        f" {counted(texts.group.nunique(), 'group')}; {texts.words.sum():,} words."
        f" Encodings: {encodings}.",
        headline=_headline(tables["findings"]),
        lead=[_what_can_be_scored(named), f"Checked: {CHECKED}. Not checked: {NOT_CHECKED}."],
        table=Table(("Author", "Texts", "Works", "Groups", "Words", "Longest fragment"), rows),
        legend=legend,
        findings=notes_of(tables["findings"]),
        sections=[
            *_details(tables.get("details")),
            Section(
                "How long the texts are",
                "A dot for each text. A bar ends at the longest fragment that scores the author.",
                figure="sizes",
                draw=partial(sizes, texts, shown),
            ),
            _lengths(tables["lengths"]),
            _texts(texts),
            *_skipped(tables["skipped"]),
        ],
        findings_first=True,
    )


def _headline(findings: pd.DataFrame) -> str:
    if findings.empty:
        return f"These checks found nothing: {CHECKED}."
    effects = findings.get("effect", pd.Series("moderate", findings.index))
    kinds = findings.kind[effects == effects.iloc[0]].unique()
    return f"{_HEADLINES[effects.iloc[0]]}: {', '.join(kinds).replace('-', ' ')}."


def _what_can_be_scored(named: pd.DataFrame) -> str:
    longest = named.longest_fragment[named.longest_fragment > 0]
    if longest.empty:
        return "No author has two separate works, so no accuracy can be measured yet."
    return (
        f"{len(longest):,} of the {len(named):,} authors have two separate works, and can be scored"
        f" with fragments of up to {longest.min():,} words; half of them up to"
        f" {longest.quantile(0.5, 'lower'):,}."
    )


def _details(details: pd.DataFrame | None) -> Iterator[Section]:
    """For each kind of finding, its distinct details with the texts that each is true of."""
    if details is None:
        return
    for kind, heading in _DETAILED.items():
        own = details[details.kind == kind].groupby("detail", sort=False).subject
        if own.ngroups:
            summary = own.agg(["size", listing]).nlargest(DETAILS, "size")
            rows = [(what, f"{n:,}", names) for what, n, names in summary.itertuples(name=None)]
            table = Table(("What", "Texts", "Names"), rows)
            yield Section(heading, "details.csv has all, with a row for each text.", table)


def _lengths(lengths: pd.DataFrame) -> Section:
    by_length = lengths.groupby("length")[["fragments", "scored"]].sum()
    rows = [tuple(f"{number:,}" for number in row) for row in by_length.itertuples(name=None)]
    return Section(
        "What each fragment length leaves",
        "With fragments that overlap by half. lengths.csv has this for each author.",
        Table(("Length", "Fragments", "Authors scored"), rows),
    )


def _texts(texts: pd.DataFrame) -> Section:
    advice = "Check that the first tokens are the author's words, and spelt as you expect."
    if len(texts) > TEXTS:
        advice += f" These are the first {TEXTS}; texts.csv has all."
    rows = [
        (
            row.text,
            row.author or NOBODY,
            f"{row.group}",
            f"{row.words:,}",
            row.encoding,
            row.preview,
        )
        for row in texts.head(TEXTS).itertuples()
    ]
    header = ("Text", "Author", "Group", "Words", "Encoding", "First tokens")
    return Section("The texts, as they were read", advice, Table(header, rows))


def _skipped(skipped: pd.DataFrame) -> Iterator[Section]:
    if len(skipped):
        reasons = skipped.groupby("reason").file.agg(["size", listing])
        rows = [(why, f"{count:,}", files) for why, count, files in reasons.itertuples(name=None)]
        table = Table(("Reason", "Count", "Names"), rows)
        yield Section("What was not read", "skipped.csv has all.", table)


def sizes(texts: pd.DataFrame, authors: pd.DataFrame) -> Figure:
    """A row for each author, with a dot at each text's length."""
    height = 1.0 + 0.24 * len(authors)
    figure = Figure((WIDTH, height))
    axes = figure.add_axes((0.27, 0.55 / height, 0.69, 1 - 0.7 / height))
    rows = texts.author.map({name: row for row, name in enumerate(authors.author)})
    dots = pd.DataFrame({"words": texts.words, "row": rows})[texts.words > 0].dropna()
    dots = dots.drop_duplicates().iloc[:: 1 + len(dots) // DOTS]
    axes.barh(range(len(authors)), authors.longest_fragment, color="#dcebf6")
    axes.plot(dots.words, dots.row, "o", color=COLOURS[0], alpha=0.6, markeredgewidth=0)
    axes.set_xlim(max(dots.words.min() if len(dots) else 1, 2) / 2, max(texts.words.max(), 10) * 2)
    axes.set(xscale="log", xlabel="Words", ylim=(len(authors) - 0.4, -0.6))
    axes.xaxis.set(major_formatter=StrMethodFormatter("{x:,.0f}"), minor_formatter=NullFormatter())
    axes.set_yticks(range(len(authors)), [label(name or NOBODY) for name in authors.author])
    return figure
