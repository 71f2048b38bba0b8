"""The figures of a sweep."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter

from stylodist.report.grid import labelled_grid
from stylodist.report.panels import panels
from stylodist.report.style import COLOURS, MARKERS, WIDTH, Figure, label, spaced

LENGTH, MFW = "Fragment length (words)", "Most frequent words (MFW)"
_FAMILIES = ("Manhattan", "Cosine", "Spearman", "JSD", "Soergel", "Labbé")
_DASHES = ("-", "--", ":")


def _look(family: str, families: Iterable[str]) -> dict[str, Any]:
    """The paper's families keep their colours from one report to the next."""
    if family == "all":
        return {"color": "black", "marker": "*", "label": "any family", "linestyle": ":"}
    number = list(dict.fromkeys([*_FAMILIES, *families])).index(family)
    turn, place = divmod(number, len(COLOURS))
    look = {"color": COLOURS[place], "marker": MARKERS[number % len(MARKERS)], "label": family}
    return look | {"linestyle": _DASHES[2 * turn % 3]}


def _unit(values: Iterable[float], log: bool = False) -> np.ndarray:
    """Places from 0 to 1."""
    x = np.log(list(values)) if log else np.array(list(values), float)
    return (x - x.min()) / np.ptp(x) if len(x) > 1 else np.array([0.5])


def _ticks(x: np.ndarray, values: Iterable[int], gap: float) -> dict[float, str]:
    """Label as many of the values as leave `gap` between them."""
    ticks: dict[float, str] = {}
    for place, value in zip(x.tolist(), values, strict=True):
        if place - max(ticks, default=-1.0) >= gap:
            ticks[place] = f"{value:,}"
    return ticks


def _by_length(axes: Axes, comparison: pd.DataFrame, column: str, gap: float) -> None:
    """A line for each family. At a single length they stand side by side."""
    lengths, families = comparison.length.unique(), comparison.family.unique()
    x = _unit(lengths, log=True)
    for number, family in enumerate(families):
        rows, look = comparison[comparison.family == family], _look(family, families)
        own = x if len(x) > 1 else x + 0.1 * (number - (len(families) - 1) / 2)
        axes.plot(own, rows[column], **look)
        if f"{column}_low" in rows and (family == "all" or len(x) == 1):
            low, high = rows[f"{column}_low"], rows[f"{column}_high"]
            axes.vlines(own, low, high, color=look["color"], alpha=0.3, linewidth=2)
    ticks = _ticks(x, lengths, gap)
    axes.set_xticks(list(ticks), list(ticks.values()))
    axes.set(xlabel=LENGTH, xlim=(-0.05, 1.05))
    axes.grid(axis="y")


def mean_tpr(comparison: pd.DataFrame) -> Figure:
    figure = Figure((WIDTH, 4))
    pair = figure.subplots(1, 2, sharey=True)
    titles = {"held_out": "Held out: what to expect", "best": "Best: optimistic"}
    for axes, (column, title) in zip(pair, titles.items(), strict=True):
        _by_length(axes, comparison, column, 0.135)
        axes.set_title(title)
    pair[0].set(ylabel="Mean TPR", ylim=(max(pair[0].get_ylim()[0], -0.01), 1.01))
    pair[0].yaxis.set(major_formatter=PercentFormatter(1, 0))
    pair[0].yaxis.set(major_locator=MaxNLocator(7, steps=[1, 2, 5, 10]))
    figure.legend(*pair[0].get_legend_handles_labels(), loc="upper center", ncols=7)
    top = 0.89 - 0.045 * -(-comparison.family.nunique() // 7)
    figure.subplots_adjust(0.07, 0.12, 0.985, top, wspace=0.07)
    return figure


def mean_rank(comparison: pd.DataFrame) -> Figure:
    families = comparison[comparison.family != "all"]
    figure = Figure((WIDTH, 3.2))
    axes = figure.add_axes((0.07, 0.15, 0.76, 0.8))
    _by_length(axes, families, "mean_rank", 0.08)
    axes.set(ylabel="Mean rank (1 is best)", ylim=(max(families.mean_rank.max(), 2) + 0.2, 0.85))
    figure.legend(loc="center right")
    return figure


def heat_map(tpr: pd.DataFrame) -> Figure:
    """Mean TPR by measure, MFW and length, for rows of the authors scored at every length."""
    means = tpr.groupby(["measure", "length", "mfw"], sort=False, dropna=False).tpr.mean()
    measures, lengths = tpr.measure.unique(), tpr.length.unique()
    columns = min(3, len(measures))
    rows = -(-len(measures) // columns)
    each = min(0.16 * len(lengths), 1.5) + 0.25
    height = rows * (each + 0.6) + 0.3
    figure = Figure((WIDTH, height))
    for number, measure in enumerate(measures):
        row, column = divmod(number, columns)
        corner = 0.085 + 0.82 * column / columns, 1 - (row * (each + 0.6) + each + 0.3) / height
        axes = figure.add_axes((*corner, 0.82 / columns - 0.025, each / height))
        own = means.xs(measure)
        cells, grid = own.to_numpy().reshape(len(lengths), -1), own.index.unique("mfw")
        image = axes.imshow(
            cells, "viridis", vmin=max(0, min(means.min(), means.max() - 0.1)),
 vmax=max(means.max(), 0.1), aspect="auto",
            origin="lower", interpolation="none",
        )  # fmt: skip
        shown = spaced(len(grid), 4)
        axes.set_xticks(shown, ["all words" if pd.isna(m) else f"{m:,}" for m in grid[shown]])
        shown = [] if column else spaced(len(lengths), 9)
        axes.set_yticks(shown, [f"{n:,}" for n in lengths[list(shown)]])
        axes.set_title(measure, y=1)
        axes.spines[:].set_visible(False)
    bar = figure.add_axes((0.91, 0.6 / height, 0.015, 1 - 0.9 / height))
    figure.colorbar(image, bar, format=PercentFormatter(1, 0), label="Mean TPR")
    figure.supxlabel(MFW, size=9, y=0.08 / height)
    figure.supylabel(LENGTH if height > 2 else "Length", size=9, x=0.005)
    return figure


def tpr_by_mfw(tpr: pd.DataFrame, authors: Sequence[str]) -> Figure:
    """For rows of one length that have an MFW."""
    grid, series = tpr.mfw.unique(), []
    for family, rows in tpr.groupby("family", sort=False):
        # A family's last measure is its standardised one, which gets the solid line.
        for number, measure in reversed(list(enumerate(rows.measure.unique()[::-1]))):
            rates = rows[rows.measure == measure].pivot(index="author", columns="mfw", values="tpr")
            look = _look(str(family), tpr.family.unique()) | {"label": measure}
            if number:
                look["linestyle"] = "--" if look["linestyle"] == "-" and number == 1 else "-."
            look |= {"marker": ""} if len(grid) > 8 else {"fillstyle": "none" if number else "full"}
            series.append((rates.loc[list(authors)].to_numpy(), look))
    x = _unit(grid)
    return panels(authors, x, _ticks(x, grid, 0.28), series, MFW)


def tpr_by_length(by_author: pd.DataFrame, authors: Sequence[str]) -> Figure:
    lengths, series = by_author.length.unique(), []
    for family, rows in by_author[by_author.family != "all"].groupby("family", sort=False):
        rates = rows.pivot(index="author", columns="length", values="best")
        series.append(
            (rates.reindex(authors).to_numpy(), _look(str(family), by_author.family.unique()))
        )
    x = _unit(lengths, log=True)
    return panels(authors, x, _ticks(x, lengths, 0.28), series, LENGTH)


def rank_scatter(ranks: pd.DataFrame) -> Figure:
    figure = Figure((WIDTH, 4.6))
    pairs = ranks.groupby("pair", sort=False)
    for axes, (pair, rows), colour in zip(figure.subplots(1, 2), pairs, COLOURS, strict=False):
        defined = rows["rank"].nunique() > 1 and rows.other_rank.nunique() > 1
        rho = f"ρ = {rows['rank'].corr(rows.other_rank):.3f}" if defined else "ρ is undefined"
        dots = rows.groupby(["rank", "other_rank"]).size().reset_index(name="words")
        axes.scatter(dots["rank"], dots.other_rank, 5 * dots.words, colour, alpha=0.6, linewidths=0)
        axes.axline((0, 0), slope=1, color="#59636e", linewidth=0.8)
        axes.set(
            title=f"{str(pair).capitalize()}: {rho}",
            xlabel=f"Rank in {label(rows.text.iloc[0], 44)}",
            ylabel=f"Rank in {label(rows.other_text.iloc[0], 44)}",
            aspect="equal",
            xlim=(0, len(rows) + 1),
            ylim=(0, len(rows) + 1),
        )
    figure.subplots_adjust(0.06, 0.11, 0.99, 0.93, wspace=0.15)
    return figure


def confusion_matrix(confusion: pd.DataFrame, authors: Sequence[str]) -> Figure:
    """For rows of one length. If many authors have no row, they share the last column."""
    counts = confusion[confusion.author.isin(authors)].pivot_table(
        "fragments", "author", "attributed_to", aggfunc="sum", fill_value=0
    )
    counts, unscored = counts.loc[list(authors)], counts.columns.difference(list(authors))
    columns = [*authors, *(unscored if len(unscored) <= 10 else ())]
    cells = counts.reindex(columns=columns, fill_value=0).to_numpy()
    totals = counts.to_numpy().sum(axis=1)
    if (others := totals - cells.sum(axis=1)).any():
        cells, columns = np.c_[cells, others], [*columns, "(others)"]
    shares = cells / totals[:, None]
    colours = {"cmap": "Blues", "vmin": 0, "vmax": 1, "format": PercentFormatter(1)}
    axes = labelled_grid(shares, authors, columns, "Fragments", **colours)
    axes.set(xlabel="Attributed to", ylabel="Written by")
    for row, column in np.argwhere(shares >= (0.005 if len(columns) <= 32 else np.inf)):
        share = shares[row, column]
        colour = "white" if share > 0.55 else "black"
        axes.text(column, row, f"{100 * share:.0f}", ha="center", va="center", color=colour, size=7)
    return axes.figure
