"""A matrix of coloured cells with a name on every row and column."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.transforms import offset_copy

from stylodist.report.marks import note_cells
from stylodist.report.style import WIDTH, Figure, label

# Sizes in inches.
LARGEST_CELL = 0.5
BAR_ROOM = 1.2  # To the right of the cells, for the colour bar and its labels.
TITLE_ROOM = 0.55  # Beyond the names, for an axis's title.
LETTER_WIDTH = 0.0095  # Of a wide letter, for each point of its font.
POINTS_PER_INCH = 72


def labelled_grid(
    cells: np.ndarray, rows: Sequence[str], columns: Sequence[str], scale: str, **colours: Any
) -> Any:
    """The axes, in a figure that fits the names. `colours` is for `imshow`, but for `format`."""
    full_names = (rows, columns)
    rows = [label(name) for name in rows]
    columns = [label(name) for name in columns]
    count = max(len(rows), len(columns))
    font = min(9.0, 380 / count)  # Points, so that neighbouring names do not touch.
    left = TITLE_ROOM + LETTER_WIDTH * font * max(map(len, rows))
    bottom = TITLE_ROOM + LETTER_WIDTH * font * max(map(len, columns))
    cell = min(LARGEST_CELL, (WIDTH - left - BAR_ROOM) / count)
    width = cell * len(columns)
    height = cell * len(rows)
    bar_height = max(height, 1)
    size = (left + width + BAR_ROOM, bottom + bar_height + 0.15)
    figure = Figure(size)

    def axes_at(*inches: float) -> Any:
        return figure.add_axes(tuple(np.divide(inches, np.tile(size, 2))))

    axes = axes_at(left, bottom, width, height)
    bar = axes_at(left + width + 0.15, bottom, 0.14, bar_height)
    tick_format = colours.pop("format", None)
    image = axes.imshow(cells, interpolation="none", **colours)
    note_cells(axes, cells, *full_names, scale)
    figure.colorbar(image, bar, format=tick_format, label=scale)
    # Plain text, since a tick for each name would take most of a short job's time.
    axes.set(xticks=[], yticks=[])
    below = offset_copy(axes.get_xaxis_transform(), figure, 0, -3, "points")
    beside = offset_copy(axes.get_yaxis_transform(), figure, -3, 0, "points")
    style: Any = {"size": font, "ha": "right", "va": "center", "rotation_mode": "anchor"}
    for place, name in enumerate(columns):
        axes.text(place, 0, name, rotation=90, transform=below, **style)
    for place, name in enumerate(rows):
        axes.text(0, place, name, transform=beside, **style)
    axes.xaxis.labelpad = POINTS_PER_INCH * (bottom - 0.35)
    axes.yaxis.labelpad = POINTS_PER_INCH * (left - 0.35)
    return axes
