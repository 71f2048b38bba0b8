"""Numba's options, set in one place.

Kernels are serial and release the GIL: Dask spreads them over the cores. They never reorder
floating-point sums, so a distance does not depend on how the work was divided.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any, TypeVar

from numba import njit
from numba.extending import register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile a function on first use, and keep the machine code on disk."""
    compiled = njit(nogil=True, error_model="numpy")(function)
    with suppress(RuntimeError):  # No folder is writable: compile in every process.
        compiled.enable_caching()
    return compiled


@cache
def inline(function: Function) -> Function:
    """Let kernels call a plain function that allocates nothing.

    Numba's disk cache hits for kernels that close over such a function, and misses for kernels
    that close over a compiled one. Reference counting is off because it stops vectorisation.
    """
    register_jitable(error_model="numpy", forceinline=True, _nrt=False)(function)
    return function
