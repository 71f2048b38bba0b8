"""Trees of texts: clustering, consensus and Newick. A tree is each node's parent, leaves first."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform

ROOT = -1


def cluster(distances: np.ndarray, linkage: str) -> np.ndarray:
    """SciPy's table of merges. `ward` is R's ward.D, which R stylo uses; `ward2` is ward.D2."""
    condensed = np.maximum(squareform(distances, checks=False), 0)
    if linkage != "ward":
        return np.asarray(hierarchy.linkage(condensed, linkage.removesuffix("2")))
    merges = hierarchy.linkage(np.sqrt(condensed), "ward")
    merges[:, 2] **= 2
    return np.asarray(merges)


def parents_of(merges: np.ndarray) -> np.ndarray:
    """Each node's parent, from a table of merges."""
    parents = np.full(2 * len(merges) + 1, ROOT)
    parents[merges[:, :2].astype(int)] = np.arange(len(merges) + 1, len(parents))[:, None]
    return parents


def consensus(trees: Sequence[np.ndarray], strength: float) -> tuple[np.ndarray, np.ndarray]:
    """The parents and support of the groupings in at least that share of some tables of merges.

    A grouping parts the leaves in two, whatever the root, and is named by its smaller side.
    """
    leaves = len(trees[0]) + 1
    trees_with = Counter(side for merges in trees for side in _groupings(merges))
    kept: list[int] = []
    for side, count in trees_with.most_common():
        if count < strength * len(trees) - 1e-9:
            break
        # Two groupings that are each in exactly half of the trees may contradict each other.
        if 2 * count > len(trees) or all(side & other in (0, side, other) for other in kept):
            kept.append(side)
    kept.sort(key=_by_size)
    parents = np.full(leaves + len(kept) + 1, ROOT)
    tops = np.arange(leaves)  # The largest grouping so far that holds each leaf.
    for node, side in enumerate([*kept, (1 << leaves) - 1], leaves):
        bits = np.frombuffer(side.to_bytes(leaves // 8 + 1, "little"), np.uint8)
        members = np.flatnonzero(np.unpackbits(bits, bitorder="little"))
        parents[tops[members]] = node
        tops[members] = node
    support = [np.nan] * leaves + [trees_with[side] / len(trees) for side in kept] + [np.nan]
    return parents, np.array(support)


def newick(
    parents: np.ndarray, names: Sequence[str], labels: np.ndarray, heights: np.ndarray | None = None
) -> str:
    """The tree in Newick's format. Children come before parents, so no recursion is needed."""
    children: dict[int, list[str]] = {}
    for node, parent in enumerate(parents.tolist()):
        if node < len(names):
            name = " ".join(names[node].split())
            text = name if re.fullmatch(r"[\w./#-]+", name) else "'" + name.replace("'", "''") + "'"
        else:
            label = "" if np.isnan(labels[node]) else f"{labels[node]:.4g}"
            text = f"({','.join(children.pop(node))}){label}"
        if heights is not None and parent != ROOT:
            text += f":{heights[parent] - heights[node]:.12g}"
        children.setdefault(parent, []).append(text)
    return children[ROOT][0] + ";\n"


def _by_size(side: int) -> tuple[int, int]:
    return side.bit_count(), side


def _groupings(merges: np.ndarray) -> list[int]:
    """The tree's groupings, each as the bits of the leaves on its smaller side."""
    leaves = len(merges) + 1
    nodes = [1 << leaf for leaf in range(leaves)]
    everything = (1 << leaves) - 1
    for one, other in merges[:, :2].astype(int).tolist():
        nodes.append(nodes[one] | nodes[other])
    sides = (min(node, node ^ everything, key=_by_size) for node in nodes[leaves:])
    return list(dict.fromkeys(side for side in sides if side.bit_count() > 1))
