"""Exact products of integer rows, which is nearly all the work in Spearman's ρ.

x86 multiplies and adds pairs of 16-bit integers at twice the rate of float32, and four times
that of the float64 that BLAS would need to be exact. BLAS has no such routine and Numba's
vectoriser uses half the width, so the innermost loop is spelt out as LLVM vectors.
"""

from typing import Any

import numpy as np
from llvmlite import binding, ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from stylodist.jit import kernel

_CPU = binding.get_host_cpu_features()
_LANES = 16 if _CPU.get("avx512bw") else 8  # 32-bit sums in a register.
# Twelve registers of sums, two of columns and two to work in: all sixteen that AVX2 has.
_ROWS, _VECTORS = 6, 2
_COLUMNS = _VECTORS * _LANES


def pack(columns: np.ndarray) -> np.ndarray:
    """Lay some rows out as the other side of `products`."""
    if columns.dtype != np.int16 or not _CPU.get("avx2"):
        return columns.T.astype(np.float64)
    pairs = columns.view(np.int32)
    packed = np.zeros((-(-len(pairs) // _COLUMNS), pairs.shape[1], _COLUMNS), np.int32)
    _interleave(pairs, packed)
    return packed


def products(rows: np.ndarray, packed: np.ndarray, out: np.ndarray) -> None:
    """Fill out[row, column]. No value may exceed the rows' width, as no centred rank does.

    The width of `out` must be a multiple of 32.
    """
    if packed.dtype == np.float64:
        out[: len(rows), : packed.shape[1]] = rows.astype(np.float64) @ packed
    else:
        safe_pairs = max(1, (2**31 - 1) // (2 * rows.shape[1] ** 2))
        _multiply(rows.view(np.int32), packed, safe_pairs, out)


@kernel
def _interleave(pairs: np.ndarray, packed: np.ndarray) -> None:
    for start in range(0, len(pairs), _COLUMNS):
        strip, target = pairs[start : start + _COLUMNS], packed[start // _COLUMNS]
        for pair in range(pairs.shape[1]):
            for column in range(len(strip)):
                target[pair, column] = strip[column, pair]


@kernel
def _multiply(rows: np.ndarray, packed: np.ndarray, safe_pairs: int, out: np.ndarray) -> None:
    """Sum in 32 bits for as many pairs of features as cannot overflow, then carry to float64."""
    patch = np.empty((_ROWS, _COLUMNS))
    pairs = rows.shape[1]
    for strip in range(len(packed)):
        for top in range(0, len(rows), _ROWS):
            height = min(_ROWS, len(rows) - top)
            patch[:] = 0
            for start in range(0, pairs, safe_pairs):
                stop = min(start + safe_pairs, pairs)
                _add_patch(rows[top : top + height], packed[strip], start, stop, patch)
            for r in range(height):
                target = out[top + r, strip * _COLUMNS :]
                for c in range(_COLUMNS):
                    target[c] = patch[r, c]


def _pair_sums(builder: Any, left: Any, right: Any) -> Any:
    """Per 32-bit lane, the sum of its two halves' products. LLVM makes it one instruction."""
    halves, wide = (ir.VectorType(ir.IntType(bits), 2 * _LANES) for bits in (16, 32))
    both = builder.mul(*(builder.sext(builder.bitcast(v, halves), wide) for v in (left, right)))
    masks = (ir.Constant(left.type, list(range(odd, 2 * _LANES, 2))) for odd in (0, 1))
    return builder.add(*(builder.shuffle_vector(both, both, mask) for mask in masks))


@intrinsic
def _add_patch(typing: Any, rows: Any, strip: Any, start: Any, stop: Any, patch: Any) -> Any:
    """patch[r, c] += Σ over pairs p in start:stop of rows[r, p] · strip[p, c]."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        rows, strip, patch = (
            context.make_array(signature.args[i])(context, builder, arguments[i]) for i in (0, 1, 4)
        )
        index = arguments[2].type
        ints, doubles = (ir.VectorType(kind, _LANES) for kind in (ir.IntType(32), ir.DoubleType()))
        zeros = ir.Constant(ints, None)

        def vector(pointer: Any, offset: int, kind: Any) -> Any:
            return builder.bitcast(builder.gep(pointer, [index(offset)]), kind.as_pointer())

        height, pairs = cgutils.unpack_tuple(builder, rows.shape)
        lines = []
        for r in map(index, range(_ROWS)):  # Past the last row, read the first again.
            r = builder.select(builder.icmp_signed("<", r, height), r, index(0))
            lines.append(builder.gep(rows.data, [builder.mul(r, pairs)]))
        sums = [cgutils.alloca_once_value(builder, zeros) for _ in range(_ROWS * _VECTORS)]

        with cgutils.for_range(builder, arguments[3], start=arguments[2]) as loop:
            line = builder.gep(strip.data, [builder.mul(loop.index, index(_COLUMNS))])
            right = [builder.load(vector(line, v * _LANES, ints), align=4) for v in range(_VECTORS)]
            for r in range(_ROWS):
                pair = builder.load(builder.gep(lines[r], [loop.index]))
                left = builder.insert_element(zeros, pair, index(0))
                left = builder.shuffle_vector(left, left, zeros)
                for total, columns in zip(sums[r * _VECTORS :], right, strict=False):
                    step = _pair_sums(builder, left, columns)
                    builder.store(builder.add(builder.load(total), step), total)

        for place, total in enumerate(sums):
            target = vector(patch.data, place * _LANES, doubles)
            carried = builder.sitofp(builder.load(total), doubles)
            builder.store(builder.fadd(builder.load(target, align=8), carried), target, align=8)

    return types.void(rows, strip, types.intp, types.intp, patch), generate
