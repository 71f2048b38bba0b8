"""Datasets whose counts stay with the workers, and the one loop over folds."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from stylodist.block import Counts
from stylodist.counting.fragments import Fragments, stack_rows
from stylodist.counting.notation import Family
from stylodist.counting.vocabulary import Selection
from stylodist.engine.graph import Node, task
from stylodist.engine.preparing import Prepared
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

    @property
    def rows(self) -> pd.DataFrame:
        return self.labels.rows

    def labelled(self, target: np.ndarray, classes: Sequence[str]) -> "LazyDataset":
        """The same counts with another target. No classes make it a regression."""
        return replace(self, labels=replace(self.labels, target=target, classes=tuple(classes)))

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
    for family, (part, _) in zip(families, prepared.counted(families, selection), strict=True):
        tokens[family] = part.tokens[:widest]
        batches = part.batches(fragments, slice(None), len(tokens[family]))
        counts[family] = task(stack_rows, batches)
    rows = _rows_of(prepared, fragments)
    classes = sorted({text.author for text in prepared.corpus.texts})
    target = pd.Index(classes).get_indexer(rows["author"])
    return LazyDataset(counts, tokens, Dataset({}, rows, target, tuple(classes)))


def cross_validate(
    session: Session,
    dataset: LazyDataset,
    models: Sequence[Model],
    splits: Sequence[Split],
    observe: Observer | None = None,
    stage: str = "Validating",
) -> list[HeldOut]:
    """For each model, the scores of every split's test rows, after fitting on its training rows.

    A model with a closed form is fitted once, and is not observed.
    """
    results = [HeldOut(splits, [np.empty(0)] * len(splits), [None] * len(splits)) for _ in models]
    batches: dict[Hashable, list[int]] = {}
    for number, model in enumerate(models):
        batches.setdefault(model.batch, []).append(number)
    nodes = []
    destinations = []  # For each task, the models and the splits that it answers for.
    for numbers in batches.values() if splits else ():
        members = [models[number] for number in numbers]
        lead = members[0]
        whole = dataset.node(list(dict.fromkeys(f for model in members for f in model.families)))
        if isinstance(lead, ClosedForm):
            nodes.append(task(_closed_form, whole, models=members, splits=splits))
            destinations.append((numbers, range(len(splits))))
            continue
        fit = session.runner.apart(_fit_and_score) if lead.needs_own_process else _fit_and_score
        for place, split in enumerate(splits):
            nodes.append(
                task(fit, whole, models=members, split=split, observe=observe, on_gpu=lead.on_gpu)
            )
            destinations.append((numbers, range(place, place + 1)))
    answers = session.gather(*nodes, stage=stage)
    for (numbers, places), by_model in zip(destinations, answers, strict=True):
        for number, by_split in zip(numbers, by_model, strict=True):
            for place, (scores, observed) in zip(places, by_split, strict=True):
                results[number].scores[place] = scores
                results[number].observed[place] = observed
    return results


def _rows_of(prepared: Prepared, fragments: Fragments) -> pd.DataFrame:
    texts = prepared.corpus.texts
    audit = prepared.audit
    by_text = pd.DataFrame(
        {
            "text": [text.id for text in texts],
            "author": [text.author for text in texts],
            "work": getattr(audit, "works", audit.groups),
            "copy_group": getattr(audit, "copy_groups", audit.groups),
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
    dataset: Dataset, models: Sequence[ClosedForm], splits: Sequence[Split]
) -> list[list[tuple[np.ndarray, None]]]:
    return [
        [(scores, None) for scores in model.held_out_scores(dataset, splits)] for model in models
    ]
