"""How alike two texts are, beside how alike each is to a pool of others."""

from typing import Any

import numpy as np
from scipy import sparse

from stylodist.block import Counts, inverse_frequencies
from stylodist.learn.features import top_columns
from stylodist.learn.pairs.documents import Against
from stylodist.learn.problem import products

COMPONENTS, REGISTERS = 30, 2


def roots_of(view: Counts, pool: np.ndarray, width: int) -> np.ndarray:
    """√frequency of the features that are commonest in the pool."""
    shares = view.frequencies()
    columns = top_columns(shares[pool].sqrt().sum(axis=0), width)
    return np.asarray(shares[:, columns].sqrt().astype(np.float32).toarray())


def scaled_roots(roots: np.ndarray, pool: np.ndarray) -> np.ndarray:
    return _unit((roots - roots[pool].mean(axis=0)) / np.sqrt(roots[pool].std(axis=0) + 1e-6))


def without_registers(x: np.ndarray, pool: np.ndarray) -> list[np.ndarray]:
    """Three views by the pool's principal components: without the first; damped; and whitened.

    The first components are the likes of dialogue against narrative, which vary within any author.
    """
    known = x[pool]
    variances, vectors = np.linalg.eigh(known @ known.T)
    count = max(min(COMPONENTS, len(pool) // 3), 1)
    variances = np.maximum(variances[: -count - 1 : -1], 1e-6)
    axes = (known.T @ vectors[:, : -count - 1 : -1] / np.sqrt(variances)).T
    along, first = x @ axes.T, min(REGISTERS, count - 1)
    return [
        _unit(x - along[:, :first] @ axes[:first]),
        _unit(x - along * (1 - variances[-1] / variances) @ axes),
        _unit(along / np.sqrt(variances)),
    ]


def by_rarity(view: Counts, pool: np.ndarray) -> Any:
    """TF-IDF over every feature, so that sharing what the pool lacks counts most."""
    x = view.matrix.astype(np.float32)
    weights = inverse_frequencies(np.bincount(x[pool].indices, minlength=x.shape[1]), len(pool)) - 1
    x.data = ((1 + np.log(x.data)) * weights[x.indices]).astype(np.float32)
    x.data /= np.repeat(np.sqrt(x.power(2).sum(axis=1)) + 1e-12, np.diff(x.indptr))
    return x


def cosines(x: Any, pairs: np.ndarray) -> np.ndarray:
    """Of rows of unit length."""
    return np.asarray((x[pairs[:, 0]] * x[pairs[:, 1]]).sum(axis=1))


def overlaps(roots: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    """Σ min / Σ max."""
    both = roots[pairs]
    return np.asarray(both.min(axis=1).sum(axis=1) / (both.max(axis=1).sum(axis=1) + 1e-12))


def standing(x: Any, against: Against) -> np.ndarray:
    """A pair's cosine, as a z-score among each text's cosines with the pool."""
    own, scores = cosines(x, against.pairs), np.zeros(len(against.pairs))
    for side in (0, 1):
        allowed: Any = {"axis": 1, "where": against.allowed[side]}
        texts, pool = x[against.pairs[:, 1 - side]], x[against.pools[side]]
        usual = products(texts, pool) if sparse.issparse(x) else texts @ pool.T
        scores += (own - usual.mean(**allowed)) / (usual.std(**allowed) + 0.003) / 2
    return scores


def _unit(x: np.ndarray) -> np.ndarray:
    return np.asarray(x / (np.linalg.norm(x, axis=1)[:, None] + 1e-12))
