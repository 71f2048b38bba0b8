"""Works that share text, found from 8-word shingles.

Each work gives a sample of its shingles, and every work is searched in full for all the samples,
so a short poem is found inside a long collection as surely as a novel is.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from stylodist.counting.streams import Stream
from stylodist.jit import kernel

WORDS = 8
SAMPLE = 2048  # Shingles from each work, which measures a share near a tenth to ±0.007.
SHARE = 0.1
# A shingle is traced to this many of the longest works that hold it. Joining is transitive, so
# that is enough, and a footer on each of 100,000 texts does not cost their square.
HOLDERS = 32


class Shingles(NamedTuple):
    hashes: np.ndarray
    counts: np.ndarray  # How many of them belong to each text in turn.


class Link(NamedTuple):
    shorter: int
    longer: int
    share: float  # Of the shorter text, found in the longer.


def sample(stream: Stream) -> Shingles:
    """Each text's distinct shingles with the lowest hashes."""
    hashes, offsets = _shingles(stream)
    parts = []
    for own in np.split(hashes, offsets[1:-1]):
        lowest = np.partition(own, SAMPLE)[:SAMPLE] if len(own) > SAMPLE else own
        parts.append(np.unique(lowest))
    return Shingles(np.concatenate(parts), np.array([len(part) for part in parts]))


def pool(samples: Sequence[Shingles]) -> np.ndarray:
    hashes = np.sort(np.concatenate([part.hashes for part in samples]))
    return hashes[np.append(True, hashes[1:] != hashes[:-1])] if len(hashes) else hashes


def find(stream: Stream, pooled: np.ndarray) -> Shingles:
    """Which of the pooled samples each text holds."""
    hashes, offsets = _shingles(stream)
    places = np.flatnonzero(_maybe_among(hashes, pooled))
    places = places[
        pooled.take(np.searchsorted(pooled, hashes[places]), mode="clip") == hashes[places]
    ]
    return Shingles(hashes[places], np.diff(np.searchsorted(places, offsets)))


def links(
    samples: Sequence[Shingles], found: Sequence[Shingles], pooled: np.ndarray, sizes: np.ndarray
) -> list[Link]:
    """The pairs in which a tenth of the shorter text is in the longer."""
    by_size = np.argsort(-sizes, kind="stable")
    sampled, held = (_incidence(parts, pooled)[by_size] for parts in (samples, found))
    holders = held.T.tocsr()
    place = np.arange(holders.nnz) - np.repeat(holders.indptr[:-1], np.diff(holders.indptr))
    holders.data[place >= HOLDERS] = 0
    holders.eliminate_zeros()
    common = sparse.tril(sampled @ holders, k=-1).tocoo()
    shares = common.data / np.diff(sampled.indptr)[common.row]
    pairs = zip(by_size[common.row], by_size[common.col], shares, strict=True)
    return sorted(Link(int(a), int(b), float(share)) for a, b, share in pairs if share >= SHARE)


def groups_of(texts: int, joined: Sequence[Link]) -> np.ndarray:
    """Each text's group, numbered in order of first appearance."""
    pairs = np.array([link[:2] for link in joined], np.int64).reshape(-1, 2)
    graph = sparse.coo_array((np.ones(len(pairs)), tuple(pairs.T)), shape=(texts, texts))
    return np.asarray(connected_components(graph, directed=False)[1], np.int32)


def _incidence(parts: Sequence[Shingles], pooled: np.ndarray) -> sparse.csr_array:
    """Texts × pooled shingles, in zeros and ones."""
    counts = np.concatenate([part.counts for part in parts])
    columns = np.searchsorted(pooled, np.concatenate([part.hashes for part in parts]))
    entries = np.ones(len(columns), np.int32), columns, np.append(0, np.cumsum(counts))
    matrix = sparse.csr_array(entries, shape=(len(counts), len(pooled)))
    matrix.sum_duplicates()
    matrix.data[:] = 1
    return matrix


def _shingles(stream: Stream) -> tuple[np.ndarray, np.ndarray]:
    tokens, ids, offsets, _ = stream.words()
    if not len(tokens):
        return np.empty(0, np.uint64), offsets
    _, edges, letters = tokens.buffers()
    edges = np.frombuffer(edges, np.int64)[tokens.offset :][: len(tokens) + 1]
    return _hash_shingles(np.frombuffer(letters, np.uint8), edges, ids, offsets)


@kernel
def _hash_shingles(
    letters: np.ndarray, edges: np.ndarray, ids: np.ndarray, offsets: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """A fixed hash of the words' spelling, so groups do not depend on the rest of the corpus."""
    odd, half = np.uint64(0x9E3779B97F4A7C15), np.uint64(32)
    words = np.zeros(len(edges) - 1, np.uint64)
    for word in range(len(words)):
        for letter in letters[edges[word] : edges[word + 1]]:
            mixed = (words[word] + letter + np.uint64(1)) * odd
            words[word] = mixed ^ (mixed >> half)
    leaving = np.uint64(1)
    for _ in range(WORDS):
        leaving *= odd
    hashes, starts, size = np.empty(len(ids), np.uint64), np.zeros_like(offsets), 0
    for text in range(len(offsets) - 1):
        own, rolling = ids[offsets[text] : offsets[text + 1]], np.uint64(0)
        for place in range(len(own)):
            rolling = rolling * odd + words[own[place]]
            if place >= WORDS:
                rolling -= leaving * words[own[place - WORDS]]
            if place >= min(WORDS, len(own)) - 1:
                hashes[size] = (rolling ^ (rolling >> half)) * odd
                size += 1
        starts[text + 1] = size
    return hashes[:size], starts


@kernel
def _maybe_among(hashes: np.ndarray, pooled: np.ndarray) -> np.ndarray:
    """A Bloom filter, which spares most shingles a binary search."""
    size = np.uint64(1)
    while size < len(pooled):
        size *= np.uint64(2)
    bits, maybe = np.zeros(size, np.uint64), np.empty(len(hashes), np.bool_)
    for filling, values in ((True, pooled), (False, hashes)):
        for place, value in enumerate(values):
            word = (value >> np.uint64(18)) & (size - np.uint64(1))
            mask = np.uint64(1 << (value >> 12 & 63)) | np.uint64(1 << (value >> 6 & 63))
            if filling:
                bits[word] |= mask
            else:
                maybe[place] = bits[word] & mask == mask
    return maybe
