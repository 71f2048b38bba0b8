"""Rows as points in a plane."""

import numpy as np
from scipy.sparse.linalg import eigsh


def classical_mds(distances: np.ndarray) -> np.ndarray:
    products = -0.5 * distances**2
    products -= products.mean(axis=0)
    products -= products.mean(axis=1)[:, None]
    values, vectors = _two_largest(products)
    return np.asarray(vectors * np.sqrt(values))


def principal_components(table: np.ndarray, scaled: bool) -> tuple[np.ndarray, ...]:
    """Coordinates, loadings of unit length, and the share of the variance, for two components."""
    x = table - table.mean(axis=0)
    if scaled:
        spread = x.std(axis=0, ddof=1)
        x /= np.where(spread > 1e-12 * abs(table).max(axis=0), spread, np.inf)
    if len(x) < x.shape[1]:
        values, vectors = _two_largest(x @ x.T)
        loadings = x.T @ vectors / np.sqrt(np.where(values > 0, values, np.inf))
    else:
        values, loadings = _two_largest(x.T @ x)
    return x @ loadings, loadings, values / max((x**2).sum(), 1e-300)


def _two_largest(symmetric: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Eigenvalues, none below zero, and eigenvectors whose largest entry is positive."""
    if len(symmetric) > 300 and symmetric.any():
        start = np.random.default_rng(0).random(len(symmetric))
        values, vectors = eigsh(symmetric, 2, which="LA", v0=start)
    else:
        values, vectors = np.linalg.eigh(np.pad(symmetric, (0, int(len(symmetric) < 2))))
    values, vectors = np.maximum(values[:-3:-1], 0), vectors[: len(symmetric), :-3:-1]
    return values, vectors * np.sign(vectors[abs(vectors).argmax(axis=0), [0, 1]])
