"""The innermost loop of the products of ranks, in this processor's vector registers.

x86 multiplies and adds pairs of 16-bit integers (pmaddwd) at four times the rate of the float64
that BLAS would need to be exact, and Arm multiplies and accumulates them (smlal) at twice that
rate. BLAS has no such routine and Numba's vectoriser uses half the width, so the loop is spelt
out in LLVM's generic vectors, which are correct on any processor.
"""

import platform
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import binding, ir
from numba import config, types
from numba.core import cgutils
from numba.extending import intrinsic, overload

from stylodist.jit import INLINED


def _lanes() -> int:
    """How many 32-bit sums fit a register of the processor that Numba compiles for."""
    features = config.CPU_FEATURES  # type: ignore[attr-defined]
    if features is None:
        features = binding.get_host_cpu_features().flatten()
    if "+avx512bw" in features:
        return 16
    return 8 if "+avx2" in features else 4


_ARM = platform.machine().lower() in ("arm64", "aarch64")
_LANES = 4 if _ARM else _lanes()
_VECTORS = 2  # With four rows, enough independent sums to keep the multipliers busy.
PATCH_ROWS = 4
PATCH_COLUMNS = _VECTORS * _LANES
# Of running sums: eight of x86's registers, or sixteen of Arm's 32 narrow ones.
SUM_BYTES = 256 if _ARM else 8 * 4 * _LANES


def add_patch(
    pairs: np.ndarray,
    places: np.ndarray,
    strip: np.ndarray,
    start: int,
    stop: int,
    out: np.ndarray,
    top: int,
    left: int,
) -> None:
    """out[top + r, left + c] += Σ over n in start:stop of pairs[n, r] · strip[places[n], c].

    The last axis of `pairs` and `strip` holds two 16-bit features, and the sum must fit 32 bits.
    The run that starts at 0 replaces what `out` held. Kernels get `_vector_patch` in place of this.
    """
    sums = np.einsum("nrf,ncf->rc", pairs[start:stop], strip[places[start:stop]], dtype=np.int32)
    patch = out[top : top + PATCH_ROWS, left : left + PATCH_COLUMNS]
    patch[:] = patch + sums if start else sums


@overload(add_patch, jit_options=INLINED, strict=False)
def _compiled_patch(*types: Any) -> Callable[..., None]:
    def compiled(
        pairs: Any, places: Any, strip: Any, start: Any, stop: Any, out: Any, top: Any, left: Any
    ) -> None:
        _vector_patch(pairs, places, strip, out, start, stop, top * out.shape[1] + left)  # type: ignore[call-arg]

    return compiled


def _products(builder: Any, left: Any, right: Any) -> Any:
    """The 32-bit products of the 16-bit halves of two registers."""
    halves = ir.VectorType(ir.IntType(16), 2 * _LANES)
    wide = ir.VectorType(ir.IntType(32), 2 * _LANES)
    return builder.mul(*(builder.sext(builder.bitcast(v, halves), wide) for v in (left, right)))


def _pair_sums(builder: Any, products: Any) -> Any:
    """The sums of neighbouring lanes."""
    lanes = ir.VectorType(ir.IntType(32), _LANES)
    masks = (ir.Constant(lanes, list(range(odd, 2 * _LANES, 2))) for odd in (0, 1))
    return builder.add(*(builder.shuffle_vector(products, products, mask) for mask in masks))


@intrinsic
def _vector_patch(
    typing: Any, pairs: Any, places: Any, strip: Any, out: Any, start: Any, stop: Any, corner: Any
) -> Any:
    """`add_patch`, with the patch's first cell given as a flat place in the contiguous `out`.

    x86 adds each pair of products as it makes them. Arm keeps them apart until the run ends,
    since that makes each step one instruction.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        pairs, places, strip, out = (
            context.make_array(kind)(context, builder, array)
            for kind, array in zip(signature.args[:4], arguments, strict=False)
        )
        start, stop, corner = arguments[4:]
        index = start.type
        int32 = ir.IntType(32)
        register = ir.VectorType(int32, _LANES)
        reals = ir.VectorType(context.get_data_type(signature.args[3].dtype), _LANES)

        def at(array: Any, offset: Any, kind: Any) -> Any:
            return builder.bitcast(builder.gep(array.data, [offset]), kind.as_pointer())

        def plus(offset: Any, constant: int) -> Any:
            return builder.add(offset, index(constant))

        no_sums = ir.Constant(ir.VectorType(int32, 2 * _LANES if _ARM else _LANES), None)
        sums = [
            [cgutils.alloca_once_value(builder, no_sums) for _ in range(_VECTORS)]
            for _ in range(PATCH_ROWS)
        ]
        zeros = ir.Constant(register, None)
        with cgutils.for_range(builder, stop, start=start) as loop:
            place = builder.zext(builder.load(builder.gep(places.data, [loop.index])), index)
            line = builder.mul(place, index(2 * PATCH_COLUMNS))
            columns = [
                builder.load(at(strip, plus(line, 2 * _LANES * vector), register), align=2)
                for vector in range(_VECTORS)
            ]
            band = builder.mul(loop.index, index(2 * PATCH_ROWS))
            for row, row_sums in enumerate(sums):
                pair = builder.load(at(pairs, plus(band, 2 * row), int32), align=2)
                in_first_lane = builder.insert_element(zeros, pair, index(0))
                in_all_lanes = builder.shuffle_vector(in_first_lane, zeros, zeros)
                for total, vector in zip(row_sums, columns, strict=True):
                    products = _products(builder, in_all_lanes, vector)
                    step = products if _ARM else _pair_sums(builder, products)
                    builder.store(builder.add(builder.load(total), step), total)

        width = builder.extract_value(out.shape, 1)
        first_run = builder.icmp_signed("==", start, index(0))
        for row, row_sums in enumerate(sums):
            line = builder.add(corner, builder.mul(width, index(row)))
            for vector, total in enumerate(row_sums):
                target = at(out, plus(line, _LANES * vector), reals)
                held = builder.load(target, align=4)
                held = builder.select(first_run, ir.Constant(reals, None), held)
                run = _pair_sums(builder, builder.load(total)) if _ARM else builder.load(total)
                builder.store(builder.fadd(held, builder.sitofp(run, reals)), target, align=4)

    return types.void(pairs, places, strip, out, types.intp, types.intp, types.intp), generate
