"""The table of frequencies."""

import numpy as np
import pandas as pd

from stylodist.engine.arrays import Sink, frequency_matrix
from stylodist.engine.session import Session
from stylodist.studies.corpora import corpus_of
from stylodist.studies.features.settings import FeaturesSettings
from stylodist.studies.inputs import Inputs, counting_of
from stylodist.studies.job import LazyMatrix, Outcome
from stylodist.studies.matrices.plan import plan_matrix
from stylodist.studies.matrices.settings import DEFAULT_MFW
from stylodist.studies.matrices.sources import from_corpus, limited
from stylodist.studies.tables import findings_table, vocabulary_findings, wordlist_table

CELL_SECONDS = 2e-7  # To count a cell and write it as CSV.


def open_inputs(settings: FeaturesSettings) -> Inputs:
    return Inputs(
        corpus_of(settings, settings.corpus, need_authors=False),
        counting_of(settings, settings.features),
    )


def run(session: Session, settings: FeaturesSettings, inputs: Inputs) -> Outcome:
    mfw = settings.mfw or DEFAULT_MFW
    counting = limited(inputs.counting, mfw)
    source = from_corpus(
        session, inputs.corpus, counting, settings.length, settings.overlap, counting.unit
    )
    ranking = source.fitted
    assert ranking and source.texts is not None
    width = min(mfw, len(ranking.space.tokens))
    tiled = frequency_matrix(session, source.blocks(width, width), width, np.dtype(settings.dtype))
    plan_matrix(
        tiled,
        length=settings.length,
        row_entries=0,
        cell_seconds=CELL_SECONDS,
        as_csv=settings.as_csv,
        threads=session.threads,
    ).approve(session)
    about = {
        "features": settings.features,
        "distinct": ranking.distinct,
        "coverage": ranking.space.totals[:width].sum() / max(ranking.usable_occurrences, 1),
        "length": settings.length or 0,
        "units": "percent" if settings.preset else "proportions",
    }
    findings = vocabulary_findings(settings, counting.families, ranking, settings.mfw)
    tables = {
        "about": pd.DataFrame([about]),
        "labels": source.rows.drop(columns="group"),
        "texts": source.texts.drop(columns="group"),
        "wordlist": wordlist_table(ranking.space, width),
        "findings": findings_table([*findings, *source.findings]),
    }

    def fill(sink: Sink) -> dict[str, pd.DataFrame]:
        tiled.stream(sink)
        return {}

    headings = tables["wordlist"].word
    if len(counting.families) == 1:  # The features of several families are headed already.
        headings = f"{counting.families[0].unit}:" + headings
    matrix = LazyMatrix("frequencies", list(source.rows.label), list(headings), tiled, fill)
    return Outcome(settings.model_copy(update={"mfw": mfw}), tables, matrix=matrix)
