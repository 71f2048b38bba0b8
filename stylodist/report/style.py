"""One look for all figures."""

import io
import sys
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any

import matplotlib
import matplotlib.figure
import numpy as np

from stylodist.report.marks import Note, marks_of
from stylodist.report.page import MARKS

WIDTH = 9.6  # Inches.
# Okabe and Ito's colours, which stay apart under colour blindness.
COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#777777")
MARKERS = "os^Dv<PX>"
_STYLE: Any = {
    "font.size": 9,
    "font.sans-serif": ["DejaVu Sans", "Arial"],
    "axes.titlesize": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "grid.color": "#e3e7eb",
    "legend.frameon": False,
    "lines.markersize": 4,
    "text.parse_math": False,  # A $ in a name is a $.
    "svg.fonttype": "none",  # The viewer's fonts draw the text, in whatever script.
    "svg.hashsalt": "stylodist",
    "pdf.fonttype": 42,  # Journals refuse Type 3 fonts.
}
_SAVING: Any = {
    "svg": {"metadata": {"Date": None, "Creator": None}},
    "pdf": {"metadata": {"CreationDate": None}},
    "png": {"pil_kwargs": {"compress_level": 2}},
}
DOTS, PIXELS = 200, 6e7  # 300 to the inch, once the figure is as wide as a printed page.
PUBLISHED = ("svg", "png", "pdf")


class Figure(matplotlib.figure.Figure):
    """One that shows itself in a notebook, where pyplot may never have been imported."""

    @cached_property
    def notes(self) -> list[Note]:
        """What its points, boxes and cells stand for."""
        return []

    @cached_property
    def serial_numbers(self) -> Iterator[int]:
        """For the ids of its parts, which must differ."""
        return iter(range(sys.maxsize))

    def _repr_svg_(self) -> str:
        return as_images(lambda: self, ["svg"])["svg"].decode()


@contextmanager
def styled() -> Iterator[None]:
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield


def as_images(draw: Callable[[], Figure], formats: Sequence[str]) -> dict[str, bytes]:
    """Without dates, so that the same job gives the same files. With SVG come its marks."""
    images = {}
    with styled():
        figure = draw()
        for kind in formats:
            dots = min(DOTS, (PIXELS / np.prod(figure.get_size_inches())) ** 0.5)
            dots = min(dots, 30_000 / figure.get_figheight()) if kind == "png" else 150
            figure.savefig(data := io.BytesIO(), format=kind, dpi=dots, **_SAVING[kind])
            images[kind] = data.getvalue()
            if kind == "svg":
                images[MARKS] = marks_of(figure)
            figure.set_layout_engine("none")  # It is laid out now, which is slow to repeat.
    return images


def look(number: int) -> dict[str, Any]:
    """Colours and markers turn at different rates, which gives 63 pairs."""
    return {"color": COLOURS[number % len(COLOURS)], "marker": MARKERS[number % len(MARKERS)]}


def laid_out(height: float, rows: int = 1, columns: int = 1, **options: Any) -> tuple[Figure, Any]:
    """A figure of the page's width, whose axes make room for their labels."""
    figure = Figure((WIDTH, height), layout="constrained")
    return figure, figure.subplots(rows, columns, **options)


def label(name: str, most: int = 28) -> str:
    """A name short enough to draw, keeping both of its ends."""
    name = "".join(c if c.isprintable() else " " for c in name)
    return name if len(name) <= most else f"{name[: most - 9]}…{name[-8:]}"


def spaced(count: int, most: int) -> Sequence[int]:
    """The places of at most `most` evenly spaced ticks among `count`."""
    return np.arange(0, count, -(-count // most)).tolist()
