"""Exact products of centred ranks, which is nearly all the work in Spearman's ρ.

x86 multiplies and adds pairs of 16-bit integers at twice the rate of float32, and four times
that of the float64 that BLAS would need to be exact. BLAS has no such routine and Numba's
vectoriser uses half the width, so the innermost loop is spelt out as LLVM vectors.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from llvmlite import binding, ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from stylodist.jit import kernel

_CPU = binding.get_host_cpu_features()
_LANES = 16 if _CPU.get("avx512bw") else 8  # 32-bit sums in a register.
_ROWS, _VECTORS = 4, 2  # Eight registers of sums keep the multipliers busy.
_COLUMNS = _VECTORS * _LANES
TILE_HEIGHT, TILE_WIDTH = 256, 256


class Bands(NamedTuple):
    """Rows in bands of `_ROWS`, without the pairs of features where a whole band is 0.

    Centred ranks sum to 0, so a row can be shifted at will. Shifting the words that a fragment
    lacks to 0 empties many pairs, because neighbouring fragments lack the same words.
    """

    pairs: np.ndarray  # Band × pair × row.
    places: np.ndarray  # Which pair of features each is.
    cuts: np.ndarray  # Runs of pairs whose products cannot overflow 32 bits, ending with −1.


class RankProducts:
    """Tiles of products between the rows of `a` and those of `b`."""

    width = TILE_WIDTH

    def __init__(self, a: np.ndarray, b: np.ndarray) -> None:
        self.a, self.b = a, b
        self.tile = np.empty((1, TILE_HEIGHT, 1, TILE_WIDTH))
        self.bands = _bands(a) if a.dtype == np.int16 and _CPU.get("avx2") else None

    def strip(self, left: int, right: int, rows: int) -> Iterator[tuple[int, int, np.ndarray]]:
        """(top, bottom, sums[0, row − top, 0, column − left]) down the first rows."""
        out, columns = self.tile[0, :, 0], self.b[left:right]
        packed = _interleave(columns.view(np.int32)) if self.bands else columns.T.astype(float)
        for top in range(0, rows, TILE_HEIGHT):
            bottom = min(top + TILE_HEIGHT, rows)
            if self.bands:
                _multiply(self.bands, top // _ROWS, -(-bottom // _ROWS), packed, out)
            else:
                out[: bottom - top, : right - left] = self.a[top:bottom].astype(float) @ packed
            yield top, bottom, self.tile


@kernel
def _bands(ranks: np.ndarray) -> Bands:
    count, width = -(-len(ranks) // _ROWS), ranks.shape[1]
    room = (2**31 - 1) // width  # For a run's Σ |x|, since no rank exceeds the width.
    step = 2 * min(32, room // (4 * width))
    pairs = np.empty((count, width // 2 + 1, _ROWS), np.int32)
    places = np.empty((count, width // 2 + 1), np.uint32)
    cuts = np.full((count, width // step + 4), -1)
    shifted, weights = np.zeros((_ROWS, width), np.int16), np.empty(_ROWS, np.int64)
    both, live = shifted.view(np.int32), np.empty(width // 2, np.int32)
    for band in range(count):
        live[:] = 0
        for r in range(_ROWS):
            row, lowest = ranks[min(band * _ROWS + r, len(ranks) - 1)], np.int16(0)
            for f in range(width):
                lowest = min(lowest, row[f])
            # The lowest rank is (ties − width), so this asks whether a quarter of the row ties.
            shift = lowest if 4 * (lowest + width) > width else np.int16(0)
            for f in range(width):
                shifted[r, f] = row[f] - shift
            for p in range(width // 2):
                live[p] |= both[r, p]
        size = runs = cuts[band, 0] = 0
        weights[:] = 0
        for start in range(0, width, step):
            stop, heaviest = min(start + step, width), np.int32(0)
            for r in range(_ROWS):
                part, weight = shifted[r, start:stop], np.int32(0)
                for f in range(len(part)):
                    weight = np.int32(weight + abs(np.int32(part[f])))
                weights[r] += weight
                heaviest = max(heaviest, weight)
            if weights.max() > room:
                runs += 1
                cuts[band, runs], weights[:] = size, heaviest
            for p in range(np.uint64(start // 2), np.uint64(stop // 2)):
                places[band, np.uint64(size)] = p
                size += live[p] != 0
        cuts[band, runs + 1] = size
        for n in range(size):
            for r in range(_ROWS):
                pairs[band, n, r] = both[r, places[band, n]]
    return Bands(pairs, places, cuts)


@kernel
def _interleave(pairs: np.ndarray) -> np.ndarray:
    """Strip × pair of features × column."""
    packed = np.zeros((-(-len(pairs) // _COLUMNS), pairs.shape[1], _COLUMNS), np.int32)
    for start in range(0, len(pairs), _COLUMNS):
        strip, target = pairs[start : start + _COLUMNS], packed[start // _COLUMNS]
        for pair in range(pairs.shape[1]):
            for column in range(len(strip)):
                target[pair, column] = strip[column, pair]
    return packed


@kernel
def _multiply(bands: Bands, first: int, last: int, packed: np.ndarray, out: np.ndarray) -> None:
    """Sum each run of pairs in 32 bits, and carry it to float64."""
    pairs, places, cuts = bands
    patch = np.empty((_ROWS, _COLUMNS))
    for strip in range(len(packed)):
        for band in range(first, last):
            patch[:] = 0
            for run in range(1, cuts.shape[1]):
                start, stop = cuts[band, run - 1], cuts[band, run]
                if stop < 0:
                    break
                _add_patch(pairs[band], places[band], packed[strip], patch, start, stop)  # type: ignore[call-arg]
            for r in range(_ROWS):
                target = out[(band - first) * _ROWS + r, strip * _COLUMNS :]
                for c in range(_COLUMNS):
                    target[c] = patch[r, c]


def _pair_sums(builder: Any, left: Any, right: Any) -> Any:
    """Per 32-bit lane, the sum of its two halves' products. LLVM makes it one instruction."""
    halves, wide = (ir.VectorType(ir.IntType(bits), 2 * _LANES) for bits in (16, 32))
    both = builder.mul(*(builder.sext(builder.bitcast(v, halves), wide) for v in (left, right)))
    masks = (ir.Constant(left.type, list(range(odd, 2 * _LANES, 2))) for odd in (0, 1))
    return builder.add(*(builder.shuffle_vector(both, both, mask) for mask in masks))


@intrinsic
def _add_patch(
    typing: Any, pairs: Any, places: Any, strip: Any, patch: Any, start: Any, stop: Any
) -> Any:
    """patch[r, c] += Σ over n in start:stop of pairs[n, r] · strip[places[n], c]."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        pairs, places, strip, patch = (
            context.make_array(kind)(context, builder, array).data
            for kind, array in zip(signature.args[:4], arguments, strict=False)
        )
        index = arguments[-1].type
        ints, doubles = (ir.VectorType(kind, _LANES) for kind in (ir.IntType(32), ir.DoubleType()))
        zeros = ir.Constant(ints, None)

        def vector(pointer: Any, offset: int, kind: Any) -> Any:
            return builder.bitcast(builder.gep(pointer, [index(offset)]), kind.as_pointer())

        sums = [cgutils.alloca_once_value(builder, zeros) for _ in range(_ROWS * _VECTORS)]
        with cgutils.for_range(builder, arguments[-1], start=arguments[-2]) as loop:
            place = builder.zext(builder.load(builder.gep(places, [loop.index])), index)
            line = builder.gep(strip, [builder.mul(place, index(_COLUMNS))])
            right = [builder.load(vector(line, v * _LANES, ints), align=4) for v in range(_VECTORS)]
            own = builder.gep(pairs, [builder.mul(loop.index, index(_ROWS))])
            for r in range(_ROWS):
                pair = builder.load(builder.gep(own, [index(r)]))
                left = builder.insert_element(zeros, pair, index(0))
                left = builder.shuffle_vector(left, left, zeros)
                for total, columns in zip(sums[r * _VECTORS :], right, strict=False):
                    step = _pair_sums(builder, left, columns)
                    builder.store(builder.add(builder.load(total), step), total)

        for place, total in enumerate(sums):
            target = vector(patch, place * _LANES, doubles)
            carried = builder.sitofp(builder.load(total), doubles)
            builder.store(builder.fadd(builder.load(target, align=8), carried), target, align=8)

    return types.void(pairs, places, strip, patch, types.intp, types.intp), generate
