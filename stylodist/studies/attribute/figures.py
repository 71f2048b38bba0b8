"""The figures of the report."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.patches import Patch
from matplotlib.ticker import PercentFormatter

from stylodist.report.panels import panels
from stylodist.report.style import COLOURS, WIDTH, Figure, label, laid_out, look

LEADERS, OTHERS = 5, "#d9dee3"


def method_name(method: str, mfw: Any) -> str:
    return method if pd.isna(mfw) else f"{method}, {mfw:,} MFW"


def rolling(table: pd.DataFrame) -> Figure:
    """A band for each text, all in one axes."""
    texts = table.text.unique()
    leaders = table.groupby("author").share.sum().nlargest(LEADERS).index
    height = 0.9 + len(texts) * (1.6 if len(texts) < 3 else 0.62)
    figure = Figure((WIDTH, height))
    axes = figure.add_axes((0.02, 0.45 / height, 0.95, 1 - 0.85 / height))
    for row, text in enumerate(texts):
        own = table[table.text == text]
        shares = own.pivot_table("share", ["start", "stop"], "author").reindex(columns=leaders)
        words, middles = own.stop.max(), shares.index.to_frame().mean(axis=1).to_numpy()
        x = np.r_[0, middles / words, 1]
        tops = np.pad(shares.fillna(0).to_numpy().cumsum(axis=1), ((1, 1), (0, 0)), "edge")
        for top, colour in reversed([*zip(tops.T, COLOURS, strict=False), (1, OTHERS)]):
            axes.fill_between(x, -row, -row + 0.68 * top, color=colour, linewidth=0)
        axes.text(0, -row + 0.71, f"{label(text, 60)} ({words:,} words)", size=8.5, va="bottom")
    axes.set(xlim=(0, 1), ylim=(0.96 - len(texts), 0.95), yticks=[], xlabel="Place in the text")
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.spines["left"].set_visible(False)
    keys = [*zip(leaders, COLOURS, strict=False), ("others", OTHERS)]
    handles = [Patch(color=colour, label=label(name, 16)) for name, colour in keys]
    figure.legend(handles=handles, loc="upper center", ncols=len(keys))
    return figure


def shares(table: pd.DataFrame) -> Figure:
    counts = table.pivot_table("fragments", ["method", "fragment_length"], "author", "sum", 0)
    parts = counts.div(counts.sum(axis=1), axis=0)
    methods = sorted(table.method.unique(), key=lambda name: (name != "model", name))
    lengths = np.unique(table.fragment_length)
    x = np.linspace(0, 1, len(lengths)) if len(lengths) > 1 else np.array([0.5])
    series = [
        (
            parts[author].unstack().reindex(index=methods, columns=lengths).to_numpy(),
            look(number) | {"label": label(author, 18)},
        )
        for number, author in enumerate(counts.sum().nlargest(LEADERS).index)
    ]
    ticks = {place: f"{length:,}" for place, length in zip(x, lengths, strict=True)}
    shown = dict(list(ticks.items())[:: -(-len(ticks) // 3)])
    return panels(methods, x, shown, series, "Fragment length in words", "Share of fragments")


def validation(table: pd.DataFrame) -> Figure:
    best = table.sort_values("tpr", ascending=False, kind="stable").drop_duplicates("method")
    figure, axes = laid_out(0.9 + 0.26 * len(best))
    rows = np.arange(len(best))
    colours = [COLOURS[0] if chosen else COLOURS[-1] for chosen in best.chosen]
    axes.hlines(rows, best.low, best.high, colours)
    axes.scatter(best.tpr, rows, c=colours, zorder=3, clip_on=False)
    axes.set_yticks(rows, [label(method_name(r.method, r.mfw), 40) for r in best.itertuples()])
    axes.set(xlim=(0, 1), ylim=(len(best) - 0.4, -0.6))
    axes.set_xlabel(f"Fragments of {best.length.iloc[0]:,} words named rightly, with 95% intervals")
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(axis="x")
    return figure
