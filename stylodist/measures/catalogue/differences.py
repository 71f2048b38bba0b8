"""Measures of Σ |x − y|, which is Σ x + Σ y − 2 Σ min(x, y)."""

from typing import Any

import numpy as np

from stylodist.measures.declaration import Measure, Numbers, smaller
from stylodist.measures.rows import (
    COUNTS,
    ENTROPY_WEIGHTED,
    PLACED_Z_SCORES,
    ROOTS,
    Z_SCORES,
    Rows,
)


def mass(rows: Rows) -> tuple[Any, ...]:
    return rows.sum(rows.values), rows.scale


def gaps(x: np.ndarray, y: np.ndarray, c: np.ndarray) -> np.ndarray:
    return abs(x - y)


def manhattan(s: Numbers, a: Numbers, b: Numbers, m: int) -> float:
    return (a[0] + b[0] - 2.0 * s[0]) * a[1]


def burrows(s: Numbers, a: Numbers, b: Numbers, m: int) -> float:
    """The mean of |z − z′|, in which the centres cancel."""
    return (a[0] + b[0] - 2.0 * s[0]) * (a[1] / m)


def soergel(s: Numbers, a: Numbers, b: Numbers, m: int) -> float:
    """1 − Σ min / Σ max, and 1 for two empty rows."""
    return 1.0 - s[0] / max(a[0] + b[0] - s[0], 1e-300)


def placed_smaller(x: float, y: float, place: float) -> float:
    return place * min(x, y)


def placed_mass(rows: Rows) -> tuple[Any, ...]:
    return *mass(rows), rows.sum(rows.values * rows.context[rows.features])


def eder(s: Numbers, a: Numbers, b: Numbers, m: int) -> float:
    """Σ |z − z′| (m − i + 2)/m for the i-th feature: two running sums serve every m."""
    plain = a[0] + b[0] - 2.0 * s[0]
    placed = a[2] + b[2] - 2.0 * s[1]
    return ((m + 2) * plain - placed) * (a[1] / m)


def eder_shares(x: np.ndarray, y: np.ndarray, place: np.ndarray) -> np.ndarray:
    return abs(x - y) * (len(x) - place + 2)


MANHATTAN = Measure("manhattan", "Manhattan", COUNTS, (smaller,), mass, manhattan, gaps)
BURROWS = Measure("burrows", "Manhattan", Z_SCORES, (smaller,), mass, burrows, gaps)
SOERGEL = Measure("soergel", "Soergel", COUNTS, (smaller,), mass, soergel, gaps)
LABBE = Measure("labbe", "Labbé", COUNTS, (smaller,), mass, manhattan, gaps, whole_vocabulary=True)
EDER = Measure(
    "eder", "Eder", PLACED_Z_SCORES, (smaller, placed_smaller), placed_mass, eder, eder_shares
)
EDER_SIMPLE = Measure("eder-simple", "Eder", ROOTS, (smaller,), mass, manhattan, gaps)
ENTROPY = Measure("entropy", "Entropy", ENTROPY_WEIGHTED, (smaller,), mass, manhattan, gaps)
