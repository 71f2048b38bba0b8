"""Grids of whole numbers: `2500,5000`, `100:3200:50` or `625:7071:sqrt2`."""

import re
from collections.abc import Iterable, Iterator
from itertools import count, islice, pairwise, takewhile
from numbers import Integral
from typing import Annotated

from pydantic import BeforeValidator, PlainSerializer

MOST_VALUES = 5000
LARGEST = 10**9
NO_THOUSANDS = "a comma must part two values, so write 2500, not 2,500."
_PART = re.compile(r"(\d+)(?::(\d+):(\d+|sqrt2))?")


def ladder(start: int, first_rung: int = 0) -> Iterator[int]:
    return (round(start * 2 ** (k / 2)) for k in count(first_rung))


def parse_grid(grid: object) -> tuple[int, ...]:
    """Sorted, without repeats."""
    parts = grid.split(",") if isinstance(grid, str) else grid
    given = (
        v for part in (parts if isinstance(parts, Iterable) else [parts]) for v in _values(part)
    )
    values = list(islice(given, MOST_VALUES + 1))
    if not 0 < len(values) <= MOST_VALUES:
        raise ValueError(f"a grid holds from 1 to {MOST_VALUES:,} values.")
    if min(values) < 1 or max(values) > LARGEST:
        raise ValueError(f"values must be from 1 to {LARGEST:,}.")
    return tuple(sorted(set(values)))


def _values(part: object) -> Iterable[int]:
    if isinstance(part, Integral) and not isinstance(part, bool):
        return [int(part)]
    if isinstance(part, str) and re.fullmatch(r"0\d\d", part):
        raise ValueError(NO_THOUSANDS)
    if not isinstance(part, str) or not (match := _PART.fullmatch(part.strip())):
        raise ValueError(
            f"cannot read '{part}'. Give whole numbers as a list (2500,5000), a range"
            " (100:3200:50) or a ladder (625:7071:sqrt2)."
        )
    start, stop, step = int(match[1]), int(match[2] or match[1]), match[3] or "1"
    if not 1 <= start <= stop <= LARGEST or (step != "sqrt2" and int(step) == 0):
        raise ValueError(
            f"'{part}' must lie within 1 to {LARGEST:,}, and a range must run upwards."
        )
    if step == "sqrt2":
        return takewhile(lambda value: value <= stop, ladder(start))
    return range(start, stop + 1, int(step))


def parse_lengths(grid: object) -> tuple[int, ...]:
    """Nobody means fragments of 2 and of 500 words."""
    if isinstance(grid, str) and re.search(r"(?<!\d)\d,\d{3}(?!\d)", grid):
        raise ValueError(NO_THOUSANDS)
    return parse_grid(grid)


def format_grid(values: tuple[int, ...]) -> str | list[int]:
    steps = {after - before for before, after in pairwise(values)}
    return (
        f"{values[0]}:{values[-1]}:{steps.pop()}"
        if len(steps) == 1 < len(values) - 2
        else list(values)
    )


Grid = Annotated[tuple[int, ...], BeforeValidator(parse_grid), PlainSerializer(format_grid)]
Lengths = Annotated[tuple[int, ...], BeforeValidator(parse_lengths), PlainSerializer(format_grid)]
