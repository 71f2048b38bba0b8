"""The sweep, from a corpus to its tables."""

from collections import Counter
from functools import partial

import pandas as pd

from stylodist.corpus.opening import LAYOUT
from stylodist.corpus.text import Corpus
from stylodist.counting.fragments import cut
from stylodist.engine.devices import choose_gpu
from stylodist.engine.neighbours import Search, find_neighbours
from stylodist.engine.session import Session
from stylodist.errors import StylodistError
from stylodist.measures.declaration import passes
from stylodist.studies.corpora import corpus_of
from stylodist.studies.inputs import Inputs, by_convention, counting_of
from stylodist.studies.job import Outcome
from stylodist.studies.layout import Layout, check_two_authors
from stylodist.studies.plan import Plan, check_results_fit
from stylodist.studies.sweep.lengths import NEED, choose_lengths, length_findings
from stylodist.studies.sweep.pairs import rank_table
from stylodist.studies.sweep.plan import neighbour_bytes, plan_search
from stylodist.studies.sweep.settings import SweepSettings
from stylodist.studies.sweep.tables import Trial, neighbour_batches, score_tables
from stylodist.studies.tables import (
    findings_table,
    texts_table,
    vocabulary_findings,
    wordlist_table,
)


def open_inputs(settings: SweepSettings) -> Inputs:
    counting = counting_of(settings, settings.features)
    return Inputs(corpus_of(settings, settings.corpus), counting, measures=settings.measures)


def run(session: Session, settings: SweepSettings, inputs: Inputs) -> Outcome | Plan:
    corpus = inputs.corpus
    counting = inputs.counting
    texts, ids = corpus.texts, [text.id for text in corpus.texts]
    _check_authors(corpus)
    measures = [by_convention(settings, measure) for measure in settings.measures]
    gpu = choose_gpu(session, settings.device, measures)
    prepared = session.prepare(corpus, counting)
    layout = Layout.of(texts, prepared.groups, prepared.sizes)
    lengths = choose_lengths(layout, settings.lengths, settings.overlap)
    counted = prepared.features
    fitted = prepared.ranking
    vocabulary = len(fitted.space.tokens)
    mfw = sorted({min(m, vocabulary) for m in settings.mfw})
    works = passes(measures, mfw, vocabulary)
    check_results_fit(results := neighbour_bytes(layout, lengths, settings.overlap, works))
    cuts = [cut(layout.sizes, length, settings.overlap) for length in lengths]
    search = Search(counted, layout.groups, cuts, works, counting.unit, gpu)
    plan = plan_search(search, results, session.threads)
    plan.check(session, settings.out)
    if settings.dry_run:
        return plan
    nearest = find_neighbours(session, search)
    ranks = rank_table(session, counted, fitted.space, layout, ids)

    found = [
        *vocabulary_findings(settings, counting.families, fitted, settings.mfw[-1]),
        *prepared.findings,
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
        "texts": texts_table(prepared),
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
