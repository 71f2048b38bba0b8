"""Conditions on a text's metadata: `author=Pushkin & year<=1817; author=Venevitinov`."""

import operator
import re
from collections.abc import Mapping, Sequence
from math import isnan
from typing import Annotated

from pydantic import AfterValidator

from stylodist.errors import StylodistError, unknown_name

_SIGNS = {"<=": operator.le, ">=": operator.ge, "<": operator.lt, ">": operator.gt}
_TEST = re.compile(r"([^<>=!]+)(<=|>=|!=|==?|<|>)([^<>=]*)")


def _parse(condition: str) -> list[list[tuple[str, str, str]]]:
    def test(part: str) -> tuple[str, str, str]:
        match = _TEST.fullmatch(part.strip())
        if not match or (match[2] in _SIGNS and isnan(_number(match[3]))):
            raise ValueError(
                f"cannot read '{part}'. Write tests such as author=Pushkin or year<1818, joined by"
                " & for and, and by ; for or."
            )
        return match[1].strip().lower(), match[2], match[3].strip().strip("'\"")

    return [[test(part) for part in each.split("&")] for each in condition.split(";")]


def _checked(condition: str) -> str:
    _parse(condition)
    return condition


Condition = Annotated[str, AfterValidator(_checked)]


def matching(option: str, condition: str | None, rows: Sequence[Mapping[str, str]]) -> list[bool]:
    """Whether each row meets the condition. A cell that is no number is not above or below one."""
    choices = _parse(condition) if condition else []
    columns = dict.fromkeys(column for row in rows for column in row)
    for column, sign, value in (test for tests in choices for test in tests):
        if column not in columns:
            raise StylodistError(f"{option}: {unknown_name('column', column, columns)}")
        values = dict.fromkeys(row.get(column, "") for row in rows)
        if sign not in _SIGNS and value not in values:
            raise StylodistError(f"{option}: {unknown_name(column, value, values)}")

    def holds(cell: str, sign: str, value: str) -> bool:
        if sign in _SIGNS:
            return bool(_SIGNS[sign](_number(cell), float(value)))
        return (cell == value) != (sign == "!=")

    return [
        any(all(holds(row.get(column, ""), *rest) for column, *rest in tests) for tests in choices)
        for row in rows
    ]


def _number(cell: str) -> float:
    try:
        return float(cell)
    except ValueError:
        return float("nan")
