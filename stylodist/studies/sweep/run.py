"""The sweep, from a corpus to its tables."""

from collections import Counter
from functools import partial
from typing import NamedTuple

import pandas as pd

from stylodist.corpus.opening import LAYOUT
from stylodist.corpus.text import Corpus
from stylodist.counting.fragments import cut
from stylodist.engine.auditing import audit
from stylodist.engine.devices import choose_gpu
from stylodist.engine.neighbours import Search, find_neighbours
from stylodist.engine.runner import choose_runner
from stylodist.engine.store import Store
from stylodist.errors import StylodistError
from stylodist.measures.declaration import passes
from stylodist.studies.job import Outcome
from stylodist.studies.layout import Layout, check_two_authors
from stylodist.studies.plan import Plan, check_results_fit
from stylodist.studies.recipe import (
    Recipe,
    corpus_of,
    findings_table,
    own_measures,
    texts_table,
    wordlist_table,
)
from stylodist.studies.sweep.lengths import NEED, choose_lengths, length_findings
from stylodist.studies.sweep.pairs import rank_table
from stylodist.studies.sweep.plan import neighbour_bytes, plan_search
from stylodist.studies.sweep.settings import SweepSettings
from stylodist.studies.sweep.tables import Trial, neighbour_batches, score_tables


class Inputs(NamedTuple):
    corpus: Corpus
    recipe: Recipe
    measures: dict[str, str]

    def hashes(self) -> dict[str, str]:
        return self.corpus.hashes() | self.recipe.hashes() | self.measures


def open_inputs(settings: SweepSettings) -> Inputs:
    recipe = Recipe.of(settings, settings.features)
    return Inputs(corpus_of(settings, settings.corpus), recipe, own_measures(settings.measures))


def run(settings: SweepSettings, inputs: Inputs) -> Outcome | Plan:
    corpus, recipe, _ = inputs
    texts, ids = corpus.texts, [text.id for text in corpus.texts]
    _check_authors(corpus)
    measures = [recipe.convention(measure) for measure in settings.measures]
    store = Store.default()
    with choose_runner(settings.scheduler, settings.workers) as runner:
        gpu = choose_gpu(runner, settings.device, measures)
        tokenised = recipe.read(runner, texts)
        groups, noticed = audit(runner, corpus, tokenised)
        layout = Layout.of(texts, groups, tokenised.sizes)
        lengths = choose_lengths(layout, settings.lengths, settings.overlap)
        counted, fitted = recipe.fit(runner, tokenised)
        vocabulary = len(fitted.space.tokens)
        mfw = sorted({min(m, vocabulary) for m in settings.mfw})
        works = passes(measures, mfw, vocabulary)
        check_results_fit(results := neighbour_bytes(layout, lengths, settings.overlap, works))
        cuts = [cut(layout.sizes, length, settings.overlap) for length in lengths]
        search = Search(counted, layout.groups, cuts, works, recipe.unit, gpu)
        plan = plan_search(search, results, runner.capacity()[0])
        plan.check(runner, settings.out)
        if settings.dry_run:
            return plan
        nearest = find_neighbours(runner, store, search, settings.quiet)
        ranks = rank_table(runner, counted, fitted.space, layout, ids)

    found = [
        *recipe.findings(fitted, settings.mfw[-1]),
        *noticed,
        *length_findings(layout, ids, settings.lengths or (), lengths),
    ]
    sizes = {
        "authors": len(layout.names),
        "texts": len(texts),
        "groups": layout.groups.max() + 1,
        "words": layout.sizes.sum(),
        "wordforms": fitted.distinct,
        "features": settings.features,
    }
    trials = [Trial(layout, f, mfw, {m: nearest[f.length, m.name] for m in measures}) for f in cuts]
    tables = score_tables(trials, settings.seed) | {
        "corpus": pd.DataFrame([sizes]),
        "texts": texts_table(corpus, tokenised, layout.groups),
        "wordlist": wordlist_table(fitted.space, mfw[-1]),
        "ranks": ranks,
        "findings": findings_table(found),
    }
    resolved = settings.model_copy(update={"lengths": settings.lengths or tuple(lengths)})
    return Outcome(resolved, tables, {"neighbours": partial(neighbour_batches, trials, ids)})


def _check_authors(corpus: Corpus) -> None:
    check_two_authors(corpus.texts, "a sweep")
    if max(Counter(text.author for text in corpus.texts).values()) < 2:
        raise StylodistError(f"no author has two works. {NEED} {LAYOUT}")
