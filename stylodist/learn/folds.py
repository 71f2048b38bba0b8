"""Folds that hold out whole groups, and the features that a fold's training rows choose."""

from typing import Any

import numpy as np
from scipy import sparse

ALWAYS = -1  # The fold of rows that are never held out.


def assign_folds(labels: np.ndarray, groups: np.ndarray, count: int, seed: int) -> np.ndarray:
    """Each row's fold. Largest first, a group goes where its labels are scarcest so far."""
    _, groups = np.unique(groups, return_inverse=True)
    sizes = sparse.csr_array((np.ones(len(labels)), (groups, labels)))
    order = np.random.default_rng(seed).permutation(sizes.shape[0])
    order = order[np.argsort(-sizes.sum(axis=1)[order], kind="stable")]
    loads, totals = np.zeros((sizes.shape[1], count)), np.zeros(count)
    folds = np.empty(sizes.shape[0], np.int64)
    for group in order:
        own = slice(*sizes.indptr[group : group + 2])
        held, rows = sizes.indices[own], sizes.data[own]
        folds[group] = fold = np.lexsort((totals, rows @ loads[held]))[0]
        loads[held, fold] += rows
        totals[fold] += rows.sum()
    return folds[groups]


def groups_per_label(labels: np.ndarray, groups: np.ndarray, count: int) -> np.ndarray:
    return np.bincount(np.unique(groups.astype(np.int64) * count + labels) % count, minlength=count)


def top_columns(weights: np.ndarray, most: int | None) -> np.ndarray:
    """The weightiest first. A tie for the last places is left out whole: the columns' own order
    comes from the whole corpus, so it would let held-out texts choose."""
    columns = np.flatnonzero(weights > 0)
    if most and len(columns) > most:
        own = weights[columns]
        heavy = own[own > own.mean()]  # The many ties among the rest make a partition slow.
        bar = np.partition(heavy if len(heavy) > most else own, -most - 1)[-most - 1]
        above = columns[weights[columns] > bar * (1 + 1e-12)]
        columns = above if len(above) else columns[weights[columns] >= bar][:most]
    return columns[np.argsort(-weights[columns], kind="stable")]


def sum_rows(matrix: Any, labels: np.ndarray, count: int = 0) -> Any:
    """The sum of the rows that have each label; sparse if the matrix is."""
    ones = np.ones(len(labels), matrix.dtype), (labels, np.arange(len(labels)))
    return sparse.csr_array(ones, (max(count, labels.max(initial=-1) + 1), len(labels))) @ matrix
