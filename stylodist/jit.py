"""Numba's options, set in one place.

Kernels are serial and release the GIL: Dask spreads them over the cores. They never reorder
floating-point sums, so a distance does not depend on how the work was divided.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar
from uuid import uuid4

import numpy as np
from llvmlite import ir
from numba import config, njit, types
from numba.core import cgutils
from numba.extending import intrinsic, overload, register_jitable

Index = int | np.integer  # Kernels use unsigned indices to spare the check for negative ones.
Function = TypeVar("Function", bound=Callable[..., Any])
_PROCESS = uuid4().hex[:8]
INLINED: Any = {"error_model": "numpy", "forceinline": True, "_nrt": False}  # See `inline`.
CACHE_LINE = 64  # Bytes.


def kernel(function: Callable[..., Any], any_order: bool = False) -> Callable[..., Any]:
    """The function, compiled on first use, with its machine code kept on disk.

    Only a kernel whose results are bounds with a margin may add in `any_order`.
    """
    if config.DISABLE_JIT:  # type: ignore[attr-defined]
        # Compiled integers wrap around, and floats divide by zero, without a word.
        return np.errstate(all="ignore")(function)
    liberties = {"reassoc", "contract"} if any_order else False
    compiled = njit(nogil=True, error_model="numpy", fastmath=liberties)(function)
    with suppress(RuntimeError):  # No folder is writable: compile in every process.
        compiled.enable_caching()
    with suppress(AttributeError):
        # Two workers that compile different types at once would otherwise pick the same file.
        files = compiled._cache._cache_file  # type: ignore[attr-defined]
        files._data_name_pattern = files._data_name_pattern.replace("{number", _PROCESS + "{number")
    return compiled


def variant(
    name: str, any_order: bool = False
) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """A kernel that closes over other functions, whose changes Numba's cache would not notice."""

    def compile_as(function: Callable[..., Any]) -> Callable[..., Any]:
        function.__qualname__ = f"{function.__name__}_{name[:20]}"
        return kernel(function, any_order)

    return compile_as


def inline(function: Function) -> Function:
    """Let kernels call a plain function that allocates nothing.

    Numba's disk cache hits for kernels that close over such a function, and misses for kernels
    that close over a compiled one. Reference counting is off because it stops vectorisation.
    """
    register_jitable(**INLINED)(function)
    return function


def prefetch(row: np.ndarray) -> None:
    """In a kernel, start to load a contiguous array into the cache. Otherwise, do nothing."""


@overload(prefetch, jit_options=INLINED, strict=False)
def _compiled_prefetch(row: Any) -> Callable[..., None]:
    def compiled(row: Any) -> None:
        for offset in range(0, row.size * row.itemsize, CACHE_LINE):
            _prefetch_line(row, offset)  # type: ignore[call-arg]

    return compiled


@intrinsic
def _prefetch_line(typing: Any, row: Any, offset: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        array = context.make_array(signature.args[0])(context, builder, arguments[0])
        line = builder.gep(builder.bitcast(array.data, cgutils.voidptr_t), [arguments[1]])
        int32 = ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, int32, int32, int32])
        instruction = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        # To read, into the second-level cache, as data.
        builder.call(instruction, [line, int32(0), int32(2), int32(1)])

    return types.void(row, types.intp), generate
