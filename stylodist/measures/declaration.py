"""What a measure is made of.

    distance(x, y) = finish(sums of term(x_f, y_f) over features f, summaries of x, summaries of y)

Terms and finishes are plain functions of numbers, with no loops or arrays, so that any device's
kernel can be generated around them. Row preparation and summaries are array code.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from stylodist.measures.rows import Preparation

Numbers = Sequence[float]
Term = Callable[[float, float], float]
Finish = Callable[[Numbers, Numbers, Numbers, int], float]
Interval = Callable[[Numbers, Numbers, Numbers, int], tuple[float, float]]
Summaries = Callable[[Any], tuple[np.ndarray | float, ...]]


@dataclass(frozen=True)
class Measure:
    name: str
    family: str
    preparation: Preparation
    terms: tuple[Term] | tuple[Term, Term]
    """Each must be 0 when either argument is, so that kernels can skip absent features."""
    summaries: Summaries
    """From prepared rows, the numbers that the finish needs of each row at each MFW."""
    finish: Finish
    """(sums, one row's summaries, the other's, MFW) to a distance. Never NaN."""
    interval: Interval | None = None
    """For a measure that multiplies each row, at each MFW, by its first summary.

    The finish of unscaled rows is then a screen: a lower bound, which this narrows to an interval.
    Pairs that pass are computed again from rescaled rows, with the summaries (1, 0, 0).
    """
    costly: bool = False
    """Whether a term takes longer to evaluate than to look up."""
    whole_vocabulary: bool = False


@dataclass(frozen=True)
class Pass:
    """Measures that need the same sums, and the MFW values at which to read them."""

    measures: tuple[Measure, ...]
    mfw: tuple[int, ...]
    vocabulary: int

    @property
    def preparation(self) -> Preparation:
        return self.measures[0].preparation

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
