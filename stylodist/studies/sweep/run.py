"""The sweep, from a corpus to its tables."""

from collections import Counter
from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd

from stylodist.audit.findings import Finding
from stylodist.corpus.opening import LAYOUT
from stylodist.corpus.text import Corpus
from stylodist.counting.fragments import Fragments, cut
from stylodist.engine.devices import choose_gpu
from stylodist.engine.memory import check_memory
from stylodist.engine.neighbours import Search, find_neighbours
from stylodist.engine.preparing import Prepared
from stylodist.engine.session import Session
from stylodist.errors import StylodistError
from stylodist.measures.declaration import passes
from stylodist.studies.corpora import corpus_of
from stylodist.studies.holding import column_codes
from stylodist.studies.inputs import Inputs, by_convention, counting_of
from stylodist.studies.job import Outcome
from stylodist.studies.layout import Layout, check_two_authors
from stylodist.studies.sweep.lengths import (
    NEED,
    choose_lengths,
    fragment_count,
    length_findings,
    shortest_exact_length,
)
from stylodist.studies.sweep.pairs import rank_table
from stylodist.studies.sweep.plan import REMEDY, neighbour_bytes, plan_search
from stylodist.studies.sweep.sampling import default_queries, sample_queries
from stylodist.studies.sweep.separation import held_out_by
from stylodist.studies.sweep.settings import SweepSettings
from stylodist.studies.sweep.tables import neighbour_batches, score_tables
from stylodist.studies.sweep.trial import Trial
from stylodist.studies.tables import (
    findings_table,
    texts_table,
    vocabulary_findings,
    wordlist_table,
)

FRAGMENT_BYTES = 100  # Its place, author and group, and the sorting of them for a sample.


def open_inputs(settings: SweepSettings) -> Inputs:
    counting = counting_of(settings, settings.features)
    return Inputs(corpus_of(settings, settings.corpus), counting, measures=settings.measures)


def run(session: Session, settings: SweepSettings, inputs: Inputs) -> Outcome:
    texts = inputs.corpus.texts
    ids = [text.id for text in texts]
    _check_labels(inputs.corpus, settings.hold_out)
    measures = [by_convention(settings, measure) for measure in settings.measures]
    gpu = choose_gpu(session, settings.device, measures, searching=True)
    prepared = session.prepare(inputs.corpus, inputs.counting)
    layout = Layout.of(texts, prepared.groups, prepared.sizes)
    hold_out_findings: list[Finding] = []
    if settings.hold_out:
        layout, hold_out_findings = held_out_by(layout, texts, settings.hold_out)
    lengths = choose_lengths(layout, settings.lengths, settings.overlap)
    resolved = _resolved(settings, layout, lengths)

    vocabulary = len(prepared.ranking.space.tokens)
    mfw = sorted({min(size, vocabulary) for size in settings.mfw})
    search_passes = passes(measures, mfw, vocabulary)
    counts = {length: fragment_count(layout, length, settings.overlap) for length in lengths}
    sample_sizes = _sample_sizes(resolved, counts)
    result_bytes = neighbour_bytes(sum((counts | sample_sizes).values()), search_passes)
    # Before the fragments are cut, since even their list might not fit.
    check_memory(result_bytes + FRAGMENT_BYTES * sum(counts.values()), "the results", REMEDY)
    cuts = [cut(layout.sizes, length, settings.overlap) for length in lengths]
    queries = {
        fragments.length: _sample(prepared, layout, fragments, size, settings.seed)
        for fragments in cuts
        if (size := sample_sizes.get(fragments.length))
    }
    search = Search(
        prepared.features, layout.groups, cuts, search_passes, inputs.counting.unit, gpu, queries
    )
    plan_search(search, result_bytes, session.threads).approve(session)
    nearest = find_neighbours(session, search)

    trials = [
        Trial(
            layout=layout,
            work_groups=prepared.groups,
            fragments=fragments,
            queries=queries.get(fragments.length, np.arange(len(fragments.texts))),
            mfw=mfw,
            nearest={measure: nearest[fragments.length, measure.name] for measure in measures},
        )
        for fragments in cuts
    ]
    findings = [
        *vocabulary_findings(
            settings, inputs.counting.families, prepared.ranking, settings.mfw[-1]
        ),
        *hold_out_findings,
        *prepared.findings,
        *length_findings(layout, ids, settings.lengths or (), lengths, settings.hold_out),
    ]
    tables = score_tables(trials, settings, vocabulary) | {
        "corpus": _corpus_table(prepared, layout, settings.features),
        "texts": texts_table(prepared),
        "wordlist": wordlist_table(prepared.ranking.space, mfw[-1]),
        "ranks": rank_table(session, prepared.features, prepared.ranking.space, layout, ids),
        "findings": findings_table(findings),
    }
    return Outcome(resolved, tables, {"neighbours": partial(neighbour_batches, trials, ids)})


def _check_labels(corpus: Corpus, hold_out: str | None) -> None:
    """Refuse what the labels alone rule out, before any text is read."""
    check_two_authors(corpus.texts, "a sweep")
    if max(Counter(text.author for text in corpus.texts).values()) < 2:
        raise StylodistError(f"no author has two works. {NEED} {LAYOUT}")
    if hold_out:
        column_codes(corpus.texts, hold_out)


def _resolved(settings: SweepSettings, layout: Layout, lengths: Sequence[int]) -> SweepSettings:
    """The settings with the default ladder spelt out, so that they repeat this very job."""
    if settings.lengths:
        return settings
    choices: dict[str, object] = {"lengths": tuple(lengths)}
    exact_from = shortest_exact_length(layout, lengths, settings.overlap)
    if not settings.queries and exact_from > lengths[0]:
        choices["queries"] = default_queries(int(layout.scored(lengths[0]).sum()))
        choices["exact_from"] = exact_from
    return settings.model_copy(update=choices)


def _sample_sizes(settings: SweepSettings, fragment_counts: dict[int, int]) -> dict[int, int]:
    """The number of queries at each length that is sampled."""
    if not settings.queries:
        return {}
    return {
        length: settings.queries
        for length, count in fragment_counts.items()
        if count > settings.queries and length < (settings.exact_from or np.inf)
    }


def _sample(
    prepared: Prepared, layout: Layout, fragments: Fragments, size: int, seed: int
) -> np.ndarray:
    """The queries at one length, which do not depend on the other lengths of the job."""
    return sample_queries(
        authors=layout.authors[fragments.texts],
        groups=prepared.groups[fragments.texts],
        scored=layout.scored(fragments.length),
        count=size,
        random=np.random.default_rng([seed, fragments.length]),
    )


def _corpus_table(prepared: Prepared, layout: Layout, features: str) -> pd.DataFrame:
    sizes = {
        "authors": len(layout.names),
        "texts": len(prepared.sizes),
        "groups": prepared.groups.max() + 1,
        "words": prepared.sizes.sum(),
        "wordforms": prepared.ranking.distinct,
        "features": features,
    }
    return pd.DataFrame([sizes])
