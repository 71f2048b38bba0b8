"""A user's own measure, from its term."""

import re
from collections.abc import Callable
from inspect import isfunction
from itertools import combinations
from math import isclose, isfinite
from typing import Any, Literal

import numpy as np
from numba.core.errors import NumbaError

from stylodist.block import Block
from stylodist.errors import StylodistError, unknown_name
from stylodist.measures.catalogue import MEASURES
from stylodist.measures.declaration import Measure, Numbers
from stylodist.measures.functions import compilable, frozen
from stylodist.measures.rows import FREQUENCIES, Z_SCORES, Rows
from stylodist.measures.sums import against_absent

_VALUES = {
    "frequencies": (FREQUENCIES, [0.0, 1e-4, 0.03, 0.5]),
    "z-scores": (Z_SCORES, [-2.0, -0.3, 0.0, 0.3, 4.0]),
}


def _total(total: float, mfw: int) -> float:
    return total


def define_measure(
    name: str,
    term: Callable[[float, float], float],
    finish: Callable[[float, int], float] = _total,
    on: Literal["frequencies", "z-scores"] = "frequencies",
) -> Measure:
    """The distance finish(Σ term(x, y), MFW) over two texts' frequencies or z-scores.

    The term must be symmetric, finite and not negative. Equal values add nothing, so 0/0 needs no
    care. Both functions are compiled: they may use arithmetic, `if`, `abs`, `min`, `max`, `math`
    and other such functions.
    """
    if not re.fullmatch(r"\w[\w .-]*", name) or name.lower() in ("all", "paper", *MEASURES):
        raise StylodistError(f"'{name}' cannot name a new measure: it is taken, or is not a word.")
    if on not in _VALUES:
        raise StylodistError(unknown_name("kind of value", on, _VALUES))
    if not all(isfunction(f) and f.__code__.co_argcount == 2 for f in (term, finish)):
        raise StylodistError(f"{name}: the term and the finish must be functions of two numbers.")
    (preparation, probes) = _VALUES[on]
    term = frozen(term)
    finish = frozen(finish)

    def direct(x: float, y: float, centre: float) -> float:
        return term(x - centre, y - centre) if x != y else x - y

    def overlap(x: float, y: float, centre: float) -> float:
        """What a feature that both rows hold adds, beyond what each would add against absence."""
        alone = direct(x, x - x, centre) + direct(y, y - y, centre)
        return direct(x, y, centre) - alone if min(x, y) > 0 else x * y

    def alone(rows: Rows) -> tuple[Any, ...]:
        return (rows.sum(against_absent(direct, rows)),)

    def distance(s: Numbers, a: Numbers, b: Numbers, m: int) -> float:
        total = a[0] + b[0] + s[0]
        return finish(total if total > 1e-14 * (a[0] + b[0]) else 0.0, m)

    def shares(x: np.ndarray, y: np.ndarray, centre: np.ndarray) -> np.ndarray:
        return np.array(list(map(direct, x, y, centre)))

    _check(name, term, finish, probes)
    try:
        compilable(distance)
        one = Block.from_dense(0, np.ones((1, 1)), np.ones(1), 1.0)
        alone(Rows.of(one, one.counts, np.array([1])))
    except NumbaError as error:
        raise StylodistError(f"{name}: Numba cannot compile its term. {error}") from None
    return Measure(name, name, preparation, (overlap,), alone, distance, shares, costly=True)


def _check(name: str, term: Any, finish: Any, probes: list[float]) -> None:
    for x, y in combinations(probes, 2):
        try:
            one = term(x, y)
            other = term(y, x)
            ends = finish(0.0, 10), finish(one, 10)
        except (ArithmeticError, ValueError) as error:
            raise StylodistError(f"{name}: it fails on the values {x} and {y}: {error}.") from None
        if not (all(map(isfinite, (one, *ends))) and min(one, *ends) >= 0 and isclose(one, other)):
            raise StylodistError(
                f"{name}: the term and the distance must be finite, not negative and the same in"
                f" both directions, but term({x}, {y}) is {one} and term({y}, {x}) is {other}."
            )
