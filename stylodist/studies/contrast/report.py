"""The report of `contrast`."""

from collections.abc import Mapping, Sequence
from functools import partial
from itertools import zip_longest

import pandas as pd
from matplotlib.ticker import PercentFormatter

from stylodist.errors import listing
from stylodist.report.numbers import counted, percent
from stylodist.report.page import Report, Section, Table
from stylodist.report.style import COLOURS, PUBLISHED, Figure, label, laid_out, look

SHOWN, DRAWN = 10, 30


def compose(tables: Mapping[str, pd.DataFrame]) -> Report:
    (about,), zeta, slices = tables["about"].itertuples(), tables["zeta"], tables["slices"]
    names, sides = (
        (about.primary, about.secondary),
        (zeta[zeta.zeta > 0], zeta[zeta.zeta < 0][::-1]),
    )
    held_out = slices.held_out.all()
    trust = "One side is a single work, so the words could not be tried on another."
    if held_out:
        trust = (
            "With each work left out of the choice, such words put"
            f" {percent(slices.groupby('side').right.mean().mean())} of the slices on the right"
            " side; chance gives 50%. They may mark a subject or a period as well as a style."
        )
    cells = [
        [
            (r.word, f"{abs(r.zeta):.2f}", f"{getattr(r, column)} of {getattr(about, column)}")
            for r in side.head(SHOWN).itertuples()
        ]
        for side, column in zip(sides, ("primary_works", "secondary_works"), strict=True)
    ]
    marks = (
        f"{name}: {listing(side.word[:3]) or 'none'}"
        for name, side in zip(names, sides, strict=True)
    )
    return Report(
        title="Which words set them apart?",
        subject=f"{names[0]} ({counted(about.primary_works, 'work')}) against {names[1]}"
        f" ({counted(about.secondary_works, 'work')}), in {len(slices):,} slices of"
        f" {about.length:,} words.",
        headline=f"The strongest markers. {'. '.join(marks)}.",
        lead=[trust],
        table=Table(
            (names[0], "Zeta", "Works", names[1], "Zeta", "Works"),
            [(*one, *other) for one, other in zip_longest(*cells, fillvalue=("", "", ""))],
        ),
        legend=f"{about.method.title()}'s Zeta compares the shares of each side's slices that hold"
        " a word. A word found in only one of a side's works says little of the side.",
        findings=list(tables["findings"].message),
        sections=[
            Section(
                "The markers",
                f"zeta.csv has all {len(zeta):,}.",
                figure="zeta",
                draw=partial(bars, sides, names),
            ),
            Section(
                "How well they part the slices",
                "A point for each slice: the share of each side's hundred top words that it holds."
                + " The words were chosen without the slice's own work." * bool(held_out),
                figure="slices",
                draw=partial(scatter, slices, names),
            ),
        ],
        formats=PUBLISHED,
    )


def bars(sides: Sequence[pd.DataFrame], names: Sequence[str]) -> Figure:
    rows = max(1, *(min(len(side), DRAWN) for side in sides))
    figure, both = laid_out(1.1 + 0.19 * rows, 1, 2, sharex=True)
    for axes, side, name, colour in zip(both, sides, names, COLOURS, strict=False):
        top = side.head(DRAWN)
        axes.barh(range(len(top)), top.zeta.abs(), color=colour)
        axes.set_yticks(range(len(top)), [label(word, 22) for word in top.word])
        axes.set(title=f"Preferred by {label(name)}", xlabel="Zeta", ylim=(rows - 0.4, -0.6))
    return figure


def scatter(slices: pd.DataFrame, names: Sequence[str]) -> Figure:
    figure, axes = laid_out(5.5)
    for number, (_, own) in enumerate(slices.groupby("side")):
        own = own.iloc[:: 1 + len(own) // 1500]
        style = look(number) | {"label": label(names[number], 40), "alpha": 0.6, "mew": 0}
        axes.plot(own.primary_markers, own.secondary_markers, linestyle="", **style)
    axes.set(xlabel=f"Markers of {label(names[0])}", ylabel=f"Markers of {label(names[1])}")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(PercentFormatter(1, 0))
    axes.legend()
    return figure
