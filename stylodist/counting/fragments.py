"""Fragments of texts, and their counts."""

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np
from scipy import sparse

from stylodist.block import Block, Counts
from stylodist.counting.families import grams_of
from stylodist.counting.notation import Family
from stylodist.counting.streams import Stream
from stylodist.jit import kernel


class Fragments(NamedTuple):
    """Runs of words, in corpus order."""

    texts: np.ndarray  # The text of each.
    starts: np.ndarray  # Its first word within that text.
    stops: np.ndarray
    length: int  # 0 for whole texts.

    @classmethod
    def whole(cls, sizes: np.ndarray, texts: np.ndarray) -> "Fragments":
        return cls(texts, np.zeros_like(texts), sizes[texts], 0)


def step_of(length: int, overlap: float) -> int:
    # As a decimal fraction, since 1000 · (1 − 0.9) is below 100 in floating point.
    return max(1, int(length * (1 - Fraction(str(overlap)))))


def fragments_per_text(sizes: np.ndarray, length: int, overlap: float) -> np.ndarray:
    """A tail shorter than `length` is dropped."""
    return np.maximum((sizes - length) // step_of(length, overlap) + 1, 0)


def cut(sizes: np.ndarray, length: int, overlap: float) -> Fragments:
    counts = fragments_per_text(sizes, length, overlap)
    texts = np.repeat(np.arange(len(sizes)), counts)
    starts = (np.arange(len(texts)) - (np.cumsum(counts) - counts)[texts]) * step_of(
        length, overlap
    )
    return Fragments(texts, starts, starts + length, length)


def count_rows(
    stream: Stream, ranks: np.ndarray, rows: Fragments, family: Family, width: int
) -> Counts:
    """Counts of the top features, and each row's total. Texts are numbered within the stream."""
    grams, offsets = grams_of(stream, family), stream.offsets[rows.texts]
    starts, lengths = grams.spans(offsets + rows.starts, offsets + rows.stops)
    totals = lengths.sum(axis=1)
    room = int(np.minimum(totals, min(width, grams.distinct)).sum())
    counts, features, edges = _count(grams.ids, ranks, starts, lengths, width, room)
    if edges[-1] <= np.iinfo(np.int32).max:  # Otherwise SciPy widens the features to match.
        edges = edges.astype(np.int32)
    matrix = sparse.csr_array((counts, features, edges), shape=(len(starts), width))
    return Counts(matrix, rows.stops - rows.starts if grams.rates else totals)


def join_rows(parts: Sequence[Counts], first: int, even: bool, unit: float) -> Block:
    matrix, totals = stack_rows(parts)
    return block_of(matrix, int(totals[0]) if even else totals, first, unit)


def stack_rows(parts: Sequence[Counts]) -> Counts:
    matrix = sparse.vstack([part for part, _ in parts], format="csr")
    return Counts(matrix, np.concatenate([totals for _, totals in parts]))


def block_of(
    matrix: sparse.csr_array, totals: np.ndarray | int, first: int = 0, unit: float = 1.0
) -> Block:
    matrix = matrix.tocsc().tocsr()  # Sorts each row, in linear time.
    edges, features = matrix.indptr.astype(np.int64), matrix.indices.astype(np.uint32)
    return Block(first, edges, features, matrix.data, totals, unit)


def side_by_side(
    parts: Sequence[Counts],
    columns: Sequence[np.ndarray],
    weights: np.ndarray | None = None,
    first: int = 0,
    unit: float = 1.0,
) -> Block:
    """Several families' frequencies as one block, with each one's features at its `columns`."""
    matrix, places = sparse.hstack([p.frequencies() for p in parts], "csr"), np.concatenate(columns)
    features = places[matrix.indices]
    values = matrix.data if weights is None else matrix.data * weights[features]
    matrix = sparse.csr_array((values, features, matrix.indptr), matrix.shape)
    return block_of(matrix, np.ones(matrix.shape[0]), first, unit)


@kernel
def _count(
    ids: np.ndarray,
    ranks: np.ndarray,
    starts: np.ndarray,
    lengths: np.ndarray,
    width: int,
    room: int,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    edges = np.zeros(len(starts) + 1, np.int64)
    features, counts = np.empty(room + 1, np.int32), np.empty(room + 1, np.int32)
    seen, size = np.zeros(width + 1, np.int32), np.uint64(0)
    seen[width] = 1  # Where the other features go, never to be listed.
    for row in range(len(starts)):
        for n in range(len(ids)):
            for feature in ids[n, starts[row] : starts[row] + lengths[row, n]]:
                rank = min(ranks[np.uint32(feature)], np.uint32(width))
                features[size] = rank
                size += np.uint64(seen[rank] == 0)
                seen[rank] += 1
        seen[width] = 1
        for entry in range(edges[row], np.int64(size)):
            counts[entry] = seen[features[entry]]
            seen[features[entry]] = 0
        edges[row + 1] = size
    return counts[:size].copy(), features[:size].copy(), edges
