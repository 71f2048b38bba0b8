"""`classify`, from a corpus to its tables."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from stylodist.audit.findings import Finding
from stylodist.counting.fragments import Fragments, cut
from stylodist.counting.notation import Family
from stylodist.counting.vocabulary import Selection
from stylodist.engine.annotating import TextReading, parse_texts
from stylodist.engine.devices import choose_gpu
from stylodist.engine.learning import LazyDataset, dataset_of
from stylodist.engine.preparing import Prepared
from stylodist.engine.session import Session
from stylodist.errors import StylodistError, listing
from stylodist.learn.models.neighbours import NearestNeighbour
from stylodist.measures.matrix import without_screen
from stylodist.studies.classify.grid import Cell, families_of, grid_of, report_families
from stylodist.studies.classify.insight import insights
from stylodist.studies.classify.plan import plan_of
from stylodist.studies.classify.rows import NAMED, Subset, subset_of
from stylodist.studies.classify.settings import ClassifySettings
from stylodist.studies.classify.target import Target, target_of
from stylodist.studies.classify.texts import OUTSIDE, described, open_texts, related_groups
from stylodist.studies.classify.trials import Trials, outside_test, validate_grid
from stylodist.studies.excerpts import excerpts_table, located_sample, openings
from stylodist.studies.folds import Holding, follows_authors, holding_of
from stylodist.studies.holding import column_named
from stylodist.studies.inputs import Inputs, by_convention, counting_of
from stylodist.studies.job import Outcome, Part, joined_parts
from stylodist.studies.layout import rows_of
from stylodist.studies.parse.sample import sample_sentence
from stylodist.studies.tables import findings_table

SAMPLED_TEXTS = 5  # The report's parsed sentence comes from one of the first.


@dataclass(frozen=True, kw_only=True)
class ClassifyInputs(Inputs):
    target: Target


def open_inputs(settings: ClassifySettings) -> ClassifyInputs:
    corpus, outside = open_texts(settings)
    target = target_of(settings, corpus.texts, outside.texts if outside else ())
    if settings.hold_out and column_named(corpus.texts, settings.hold_out) == target.column:
        raise StylodistError(
            f"--hold-out: {target.column} is what is predicted, so a model would never have seen"
            " the right answer. Hold out another column."
        )
    grid = grid_of(settings, target.is_regression)
    families = [*families_of(grid), *report_families(settings, grid, target.is_regression)]
    return ClassifyInputs(
        corpus=corpus,
        counting=counting_of(settings, *map(str, families)),
        others={"test": outside} if outside else {},
        measures=tuple(c.model.measure for c in grid if isinstance(c.model, NearestNeighbour)),
        target=target,
    )


def run(session: Session, settings: ClassifySettings, inputs: ClassifyInputs) -> Outcome:
    target = inputs.target
    gpu = None
    if inputs.measures:
        measures = [without_screen(by_convention(settings, m)) for m in inputs.measures]
        gpu = choose_gpu(session, settings.device, measures)
    grid = grid_of(settings, target.is_regression, gpu)
    more_families = report_families(settings, grid, target.is_regression)
    counting = inputs.counting.of_families([]) if settings.dry_run else inputs.counting
    known = session.prepare(inputs.corpus, counting)
    fragments, findings = rows_of(inputs.corpus.texts, known.sizes, settings.length, 0)
    plan_of(settings, target, grid, more_families, fragments, session.threads).approve(session)

    outside = None
    row_texts = fragments.texts
    row_starts = fragments.starts
    if inputs.others:
        outside = session.prepare(inputs.others["test"], counting, like=known)
        outside_fragments = _outside_rows(outside, settings.length)
        row_texts = np.r_[row_texts, len(known.sizes) + outside_fragments.texts]
        row_starts = np.r_[row_starts, outside_fragments.starts]
        findings += outside.cleaning_findings
        findings += [Finding("unreadable", problem) for problem in outside.tokenised.problems]
    texts = described(known, outside)
    table = texts.assign(actual=target.values).iloc[row_texts].reset_index(drop=True)
    labels = table[["text", "author", "actual"]].assign(start=row_starts)
    labels["text"] = table["text"].mask(table["outside"], table["text"].str.removeprefix(OUTSIDE))

    goes_with_author = target.column != "author" and follows_authors(
        inputs.corpus.texts, known.groups, target.values[: len(known.sizes)]
    )
    holding = holding_of(known, fragments, settings.hold_out, by_author=goes_with_author)
    subsets = []
    for min_lines in settings.min_lines:
        subset, left_out = subset_of(settings, target, table, holding, min_lines)
        subsets.append(subset)
        findings += left_out
    dataset = _dataset(known, fragments, grid, more_families, holding.cases)
    parts: list[Part] = []
    for subset in subsets:
        trials = Trials(session, settings, subset, dataset, labels)
        is_explained = subset is subsets[0] and not settings.brief
        subset_parts, leader, held_out = validate_grid(trials, grid, with_maps=is_explained)
        if outside:
            training, outside_findings = _outside_training(subset, known, outside, table, row_texts)
            findings += outside_findings
            if len(subset.outside):
                counted = dataset_of(outside, outside_fragments, families_of(grid))
                subset_parts += outside_test(trials, grid, counted, training)
        parts += [(name, rows.assign(min_lines=subset.min_lines)) for name, rows in subset_parts]
        if is_explained:
            parts += insights(trials, grid, leader, held_out)
    session.release(list(dataset.counts.values()))
    if any(family.needs == "trees" for family in counting.families):
        some = inputs.corpus.texts[:SAMPLED_TEXTS]
        reading = TextReading(known.tokenised.tokenizer, known.tokenised.cleaning)
        printed = counting.tokenizer.printed
        parses, _ = parse_texts(
            session, some, counting.parser, trees=True, printed=printed, reading=reading
        )
        parts.append(("sample", sample_sentence(some, parses)))

    is_used = np.isin(np.arange(len(texts)), row_texts[subsets[0].rows])
    distinct_findings = {finding.message: finding for finding in findings}.values()
    tables = joined_parts(parts) | {
        "about": pd.DataFrame([_about(settings, target, holding, goes_with_author)]),
        "texts": texts.assign(used=is_used),
        "findings": findings_table([*distinct_findings, *known.findings]),
    }
    if "maps" in tables:
        rows = labels[: len(fragments.texts)].assign(words=fragments.stops - fragments.starts)
        drawn = rows.merge(tables["maps"][["text", "start"]].drop_duplicates())
        located = located_sample(known, list(drawn["text"]))
        tables["excerpts"] = excerpts_table(openings(known, drawn, located))
    return Outcome(settings, tables)


def _dataset(
    known: Prepared,
    fragments: Fragments,
    grid: Sequence[Cell],
    more_families: Sequence[Family],
    cases: np.ndarray,
) -> LazyDataset:
    """The counts, kept with the workers. Culling and the like are not for the report's families.

    Its groups are the independent cases, so that a model's inner folds hold out what the outer do.
    """
    asked = dataset_of(known, fragments, families_of(grid))
    more = dataset_of(known, fragments, more_families, Selection())
    counts = {**asked.counts, **more.counts}
    known.session.keep(list(counts.values()))
    labels = replace(asked.labels, rows=asked.rows.assign(group=cases))
    return replace(asked, counts=counts, tokens={**asked.tokens, **more.tokens}, labels=labels)


def _outside_rows(outside: Prepared, length: int | None) -> Fragments:
    if length:
        return cut(outside.sizes, length, 0)
    return Fragments.whole(outside.sizes, np.flatnonzero(outside.sizes))


def _outside_training(
    subset: Subset, known: Prepared, outside: Prepared, table: pd.DataFrame, row_texts: np.ndarray
) -> tuple[np.ndarray, list[Finding]]:
    """The known rows that share nothing with the tested texts, and findings on what is left out."""
    findings = []
    tested = np.unique(row_texts[subset.outside]) - len(known.sizes)
    if len(untested := np.setdiff1d(np.arange(len(outside.sizes)), tested)):
        names = listing((outside.corpus.texts[n].id.removeprefix(OUTSIDE) for n in untested), NAMED)
        message = f"Left out of the outside test, being too short: {names}."
        findings.append(Finding("short-text", message))
    rows = table.iloc[subset.rows]
    is_related = rows["group"].isin(related_groups(known, outside, tested)).to_numpy()
    if is_related.any():
        copies = listing(rows["text"][is_related].sort_index().unique(), NAMED)
        if rows["actual"][~is_related].nunique() < 2:
            raise StylodistError(
                "test: nothing is left to tell apart without the texts that share text or a work"
                f" with the outside ones: {copies}."
            )
        message = f"Not trained on for the outside test, which shares their text or work: {copies}."
        findings.append(Finding("test-copy", message))
    return subset.rows[~is_related], findings


def _about(
    settings: ClassifySettings, target: Target, holding: Holding, goes_with_author: bool
) -> dict[str, Any]:
    return {
        "target": target.sought,
        "split": settings.split,
        "length": settings.length or 0,
        "column": target.column,
        "hold_out": holding.column,
        "authors_held_out": holding.by_author,
        "follows_authors": goes_with_author,
        "regression": target.is_regression,
    }
