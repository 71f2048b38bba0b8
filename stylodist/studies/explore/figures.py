"""The figures of the report."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

from stylodist.report.points import Palette, name_points, plane
from stylodist.report.style import COLOURS, WIDTH, Figure, label

LINE = "#59636e"
SHADES = 20  # Of the ties.


def tree(nodes: pd.DataFrame, palette: Palette) -> Figure:
    """To the merges' heights or, for a consensus, in even steps with each branch's support."""
    parents, leaves = nodes.parent.to_numpy(), len(palette.values)
    sizes, steps = np.r_[np.ones(leaves), np.zeros(len(nodes) - leaves)], np.zeros(len(nodes))
    for node, parent in enumerate(parents[:-1]):
        sizes[parent] += sizes[node]
        steps[parent] = max(steps[parent], steps[node] + 1)
    y, filled = np.zeros(len(nodes)), sizes.copy()
    for node in range(len(nodes) - 2, -1, -1):  # Each child takes the last free rows of its parent.
        filled[parents[node]] -= sizes[node]
        y[node] = y[parents[node]] + filled[parents[node]]
    low, high = np.full(len(nodes), np.inf), np.full(len(nodes), -np.inf)
    for node, parent in enumerate(parents):
        y[node] = y[node] if node < leaves else (low[node] + high[node]) / 2
        if parent >= 0:
            low[parent], high[parent] = min(low[parent], y[node]), max(high[parent], y[node])
    x = nodes.height.to_numpy() if "height" in nodes else steps

    font = 8.5 if leaves <= 100 else 6.0
    names = [label(name, 60) for name in nodes.label[:leaves]]
    widest = max(
        text_to_path.get_text_width_height_descent(name, FontProperties(size=font), False)[0]
        for name in sorted(names, key=len)[-20:]
    )
    body, right = max(leaves * font * 1.15 / 72, 0.28 * min(leaves, 12)), 0.3 + widest * 1.1 / 72
    figure = Figure((WIDTH, height := body + palette.height + 0.6))
    axes = figure.add_axes((0.03, 0.55 / height, 0.97 - right / WIDTH, body / height))
    across = np.stack([np.c_[x, y][:-1], np.c_[x[parents], y][:-1]], axis=1)
    down = np.stack([np.c_[x, low][leaves:], np.c_[x, high][leaves:]], axis=1)
    _segments(axes, np.concatenate([across, down]), color=LINE, linewidth=0.8)
    axes.set(xlim=((x.max() or 1) * 1.02, 0), ylim=(leaves - 0.3, -0.7), yticks=[])
    axes.spines["left"].set_visible(False)
    palette.plot(axes, x[:leaves], y[:leaves], font * 0.7)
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
    palette.plot(axes, x, y, 6 if len(x) < 300 else 3)
    axes.set(**dict(zip(("xlabel", "ylabel"), titles.values(), strict=True)))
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
    palette.plot(axes, x, y, 6 if len(x) < 300 else 3)
    axes.set_axis_off()
    name_points(axes, x, y, list(points.label))
    return figure


def loadings(table: pd.DataFrame, titles: dict[str, str]) -> Figure:
    figure, axes = plane(None, 5.5)
    far = table.loc[np.hypot(table.pc1, table.pc2).nlargest(60).index]
    rest = table.drop(far.index).iloc[:: 1 + len(table) // 2000]
    axes.plot(rest.pc1, rest.pc2, ".", color="#c5ccd3", ms=3)
    axes.plot(far.pc1, far.pc2, "o", color=COLOURS[0], ms=3)
    axes.set(xlabel=titles["pc1"], ylabel=titles["pc2"])
    names = [name.replace(" ", "␣") for name in far.feature]
    name_points(axes, far.pc1.to_numpy(), far.pc2.to_numpy(), names)
    return figure


def _segments(axes: Any, ends: np.ndarray, **style: Any) -> None:
    """As a few paths with gaps, which are far quicker to save than a path for each."""
    gapped = np.pad(ends, ((0, 0), (0, 1), (0, 0)), constant_values=np.nan)
    for start in range(0, len(gapped), 500):
        axes.plot(*gapped[start : start + 500].reshape(-1, 2).T, **style)
