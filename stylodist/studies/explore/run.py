"""`explore`, from a corpus to its trees, network and maps."""

from collections.abc import Callable
from functools import partial
from math import ceil
from typing import NamedTuple

import numpy as np
import pandas as pd

from stylodist.block import Block
from stylodist.clustering import network, trees
from stylodist.clustering.maps import Components, principal_components
from stylodist.corpus.table import Table
from stylodist.corpus.text import Corpus
from stylodist.counting.scheme import Counting
from stylodist.engine.devices import choose_gpu
from stylodist.engine.graph import task
from stylodist.engine.preparing import Prepared
from stylodist.engine.session import Session
from stylodist.errors import StylodistError, unknown_name
from stylodist.learn.models.neighbours import distances_between
from stylodist.measures.catalogue import MEASURES
from stylodist.measures.cuda.device import Gpu
from stylodist.measures.declaration import Measure
from stylodist.measures.matrix import without_screen
from stylodist.studies.distances.frequency_tables import from_table, units_of
from stylodist.studies.excerpts import excerpts_table, located_sample, openings, uses_of
from stylodist.studies.explore.settings import ExploreSettings
from stylodist.studies.explore.tables import Clustered, newick_files, tables_of
from stylodist.studies.holding import column_named
from stylodist.studies.inputs import PERCENT, by_convention, counting_of, own_measures
from stylodist.studies.job import Outcome
from stylodist.studies.matrices.sources import Source, from_corpus, limited, open_source
from stylodist.studies.plan import Plan
from stylodist.studies.tables import findings_table, vocabulary_findings

LEAST_ROWS = 3
MOST_ROWS = 5000  # A larger tree cannot be read.
MOST_TREES = 200
STEPS = 5  # That a single MFW value stands for.
ROW_COLUMNS = ("author", "text", "group")  # That even a table of frequencies has.
MATRICES = 4  # Of distances, which a task holds at its peak; and of the features,
FEATURE_TABLES = 3
QUOTED_FEATURES = 60  # Those that the figure of the loadings names.
SECONDS_PER_PAIR = 3e-7  # For each tree.


class Inputs(NamedTuple):
    given: Corpus | Table
    counting: Counting
    measure: Measure
    colour: str  # The column's name, as the corpus spells it.

    def hashes(self) -> dict[str, str]:
        return self.given.hashes() | self.counting.hashes() | own_measures([self.measure])


def open_inputs(settings: ExploreSettings) -> Inputs:
    given = open_source(settings.corpus, settings)
    if isinstance(given, Table) and (settings.length or settings.weighting == "tfidf"):
        raise StylodistError("a table of frequencies cannot be cut into fragments, or weighted.")
    if len(settings.mfw) > MOST_TREES:
        raise StylodistError(f"mfw: a consensus takes up to {MOST_TREES} values.")
    colour = settings.colour.lower()
    if colour not in ROW_COLUMNS:
        if isinstance(given, Table):
            raise StylodistError(f"colour: {unknown_name('column', colour, ROW_COLUMNS)}")
        colour = column_named(given.texts, settings.colour, "colour")
    measure = settings.measure or MEASURES["burrows" if settings.preset else "cosine-delta"]
    return Inputs(given, counting_of(settings, settings.features), measure, colour)


def run(session: Session, settings: ExploreSettings, inputs: Inputs) -> Outcome:
    measure = by_convention(settings, inputs.measure)
    gpu = choose_gpu(session, settings.device, [without_screen(measure)])
    source = _source(session, settings, inputs)
    assert source.fitted
    rows = len(source.rows)
    _check_rows(rows, settings)
    vocabulary = source.fitted.space.tokens
    width = min(settings.mfw[-1], len(vocabulary))
    steps = settings.mfw
    if len(steps) == 1:
        steps = tuple(ceil(width * step / STEPS) for step in range(1, STEPS + 1))
    grid = [len(vocabulary)] if measure.whole_vocabulary else sorted({min(m, width) for m in steps})
    memory = 8 * rows * (MATRICES * rows + FEATURE_TABLES * width)
    Plan(
        fragments={settings.length or 0: rows},
        tasks=len(grid) + 1,
        task_memory=memory,
        result_memory=memory,
        disk=1e7,  # Nearly all of it is the figures.
        core_seconds=SECONDS_PER_PAIR * rows**2 * len(grid),
        threads=session.threads,
        remedy="Use a longer --length, less --overlap, or a smaller --mfw.",
    ).approve(session)

    block = source.block(range(rows), grid[-1])
    clusterings = [
        task(
            _cluster,
            block,
            measure=measure,
            mfw=mfw,
            linkage=settings.linkage,
            keep_distances=mfw == grid[-1],
            gpu=gpu,
            on_gpu=bool(gpu),
        )
        for mfw in grid
    ]
    pca = task(_components, block, width=width, scaled=settings.pca == "correlation")
    *clustered, components = session.gather(*clusterings, pca, stage="Clustering")

    about = {
        "measure": measure.name,
        "mfw": grid[-1],
        "lowest_mfw": grid[0],
        "trees": len(grid),
        "linkage": settings.linkage,
        "strength": settings.strength,
        "colour": inputs.colour,
        "pc1_share": components.shares[0],
        "pc2_share": components.shares[1],
    }
    loadings = pd.DataFrame(components.loadings, columns=["pc1", "pc2"])
    findings = vocabulary_findings(settings, inputs.counting.families, source.fitted, None)
    tables = {
        "about": pd.DataFrame([about]),
        **tables_of(source.rows, _colours(source, inputs), clustered, components, settings),
        "loadings": loadings.assign(feature=vocabulary[:width].to_pandas()),
        "findings": findings_table([*findings, *source.findings]),
    }
    if source.texts is not None:
        tables["texts"] = source.texts
    if source.prepared:
        tables["excerpts"] = _excerpts(source.prepared, source.rows, tables["loadings"])
    files: dict[str, Callable[[], bytes]] = {
        name: partial(str.encode, text) for name, text in newick_files(tables).items()
    }
    return Outcome(settings.model_copy(update={"measure": inputs.measure}), tables, files=files)


def _excerpts(prepared: Prepared, rows: pd.DataFrame, loadings: pd.DataFrame) -> pd.DataFrame:
    """Each row's opening, and uses of the features that pull hardest."""
    located = located_sample(prepared, list(rows["text"]))
    pull = np.hypot(loadings["pc1"], loadings["pc2"])
    features = loadings["feature"][pull.nlargest(QUOTED_FEATURES).index]
    words = list(features[~features.isin(rows["label"])])
    fragments = rows.rename(columns={"label": "key"})
    return excerpts_table([*openings(prepared, fragments, located), *uses_of(words, located)])


def _source(session: Session, settings: ExploreSettings, inputs: Inputs) -> Source:
    counting = inputs.counting
    if isinstance(inputs.given, Table):
        units = units_of(inputs.given, None)
        unit = PERCENT if units == "percent" else counting.unit
        return from_table(inputs.given, counting, units, unit)
    if not inputs.measure.whole_vocabulary:
        counting = limited(counting, settings.mfw[-1])
    length = settings.length
    return from_corpus(session, inputs.given, counting, length, settings.overlap, counting.unit)


def _check_rows(rows: int, settings: ExploreSettings) -> None:
    if LEAST_ROWS <= rows <= MOST_ROWS:
        return
    message = (
        f"a tree takes from {LEAST_ROWS} to {MOST_ROWS:,} texts or fragments, and there are"
        f" {rows:,}."
    )
    if rows > MOST_ROWS and settings.length:
        message += " Use a longer --length or less --overlap."
    raise StylodistError(message)


def _colours(source: Source, inputs: Inputs) -> pd.Series:
    """Each row's value in the column that colours the figures."""
    if inputs.colour in ROW_COLUMNS or isinstance(inputs.given, Table):
        return source.rows[inputs.colour].astype("str")
    values = {text.id: text.fields.get(inputs.colour, "") for text in inputs.given.texts}
    return source.rows["text"].map(values).astype("str")


def _cluster(
    block: Block, measure: Measure, mfw: int, linkage: str, keep_distances: bool, gpu: Gpu | None
) -> Clustered:
    distances = distances_between([block], measure, mfw, np.float64, gpu)
    merges = trees.cluster(distances, linkage)
    return Clustered(merges, network.nearest_rows(distances), distances if keep_distances else None)


def _components(block: Block, width: int, scaled: bool) -> Components:
    block = block.top(width)
    return principal_components(block.dense(block.frequencies(), width), scaled)
