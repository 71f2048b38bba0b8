"""The figures of the report."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.patches import Patch
from matplotlib.ticker import PercentFormatter

from stylodist.report.marks import fragment_key, note_boxes, note_rows
from stylodist.report.panels import panels
from stylodist.report.style import COLOURS, WIDTH, Figure, label, laid_out, look

LEADERS = 5  # The authors who get a colour.
FEWEST_LENGTHS = 3  # For a line to say more than a bar.
OTHERS = "#d9dee3"
BAND = 0.68  # Of a text's row, in the figure along the texts. The rest holds its name.


def method_name(method: str, mfw: Any) -> str:
    return method if pd.isna(mfw) else f"{method}, {mfw:,} MFW"


def feature_name(family: str, feature: str) -> str:
    """A feature as a reader would look for it."""
    if family in ("words", "skeleton"):
        return feature
    return f"{family}: {feature.replace(' ', '␣')}"


def evidence(table: pd.DataFrame) -> Figure:
    """For each feature: the two authors' rates, and the text's."""
    figure = Figure((WIDTH, height := 1.1 + 0.24 * len(table)))
    axes = figure.add_axes((0.2, 0.5 / height, 0.77, 1 - 0.95 / height))
    rows = np.arange(len(table))
    nearest, runner_up, text = 1000 * table[["in_nearest", "in_runner_up", "in_text"]].to_numpy().T
    axes.hlines(rows, nearest, runner_up, OTHERS, linewidth=3)
    axes.plot(nearest, rows, "o", color=COLOURS[0], ms=7, label=label(table.nearest.iloc[0]))
    axes.plot(runner_up, rows, "s", color=COLOURS[1], ms=6, label=label(table.runner_up.iloc[0]))
    axes.plot(text, rows, "k|", ms=12, mew=2, label=label(table.text.iloc[0]), clip_on=False)
    names = [label(feature_name(row.family, row.feature)) for row in table.itertuples()]
    axes.set_yticks(rows, names)
    rates = [
        f"{feature_name(row.family, row.feature)}\n{row.text}: {1000 * row.in_text:.2f}\n"
        f"{row.nearest}: {1000 * row.in_nearest:.2f}\n"
        f"{row.runner_up}: {1000 * row.in_runner_up:.2f}"
        for row in table.itertuples()
    ]
    note_rows(axes, rows, rates, (-0.25, 1), passages=list(table.passage))
    axes.set_xscale("function", functions=(lambda x: np.sqrt(np.maximum(x, 0)), np.square))
    highest = max(nearest.max(), runner_up.max(), text.max())
    ticks = [tick for tick in (0, 0.1, 0.5, 1, 2, 5, 10, 20, 50, 100, 200, 500) if tick <= highest]
    axes.set_xticks(ticks := [0, *ticks[1:][-6:]], [f"{tick:g}" for tick in ticks])
    axes.set(xlim=(0, 1.1 * highest), ylim=(len(table) - 0.4, -0.6))
    axes.set_xlabel("Uses in a thousand words (square-root scale)")
    figure.legend(loc="upper center", ncols=3)
    return figure


def rolling(table: pd.DataFrame) -> Figure:
    """A band for each text, all in one axes."""
    texts = table.text.unique()
    leaders = table.groupby("author").share.sum().nlargest(LEADERS).index
    height = 0.9 + len(texts) * (1.6 if len(texts) < 3 else 0.62)
    figure = Figure((WIDTH, height))
    axes = figure.add_axes((0.02, 0.45 / height, 0.95, 1 - 0.85 / height))
    for row, text in enumerate(texts):
        windows = table[table.text == text]
        shares = windows.pivot_table("share", ["start", "stop"], "author").reindex(columns=leaders)
        words = windows.stop.max()
        middles = shares.index.to_frame().mean(axis=1).to_numpy()
        places = np.r_[0, middles / words, 1]
        tops = np.pad(shares.fillna(0).to_numpy().cumsum(axis=1), ((1, 1), (0, 0)), "edge")
        for top, colour in reversed([*zip(tops.T, COLOURS, strict=False), (1, OTHERS)]):
            axes.fill_between(places, -row, -row + BAND * top, color=colour, linewidth=0)
        _note_windows(axes, windows, middles / words, -row)
        title = f"{label(text, 60)} ({words:,} words)"
        axes.text(0, -row + BAND + 0.03, title, size=8.5, va="bottom")
    axes.set(xlim=(0, 1), ylim=(0.96 - len(texts), 0.95), yticks=[], xlabel="Place in the text")
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.spines["left"].set_visible(False)
    _author_legend(figure, leaders, "anyone else")
    return figure


def _note_windows(axes: Any, windows: pd.DataFrame, middles: np.ndarray, bottom: float) -> None:
    """Each part of a text's band stands for the window whose middle is nearest."""
    leading = windows.loc[windows.groupby(["start", "stop"]).share.idxmax()]
    keys = list(map(fragment_key, leading.text, leading.start))
    names = [
        f"{key}\n{author}: {share:.0%}"
        for key, author, share in zip(keys, leading.author, leading.share, strict=True)
    ]
    edges = np.r_[0, (middles[1:] + middles[:-1]) / 2, 1]
    note_boxes(axes, (edges[:-1], edges[1:]), (bottom, bottom + BAND), names, keys=keys)


def shares(table: pd.DataFrame) -> Figure:
    """Each method's shares: against the passages' length, if the texts are long enough for that."""
    lengths = np.unique(table.fragment_length)
    if table.length.nunique() > 1 or len(lengths) < FEWEST_LENGTHS:
        return _shares_of_fragments(table)
    counts = table.pivot_table("fragments", ["method", "fragment_length"], "author", "sum", 0)
    parts = counts.div(counts.sum(axis=1), axis=0)
    methods = table.method.unique()
    places = np.linspace(0, 1, len(lengths))
    series = [
        (
            parts[author].unstack().reindex(index=methods, columns=lengths).to_numpy(),
            look(number) | {"label": label(author, 18)},
        )
        for number, author in enumerate(counts.sum().nlargest(LEADERS).index)
    ]
    ticks = {place: f"{length:,}" for place, length in zip(places, lengths, strict=True)}
    titles = ("Words in a passage", "Share of passages")
    return panels(list(methods), places, ticks, series, *titles, x_values=lengths.tolist())


def _shares_of_fragments(table: pd.DataFrame) -> Figure:
    """A bar for each method, parted among the authors."""
    single = table[table.fragment_length == table.length]
    counts = single.pivot_table("fragments", "method", "author", "sum", 0, sort=False)
    leaders = counts.sum().nlargest(LEADERS).index
    tops = counts[leaders].cumsum(axis=1).div(counts.sum(axis=1), axis=0).to_numpy()
    figure = Figure((WIDTH, height := 1.1 + 0.26 * len(counts)))
    axes = figure.add_axes((0.15, 0.5 / height, 0.82, 1 - 0.95 / height))
    rows = np.arange(len(counts))
    for top, colour in reversed([*zip(tops.T, COLOURS, strict=False), (1, OTHERS)]):
        axes.hlines(rows, 0, top, colour, linewidth=13)
    axes.set_yticks(rows, [label(method, 20) for method in counts.index])
    axes.set(xlim=(0, 1), ylim=(len(counts) - 0.4, -0.6), xlabel="Share of the fragments")
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    _author_legend(figure, leaders, "others")
    return figure


def validation(table: pd.DataFrame) -> Figure:
    """Each method at its best, and the one that decided, with their intervals."""
    ranked = table.sort_values("tpr", ascending=False, kind="stable")
    best = ranked[~ranked.duplicated("method") | ranked.chosen]
    figure, axes = laid_out(0.9 + 0.26 * len(best))
    rows = np.arange(len(best))
    colours = [COLOURS[0] if chosen else COLOURS[-1] for chosen in best.chosen]
    axes.hlines(rows, best.low, best.high, colours)
    axes.scatter(best.tpr, rows, c=colours, zorder=3, clip_on=False)
    names = [label(method_name(row.method, row.mfw), 40) for row in best.itertuples()]
    axes.set_yticks(rows, names)
    axes.set(xlim=(0, 1), ylim=(len(best) - 0.4, -0.6))
    axes.set_xlabel(f"Fragments of {best.length.iloc[0]:,} words named rightly, with 95% intervals")
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(axis="x")
    return figure


def _author_legend(figure: Figure, leaders: pd.Index, rest: str) -> None:
    keys = [*zip(leaders, COLOURS, strict=False), (rest, OTHERS)]
    handles = [Patch(color=colour, label=label(name, 16)) for name, colour in keys]
    figure.legend(handles=handles, loc="upper center", ncols=len(keys))
