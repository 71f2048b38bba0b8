"""The table of frequencies."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from stylodist.corpus.text import Corpus
from stylodist.engine.arrays import Sink, frequency_matrix
from stylodist.engine.runner import choose_runner
from stylodist.studies.job import LazyMatrix, Outcome
from stylodist.studies.matrices.plan import plan_matrix
from stylodist.studies.matrices.settings import DEFAULT_MFW, FeaturesSettings
from stylodist.studies.matrices.sources import from_corpus
from stylodist.studies.plan import Plan
from stylodist.studies.recipe import Recipe, corpus_of, findings_table, wordlist_table


class Inputs(NamedTuple):
    corpus: Corpus
    recipe: Recipe

    def hashes(self) -> dict[str, str]:
        return self.corpus.hashes() | self.recipe.hashes()


def open_inputs(settings: FeaturesSettings) -> Inputs:
    return Inputs(
        corpus_of(settings, settings.corpus, need_authors=False),
        Recipe.of(settings, settings.features),
    )


def run(settings: FeaturesSettings, inputs: Inputs) -> Outcome | Plan:
    corpus, recipe = inputs
    with choose_runner(settings.scheduler, settings.workers) as runner:
        source = from_corpus(runner, corpus, recipe, settings.length, settings.overlap, recipe.unit)
        assert source.fitted and source.texts is not None
        space, mfw = source.fitted.space, settings.mfw or DEFAULT_MFW
        width = min(mfw, len(space.tokens))
        blocks = source.blocks(width, width)
        tiled = frequency_matrix(runner, blocks, width, np.dtype(settings.dtype))
        plan = plan_matrix(tiled, settings.length, 0, 2e-7, settings.as_csv, runner.capacity()[0])
        plan.check(runner, settings.out)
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
            [*recipe.findings(source.fitted, settings.mfw), *source.findings]
        ),
    }

    def fill(sink: Sink) -> dict[str, pd.DataFrame]:
        tiled.stream(sink, settings.quiet)
        return {}

    headings = list(
        f"{recipe.families[0].unit}:" * (len(recipe.families) == 1) + tables["wordlist"].word
    )
    matrix = LazyMatrix("frequencies", list(source.rows.label), headings, tiled, fill)
    return Outcome(settings.model_copy(update={"mfw": mfw}), tables, matrix=matrix)
