"""The matrix of distances, and the breakdown of one of them."""

import warnings
from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from stylodist.block import Block
from stylodist.corpus.table import Table
from stylodist.corpus.text import Corpus
from stylodist.counting.scheme import Counting
from stylodist.engine.arrays import column_statistics, distance_matrix
from stylodist.engine.devices import choose_gpu
from stylodist.engine.features import Vocabulary
from stylodist.engine.graph import Node, task
from stylodist.engine.preparing import Prepared
from stylodist.engine.session import Session
from stylodist.engine.strips import pair_seconds
from stylodist.errors import StylodistError, unknown_name
from stylodist.measures.declaration import Measure, Pass
from stylodist.measures.matrix import shares, without_screen
from stylodist.studies.distances.copies import find_copies
from stylodist.studies.distances.digest import fill_and_digest
from stylodist.studies.distances.frequency_tables import check_families, from_table, units_of
from stylodist.studies.distances.settings import DistancesSettings
from stylodist.studies.inputs import PERCENT, by_convention, counting_of, own_measures
from stylodist.studies.job import LazyMatrix, Outcome
from stylodist.studies.matrices.plan import plan_matrix
from stylodist.studies.matrices.settings import DEFAULT_MFW
from stylodist.studies.matrices.sources import Source, from_corpus, limited, open_source
from stylodist.studies.tables import findings_table, vocabulary_findings, wordlist_table

ROW_ENTRIES = 10_000  # About the most distinct words in a text, for measures that use them all.
WHOLE_TEXT = 10**9  # Words. More than any MFW, so that a whole text's row counts as dense.


class Inputs(NamedTuple):
    sides: list[Corpus | Table]  # The rows and, if they are other texts, the columns.
    counting: Counting
    measures: dict[str, str]

    def hashes(self) -> dict[str, str]:
        hashes = self.sides[0].hashes()
        for side in self.sides[1:]:
            hashes |= {f"(other) {name}": value for name, value in side.hashes().items()}
        return hashes | self.counting.hashes() | self.measures


def open_inputs(settings: DistancesSettings) -> Inputs:
    given = [side for side in (settings.input, settings.other) if side is not None]
    sides = [open_source(side, settings) for side in given]
    counting = counting_of(settings, settings.features)
    tables = [side for side in sides if isinstance(side, Table)]
    if settings.length and tables:
        raise StylodistError("length: a table of frequencies cannot be cut into fragments.")
    if settings.weighting == "tfidf" and tables:
        raise StylodistError("weighting: a table is taken as it stands. Give the texts themselves.")
    if 0 < len(tables) < len(sides):
        check_families(tables[0], counting.families)
    return Inputs(sides, counting, own_measures([settings.measure]))


def run(session: Session, settings: DistancesSettings, inputs: Inputs) -> Outcome:
    measure = by_convention(settings, settings.measure)
    gpu = choose_gpu(session, settings.device, [without_screen(measure)])
    sources, mfw = _sources(session, settings, inputs, measure)
    if len(sources[0].rows) < 2 and (len(sources) == 1 or measure.preparation.uses_columns):
        raise StylodistError(
            f"the first input gives one row, and {measure.name} needs two or more here."
            " Put the corpus first and the single text second."
        )
    sides = [source.blocks(mfw, 1 if measure.whole_vocabulary else mfw) for source in sources]
    columns = column_statistics(sides[0], measure, mfw, for_others=len(sides) == 2)
    tiled = distance_matrix(session, sides, columns, measure, mfw, np.dtype(settings.dtype), gpu)
    per_word = sum(family.per_word for family in inputs.counting.families)
    occurrences = (settings.length or WHOLE_TEXT) * per_word
    plan_matrix(
        tiled,
        length=settings.length,
        row_entries=min(occurrences, mfw, ROW_ENTRIES if measure.whole_vocabulary else mfw),
        cell_seconds=pair_seconds(Pass((measure,), (mfw,), mfw), occurrences),
        as_csv=settings.as_csv,
        threads=session.threads,
    ).approve(session)

    ranking = sources[0].fitted
    assert ranking
    wordlist = wordlist_table(ranking.space, mfw)
    copies = find_copies(sources)
    findings = [
        *copies.findings(),
        *vocabulary_findings(settings, inputs.counting.families, ranking, settings.mfw),
        *(finding for source in sources for finding in source.findings),
    ]
    about = {"measure": measure.name, "mfw": mfw, "square": len(sources) == 1}
    tables = {
        "about": pd.DataFrame([about]),
        "wordlist": wordlist,
        "findings": findings_table(findings),
    }
    for prefix, source in zip(("", "other_"), sources, strict=False):
        tables[f"{prefix}labels"] = source.rows
        if source.texts is not None:
            tables[f"{prefix}texts"] = source.texts
    if len(copies.pairs):
        tables["copies"] = copies.pairs
    explain = partial(_explain, session, sources, columns, measure, wordlist.word)
    if settings.explain:
        tables["contributions"] = explain(*settings.explain)
    fill = partial(fill_and_digest, tiled, [source.rows for source in sources], copies.by_column)
    labels = [list(source.rows.label) for source in sources]
    matrix = LazyMatrix("distances", labels[0], labels[-1], tiled, fill, explain)
    asked = _asked_mfw(settings, inputs, sources[0])
    return Outcome(settings.model_copy(update={"mfw": asked}), tables, matrix=matrix)


def _sources(
    session: Session, settings: DistancesSettings, inputs: Inputs, measure: Measure
) -> tuple[list[Source], int]:
    """Each input's rows, with the first's vocabulary; and how many of its features are used."""
    counting = inputs.counting
    first = inputs.sides[0]
    if isinstance(first, Corpus) and not measure.whole_vocabulary:
        counting = limited(counting, settings.mfw or DEFAULT_MFW)
    if settings.units and not any(isinstance(side, Table) for side in inputs.sides):
        warnings.warn("units has no effect: it is for a table of frequencies.", stacklevel=2)
    units = [isinstance(side, Table) and units_of(side, settings.units) for side in inputs.sides]
    # A table in percent gives distances in percent, as it would anywhere else.
    unit = PERCENT if units[0] == "percent" else counting.unit

    def source(side: int, known: Vocabulary | None = None, like: Prepared | None = None) -> Source:
        given = inputs.sides[side]
        if isinstance(given, Table):
            return from_table(given, counting, str(units[side]), unit, known)
        return from_corpus(
            session, given, counting, settings.length, settings.overlap, unit, known, like
        )

    rows = source(0)
    mfw = len(rows.vocabulary.tokens)
    if not measure.whole_vocabulary:
        mfw = min(mfw, _asked_mfw(settings, inputs, rows))
    if len(inputs.sides) == 1:
        return [rows], mfw
    return [rows, source(1, rows.vocabulary.top(mfw), rows.prepared)], mfw


def _asked_mfw(settings: DistancesSettings, inputs: Inputs, rows: Source) -> int:
    is_table = isinstance(inputs.sides[0], Table)
    return settings.mfw or (len(rows.vocabulary.tokens) if is_table else DEFAULT_MFW)


def _explain(
    session: Session,
    sources: Sequence[Source],
    columns: Node,
    measure: Measure,
    words: pd.Series,
    one: str,
    other: str,
) -> pd.DataFrame:
    """A row for each feature, the weightiest first. The contributions sum to the distance."""
    blocks = [_row(one, sources, len(words)), _row(other, sources[::-1], len(words))]
    parts = task(shares, blocks, columns, measure=measure, mfw=len(words))
    with session:
        contributions, *rows = session.gather(parts, *blocks)
    frequency, other_frequency = (_frequencies(row, len(words)) for row in rows)
    table = pd.DataFrame({"feature": words, "contribution": contributions})
    table = table.assign(
        frequency=frequency, other_frequency=other_frequency, text=one, other_text=other
    )
    return table.sort_values("contribution", ascending=False, kind="stable", ignore_index=True)


def _row(label: str, sources: Sequence[Source], width: int) -> Node:
    for source in sources:
        for row in np.flatnonzero(source.rows.label == label).tolist():
            return source.block(range(row, row + 1), width)
    labels: Any = [name for source in sources for name in source.rows.label]
    raise StylodistError(f"explain: {unknown_name('text', label, labels)}")


def _frequencies(block: Block, width: int) -> np.ndarray:
    return block.dense(block.frequencies(), width)[0]
