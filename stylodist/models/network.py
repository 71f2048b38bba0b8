"""The consensus network: ties between near rows, and a place for each row."""

import numpy as np
from scipy import sparse
from scipy.optimize import minimize

from stylodist.jit import kernel

GRAVITY = 0.02  # Keeps in view the parts that nothing ties together.
STEPS = 150


def ties(nearest: np.ndarray) -> sparse.coo_array:
    """From MFW values × places × rows. At each, a row gives 3, 2 and 1 to its three nearest."""
    _, places, rows = np.indices(nearest.shape)
    ends = np.minimum(rows, nearest).ravel(), np.maximum(rows, nearest).ravel()
    return sparse.csr_array((3 - places.ravel(), ends), (nearest.shape[2],) * 2).tocoo()


def layout(tied: sparse.coo_array, start: np.ndarray, seed: int) -> np.ndarray:
    """Ties pull as springs and all rows push each other away. From −1 to 1."""
    points = start / (start.std() or 1) + np.random.default_rng(seed).normal(0, 0.05, start.shape)
    springs = tied.row.astype(np.int64), tied.col.astype(np.int64), tied.data / tied.data.max()
    points = (points * len(points) ** 0.5).T.ravel()
    found = minimize(energy, points, springs, "L-BFGS-B", True, options={"maxiter": STEPS})
    points = found.x.reshape(2, -1).T
    return np.asarray((points := points - points.mean(axis=0)) / abs(points).max())


@kernel
def energy(
    flat: np.ndarray, ones: np.ndarray, others: np.ndarray, weights: np.ndarray
) -> tuple[float, np.ndarray]:
    """Σ w d² over the ties − Σ ln d² over all pairs + GRAVITY Σ r², and its gradient."""
    count, total, product, slope = len(flat) // 2, 0.0, 1.0, np.zeros(len(flat))
    x, y, across, up = flat[:count], flat[count:], slope[:count], slope[count:]
    for tie in range(len(ones)):
        a, b, weight = ones[tie], others[tie], weights[tie]
        for at, pull in ((x, across), (y, up)):
            total += weight * (at[a] - at[b]) ** 2
            pull[a] += 2 * weight * (at[a] - at[b])
            pull[b] -= 2 * weight * (at[a] - at[b])
    for a in range(count):
        total += GRAVITY * (x[a] ** 2 + y[a] ** 2)
        own_x, own_y = 2 * GRAVITY * x[a], 2 * GRAVITY * y[a]
        for b in range(np.uint64(a)):
            dx, dy = x[a] - x[b], y[a] - y[b]
            square = dx * dx + dy * dy + 1e-9
            push = 2 / square
            own_x, own_y = own_x - push * dx, own_y - push * dy
            across[b], up[b] = across[b] + push * dx, up[b] + push * dy
            product *= square  # One logarithm serves many pairs.
            if not 1e-200 < product < 1e200:
                total, product = total - np.log(product), 1.0
        across[a], up[a] = across[a] + own_x, up[a] + own_y
    return total - np.log(product), slope
