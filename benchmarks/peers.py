"""The best-of-breed loop: for one measure and MFW, the fastest peer on all cores.

Each function gives every row's nearest row outside its own group.
"""

import os
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import faiss
import numpy as np
import simsimd
from scipy.stats import rankdata
from sklearn.metrics.pairwise import manhattan_distances

CORES = os.cpu_count()
SLICE = 128  # faiss and SimSIMD are at their best when the searched side stays in the cache.


def by_slices(x, groups, nearest_in, rows=slice(None)):
    """`nearest_in(rows)` searches a slice that lies within one group."""
    best = np.full(len(x), np.inf, np.float32)[rows]
    where = np.zeros(len(x), np.int64)[rows]
    for start, stop in pairwise([0, *np.flatnonzero(np.diff(groups)) + 1, len(x)]):
        for left in range(start, stop, SLICE):
            distance, place = nearest_in(slice(left, min(left + SLICE, stop)))
            better = (distance < best) & (groups[rows] != groups[left])
            best[better] = distance[better]
            where[better] = left + place[better]
    return where


def row_minima(distances):
    place = distances.argmin(axis=1)
    return distances[np.arange(len(place)), place], place


def manhattan(x, groups):
    def nearest_in(rows):
        distance, place = faiss.knn(x, x[rows], 1, metric=faiss.METRIC_L1)
        return distance[:, 0], place[:, 0]

    return by_slices(x, groups, nearest_in)


def soergel(x, groups):
    sums = x.sum(axis=1)

    def nearest_in(rows):
        l1 = faiss.pairwise_distances(x, x[rows], metric=faiss.METRIC_L1)
        return row_minima(l1 / (sums[:, None] + sums[rows]))  # Rises with Soergel's distance.

    return by_slices(x, groups, nearest_in)


def jensen_shannon(x, groups, rows):
    p = x / x.sum(axis=1, keepdims=True)
    queries = p[rows]

    def nearest_in(part):
        found = simsimd.cdist(queries, p[part], "jensenshannon", threads=CORES, out_dtype="float32")
        return row_minima(np.asarray(found))

    return by_slices(x, groups, nearest_in, rows)


def cosine(x, groups):
    x = x / np.linalg.norm(x, axis=1, keepdims=True)
    similarity = x @ x.T  # BLAS computes only half of this.
    for start, stop in pairwise([0, *np.flatnonzero(np.diff(groups)) + 1, len(x)]):
        similarity[start:stop, groups == groups[start]] = -np.inf
    return similarity.argmax(axis=1)


def spearman(x, groups):
    def centred_ranks(part):
        return (rankdata(part, axis=1) - (x.shape[1] + 1) / 2).astype(np.float32)

    with ThreadPoolExecutor(CORES) as pool:
        parts = pool.map(centred_ranks, np.array_split(x, -(-len(x) // SLICE)))
        return cosine(np.concatenate(list(parts)), groups)


def labbe(counts, groups, rows):
    """Sparse rows beat faiss on a whole vocabulary."""
    distances = manhattan_distances(counts[rows], counts)
    distances[groups[rows, None] == groups] = np.inf
    return distances.argmin(axis=1)


# Each measure's peer, its function, and whether it takes z-scores.
PEERS = {
    "manhattan": ("faiss", manhattan, False),
    "burrows": ("faiss", manhattan, True),
    "cosine": ("BLAS", cosine, False),
    "cosine-delta": ("BLAS", cosine, True),
    "spearman": ("SciPy ranks, BLAS", spearman, False),
    "spearman-delta": ("SciPy ranks, BLAS", spearman, True),
    "jensen-shannon": ("SimSIMD", jensen_shannon, False),
    "soergel": ("faiss", soergel, False),
}
