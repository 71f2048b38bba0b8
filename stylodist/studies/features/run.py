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
from stylodist.studies.matrices.sources import from_corpus
from stylodist.studies.plan import Plan
from stylodist.studies.tables import findings_table, vocabulary_findings, wordlist_table


def open_inputs(settings: FeaturesSettings) -> Inputs:
    return Inputs(
        corpus_of(settings, settings.corpus, need_authors=False),
        counting_of(settings, settings.features),
    )


def run(session: Session, settings: FeaturesSettings, inputs: Inputs) -> Outcome | Plan:
    corpus = inputs.corpus
    counting = inputs.counting
    source = from_corpus(
        session, corpus, counting, settings.length, settings.overlap, counting.unit
    )
    assert source.fitted and source.texts is not None
    space, mfw = source.fitted.space, settings.mfw or DEFAULT_MFW
    width = min(mfw, len(space.tokens))
    blocks = source.blocks(width, width)
    tiled = frequency_matrix(session, blocks, width, np.dtype(settings.dtype))
    plan = plan_matrix(tiled, settings.length, 0, 2e-7, settings.as_csv, session.threads)
    plan.check(session, settings.out)
    if settings.dry_run:
        return plan
    about = {
        "features": settings.features,
        "distinct": source.fitted.distinct,
        "coverage": space.totals[:width].sum() / max(space.totals.sum(), 1),
        "length": settings.length or 0,
        "units": "percent" if settings.preset else "proportions",
    }
    tables = {
        "about": pd.DataFrame([about]),
        "labels": source.rows.drop(columns="group"),
        "texts": source.texts.drop(columns="group"),
        "wordlist": wordlist_table(space, width),
        "findings": findings_table(
            [
                *vocabulary_findings(settings, counting.families, source.fitted, settings.mfw),
                *source.findings,
            ]
        ),
    }

    def fill(sink: Sink) -> dict[str, pd.DataFrame]:
        tiled.stream(sink)
        return {}

    headings = list(
        f"{counting.families[0].unit}:" * (len(counting.families) == 1) + tables["wordlist"].word
    )
    matrix = LazyMatrix("frequencies", list(source.rows.label), headings, tiled, fill)
    return Outcome(settings.model_copy(update={"mfw": mfw}), tables, matrix=matrix)
