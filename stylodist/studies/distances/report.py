"""The report of a distance matrix."""

from collections.abc import Mapping
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.patches import Patch

from stylodist.report.grid import labelled_grid
from stylodist.report.page import Report, Section, Table
from stylodist.report.style import COLOURS, WIDTH, Figure, label

SHOWN = 15


def compose(tables: Mapping[str, pd.DataFrame]) -> Report:
    (about,), nearest, rows = tables["about"].itertuples(), tables["nearest"], tables["labels"]
    columns = tables.get("other_labels", rows)
    works = rows[rows.author != ""].groupby("author").group.nunique()
    testable = nearest[nearest.author.isin(works.index[works > 1])]
    if about.square and len(works) > 1 and len(testable):
        wrong = testable[testable.author != testable.nearest_author]
        lead = (
            f"For {len(testable) - len(wrong):,} of the {len(testable):,} rows whose author has"
            " another work here, the nearest row in another work is by the same author."
        )
        listed = wrong if len(wrong) else nearest
        legend = "Rows whose nearest is by someone else" if len(wrong) else "Each row's nearest"
    else:
        lead = "Something is always nearest, so the nearest text need not be by the same author."
        listed, legend = nearest, "Each text's nearest" + " in the first input" * (not about.square)
    shown = listed.head(SHOWN).itertuples()
    sampled = len(tables["picture"]) < len(rows) * len(columns)
    sections = [
        Section(
            "The matrix",
            "Darker is nearer." + " Evenly spaced rows and columns are drawn." * sampled,
            figure="matrix",
            draw=partial(matrix, tables["picture"], about.square),
        )
    ]
    if (parts := tables.get("contributions")) is not None:
        pair = f"{parts.text.iloc[0]} and {parts.other_text.iloc[0]}"
        text = f"The features that add most to the distance of {parts.contribution.sum():.4g}."
        draw = partial(contributions, parts.head(30))
        sections.insert(0, Section(f"What parts {pair}", text, figure="contributions", draw=draw))
    return Report(
        title="Distances between texts",
        subject=f"{about.measure} on {about.mfw:,} features.",
        headline=f"A matrix of {len(rows):,} × {len(columns):,} distances.",
        lead=[
            lead,
            "This is one setting. A sweep shows which settings work, and how often they err.",
        ],
        table=Table(
            ("Text", "Nearest", "Distance"),
            [(r.text, r.nearest, f"{r.distance:.4g}") for r in shown],
        ),
        legend=legend + f" (the first {SHOWN})" * (len(listed) > SHOWN) + ". nearest.csv has all.",
        findings=list(tables["findings"].message),
        sections=sections,
    )


def matrix(picture: pd.DataFrame, square: bool) -> Figure:
    rows, columns = picture.row.unique(), picture.column.unique()
    cells = picture.distance.to_numpy().reshape(len(rows), len(columns))
    if square:  # The zeros of the diagonal would take up the whole scale.
        cells = np.where(np.eye(len(rows), dtype=bool), np.nan, cells)
    return labelled_grid(cells, list(rows), list(columns), "Distance", cmap="viridis").figure


def contributions(parts: pd.DataFrame) -> Figure:
    height = 1.1 + 0.2 * len(parts)
    figure = Figure((WIDTH, height))
    axes = figure.add_axes((0.2, 0.5 / height, 0.77, 1 - 0.95 / height))
    second = (parts.other_frequency > parts.frequency).to_numpy(int)
    axes.barh(range(len(parts)), parts.contribution, color=np.array(COLOURS)[second])
    axes.set_yticks(
        range(len(parts)), [label(name.replace(" ", "␣"), 20) for name in parts.feature]
    )
    axes.set(xlabel="Contribution to the distance", ylim=(len(parts) - 0.4, -0.6))
    names = parts.text.iloc[0], parts.other_text.iloc[0]
    keys = [
        Patch(color=c, label=f"Commoner in {label(n, 40)}")
        for c, n in zip(COLOURS, names, strict=False)
    ]
    figure.legend(handles=keys, loc="upper center", ncols=2)
    return figure
