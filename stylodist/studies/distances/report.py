"""The report of a distance matrix."""

from collections.abc import Mapping
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.patches import Patch

from stylodist.errors import listing
from stylodist.report.findings import notes_of
from stylodist.report.grid import labelled_grid
from stylodist.report.page import Report, Section, Table
from stylodist.report.style import COLOURS, WIDTH, Figure, label

SHOWN = 15  # Rows of the report's table.
DRAWN_FEATURES = 30


def compose(tables: Mapping[str, pd.DataFrame]) -> Report:
    (about,) = tables["about"].itertuples()
    rows = tables["labels"]
    columns = tables.get("other_labels", rows)
    lead, listed, legend = _nearest_summary(tables["nearest"], rows, about.square)
    if len(listed) > SHOWN:
        legend += f" (the first {SHOWN})"
    headline = f"A matrix of {len(rows):,} × {len(columns):,} distances."
    if (copies := tables.get("copies")) is not None:
        headline += (
            f" The second input shares text with the first: {listing(copies.text.unique(), 3)}."
        )
        legend += ", among the works that it shares no text with"
    caption = "Darker is nearer."
    if len(tables["picture"]) < len(rows) * len(columns):
        caption += " Evenly spaced rows and columns are drawn."
    draw = partial(matrix, tables["picture"], about.square)
    sections = [Section("The matrix", caption, figure="matrix", draw=draw)]
    if (parts := tables.get("contributions")) is not None:
        pair = f"{parts.text.iloc[0]} and {parts.other_text.iloc[0]}"
        text = f"The features that add most to the distance of {parts.contribution.sum():.4g}."
        draw = partial(contributions, parts.head(DRAWN_FEATURES))
        sections.insert(0, Section(f"What parts {pair}", text, figure="contributions", draw=draw))
    shown = listed.head(SHOWN).itertuples()
    return Report(
        title="Distances between texts",
        subject=f"{about.measure} on {about.mfw:,} features.",
        headline=headline,
        lead=[
            lead,
            "This is one setting. A sweep shows which settings work, and how often they err.",
        ],
        table=Table(
            ("Text", "Nearest", "Distance"),
            [(row.text, row.nearest, f"{row.distance:.4g}") for row in shown],
        ),
        legend=f"{legend}. nearest.csv has all.",
        findings=notes_of(tables["findings"]),
        sections=sections,
    )


def _nearest_summary(
    nearest: pd.DataFrame, rows: pd.DataFrame, square: bool
) -> tuple[str, pd.DataFrame, str]:
    """The first sentence, the rows of `nearest` that are worth showing, and their legend."""
    works = rows[rows.author != ""].groupby("author").group.nunique()
    testable = nearest[nearest.author.isin(works.index[works > 1])]
    if not square or len(works) < 2 or testable.empty:
        lead = "Something is always nearest, so the nearest text need not be by the same author."
        return lead, nearest, "Each text's nearest" + ("" if square else " in the first input")
    wrong = testable[testable.author != testable.nearest_author]
    lead = (
        f"For {len(testable) - len(wrong):,} of the {len(testable):,} rows whose author has"
        " another work here, the nearest row in another work is by the same author."
    )
    if len(wrong):
        return lead, wrong, "Rows whose nearest is by someone else"
    return lead, nearest, "Each row's nearest"


def matrix(picture: pd.DataFrame, square: bool) -> Figure:
    rows = picture.row.unique()
    columns = picture.column.unique()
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
