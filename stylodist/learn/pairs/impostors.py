"""The Impostors method, by rank."""

import numpy as np

from stylodist.learn.pairs.documents import Against

ROUNDS, IMPOSTORS, IN_A_ROUND = 100, 100, 0.3


def impostors(
    roots: np.ndarray, pool: np.ndarray, against: Against, random: np.random.Generator
) -> np.ndarray:
    """The mean of 1/rank of the one text among impostors, by cosine with the other, both ways.

    Each round has a random half of the features and some of the impostors. A product with a mask
    of zeros and ones gives all the rounds at once.
    """
    x = roots**2
    x /= x[pool].std(axis=0) + 1e-9
    masks = (random.random((x.shape[1], ROUNDS)) < 0.5).astype(np.float32)
    taking_part = random.random((IMPOSTORS, ROUNDS)) < IN_A_ROUND
    norms, scores = np.sqrt(x**2 @ masks) + 1e-9, np.zeros(len(against.pairs))
    for side in (0, 1):
        for number, (one, other) in enumerate(against.pairs[:, [side, 1 - side]]):
            rows = np.r_[one, against.pools[side][against.allowed[side][number]][:IMPOSTORS]]
            held = np.flatnonzero(x[other])
            near = x[np.ix_(rows, held)] @ (masks[held] * x[other, held, None]) / norms[rows]
            ranks = 1 + ((near[1:] >= near[0]) & taking_part[: len(rows) - 1]).sum(axis=0)
            scores[number] += (1 / ranks).mean() / 2
    return scores
