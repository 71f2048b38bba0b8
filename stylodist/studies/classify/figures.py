"""The figures of the report."""

from collections.abc import Callable, Sequence
from math import ceil
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.patches import Circle

from stylodist.report.grid import labelled_grid
from stylodist.report.marks import fragment_key, note_cells, note_palette
from stylodist.report.points import Palette
from stylodist.report.style import COLOURS, WIDTH, Figure, label, laid_out, look

# As many as stay legible at the page's width.
AUTHOR_PANELS = 12
PANELS_ACROSS = 4
CONFUSION_CLASSES = 60
NUMBERED_CLASSES = 15
SCATTERED_POINTS = 3000
SWARM_BINS = 60  # On each side of zero.
GREY = COLOURS[-1]


def lengths(texts: pd.DataFrame) -> Figure:
    """Histograms of the texts' words and characters."""
    figure, both = laid_out(2.6, 1, 2)
    for axes, column in zip(both, ("words", "characters"), strict=True):
        longest = texts[column].quantile(0.9, interpolation="higher")
        axes.hist(texts[column][texts[column] <= longest], bins=30, color=COLOURS[0])
        axes.set(xlabel=column.title(), ylabel="Texts")
    return figure


def roc(curves: pd.DataFrame) -> Figure:
    figure, axes = laid_out(4.6)
    by_cell = curves.groupby(["features", "model"], sort=False)
    for number, ((features, model), curve) in enumerate(by_cell):
        style = look(number) | {"markevery": 5, "label": f"{label(features, 44)}, {model}"}
        axes.plot(np.r_[0, curve.false_positive], np.r_[0, curve.true_positive], **style)
    axes.plot([0, 1], [0, 1], ":", color=GREY, label="chance")
    axes.set(xlabel="False positives", ylabel="True positives", xlim=(0, 1), ylim=(0, 1.01))
    axes.legend(loc="lower right")
    return figure


def estimates(predictions: pd.DataFrame, column: str) -> Figure:
    """Each row's estimate against its true number."""
    figure, axes = laid_out(5.5)
    drawn = predictions.iloc[:: ceil(len(predictions) / SCATTERED_POINTS)]
    size = 5 if len(drawn) < 300 else 2.5
    axes.plot(drawn.actual, drawn.predicted, "o", color=COLOURS[0], alpha=0.6, ms=size, mew=0)
    ends = [drawn.actual.min(), drawn.actual.max()]
    axes.plot(ends, ends, ":", color=GREY)
    axes.set(xlabel=f"True {label(column)}", ylabel=f"Estimated {label(column)}")
    axes.ticklabel_format(useOffset=False)
    axes.grid()
    return figure


def confusion(counts: pd.DataFrame) -> Figure:
    """The confusion matrix of the largest classes, shaded by the share of each row."""
    totals = counts.groupby("author").texts.sum()
    names = totals.nlargest(CONFUSION_CLASSES).index.sort_values()
    shown = counts[counts.author.isin(names)]
    table = shown.pivot_table("texts", "author", "predicted", "sum", fill_value=0)
    cells = table.reindex(index=names, columns=names, fill_value=0).to_numpy()
    shares = cells / totals[names].to_numpy()[:, None]
    axes = labelled_grid(shares, names, names, "Share of the row", cmap="Blues", vmin=0, vmax=1)
    if len(names) <= NUMBERED_CLASSES:
        for row, column in np.argwhere(cells):
            colour = "white" if shares[row, column] > 0.6 else "black"
            axes.text(column, row, cells[row, column], ha="center", va="center", c=colour, size=8)
    return axes.figure


def beeswarm(values: pd.DataFrame, towards: str) -> Figure:
    """A row of SHAP values for each feature, coloured by how much of it each text has."""
    by_feature = values.groupby("feature", sort=False)
    figure, axes = laid_out(1.0 + 0.24 * by_feature.ngroups)
    widest = values.shap.abs().max() or 1.0
    heights = []
    shades = []
    for row, (_, dots) in enumerate(by_feature):
        # Dots with like values spread out sideways, in turn above and below the line.
        turns = dots.groupby((dots.shap / widest * SWARM_BINS).round()).cumcount().to_numpy()
        step = min(0.08, 0.8 / (turns.max() + 1))
        heights += list(row + (turns + 1) // 2 * (-1.0) ** turns * step)
        low, high = dots.value.quantile([0.05, 0.95])
        shades += list((dots.value - low) / ((high - low) or (dots.value.max() - low) or 1))
    swarm = axes.scatter(values.shap, heights, s=7, c=shades, cmap="coolwarm", vmin=0, vmax=1, lw=0)
    swarm.set_rasterized(True)
    axes.axvline(0, color=GREY, linewidth=0.7)
    names = [label(name.replace(" ", "␣"), 34) for name in values.feature.unique()]
    axes.set_yticks(range(len(names)), names)
    axes.set_xlabel(f"SHAP value: the push towards {label(towards, 40)}")
    axes.set_ylim(len(names) - 0.4, -0.6)
    figure.colorbar(swarm, ticks=[0, 1], aspect=40).set_ticklabels(["little of it", "much of it"])
    return figure


def learning(curve: pd.DataFrame, is_regression: bool) -> Figure:
    """The scores against the number of training texts."""
    figure, axes = laid_out(3.2)
    means = curve.groupby("share").mean(numeric_only=True).dropna(axis=1, how="all")
    names = {
        "auc": "AUC, test",
        "accuracy": "accuracy, test",
        "training_accuracy": "accuracy, training",
        "mae": "mean absolute error, test",
    }
    for number, column in enumerate(column for column in names if column in means):
        axes.plot(means.texts, means[column], label=names[column], clip_on=False, **look(number))
    highest = 1.1 * means.mae.max() if is_regression else 1
    axes.set(xlabel="Training texts", ylim=(0, highest or 1), xlim=(0, None))
    axes.grid(axis="y")
    axes.legend(loc="lower right")
    return figure


def epochs(losses: pd.DataFrame) -> Figure:
    figure, axes = laid_out(2.8)
    for side, colour in zip(("training", "validation"), COLOURS, strict=False):
        axes.plot(losses.epoch, losses[side], color=colour, label=side)
    axes.set(xlabel="Epoch", ylabel="Cross-entropy", ylim=(0, 2.5 * losses.training.iloc[0]))
    axes.legend()
    return figure


def maps(points: pd.DataFrame, column: str) -> Figure:
    """Rows as points, coloured by author or by what was predicted."""
    values = points.author if column == "author" else points.actual.astype("str")
    names = pd.Series(map(fragment_key, points.text, points.start))
    palette = Palette(values, column, names, points.text)
    panels = points.panel.unique()
    across = min(len(panels), 2)
    down = ceil(len(panels) / across)
    height = palette.height + (3.8 * down if across > 1 else 6)
    figure, grid = laid_out(height, down, across, squeeze=False)
    layout: Any = figure.get_layout_engine()
    layout.set(rect=(0, 0, 1, 1 - palette.height / height))
    for axes, panel in zip(grid.flat, panels, strict=False):
        shown = (points.panel == panel).to_numpy()
        palette.plot(axes, points.x.to_numpy(), points.y.to_numpy(), 4.5, shown)
        for number, key in enumerate(palette.keys):
            _ring(axes, points[shown & (values == key)], look(number)["color"])
        axes.set(title=panel.capitalize() if across > 1 else "", xticks=[], yticks=[])
        axes.set_aspect("equal", "datalim")
    palette.legend(figure)
    return figure


def word_classes(table: pd.DataFrame) -> Figure:
    def draw(axes: Any, rows: pd.DataFrame) -> None:
        axes.bar(rows.tags, rows.share, yerr=rows.sd, color=COLOURS[0], error_kw={"linewidth": 0.8})
        axes.tick_params("x", rotation=90, labelsize=7)

    return _by_author(table.sort_values("tags"), draw, 1.9, sharey=True)[0]


def transitions(table: pd.DataFrame) -> Figure:
    def draw(axes: Any, rows: pd.DataFrame) -> Any:
        cells = rows.pivot_table("share", "first", "second")
        axes.set_xticks(range(len(cells.columns)), cells.columns, rotation=90, size=6.5)
        axes.set_yticks(range(len(cells)), cells.index, size=6.5)
        followers = [f"then {tag}" for tag in cells.columns]
        note_cells(axes, cells.to_numpy(), list(cells.index), followers, "Share of the pairs")
        return axes.imshow(cells, vmin=0, vmax=table.share.max(), interpolation="none")

    pairs = table.tags.str.split(" ", expand=True)
    figure, images = _by_author(table.assign(first=pairs[0], second=pairs[1]), draw, 2.35)
    figure.colorbar(images[0], ax=figure.axes, shrink=0.7, label="Share of the pairs")
    return figure


def _ring(axes: Any, points: pd.DataFrame, colour: str) -> None:
    """A cross at the points' centre, and a circle whose radius is their sd in the plane."""
    if len(points) > 1:
        centre = points.x.mean(), points.y.mean()
        radius = (points.x.std(ddof=0) + points.y.std(ddof=0)) / 2
        note_palette(axes.add_patch(Circle(centre, radius, fill=False, color=colour, lw=1.3)))
        note_palette(*axes.plot(*centre, "+", color=colour, ms=11, mew=1.6, zorder=4))


def _by_author(
    table: pd.DataFrame, draw: Callable[[Any, pd.DataFrame], Any], height: float, **options: Any
) -> tuple[Figure, Sequence[Any]]:
    """A figure with a panel for each of the first authors, and what `draw` returned for each."""
    authors = sorted(table.author.unique())[:AUTHOR_PANELS]
    across = min(len(authors), PANELS_ACROSS)
    down = ceil(len(authors) / across)
    panel_height = min(height * PANELS_ACROSS / across, WIDTH / 3)
    figure, grid = laid_out(panel_height * down, down, across, squeeze=False, **options)
    for axes in grid.flat[len(authors) :]:
        axes.remove()
    drawn = []
    for axes, author in zip(grid.flat, authors, strict=False):
        axes.set_title(label(author, 22))
        drawn.append(draw(axes, table[table.author == author]))
    return figure, drawn
