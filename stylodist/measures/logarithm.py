"""A logarithm for terms. Numba calls the C library's one number at a time; this one vectorises."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numba.extending import overload


def log(x: float) -> float:
    """ln x for positive x, and some finite number at 0, so that 0 · log(0) is 0."""
    return math.log(x) if x > 0 else 0.0


@overload(log, jit_options={"error_model": "numpy", "forceinline": True, "fastmath": {"contract"}})
def _compiled_log(x: Any) -> Callable[..., Any]:
    """With x = 2ᵉ·m and m in [√½, √2): ln x = e ln 2 + 2 atanh((m − 1)/(m + 1)), as a series."""
    real: Any
    whole: Any
    single = x.bitwidth == 32
    real, whole, terms = (np.float32, np.int32, 4) if single else (np.float64, np.int64, 10)
    shift = whole(np.finfo(real).nmant)
    lowest = real(math.sqrt(0.5)).view(whole)
    series = tuple(real(2 / (2 * k + 1)) for k in reversed(range(terms)))
    one = real(1)
    ln2 = real(math.log(2))

    def compiled(x: Any) -> Any:
        bits = real(x).view(whole)
        exponent = whole(whole(bits - lowest) >> shift)
        m = whole(bits - whole(exponent << shift)).view(real)
        s = (m - one) / (m + one)
        total = series[0]
        for k in range(1, terms):
            total = total * (s * s) + series[k]
        return real(np.int32(exponent)) * ln2 + s * total

    return compiled
