"""A matrix of coloured cells with a name on every row and column."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.transforms import offset_copy

from stylodist.report.style import WIDTH, Figure, label


def labelled_grid(
    cells: np.ndarray, rows: Sequence[str], columns: Sequence[str], scale: str, **colours: Any
) -> Any:
    """The axes, in a figure that fits the names. `colours` is for `imshow`, but for `format`."""
    rows, columns = [label(name) for name in rows], [label(name) for name in columns]
    count = max(len(rows), len(columns))
    font = min(9.0, 380 / count)
    left, bottom = (0.55 + 0.0095 * font * max(map(len, names)) for names in (rows, columns))
    cell = min(0.5, (WIDTH - left - 1.2) / count)
    width, height = cell * len(columns), cell * len(rows)
    whole = np.array([left + width + 1.2, bottom + max(height, 1) + 0.15])
    figure = Figure(tuple(whole))
    axes = figure.add_axes(tuple(np.divide([left, bottom, width, height], np.tile(whole, 2))))
    bar = figure.add_axes(
        tuple(np.divide([left + width + 0.15, bottom, 0.14, max(height, 1)], np.tile(whole, 2)))
    )
    ticks = colours.pop("format", None)
    figure.colorbar(
        axes.imshow(cells, interpolation="none", **colours), bar, format=ticks, label=scale
    )
    # Plain text, since a tick for each name would take most of a short job's time.
    axes.set(xticks=[], yticks=[])
    below = offset_copy(axes.get_xaxis_transform(), figure, 0, -3, "points")
    beside = offset_copy(axes.get_yaxis_transform(), figure, -3, 0, "points")
    style: Any = {"size": font, "ha": "right", "va": "center", "rotation_mode": "anchor"}
    for place, name in enumerate(columns):
        axes.text(place, 0, name, rotation=90, transform=below, **style)
    for place, name in enumerate(rows):
        axes.text(0, place, name, transform=beside, **style)
    axes.xaxis.labelpad, axes.yaxis.labelpad = 72 * (bottom - 0.35), 72 * (left - 0.35)
    return axes
