"""`classify`, from a corpus to its tables."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice, product
from typing import NamedTuple

import numpy as np
import pandas as pd

from stylodist.audit.findings import Finding
from stylodist.corpus.text import Corpus, Text, read
from stylodist.counting.families import CLASSES
from stylodist.counting.fragments import Fragments, cut
from stylodist.counting.notation import Family, parse_families
from stylodist.counting.typography import plain
from stylodist.engine.annotating import parse_texts
from stylodist.engine.auditing import audit
from stylodist.engine.features import fit_families
from stylodist.engine.graph import task
from stylodist.engine.progress import gather_showing
from stylodist.engine.reading import batches_of
from stylodist.engine.runner import choose_runner, gather
from stylodist.errors import StylodistError, listing, require
from stylodist.models.names import MODELS
from stylodist.studies.classification import insight, tables
from stylodist.studies.classification.rows import OUTSIDE, Subset, open_texts, subset_of
from stylodist.studies.classification.settings import ClassifySettings
from stylodist.studies.classification.trials import Trials
from stylodist.studies.job import Outcome, Part, joined_parts
from stylodist.studies.layout import Layout
from stylodist.studies.parsing.sample import sample_sentence
from stylodist.studies.plan import Plan
from stylodist.studies.recipe import Recipe, findings_table, texts_table

FIT_SECONDS = 3e-6  # For a word of text, in one fit of a middling model.
_FILLED = re.compile(r"([^\W\d_]).*")


class Inputs(NamedTuple):
    corpus: Corpus
    aside: np.ndarray
    recipe: Recipe

    def hashes(self) -> dict[str, str]:
        return self.corpus.hashes() | self.recipe.hashes()


def open_inputs(settings: ClassifySettings) -> Inputs:
    for name in settings.models:
        if MODELS[name].package:
            require(MODELS[name].package, MODELS[name].extra, f"The model {name}")
    features = list(settings.features)
    if not settings.brief:
        tagged = any(f.needs in ("tags", "trees") for s in features for f in parse_families(s))
        features += [*insight.controls(features).values(), *insight.TAGS * tagged]
    return Inputs(*open_texts(settings), Recipe.of(settings, *features))


def run(settings: ClassifySettings, inputs: Inputs) -> Outcome | Plan:
    corpus, aside, recipe = inputs
    grid = [
        (features, model)
        for features, model in product(dict.fromkeys(settings.features), settings.models)
        if model != "cnn" or features == "transitions"
    ]
    with choose_runner(settings.scheduler, settings.workers) as runner:
        tokenised = recipe.read(runner, corpus.texts, settings.dry_run)
        sizes = tokenised.sizes
        fragments = (
            cut(sizes, settings.length, 0)
            if settings.length
            else Fragments.whole(sizes, np.flatnonzero(sizes))
        )
        if not len(fragments.texts):
            raise StylodistError(f"no text has {settings.length or 1:,} words.")
        if settings.dry_run:
            fits, words = len(grid) * settings.folds * len(settings.min_lines), sizes.sum()
            rows, threads = {fragments.length: len(fragments.texts)}, runner.capacity()[0]
            return Plan(
                rows, fits, 1e8 + 200 * words, 1e7, 5e6, FIT_SECONDS * words * fits, threads
            )
        groups, found = audit(runner, corpus, tokenised)
        batches = batches_of(runner.readable(corpus.texts))
        shapes = np.concatenate(gather(runner, *(task(_shapes, texts=batch) for batch in batches)))
        texts = texts_table(corpus, tokenised, groups)
        texts = texts.assign(lines=shapes[:, 0], characters=shapes[:, 1], outside=aside)
        layout, subsets = Layout.of(corpus.texts, groups, sizes), []
        for lines in settings.min_lines:
            passing = (shapes[:, 0] >= lines) & (sizes >= settings.min_words)
            subset, noticed = subset_of(
                settings, corpus.texts, layout, fragments, aside, passing, lines
            )
            subsets.append(subset)
            found = list(dict.fromkeys([*noticed, *found]))
        if len(short := texts.text[(sizes > 0) & (sizes < (settings.length or 0))]):
            message = f"Left out, being shorter than {settings.length:,} words: {listing(short)}."
            found.append(Finding("short-text", message))

        counted = [c for c, _ in fit_families(runner, tokenised, recipe.families, recipe.selection)]
        counts = {part.family: part.counts(fragments) for part in counted}
        tokens = {part.family: part.tokens for part in counted}
        runner.keep(list(counts.values()))
        cells = {" ".join(pair): place for place, pair in enumerate(product(CLASSES, CLASSES))}
        places = {
            f: np.array([cells[t] for t in own.to_pylist()])
            for f, own in tokens.items()
            if f.unit == "transitions"
        }
        trials = Trials(runner, settings, counts, places)
        labels = texts.loc[fragments.texts, ["text", "author"]].assign(start=fragments.starts)
        labels["text"] = labels.text.mask(
            aside[fragments.texts], labels.text.str.removeprefix(OUTSIDE)
        )
        parts = [part for subset in subsets for part in _subset(trials, subset, grid, labels)]
        first = next(rows for name, rows in parts if name == "leaders").iloc[0]
        if not settings.brief:
            parts += insight.insights(
                trials, subsets[0], (first.features, first.model), tokens, labels
            )
            for family in counts.keys() & set(map(Family, insight.TAGS)):
                own = gather(runner, counts[family])[0].take(subsets[0].rows)
                shares = insight.tag_shares(own, tokens[family], labels.iloc[subsets[0].rows])
                parts.append((family.unit.replace("-", "_"), shares))
        if any(family.needs == "trees" for family in recipe.families):
            some, printed = corpus.texts[:5], recipe.tokenizer.printed
            parses, _ = parse_texts(runner, some, recipe.parser, True, printed, True)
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
        "findings": findings_table(found),
    }
    return Outcome(settings, results)


def _subset(
    trials: Trials, subset: Subset, grid: Sequence[tuple[str, str]], labels: pd.DataFrame
) -> Iterator[Part]:
    settings, target, lines = trials.settings, bool(trials.settings.target), subset.min_lines
    splits = [*subset.splits, *[subset.outside] * bool(subset.outside)]
    drawn = not settings.brief and lines == settings.min_lines[0]
    nodes = [
        trials.answers(subset, split, features, model, maps=drawn and split is splits[0])
        for features, model in grid
        for split in splits
        if split
    ]
    results = iter(gather_showing(trials.runner, nodes, "Classifying", settings.quiet))
    answers, folds = {row: list(islice(results, len(splits))) for row in grid}, []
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


def _shapes(texts: Sequence[Text]) -> np.ndarray:
    """Each text's lines that have a letter, and its characters."""
    contents = (plain(read(text)[0]) for text in texts)
    return np.array([(len(_FILLED.findall(content)), len(content)) for content in contents])
