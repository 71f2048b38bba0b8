"""One float32 matrix of 8,000 rows on 1,650 features, from a table in memory to an array.

Peers get all cores. SimSIMD and SciPy are timed on a share of the pairs and scaled: SciPy to half
of the square, as `pdist` computes, in a thread for each core.
"""

from concurrent.futures import ThreadPoolExecutor

import faiss
import numpy as np
import pandas as pd
import simsimd
from scipy.spatial.distance import cdist
from scipy.stats import rankdata

import stylodist
from benchmarks.inputs import fragment_counts
from benchmarks.peers import CORES, SLICE
from benchmarks.timing import header, row, timed

ROWS = 8000
FEATURES = 1650


def z_scores(x):
    return (x - x.mean(axis=0)) / np.maximum(x.std(axis=0, ddof=1), 1e-30)


def l1(x):
    out = np.empty((len(x), len(x)), np.float32)
    for left in range(0, len(x), SLICE):
        out[:, left : left + SLICE] = faiss.pairwise_distances(
            x, x[left : left + SLICE], faiss.METRIC_L1
        )
    return out


def soergel(x):
    out = l1(x)
    sums = x.sum(axis=1)
    return 2 * out / (out + sums + sums[:, None])


def cosine(x):
    x = x / np.linalg.norm(x, axis=1, keepdims=True)
    out = x @ x.T
    return np.subtract(1, out, out=out)


def euclidean(x):
    out = x @ x.T
    squares = (x * x).sum(axis=1)
    out *= -2
    out += squares
    out += squares[:, None]
    return np.sqrt(np.maximum(out, 0, out=out), out=out)


def spearman(x):
    with ThreadPoolExecutor(CORES) as pool:
        parts = pool.map(lambda part: rankdata(part, axis=1), np.array_split(x, len(x) // SLICE))
    return cosine(np.concatenate(list(parts), dtype=np.float32) - (FEATURES + 1) / 2)


def jensen_shannon(x):
    p = x / x.sum(axis=1, keepdims=True)
    return simsimd.cdist(p, p[:SLICE], "jensenshannon", threads=CORES, out_dtype="float32")


def scipy(metric):
    def some_rows(x):
        parts = np.array_split(x.astype(np.float64), CORES)
        with ThreadPoolExecutor(CORES) as pool:
            return list(pool.map(lambda part: cdist(part, x[:SLICE], metric), parts))

    return some_rows


PART = ROWS / SLICE
PEERS = {  # The peer, its function, and what its time is multiplied by.
    "manhattan": ("faiss", l1, 1),
    "burrows": ("faiss", lambda x: l1(z_scores(x)), 1),
    "eder": ("faiss", lambda x: l1(z_scores(x) * np.linspace(1, 0, FEATURES, dtype=np.float32)), 1),
    "eder-simple": ("faiss", lambda x: l1(np.sqrt(x)), 1),
    "entropy": ("faiss", lambda x: l1(np.log(100 * x + 2)), 1),
    "soergel": ("faiss", soergel, 1),
    "jensen-shannon": ("SimSIMD", jensen_shannon, PART),
    "jensen-shannon-delta": ("SimSIMD", jensen_shannon, PART),
    "canberra": ("SciPy", scipy("canberra"), PART / 2),
    "clark": ("SciPy's Canberra", scipy("canberra"), PART / 2),
    "jeffreys": ("SciPy's JSD", scipy("jensenshannon"), PART / 2),
    "rank-turbulence": ("SciPy's JSD", scipy("jensenshannon"), PART / 2),
    "cosine": ("BLAS", cosine, 1),
    "cosine-delta": ("BLAS", lambda x: cosine(z_scores(x)), 1),
    "euclidean": ("BLAS", euclidean, 1),
    "argamon": ("BLAS", lambda x: euclidean(z_scores(x)), 1),
    "matusita": ("BLAS", lambda x: euclidean(np.sqrt(x)), 1),
    "spearman": ("SciPy ranks, BLAS", spearman, 1),
    "spearman-delta": ("SciPy ranks, BLAS", lambda x: spearman(z_scores(x)), 1),
}


def ours(table, name):
    return stylodist.distances(table, measure=name, dtype="float32", device="cpu").compute()


def main(corpus, dense, measures):
    x = fragment_counts(corpus, 2500)[0][:ROWS, :FEATURES].toarray() / 2500
    if dense:
        x += np.random.default_rng(0).random(x.shape, np.float32) * 1e-4
    table = pd.DataFrame(x, copy=False)
    print(f"{len(x):,} rows; {np.count_nonzero(x) / x.size:.0%} of the cells are not 0.")
    header("Measure", "Peer", "Peer (s)", "stylodist (s)", "Ratio")
    for name in measures.split(",") if measures else PEERS:
        peer, function, factor = PEERS[name]
        repeats = 3 if "BLAS" in peer else 1
        ours(table[:600], name)  # Compiles the kernels.
        own = timed(ours, table, name, repeats=repeats)[0]
        theirs = factor * timed(function, x, repeats=repeats)[0]
        row(name, peer, f"{theirs:.2f}", f"{own:.2f}", f"{theirs / own:.1f}×")
