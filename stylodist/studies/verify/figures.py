"""The figures of the report."""

import numpy as np
import pandas as pd
from matplotlib.ticker import PercentFormatter

from stylodist.report.style import COLOURS, Figure, laid_out

CLASSES = {True: "same author", False: "different authors"}


def tippett(held_out: pd.DataFrame, case: float | None) -> Figure:
    figure, axes = laid_out(3.8)
    for (same, name), colour, line in zip(CLASSES.items(), COLOURS, ("-", "--"), strict=False):
        ratios = np.sort(held_out.log10_lr[held_out.same == same])
        shares = np.arange(1, len(ratios) + 1) / len(ratios)
        step = 1 + len(ratios) // 1000
        label = f"{name}: this ratio or {'less' if same else 'more'}"
        axes.plot(
            ratios[::step], shares[:: 1 if same else -1][::step], line, color=colour, label=label
        )
    axes.axvline(0, color=COLOURS[-1], linewidth=0.7)
    if case is not None:
        axes.axvline(case, color="black", linestyle=":", label="this case")
    axes.set(xlabel="log₁₀ of the likelihood ratio", ylabel="Share of the pairs", ylim=(0, 1.01))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    figure.legend(loc="outside upper center", ncols=3)
    return figure


def by_length(ranges: pd.DataFrame) -> Figure:
    figure, axes = laid_out(3.0)
    x = np.arange(len(ranges))
    sides = zip(
        (ranges.same_right, ranges.different_right), CLASSES.values(), COLOURS, strict=False
    )
    for number, (shares, name, colour) in enumerate(sides):
        axes.bar(x + 0.36 * number - 0.18, shares, 0.34, color=colour, label=name)
    axes.set_xticks(
        x, [f"{r.low:,.0f} to {r.high:,.0f}\n({r.pairs:,} pairs)" for r in ranges.itertuples()]
    )
    axes.set(xlabel="Words in the shorter text", ylabel="Labelled rightly", ylim=(0, 1))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    figure.legend(loc="outside upper center", ncols=2)
    return figure
