"""The rows of a matrix, from a corpus or from a table of frequencies."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from stylodist.audit.findings import Finding
from stylodist.block import Block
from stylodist.corpus import rows as corpus_rows
from stylodist.corpus import sheets
from stylodist.corpus.decoding import read_bytes
from stylodist.corpus.labels import author_and_work
from stylodist.corpus.opening import is_sheet, open_corpus
from stylodist.corpus.table import Table, is_stylo_table, read_table, table_of
from stylodist.corpus.text import Corpus
from stylodist.counting.families import Family
from stylodist.counting.fragments import Fragments, cut
from stylodist.counting.vocabulary import UNRANKED, FeatureSpace, Fitted, ranks_in
from stylodist.engine import reading
from stylodist.engine.arrays import Blocks, ranges_of
from stylodist.engine.auditing import audit
from stylodist.engine.graph import Node, task
from stylodist.engine.runner import Runner
from stylodist.errors import StylodistError, listing
from stylodist.locations import public
from stylodist.studies.recipe import Recipe, texts_table


@dataclass(frozen=True)
class Source:
    rows: pd.DataFrame  # label, text, author, group and, for a corpus, start and words.
    fitted: Fitted | None  # None if its features are another source's.
    block: Callable[[range, int], Node]  # From rows and a number of features.
    findings: list[Finding]
    texts: pd.DataFrame | None = None

    def blocks(self, width: int, dense_width: int) -> Blocks:
        return {rows: self.block(rows, width) for rows in ranges_of(len(self.rows), dense_width)}


def open_source(given: Any, pattern: str | None) -> Corpus | Table:
    """A table holds texts if it has a corpus's columns, and otherwise frequencies."""
    if isinstance(given, pd.DataFrame):
        if not _holds_texts(lambda: sheets.tidy(given.head(50), "", corpus_rows.COLUMNS)):
            return table_of(given, "the table")
    elif hasattr(given, "columns"):
        return table_of(given.compute(), "the table")
    elif not isinstance(given, Mapping) and _is_frequency_file(given):
        return read_table(given)
    return open_corpus(given, pattern, need_authors=False)


def _is_frequency_file(path: Path) -> bool:
    if not is_sheet(path) or ".jsonl" in path.suffixes:
        return is_stylo_table(path)
    return not _holds_texts(
        lambda: sheets.read_sheet(read_bytes(path), public(path), corpus_rows.COLUMNS)
    )


def _holds_texts(read: Callable[[], pd.DataFrame]) -> bool:
    try:
        return corpus_rows.holds_texts(read())
    except sheets.MissingColumnsError:
        return False


def from_corpus(
    runner: Runner,
    corpus: Corpus,
    recipe: Recipe,
    length: int | None,
    unit: float,
    vocabulary: pa.Array | None = None,
) -> Source:
    texts, settings = corpus.texts, recipe.settings
    tokenised = reading.tokenise_corpus(runner, texts, recipe.tokenizer, settings.quiet)
    sizes = tokenised.sizes
    groups, found = audit(runner, corpus, tokenised)
    if sizes.max() < (length or 1):
        raise StylodistError(
            f"no text has {length or 1:,} words: the longest, {texts[sizes.argmax()].id},"
            f" has {sizes.max():,}."
        )
    if vocabulary is None:
        counted, fitted = reading.fit_features(runner, tokenised, recipe.family, recipe.selection)
    else:
        counted, fitted = reading.apply_features(tokenised, recipe.family, vocabulary), None
    fragments = (
        cut(sizes, length, settings.overlap)
        if length
        else Fragments.whole(sizes, np.flatnonzero(sizes))
    )
    about = texts_table(corpus, tokenised, groups)
    rows = about.loc[fragments.texts, ["text", "author", "group"]].reset_index(drop=True)
    number = "#" + (rows.groupby("text").cumcount() + 1).astype("str") if length else ""
    rows.insert(0, "label", rows.text + number)
    rows = rows.assign(start=fragments.starts, words=fragments.stops - fragments.starts)
    if short := list(about.text[(sizes > 0) & (sizes < (length or 1))]):
        message = f"Left out, being shorter than {length:,} words: {listing(short, 10)}."
        found.append(Finding("short-text", message))
    return Source(
        rows, fitted, lambda r, width: counted.block(fragments, r, width, unit), found, about
    )


def units_of(table: Table, stated: str | None) -> str:
    if stated:
        return stated
    if table.values.sum(axis=1, dtype=np.float64).max() <= 1.001:
        return "proportions"
    sample = table.values[:: 1 + len(table.values) // 50]
    whole = (sample == sample.round()).all() and (table.values == table.values.round()).all()
    return "counts" if whole else "percent"


def from_table(
    table: Table, recipe: Recipe, units: str, unit: float, vocabulary: pa.Array | None = None
) -> Source:
    """Its columns are taken in their own order, which should be that of their ranks."""
    values, found, fitted = table.values, [], None
    # A heading names its family, as in words:the. R stylo's do not.
    names = [name.partition(":")[2] for name in table.features]
    if not all(name.startswith(("words:", "chars:")) for name in table.features):
        names = table.features
    tokens = pa.array(names, pa.large_string())
    if vocabulary is None:
        space = FeatureSpace(
            tokens, values.sum(axis=0, dtype=np.float64), np.count_nonzero(values, 0)
        )
        places, fitted = recipe.selection.apply(space, len(values), phrases=True)
    else:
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
    return Source(rows, fitted, block, found)


def check_family(table: Table, family: Family) -> None:
    """Texts that are set against a table must be counted as the table was."""
    for heading in table.features:
        unit, colon, name = heading.partition(":")
        unit, name = (
            (unit, name) if colon and unit in ("words", "chars") else (family.unit, heading)
        )
        size = len(name) if unit == "chars" else len(name.split(" "))
        if unit != family.unit or not family.shortest <= size <= family.longest:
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
