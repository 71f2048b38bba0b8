"""Where a text's style changes, when there are no candidates to compare it with.

The text is a run of blocks. They are parted into the two groups that differ most, then the group
that parts best is parted again, and so on: divisive clustering, with a penalty for each seam.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from stylodist.block import Counts
from stylodist.learn.features import FeatureRule
from stylodist.learn.segmentation.cuts import FEWEST_BLOCKS, alternation, best_cut, between_squares
from stylodist.learn.segmentation.paths import viterbi
from stylodist.learn.segmentation.scale import TINY

BLOCK = 250  # In words. The constants here are stated for blocks of this length.
MOST_FEATURES = 500  # In all. Rarer ones follow the subject more than the hand.
MOST_PER_FAMILY = 300
LAG = 2  # Blocks this far apart show the noise: they share a hand, but seldom a sentence.
SEAM_SQUARES = 0.25  # What each seam after the first must add to the sum of squares.
SEAM_PENALTY = 6.0  # In log odds, on the discriminant's path.
REFINEMENTS = 3


class Split(NamedTuple):
    """One group of blocks, parted in two."""

    blocks: np.ndarray  # Their numbers in the text.
    side: np.ndarray  # A flag for each of them.
    log_odds: np.ndarray  # For each, that it is on the flagged side.
    size: float
    """The sum of squares beyond chance, over the root of the groups' harmonic size.

    One author's largest split then has about the same size in a play as in a long novel.
    """


def whitened(counts: Sequence[Counts]) -> np.ndarray:
    """Blocks × features: root frequencies, in units of their variation between nearby blocks.

    Dialogue and narration alternate within every hand, and move many features together. Such
    directions, which stand above the Marchenko–Pastur edge of pure noise, are shrunk.
    """
    most = min(MOST_PER_FAMILY, MOST_FEATURES // len(counts))
    rule = FeatureRule(most=most, weighting="root-rate")
    blocks = np.hstack([rule.fit(part).transform(part).toarray() for part in counts])
    spreads = _noise(blocks).std(axis=0)
    blocks = (blocks - blocks.mean(axis=0))[:, spreads > TINY] / spreads[spreads > TINY]
    if not blocks.shape[1]:
        return np.zeros((len(blocks), 1))
    noise = _noise(blocks)
    variances, axes = np.linalg.eigh(noise.T @ noise / len(noise))
    edge = (1 + np.sqrt(noise.shape[1] / len(noise))) ** 2
    blocks = blocks @ (axes * edge / np.maximum(variances, edge))
    return np.asarray(blocks / np.sqrt((_noise(blocks) ** 2).mean()))


def splits_of(blocks: np.ndarray, length: int, most: int) -> list[Split]:
    """Up to `most` splits of whitened blocks of `length` words, in the order of their making."""
    made: list[Split] = []
    waiting: list[Split] = []
    groups = [np.arange(len(blocks))]
    while len(made) < most:
        waiting += filter(None, (_split(blocks, group, length) for group in groups))
        if not waiting:
            break
        strongest = waiting.pop(int(np.argmax([split.size for split in waiting])))
        made.append(strongest)
        groups = [strongest.blocks[strongest.side], strongest.blocks[~strongest.side]]
    return made


def _noise(blocks: np.ndarray) -> np.ndarray:
    return np.asarray((blocks[LAG:] - blocks[:-LAG]) / np.sqrt(2))


def _split(text: np.ndarray, group: np.ndarray, length: int) -> Split | None:
    """The better of a single cut and an alternation, each refined. None if neither is possible."""
    blocks = text[group] - text[group].mean(axis=0)
    cut, _ = best_cut(blocks)
    if not cut or not blocks.any():
        return None
    discriminant = _Discriminant.of(blocks)
    guesses = np.arange(len(blocks)) >= cut, alternation(blocks)
    sides = [discriminant.refine(guess) for guess in guesses]
    squares = [
        between_squares(blocks, side) - SEAM_SQUARES * (np.count_nonzero(np.diff(side)) - 1)
        for side in sides
    ]
    side = sides[int(np.argmax(squares))]
    harmonic_blocks = side.sum() * (~side).mean() * length / BLOCK
    size = max(max(squares) - 1, 0) / np.sqrt(harmonic_blocks)
    return Split(group, side, discriminant.log_odds(side), float(size))


class _Discriminant(NamedTuple):
    """Ridge regression on the blocks, which can judge each by all the others in closed form."""

    factors: np.ndarray  # The hat matrix is these times their transpose.

    @classmethod
    def of(cls, blocks: np.ndarray) -> "_Discriminant":
        count, features = blocks.shape
        left, values, _ = np.linalg.svd(blocks, full_matrices=False)
        shrunk = left * values / np.sqrt(values**2 + features)  # The ridge equals a block's norm.
        return cls(np.column_stack([shrunk, np.full(count, count**-0.5)]))

    def log_odds(self, side: np.ndarray) -> np.ndarray:
        """For each block, left out in turn, that it belongs with the flagged ones."""
        leverages = (self.factors**2).sum(axis=1)
        fitted = self.factors @ (side @ self.factors)
        scores = (fitted - leverages * side) / (1 - leverages)
        high = scores[side].mean()
        low = scores[~side].mean()
        variance = np.var(scores - np.where(side, high, low)) + TINY
        return np.asarray((scores - (high + low) / 2) * max(high - low, 0) / variance)

    def refine(self, side: np.ndarray) -> np.ndarray:
        """The sides after a few rounds of Viterbi training."""
        for _ in range(REFINEMENTS):
            gains = np.column_stack([np.zeros(len(side)), self.log_odds(side)])
            refined = viterbi(gains, np.full(len(side), SEAM_PENALTY)).astype(bool)
            if min(refined.sum(), (~refined).sum()) < FEWEST_BLOCKS:
                break
            side = refined
        return side
