"""Measures of the product x·y: cosines, correlations and Euclidean distances."""

from math import sqrt
from typing import Any

import numpy as np

from stylodist.measures.declaration import Measure, Numbers, product
from stylodist.measures.ranks import Ranks
from stylodist.measures.rows import (
    FREQUENCIES,
    PROPORTIONAL,
    RANKS,
    RANKS_OF_Z,
    ROOTS,
    Z_SCORES,
    Rows,
)


def reciprocal(values: np.ndarray) -> np.ndarray:
    """1 / x, and 0 for 0, which puts an empty row at distance 1 from every other."""
    return 1.0 / np.where(values > 0, values, np.inf)


def root(square: float, size: float) -> float:
    """Of a difference between numbers of some size, whose rounding error a root would magnify."""
    return sqrt(square if square > 1e-14 * size else 0.0)


def norm(rows: Rows) -> tuple[Any, ...]:
    return (reciprocal(np.sqrt(rows.sum(rows.values**2))),)


def rank_norm(ranks: Ranks) -> tuple[Any, ...]:
    return (reciprocal(np.sqrt(ranks.squares)),)


def cosine(s: Numbers, a: Numbers, b: Numbers, m: int) -> float:
    """1 − x·y / (|x| |y|). On centred ranks this is 1 − ρ."""
    return 1.0 - s[0] * (a[0] * b[0])


def centred_norm(rows: Rows) -> tuple[Any, ...]:
    """1 / |x − μ|, and the row's share of what centring takes from a product: x·μ − μ·μ / 2."""
    centre = np.cumsum(rows.context**2)[rows.grid - 1, None]
    shift = rows.sum(rows.values * rows.context[rows.features]) - centre / 2
    squares = rows.sum(rows.values**2) - 2 * shift
    # A row that equals the centre leaves rounding error here, not 0.
    return reciprocal(np.sqrt(np.where(squares > 1e-14 * centre, squares, 0))), shift


def centred_cosine(s: Numbers, a: Numbers, b: Numbers, m: int) -> float:
    """1 − (x − μ)·(y − μ) / (|x − μ| |y − μ|)."""
    return 1.0 - (s[0] - (a[1] + b[1])) * (a[0] * b[0])


def unit_gaps(x: np.ndarray, y: np.ndarray, centre: np.ndarray) -> np.ndarray:
    """1 − cos is half the squared distance between the unit vectors."""
    x, y = (np.nan_to_num(row / np.linalg.norm(row)) for row in (x - centre, y - centre))
    return (x - y) ** 2


def squares(rows: Rows) -> tuple[Any, ...]:
    return rows.sum(rows.values**2), rows.scale


def euclidean(s: Numbers, a: Numbers, b: Numbers, m: int) -> float:
    """√Σ (x − y)² = √(x·x + y·y − 2 x·y)."""
    return root((a[0] + b[0] - 2.0 * s[0]) * a[1], a[0] + b[0])


def argamon(s: Numbers, a: Numbers, b: Numbers, m: int) -> float:
    """√Σ (z − z′)² / m, in which the centres cancel."""
    return euclidean(s, a, b, m) * (1.0 / m)


def square_gaps(x: np.ndarray, y: np.ndarray, c: np.ndarray) -> np.ndarray:
    return (x - y) ** 2


COSINE = Measure("cosine", "Cosine", PROPORTIONAL, (product,), norm, cosine, unit_gaps)
COSINE_DELTA = Measure(
    "cosine-delta", "Cosine", Z_SCORES, (product,), centred_norm, centred_cosine, unit_gaps
)
SPEARMAN = Measure("spearman", "Spearman", RANKS, (product,), rank_norm, cosine, unit_gaps)
SPEARMAN_DELTA = Measure(
    "spearman-delta", "Spearman", RANKS_OF_Z, (product,), rank_norm, cosine, unit_gaps
)
EUCLIDEAN = Measure(
    "euclidean", "Euclidean", FREQUENCIES, (product,), squares, euclidean, square_gaps
)
ARGAMON = Measure("argamon", "Euclidean", Z_SCORES, (product,), squares, argamon, square_gaps)
MATUSITA = Measure("matusita", "Matusita", ROOTS, (product,), squares, euclidean, square_gaps)
