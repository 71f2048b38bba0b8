"""From the clusterings to the tables of `explore`."""

from collections.abc import Mapping, Sequence
from math import ceil
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import leaves_list

from stylodist.clustering import network, trees
from stylodist.clustering.maps import Components, classical_mds
from stylodist.studies.explore.settings import ExploreSettings

HEAT_MAP_ROWS = 100  # As many names as stay legible.


class Clustered(NamedTuple):
    """What one MFW value gives."""

    merges: np.ndarray
    nearest: np.ndarray  # Places × rows: each row's nearest others.
    distances: np.ndarray | None  # Only the largest MFW keeps them.


def tables_of(
    rows: pd.DataFrame,
    colours: pd.Series,
    clustered: Sequence[Clustered],
    components: Components,
    settings: ExploreSettings,
) -> dict[str, pd.DataFrame]:
    """The trees, the network and the maps. The last clustering is at the largest MFW."""
    labels = rows["label"].to_numpy()
    merges, _, distances = clustered[-1]
    assert distances is not None
    ties = network.ties(np.array([each.nearest for each in clustered]))
    mds = classical_mds(distances)
    points = pd.DataFrame(
        np.c_[mds, components.coordinates, network.layout(ties, mds, settings.seed)],
        columns=["mds1", "mds2", "pc1", "pc2", "network_x", "network_y"],
    )
    nearest = _nearest_in_another_work(labels, rows["group"].to_numpy(), distances)
    coordinates = rows[["label", "text", "author", "group"]].assign(colour=colours, nearest=nearest)
    edges = pd.DataFrame({"Source": labels[ties.row], "Target": labels[ties.col]})
    edges = edges.assign(Weight=ties.data, Type="undirected")
    if settings.preset:  # R stylo lists each edge from both of its ends.
        backwards = edges.rename(columns={"Source": "Target", "Target": "Source"})
        edges = pd.concat([edges, backwards]).sort_values(["Source", "Target"], ignore_index=True)
    heights = np.r_[np.zeros(len(labels)), merges[:, 2]]
    parents, support = trees.consensus([each.merges for each in clustered], settings.strength)
    shown = leaves_list(merges)[:: ceil(len(labels) / HEAT_MAP_ROWS)]
    cells = pd.MultiIndex.from_product([labels[shown]] * 2, names=["row", "column"])
    return {
        "coordinates": coordinates.join(points),
        "tree": _nodes(trees.parents_of(merges), labels).assign(height=heights),
        "merges": pd.DataFrame(merges, columns=["a", "b", "height", "size"]),
        "consensus": _nodes(parents, labels).assign(support=support),
        "edges": edges,
        "nodes": pd.DataFrame({"Id": labels, "Label": labels, "Colour": colours}),
        "picture": cells.to_frame(index=False).assign(distance=distances[shown][:, shown].ravel()),
    }


def newick_files(tables: Mapping[str, pd.DataFrame]) -> dict[str, str]:
    """The text of each tree's file, by its name."""
    names = list(tables["nodes"]["Id"])
    tree = tables["tree"]
    consensus = tables["consensus"]
    no_support = np.full(len(tree), np.nan)
    return {
        "tree.nwk": trees.newick(tree.parent.to_numpy(), names, no_support, tree.height.to_numpy()),
        "consensus.nwk": trees.newick(
            consensus.parent.to_numpy(), names, consensus.support.to_numpy()
        ),
    }


def _nearest_in_another_work(
    labels: np.ndarray, groups: np.ndarray, distances: np.ndarray
) -> np.ndarray:
    """The label of each row's nearest, or nothing if there is no other work."""
    outside = np.where(groups[:, None] == groups, np.inf, distances)
    return np.where(np.isfinite(outside.min(axis=1)), labels[outside.argmin(axis=1)], "")


def _nodes(parents: np.ndarray, leaf_labels: np.ndarray) -> pd.DataFrame:
    nodes = pd.DataFrame({"node": range(len(parents)), "parent": parents})
    return nodes.assign(label=pd.Series(leaf_labels).reindex(nodes.index, fill_value=""))
