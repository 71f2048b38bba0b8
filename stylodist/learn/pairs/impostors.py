"""The Impostors method (Koppel and Winter 2014), by rank (Potha and Stamatatos 2017)."""

import numpy as np

from stylodist.learn.pairs.documents import Comparison

ROUNDS = 100
IMPOSTORS = 100
FEATURE_SHARE = 0.5  # Of the features, in each round.
IMPOSTOR_SHARE = 0.3  # Of the impostors, in each round.
TINY = 1e-9


def impostors(roots: np.ndarray, comparison: Comparison, random: np.random.Generator) -> np.ndarray:
    """Pairs × sides: that side's mean 1/rank among its impostors, by cosine with the other side.

    A product with a mask of zeros and ones gives all the rounds at once.
    """
    rates = roots**2
    rates /= rates[comparison.pool].std(axis=0) + TINY
    masks = (random.random((rates.shape[1], ROUNDS)) < FEATURE_SHARE).astype(np.float32)
    taking_part = random.random((IMPOSTORS, ROUNDS)) < IMPOSTOR_SHARE
    norms = np.sqrt(rates**2 @ masks) + TINY
    scores = np.empty(comparison.pairs.shape)
    for side, (pool, allowed) in enumerate(zip(comparison.pools, comparison.allowed, strict=True)):
        for number, (text, probe) in enumerate(comparison.pairs[:, [side, 1 - side]]):
            rivals = np.append(text, pool[allowed[number]][:IMPOSTORS])
            held = np.flatnonzero(rates[probe])
            masked_probe = masks[held] * rates[probe, held, None]
            nearness = rates[np.ix_(rivals, held)] @ masked_probe / norms[rivals]
            ahead = (nearness[1:] >= nearness[0]) & taking_part[: len(rivals) - 1]
            scores[number, side] = np.mean(1 / (1 + ahead.sum(axis=0)))
    return scores
