"""Divergences between the distributions p = x/S and q = y/T, renormalised at each MFW."""

import math
from typing import Any

import numpy as np

from stylodist.measures.catalogue.angles import reciprocal, root
from stylodist.measures.declaration import Measure, Numbers
from stylodist.measures.logarithm import log
from stylodist.measures.rows import OVER_SD, PROPORTIONAL, SMOOTHING_UNITS, Rows

LN2 = math.log(2)
LN4 = math.log(4)


def first_surprise(x: float, y: float) -> float:
    return x * (log(x + y) - log(x))


def second_surprise(x: float, y: float) -> float:
    return y * (log(x + y) - log(y))


def proportions(rows: Rows) -> tuple[Any, ...]:
    """1 / S, ln S, and a bound on what the row's float32 sums can lose to rounding."""
    total = rows.sum(rows.values)
    return (
        reciprocal(total),
        np.log(np.where(total, total, 1)),
        (rows.present() / 2 + 128) * 2.0**-24,
    )


def jensen_shannon(s: Numbers, a: Numbers, b: Numbers, m: int) -> float:
    """1 − Σ [p ln((x + y)/x) + q ln((x + y)/y)] / ln 4.

    When S = T this is the divergence in bits. Otherwise it is a lower bound, because x/(x + y)
    stands where p/(p + q) should. It stays one after rounding, which is taken off.
    """
    return 1.0 - (s[0] * a[0] + s[1] * b[0]) * (1.0 / LN4) - (a[2] + b[2])


def jensen_shannon_interval(s: Numbers, a: Numbers, b: Numbers, m: int) -> tuple[float, float]:
    """The bound falls short by Σ (p + q) KL(w, x/(x + y)) / ln 4, where w = p/(p + q).

    The two probabilities' log-odds differ by δ = |ln(S/T)|, so KL is at most δ²/8, and lies
    within 1 − δ/3 and 1 + δ times w(1 − w) δ²/2 while δ < 1. In turn 4w(1 − w) lies between
    1 − (1 − H) ln 4 and H, the entropy of w in bits, whose mean under (p + q)/2 is 1 − JSD.
    """
    if s[0] + s[1] == 0:
        return 1.0, 1.0  # No common feature.
    low = jensen_shannon(s, a, b, m)
    delta = abs(a[1] - b[1])
    high = low + 2.0 * (a[2] + b[2])
    most = delta * delta * (0.25 / LN4)
    least = most * max(1.0 - delta / 3, 0.0) * max(1.0 - (high + most) * LN4, 0.0)
    return low + least, high + most * ((1.0 - low) * (1.0 + delta) if delta < 1.0 else 1.0)


def jensen_shannon_delta(s: Numbers, a: Numbers, b: Numbers, m: int) -> float:
    """The root of the divergence in nats."""
    return root(LN2 * jensen_shannon(s, a, b, m), 1.0)


def delta_interval(s: Numbers, a: Numbers, b: Numbers, m: int) -> tuple[float, float]:
    low, high = jensen_shannon_interval(s, a, b, m)
    return root(LN2 * low, 1.0), root(LN2 * high, 1.0)


def jensen_shannon_shares(x: np.ndarray, y: np.ndarray, c: np.ndarray) -> np.ndarray:
    p, q = (np.nan_to_num(row / row.sum()) for row in (x, y))
    return np.nansum([row * np.log(2 * row / (p + q)) for row in (p, q)], axis=0)


def first_cross(x: float, y: float) -> float:
    return x * log(y + 1)


def second_cross(x: float, y: float) -> float:
    return y * log(x + 1)


def smoothed(rows: Rows) -> tuple[Any, ...]:
    """With x′ = x + 1 and S = Σ x′: 1 / S, Σ ln x′, and Σ x′ ln x′."""
    logs = np.log1p(rows.values)
    total = rows.sum(rows.values) + rows.grid[:, None]
    return 1 / total, rows.sum(logs), rows.sum((rows.values + 1) * logs)


def jeffreys(s: Numbers, a: Numbers, b: Numbers, m: int) -> float:
    """Σ (p − q) ln(p/q) = Σ (p − q)(ln x′ − ln y′), since Σ (p − q) is 0."""
    return (a[2] - s[0] - b[1]) * a[0] + (b[2] - s[1] - a[1]) * b[0]


def jeffreys_shares(x: np.ndarray, y: np.ndarray, c: np.ndarray) -> np.ndarray:
    p, q = ((row + 1) / (row + 1).sum() for row in (x, y))
    return (p - q) * np.log(p / q)


_SURPRISES = first_surprise, second_surprise
JENSEN_SHANNON = Measure(
    *("jensen-shannon", "JSD", PROPORTIONAL, _SURPRISES, proportions, jensen_shannon),
    jensen_shannon_shares,
    interval=jensen_shannon_interval,
    costly=True,
)
JENSEN_SHANNON_DELTA = Measure(
    *("jensen-shannon-delta", "JSD", OVER_SD, _SURPRISES, proportions, jensen_shannon_delta),
    jensen_shannon_shares,
    interval=delta_interval,
    costly=True,
)
JEFFREYS = Measure(
    *("jeffreys", "Jeffreys", SMOOTHING_UNITS, (first_cross, second_cross), smoothed, jeffreys),
    jeffreys_shares,
    costly=True,
)
