"""First guesses at how a run of blocks falls into two styles.

Blocks are rows of whitened features, so chance alone gives a between-group sum of squares near 1.
"""

import heapq

import numpy as np

FEWEST_BLOCKS = 3  # On either side of a cut.
BLOCKS_PER_PIECE = 8  # On average: short enough that a piece seldom holds two hands.
MOST_PIECES = 150  # Ward's method is cubic in them here.


def between_squares(blocks: np.ndarray, side: np.ndarray) -> float:
    """The between-group sum of squares per feature, for the blocks in `side` and the others."""
    difference = blocks[side].mean(axis=0) - blocks[~side].mean(axis=0)
    return float((difference**2).mean() * side.sum() * (~side).mean())


def best_cut(blocks: np.ndarray) -> tuple[int, float]:
    """The single cut with the largest between-group sum of squares, and that sum (CUSUM)."""
    count = len(blocks)
    cuts = np.arange(FEWEST_BLOCKS, count - FEWEST_BLOCKS + 1)
    if not len(cuts):
        return 0, 0.0
    sums = np.cumsum(blocks - blocks.mean(axis=0), axis=0)[cuts - 1]
    squares = (sums**2).mean(axis=1) * count / (cuts * (count - cuts))
    return int(cuts[squares.argmax()]), float(squares.max())


def alternation(blocks: np.ndarray) -> np.ndarray:
    """A flag for each block of one of two styles that may take turns.

    Binary segmentation (Scott and Knott 1974) makes pieces, and Ward's (1963) method joins them
    until two groups are left.
    """
    edges = _pieces(blocks)
    sizes = np.diff(edges).astype(np.float64)
    means = np.add.reduceat(blocks, edges[:-1]) / sizes[:, None]
    groups = np.repeat(np.arange(len(sizes)), np.diff(edges))
    products = means @ means.T
    for _ in range(len(sizes) - 2):
        alive = np.flatnonzero(sizes)
        inner = products[np.ix_(alive, alive)]
        distances = inner.diagonal()[:, None] + inner.diagonal() - 2 * inner
        costs = distances / np.add.outer(1 / sizes[alive], 1 / sizes[alive])
        np.fill_diagonal(costs, np.inf)
        kept, joined = alive[list(divmod(costs.argmin(), len(alive)))]
        share = sizes[joined] / (sizes[kept] + sizes[joined])
        products[kept] += share * (products[joined] - products[kept])
        products[:, kept] += share * (products[:, joined] - products[:, kept])
        sizes[kept] += sizes[joined]
        sizes[joined] = 0
        groups[groups == joined] = kept
    return np.asarray(groups != groups[0])


def _pieces(blocks: np.ndarray) -> np.ndarray:
    """The edges of the pieces that repeated cutting leaves, the strongest cut first."""

    def entry(first: int, stop: int) -> tuple[float, int, int, int]:
        cut, squares = best_cut(blocks[first:stop])
        return -squares, first, first + cut, stop

    wanted = np.clip(len(blocks) // BLOCKS_PER_PIECE, 3, MOST_PIECES)
    edges = [0, len(blocks)]
    waiting = [entry(0, len(blocks))]
    while len(edges) <= wanted and waiting[0][0] < 0:
        _, first, cut, stop = heapq.heappop(waiting)
        edges.append(cut)
        heapq.heappush(waiting, entry(first, cut))
        heapq.heappush(waiting, entry(cut, stop))
    return np.sort(edges)
