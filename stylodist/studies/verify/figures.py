"""The figures of the report."""

import numpy as np
import pandas as pd
from matplotlib.ticker import MaxNLocator, PercentFormatter

from stylodist.report.style import COLOURS, Figure, laid_out

CLASSES = {True: "same author", False: "different authors"}
CURVE_POINTS = 1000  # More would only make the file larger.
USUAL_DEVIATIONS = 1.96
MOST_DEVIATIONS = 8  # A point further out is drawn at the edge.
BAR_WIDTH = 0.36
GREY = COLOURS[-1]
LOG_RATIO = "log₁₀ of the likelihood ratio"


def tippett(held_out: pd.DataFrame, case: float | None) -> Figure:
    """The share of each class's pairs whose ratio is at least as misleading as each value."""
    figure, axes = laid_out(3.8)
    for (same, name), colour, line in zip(CLASSES.items(), COLOURS, ("-", "--"), strict=False):
        ratios = np.sort(held_out["log10_lr"][held_out["same"] == same])
        if not same:
            ratios = ratios[::-1]
        shares = np.arange(1, len(ratios) + 1) / len(ratios)
        step = 1 + len(ratios) // CURVE_POINTS
        label = f"{name}: this ratio or {'less' if same else 'more'}"
        axes.plot(ratios[::step], shares[::step], line, color=colour, label=label)
    axes.axvline(0, color=GREY, linewidth=0.7)
    if case is not None:
        axes.axvline(case, color="black", linestyle=":", label="this case")
    axes.set(xlabel=LOG_RATIO, ylabel="Share of the pairs", ylim=(0, 1.01))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    figure.legend(loc="outside upper center", ncols=3)
    return figure


def by_length(ranges: pd.DataFrame) -> Figure:
    """Bars of each class's accuracy, in each range of lengths."""
    figure, axes = laid_out(3.0)
    places = np.arange(len(ranges))
    for number, same in enumerate(CLASSES):
        shares = ranges["same_right" if same else "different_right"]
        centres = places + BAR_WIDTH * (number - 0.5)
        axes.bar(centres, shares, BAR_WIDTH, color=COLOURS[number], label=CLASSES[same])
    labels = [
        f"{row.low:,.0f} to {row.high:,.0f}\n({row.pairs:,} pairs)" for row in ranges.itertuples()
    ]
    axes.set_xticks(places, labels)
    axes.set(xlabel="Words in the shorter text", ylabel="Labelled rightly", ylim=(0, 1))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    figure.legend(loc="outside upper center", ncols=2)
    return figure


def register(registers: pd.DataFrame) -> Figure:
    """The two texts on each measure of register, against the band of the reference."""
    figure, axes = laid_out(3.8)
    places = np.arange(len(registers))
    axes.axvspan(-USUAL_DEVIATIONS, USUAL_DEVIATIONS, color=GREY, alpha=0.15, label="reference")
    for side, colour, marker in zip(("known", "questioned"), COLOURS, "os", strict=False):
        z_scores = registers[f"{side}_z"].clip(-MOST_DEVIATIONS, MOST_DEVIATIONS)
        axes.plot(z_scores, places, marker, color=colour, markersize=6, label=side)
    axes.set_yticks(places, registers["measure"])
    axes.invert_yaxis()
    axes.grid(axis="y")
    reach = max(2 * USUAL_DEVIATIONS, *np.abs(axes.get_xlim()))
    label = "Standard deviations from the reference's mean"
    if reach > MOST_DEVIATIONS:
        label += f"; more than {MOST_DEVIATIONS} are drawn as {MOST_DEVIATIONS}"
    axes.set(xlim=(-reach, reach), xlabel=label)
    figure.legend(loc="outside upper center", ncols=3)
    return figure


def passages(answers: pd.DataFrame, case: float) -> Figure:
    """Each pair of passages' ratio, in the order of the texts."""
    figure, axes = laid_out(2.8)
    ratios = answers["log10_lr"]
    colours = np.where(ratios > 0, COLOURS[0], COLOURS[1])
    axes.bar(np.arange(1, len(ratios) + 1), ratios, color=colours)
    axes.axhline(0, color=GREY, linewidth=0.7)
    axes.axhline(case, color="black", linestyle=":", label="this case")
    axes.set(xlabel="Pair of passages; above zero favours the same author", ylabel=LOG_RATIO)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    figure.legend(loc="outside upper center")
    return figure
