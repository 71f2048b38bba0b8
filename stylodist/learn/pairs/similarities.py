"""How alike two texts are, beside how alike each is to a pool of others."""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from stylodist.block import Counts
from stylodist.learn.arrays import dense, inner_products
from stylodist.learn.features import FeatureRule
from stylodist.learn.pairs.documents import Comparison

COMPONENTS = 30  # The pool's principal components that stand clear of its noise.
TEXTS_PER_COMPONENT = 3  # A smaller pool gives fewer.
REGISTERS = 2  # The first components are the likes of dialogue against narrative.
SPREAD_FLOOR = 0.003  # Under the sd of cosines, which is near 0 in a pool of a few texts.
TINY = 1e-12


class View(NamedTuple):
    """Texts × the features of one family that are commonest in the pool."""

    roots: np.ndarray  # √frequency.
    scaled: np.ndarray  # Centred, divided by √sd, and of unit length.


def view_of(counts: Counts, pool: np.ndarray, most: int) -> View:
    """The texts' features, chosen and scaled by the pool alone."""
    rule = FeatureRule(most, rank_by="count", least_rows=1, weighting="root-rate", spread_power=0.5)
    scaler = rule.fit(counts.take(pool))
    unscaled = scaler._replace(factors=np.ones(len(scaler.columns)))
    roots = dense(unscaled.transform(counts))
    scaled = roots * scaler.factors.astype(np.float32) - scaler.centre.astype(np.float32)
    # Equal counts are in the vocabulary's order, which texts outside the pool have shaped. Random
    # draws of columns must not depend on those.
    order = np.argsort(-roots[pool].sum(axis=0, dtype=np.float64), kind="stable")
    return View(roots.take(order, axis=1), _unit_length(scaled))


def by_rarity(counts: Counts, pool: np.ndarray) -> Any:
    """TF-IDF of every feature, so that sharing what the pool lacks counts most."""
    scaler = FeatureRule(least_rows=0, weighting="tfidf").fit(counts.take(pool))
    # Without the usual 1 that is added to the IDF, what every text holds counts for nothing.
    return scaler._replace(rarity=scaler.rarity - 1 + TINY).transform(counts)


def without_registers(vectors: np.ndarray, pool: np.ndarray) -> list[np.ndarray]:
    """Three views by the pool's principal components: without the first; damped; and whitened.

    The first components vary within any author, and so hide who wrote a text.
    """
    known = vectors[pool]
    count = max(min(COMPONENTS, len(pool) // TEXTS_PER_COMPONENT), 1)
    eigenvalues, eigenvectors = np.linalg.eigh(known @ known.T)
    variances = np.maximum(eigenvalues[::-1][:count], 1e-6)
    axes = (known.T @ eigenvectors[:, ::-1][:, :count] / np.sqrt(variances)).T
    coordinates = vectors @ axes.T
    registers = min(REGISTERS, count - 1)
    return [
        _unit_length(vectors - coordinates[:, :registers] @ axes[:registers]),
        _unit_length(vectors - coordinates * (1 - variances[-1] / variances) @ axes),
        _unit_length(coordinates / np.sqrt(variances)),
    ]


def cosines(vectors: Any, pairs: np.ndarray) -> np.ndarray:
    """Each pair's cosine, for rows of unit length."""
    return np.asarray((vectors[pairs[:, 0]] * vectors[pairs[:, 1]]).sum(axis=1))


def min_max(roots: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    """Each pair's Σ min / Σ max, or Ružička similarity (Kestemont and others 2016)."""
    first = roots[pairs[:, 0]]
    second = roots[pairs[:, 1]]
    shared = np.minimum(first, second).sum(axis=1)
    return np.asarray(shared / (np.maximum(first, second).sum(axis=1) + TINY))


def normalised_cosines(vectors: Any, comparison: Comparison) -> np.ndarray:
    """Pairs × sides: the pair's cosine, as a z-score among those of that side's stand-ins.

    This is the cohort normalisation of speaker verification (Auckenthaler and others 2000).
    """
    own = cosines(vectors, comparison.pairs)
    scores = np.empty(comparison.pairs.shape)
    for side, (pool, allowed) in enumerate(zip(comparison.pools, comparison.allowed, strict=True)):
        probes = vectors[comparison.pairs[:, 1 - side]]
        if sparse.issparse(vectors):
            cohort = inner_products(probes, vectors[pool])
        else:
            cohort = probes @ vectors[pool].T
        spread = cohort.std(axis=1, where=allowed) + SPREAD_FLOOR
        scores[:, side] = (own - cohort.mean(axis=1, where=allowed)) / spread
    return scores


def _unit_length(vectors: np.ndarray) -> np.ndarray:
    return np.asarray(vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + TINY))
