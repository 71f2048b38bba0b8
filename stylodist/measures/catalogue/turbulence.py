"""Rank-Turbulence Delta (Pronin and Kazartsev 2026)."""

from fractions import Fraction
from functools import cache
from math import sqrt
from typing import Any

import numpy as np

from stylodist.measures.declaration import Measure, Numbers
from stylodist.measures.ranks import Ranks
from stylodist.measures.rows import Preparation, order_over_sd


def present(ranks: Ranks) -> tuple[Any, ...]:
    return ((ranks.levels > 0).sum(axis=1),)


def ratio(s: Numbers, a: Numbers, b: Numbers, m: int) -> float:
    return s[0] / s[1] if s[1] > 0 else 1.0


@cache
def rank_turbulence(fraction: Fraction) -> Measure:
    """Rows hold r^−α for rank r, and features turn by t(r, s) = |r^−α − s^−α|^(1/(α + 1))."""
    alpha = float(fraction)
    power = 1 / (alpha + 1)

    def square_root(x: float, y: float) -> float:
        return sqrt(abs(x - y))

    def three_quarters(x: float, y: float) -> float:
        return sqrt(abs(x - y) * sqrt(abs(x - y)))

    def any_power(x: float, y: float) -> float:
        return abs(x - y) ** power

    turn = {1: square_root, 3: three_quarters}.get(1 / fraction, any_power)  # type: ignore[call-overload]

    def weights(ranks: Ranks) -> np.ndarray:
        width = ranks.levels.shape[1]
        from_top = (width + 1.0 - ranks.values[:, :width]) / 2
        return np.where(ranks.levels > 0, from_top**-alpha, 0.0)

    def absent(a: Numbers, b: Numbers) -> float:
        """An absent feature's rank is N_A + N_B / 2."""
        return np.maximum(a[0] + b[0] / 2, 0.5) ** -alpha

    def between(x: float, y: float, u: float, v: float) -> float:
        return turn(x if x > 0 else u, y if y > 0 else v) if x + y > 0 else x

    def utmost(x: float, y: float, u: float, v: float) -> float:
        return turn(x if x > 0 else u, u) + turn(y if y > 0 else v, v)

    def shares(x: np.ndarray, y: np.ndarray, c: np.ndarray) -> np.ndarray:
        a = [float((x > 0).sum())]
        b = [float((y > 0).sum())]
        return np.array(
            [between(*pair, absent(a, b), absent(b, a)) for pair in zip(x, y, strict=True)]
        )

    name = "rank-turbulence" + (f":{fraction}" if fraction != 1 else "")
    preparation = Preparation(
        order_over_sd, depends_on_mfw=True, from_ranks=weights, uses_columns=True
    )
    terms = between, utmost
    return Measure(
        name, "Rank turbulence", preparation, terms, present, ratio, shares, absent=absent
    )
