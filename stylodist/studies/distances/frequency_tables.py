"""The rows of a matrix, from a table of frequencies."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa

from stylodist.audit.findings import Finding
from stylodist.block import Block
from stylodist.corpus.labels import author_and_work
from stylodist.corpus.table import Table
from stylodist.counting.notation import Family, counts, split_heading
from stylodist.counting.scheme import Counting
from stylodist.counting.vocabulary import UNRANKED, FeatureSpace, ranks_in
from stylodist.engine.features import Vocabulary
from stylodist.engine.graph import Node, task
from stylodist.errors import StylodistError, listing
from stylodist.studies.matrices.sources import Source

ROUNDING = 0.001  # By which a row of proportions, saved with few digits, may exceed 1.
SAMPLED_ROWS = 50  # They rule out counts at once in most tables.


def units_of(table: Table, stated: str | None) -> str:
    if stated:
        return stated
    if table.values.sum(axis=1, dtype=np.float64).max() <= 1 + ROUNDING:
        return "proportions"
    sample = table.values[:: 1 + len(table.values) // SAMPLED_ROWS]
    whole = (sample == sample.round()).all() and (table.values == table.values.round()).all()
    return "counts" if whole else "percent"


def from_table(
    table: Table, counting: Counting, units: str, unit: float, known: Vocabulary | None = None
) -> Source:
    """Its columns are taken in their own order, which should be that of their ranks."""
    values = table.values
    found = []
    fitted = None
    # A heading names its family, as in words:the. R stylo's do not.
    heads, names = zip(*map(split_heading, table.features), strict=True)
    bare = len(set(heads)) == 1 == len(counting.families)
    tokens = pa.array(names if bare else table.features, pa.large_string())
    if known is None:
        space = FeatureSpace(
            tokens, values.sum(axis=0, dtype=np.float64), np.count_nonzero(values, 0)
        )
        places, fitted = counting.selection.apply(space, len(values), phrases=True)
        known = Vocabulary(fitted.space.tokens)
    else:
        vocabulary = known.tokens
        places = ranks_in(vocabulary, tokens)
        if absent := vocabulary.filter(places == UNRANKED).to_pylist():
            raise StylodistError(
                f"{table.name} lacks {len(absent):,} of the first input's {len(vocabulary):,}"
                f" features ({listing(absent)}), and a missing column is not a frequency of 0."
                " Give the texts themselves, or a smaller --mfw."
            )
    if table.ignored:
        message = f"Not read as frequencies in {table.name}: {listing(table.ignored)}."
        found.append(Finding("skipped", message))
    totals = np.full(len(values), 100.0 if units == "percent" else 1.0)
    if units == "counts":
        totals = values.sum(axis=1, dtype=np.float64)
        message = f"{table.name} holds counts, so each row was divided by its own sum."
        found.append(Finding("table-units", message))

    def block(rows: range, width: int) -> Node:
        part = slice(rows.start, rows.stop)
        return task(
            _table_block,
            values=values[part],
            totals=totals[part],
            places=places[:width],
            first=rows.start,
            unit=unit,
        )

    works = pd.Series(table.texts, dtype="str").str.replace(r"#\d+$", "", regex=True)
    rows = pd.DataFrame({"label": table.texts, "text": works})
    rows = rows.assign(
        author=[author_and_work(work)[0] for work in works], group=works.factorize()[0]
    )
    return Source(rows, fitted, known, block, found)


def check_families(table: Table, families: Sequence[Family]) -> None:
    """Texts that are set against a table must be counted as the table was."""
    if any(family.unit == "skeleton" for family in families):
        raise StylodistError(
            f"features: {table.name} does not say which words its skeleton kept. Give the texts"
            " that it was made from."
        )
    for heading in table.features:
        headed = len(families) == 1 or split_heading(heading)[0]
        if not (headed and any(counts(family, heading) for family in families)):
            raise StylodistError(
                f"{table.name} has the feature '{heading}'. Give the --features that the table"
                " was made with, so that the texts are counted in the same way."
            )


def _table_block(
    values: np.ndarray, totals: np.ndarray, places: np.ndarray, first: int, unit: float
) -> Block:
    leading = np.array_equal(places, np.arange(len(places)))
    chosen = values[:, : len(places)] if leading else values[:, places]
    return Block.from_dense(first, np.ascontiguousarray(chosen), totals, unit)
