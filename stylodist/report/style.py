"""One look for all figures."""

import io
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import matplotlib
import numpy as np
from matplotlib.figure import Figure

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
}


@contextmanager
def styled() -> Iterator[None]:
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield


def as_svg(draw: Callable[[], Figure]) -> bytes:
    data = io.BytesIO()
    with styled():
        draw().savefig(data, format="svg", metadata={"Date": None, "Creator": None})
    return data.getvalue()


def label(name: str, most: int = 28) -> str:
    """A name short enough to draw, keeping both of its ends."""
    name = "".join(c if c.isprintable() else " " for c in name)
    return name if len(name) <= most else f"{name[: most - 9]}…{name[-8:]}"


def spaced(count: int, most: int) -> Sequence[int]:
    """The places of at most `most` evenly spaced ticks among `count`."""
    return np.arange(0, count, -(-count // most)).tolist()
