"""What lies where in a figure, so that its page can name it, recolour it and show its passage.

A figure stays an image, in which no text can act as markup. Its marks go beside it as data.
Jobs import this module before they draw, so it does not load Matplotlib.
"""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

MOST_MARKS = 20_000  # In one note. More could not be told apart with a pointer.
DIGITS = 4  # Of a place, as a share of the figure: a tenth of a pixel.


@dataclass(frozen=True)
class Note:
    shape: str  # "points", "boxes" or "cells".
    axes: Any
    corners: np.ndarray  # A point is one row of x and y. A box, or a whole grid of cells, is two.
    about: dict[str, Any] = field(default_factory=dict)
    transform: Any = None  # Of the corners, if they are not the axes' data.


def note_points(axes: Any, x: Any, y: Any, names: Sequence[str], **about: Sequence[str]) -> None:
    """Name the points. Further lists say more of each:

    `keys` are those of its rows in the table `excerpts`, `passages` are passages themselves, and
    `texts` are the texts whose columns may recolour it.
    """
    _add(Note("points", axes, np.c_[x, y], _lists(names=names, **about)))


def note_boxes(
    axes: Any, x: Any, y: Any, names: Sequence[str], transform: Any = None, **about: Sequence[str]
) -> None:
    """Name the boxes. `x` and `y` are each a pair of edges. The rest is as for points."""
    left, right, bottom, top, _ = np.broadcast_arrays(*x, *y, np.zeros(len(names)))
    corners = np.c_[left, bottom, right, top].reshape(-1, 2)
    _add(Note("boxes", axes, corners, _lists(names=names, **about), transform))


def note_rows(
    axes: Any, rows: Any, names: Sequence[str], across: tuple[float, float], **about: Sequence[str]
) -> None:
    """Name rows of height 1. `across` is in widths of the axes, and may reach over the labels."""
    rows = np.asarray(rows)
    note_boxes(axes, across, (rows - 0.5, rows + 0.5), names, axes.get_yaxis_transform(), **about)


def note_cells(
    axes: Any, cells: np.ndarray, rows: Sequence[str], columns: Sequence[str], scale: str = ""
) -> None:
    """Name the cells that `imshow` drew by their row and column, and give their values."""
    values: list[float] = np.ma.filled(np.ma.asarray(cells, float), np.nan).ravel().tolist()
    shown = ["" if np.isnan(value) else f"{value:.3g}" for value in values]
    corners = np.array([[-0.5, -0.5], [len(columns) - 0.5, len(rows) - 0.5]])
    about = _lists(rows=rows, columns=columns, values=shown) | {"scale": scale}
    _add(Note("cells", axes, corners, about))


def note_palette(artist: Any) -> None:
    """Have the page hide this part of the figure when it draws the points in other colours."""
    artist.set_gid(f"palette-{next(artist.figure.serial_numbers)}")


def fragment_key(text: str, start: int) -> str:
    """The key of a fragment that has no name of its own."""
    return f"{text}, from word {start + 1:,}"


def marks_of(figure: Any) -> bytes:
    """The notes of a figure that has been drawn, as JSON. Places are shares from its top left."""
    noted = {note.axes for note in figure.notes}
    unnoted = [note for axes in figure.axes if axes not in noted for note in _evident(axes)]
    marks = []
    for note in (*figure.notes, *unnoted):
        to_figure = (note.transform or note.axes.transData) + figure.transFigure.inverted()
        places = to_figure.transform(note.corners) * [1, -1] + [0, 1]
        places = np.nan_to_num(places, nan=-1, posinf=-1, neginf=-1).round(DIGITS)
        marks.append({"shape": note.shape, "places": places.ravel().tolist(), **note.about})
    return json.dumps(marks).encode()


def _add(note: Note) -> None:
    if 0 < len(note.corners) <= MOST_MARKS:
        note.axes.figure.notes.append(note)


def _lists(**lists: Sequence[str]) -> dict[str, Any]:
    return {name: [str(each) for each in values] for name, values in lists.items()}


def _evident(axes: Any) -> Iterator[Note]:
    """Points that their figure did not name are named by their series, and by what the axes say."""
    from matplotlib.collections import PathCollection

    series = [
        (line.get_label(), line.get_xydata())
        for line in axes.lines
        if line.get_marker() not in ("None", "", " ", None)
        and line.get_transform() == axes.transData
    ]
    series += [
        (dots.get_label(), np.ma.filled(dots.get_offsets(), np.nan))
        for dots in axes.collections
        if isinstance(dots, PathCollection)
    ]
    if not axes.axison or not 0 < sum(len(points) for _, points in series) <= MOST_MARKS // 10:
        return
    ticks = [_named_ticks(axis) for axis in (axes.yaxis, axes.xaxis)]
    for label, points in series:
        points = points[np.isfinite(points).all(axis=1)]
        title = "" if label.startswith("_") else label
        names = []
        for x, y in points.tolist():
            readings = _reading(axes.yaxis, ticks[0], y), _reading(axes.xaxis, ticks[1], x)
            names.append("\n".join(filter(None, (title, *readings))))
        yield Note("points", axes, points, {"names": names})


def _named_ticks(axis: Any) -> dict[float, str] | None:
    """The labels by their places, if the figure chose them. Then the places may mean nothing."""
    from matplotlib.ticker import FixedLocator

    if not isinstance(axis.get_major_locator(), FixedLocator):
        return None
    places = axis.get_majorticklocs()
    return dict(zip(places, axis.get_major_formatter().format_ticks(places), strict=True))


def _reading(axis: Any, ticks: dict[float, str] | None, value: float) -> str:
    if ticks is not None:
        shown = ticks.get(value, "")
    elif whole := getattr(axis.get_major_formatter(), "xmax", None):  # It is in percent.
        shown = f"{value / whole:.1%}"
    else:
        shown = f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
    title = " ".join(axis.get_label_text().split())
    return f"{title}: {shown}" if title and shown else shown
