"""Datasets whose counts stay with the workers, and the one loop over folds."""

from collections.abc import Callable, Collection, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from stylodist.block import Counts
from stylodist.counting.fragments import Fragments, stack_rows
from stylodist.counting.notation import UNITS, Family
from stylodist.counting.vocabulary import Selection
from stylodist.engine.features import Counted
from stylodist.engine.graph import Node, task
from stylodist.engine.preparing import Prepared
from stylodist.engine.remembering import gather_remembered
from stylodist.engine.session import Session
from stylodist.learn.dataset import UNKNOWN, Dataset
from stylodist.learn.model import ClosedForm, Fitted, HeldOut, Model
from stylodist.learn.splits import Split

Observer = Callable[[Fitted, Dataset, Dataset], Any]
"""From a fitted model, its training rows and its test rows, to whatever else the caller needs."""


@dataclass(frozen=True)
class LazyDataset:
    """A dataset's rows and labels, and a task for each family's counts."""

    counts: Mapping[Family, Node]
    tokens: Mapping[Family, pa.Array]  # The names of each family's columns.
    labels: Dataset  # Without counts.
    parts: Mapping[Family, Counted] = field(default_factory=dict)  # What the counts come from.

    @property
    def rows(self) -> pd.DataFrame:
        return self.labels.rows

    def labelled(self, target: np.ndarray, classes: Sequence[str]) -> "LazyDataset":
        """The same counts with another target. No classes make it a regression."""
        return replace(self, labels=replace(self.labels, target=target, classes=tuple(classes)))

    def beside(self, other: "LazyDataset") -> "LazyDataset":
        """The same rows, with the other's families too."""
        labels = replace(self.labels, names={**self.labels.names, **other.labels.names})
        counts = {**self.counts, **other.counts}
        tokens = {**self.tokens, **other.tokens}
        return LazyDataset(counts, tokens, labels, {**self.parts, **other.parts})

    def followed_by(self, other: "LazyDataset") -> "LazyDataset":
        """These rows and then the other's, whose class is unknown and whose groups are new."""
        counts = {
            family: task(stack_rows, [node, other.counts[family]])
            for family, node in self.counts.items()
        }
        added = other.rows.assign(group=other.rows["group"] + self.rows["group"].max() + 1)
        unknown = np.full(len(added), np.nan if self.labels.is_regression else UNKNOWN)
        labels = replace(
            self.labels,
            rows=pd.concat([self.rows, added], ignore_index=True),
            target=np.concatenate([self.labels.target, unknown]),
        )
        return LazyDataset(counts, self.tokens, labels)

    def node(self, families: Sequence[Family]) -> Node:
        """A task that gives the `Dataset` of these families."""
        counts = [self.counts[family] for family in families]
        return task(_assemble, counts, families=tuple(families), labels=self.labels)


def dataset_of(
    prepared: Prepared,
    fragments: Fragments,
    families: Sequence[Family],
    selection: Selection | None = None,
    widest: int | None = None,
) -> LazyDataset:
    """The fragments' counts of each family's `widest` top features, with authors as the classes.

    For texts prepared like a known corpus, the columns are the known corpus's.
    """
    counts = {}
    tokens = {}
    parts = {}
    for family, (part, _) in zip(families, prepared.counted(families, selection), strict=True):
        parts[family] = part
        tokens[family] = part.tokens[:widest]
        batches = part.batches(fragments, slice(None), len(tokens[family]))
        counts[family] = task(stack_rows, batches)
    rows = _rows_of(prepared, fragments)
    classes = sorted({text.author for text in prepared.corpus.texts})
    names = {f: tokens[f].to_pylist() for f in families if UNITS[f.unit].closed}
    target = pd.Index(classes).get_indexer(rows["author"])
    return LazyDataset(counts, tokens, Dataset({}, rows, target, tuple(classes), names), parts)


class Trial(NamedTuple):
    """Models to fit and score on each of some splits."""

    dataset: LazyDataset
    models: Sequence[Model]
    splits: Sequence[Split]
    observe: Observer | None = None
    watched: Collection[int] | None = None  # The places of the splits to observe, if not all.

    def observer_at(self, place: int) -> Observer | None:
        return self.observe if self.watched is None or place in self.watched else None


def cross_validate(
    session: Session,
    dataset: LazyDataset,
    models: Sequence[Model],
    splits: Sequence[Split],
    observe: Observer | None = None,
    stage: str = "Validating",
) -> list[HeldOut]:
    """For each model, the scores of every split's test rows, after fitting on its training rows."""
    return run_trials(session, [Trial(dataset, models, splits, observe)], stage)[0]


def run_trials(session: Session, trials: Sequence[Trial], stage: str) -> list[list[HeldOut]]:
    """`cross_validate` for several trials at once, so that the workers can share them."""
    results = []
    nodes = []
    destinations = []  # For each task: the results that it fills, and at which splits.
    for trial in trials:
        count = len(trial.splits)
        held_out = [
            HeldOut(trial.splits, [np.empty(0)] * count, [None] * count) for _ in trial.models
        ]
        results.append(held_out)
        for numbers, places, node in _tasks(session, trial):
            nodes.append(node)
            destinations.append(([held_out[number] for number in numbers], places))
    answers = gather_remembered(session, nodes, stage)
    for (filled, places), by_model in zip(destinations, answers, strict=True):
        for result, by_split in zip(filled, by_model, strict=True):
            for place, (scores, observed) in zip(places, by_split, strict=True):
                result.scores[place] = scores
                result.observed[place] = observed
    return results


def _tasks(session: Session, trial: Trial) -> Iterator[tuple[list[int], range, Node]]:
    """Each task, with the models and the splits that it answers for."""
    batches: dict[Hashable, list[int]] = {}
    for number, model in enumerate(trial.models if trial.splits else ()):
        batches.setdefault(model.batch, []).append(number)
    places = range(len(trial.splits))
    for numbers in batches.values():
        models = [trial.models[number] for number in numbers]
        lead = models[0]
        families = dict.fromkeys(family for model in models for family in model.families)
        whole = trial.dataset.node(list(families))
        if isinstance(lead, ClosedForm):
            observers = [trial.observer_at(place) for place in places]
            node = task(_closed_form, whole, models=models, splits=trial.splits, observe=observers)
            yield numbers, places, node
            continue
        fit = session.runner.apart(_fit_and_score) if lead.needs_own_process else _fit_and_score
        for place, split in enumerate(trial.splits):
            observe = trial.observer_at(place)
            node = task(fit, whole, models=models, split=split, observe=observe, on_gpu=lead.on_gpu)
            yield numbers, range(place, place + 1), node


def _rows_of(prepared: Prepared, fragments: Fragments) -> pd.DataFrame:
    texts = prepared.corpus.texts
    audit = prepared.audit
    by_text = pd.DataFrame(
        {
            "text": [text.id for text in texts],
            "author": [text.author for text in texts],
            "work": audit.works,
            "copy_group": audit.copy_groups,
            "group": audit.groups,
        }
    )
    rows = by_text.iloc[fragments.texts].reset_index(drop=True)
    return rows.assign(start=fragments.starts, stop=fragments.stops)


def _assemble(counts: Sequence[Counts], families: Sequence[Family], labels: Dataset) -> Dataset:
    return replace(labels, counts=dict(zip(families, counts, strict=True)))


def _fit_and_score(
    dataset: Dataset, models: Sequence[Model], split: Split, observe: Observer | None
) -> list[list[tuple[np.ndarray, Any]]]:
    training = dataset.take(split.training)
    test = dataset.take(split.test).unlabelled()
    answers = []
    for model in models:
        fitted = model.fit(training)
        observed = observe(fitted, training, test) if observe else None
        answers.append([(fitted.scores(test), observed)])
    return answers


def _closed_form(
    dataset: Dataset,
    models: Sequence[ClosedForm],
    splits: Sequence[Split],
    observe: Sequence[Observer | None],
) -> list[list[tuple[np.ndarray, Any]]]:
    answers = []
    for model in models:
        by_split = []
        fits = model.fit_each(dataset, splits)
        for split, observer, (fitted, scores) in zip(splits, observe, fits, strict=True):
            observed = None
            if observer:
                test = dataset.take(split.test).unlabelled()
                observed = observer(fitted, dataset.take(split.training), test)
            by_split.append((scores, observed))
        answers.append(by_split)
    return answers
