"""What lies behind the scores: the masked control, SHAP values, maps and the learning curve."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from stylodist.engine.learning import run_trials
from stylodist.learn.arrays import sum_rows
from stylodist.learn.model import HeldOut
from stylodist.learn.splits import Split, assign_folds, strata_of
from stylodist.studies.classify import tables
from stylodist.studies.classify.grid import TAGS, Cell, cell_of, controls
from stylodist.studies.classify.observing import Explanation, explain, observe, spaced
from stylodist.studies.classify.rows import Subset
from stylodist.studies.classify.trials import Trials
from stylodist.studies.job import Part

PARTS = 8  # The learning curve deals a fold's training works into so many parts,
CURVE_PARTS = (1, 2, 4)  # and trains on this many of them, before the fold's own fit on all.
CURVE_FOLDS = 3


def insights(
    trials: Trials, grid: Sequence[Cell], leader: Cell, held_out: HeldOut
) -> Iterator[Part]:
    """The report's further tables. `held_out` is the leading cell's."""
    subset = trials.subset
    settings = trials.settings
    method = "logistic" if subset.classes else "ridge"
    if any(cell.model.name == "catboost" for cell in grid):
        method = "catboost"
    explained = [cell_of(settings, name, method) for name in settings.explain or [leader.features]]
    masked = controls(settings, grid, is_regression=not subset.classes)
    first_deal = trials.splits_for(masked[0])[: len(subset.deals[0])]
    curve_folds = held_out.splits[: min(CURVE_FOLDS, len(first_deal))]
    shares, smaller = _smaller_splits(subset, curve_folds, settings.seed)
    planned = [
        trials.trial(explained, [Split(subset.rows, spaced(subset.rows))], explain),
        trials.trial(masked, first_deal, None),
        trials.trial([leader], smaller, observe),
    ]
    explanations, of_masked, (of_smaller,) = run_trials(trials.session, planned, "Explaining")
    yield "control", _control(replace(subset, deals=subset.deals[:1]), masked, of_masked)
    points = [
        *zip(shares, *of_smaller, strict=True),
        *zip([1.0] * len(curve_folds), *held_out, strict=False),
    ]
    yield "learning", _learning_curve(subset, leader, points)
    for cell, result in zip(explained, explanations, strict=True):
        yield from _explanation(trials, cell, result.observed[0])
    for family in TAGS:
        if family in trials.known.counts:
            (counts,) = trials.session.gather(trials.known.counts[family])
            shares = counts.take(trials.subset.rows).frequencies().toarray()
            authors = trials.labels["author"].iloc[trials.subset.rows]
            tags = trials.known.tokens[family].to_pylist()
            yield family.unit.replace("-", "_"), _tag_shares(shares, tags, authors)


def _control(subset: Subset, cells: Sequence[Cell], results: Sequence[HeldOut]) -> pd.DataFrame:
    """The scores with every word masked."""
    rows = []
    for cell, held_out in zip(cells, results, strict=True):
        folds = tables.validated(subset, cell.model, held_out)["folds"]
        rows.append(tables.summary(subset, held_out, folds) | {"features": cell.features})
    table = pd.DataFrame(rows).assign(typography=["plain", "printed"])
    return table.filter(["typography", "features", "auc", "auc_sd", "mae", "r2"])


def _smaller_splits(
    subset: Subset, folds: Sequence[Split], seed: int
) -> tuple[list[float], list[Split]]:
    """Shares of the folds' training works, and a split for each."""
    shares = []
    splits = []
    for training, test in folds:
        strata = strata_of(subset.target[training])
        parts = assign_folds(strata, subset.cases[training], PARTS, seed)
        for count in CURVE_PARTS:
            kept = training[parts < count]
            if len(kept) < len(training) and len(np.unique(subset.target[kept])) > 1:
                shares.append(count / PARTS)
                splits.append(Split(kept, test))
    return shares, splits


def _learning_curve(
    subset: Subset, leader: Cell, points: Sequence[tuple[float, Split, np.ndarray, Any]]
) -> pd.DataFrame:
    return pd.DataFrame(
        tables.measured(subset, leader.model, split.test, scores)[0]
        | tables.noted(observed)
        | {"share": share, "texts": len(split.training)}
        for share, split, scores, observed in points
    ).drop(columns="feature_count")


def _explanation(trials: Trials, cell: Cell, explanation: Explanation) -> Iterator[Part]:
    """The SHAP values and the map of one set of features."""
    labels = trials.labels.iloc[spaced(trials.subset.rows)]
    names = [
        f"{family.unit}:{trials.known.tokens[family][place].as_py()}"
        for family, place in explanation.features
    ]
    shap = {
        "feature": np.repeat(names, len(labels)),
        "text": np.tile(labels["text"].to_numpy(), len(names)),
        "value": explanation.values.T.ravel(),
        "shap": explanation.shap.T.ravel(),
    }
    yield "shap", pd.DataFrame(shap).assign(**cell.key)
    points = tables.mapped(labels, explanation.points, "features")
    yield "maps", points.assign(features=cell.features, model="")


def _tag_shares(shares: np.ndarray, tags: Sequence[str], authors: pd.Series) -> pd.DataFrame:
    """Each author's mean share of each word class or transition, and its sd among their texts."""
    numbers, names = authors.factorize(sort=True)
    sizes = np.bincount(numbers)[:, None]
    means = sum_rows(shares, numbers) / sizes
    squares = sum_rows((shares - means[numbers]) ** 2, numbers)
    spreads = np.sqrt(squares / np.maximum(sizes - 1, 1))
    cells = pd.MultiIndex.from_product([names, tags], names=["author", "tags"])
    return cells.to_frame(index=False).assign(share=means.ravel(), sd=spreads.ravel())
