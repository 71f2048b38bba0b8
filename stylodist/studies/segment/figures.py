"""The figures of `segment`: a ribbon of hands along the text, above the scores behind it."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import pandas as pd
from matplotlib.patches import Patch
from matplotlib.ticker import StrMethodFormatter

from stylodist.report.marks import note_boxes
from stylodist.report.style import COLOURS, Figure, label, laid_out

HATCHES = ("", "///", "...", "xxx", "\\\\\\", "---", "ooo", "+++")  # So that it reads in greyscale.
DASHES = ("-", "--", ":", "-.")
RIBBON_LETTERS = 140  # As many as fit along the ribbon.
MOST_DIVISIONS = 150
MOST_TITLES = 45


class Look(NamedTuple):
    colour: str
    hatch: str
    dashes: str


NO_HAND = Look("#ffffff", "", "-")


def looks_of(segments: pd.DataFrame) -> dict[str, Look]:
    """A look for each hand, the largest first. The empty name is nobody's."""
    words = segments[segments["hand"] != ""].groupby("hand")["words"].sum()
    looks = {
        str(hand): Look(
            COLOURS[number % len(COLOURS)],
            HATCHES[number % len(HATCHES)],
            DASHES[number % len(DASHES)],
        )
        for number, hand in enumerate(words.sort_values(ascending=False, kind="stable").index)
    }
    return looks | {"": NO_HAND}


def stretch_heading(name: str, first_word: int) -> str:
    """The heading of a stretch's passage, by which its part of the ribbon finds it."""
    return f"{name}, from word {first_word:,}"


def ribbon(tables: Mapping[str, pd.DataFrame], names: Mapping[str, str]) -> Figure:
    """One text's ribbon and scores. `names` gives each hand as the reader should see it."""
    segments = tables["segments"]
    looks = looks_of(segments)
    size = int(segments["words"].sum())
    height = 3.9 if tables["divisions"].empty else 4.6
    figure, (band, curves) = laid_out(height, 2, sharex=True, height_ratios=[1, 2.2])
    _draw_stretches(band, segments, looks, names, size)
    _draw_divisions(band, tables["divisions"], size)
    seams = tables["seams"]
    errors = [seams["word"] - seams["low"], seams["high"] - seams["word"]]
    if len(seams):
        band.errorbar(seams["word"], [-0.16] * len(seams), xerr=errors, fmt="k^", capsize=2, lw=1)
    band.set(xlim=(0, size), ylim=(-0.3, 1), yticks=[])
    band.spines[:].set_visible(False)
    band.tick_params(bottom=False)
    _draw_scores(curves, tables["scores"], looks)
    for word in seams.loc[seams["drawn"], "word"]:
        curves.axvline(word, color="#98a2ad", lw=0.6, zorder=0)
    curves.set_xlabel("Words from the start")
    curves.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    patches = [
        Patch(facecolor=look.colour, hatch=look.hatch, edgecolor="black", label=label(names[hand]))
        for hand, look in looks.items()
        if hand in names
    ]
    figure.legend(handles=patches, loc="outside lower center", ncols=6, handleheight=1.5)
    return figure


def _draw_stretches(
    axes: Any,
    segments: pd.DataFrame,
    looks: Mapping[str, Look],
    names: Mapping[str, str],
    size: int,
) -> None:
    starts = segments["first_word"]
    headings = list(map(stretch_heading, segments["hand"].map(names), starts))
    note_boxes(axes, (starts, starts + segments["words"]), (0, 1), headings, keys=headings)
    for hand, first, words in segments[["hand", "first_word", "words"]].to_numpy():
        look = looks[hand]
        axes.broken_barh(
            [(first, words)], (0, 1), fc=look.colour, hatch=look.hatch, ec="black", lw=0.6
        )
        name = label(names[hand])
        if len(name) + 2 < RIBBON_LETTERS * words / size:
            box = {"facecolor": "white", "edgecolor": "none", "pad": 1.5}
            axes.text(first + words / 2, 0.5, name, ha="center", va="center", size=8, bbox=box)


def _draw_divisions(axes: Any, divisions: pd.DataFrame, size: int) -> None:
    """Ticks above the ribbon, down to the finest level that fits, with as many titles as fit."""
    counts = divisions["level"].value_counts().sort_index().cumsum()
    levels = counts.index[counts <= MOST_DIVISIONS]
    shown = divisions[divisions["level"].isin(levels)].sort_values("level", kind="stable")
    titles: dict[int, str] = {}
    for word, title in shown[["first_word", "title"]].to_numpy():
        if title and all(abs(word - other) >= size / MOST_TITLES for other in titles):
            titles[word] = title if len(title) <= 14 else f"{title[:13]}…"
    if len(shown):
        top = axes.secondary_xaxis("top")
        top.set_xticks(list(titles), map(label, titles.values()), rotation=50, ha="left", size=7)
        top.set_xticks(shown["first_word"].unique(), minor=True)


def _draw_scores(axes: Any, scores: pd.DataFrame, looks: Mapping[str, Look]) -> None:
    axes.axhline(0, color="black", lw=0.6)
    if (scores["author"] == "").all():
        axes.plot(scores["word"], scores["score"], ".", color="#525c66", markersize=3)
        axes.set_ylabel("Log odds between the two\nmost different styles")
        return
    for author, rows in scores.groupby("author"):
        if look := looks.get(str(author)):
            style = {
                "color": look.colour,
                "ls": look.dashes,
                "lw": 1.3,
                "label": label(str(author)),
            }
        else:
            style = {"color": "#c4cad1", "lw": 0.6, "zorder": 0}
        axes.plot(rows["word"], rows["score"], **style)
    axes.set_ylabel("Score (a candidate's\nown work is near 1)")
    if axes.get_legend_handles_labels()[0]:
        axes.legend(loc="lower center", bbox_to_anchor=(0.5, 0.98), ncols=6, fontsize=8)
