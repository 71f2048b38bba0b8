"""Running sums of the commonest terms, kept in vector registers along a whole sparse row.

Numba's vectoriser would load and store the sums at every entry. Here one LLVM vector holds the
sums of a panel's columns, and is stored only at the grid's points.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, overload

from stylodist.jit import INLINED
from stylodist.measures.functions import linked_kernel
from stylodist.measures.vectors import SUM_BYTES

PRODUCT, SMALLER, LOOKED_UP = range(3)  # The terms x·y, min(x, y) and y.


def walk_width(dtype: np.dtype) -> int:
    """The number of columns whose sums fill the registers."""
    return SUM_BYTES // dtype.itemsize


@linked_kernel
def walk(
    term: int,
    values: np.ndarray,
    places: np.ndarray,
    cuts: np.ndarray,
    lines: np.ndarray,
    line_of: np.ndarray,
    out: np.ndarray,
    t: int,
) -> None:
    """out[k, r, t, j] = Σ term(value, lines[line_of[place], j]) over row r's entries up to k."""
    for r in range(len(cuts)):
        _walk_row(term, values, places, cuts[r], lines, line_of, out, r, t)


def _walk_row(
    term: int,
    values: np.ndarray,
    places: np.ndarray,
    cuts: np.ndarray,
    lines: np.ndarray,
    line_of: np.ndarray,
    out: np.ndarray,
    r: int,
    t: int,
) -> None:
    """One row of `walk`. Kernels get `_vector_walk` in place of this."""
    total = np.zeros(lines.shape[1], lines.dtype)
    for k in range(len(cuts) - 1):
        for entry in range(cuts[k], cuts[k + 1]):
            x = values[entry]
            y = lines[line_of[places[entry]]]
            total += (x * y, np.minimum(x, y), y)[term]
        out[k, r, t] = total


@overload(_walk_row, jit_options=INLINED, strict=False)
def _compiled_row(*types: Any) -> Callable[..., None]:
    def compiled(*arguments: Any) -> None:
        _vector_walk(*arguments)

    return compiled


def _term(builder: Any, term: int, x: Any, y: Any) -> Any:
    whole = isinstance(x.type.element, ir.IntType)
    if term == PRODUCT:
        return builder.mul(x, y) if whole else builder.fmul(x, y)
    if term == SMALLER:
        less = builder.icmp_unsigned("<", x, y) if whole else builder.fcmp_ordered("<", x, y)
        return builder.select(less, x, y)
    return y


@intrinsic
def _vector_walk(
    typing: Any,
    term: Any,
    values: Any,
    places: Any,
    cuts: Any,
    lines: Any,
    line_of: Any,
    out: Any,
    r: Any,
    t: Any,
) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        values, places, cuts, lines, line_of, out = (
            context.make_array(kind)(context, builder, array)
            for kind, array in zip(signature.args[1:7], arguments[1:7], strict=True)
        )
        r, t = arguments[7:]
        index = r.type
        number = signature.args[4].dtype
        width = SUM_BYTES * 8 // number.bitwidth
        vector = ir.VectorType(context.get_data_type(number), width)
        add = builder.add if isinstance(number, types.Integer) else builder.fadd
        zeros = ir.Constant(vector, None)
        first_lane = ir.Constant(ir.VectorType(ir.IntType(32), width), None)
        points, height, terms, _ = cgutils.unpack_tuple(builder, out.shape)

        def item(array: Any, place: Any) -> Any:
            return builder.load(builder.gep(array.data, [place]))

        def line(array: Any, place: Any) -> Any:
            start = builder.gep(array.data, [builder.mul(place, index(width))])
            return builder.bitcast(start, vector.as_pointer())

        def walk_with(term: int) -> None:
            total = cgutils.alloca_once_value(builder, zeros)
            with cgutils.for_range(builder, points) as point:
                start = item(cuts, point.index)
                stop = item(cuts, builder.add(point.index, index(1)))
                with cgutils.for_range(builder, stop, start=start) as entry:
                    place = builder.zext(item(places, entry.index), index)
                    y = builder.load(
                        line(lines, builder.zext(item(line_of, place), index)), align=2
                    )
                    x = builder.insert_element(zeros, item(values, entry.index), index(0))
                    x = builder.shuffle_vector(x, zeros, first_lane)
                    builder.store(add(builder.load(total), _term(builder, term, x, y)), total)
                row = builder.add(builder.mul(point.index, height), r)
                target = line(out, builder.add(builder.mul(row, terms), t))
                builder.store(builder.load(total), target, align=2)

        for term in (PRODUCT, SMALLER, LOOKED_UP):
            with builder.if_then(builder.icmp_signed("==", arguments[0], index(term))):
                walk_with(term)

    arrays = values, places, cuts, lines, line_of, out
    return types.void(types.intp, *arrays, types.intp, types.intp), generate
