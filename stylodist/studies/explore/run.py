"""`explore`, from a corpus to its trees, network and maps."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from stylodist.block import Block
from stylodist.clustering import network, trees
from stylodist.clustering.maps import classical_mds, principal_components
from stylodist.corpus.table import Table
from stylodist.corpus.text import Corpus
from stylodist.counting.scheme import Counting
from stylodist.engine.devices import choose_gpu
from stylodist.engine.graph import task
from stylodist.engine.session import Session
from stylodist.errors import StylodistError, unknown_name
from stylodist.learn.neighbours import distances_between
from stylodist.measures.catalogue import MEASURES
from stylodist.measures.declaration import Measure
from stylodist.measures.matrix import without_screen
from stylodist.studies.distances.frequency_tables import from_table, units_of
from stylodist.studies.explore.settings import ExploreSettings
from stylodist.studies.inputs import by_convention, counting_of, own_measures
from stylodist.studies.job import Outcome
from stylodist.studies.matrices.sources import Source, from_corpus, open_source
from stylodist.studies.plan import Plan
from stylodist.studies.tables import findings_table, vocabulary_findings

MOST_ROWS, MOST_TREES, PICTURE = 5000, 200, 100


class Inputs(NamedTuple):
    given: Corpus | Table
    counting: Counting
    measure: Measure

    def hashes(self) -> dict[str, str]:
        return self.given.hashes() | self.counting.hashes() | own_measures([self.measure])


class Clustered(NamedTuple):
    merges: np.ndarray
    nearest: np.ndarray  # Each row's three nearest.
    distances: np.ndarray | None


def open_inputs(settings: ExploreSettings) -> Inputs:
    given = open_source(settings.corpus, settings)
    if isinstance(given, Table) and (settings.length or settings.weighting == "tfidf"):
        raise StylodistError("a table of frequencies cannot be cut into fragments, or weighted.")
    if len(settings.mfw) > MOST_TREES:
        raise StylodistError(f"mfw: a consensus takes up to {MOST_TREES} values.")
    extra = [] if isinstance(given, Table) else [k for text in given.texts for k in text.metadata]
    known = dict.fromkeys(
        ["author", "text", "group", *["work"] * isinstance(given, Corpus), *extra]
    )
    if settings.colour.lower() not in known:
        raise StylodistError(f"colour: {unknown_name('column', settings.colour, known)}")
    measure = settings.measure or MEASURES["burrows" if settings.preset else "cosine-delta"]
    return Inputs(given, counting_of(settings, settings.features), measure)


def run(session: Session, settings: ExploreSettings, inputs: Inputs) -> Outcome | Plan:
    given, counting, measure = (
        inputs.given,
        inputs.counting,
        by_convention(settings, inputs.measure),
    )
    gpu = choose_gpu(session, settings.device, [without_screen(measure)])
    if isinstance(given, Table):
        units = units_of(given, None)
        source = from_table(given, counting, units, 100.0 if units == "percent" else counting.unit)
    else:
        source = from_corpus(
            session, given, counting, settings.length, settings.overlap, counting.unit
        )
    assert source.fitted
    count, size = len(source.rows), len(source.fitted.space.tokens)
    if not 3 <= count <= MOST_ROWS:
        raise StylodistError(
            f"a tree takes from 3 to {MOST_ROWS:,} texts or fragments, and there are {count:,}."
            + " Use a longer --length or less --overlap." * (count > 3 and bool(settings.length))
        )
    top = min(settings.mfw[-1], size)
    steps = settings.mfw if len(settings.mfw) > 1 else [-(-top * n // 5) for n in range(1, 6)]
    grid = [size] if measure.whole_vocabulary else sorted({min(m, size) for m in steps})
    memory, seconds = 8 * count * (4 * count + 3 * top), 3e-7 * count**2 * len(grid)
    threads = session.threads
    plan = Plan({settings.length or 0: count}, len(grid), memory, memory, 1e7, seconds, threads)
    plan.check(session, settings.out)
    if settings.dry_run:
        return plan
    block = source.block(range(count), grid[-1])
    shared: dict[str, Any] = {"measure": measure, "gpu": gpu, "linkage": settings.linkage}
    nodes = [
        task(_cluster, block, mfw=mfw, keep=mfw == grid[-1], on_gpu=bool(gpu), **shared)
        for mfw in grid
    ]
    components = task(_components, block, width=top, scaled=settings.pca == "correlation")
    *runs, pca = session.gather(*[*nodes, components], stage="Clustering")

    about = {"measure": measure.name, "mfw": grid[-1], "lowest_mfw": grid[0], "trees": len(grid)}
    about |= {"linkage": settings.linkage, "strength": settings.strength, "colour": settings.colour}
    about |= {"pc1_share": pca[2][0], "pc2_share": pca[2][1]}
    features = source.fitted.space.tokens[:top].to_pandas()
    tables = {
        "about": pd.DataFrame([about]),
        **_tables(source, runs, pca[0], settings),
        "loadings": pd.DataFrame({"feature": features, "pc1": pca[1][:, 0], "pc2": pca[1][:, 1]}),
        "findings": findings_table(
            [
                *vocabulary_findings(settings, counting.families, source.fitted, None),
                *source.findings,
            ]
        ),
    }
    tables |= {} if source.texts is None else {"texts": source.texts}
    names, tree, agreed = list(source.rows.label), tables["tree"], tables["consensus"]
    unlabelled, heights = np.full(len(tree), np.nan), tree.height.to_numpy()
    texts = {
        "tree.nwk": trees.newick(tree.parent.to_numpy(), names, unlabelled, heights),
        "consensus.nwk": trees.newick(agreed.parent.to_numpy(), names, agreed.support.to_numpy()),
    }
    resolved = settings.model_copy(update={"measure": inputs.measure})
    return Outcome(resolved, tables, files={name: text.encode for name, text in texts.items()})


def _cluster(block: Block, mfw: int, keep: bool, linkage: str, **how: Any) -> Clustered:
    distances = distances_between([block], width=mfw, dtype=np.float64, **how)
    apart, nearest = distances + np.diag(np.full(block.rows, np.inf)), []
    for _ in range(min(3, block.rows - 1)):
        nearest.append(apart.argmin(axis=1))
        apart[np.arange(block.rows), nearest[-1]] = np.inf
    return Clustered(
        trees.cluster(distances, linkage), np.array(nearest), distances if keep else None
    )


def _components(block: Block, width: int, scaled: bool) -> tuple[np.ndarray, ...]:
    block = block.top(width)
    return principal_components(block.dense(block.frequencies(), width), scaled)


def _tables(
    source: Source, runs: Sequence[Clustered], pca: np.ndarray, settings: ExploreSettings
) -> dict[str, pd.DataFrame]:
    from scipy.cluster.hierarchy import leaves_list

    rows, labels, (merges, _, distances) = source.rows, source.rows.label.to_numpy(), runs[-1]
    assert distances is not None
    column = settings.colour.lower()
    colours = rows[column] if column in ("author", "text", "group") else None
    if colours is None and source.texts is not None:
        own = f"metadata {column}" if f"metadata {column}" in source.texts else column
        colours = rows.text.map(source.texts.set_index("text")[own])
    outside = np.where(rows.group.to_numpy()[:, None] == rows.group.to_numpy(), np.inf, distances)
    nearest = np.where(np.isfinite(outside.min(axis=1)), labels[outside.argmin(axis=1)], "")
    tied, mds = network.ties(np.array([each.nearest for each in runs])), classical_mds(distances)
    edges = pd.DataFrame({"Source": labels[tied.row], "Target": labels[tied.col]})
    edges = edges.assign(Weight=tied.data, Type="undirected")
    points = np.c_[mds, pca, network.layout(tied, mds, settings.seed)]
    names = ["mds1", "mds2", "pc1", "pc2", "network_x", "network_y"]
    coordinates = rows[["label", "text", "author", "group"]].assign(
        colour=pd.Series(colours).astype("str"), nearest=nearest
    )
    if settings.preset:  # R stylo lists each edge from both of its ends.
        back = edges.rename(columns={"Source": "Target", "Target": "Source"})
        edges = pd.concat([edges, back]).sort_values(["Source", "Target"], ignore_index=True)
    parents, support = trees.consensus([each.merges for each in runs], settings.strength)
    shown = leaves_list(merges)[:: -(-len(labels) // PICTURE)]
    cells = pd.MultiIndex.from_product([labels[shown]] * 2, names=["row", "column"])

    def tree(of: np.ndarray, **values: np.ndarray) -> pd.DataFrame:
        named = [*labels, *[""] * (len(of) - len(labels))]
        return pd.DataFrame({"node": range(len(of)), "parent": of, "label": named, **values})

    return {
        "coordinates": coordinates.join(pd.DataFrame(points, columns=names)),
        "tree": tree(trees.parents_of(merges), height=np.r_[np.zeros(len(labels)), merges[:, 2]]),
        "merges": pd.DataFrame(merges, columns=["a", "b", "height", "size"]).astype(
            {"a": int, "b": int, "size": int}
        ),
        "consensus": tree(parents, support=support),
        "edges": edges,
        "nodes": pd.DataFrame({"Id": labels, "Label": labels, "Colour": coordinates.colour}),
        "picture": cells.to_frame(False).assign(distance=distances[np.ix_(shown, shown)].ravel()),
    }
