"""Zeta (Burrows 2007; Craig and Kinney 2009), and its marker words as a model of two sides.

It is not in the registry, since it can tell only two classes apart. `contrast` uses it.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from stylodist.block import with_entries
from stylodist.counting.notation import Family
from stylodist.learn.arrays import sum_rows
from stylodist.learn.dataset import Dataset
from stylodist.learn.features import top_columns
from stylodist.learn.model import Model

MARKERS = 100  # Of each side.


def presence(dataset: Dataset, families: Sequence[Family]) -> Any:
    """A CSR array of rows × the families' features, with 1 where a row holds a feature."""
    matrices = [dataset.counts[family].matrix for family in families]
    counts = sparse.hstack(matrices, "csr") if len(matrices) > 1 else matrices[0]
    return with_entries(counts, np.ones(counts.nnz, np.int32))


def side_shares(holds: Any, sides: np.ndarray) -> np.ndarray:
    """2 × features: the share of each side's rows that hold each feature."""
    return np.asarray(sum_rows(holds, sides, 2).toarray() / np.bincount(sides)[:, None])


def craig_zeta(shares: np.ndarray) -> np.ndarray:
    return np.asarray(shares[0] - shares[1])


def eder_zeta(shares: np.ndarray) -> np.ndarray:
    both = shares.sum(axis=0)
    return np.asarray(craig_zeta(shares) / np.where(both > 0, both, 1))


@dataclass(frozen=True)
class FittedMarkers:
    families: Sequence[Family]
    weights: np.ndarray  # Features × 2. A side's markers share a weight of 1.
    midpoint: float  # Between the two sides' mean leads of the first side's markers.

    @property
    def classes(self) -> np.ndarray:
        return np.arange(2)

    def marker_shares(self, dataset: Dataset) -> np.ndarray:
        """Rows × 2: the share of each side's markers that a row holds."""
        return np.asarray(presence(dataset, self.families) @ self.weights)

    def scores(self, dataset: Dataset) -> np.ndarray:
        return np.asarray(self.marker_shares(dataset) - [self.midpoint, 0])


@dataclass(frozen=True)
class Markers(Model):
    """A row goes to the side of whose top words, by Craig's Zeta, it holds unusually many."""

    def fit(self, dataset: Dataset) -> FittedMarkers:
        shares = side_shares(presence(dataset, self.families), dataset.target)
        zeta = craig_zeta(shares)
        weights = np.zeros((len(zeta), 2))
        for side, preference in enumerate((zeta, -zeta)):
            markers = top_columns(preference, MARKERS)
            weights[markers, side] = 1 / max(len(markers), 1)
        midpoint = shares.mean(axis=0) @ (weights[:, 0] - weights[:, 1])
        return FittedMarkers(self.families, weights, float(midpoint))
