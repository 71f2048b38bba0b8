"""The figures of the report."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

from stylodist.report.marks import note_points, note_rows
from stylodist.report.points import Palette, name_points, plane
from stylodist.report.style import COLOURS, WIDTH, Figure, label

LINE = "#59636e"
SHADES = 20  # Of the ties. Each is one path, which keeps the files small.
POINTS_PER_INCH = 72
# As many as stay legible.
LARGE_TYPE_LEAVES = 100
LARGE_POINTS = 300
NAMED_FEATURES = 60
OTHER_FEATURES = 2000
SEGMENTS_PER_PATH = 500


def tree(nodes: pd.DataFrame, palette: Palette) -> Figure:
    """To the merges' heights or, for a consensus, in even steps with each branch's support."""
    parents = nodes.parent.to_numpy()
    leaves = len(palette.values)
    y, lowest, highest = _rows_of_nodes(parents, leaves)
    x = nodes.height.to_numpy() if "height" in nodes else _steps_above_leaves(parents)
    font = 8.5 if leaves <= LARGE_TYPE_LEAVES else 6.0
    names = [label(name, 60) for name in nodes.label[:leaves]]
    widest_name = max(
        text_to_path.get_text_width_height_descent(name, FontProperties(size=font), ismath=False)[0]
        for name in sorted(names, key=len)[-20:]
    )
    names_width = 0.3 + 1.1 * widest_name / POINTS_PER_INCH
    body_height = max(1.15 * leaves * font / POINTS_PER_INCH, 0.28 * min(leaves, 12))
    height = body_height + palette.height + 0.6
    figure = Figure((WIDTH, height))
    axes = figure.add_axes((0.03, 0.55 / height, 0.97 - names_width / WIDTH, body_height / height))
    across = np.stack([np.c_[x, y][:-1], np.c_[x[parents], y][:-1]], axis=1)
    down = np.stack([np.c_[x, lowest][leaves:], np.c_[x, highest][leaves:]], axis=1)
    _segments(axes, np.concatenate([across, down]), color=LINE, linewidth=0.8)
    axes.set(xlim=((x.max() or 1) * 1.02, 0), ylim=(leaves - 0.3, -0.7), yticks=[])
    axes.spines["left"].set_visible(False)
    palette.plot(axes, x[:leaves], y[:leaves], font * 0.7)
    note_rows(axes, y[:leaves], palette.names, (1, 2), keys=palette.names)
    beside = axes.get_yaxis_transform()
    for name, row in zip(names, y, strict=False):
        axes.text(1.012, row, name, size=font, va="center", transform=beside)
    if "support" in nodes:
        axes.set_axis_off()
        for node in np.flatnonzero(nodes.support.notna()).tolist():
            share = f"{nodes.support[node]:.0%} "
            axes.text(x[node], y[node], share, size=font - 1.5, ha="right", va="bottom")
    else:
        axes.set_xlabel("Height at which clusters join")
    palette.legend(figure)
    return figure


def scatter(points: pd.DataFrame, palette: Palette, titles: dict[str, str]) -> Figure:
    figure, axes = plane(palette)
    x, y = (points[column].to_numpy() for column in titles)
    palette.plot(axes, x, y, 6 if len(x) < LARGE_POINTS else 3)
    across, up = titles.values()
    axes.set(xlabel=across, ylabel=up)
    name_points(axes, x, y, list(points.label))
    return figure


def network(points: pd.DataFrame, edges: pd.DataFrame, palette: Palette) -> Figure:
    figure, axes = plane(palette, 7.5)
    places = points.set_index("label")[["network_x", "network_y"]]
    lines = np.stack([places.loc[edges[end]].to_numpy() for end in ("Source", "Target")], axis=1)
    strength = np.ceil(SHADES * edges.Weight / edges.Weight.max()).to_numpy() / SHADES
    for level in np.unique(strength):
        style = {"linewidth": 0.1 + 2.2 * level, "alpha": 0.15 + 0.65 * level}
        _segments(axes, lines[strength == level], color="#8b96a1", **style)
    x, y = places.to_numpy().T
    palette.plot(axes, x, y, 6 if len(x) < LARGE_POINTS else 3)
    axes.set_axis_off()
    name_points(axes, x, y, list(points.label))
    return figure


def loadings(table: pd.DataFrame, titles: dict[str, str]) -> Figure:
    figure, axes = plane(None, 5.5)
    far = table.loc[np.hypot(table.pc1, table.pc2).nlargest(NAMED_FEATURES).index]
    rest = table.drop(far.index).iloc[:: 1 + len(table) // OTHER_FEATURES]
    axes.plot(rest.pc1, rest.pc2, ".", color="#c5ccd3", ms=3)
    axes.plot(far.pc1, far.pc2, "o", color=COLOURS[0], ms=3)
    axes.set(xlabel=titles["pc1"], ylabel=titles["pc2"])
    drawn = pd.concat([far, rest])
    note_points(axes, drawn.pc1, drawn.pc2, list(drawn.feature), keys=list(drawn.feature))
    names = [name.replace(" ", "␣") for name in far.feature]
    name_points(axes, far.pc1.to_numpy(), far.pc2.to_numpy(), names)
    return figure


def _rows_of_nodes(parents: np.ndarray, leaves: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each node's row in the figure, and the lowest and highest of its children's rows."""
    sizes = np.r_[np.ones(leaves), np.zeros(len(parents) - leaves)]
    for node, parent in enumerate(parents[:-1]):
        sizes[parent] += sizes[node]
    rows = np.zeros(len(parents))
    free = sizes.copy()
    for node in reversed(range(len(parents) - 1)):  # A child takes its parent's last free rows.
        free[parents[node]] -= sizes[node]
        rows[node] = rows[parents[node]] + free[parents[node]]
    lowest = np.full(len(parents), np.inf)
    highest = np.full(len(parents), -np.inf)
    for node, parent in enumerate(parents):
        if node >= leaves:
            rows[node] = (lowest[node] + highest[node]) / 2
        if parent >= 0:
            lowest[parent] = min(lowest[parent], rows[node])
            highest[parent] = max(highest[parent], rows[node])
    return rows, lowest, highest


def _steps_above_leaves(parents: np.ndarray) -> np.ndarray:
    steps = np.zeros(len(parents))
    for node, parent in enumerate(parents[:-1]):
        steps[parent] = max(steps[parent], steps[node] + 1)
    return steps


def _segments(axes: Any, ends: np.ndarray, **style: Any) -> None:
    """As a few paths with gaps, which are far quicker to save than a path for each."""
    gapped = np.pad(ends, ((0, 0), (0, 1), (0, 0)), constant_values=np.nan)
    for start in range(0, len(gapped), SEGMENTS_PER_PATH):
        axes.plot(*gapped[start : start + SEGMENTS_PER_PATH].reshape(-1, 2).T, **style)
