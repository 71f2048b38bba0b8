"""The matrix of distances, and the breakdown of one of them."""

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
from stylodist.engine.session import Session
from stylodist.engine.strips import pair_seconds
from stylodist.errors import StylodistError, unknown_name
from stylodist.measures.declaration import Measure, Pass
from stylodist.measures.matrix import shares, without_screen
from stylodist.studies.distances.digest import fill_and_digest
from stylodist.studies.distances.frequency_tables import check_families, from_table, units_of
from stylodist.studies.distances.settings import DistancesSettings
from stylodist.studies.inputs import by_convention, counting_of, own_measures
from stylodist.studies.job import LazyMatrix, Outcome
from stylodist.studies.matrices.plan import plan_matrix
from stylodist.studies.matrices.settings import DEFAULT_MFW
from stylodist.studies.matrices.sources import Source, from_corpus, open_source
from stylodist.studies.plan import Plan
from stylodist.studies.tables import findings_table, vocabulary_findings, wordlist_table


class Inputs(NamedTuple):
    sides: list[Corpus | Table]
    counting: Counting
    measures: dict[str, str]

    def hashes(self) -> dict[str, str]:
        others = {f"(other) {k}": v for side in self.sides[1:] for k, v in side.hashes().items()}
        return self.sides[0].hashes() | others | self.counting.hashes() | self.measures


def open_inputs(settings: DistancesSettings) -> Inputs:
    sides = [
        open_source(side, settings) for side in (settings.input, settings.other) if side is not None
    ]
    counting, tables = (
        counting_of(settings, settings.features),
        [side for side in sides if isinstance(side, Table)],
    )
    if settings.length and tables:
        raise StylodistError("length: a table of frequencies cannot be cut into fragments.")
    if settings.weighting == "tfidf" and tables:
        raise StylodistError("weighting: a table is taken as it stands. Give the texts themselves.")
    if 0 < len(tables) < len(sides):
        check_families(tables[0], counting.families)
    return Inputs(sides, counting, own_measures([settings.measure]))


def run(session: Session, settings: DistancesSettings, inputs: Inputs) -> Outcome | Plan:
    counting, first = inputs.counting, inputs.sides[0]
    measure = by_convention(settings, settings.measure)
    # A table in percent gives distances in percent, as it would anywhere else.
    units = [isinstance(side, Table) and units_of(side, settings.units) for side in inputs.sides]
    unit = 100.0 if units[0] == "percent" else counting.unit

    def source(side: int, vocabulary: Vocabulary | None) -> Source:
        given = inputs.sides[side]
        if isinstance(given, Table):
            return from_table(given, counting, str(units[side]), unit, vocabulary)
        return from_corpus(
            session, given, counting, settings.length, settings.overlap, unit, vocabulary
        )

    gpu = choose_gpu(session, settings.device, [without_screen(measure)])
    sources = [source(0, None)]
    fitted = sources[0].fitted
    assert fitted
    size = len(fitted.space.tokens)
    asked = settings.mfw or (size if isinstance(first, Table) else DEFAULT_MFW)
    mfw = size if measure.whole_vocabulary else min(asked, size)
    if len(inputs.sides) == 2:
        sources.append(source(1, sources[0].vocabulary.top(mfw)))
    if len(sources[0].rows) < 2 and (len(sources) == 1 or measure.preparation.uses_columns):
        raise StylodistError(
            f"the first input gives one row, and {measure.name} needs two or more here."
            " Put the corpus first and the single text second."
        )
    sides = [each.blocks(mfw, 1 if measure.whole_vocabulary else mfw) for each in sources]
    columns = column_statistics(sides[0], measure, mfw, for_others=len(sides) == 2)
    tiled = distance_matrix(session, sides, columns, measure, mfw, np.dtype(settings.dtype), gpu)
    counted = (settings.length or 10**9) * sum(family.per_word for family in counting.families)
    seconds = pair_seconds(Pass((measure,), (mfw,), mfw), counted)
    entries = min(counted, mfw, 10_000 if measure.whole_vocabulary else mfw)
    plan = plan_matrix(tiled, settings.length, entries, seconds, settings.as_csv, session.threads)
    plan.check(session, settings.out)
    if settings.dry_run:
        return plan

    wordlist = wordlist_table(fitted.space, mfw)
    explain = partial(_explain, session, sources, columns, measure, wordlist.word)
    found = [
        *vocabulary_findings(settings, counting.families, fitted, settings.mfw),
        *(f for s in sources for f in s.findings),
    ]
    about = {"measure": measure.name, "mfw": mfw, "square": len(sources) == 1}
    tables = {
        "about": pd.DataFrame([about]),
        "wordlist": wordlist,
        "findings": findings_table(found),
    }
    for prefix, each in zip(("", "other_"), sources, strict=False):
        tables[f"{prefix}labels"] = each.rows
        tables |= {f"{prefix}texts": each.texts} if each.texts is not None else {}
    if settings.explain:
        tables["contributions"] = explain(*settings.explain)
    fill = partial(fill_and_digest, tiled, [each.rows for each in sources])
    labels = [list(each.rows.label) for each in sources]
    matrix = LazyMatrix("distances", labels[0], labels[-1], tiled, fill, explain)
    return Outcome(settings.model_copy(update={"mfw": asked}), tables, matrix=matrix)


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
    x, y = (_frequencies(row, len(words)) for row in rows)
    table = pd.DataFrame({"feature": words, "contribution": contributions})
    table = table.assign(frequency=x, other_frequency=y, text=one, other_text=other)
    return table.sort_values("contribution", ascending=False, kind="stable", ignore_index=True)


def _row(label: str, sources: Sequence[Source], width: int) -> Node:
    for source in sources:
        for row in np.flatnonzero(source.rows.label == label).tolist():
            return source.block(range(row, row + 1), width)
    labels: Any = [name for source in sources for name in source.rows.label]
    raise StylodistError(f"explain: {unknown_name('text', label, labels)}")


def _frequencies(block: Block, width: int) -> np.ndarray:
    return block.dense(block.frequencies(), width)[0]
