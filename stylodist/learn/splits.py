"""Ways to part rows into training and test. All of them keep a group's rows together."""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
from scipy import sparse


class Split(NamedTuple):
    """The numbers of the rows to learn from, and of those to score. Others take no part."""

    training: np.ndarray
    test: np.ndarray


def by_group(labels: np.ndarray, groups: np.ndarray, count: int, seed: int) -> list[Split]:
    """Stratified folds of whole groups. Every row is tested once."""
    return _splits_of(assign_folds(labels, groups, count, seed))


def by_value(
    target: np.ndarray,
    values: np.ndarray,
    groups: np.ndarray,
    count: int,
    seed: int,
    repeats: int = 1,
) -> list[list[Split]]:
    """Different deals of stratified folds, in which no row is judged by one with its value.

    The values number the works, the authors, or the cells of any column. A group may have several
    values, so its rows are left out of training wherever one of them is tested. A row whose class
    is then not among two in training cannot be judged, and is not tested.
    """
    strata = strata_of(target)
    deals: dict[bytes, list[Split]] = {}
    for repeat in range(repeats):
        # Dealing the largest first gives the most even folds, but much the same ones every time.
        folds = assign_folds(strata, values, count, seed + repeat, largest_first=not repeat)
        _, first_rows, folds = np.unique(folds, return_index=True, return_inverse=True)
        splits = [_judged(apart(split, groups), target) for split in _splits_of(folds)]
        deals.setdefault(first_rows[folds].tobytes(), [s for s in splits if len(s.test)])
    return [deal for deal in deals.values() if deal]


def crossed(first: Sequence[Split], second: Sequence[Split], target: np.ndarray) -> list[Split]:
    """A split for each pair of folds from two deals, which holds out what both of them do."""
    splits = [
        Split(np.intersect1d(one.training, other.training), np.intersect1d(one.test, other.test))
        for one, other in product(first, second)
    ]
    judged = [_judged(split, target) for split in splits]
    return [split for split in judged if len(split.test)]


def inner_splits(labels: np.ndarray, groups: np.ndarray, count: int, seed: int) -> list[Split]:
    """Up to `count` folds for tuning, each with two different labels on both of its sides."""
    strata = strata_of(labels)
    most_groups = groups_per_label(strata, groups, strata.max() + 1).max()
    splits = by_group(strata, groups, min(count, max(most_groups, 2)), seed)
    return [split for split in splits if all(len(np.unique(labels[side])) > 1 for side in split)]


def strata_of(target: np.ndarray) -> np.ndarray:
    """What folds should have alike: the classes, or the quartiles of a number."""
    if target.dtype.kind != "f":
        return target
    return np.searchsorted(np.quantile(target, [0.25, 0.5, 0.75]), target)


def apart(split: Split, values: np.ndarray) -> Split:
    """The split without the training rows that share a value with any test row."""
    shared = np.isin(values[split.training], values[split.test])
    return Split(split.training[~shared], split.test)


def assign_folds(
    labels: np.ndarray, groups: np.ndarray, count: int, seed: int, largest_first: bool = True
) -> np.ndarray:
    """Each row's fold. In its turn, a group goes where its labels are scarcest so far."""
    _, groups = np.unique(groups, return_inverse=True)
    sizes = sparse.csr_array((np.ones(len(labels)), (groups, labels)))  # Groups × labels.
    order = np.random.default_rng(seed).permutation(sizes.shape[0])
    if largest_first:
        order = order[np.argsort(-sizes.sum(axis=1)[order], kind="stable")]
    label_loads = np.zeros((sizes.shape[1], count))
    fold_loads = np.zeros(count)
    folds = np.empty(sizes.shape[0], np.int64)
    for group in order:
        entries = slice(*sizes.indptr[group : group + 2])
        group_labels = sizes.indices[entries]
        group_rows = sizes.data[entries]
        fold = np.lexsort((fold_loads, group_rows @ label_loads[group_labels]))[0]
        folds[group] = fold
        label_loads[group_labels, fold] += group_rows
        fold_loads[fold] += group_rows.sum()
    return folds[groups]


def groups_per_label(labels: np.ndarray, groups: np.ndarray, count: int) -> np.ndarray:
    """For each of `count` labels, the number of different groups that have it."""
    cells = np.unique(groups.astype(np.int64) * count + labels)
    return np.bincount(cells % count, minlength=count)


def _splits_of(folds: np.ndarray) -> list[Split]:
    return [
        Split(np.flatnonzero(folds != fold), np.flatnonzero(folds == fold))
        for fold in np.unique(folds)
    ]


def _judged(split: Split, target: np.ndarray) -> Split:
    """The split with only the test rows that its training rows could get right or wrong."""
    learnt = np.unique(target[split.training])
    if len(learnt) < 2:
        return Split(split.training, split.test[:0])
    if target.dtype.kind == "f":
        return split
    return Split(split.training, split.test[np.isin(target[split.test], learnt)])
