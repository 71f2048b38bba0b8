"""`attribute`, from two corpora to its tables."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from stylodist.audit.findings import Finding
from stylodist.counting.notation import parse_families
from stylodist.engine.annotating import read_contents
from stylodist.engine.auditing import copies_in
from stylodist.engine.devices import choose_gpu
from stylodist.engine.features import fit_families
from stylodist.engine.session import Session
from stylodist.errors import StylodistError, listing
from stylodist.learn.neighbours import Rules
from stylodist.measures.matrix import without_screen
from stylodist.studies.attribute.case import Court, hear
from stylodist.studies.attribute.cautions import cautions
from stylodist.studies.attribute.evidence import passages
from stylodist.studies.attribute.fragments import known_fragments, length_for
from stylodist.studies.attribute.settings import MODEL_FEATURES, AttributeSettings
from stylodist.studies.attribute.simulation import FOLDS, methods_of
from stylodist.studies.corpora import corpus_of, outside_corpus, without
from stylodist.studies.inputs import Inputs, by_convention, counting_of
from stylodist.studies.job import Outcome, Part, joined_parts
from stylodist.studies.layout import Layout, check_two_authors
from stylodist.studies.plan import Plan, check_results_fit
from stylodist.studies.tables import findings_table, texts_table

PAIR_SECONDS = 6e-8  # For a pair of fragments and one setting.
_FIRST = ("text", "author", "probability", "expected_error")
_VALIDATION = ("method", "length", "tpr", "mfw", "low", "high", "chosen", "case")
Cases = dict[tuple[int, frozenset[int]], list[int]]
"""Disputed texts, by their length and the known groups that they share text with."""


def open_inputs(settings: AttributeSettings) -> Inputs:
    disputed = outside_corpus(settings, settings.disputed)
    corpus = without(corpus_of(settings, settings.corpus), disputed, "among the disputed texts")
    check_two_authors(corpus.texts, "an attribution")
    counting = counting_of(settings, *_features(settings))
    return Inputs(corpus, counting, {"disputed": disputed}, settings.measures)


def run(session: Session, settings: AttributeSettings, inputs: Inputs) -> Outcome | Plan:
    corpus, disputed, counting = inputs.corpus, inputs.others["disputed"], inputs.counting
    measures = [by_convention(settings, measure) for measure in settings.measures]
    ids, known_ids = (np.array([text.id for text in side.texts]) for side in (disputed, corpus))
    parts: list[Part] = []
    gpu = choose_gpu(session, settings.device, [without_screen(m) for m in measures])
    prepared = session.prepare(corpus, counting.of_families([]) if settings.dry_run else counting)
    known = prepared.tokenised
    asked = session.prepare(disputed, prepared.counting, like=prepared).tokenised
    groups, found = prepared.groups, prepared.findings
    layout, copies = (
        Layout.of(corpus.texts, groups, known.sizes),
        copies_in(session, known, groups, asked),
    )
    cases, refused = _cases(layout, asked.sizes, copies, settings.length)
    if not cases:
        raise StylodistError(listing((f"{ids[t]}: {why}" for t, why in refused.items()), 3))
    plan = _plan(settings, layout, cases, session.threads)
    check_results_fit(plan.result_memory)
    plan.check(session, settings.out)
    if settings.dry_run:
        return plan
    fits = fit_families(session, known, counting.families, counting.selection)
    counted = {part.family: part for part, _ in fits}
    for_model, for_measures = (
        [counted[f] for f in parse_families(names)] for names in _features(settings)
    )
    widest = sum(len(part.tokens) for part in for_measures)
    methods = methods_of(measures, sorted({min(m, widest) for m in settings.mfw}))
    rules = Rules(counting.unit, counting.tfidf, gpu)
    court = Court(session, settings, methods, rules, for_model, for_measures, known_ids, asked, ids)
    for case, ((length, shared), texts) in enumerate(cases.items(), 1):
        for name, rows in hear(court, _without(layout, shared), length, np.array(texts)):
            parts.append((name, rows.assign(length=length, case=case)))
    contents = dict(zip(ids, read_contents(session, disputed.texts, False), strict=True))

    blank = [{"text": ids[t], "words": asked.sizes[t], "note": why} for t, why in refused.items()]
    parts += [("verdicts", pd.DataFrame(blank))] * bool(blank)
    tables = _joined(parts)
    evidence = tables["evidence"]
    for text, rows in evidence.groupby("text"):
        evidence.loc[rows.index, "passage"] = passages(contents[text], rows)
    found = [
        *_left_out(ids, copies, known_ids, groups),
        *cautions(layout, tables),
        *found,
    ]
    tables |= {"texts": texts_table(prepared), "findings": findings_table(found)}
    return Outcome(settings, tables)


def _features(settings: AttributeSettings) -> tuple[str, str]:
    """Of the model, and of the measures. Ready tokens and stylo's are taken as they are."""
    own = settings.preset or settings.tokenizer == "whitespace"
    default = MODEL_FEATURES.replace(":marks", "") if own else MODEL_FEATURES
    return settings.features or default, settings.features or "words"


def _without(layout: Layout, shared: frozenset[int]) -> Layout:
    return replace(layout, sizes=layout.sizes * ~np.isin(layout.groups, list(shared)))


def _cases(
    layout: Layout, sizes: np.ndarray, copies: Sequence[frozenset[int]], fixed: int | None
) -> tuple[Cases, dict[int, str]]:
    """Also why each other text cannot be judged."""
    cases: Cases = {}
    refused = {}
    for text, (words, shared) in enumerate(zip(sizes.tolist(), copies, strict=True)):
        own = _without(layout, shared)
        length = fixed or length_for(own, words)
        if words < length:
            refused[text] = f"it has {words:,} words, and a fragment needs {length:,}."
        elif np.count_nonzero(own.groups_per_author(length)) < 2:
            apart = " that shares no text with it" * bool(shared)
            refused[text] = f"fewer than two candidates have a work of {length:,} words{apart}."
        else:
            cases.setdefault((length, shared), []).append(text)
    return cases, refused


def _plan(settings: AttributeSettings, layout: Layout, cases: Cases, threads: int) -> Plan:
    sizes = {n: len(known_fragments(layout, n, settings.most_fragments).texts) for n, _ in cases}
    grid, most = len(settings.mfw) + 1, max(sizes.values())
    pairs = sum(sizes[length] ** 2 for length, _ in cases) * len(settings.measures) * grid
    results = 8 * most * len(layout.names) * len(settings.measures) * grid
    tasks, seconds = (
        len(cases) * FOLDS * (grid + 2),
        pairs * PAIR_SECONDS + layout.sizes.sum() / 1e6,
    )
    return Plan(sizes, tasks, most**2 + 5e4 * most + 1e8, results, 2e6, seconds, threads)


def _joined(parts: Sequence[Part]) -> dict[str, pd.DataFrame]:
    tables = joined_parts(parts)
    tables["validation"] = tables.get("validation", pd.DataFrame()).reindex(columns=_VALIDATION)
    verdicts = tables["verdicts"].sort_values("text", ignore_index=True)
    tables["verdicts"] = verdicts.reindex(columns=[*dict.fromkeys([*_FIRST, *verdicts])])
    for name, table in tables.items():
        whole = table.columns.intersection(["mfw", "length", "size", "case", "error_works"])
        words = table.columns.intersection(["author", "nearest", "runner_up", "method", "note"])
        table = table.astype(dict.fromkeys(whole, "Int64") | dict.fromkeys(words, "str"))
        first = table.columns.intersection(["text"])
        tables[name] = table.fillna(dict.fromkeys(words, ""))[[*dict.fromkeys([*first, *table])]]
    return tables


def _left_out(
    ids: np.ndarray, copies: Sequence[frozenset[int]], known_ids: np.ndarray, groups: np.ndarray
) -> Iterator[Finding]:
    for name, shared in zip(ids, copies, strict=True):
        if shared:
            works = listing(known_ids[np.isin(groups, list(shared))].tolist())
            yield Finding(
                "disputed-copy",
                f"{name} shares text with {works}, which would simply match it. It was judged"
                " without that.",
            )
