"""The best path through a text's scores, and the stretches that a path consists of."""

from typing import NamedTuple

import numpy as np

from stylodist.jit import kernel


class Cells(NamedTuple):
    """A text cut into short runs of words. A seam can fall only between two cells."""

    edges: np.ndarray  # Each cell's first word, and then the number of words.
    seam_costs: np.ndarray  # For each cell, the share of the penalty that a seam before it pays.

    @classmethod
    def between(cls, edges: np.ndarray) -> "Cells":
        """Cells whose seams all cost the same."""
        return cls(edges, np.ones(len(edges) - 1))

    @property
    def words(self) -> np.ndarray:
        return np.diff(self.edges)

    @property
    def centres(self) -> np.ndarray:
        return np.asarray(self.edges[:-1] + self.words / 2)


def stretch_bounds(path: np.ndarray) -> np.ndarray:
    """The first cell of each run of equal labels, and then the number of cells."""
    return np.concatenate([[0], np.flatnonzero(path[1:] != path[:-1]) + 1, [len(path)]])


def stretch_means(scores: np.ndarray, words: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    """Stretches × columns: the mean score of each stretch's words."""
    sums = np.add.reduceat(scores * words[:, None], bounds[:-1])
    return np.asarray(sums / np.add.reduceat(words, bounds[:-1])[:, None])


def interpolate(scores: np.ndarray, centres: np.ndarray, places: np.ndarray) -> np.ndarray:
    """Places × columns: the scores of windows with these centres, read off at other places."""
    return np.column_stack([np.interp(places, centres, column) for column in scores.T])


@kernel
def viterbi(gains: np.ndarray, penalties: np.ndarray) -> np.ndarray:
    """Each cell's label on the path with the most gain, less a penalty for each change.

    `gains` is cells × labels. Since all changes at one place cost the same, Viterbi's (1967)
    recursion needs only the best label before each cell, and is linear in the labels.
    """
    cells, labels = gains.shape
    totals = gains[0].copy()
    leaders = np.zeros(cells, np.int64)
    changed = np.zeros((cells, labels), np.bool_)
    for cell in range(1, cells):
        leaders[cell] = totals.argmax()
        after_change = totals[leaders[cell]] - penalties[cell]
        for label in range(labels):
            changed[cell, label] = after_change > totals[label]
            totals[label] = max(totals[label], after_change) + gains[cell, label]
    path = np.empty(cells, np.int64)
    label = totals.argmax()
    for cell in range(cells - 1, -1, -1):
        path[cell] = label
        if changed[cell, label]:
            label = leaders[cell]
    return path
