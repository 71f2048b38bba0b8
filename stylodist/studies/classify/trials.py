"""The grid's cross-validation, and its outside test."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np
import pandas as pd

from stylodist.engine.learning import LazyDataset, Observer, Trial, cross_validate, run_trials
from stylodist.engine.session import Session
from stylodist.learn.model import HeldOut
from stylodist.learn.splits import Split
from stylodist.studies.classify import tables
from stylodist.studies.classify.grid import Cell
from stylodist.studies.classify.leader import leader_of
from stylodist.studies.classify.observing import observe
from stylodist.studies.classify.rows import Subset, without_validation
from stylodist.studies.classify.settings import NETWORKS, ClassifySettings
from stylodist.studies.job import Part


@dataclass(frozen=True)
class Trials:
    """One subset, ready for any models to be tried on."""

    session: Session
    settings: ClassifySettings
    subset: Subset
    known: LazyDataset
    labels: pd.DataFrame  # The text, author, start and actual of all rows, known and then outside.

    @property
    def dataset(self) -> LazyDataset:
        return self.known.labelled(self.subset.target[: len(self.known.rows)], self.subset.classes)

    def trial(
        self, cells: Sequence[Cell], splits: Sequence[Split], observer: Observer | None
    ) -> Trial:
        return Trial(self.dataset, [cell.model for cell in cells], splits, observer)

    def splits_for(self, cell: Cell) -> list[Split]:
        """All the folds. Of an 80/10/10 split, only a network has a use for the middle tenth."""
        if self.settings.split == "folds" or cell.model.name in NETWORKS:
            return self.subset.splits
        return without_validation(self.subset, self.settings.seed)


class Validated(NamedTuple):
    parts: list[Part]
    leader: Cell
    held_out: HeldOut  # The leader's.


def validate_grid(trials: Trials, grid: Sequence[Cell], with_maps: bool) -> Validated:
    """The tables of every cell, and the leading cell's predictions."""
    subset = trials.subset
    results = _held_out(trials, grid, partial(observe, maps=with_maps))
    parts: list[Part] = []
    folds = []
    for cell, held_out in zip(grid, results, strict=True):
        cell_tables = tables.validated(subset, cell.model, held_out)
        folds.append(cell_tables["folds"])
        cell_tables["scores"] = pd.DataFrame([tables.summary(subset, held_out, folds[-1])])
        for name, rows in (*cell_tables.items(), *tables.network_tables(held_out, trials.labels)):
            parts.append((name, rows.assign(**cell.key)))
    best, figures = leader_of(subset, folds, results)
    leader = grid[best]
    sizes = {"texts": len(subset.rows), "repeats": len(subset.deals)}
    parts.append(("leaders", pd.DataFrame([leader.key | figures | sizes])))
    by_fold = [
        tables.predictions(subset, leader.model, trials.labels.iloc[split.test], scores)
        for split, scores in zip(subset.deals[0], results[best].scores, strict=False)
    ]
    predictions = pd.concat(rows.assign(fold=fold) for fold, rows in enumerate(by_fold, 1))
    parts.append(("predictions", predictions.sort_index()))
    composition = trials.labels.iloc[subset.rows].groupby("author")["text"].nunique()
    parts.append(("composition", composition.rename("texts").reset_index()))
    return Validated(parts, leader, results[best])


def outside_test(
    trials: Trials, grid: Sequence[Cell], outside: LazyDataset, training: np.ndarray
) -> Iterator[Part]:
    """Every cell's answers for the outside rows, after training on these known ones."""
    subset = trials.subset
    counts = {family: trials.known.counts[family] for family in outside.counts}
    dataset = replace(trials.dataset, counts=counts).followed_by(outside)
    models = [cell.model for cell in grid]
    split = Split(training, subset.outside)
    results = cross_validate(trials.session, dataset, models, [split], stage="Testing")
    for cell, held_out in zip(grid, results, strict=True):
        for name, rows in tables.outside(subset, cell.model, trials.labels, held_out.scores[0]):
            yield name, rows.assign(**cell.key)


def _held_out(trials: Trials, grid: Sequence[Cell], observer: Observer) -> list[HeldOut]:
    """Each cell's scores in all of its folds."""
    networks = [cell for cell in grid if cell.model.name in NETWORKS]
    others = [cell for cell in grid if cell.model.name not in NETWORKS]
    kinds = [cells for cells in (networks, others) if cells]
    planned = [trials.trial(cells, trials.splits_for(cells[0]), observer) for cells in kinds]
    results = chain.from_iterable(run_trials(trials.session, planned, "Classifying"))
    by_name = {
        (cell.features, cell.model.name): held_out
        for cell, held_out in zip(networks + others, results, strict=True)
    }
    return [by_name[cell.features, cell.model.name] for cell in grid]
