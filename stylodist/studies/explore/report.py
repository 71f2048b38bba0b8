"""The words of the report."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import pandas as pd

from stylodist.report.findings import notes_of
from stylodist.report.numbers import percent
from stylodist.report.page import Report, Section, Table
from stylodist.report.points import Palette
from stylodist.report.style import PUBLISHED
from stylodist.studies.distances.report import matrix
from stylodist.studies.explore import figures

LISTED = 15  # Texts, in the opening table.


def compose(tables: Mapping[str, pd.DataFrame]) -> Report:
    about: Any = next(tables["about"].itertuples())
    points = tables["coordinates"]
    works = points[points.author != ""].groupby("author").group.nunique()
    testable = points[points.author.isin(works.index[works > 1])]
    strays = testable[testable.nearest.map(points.set_index("label").author) != testable.author]
    listed = points
    legend = "Each text's nearest"
    if len(works) > 1 and len(testable):
        headline = (
            f"{len(testable) - len(strays):,} of the {len(testable):,} texts whose author has"
            " another work here lie nearest to that author."
        )
        if len(strays):
            listed = strays
            legend = "Those nearest to someone else"
    else:
        groupings = tables["consensus"].support.count()
        headline = f"{groupings:,} groupings hold in at least {about.strength:.0%} of the trees."
    if len(listed) > LISTED:
        legend += f" (the first {LISTED})"
    return Report(
        title="How the texts group",
        subject=f"{len(points):,} texts or fragments; {about.measure}, {about.linkage} linkage.",
        headline=headline,
        lead=[
            "Texts group by genre, period and edition as well as by author, and every text joins"
            " some cluster. For a verdict with an error rate, use attribute."
        ],
        table=Table(
            ("Text", "Nearest in another work"),
            list(zip(listed.label[:LISTED], listed.nearest[:LISTED], strict=True)),
        ),
        legend=f"{legend}. coordinates.csv has all.",
        findings=notes_of(tables["findings"]),
        sections=_sections(tables, about),
        formats=PUBLISHED,
    )


def _sections(tables: Mapping[str, pd.DataFrame], about: Any) -> list[Section]:
    points = tables["coordinates"]
    palette = Palette(points.colour, about.colour, points.label, points.text)
    spaced = " Evenly spaced texts are drawn." if len(tables["picture"]) < len(points) ** 2 else ""
    pca = {
        f"pc{n}": f"PC{n} ({percent(getattr(about, f'pc{n}_share'))} of the variance)"
        for n in (1, 2)
    }
    mds = {"mds1": "First dimension", "mds2": "Second dimension"}
    span = f"{about.trees} MFW values from {about.lowest_mfw:,} to {about.mfw:,}"
    drawings = {
        "dendrogram": (
            "Dendrogram",
            f"One tree, at {about.mfw:,} MFW. Texts that join further right are more alike.",
            partial(figures.tree, tables["tree"], palette),
        ),
        "consensus": (
            "Consensus tree",
            f"The groupings that hold across {span}, each with the share of the trees that have it."
            " The trees share most of their words, so this is not a probability.",
            partial(figures.tree, tables["consensus"], palette),
        ),
        "network": (
            "Consensus network",
            f"Each text is tied to its three nearest at each of {span}. Thicker ties held oftener."
            " edges.csv and nodes.csv open in Gephi.",
            partial(figures.network, points, tables["edges"], palette),
        ),
        "mds": (
            "Map of the distances",
            "Classical multidimensional scaling. Two dimensions keep only part of each distance."
            " Names are drawn where there is room; coordinates.csv has all.",
            partial(figures.scatter, points, palette, mds),
        ),
        "pca": (
            "Principal components",
            "The two directions in which the frequencies vary most.",
            partial(figures.scatter, points, palette, pca),
        ),
        "loadings": (
            "What the components are made of",
            "A feature pulls the texts that use it towards its own side of the map above.",
            partial(figures.loadings, tables["loadings"], pca),
        ),
        "heat-map": (
            "Heat map",
            f"The distances, in the order of the clustering. Darker is nearer.{spaced}",
            partial(matrix, tables["picture"], True),
        ),
    }
    return [
        Section(heading, text, figure=name, draw=draw)
        for name, (heading, text, draw) in drawings.items()
    ]
