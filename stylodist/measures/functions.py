"""A measure's plain functions: what they refer to, what identifies them, and compiling them."""

import builtins
from collections.abc import Callable, Iterator
from functools import wraps
from hashlib import sha256
from inspect import isfunction, ismodule
from pickle import dumps
from types import CellType, CodeType, FunctionType
from typing import Any, TypeVar

from stylodist.jit import Function, inline, variant
from stylodist.measures.logarithm import log
from stylodist.source import fingerprint

Made = TypeVar("Made")


def references(function: Any) -> dict[str, Any]:
    """The values of the outside names that a function uses."""
    scope = vars(builtins) | function.__globals__
    names = {name for code in _codes(function.__code__) for name in code.co_names}
    cells = zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
    outside = {name: scope[name] for name in sorted(names) if name in scope}
    return outside | {name: cell.cell_contents for name, cell in cells}


def frozen(function: Function, copies: dict[Any, Any] | None = None) -> Function:
    """A copy that keeps today's values of the outside names, as its compiled code will."""
    copies = {} if copies is None else copies
    if function not in copies:
        code = function.__code__
        outside = references(function)
        cells = tuple(CellType() for _ in code.co_freevars)
        scope: dict[str, Any] = {"__name__": "__main__"}
        copies[function] = FunctionType(code, scope, None, function.__defaults__, cells)
        for name, value in outside.items():
            kept = frozen(value, copies) if isfunction(value) and value is not log else value
            if name in code.co_freevars:
                cells[code.co_freevars.index(name)].cell_contents = kept
            else:
                scope[name] = kept
    return copies[function]


def identity(*functions: Any) -> str:
    """Equal in every process for the same code and constants, and different after any edit."""
    return sha256(repr((fingerprint("measures"), _describe(functions, ()))).encode()).hexdigest()


def linked_kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """A kernel that uses other modules of the measures, whose edits Numba's cache would miss."""
    return variant(fingerprint("measures"))(function)


def once(make: Callable[..., Made]) -> Callable[..., Made]:
    """Remember `make(name, *functions)` by identity, as a worker gets new copies in every task."""
    made: dict[str, Made] = {}

    @wraps(make)
    def remembered(*functions: Any) -> Made:
        name = identity(*functions)
        if name not in made:
            made.setdefault(name, make(name, *functions))
        return made[name]

    return remembered


def compilable(function: Function) -> Function:
    """Let kernels call a function, and the plain functions that it calls."""
    if function is not log:
        for value in references(function).values():
            if isfunction(value) and value is not function:
                compilable(value)
        inline(function)
    return function


def _codes(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _codes(constant)


def _describe(value: Any, within: tuple[Any, ...]) -> Any:
    if isinstance(value, tuple):
        return [_describe(item, within) for item in value]
    if isfunction(value) and value not in within:
        if (value.__module__ or "").startswith("stylodist.") and not value.__closure__:
            return value.__module__, value.__qualname__  # The fingerprint covers its source.
        codes = [
            (
                code.co_code,
                code.co_names,
                [c for c in code.co_consts if not isinstance(c, CodeType)],
            )
            for code in _codes(value.__code__)
        ]
        outside = references(value).values()
        names = value.__code__.co_names
        members = (vars(module).get(name) for module in filter(ismodule, outside) for name in names)
        numbers = tuple(member for member in members if isinstance(member, int | float))
        used = (*outside, *numbers, value.__defaults__)
        return codes, _describe(used, (*within, value))
    if ismodule(value) or isfunction(value):
        return value.__name__
    if hasattr(value, "py_func"):  # Compiled by the user with Numba.
        return _describe(value.py_func, within)
    return dumps(value)
