"""Rows as points in a plane."""

from typing import NamedTuple

import numpy as np
from scipy.sparse.linalg import eigsh

MOST_DENSE_ROWS = 300  # With more, Lanczos finds two eigenvectors faster than LAPACK finds all.
CONSTANT = 1e-12  # A column whose sd is below this share of its size varies only by rounding.


class Components(NamedTuple):
    """The first two principal components."""

    coordinates: np.ndarray  # Rows × 2.
    loadings: np.ndarray  # Features × 2, each column of unit length.
    shares: np.ndarray  # Of the variance.


def classical_mds(distances: np.ndarray) -> np.ndarray:
    """Rows × 2 coordinates whose distances are nearest to these (Torgerson 1952)."""
    return points_of_products(-0.5 * distances**2)


def points_of_products(products: np.ndarray) -> np.ndarray:
    """Classical MDS of rows with these inner products."""
    centred = products - products.mean(axis=0, dtype=np.float64)
    centred -= centred.mean(axis=1, keepdims=True)
    values, vectors = _two_largest(centred)
    return np.asarray(vectors * np.sqrt(values))


def principal_components(table: np.ndarray, scaled: bool) -> Components:
    """PCA of the columns' correlations if `scaled`, and otherwise of their covariances.

    It equals scikit-learn's, whose import would take longer than all of a small job's work.
    """
    centred = table - table.mean(axis=0)
    if scaled:
        spreads = centred.std(axis=0, ddof=1)
        centred /= np.where(spreads > CONSTANT * abs(table).max(axis=0), spreads, np.inf)
    rows, features = centred.shape
    if rows < features:
        values, vectors = _two_largest(centred @ centred.T)
        loadings = centred.T @ vectors / np.sqrt(np.where(values > 0, values, np.inf))
    else:
        values, loadings = _two_largest(centred.T @ centred)
    return Components(centred @ loadings, loadings, values / ((centred**2).sum() or 1))


def _two_largest(symmetric: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Two eigenvalues, none below zero, and eigenvectors whose largest entry is positive."""
    size = len(symmetric)
    if size > MOST_DENSE_ROWS and symmetric.any():
        start = np.random.default_rng(0).random(size)
        values, vectors = eigsh(symmetric, k=2, which="LA", v0=start)
    else:
        values, vectors = np.linalg.eigh(np.pad(symmetric, (0, max(2 - size, 0))))
    values = np.maximum(values[::-1][:2], 0)
    vectors = vectors[:size, ::-1][:, :2]
    largest_entries = vectors[abs(vectors).argmax(axis=0), [0, 1]]
    return values, vectors * np.sign(largest_entries)
