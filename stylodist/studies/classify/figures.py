"""The figures of the report."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.patches import Circle

from stylodist.report.grid import labelled_grid
from stylodist.report.points import Palette
from stylodist.report.style import COLOURS, WIDTH, Figure, label, laid_out, look

AUTHORS = 12  # With a panel of their own.


def lengths(texts: pd.DataFrame) -> Figure:
    figure, both = laid_out(2.6, 1, 2)
    for axes, column in zip(both, ("words", "characters"), strict=True):
        top = texts[column].quantile(0.9, "higher")
        axes.hist(texts[column][texts[column] <= top], 30, color=COLOURS[0])
        axes.set(xlabel=column.title(), ylabel="Texts")
    return figure


def roc(curves: pd.DataFrame) -> Figure:
    figure, axes = laid_out(4.6)
    for number, (name, own) in enumerate(curves.groupby(["features", "model"], sort=False)):
        style = look(number) | {"markevery": 5, "label": f"{label(name[0], 44)}, {name[1]}"}
        axes.plot(np.r_[0, own.false_positive], np.r_[0, own.true_positive], **style)
    axes.plot([0, 1], [0, 1], ":", color=COLOURS[-1], label="chance")
    axes.set(xlabel="False positives", ylabel="True positives", xlim=(0, 1), ylim=(0, 1.01))
    axes.legend(loc="lower right")
    return figure


def confusion(counts: pd.DataFrame) -> Figure:
    names = counts.groupby("author").texts.sum().nlargest(60).index.sort_values()
    table = counts.pivot_table("texts", "author", "predicted", "sum", 0)
    cells = table.reindex(index=names, columns=names, fill_value=0).to_numpy()
    shares = cells / table.sum(axis=1)[names].to_numpy()[:, None]
    axes = labelled_grid(shares, names, names, "Share of the row", cmap="Blues", vmin=0, vmax=1)
    for row, column in np.argwhere(cells) if len(names) <= 15 else ():
        colour = "white" if shares[row, column] > 0.6 else "black"
        axes.text(column, row, cells[row, column], ha="center", va="center", color=colour, size=8)
    return axes.figure


def beeswarm(values: pd.DataFrame, towards: str) -> Figure:
    features = values.groupby("feature", sort=False)
    figure, axes = laid_out(1.0 + 0.24 * features.ngroups)
    reach, y, shades = values.shap.abs().max() or 1.0, [], []
    for row, (_, own) in enumerate(features):
        # Points with like values spread out sideways, in turn above and below the line.
        order = own.groupby((own.shap / reach * 60).round()).cumcount().to_numpy()
        y += list(row + (order + 1) // 2 * (-1.0) ** order * min(0.08, 0.8 / (order.max() + 1)))
        low, high = own.value.quantile([0.05, 0.95])
        shades += list((own.value - low) / ((high - low) or (own.value.max() - low) or 1))
    dots = axes.scatter(values.shap, y, 7, shades, cmap="coolwarm", vmin=0, vmax=1, lw=0)
    dots.set_rasterized(True)
    axes.axvline(0, color=COLOURS[-1], linewidth=0.7)
    names = [label(name.replace(" ", "␣"), 34) for name in values.feature.unique()]
    axes.set_yticks(range(len(names)), names)
    axes.set(xlabel=f"SHAP value: the push towards {label(towards)}", ylim=(len(names) - 0.4, -0.6))
    figure.colorbar(dots, ticks=[0, 1], aspect=40).set_ticklabels(["little of it", "much of it"])
    return figure


def learning(curve: pd.DataFrame) -> Figure:
    figure, axes = laid_out(3.2)
    means = curve.groupby("share").mean(numeric_only=True)
    lines = {
        "auc": "AUC, test",
        "accuracy": "accuracy, test",
        "training_accuracy": "accuracy, training",
    }
    for number, (column, name) in enumerate(lines.items()):
        axes.plot(means.texts, means[column], label=name, clip_on=False, **look(number))
    axes.set(xlabel="Training texts", ylim=(0, 1), xlim=(0, None))
    axes.grid(axis="y")
    axes.legend(loc="lower right")
    return figure


def epochs(history: pd.DataFrame) -> Figure:
    figure, axes = laid_out(2.8)
    for side, colour in zip(("training", "validation"), COLOURS, strict=False):
        axes.plot(history.epoch, history[side], color=colour, label=side)
    axes.set(xlabel="Epoch", ylabel="Cross-entropy", ylim=(0, 2.5 * history.training.iloc[0]))
    axes.legend()
    return figure


def maps(points: pd.DataFrame) -> Figure:
    """A circle is centred on an author's points, and its radius is their sd in the plane."""
    panels, palette = points.panel.unique(), Palette(points.author, "author")
    rows, columns = -(-len(panels) // 2), min(len(panels), 2)
    height = palette.height + (3.8 * rows if columns > 1 else 6)
    figure, grid = laid_out(height, rows, columns, squeeze=False)
    figure.get_layout_engine().set(rect=(0, 0, 1, 1 - palette.height / height))  # type: ignore[union-attr,call-arg]
    for axes, panel in zip(grid.flat, panels, strict=False):
        own = points.panel == panel
        palette.plot(axes, points.x.to_numpy(), points.y.to_numpy(), 4.5, own.to_numpy())
        for author, cloud in points[own].groupby("author"):
            if len(cloud) < 2 or not palette.keys:
                continue
            centre, colour = (
                (cloud.x.mean(), cloud.y.mean()),
                look(palette.keys.index(author))["color"],
            )
            radius = cloud[["x", "y"]].std(ddof=0).mean()
            axes.add_patch(Circle(centre, radius, fill=False, color=colour, linewidth=1.3))
            axes.plot(*centre, "+", color=colour, ms=11, mew=1.6, zorder=4)
        axes.set(title=panel.capitalize() * (columns > 1), xticks=[], yticks=[])
        axes.set_aspect("equal", "datalim")
    palette.legend(figure)
    return figure


def word_classes(table: pd.DataFrame) -> Figure:
    def draw(axes: Any, own: pd.DataFrame) -> None:
        axes.bar(own.tags, own.share, yerr=own.sd, color=COLOURS[0], error_kw={"linewidth": 0.8})
        axes.tick_params("x", rotation=90, labelsize=7)

    return _by_author(table.sort_values("tags"), draw, 1.9, sharey=True)[0]


def transitions(table: pd.DataFrame) -> Figure:
    pairs = table.tags.str.split(" ", expand=True)

    def draw(axes: Any, own: pd.DataFrame) -> Any:
        cells = own.pivot_table("share", "first", "second")
        axes.set_xticks(range(len(cells.columns)), cells.columns, rotation=90, size=6.5)
        axes.set_yticks(range(len(cells)), cells.index, size=6.5)
        return axes.imshow(cells, vmin=0, vmax=table.share.max(), interpolation="none")

    figure, drawn = _by_author(table.assign(first=pairs[0], second=pairs[1]), draw, 2.35)
    figure.colorbar(drawn[0], ax=figure.axes, shrink=0.7, label="Share of the pairs")
    return figure


def _by_author(
    table: pd.DataFrame, draw: Any, height: float, **options: Any
) -> tuple[Figure, Sequence[Any]]:
    authors = sorted(table.author.unique())[:AUTHORS]
    columns = min(len(authors), 4)
    rows = -(-len(authors) // columns)
    figure, grid = laid_out(
        min(height * 4 / columns, WIDTH / 3) * rows, rows, columns, squeeze=False, **options
    )
    for axes in grid.flat[len(authors) :]:
        axes.remove()
    for axes, author in zip(grid.flat, authors, strict=False):
        axes.set_title(label(author, 22))
    return figure, [
        draw(axes, table[table.author == a]) for axes, a in zip(grid.flat, authors, strict=False)
    ]
