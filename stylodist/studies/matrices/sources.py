"""The rows of a matrix, and how they come from a corpus."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd

from stylodist.audit.findings import Finding
from stylodist.corpus import rows as corpus_rows
from stylodist.corpus import sheets
from stylodist.corpus.decoding import read_bytes
from stylodist.corpus.opening import is_sheet
from stylodist.corpus.table import Table, is_stylo_table, read_table, table_of
from stylodist.corpus.text import Corpus
from stylodist.counting.scheme import Counting
from stylodist.counting.vocabulary import Ranking
from stylodist.engine.arrays import Blocks, ranges_of
from stylodist.engine.features import Vocabulary, apply_features
from stylodist.engine.graph import Node
from stylodist.engine.preparing import Prepared
from stylodist.engine.session import Session
from stylodist.locations import public
from stylodist.studies.corpora import corpus_of
from stylodist.studies.counting_settings import ReadingSettings
from stylodist.studies.layout import rows_of
from stylodist.studies.tables import texts_table


@dataclass(frozen=True)
class Source:
    rows: pd.DataFrame  # label, text, author, group and, for a corpus, start and words.
    fitted: Ranking | None  # None if its features are another source's.
    vocabulary: Vocabulary
    block: Callable[[range, int], Node]  # From rows and a number of features.
    findings: list[Finding]
    texts: pd.DataFrame | None = None  # This and the next are None for a table of frequencies.
    prepared: Prepared | None = None

    def blocks(self, width: int, dense_width: int) -> Blocks:
        return {rows: self.block(rows, width) for rows in ranges_of(len(self.rows), dense_width)}


def open_source(given: Any, settings: ReadingSettings) -> Corpus | Table:
    """A table holds texts if it has a corpus's columns, and otherwise frequencies."""
    if hasattr(given, "large_tables") and hasattr(given, "columns"):  # The result of `features`.
        return table_of(given.compute(), "the table")
    if settings.text_column is None:
        if isinstance(given, pd.DataFrame):
            if not _holds_texts(
                lambda: sheets.tidy(sheets.sample_of(given), "", sheets.COLUMNS[:1])
            ):
                return table_of(given, "the table")
        elif not isinstance(given, Mapping) and _is_frequency_file(given, settings.encoding):
            return read_table(given, settings.encoding)
    return corpus_of(settings, given, need_authors=False)


def _is_frequency_file(path: Path, encoding: str | None) -> bool:
    if not is_sheet(path) or ".jsonl" in path.suffixes:
        return is_stylo_table(path)
    return not _holds_texts(
        lambda: sheets.read_sheet(
            read_bytes(path), public(path), sheets.COLUMNS[:1], sample=True, encoding=encoding
        )
    )


def _holds_texts(read: Callable[[], pd.DataFrame]) -> bool:
    try:
        return corpus_rows.holds_texts(read())
    except sheets.MissingColumnsError:
        return False


def limited(counting: Counting, mfw: int) -> Counting:
    """The same counting, for a job that uses only the top `mfw` features."""
    return replace(counting, selection=replace(counting.selection, most=mfw))


def from_corpus(
    session: Session,
    corpus: Corpus,
    counting: Counting,
    length: int | None,
    overlap: float,
    unit: float,
    known: Vocabulary | None = None,
    like: Prepared | None = None,
) -> Source:
    """A row for each text or fragment.

    With `known`, the columns are those of another source, and `like` is its corpus if it has one.
    """
    prepared = session.prepare(corpus, counting, like)
    fragments, too_short = rows_of(corpus.texts, prepared.sizes, length, overlap)
    if known is None:
        features = prepared.features
    else:
        families = like.features.families if like else counting.families
        features = apply_features(prepared.tokenised, families, known)
    texts = texts_table(prepared)
    rows = texts.loc[fragments.texts, ["text", "author", "group"]].reset_index(drop=True)
    number = "#" + (rows.groupby("text").cumcount() + 1).astype("str") if length else ""
    rows.insert(0, "label", rows.text + number)
    return Source(
        rows=rows.assign(start=fragments.starts, words=fragments.stops - fragments.starts),
        fitted=prepared.ranking if known is None else None,
        vocabulary=features.vocabulary,
        block=lambda span, width: features.block(fragments, span, width, unit),
        findings=[*prepared.findings, *too_short],
        texts=texts,
        prepared=prepared,
    )
