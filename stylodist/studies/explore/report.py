"""The words of the report."""

from collections.abc import Mapping
from functools import partial

import pandas as pd

from stylodist.report.numbers import percent
from stylodist.report.page import Report, Section, Table
from stylodist.report.points import Palette
from stylodist.report.style import PUBLISHED
from stylodist.studies.distances.report import matrix
from stylodist.studies.explore import figures

SHOWN = 15


def compose(tables: Mapping[str, pd.DataFrame]) -> Report:
    (about,), points = tables["about"].itertuples(), tables["coordinates"]
    palette, support = Palette(points.colour, about.colour), tables["consensus"].support.dropna()
    works = points[points.author != ""].groupby("author").group.nunique()
    testable = points[points.author.isin(works.index[works > 1])]
    strays = testable[testable.nearest.map(points.set_index("label").author) != testable.author]
    headline = f"{len(support):,} groupings hold in at least {about.strength:.0%} of the trees."
    if judged := len(works) > 1 and len(testable):
        headline = (
            f"{len(testable) - len(strays):,} of the {len(testable):,} texts whose author has"
            " another work here lie nearest to that author."
        )
    listed = strays if judged and len(strays) else points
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
            "The distances, in the order of the clustering. Darker is nearer."
            + " Evenly spaced texts are drawn." * (len(tables["picture"]) < len(points) ** 2),
            partial(matrix, tables["picture"], True),
        ),
    }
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
            [(r.label, r.nearest) for r in listed.head(SHOWN).itertuples()],
        ),
        legend=("Each text's nearest" if listed is points else "Those nearest to someone else")
        + f" (the first {SHOWN})" * (len(listed) > SHOWN)
        + ". coordinates.csv has all.",
        findings=list(tables["findings"].message),
        sections=[
            Section(heading, text, None, name, draw)
            for name, (heading, text, draw) in drawings.items()
        ],
        formats=PUBLISHED,
    )
