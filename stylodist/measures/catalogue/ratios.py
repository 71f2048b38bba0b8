"""Measures of the relative difference r = |x − y| / (x + y).

A feature that only one row holds has r = 1, so only the features that both hold need a division.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from stylodist.measures.catalogue.angles import root
from stylodist.measures.declaration import Measure, Numbers
from stylodist.measures.rows import PROPORTIONAL, Rows


def present(rows: Rows) -> tuple[Any, ...]:
    return (rows.present(),)


def closeness(x: float, y: float) -> float:
    """2 − r if both hold the feature, which is (3 min + max) / (x + y)."""
    low = min(x, y)
    return (low + low + (x + y)) / (x + y) if low > 0 else low


def in_both(x: float, y: float) -> float:
    low = min(x, y)
    return low / low if low > 0 else low


def canberra(s: Numbers, a: Numbers, b: Numbers, m: int) -> float:
    """Σ r."""
    return a[0] + b[0] - s[0]


def canberra_as_in_r(s: Numbers, a: Numbers, b: Numbers, m: int) -> float:
    """Scaled up from the features that either row holds to all m."""
    return canberra(s, a, b, m) * m / max(a[0] + b[0] - s[1], 1.0)


def square_closeness(x: float, y: float) -> float:
    """2 − r² if both hold the feature."""
    low = min(x, y)
    square = (x + y) * (x + y)
    gap = (x - y) * (x - y)
    return (square + square - gap) / square if low > 0 else low


def clark(s: Numbers, a: Numbers, b: Numbers, m: int) -> float:
    """√Σ r²."""
    return root(a[0] + b[0] - s[0], a[0] + b[0])


def ratios(x: np.ndarray, y: np.ndarray, c: np.ndarray) -> np.ndarray:
    return abs(x - y) / (x + y)


def square_ratios(x: np.ndarray, y: np.ndarray, c: np.ndarray) -> np.ndarray:
    return ratios(x, y, c) ** 2


CANBERRA = Measure(
    "canberra", "Canberra", PROPORTIONAL, (closeness,), present, canberra, ratios, costly=True
)
CANBERRA_AS_IN_R = replace(CANBERRA, terms=(closeness, in_both), finish=canberra_as_in_r)
CLARK = Measure(
    "clark", "Clark", PROPORTIONAL, (square_closeness,), present, clark, square_ratios, costly=True
)
