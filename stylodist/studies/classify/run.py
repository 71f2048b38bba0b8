"""`classify`, from a corpus to its tables."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd

from stylodist.corpus.text import Corpus
from stylodist.counting.fragments import Fragments
from stylodist.counting.notation import parse_families
from stylodist.counting.scheme import Counting
from stylodist.counting.vocabulary import Selection
from stylodist.engine.annotating import parse_texts
from stylodist.engine.features import fit_families
from stylodist.engine.reading import Tokenised
from stylodist.engine.session import Session
from stylodist.errors import require
from stylodist.learn.names import MODELS
from stylodist.studies.classify import insight, tables
from stylodist.studies.classify.rows import (
    OUTSIDE,
    Subset,
    line_counts,
    open_texts,
    subsets_of,
)
from stylodist.studies.classify.settings import ClassifySettings
from stylodist.studies.classify.trials import Answers, Trials, together
from stylodist.studies.inputs import counting_of
from stylodist.studies.job import Outcome, Part, joined_parts
from stylodist.studies.layout import Layout, rows_of
from stylodist.studies.parse.sample import sample_sentence
from stylodist.studies.plan import Plan
from stylodist.studies.tables import findings_table, texts_table

FIT_SECONDS = 3e-6  # For a word of text, in one fit of a middling model.


class Inputs(NamedTuple):
    corpus: Corpus
    aside: np.ndarray
    counting: Counting

    def hashes(self) -> dict[str, str]:
        return self.corpus.hashes() | self.counting.hashes()


def open_inputs(settings: ClassifySettings) -> Inputs:
    for name in settings.models:
        if MODELS[name].package:
            require(MODELS[name].package, MODELS[name].extra, f"The model {name}")
    features = list(settings.features)
    if not settings.brief:
        tagged = any(f.needs in ("tags", "trees") for s in features for f in parse_families(s))
        features += [*insight.controls(features).values(), *insight.TAGS * tagged]
    return Inputs(*open_texts(settings), counting_of(settings, *features))


def run(session: Session, settings: ClassifySettings, inputs: Inputs) -> Outcome | Plan:
    corpus, aside, counting = inputs
    grid = [
        (features, model)
        for features, model in product(dict.fromkeys(settings.features), settings.models)
        if model != "cnn" or features == "transitions"
    ]
    prepared = session.prepare(corpus, counting.of_families([]) if settings.dry_run else counting)
    tokenised = prepared.tokenised
    sizes = tokenised.sizes
    fragments, short = rows_of(corpus.texts, sizes, settings.length, 0)
    if settings.dry_run:
        fits, words = len(grid) * settings.folds * len(settings.min_lines), sizes.sum()
        rows, threads = {fragments.length: len(fragments.texts)}, session.threads
        return Plan(rows, fits, 1e8 + 200 * words, 1e7, 5e6, FIT_SECONDS * words * fits, threads)
    groups, found = prepared.groups, prepared.findings
    shapes = line_counts(session, corpus.texts)
    texts = texts_table(prepared)
    texts = texts.assign(lines=shapes[:, 0], characters=shapes[:, 1], outside=aside)
    layout = Layout.of(corpus.texts, groups, sizes)
    subsets, noticed = subsets_of(settings, texts, layout, fragments)
    trials = _trials(session, settings, counting, tokenised, fragments)
    labels = texts.loc[fragments.texts, ["text", "author"]].assign(start=fragments.starts)
    own_names = labels.text.str.removeprefix(OUTSIDE)
    labels["text"] = labels.text.mask(aside[fragments.texts], own_names)
    parts = [part for subset in subsets for part in _subset(trials, subset, grid, labels)]
    first = next(rows for name, rows in parts if name == "leaders").iloc[0]
    if not settings.brief:
        parts += insight.insights(trials, subsets[0], (first.features, first.model), labels)
    if any(family.needs == "trees" for family in counting.families):
        some, printed = corpus.texts[:5], counting.tokenizer.printed
        parses, _ = parse_texts(session, some, counting.parser, True, printed)
        parts.append(("sample", sample_sentence(some, parses)))

    results = joined_parts(parts)
    about = {
        "target": settings.target or "",
        "split": settings.split,
        "length": settings.length or 0,
    }
    results |= {
        "scores": tables.summary(results["folds"]),
        "about": pd.DataFrame([about]),
        "texts": texts.assign(
            used=np.isin(np.arange(len(texts)), fragments.texts[subsets[0].rows])
        ),
        "findings": findings_table([*noticed, *short, *found]),
    }
    return Outcome(settings, results)


def _subset(
    trials: Trials, subset: Subset, grid: Sequence[tuple[str, str]], labels: pd.DataFrame
) -> Iterator[Part]:
    settings, target, lines = trials.settings, bool(trials.settings.target), subset.min_lines
    splits = [*subset.splits, *[subset.outside] * bool(subset.outside)]
    drawn = not settings.brief and lines == settings.min_lines[0]
    answers, folds = {row: list[Answers]() for row in grid}, []
    jobs = [
        (features, trials.answers(subset, s, features, *models, maps=drawn and s is splits[0]))
        for features in dict.fromkeys(features for features, _ in grid)
        for models in together([model for own, model in grid if own == features])
        for s in splits
        if s
    ]
    results = trials.session.gather(*[n for _, n in jobs], stage="Classifying")
    for (features, _), by_model in zip(jobs, results, strict=True):
        for model, found in by_model.items():
            answers[features, model].append(found)
    for (features, model), own in answers.items():
        parts = list(tables.validated(subset, own[: len(subset.splits)], target, labels))
        parts += tables.outside(subset, own[-1], target, labels) if subset.outside else []
        named = [
            (name, rows.assign(features=features, model=model, min_lines=lines))
            for name, rows in parts
        ]
        folds += [rows for name, rows in named if name == "folds"]
        yield from named
    leader = tables.leader(pd.concat(folds))
    yield "leaders", pd.DataFrame([leader | {"min_lines": lines, "texts": len(subset.rows)}])
    for fold, split in enumerate(subset.splits):
        scores = answers[leader["features"], leader["model"]][fold].scores
        rows = tables.predicted(subset, split.test, scores, target, labels)
        yield "predictions", rows.assign(fold=fold + 1, min_lines=lines)
    composition = labels.iloc[subset.rows].groupby("author").text.nunique().rename("texts")
    yield "composition", composition.reset_index().assign(min_lines=lines)


def _trials(
    session: Session,
    settings: ClassifySettings,
    counting: Counting,
    tokenised: Tokenised,
    fragments: Fragments,
) -> Trials:
    """Culling and the like are for the user's own families, not for the report's."""
    asked = {family for names in settings.features for family in parse_families(names)}
    fits = [
        *fit_families(
            session, tokenised, [f for f in counting.families if f in asked], counting.selection
        ),
        *fit_families(
            session, tokenised, [f for f in counting.families if f not in asked], Selection()
        ),
    ]
    counts = {part.family: part.counts(fragments) for part, _ in fits}
    session.keep(list(counts.values()))
    return Trials(session, settings, counts, {part.family: part.tokens for part, _ in fits})
