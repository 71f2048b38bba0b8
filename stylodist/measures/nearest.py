"""Nearest neighbours, and their merge."""

from typing import NamedTuple

import numpy as np

from stylodist.jit import inline, kernel

NOBODY = np.iinfo(np.int32).max


class Nearest(NamedTuple):
    """For each MFW value and row, the nearest row seen so far."""

    distance: np.ndarray
    neighbour: np.ndarray

    @classmethod
    def unknown(cls, points: int, rows: int) -> "Nearest":
        return cls(np.full((points, rows), np.inf), np.full((points, rows), NOBODY, np.int32))

    def at(self, point: int) -> "Nearest":
        """A view of one MFW value's neighbours."""
        return Nearest(self.distance[point : point + 1], self.neighbour[point : point + 1])

    def absorb(self, other: "Nearest", first_point: int = 0, first_row: int = 0) -> None:
        """Keep the lesser (distance, neighbour), so that the order of merging changes nothing."""
        points, rows = other.distance.shape
        window = np.s_[first_point : first_point + points, first_row : first_row + rows]
        distance = self.distance[window]
        neighbour = self.neighbour[window]
        better = (other.distance < distance) | (
            (other.distance == distance) & (other.neighbour < neighbour)
        )
        np.copyto(distance, other.distance, where=better)
        np.copyto(neighbour, other.neighbour, where=better)


@inline
def keep_nearer(
    distances: np.ndarray, neighbours: np.ndarray, row: int, neighbour: int, distance: float
) -> None:
    """In a kernel, keep the row's lesser (distance, neighbour)."""
    best = distances[row]
    if distance < best or (distance == best and neighbour < neighbours[row]):
        distances[row] = distance
        neighbours[row] = neighbour


def tile_minima(tile: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> tuple[Nearest, Nearest]:
    """The nearest within a tile of a matrix, outside the groups of its rows and of its columns."""
    across = Nearest.unknown(1, len(rows))
    down = Nearest.unknown(1, len(columns))
    _minima(tile, rows, columns, *(part[0] for side in (across, down) for part in side))
    return across, down


@kernel
def _minima(
    tile: np.ndarray,
    rows: np.ndarray,
    columns: np.ndarray,
    across: np.ndarray,
    across_at: np.ndarray,
    down: np.ndarray,
    down_at: np.ndarray,
) -> None:
    for r in range(len(rows)):
        for c in range(len(columns)):
            if rows[r] != columns[c]:
                if tile[r, c] < across[r]:
                    across[r] = tile[r, c]
                    across_at[r] = c
                if tile[r, c] < down[c]:
                    down[c] = tile[r, c]
                    down_at[c] = r
