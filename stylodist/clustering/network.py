"""The consensus network: ties between near rows, and a place for each row."""

import numpy as np
from scipy import sparse

from stylodist.jit import kernel

GRAVITY = 0.02  # Keeps in view the parts that nothing ties together.
STEPS, MOMENTUM = 200, 0.8


def ties(nearest: np.ndarray) -> sparse.coo_array:
    """From MFW values × places × rows. At each, a row gives 3, 2 and 1 to its three nearest."""
    _, places, rows = np.indices(nearest.shape)
    ends = np.minimum(rows, nearest).ravel(), np.maximum(rows, nearest).ravel()
    return sparse.csr_array((3 - places.ravel(), ends), (nearest.shape[2],) * 2).tocoo()


def layout(tied: sparse.coo_array, start: np.ndarray, seed: int) -> np.ndarray:
    """From −1 to 1, by descent on Σ w d² over the ties − Σ ln d² over all pairs + GRAVITY Σ r²."""
    springs, size = (tied + tied.T).tocsr() / tied.data.max(), len(start) ** 0.5
    stiffness = springs.sum(axis=1)[:, None] + GRAVITY
    points = start / (start.std() or 1) + np.random.default_rng(seed).normal(0, 0.05, start.shape)
    points, speed = points * size, np.zeros_like(points)
    for reach in np.geomspace(size / 2, size / 200, STEPS):
        force = springs @ points - stiffness * points + repulsion(*points.T.copy()).T
        speed = MOMENTUM * speed + force / (stiffness + 1)
        speed /= np.maximum(np.hypot(*speed.T) / reach, 1)[:, None]
        points += speed
    points -= points.mean(axis=0)
    return np.asarray(points / abs(points).max())


@kernel
def repulsion(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Σ (p − q) / |p − q|² over the other points q, as two rows."""
    force = np.zeros((2, len(x)))
    across, up = force[0], force[1]
    for q in range(len(x)):
        at_x, at_y = x[q], y[q]
        for p in range(len(x)):
            dx, dy = x[p] - at_x, y[p] - at_y
            push = 1 / (dx * dx + dy * dy + 1e-9)
            across[p] += push * dx
            up[p] += push * dy
    return force
