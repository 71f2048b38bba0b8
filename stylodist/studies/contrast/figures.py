"""The figures of the report."""

from collections.abc import Sequence
from math import ceil

import pandas as pd
from matplotlib.ticker import PercentFormatter

from stylodist.report.marks import fragment_key, note_points, note_rows
from stylodist.report.style import COLOURS, Figure, label, laid_out, look

BARS = 30  # Of each side.
POINTS = 1500  # Of each side. More only hide each other.


def bars(markers: Sequence[pd.DataFrame], names: Sequence[str]) -> Figure:
    """Each side's top words by their Zeta."""
    rows = max(1, *(min(len(words), BARS) for words in markers))
    figure, both = laid_out(1.1 + 0.19 * rows, 1, 2, sharex=True)
    for axes, words, name, colour in zip(both, markers, names, COLOURS, strict=False):
        top = words.head(BARS)
        axes.barh(range(len(top)), top.zeta.abs(), color=colour)
        axes.set_yticks(range(len(top)), [label(word, 22) for word in top.word])
        scores = list(map("{}\nZeta: {:.2f}".format, top.word, top.zeta.abs()))
        note_rows(axes, range(len(top)), scores, (-0.15, 1), keys=list(top.word))
        axes.set(title=f"Preferred by {label(name)}", xlabel="Zeta", ylim=(rows - 0.4, -0.6))
    return figure


def scatter(slices: pd.DataFrame, names: Sequence[str]) -> Figure:
    """Each slice by its shares of the two sides' markers."""
    figure, axes = laid_out(5.5)
    for number, side in enumerate(("primary", "secondary")):
        points = slices[slices.side == side]
        points = points.iloc[:: ceil(len(points) / POINTS) or 1]
        style = look(number) | {"label": label(names[number], 40), "alpha": 0.6, "mew": 0}
        axes.plot(points.primary_markers, points.secondary_markers, linestyle="", **style)
        keys = list(map(fragment_key, points.text, points.start))
        note_points(axes, points.primary_markers, points.secondary_markers, keys, keys=keys)
    axes.set(xlabel=f"Markers of {label(names[0])}", ylabel=f"Markers of {label(names[1])}")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(PercentFormatter(xmax=1, decimals=0))
    axes.legend()
    return figure
