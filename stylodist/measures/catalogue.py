"""The measures, each declared once.

In a finish, `s` holds the sums, `a` and `b` the two rows' summaries, and `m` is the MFW.
"""

import math

import numpy as np

from stylodist.jit import inline
from stylodist.measures.declaration import Measure, Numbers
from stylodist.measures.logarithm import log
from stylodist.measures.ranks import Ranks
from stylodist.measures.rows import (
    COUNTS,
    INTEGER_COUNTS,
    RANKS,
    RANKS_OF_Z,
    SCREEN_COUNTS,
    Z_SCORES,
    Rows,
)

LN4 = math.log(4)


def smaller(x: float, y: float) -> float:
    return min(x, y)


def mass(rows: Rows) -> tuple[np.ndarray, float]:
    return rows.sum(rows.values), rows.unit


def manhattan(s: Numbers, a: Numbers, b: Numbers, m: int) -> float:
    """Σ |x − y| = Σ x + Σ y − 2 Σ min(x, y)."""
    return (a[0] + b[0] - 2.0 * s[0]) * (1.0 / a[1])


def burrows(s: Numbers, a: Numbers, b: Numbers, m: int) -> float:
    """The mean of |z − z′|, in which the centres cancel."""
    return (a[0] + b[0] - 2.0 * s[0]) * (1.0 / m)


def soergel(s: Numbers, a: Numbers, b: Numbers, m: int) -> float:
    """1 − Σ min / Σ max. Σ max is a count, so the floor acts only on two empty rows."""
    return 1.0 - s[0] / max(a[0] + b[0] - s[0], 1.0)


def product(x: float, y: float) -> float:
    return x * y


def reciprocal(values: np.ndarray) -> np.ndarray:
    """1 / x, and 0 for 0, which puts an empty row at distance 1 from every other."""
    return np.divide(1.0, values, out=np.zeros_like(values), where=values > 0)


def norm(rows: Rows) -> tuple[np.ndarray]:
    return (reciprocal(np.sqrt(rows.sum(rows.values**2))),)


def rank_norm(ranks: Ranks) -> tuple[np.ndarray]:
    return (reciprocal(np.sqrt(ranks.squares)),)


def cosine(s: Numbers, a: Numbers, b: Numbers, m: int) -> float:
    """1 − x·y / (|x| |y|). On centred ranks this is 1 − ρ."""
    return 1.0 - s[0] * (a[0] * b[0])


def centred_norm(rows: Rows) -> tuple[np.ndarray, np.ndarray]:
    """1 / |x − μ|, and the row's share of what centring takes from a product: x·μ − μ·μ / 2."""
    assert rows.centre is not None
    centre = np.cumsum(rows.centre**2)[rows.grid - 1, None]
    shift = rows.sum(rows.values * rows.centre[rows.features]) - centre / 2
    squares = rows.sum(rows.values**2) - 2 * shift
    # A row that equals the centre leaves rounding error here, not 0.
    return reciprocal(np.sqrt(np.where(squares > 1e-14 * centre, squares, 0))), shift


def centred_cosine(s: Numbers, a: Numbers, b: Numbers, m: int) -> float:
    """1 − (x − μ)·(y − μ) / (|x − μ| |y − μ|)."""
    return 1.0 - (s[0] - (a[1] + b[1])) * (a[0] * b[0])


def first_surprise(x: float, y: float) -> float:
    return x * (log(x + y) - log(x))


def second_surprise(x: float, y: float) -> float:
    return y * (log(x + y) - log(y))


def proportions(rows: Rows) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """1 / S and ln S for the row's total S, and a bound on the rounding of its float32 sums."""
    total = rows.sum(rows.values)
    entries = (rows.cuts[:, 1:] - rows.cuts[:, :1]).T
    return reciprocal(total), np.log(np.maximum(total, 1)), (entries / 2 + 64) * 2.0**-24


@inline
def jensen_shannon(s: Numbers, a: Numbers, b: Numbers, m: int) -> float:
    """1 − Σ [p ln((x + y)/x) + q ln((x + y)/y)] / ln 4, with p = x/S and q = y/T.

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
        return 1.0, 1.0  # No common word.
    low, delta = jensen_shannon(s, a, b, m), abs(a[1] - b[1])
    high, most = low + 2.0 * (a[2] + b[2]), delta * delta * (0.25 / LN4)
    least = most * max(1.0 - delta / 3, 0.0) * max(1.0 - (high + most) * LN4, 0.0)
    return low + least, high + most * ((1.0 - low) * (1.0 + delta) if delta < 1.0 else 1.0)


# In the order that breaks ties between equally good settings.
MEASURES = {
    measure.name: measure
    for measure in (
        Measure("manhattan", "Manhattan", INTEGER_COUNTS, (smaller,), mass, manhattan),
        Measure("burrows", "Manhattan", Z_SCORES, (smaller,), mass, burrows),
        Measure("cosine", "Cosine", COUNTS, (product,), norm, cosine),
        Measure("cosine-delta", "Cosine", Z_SCORES, (product,), centred_norm, centred_cosine),
        Measure("spearman", "Spearman", RANKS, (product,), rank_norm, cosine),
        Measure("spearman-delta", "Spearman", RANKS_OF_Z, (product,), rank_norm, cosine),
        Measure(
            "jensen-shannon",
            "JSD",
            SCREEN_COUNTS,
            (first_surprise, second_surprise),
            proportions,
            jensen_shannon,
            interval=jensen_shannon_interval,
            costly=True,
        ),
        Measure("soergel", "Soergel", INTEGER_COUNTS, (smaller,), mass, soergel),
        Measure(
            "labbe", "Labbé", INTEGER_COUNTS, (smaller,), mass, manhattan, whole_vocabulary=True
        ),
    )
}
