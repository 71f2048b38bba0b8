"""Numba's options, set in one place.

Kernels are serial and release the GIL: Dask spreads them over the cores. They never reorder
floating-point sums, so a distance does not depend on how the work was divided.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar
from uuid import uuid4

from numba import njit
from numba.extending import register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])
_PROCESS = uuid4().hex[:8]


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile a function on first use, and keep the machine code on disk."""
    compiled = njit(nogil=True, error_model="numpy")(function)
    with suppress(RuntimeError):  # No folder is writable: compile in every process.
        compiled.enable_caching()
    with suppress(AttributeError):
        # Two workers that compile different types at once would otherwise pick the same file.
        files = compiled._cache._cache_file  # type: ignore[attr-defined]
        files._data_name_pattern = files._data_name_pattern.replace("{number", _PROCESS + "{number")
    return compiled


def variant(name: str) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """A kernel that closes over other functions, whose changes Numba's cache would not notice."""

    def compile_as(function: Callable[..., Any]) -> Callable[..., Any]:
        function.__qualname__ = f"{function.__name__}_{name[:20]}"
        return kernel(function)

    return compile_as


def inline(function: Function) -> Function:
    """Let kernels call a plain function that allocates nothing.

    Numba's disk cache hits for kernels that close over such a function, and misses for kernels
    that close over a compiled one. Reference counting is off because it stops vectorisation.
    """
    register_jitable(error_model="numpy", forceinline=True, _nrt=False)(function)
    return function
