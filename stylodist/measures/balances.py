"""From tallies of levels to centred ranks: a running sum, a whole vector of levels at a time."""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, overload

from stylodist.jit import INLINED

LEVELS_AT_ONCE = 32


def write_balances(tied: np.ndarray, mfw: int, out: np.ndarray) -> None:
    """For each level, write (features below it) − (features above it), of `mfw` in all.

    The tallies `tied` come in whole multiples of `LEVELS_AT_ONCE`. Kernels get `_vector_balances`
    in place of this, since Numba's vectoriser cannot make running sums.
    """
    out[: len(tied)] = 2 * np.cumsum(tied) - tied - mfw


@overload(write_balances, jit_options=INLINED, strict=False)
def _compiled_balances(*types: Any) -> Callable[..., None]:
    def compiled(*arguments: Any) -> None:
        _vector_balances(*arguments)

    return compiled


@intrinsic
def _vector_balances(typing: Any, tied: Any, mfw: Any, out: Any) -> Any:
    """Each vector is summed by doubling shifts (Hillis and Steele 1986)."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        tied = context.make_array(signature.args[0])(context, builder, arguments[0])
        out = context.make_array(signature.args[2])(context, builder, arguments[2])
        index = arguments[1].type
        vector = ir.VectorType(context.get_data_type(signature.args[0].dtype), LEVELS_AT_ONCE)
        zeros = ir.Constant(vector, None)
        lanes = range(LEVELS_AT_ONCE)

        def pick(values: Any, places: list[int]) -> Any:
            """The lanes at some places, where the place after the last holds 0."""
            mask = ir.Constant(ir.VectorType(ir.IntType(32), LEVELS_AT_ONCE), places)
            return builder.shuffle_vector(values, zeros, mask)

        def at(array: Any, place: Any) -> Any:
            return builder.bitcast(builder.gep(array.data, [place]), vector.as_pointer())

        lowest = builder.trunc(builder.neg(arguments[1]), vector.element)
        lowest = pick(builder.insert_element(zeros, lowest, index(0)), [0 for _ in lanes])
        carried = cgutils.alloca_once_value(builder, lowest)
        step = index(LEVELS_AT_ONCE)
        with cgutils.for_range_slice(builder, index(0), tied.nitems, step) as (start, _):
            tallies = builder.load(at(tied, start), align=2)
            twice = builder.add(tallies, tallies)
            for doubling in range(LEVELS_AT_ONCE.bit_length() - 1):
                shift = 2**doubling
                earlier = [lane - shift if lane >= shift else LEVELS_AT_ONCE for lane in lanes]
                twice = builder.add(twice, pick(twice, earlier))
            before = builder.load(carried)
            builder.store(builder.add(before, builder.sub(twice, tallies)), at(out, start), align=2)
            builder.store(builder.add(before, pick(twice, [lanes[-1] for _ in lanes])), carried)

    return types.void(tied, types.intp, out), generate
