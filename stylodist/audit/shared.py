"""Works that share text, found from 8-word shingles.

Each work gives a sample of its shingles, and every work is searched in full for all the samples,
so a short poem is found inside a long collection as surely as a novel is.
"""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from stylodist.corpus.text import Text
from stylodist.counting.streams import Stream
from stylodist.jit import kernel

WORDS = 8
SAMPLE = 2048  # Shingles from each work, which measures a share near a tenth to ±0.007.
SHARE = 0.1
LEAST_WORDS = 12  # In common. Fewer are a stock phrase, as "thanks, I will call you tomorrow" is.
LEAST_WHOLE = 5  # The same for texts that are wholly alike, unless each is a whole work.
PASSAGE = 200  # So many words in common can decide a fragment, however long the works are.
# A shingle is traced to this many of the longest works that hold it. Joining is transitive, so
# that is enough, and a footer on each of 100,000 texts does not cost their square.
HOLDERS = 32
MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)  # Knuth's: 2⁶⁴ over the golden ratio.
_HALF = np.uint64(32)


class Shingles(NamedTuple):
    hashes: np.ndarray
    counts: np.ndarray  # How many of them belong to each text in turn.


class Pool(NamedTuple):
    hashes: np.ndarray  # Ascending.
    starts: np.ndarray  # Where those with each value of the top bits start.
    bits: int


class Link(NamedTuple):
    shorter: int
    longer: int
    share: float  # Of the shorter text, found in the longer.


def sample(stream: Stream) -> Shingles:
    """Each text's distinct shingles with the lowest hashes."""
    hashes, offsets = shingles_of(stream)
    parts = []
    for own in np.split(hashes, offsets[1:-1]):
        lowest = np.partition(own, SAMPLE)[:SAMPLE] if len(own) > SAMPLE else own
        parts.append(distinct(lowest))
    return Shingles(np.concatenate(parts), np.array([len(part) for part in parts]))


def pool(samples: Sequence[Shingles]) -> Pool:
    hashes = distinct(np.concatenate([part.hashes for part in samples]))
    bits = len(hashes).bit_length() + 1
    sizes = np.bincount((hashes >> np.uint64(64 - bits)).astype(np.int64), minlength=1 << bits)
    return Pool(hashes, np.append(0, np.cumsum(sizes)).astype(np.uint32), bits)


def find(stream: Stream, pooled: Pool) -> Shingles:
    """Which of the pooled samples each text holds, as places in the pool."""
    hashes, offsets = shingles_of(stream)
    places = _look_up(hashes, *pooled)
    held = np.flatnonzero(places >= 0)
    return Shingles(places[held], np.diff(np.searchsorted(held, offsets)))


def links(
    samples: Sequence[Shingles], found: Sequence[Shingles], pooled: Pool, sizes: np.ndarray
) -> list[Link]:
    """The pairs in which a tenth of the shorter text is in the longer."""
    by_size = np.argsort(-sizes, kind="stable")
    placed = [part._replace(hashes=_look_up(part.hashes, *pooled)) for part in samples]
    sampled, held = (_incidence(parts, len(pooled.hashes))[by_size] for parts in (placed, found))
    holders = held.T.tocsr()
    place = np.arange(holders.nnz) - np.repeat(holders.indptr[:-1], np.diff(holders.indptr))
    holders.data[place >= HOLDERS] = 0
    holders.eliminate_zeros()
    common = sparse.tril(sampled @ holders, k=-1).tocoo()
    shares = common.data / np.diff(sampled.indptr)[common.row]
    shorter = by_size[common.row]
    longer = by_size[common.col]
    kept = (shares >= SHARE) & is_large_enough(shares, sizes[shorter], sizes[longer])
    return sorted(map(Link, shorter[kept].tolist(), longer[kept].tolist(), shares[kept].tolist()))


def is_large_enough(shares: np.ndarray, shorter: np.ndarray, longer: np.ndarray) -> np.ndarray:
    """Whether these shares of the shorter texts, of these sizes, are more than a stock phrase."""
    words = np.minimum(shares * (shorter - WORDS + 1) + WORDS - 1, shorter)
    wholly_alike = (shares == 1) & (shorter == longer)
    return np.asarray((words.round() >= LEAST_WORDS) | wholly_alike)


def works_of(texts: Sequence[Text]) -> np.ndarray:
    """Each text's work, numbered in order of first appearance."""
    numbers: dict[tuple[str, str] | int, int] = {}
    keys = (
        (text.author, text.work.casefold()) if text.author else place
        for place, text in enumerate(texts)
    )
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], np.int32)


def between_works(found: Sequence[Link], works: np.ndarray, sizes: np.ndarray) -> list[Link]:
    """The links whose texts make a tenth of the shorter work, or a long passage of it."""
    work_sizes = np.bincount(works, sizes)
    is_part = sizes < work_sizes[works]
    found = [
        link
        for link in found
        if sizes[link.shorter] >= LEAST_WHOLE or not is_part[[link.shorter, link.longer]].any()
    ]
    shared: Counter[frozenset[int]] = Counter()
    pairs = [frozenset(works[[link.shorter, link.longer]].tolist()) for link in found]
    for pair, link in zip(pairs, found, strict=True):
        shared[pair] += int(np.ceil(link.share * sizes[link.shorter]))
    return [
        link
        for pair, link in zip(pairs, found, strict=True)
        if shared[pair] >= min(SHARE * work_sizes[list(pair)].min(), PASSAGE)
    ]


def groups_of(texts: int, joined: Sequence[tuple[int, ...]]) -> np.ndarray:
    """Each text's group, numbered in order of first appearance."""
    pairs = np.array(joined, np.int64).reshape(-1, 2)
    graph = sparse.coo_array((np.ones(len(pairs)), tuple(pairs.T)), shape=(texts, texts))
    return np.asarray(connected_components(graph, directed=False)[1], np.int32)


def distinct(hashes: np.ndarray) -> np.ndarray:
    """The hashes, ascending, each once."""
    hashes = np.sort(hashes)
    return hashes[np.append(True, hashes[1:] != hashes[:-1])[: len(hashes)]]


def _incidence(parts: Sequence[Shingles], width: int) -> sparse.csr_array:
    """Texts × pooled shingles, in zeros and ones."""
    counts = np.concatenate([part.counts for part in parts])
    columns = np.concatenate([part.hashes for part in parts])
    entries = np.ones(len(columns), np.int32), columns, np.append(0, np.cumsum(counts))
    matrix = sparse.csr_array(entries, shape=(len(counts), width))
    matrix.sum_duplicates()
    matrix.data[:] = 1
    return matrix


def shingles_of(stream: Stream) -> tuple[np.ndarray, np.ndarray]:
    """The hash of every shingle, and where each text's start. A shorter text is one shingle."""
    tokens, ids, offsets, *_ = stream.words()
    hashes, starts = _hash_shingles(word_hashes(tokens), ids, offsets)
    return hashes, starts


def word_hashes(tokens: pa.Array) -> np.ndarray:
    """A fixed hash of each token's spelling, which does not depend on the rest of the corpus."""
    if not len(tokens):
        return np.empty(0, np.uint64)
    _, edges, letters = tokens.buffers()
    edges = np.frombuffer(edges, np.int64)[tokens.offset :][: len(tokens) + 1]
    return np.asarray(_hash_words(np.frombuffer(letters, np.uint8), edges))


@kernel
def _hash_words(letters: np.ndarray, edges: np.ndarray) -> np.ndarray:
    words = np.zeros(len(edges) - 1, np.uint64)
    for word in range(len(words)):
        for letter in letters[edges[word] : edges[word + 1]]:
            mixed = (words[word] + letter + np.uint64(1)) * MULTIPLIER
            words[word] = mixed ^ (mixed >> _HALF)
    return words


@kernel
def _hash_shingles(
    words: np.ndarray, ids: np.ndarray, offsets: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """A rolling hash (Karp and Rabin 1987). Saved sketches hold it, so it must not change."""
    leaving = np.uint64(1)
    for _ in range(WORDS):
        leaving *= MULTIPLIER
    hashes = np.empty(len(ids), np.uint64)
    starts = np.zeros_like(offsets)
    size = 0
    for text in range(len(offsets) - 1):
        own = ids[offsets[text] : offsets[text + 1]]
        rolling = np.uint64(0)
        for place in range(len(own)):
            rolling = rolling * MULTIPLIER + words[own[place]]
            if place >= WORDS:
                rolling -= leaving * words[own[place - WORDS]]
            if place >= min(WORDS, len(own)) - 1:
                hashes[size] = (rolling ^ (rolling >> _HALF)) * MULTIPLIER
                size += 1
        starts[text + 1] = size
    return hashes[:size], starts


@kernel
def _look_up(hashes: np.ndarray, pooled: np.ndarray, starts: np.ndarray, bits: int) -> np.ndarray:
    """Each hash's place in the pool, or −1."""
    places = np.full(len(hashes), -1, np.int32)
    for number, value in enumerate(hashes):
        bucket = value >> np.uint64(64 - bits)
        start = starts[bucket]
        stop = starts[bucket + np.uint64(1)]
        if start < stop:
            place = start + np.searchsorted(pooled[start:stop], value)
            if place < stop and pooled[place] == value:
                places[number] = place
    return places
