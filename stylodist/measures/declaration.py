"""What a measure is made of.

    distance(x, y) = finish(sums of term(x_f, y_f) over features f, summaries of x, summaries of y)

Terms and finishes are plain functions of numbers, with no loops or arrays, so that any device's
kernel can be generated around them. Row preparation and summaries are array code.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from stylodist.measures.functions import identity
from stylodist.measures.rows import Preparation

Numbers = Sequence[float] | np.ndarray
Term = Callable[..., float]
Finish = Callable[[Numbers, Numbers, Numbers, int], float]
PairFunction = Callable[[Numbers, Numbers, Numbers, int], tuple[float, float]]


@dataclass(frozen=True, repr=False)
class Measure:
    name: str
    family: str
    preparation: Preparation
    terms: tuple[Term] | tuple[Term, Term]
    """term(x, y), or term(x, y, c) with the number that the preparation gives each feature.

    A term must be 0 when either value is absent, so that kernels can skip absent features.
    """
    summaries: Callable[[Any], tuple[Any, ...]]
    """From prepared rows, the numbers (three at most) that the finish needs at each MFW."""
    finish: Finish
    """(sums, one row's summaries, the other's, MFW) to a distance. Never NaN."""
    shares: Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]
    """From two dense prepared rows and each feature's c, its part in the distance, to any scale."""
    interval: PairFunction | None = None
    """For a measure that multiplies each row, at each MFW, by its first summary.

    The finish of unscaled rows is then a screen: a lower bound, which this narrows to an interval.
    Pairs that pass are computed again from rescaled rows, with the summaries (1, 0, 0).
    """
    absent: Callable[[Numbers, Numbers], float] | None = None
    """For a measure that gives absent features a value that depends on the pair of rows.

    From (a row's summaries, the other's) it gives that value. Terms are then term(x, y, u, v),
    with the two rows' values, and see every feature. The distance is the first sum over the
    second, whose term has a part for each row: term(x, 0, u, 0) + term(0, y, 0, v).
    """
    costly: bool = False
    """Whether a term takes longer to evaluate than to look up."""
    whole_vocabulary: bool = False

    @cached_property
    def identity(self) -> str:
        """Changes with anything that could change a distance."""
        preparation = self.preparation.prepare, self.preparation.from_ranks
        return identity(
            self.name, *preparation, *self.terms, self.summaries, self.finish, self.absent
        )

    def __repr__(self) -> str:
        return f"<measure {self.name}>"


@dataclass(frozen=True)
class Pass:
    """Measures that need the same sums, and the MFW values at which to read them."""

    measures: tuple[Measure, ...]
    mfw: tuple[int, ...]
    vocabulary: int

    @property
    def lead(self) -> Measure:
        """The one whose preparation and terms all of them use."""
        return self.measures[0]

    @property
    def grid(self) -> np.ndarray:
        return np.unique([m for measure in self.measures for m in self.grid_of(measure)])

    def grid_of(self, measure: Measure) -> tuple[int, ...]:
        return (self.vocabulary,) if measure.whole_vocabulary else self.mfw


def passes(measures: Sequence[Measure], mfw: Sequence[int], vocabulary: int) -> list[Pass]:
    """Gather measures into as few passes as their sums allow."""
    sharing: dict[object, list[Measure]] = {}
    for measure in measures:
        sharing.setdefault((measure.preparation, measure.terms), []).append(measure)
    return [Pass(tuple(group), tuple(mfw), vocabulary) for group in sharing.values()]


def product(x: float, y: float) -> float:
    """The term that matrix multiplication can sum."""
    return x * y


def smaller(x: float, y: float) -> float:
    """The term from which Σ |x − y| follows."""
    return min(x, y)
