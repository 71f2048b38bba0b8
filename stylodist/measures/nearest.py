"""Nearest neighbours, and their merge."""

from typing import NamedTuple

import numpy as np

NOBODY = np.iinfo(np.int32).max


class Nearest(NamedTuple):
    """For each MFW value and row, the nearest row seen so far."""

    distance: np.ndarray
    neighbour: np.ndarray

    @classmethod
    def unknown(cls, points: int, rows: int) -> "Nearest":
        return cls(np.full((points, rows), np.inf), np.full((points, rows), NOBODY, np.int32))

    def absorb(self, other: "Nearest", first_point: int = 0, first_row: int = 0) -> None:
        """Keep the lesser (distance, neighbour), so that the order of merging changes nothing."""
        points, rows = other.distance.shape
        window = np.s_[first_point : first_point + points, first_row : first_row + rows]
        distance, neighbour = self.distance[window], self.neighbour[window]
        better = (other.distance < distance) | (
            (other.distance == distance) & (other.neighbour < neighbour)
        )
        np.copyto(distance, other.distance, where=better)
        np.copyto(neighbour, other.neighbour, where=better)
