"""The consensus network: ties between near rows, and a place for each row."""

import numpy as np
from scipy import sparse

from stylodist.jit import kernel

GRAVITY = 0.02  # Keeps in view the parts that nothing ties together.
STEPS = 200
MOMENTUM = 0.8
JITTER = 0.05  # Of the starting places, so that no two coincide.
NEIGHBOURS = 3  # As in R stylo.


def nearest_rows(distances: np.ndarray) -> np.ndarray:
    """Places × rows: each row's nearest others, the nearest first. Ties go to the earlier row."""
    rows = np.arange(len(distances))
    remaining = distances.copy()
    remaining[rows, rows] = np.inf
    nearest = np.empty((min(NEIGHBOURS, len(rows) - 1), len(rows)), np.int64)
    for place in nearest:
        place[:] = remaining.argmin(axis=1)
        remaining[rows, place] = np.inf
    return nearest


def ties(nearest: np.ndarray) -> sparse.coo_array:
    """The weight between each pair of rows (Eder 2017), from MFW values × places × rows.

    At each MFW, a row gives 3, 2 and 1 to its three nearest.
    """
    _, places, rows = np.indices(nearest.shape)
    ends = np.minimum(rows, nearest).ravel(), np.maximum(rows, nearest).ravel()
    count = nearest.shape[2]
    return sparse.csr_array((NEIGHBOURS - places.ravel(), ends), (count, count)).tocoo()


def layout(weights: sparse.coo_array, start: np.ndarray, seed: int) -> np.ndarray:
    """Places from −1 to 1, by force-directed descent.

    It lowers Σ w d² over the ties − Σ ln d² over all pairs + GRAVITY Σ r².
    """
    springs = (weights + weights.T).tocsr() / weights.data.max()
    stiffness = springs.sum(axis=1)[:, None] + GRAVITY
    extent = len(start) ** 0.5
    jitter = np.random.default_rng(seed).normal(0, JITTER, start.shape)
    points = (start / (start.std() or 1) + jitter) * extent
    velocities = np.zeros_like(points)
    for top_speed in np.geomspace(extent / 2, extent / 200, STEPS):
        forces = springs @ points - stiffness * points + repulsion(*points.T.copy()).T
        velocities = MOMENTUM * velocities + forces / (stiffness + 1)
        velocities /= np.maximum(np.hypot(*velocities.T) / top_speed, 1)[:, None]
        points += velocities
    points -= points.mean(axis=0)
    return np.asarray(points / abs(points).max())


@kernel
def repulsion(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Σ (p − q) / |p − q|² over the other points q, as two rows."""
    forces = np.zeros((2, len(x)))
    across = forces[0]
    up = forces[1]
    for q in range(len(x)):
        q_x = x[q]
        q_y = y[q]
        for p in range(len(x)):
            dx = x[p] - q_x
            dy = y[p] - q_y
            push = 1 / (dx * dx + dy * dy + 1e-9)
            across[p] += push * dx
            up[p] += push * dy
    return forces
