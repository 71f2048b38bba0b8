"""Fragments of texts, and their counts."""

from collections.abc import Sequence
from fractions import Fraction
from hashlib import sha256
from typing import NamedTuple

import numpy as np
from scipy import sparse

from stylodist.block import Block
from stylodist.jit import kernel


class Fragments(NamedTuple):
    """All the fragments of one length, in corpus order."""

    length: int
    texts: np.ndarray  # The text of each fragment.
    starts: np.ndarray  # Its first token within that text.

    def digest(self) -> str:
        return sha256(np.concatenate([[self.length], self.texts, self.starts])).hexdigest()


def step_of(length: int, overlap: float) -> int:
    # As a decimal fraction, since 1000 · (1 − 0.9) is below 100 in floating point.
    return max(1, int(length * (1 - Fraction(str(overlap)))))


def fragments_per_text(sizes: np.ndarray, length: int, overlap: float) -> np.ndarray:
    """A tail shorter than `length` is dropped."""
    return np.maximum((sizes - length) // step_of(length, overlap) + 1, 0)


def cut(sizes: np.ndarray, length: int, overlap: float) -> Fragments:
    counts = fragments_per_text(sizes, length, overlap)
    texts = np.repeat(np.arange(len(sizes)), counts)
    numbers = np.arange(len(texts)) - (np.cumsum(counts) - counts)[texts]
    return Fragments(length, texts, numbers * step_of(length, overlap))


def count_block(
    streams: Sequence[np.ndarray], starts: Sequence[np.ndarray], first: int, length: int, width: int
) -> Block:
    """Count the top `width` features in the fragments that start at `starts` in streams of ranks."""
    parts = [
        sparse.csr_array(_count(ranks, places, length, width), shape=(len(places), width))
        for ranks, places in zip(streams, starts, strict=True)
    ]
    matrix = sparse.vstack(parts, format="csr").tocsc().tocsr()  # Sorts each row, in linear time.
    edges, features = matrix.indptr.astype(np.int64), matrix.indices.astype(np.uint32)
    return Block(first, edges, features, matrix.data, length)


@kernel
def _count(
    ranks: np.ndarray, starts: np.ndarray, length: int, width: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    edges = np.zeros(len(starts) + 1, np.int64)
    room = len(starts) * min(length, width) + 1
    features, counts = np.empty(room, np.int32), np.empty(room, np.int32)
    seen = np.zeros(width, np.int32)
    size = 0
    for row in range(len(starts)):
        for rank in ranks[starts[row] : starts[row] + length]:
            if rank < width:
                features[size] = rank
                size += seen[rank] == 0
                seen[rank] += 1
        for entry in range(edges[row], size):
            counts[entry] = seen[features[entry]]
            seen[features[entry]] = 0
        edges[row + 1] = size
    return counts[:size].copy(), features[:size].copy(), edges
