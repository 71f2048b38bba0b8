"""The report of a frequency table."""

from collections.abc import Mapping
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.ticker import PercentFormatter

from stylodist.report.findings import notes_of
from stylodist.report.page import Report, Section, Table
from stylodist.report.style import COLOURS, WIDTH, Figure

SHOWN = 15  # Rows of the report's table.
DRAWN_POINTS = 3000  # More would only overlap, and swell the SVG.


def compose(tables: Mapping[str, pd.DataFrame]) -> Report:
    (about,) = tables["about"].itertuples()
    words = tables["wordlist"]
    texts = tables["texts"]
    rows = f"fragments of {about.length:,} words" if about.length else "texts"
    top = words[["word", "count", "texts"]].head(SHOWN).itertuples(name=None)
    return Report(
        title="The frequency table",
        subject=f"{len(texts):,} texts, {texts.words.sum():,} words, {about.distinct:,} distinct"
        f" features ({about.features}).",
        headline=f"{len(words):,} features in {len(tables['labels']):,} {rows}.",
        lead=[
            f"They make {about.coverage:.1%} of all occurrences of the features that could be used."
            f" Frequencies are in {about.units} of everything counted in the row, kept or not."
        ],
        table=Table(
            ("Rank", "Feature", "Count", "Texts"),
            [
                (f"{rank + 1}", word.replace(" ", "␣"), f"{count:,}", f"{holders:,}")
                for rank, word, count, holders in top
            ],
        ),
        legend="The most frequent features, and the number of texts that hold each.",
        findings=notes_of(tables["findings"]),
        sections=[
            Section(
                "How widely the features are used",
                "The share of the texts that hold each feature. Features found in few texts tell"
                " more of the subject than of the author; culling leaves them out.",
                figure="spread",
                draw=partial(spread, words.texts.to_numpy() / (texts.words > 0).sum()),
            )
        ],
    )


def spread(shares: np.ndarray) -> Figure:
    figure = Figure((WIDTH, 3.2))
    axes = figure.add_axes((0.08, 0.15, 0.88, 0.8))
    shown = np.arange(0, len(shares), 1 + len(shares) // DRAWN_POINTS)
    axes.plot(shown + 1, shares[shown], ".", color=COLOURS[0], alpha=0.6, markeredgewidth=0)
    axes.set(xlabel="Rank", ylabel="Texts that hold the feature", ylim=(0, 1.03))
    axes.yaxis.set_major_formatter(PercentFormatter(1, 0))
    axes.grid(axis="y")
    return figure
