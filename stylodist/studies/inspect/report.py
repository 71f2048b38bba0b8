"""The report of `inspect`."""

from collections.abc import Mapping
from functools import partial

import pandas as pd
from matplotlib.ticker import NullFormatter, StrMethodFormatter

from stylodist.errors import listing
from stylodist.report.page import Report, Section, Table
from stylodist.report.style import COLOURS, WIDTH, Figure, label

AUTHORS, TEXTS = 50, 300  # Shown.
NOBODY = "(no author)"


def compose(tables: Mapping[str, pd.DataFrame]) -> Report:
    texts, authors, findings = tables["texts"], tables["authors"], tables["findings"]
    named, kinds = authors[authors.author != ""], findings.kind.unique()
    scored = named[named.longest_fragment > 0]
    encodings = listing(
        f"{name} ({count:,})" for name, count in texts.encoding.value_counts().items()
    )
    lead = "No author has two separate works, so no accuracy can be measured yet."
    if len(scored):
        lead = (
            f"{len(scored):,} of the {len(named):,} authors have two separate works, and can be"
            f" scored with fragments of up to {scored.longest_fragment.min():,} words; half of them"
            f" up to {scored.longest_fragment.quantile(0.5, 'lower'):,}."
        )
    shown = authors.head(AUTHORS)
    by_length = tables["lengths"].groupby("length")[["fragments", "scored"]].sum()
    skipped = tables["skipped"].groupby("reason").file.agg(["size", listing])
    sections = [
        Section(
            "How long the texts are",
            "A dot for each text. A bar ends at the longest fragment that scores the author.",
            figure="sizes",
            draw=partial(sizes, texts, shown),
        ),
        Section(
            "What each fragment length leaves",
            "With fragments that overlap by half. lengths.csv has this for each author.",
            Table(
                ("Length", "Fragments", "Authors scored"),
                [tuple(f"{n:,}" for n in row) for row in by_length.itertuples(name=None)],
            ),
        ),
        Section(
            "The texts, as they were read",
            "Check that the first tokens are the author's words, and spelt as you expect."
            + f" These are the first {TEXTS}; texts.csv has all." * (len(texts) > TEXTS),
            Table(
                ("Text", "Author", "Group", "Words", "Encoding", "First tokens"),
                [
                    (
                        r.text,
                        r.author or NOBODY,
                        f"{r.group}",
                        f"{r.words:,}",
                        r.encoding,
                        r.preview,
                    )
                    for r in texts.head(TEXTS).itertuples()
                ],
            ),
        ),
    ]
    if len(skipped):
        rows = [(why, f"{count:,}", files) for why, count, files in skipped.itertuples(name=None)]
        sections.append(
            Section(
                "What was not read",
                "skipped.csv has all.",
                Table(("Reason", "Count", "Names"), rows),
            )
        )
    return Report(
        title="What is in this corpus?",
        subject=f"{len(texts):,} texts by {len(named):,} authors, in {texts.group.nunique():,}"
        f" groups; {texts.words.sum():,} words. Encodings: {encodings}.",
        headline=f"To look at before you go on: {', '.join(kinds).replace('-', ' ')}."
        if len(kinds)
        else "Nothing was found that should mislead.",
        lead=[lead],
        table=Table(
            ("Author", "Texts", "Works", "Groups", "Words", "Longest fragment"),
            [
                (name or NOBODY, *(f"{n:,}" for n in row))
                for name, *row in shown.itertuples(False, None)
            ],
        ),
        legend="A group is works that share text, or volumes of one work. The longest fragment"
        " is the longest that two of the author's groups can give."
        + f" These are the first {AUTHORS} authors; authors.csv has all."
        * (len(authors) > AUTHORS),
        findings=list(findings.message),
        sections=sections,
        findings_first=True,
    )


def sizes(texts: pd.DataFrame, authors: pd.DataFrame) -> Figure:
    height = 1.0 + 0.24 * len(authors)
    figure = Figure((WIDTH, height))
    axes = figure.add_axes((0.27, 0.55 / height, 0.69, 1 - 0.7 / height))
    rows = texts.author.map({name: row for row, name in enumerate(authors.author)})
    dots = pd.DataFrame({"words": texts.words, "row": rows})[texts.words > 0].dropna()
    dots = dots.drop_duplicates().iloc[:: 1 + len(dots) // 5000]
    axes.barh(range(len(authors)), authors.longest_fragment, color="#dcebf6")
    axes.plot(dots.words, dots.row, "o", color=COLOURS[0], alpha=0.6, markeredgewidth=0)
    axes.set_xlim(max(dots.words.min() if len(dots) else 1, 2) / 2, max(texts.words.max(), 10) * 2)
    axes.set(xscale="log", xlabel="Words", ylim=(len(authors) - 0.4, -0.6))
    axes.xaxis.set(major_formatter=StrMethodFormatter("{x:,.0f}"), minor_formatter=NullFormatter())
    axes.set_yticks(range(len(authors)), [label(name or NOBODY) for name in authors.author])
    return figure
