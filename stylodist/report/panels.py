"""Small multiples: a panel of rates for each author.

All panels share one Matplotlib axes, since an axes for each would take most of a short job's time.
"""

from collections.abc import Mapping, Sequence
from math import ceil
from typing import Any

import numpy as np

from stylodist.report.marks import note_points
from stylodist.report.style import WIDTH, Figure, label

# From one panel's corner to the next, in panel sizes.
_GAP_X = 1.14
_GAP_Y = 1.55
_LEGEND_COLUMNS = 5


def panels(
    titles: Sequence[str],
    x: np.ndarray,
    ticks: Mapping[float, str],
    series: Sequence[tuple[np.ndarray, dict[str, Any]]],
    x_label: str,
    y_label: str = "Fragments right (TPR)",
    x_values: Sequence[int] = (),
) -> Figure:
    """A figure with a panel for each title.

    Each series is (rates as panels × points, line style). `x` and `ticks` run from 0 to 1, and
    `x_values` are the numbers that `x` stands for.
    """
    columns = min(len(titles), 5 if len(titles) > 12 else 4 if len(titles) > 6 else 3)
    row_height = 2.2 if columns < 4 else 1.5  # Inches.
    legend_height = 0.2 + 0.18 * ceil(len(series) / _LEGEND_COLUMNS)
    height = ceil(len(titles) / columns) * row_height + 0.45 + legend_height
    figure = Figure((WIDTH, height))
    axes = figure.add_axes((0.075, 0.3 / height, 0.915, 1 - (0.35 + legend_height) / height))
    row, column = np.divmod(np.arange(len(titles)), columns)
    left = column * _GAP_X
    bottom = -row * _GAP_Y

    def plot(xs: Any, ys: Any, **style: Any) -> None:
        """The same line in every panel, as one path with gaps."""
        shifted = np.broadcast_arrays(left[:, None] + xs, bottom[:, None] + ys)
        axes.plot(*(np.c_[v, np.full(len(v), np.nan)].ravel() for v in shifted), **style)

    for level, colour in ((0, "#59636e"), (0.5, "#e3e7eb"), (1, "#e3e7eb")):
        plot(np.array([0, 1]), level, color=colour, linewidth=0.8)
        for y in np.unique(bottom):
            axes.text(-0.04, y + level, f"{level:.0%}", ha="right", va="center", size=8)
    for place, text in ticks.items():
        side = "right" if place > 0.9 else "center"  # Clear of the next panel's first.
        plot(place, np.array([-0.04, 0]), color="#59636e", linewidth=0.8)
        for panel in range(len(titles) - columns, len(titles)):
            axes.text(left[panel] + place, bottom[panel] - 0.08, text, ha=side, va="top", size=8)
    for rates, style in series:
        plot(x, rates, **{"linewidth": 1.1, "markersize": 3} | style)
        in_panel, along = np.nonzero(np.isfinite(rates))
        shown = rates[in_panel, along]
        places = [f"{x_label}: {value:,}" for value in x_values] or [""] * len(x)
        names = [
            f"{titles[panel]}\n{style.get('label', '')}: {rate:.0%}\n{places[point]}".strip()
            for panel, point, rate in zip(in_panel.tolist(), along.tolist(), shown, strict=True)
        ]
        note_points(axes, left[in_panel] + x[along], bottom[in_panel] + shown, names)
    for title, x0, y0 in zip(titles, left, bottom, strict=True):
        axes.text(x0, y0 + 1.09, label(title, 110 // columns), weight="bold", size=8.5)
    axes.set(xlim=(-0.03, columns * _GAP_X - 0.05), ylim=(bottom[-1] - 0.25, 1.25))
    axes.set_axis_off()
    figure.legend(loc="upper center", ncols=min(len(series), _LEGEND_COLUMNS))
    figure.supxlabel(x_label, size=9, y=0.1 / height)
    figure.supylabel(y_label, size=9, x=0.005)
    return figure
