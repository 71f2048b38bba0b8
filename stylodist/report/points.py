"""Texts as points: their colours and markers, a legend, and names that do not collide."""

from collections.abc import Sequence
from itertools import product
from math import ceil
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.lines import Line2D
from matplotlib.transforms import offset_copy

from stylodist.report.marks import note_palette, note_points
from stylodist.report.style import COLOURS, MARKERS, WIDTH, Figure, label, look

# As many as stay legible.
MOST_KEYS = 40
MOST_NUMBERED_KEYS = 8  # More different numbers get a scale.
MOST_NAMES = 300
FONT = 6.5
GAP = 4.5  # Between a point and its name, in points.
LOOKS = len(COLOURS) * len(MARKERS)


class Palette:
    """A look for each value of a column, or a scale if its values are many numbers.

    `names` are the points' own, and `texts` the texts that they are from.
    """

    def __init__(self, values: pd.Series, title: str, names: pd.Series, texts: pd.Series) -> None:
        self.names = names.to_numpy()
        self.texts = texts.to_numpy()
        self.values = values.to_numpy()
        self.title = title
        self.kinds = sorted(set(self.values))
        self.numbers = pd.to_numeric(values, errors="coerce").to_numpy(float)
        numeric = np.isfinite(self.numbers[self.values != ""]).all() and title != "author"
        self.scale = None
        if numeric and len(self.kinds) > MOST_NUMBERED_KEYS:
            ends = np.nanmin(self.numbers), np.nanmax(self.numbers)
            self.scale = ScalarMappable(Normalize(*ends), "viridis")
        self.keys = [] if self.scale or len(self.kinds) > MOST_KEYS else self.kinds
        longest = max((len(label(kind, 24)) for kind in self.keys), default=1)
        self.columns = int(np.clip(WIDTH // (0.75 + 0.085 * longest), 1, 8))

    @property
    def height(self) -> float:
        """Of its legend, in inches."""
        return 0.6 if self.scale else 0.15 + 0.2 * ceil(len(self.keys) / self.columns)

    def plot(self, axes: Any, x: np.ndarray, y: np.ndarray, size: float, rows: Any = True) -> None:
        """Draw the points, or those for which `rows` is true."""
        shared = {"zorder": 3, "clip_on": False}
        rows = np.broadcast_to(rows, len(x))
        names = self.names[rows]
        described = map("{}\n{}".format, names, self.values[rows])
        note_points(axes, x[rows], y[rows], list(described), keys=names, texts=self.texts[rows])
        if self.scale:
            colours = self.scale.to_rgba(self.numbers)
            colours[np.isnan(self.numbers)] = (0.75, 0.75, 0.75, 1)
            dots = axes.scatter(x[rows], y[rows], size**2, colours[rows], linewidths=0, **shared)
            note_palette(dots)
            return
        looks = np.searchsorted(self.kinds, self.values) % LOOKS
        for number in np.unique(looks[rows]):
            alike = rows & (looks == number)
            style = look(number) | shared
            note_palette(*axes.plot(x[alike], y[alike], linestyle="", ms=size, mew=0, **style))

    def legend(self, figure: Figure) -> None:
        if self.scale:
            height = figure.get_figheight()
            bar = figure.add_axes((0.3, 1 - 0.35 / height, 0.4, 0.1 / height))
            note_palette(bar)
            figure.colorbar(self.scale, bar, orientation="horizontal")
            bar.set_title(label(self.title), size=9, pad=3)
        elif self.keys:
            handles = [Line2D([], [], linestyle="", ms=6, **look(n)) for n in range(len(self.keys))]
            names = [label(kind or "(none)", 24) for kind in self.keys]
            place: Any = {"loc": "upper center", "ncols": self.columns, "borderaxespad": 0.3}
            note_palette(figure.legend(handles, names, **place))


def plane(palette: Palette | None, height: float = 6.6) -> tuple[Figure, Any]:
    """A figure with one pair of axes, under the palette's legend."""
    top = palette.height if palette else 0.1
    figure = Figure((WIDTH, height + top + 0.6))
    whole = figure.get_figheight()
    if palette:
        palette.legend(figure)
    return figure, figure.add_axes((0.085, 0.55 / whole, 0.885, height / whole))


def name_points(axes: Any, x: np.ndarray, y: np.ndarray, names: Sequence[str]) -> None:
    """Write each name beside its point, where there is room inside the axes."""
    axes.margins(0.08)
    axes.autoscale_view()
    if len(names) > MOST_NAMES:
        return
    size = axes.get_position().size * axes.figure.get_size_inches() * 72
    points = (axes.transData + axes.transAxes.inverted()).transform(np.c_[x, y]) * size
    taken = np.c_[points - 2.5, points + 2.5]
    for point, place, name in zip(points, zip(x, y, strict=True), names, strict=True):
        text = label(name)
        extent = np.array([0.62 * FONT * len(text), FONT])
        for up, side in product((0, 1, -1, 2, -2), (1, -1)):
            left = GAP if side > 0 else -GAP - extent[0]
            low = np.add(point, (left, (up - 0.5) * FONT))
            high = low + extent
            is_inside = (low > 0).all() and (high < size).all()
            if not is_inside or ((low < taken[:, 2:]) & (high > taken[:, :2])).all(axis=1).any():
                continue
            beside = offset_copy(axes.transData, axes.figure, GAP * side, up * FONT, "points")
            alignment = "left" if side > 0 else "right"
            axes.text(*place, text, transform=beside, ha=alignment, va="center", size=FONT)
            taken = np.vstack([taken, np.r_[low, high]])
            break
