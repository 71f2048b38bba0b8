"""Ways to part rows into training and test. All of them keep a group's rows together."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

ALWAYS = -1  # The fold of rows that are never held out.


class Split(NamedTuple):
    """The numbers of the rows to learn from, and of those to score. Others take no part."""

    training: np.ndarray
    test: np.ndarray


def by_group(labels: np.ndarray, groups: np.ndarray, count: int, seed: int) -> list[Split]:
    """Stratified folds of whole groups. Every row is tested once."""
    folds = assign_folds(labels, groups, count, seed)
    return [
        Split(np.flatnonzero(folds != fold), np.flatnonzero(folds == fold))
        for fold in np.unique(folds)
    ]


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


def assign_folds(labels: np.ndarray, groups: np.ndarray, count: int, seed: int) -> np.ndarray:
    """Each row's fold. Largest first, a group goes where its labels are scarcest so far."""
    _, groups = np.unique(groups, return_inverse=True)
    sizes = sparse.csr_array((np.ones(len(labels)), (groups, labels)))  # Groups × labels.
    shuffled = np.random.default_rng(seed).permutation(sizes.shape[0])
    order = shuffled[np.argsort(-sizes.sum(axis=1)[shuffled], kind="stable")]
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
