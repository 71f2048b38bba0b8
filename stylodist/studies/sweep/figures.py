"""The figures of a sweep."""

from collections.abc import Iterable, Sequence
from math import ceil
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import BoundaryNorm, ListedColormap
from matplotlib.ticker import MaxNLocator, PercentFormatter

from stylodist.report.grid import labelled_grid
from stylodist.report.marks import note_cells
from stylodist.report.panels import panels
from stylodist.report.style import COLOURS, MARKERS, WIDTH, Figure, label, spaced

LENGTH = "Fragment length (words)"
MFW = "Most frequent words (MFW)"
# Percentage points below the best. The steps are finest near it, where settings are chosen.
SHORTFALLS = (0, 0.5, 1, 2, 3, 5, 10, 20)
MOST_NUMBERED_AUTHORS = 32  # In the confusion matrix, beyond which its cells are too small.
MOST_UNSCORED_COLUMNS = 10
_GREY = "#59636e"
_FAMILIES = ("Manhattan", "Cosine", "Spearman", "JSD", "Soergel", "Labbé")
_DASHES = ("-", "--", ":")


def _look(family: str, families: Iterable[str]) -> dict[str, Any]:
    """A family's line style. The paper's families keep theirs from one report to the next."""
    if family == "all":
        return {"color": "black", "marker": "*", "label": "any family", "linestyle": ":"}
    number = list(dict.fromkeys([*_FAMILIES, *families])).index(family)
    turn, place = divmod(number, len(COLOURS))
    look = {"color": COLOURS[place], "marker": MARKERS[number % len(MARKERS)], "label": family}
    return look | {"linestyle": _DASHES[2 * turn % 3]}


def _unit(values: Iterable[float], log: bool = False) -> np.ndarray:
    """The values' places along an axis that runs from 0 to 1."""
    x = np.log(list(values)) if log else np.array(list(values), float)
    return (x - x.min()) / np.ptp(x) if len(x) > 1 else np.array([0.5])


def _ticks(x: np.ndarray, values: Iterable[int], gap: float) -> dict[float, str]:
    """Labels by place, for as many of the values as leave `gap` between them."""
    ticks: dict[float, str] = {}
    for place, value in zip(x.tolist(), values, strict=True):
        if place - max(ticks, default=-1.0) >= gap:
            ticks[place] = f"{value:,}"
    return ticks


def _by_length(axes: Axes, comparison: pd.DataFrame, column: str, gap: float) -> None:
    """A line for each family. At a single length they stand side by side."""
    lengths = comparison.length.unique()
    families = comparison.family.unique()
    x = _unit(lengths, log=True)
    for number, family in enumerate(families):
        rows = comparison[comparison.family == family]
        look = _look(family, families)
        places = x if len(x) > 1 else x + 0.1 * (number - (len(families) - 1) / 2)
        axes.plot(places, rows[column], **look)
        if f"{column}_low" in rows and (family == "all" or len(x) == 1):
            low = rows[f"{column}_low"]
            high = rows[f"{column}_high"]
            axes.vlines(places, low, high, color=look["color"], alpha=0.3, linewidth=2)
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
    top = 0.89 - 0.045 * ceil(comparison.family.nunique() / 7)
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


def differences(table: pd.DataFrame, measures: Sequence[str]) -> Figure:
    """For rows of one length: each measure beside the first, and every pair in a matrix."""
    names = [label(measure, 22) for measure in measures]
    margin = 0.25 + 0.075 * max(map(len, names))  # Inches, for the names.
    height = 0.3 * max(len(measures), 4) + 0.45 + margin
    figure = Figure((WIDTH, height))
    forest, matrix = figure.subplots(1, 2, sharey=True, width_ratios=(1, max(1, len(names) / 12)))
    figure.subplots_adjust(margin / WIDTH, margin / height, 0.99, 1 - 0.45 / height, wspace=0.06)
    points = {
        name: 100
        * table.pivot(index="measure", columns="other", values=name)
        .reindex(index=measures, columns=measures)
        .to_numpy()
        for name in ("difference", "low", "high")
    }
    verdicts = (points["low"] > 0).astype(int) - (points["high"] < 0)
    colours = np.array([COLOURS[5], _GREY, COLOURS[0]])[verdicts[1:, 0] + 1]
    rows = np.arange(1, len(measures))
    forest.axvline(0, color="black", linewidth=0.8)
    forest.hlines(rows, points["low"][1:, 0], points["high"][1:, 0], colours, linewidth=2)
    forest.scatter(points["difference"][1:, 0], rows, 25, colours, zorder=3)
    forest.scatter(0, 0, 25, "black")
    forest.set(title=f"Beside {names[0]}", xlabel="Difference in held-out TPR (points)")
    forest.grid(axis="x")

    shades = ListedColormap(["#f6c9a8", "#f4f6f8", "#b3d7ee"])  # Worse, undecided and better.
    matrix.imshow(verdicts, shades, vmin=-1, vmax=1, aspect="auto", interpolation="none")
    for row, column in np.argwhere(~np.isnan(points["difference"])):
        text = f"{points['difference'][row, column]:+.1f}".replace("-", "−")
        shown = verdicts[row, column]
        style: Any = {"color": "black" if shown else _GREY, "size": 8 if len(names) < 11 else 6}
        matrix.text(column, row, text, ha="center", va="center", **style)
    others = [f"less {name}" for name in names]
    note_cells(matrix, points["difference"], names, others, "Points")
    matrix.set_xticks(range(len(names)), names, rotation=90)
    matrix.set_yticks(range(len(names)), names)
    matrix.set_title("Row less column (points)")
    matrix.tick_params(length=0)
    matrix.spines[:].set_visible(False)
    return figure


def heat_map(tpr: pd.DataFrame) -> Figure:
    """How far each setting falls below its length's best, for authors scored at every length.

    On a common scale of TPR, the gain from longer fragments would hide the gaps between settings.
    """
    means = tpr.groupby(["measure", "length", "mfw"], sort=False, dropna=False).tpr.mean()
    shortfalls = 100 * (means.groupby("length").transform("max") - means)
    colours = colormaps["viridis_r"]
    scale = BoundaryNorm(SHORTFALLS, colours.N, extend="max")
    measures = tpr.measure.unique()
    lengths = tpr.length.unique()
    columns = min(3, len(measures))
    panel_height = min(0.16 * len(lengths), 1.5) + 0.25  # Inches.
    row_height = panel_height + 0.6
    height = max(ceil(len(measures) / columns) * row_height + 0.3, 2.2)
    figure = Figure((WIDTH, height))
    if len(measures) == columns:  # A single row takes all the height that the colour bar needs.
        panel_height = height - 0.9
    for number, measure in enumerate(measures):
        row, column = divmod(number, columns)
        left = 0.085 + 0.82 * column / columns
        bottom = 1 - (row * row_height + panel_height + 0.3) / height
        axes = figure.add_axes((left, bottom, 0.82 / columns - 0.025, panel_height / height))
        panel = shortfalls.xs(measure)
        cells = panel.to_numpy().reshape(len(lengths), -1)
        image = axes.imshow(
            cells, colours, scale, aspect="auto", origin="lower", interpolation="none"
        )
        grid = panel.index.unique("mfw")
        row_names = [f"{measure}, at {length:,} words" for length in lengths]
        column_names = ["all words" if pd.isna(mfw) else f"{mfw:,} MFW" for mfw in grid]
        note_cells(axes, cells, row_names, column_names, "Points below the best")
        shown = spaced(len(grid), 4)
        axes.set_xticks(shown, ["all words" if pd.isna(m) else f"{m:,}" for m in grid[shown]])
        shown = [] if column else spaced(len(lengths), 9)
        axes.set_yticks(shown, [f"{length:,}" for length in lengths[list(shown)]])
        axes.set_title(label(measure), y=1)
        axes.spines[:].set_visible(False)
    bar = figure.add_axes((0.91, 0.6 / height, 0.015, 1 - 0.9 / height))
    figure.colorbar(image, bar, ticks=SHORTFALLS, format="%g", label="Points below the best")
    bar.invert_yaxis()
    figure.supxlabel(MFW, size=9, y=0.08 / height)
    figure.supylabel(LENGTH, size=9, x=0.005)
    return figure


def tpr_by_mfw(tpr: pd.DataFrame, authors: Sequence[str]) -> Figure:
    """For rows of one length that have an MFW."""
    grid = tpr.mfw.unique()
    series = []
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
    return panels(authors, x, _ticks(x, grid, 0.28), series, MFW, x_values=grid.tolist())


def tpr_by_length(by_author: pd.DataFrame, authors: Sequence[str]) -> Figure:
    lengths = by_author.length.unique()
    series = []
    for family, rows in by_author[by_author.family != "all"].groupby("family", sort=False):
        rates = rows.pivot(index="author", columns="length", values="best")
        series.append(
            (rates.reindex(authors).to_numpy(), _look(str(family), by_author.family.unique()))
        )
    x = _unit(lengths, log=True)
    return panels(authors, x, _ticks(x, lengths, 0.28), series, LENGTH, x_values=lengths.tolist())


def rank_scatter(ranks: pd.DataFrame) -> Figure:
    figure = Figure((WIDTH, 4.6))
    pairs = ranks.groupby("pair", sort=False)
    for axes, (pair, rows), colour in zip(figure.subplots(1, 2), pairs, COLOURS, strict=False):
        defined = rows["rank"].nunique() > 1 and rows.other_rank.nunique() > 1
        rho = f"ρ = {rows['rank'].corr(rows.other_rank):.3f}" if defined else "ρ is undefined"
        dots = rows.groupby(["rank", "other_rank"]).size().reset_index(name="words")
        axes.scatter(dots["rank"], dots.other_rank, 5 * dots.words, colour, alpha=0.6, linewidths=0)
        axes.axline((0, 0), slope=1, color=_GREY, linewidth=0.8)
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
    counts = counts.loc[list(authors)]
    unscored = counts.columns.difference(list(authors))
    columns = [*authors, *(unscored if len(unscored) <= MOST_UNSCORED_COLUMNS else ())]
    cells = counts.reindex(columns=columns, fill_value=0).to_numpy()
    totals = counts.to_numpy().sum(axis=1)
    if (others := totals - cells.sum(axis=1)).any():
        cells = np.c_[cells, others]
        columns.append("(others)")
    shares = cells / totals[:, None]
    colours = {"cmap": "Blues", "vmin": 0, "vmax": 1, "format": PercentFormatter(1)}
    axes = labelled_grid(shares, authors, columns, "Fragments", **colours)
    axes.set(xlabel="Attributed to", ylabel="Written by")
    if len(columns) > MOST_NUMBERED_AUTHORS:
        return axes.figure
    for row, column in np.argwhere(shares >= 0.005):  # Those that do not round to 0%.
        share = shares[row, column]
        colour = "white" if share > 0.55 else "black"
        axes.text(column, row, f"{100 * share:.0f}", ha="center", va="center", color=colour, size=7)
    return axes.figure
