import re

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import approx_fprime
from scipy.spatial.distance import pdist, squareform
from sklearn.decomposition import PCA

import stylodist
from stylodist import StylodistError
from stylodist.clustering import network, trees
from stylodist.clustering.maps import classical_mds
from tests.corpora import invented, write


def groupings(newick):
    """Each as a parting of the leaves, with its label."""
    leaves, found, stack = frozenset(re.findall(r"[A-Z]\w+", newick)), {}, [set()]
    for mark, support, name in re.findall(r"([()])([\d.]*)|([A-Z]\w+)", newick):
        if mark == "(":
            stack.append(set())
        elif mark and (side := frozenset(stack.pop())) != leaves:
            found[frozenset({side, leaves - side})] = float(support)
            stack[-1] |= side
        elif name:
            stack[-1].add(name)
    return found


@pytest.mark.parametrize(("linkage", "theirs"), [("ward", "ward.D"), ("ward2", "ward.D2")])
def test_ward_as_in_stylo(data, linkage, theirs):
    small = data("stylo") / "small"
    found = stylodist.explore(small / "corpus", preset="stylo", mfw=100, linkage=linkage).merges
    expected = pd.read_csv(small / f"hclust_delta100_{theirs}.csv")
    np.testing.assert_allclose(found.height, expected.height, atol=1e-9, rtol=0)
    numbered = np.where(
        expected[["a", "b"]] < 0, -expected[["a", "b"]] - 1, expected[["a", "b"]] + 8
    )
    assert np.sort(numbered).tolist() == found[["a", "b"]].to_numpy().tolist()


@pytest.mark.parametrize("given", ["corpus", "table_with_frequencies.txt"])
def test_consensus_and_edges_as_in_stylo(data, given):
    small = data("stylo") / "small"
    result = stylodist.explore(small / given, preset="stylo", mfw="100:500:100")
    expected = groupings((small / "consensus_p05.nwk").read_text())
    assert groupings(result.files["consensus.nwk"]().decode()) == expected and len(expected) == 6
    pd.testing.assert_frame_equal(result.edges, pd.read_csv(next(small.glob("*EDGES.csv"))))


def test_zeta_as_in_stylo(data):
    small = data("stylo") / "small"
    found = stylodist.contrast(
        small / "corpus", primary="Austen", secondary="CBronte", length=1000, preset="stylo"
    ).zeta.set_index("word")
    expected = pd.read_csv(small / "zeta_craig_Austen_vs_CBronte_1000.csv", keep_default_na=False)
    pd.testing.assert_series_equal(
        found.zeta.sort_index(), expected.set_index("word").zeta.sort_index()
    )


def test_zeta_by_counting():
    texts = {"A_1": "x y x z x z x w", "B_1": "y y z z y w w w"}
    table = stylodist.contrast(texts, length=2, method="eder", rarest=1).zeta.set_index("word")
    assert table.eder.to_dict() == pytest.approx({"x": 1, "z": 1 / 3, "y": -1 / 3, "w": -1 / 3})
    assert table.craig.to_dict() == {"x": 1, "z": 0.25, "y": -0.25, "w": -0.25}


def test_zeta_is_tried_on_other_works():
    def right(difference):
        texts = invented("AB", 6, 1500, difference=difference)
        return stylodist.contrast(texts, length=100).slices.right.mean()

    assert right(0) < 0.62 and right(0.8) > 0.9


def test_a_coin_for_each_author_has_no_markers():
    texts = invented([f"A{n}" for n in range(16)], 3, 1000, difference=1.5)
    coins = np.random.default_rng(0).permutation(["heads", "tails"] * 8).repeat(3)
    authors = [name.split("_")[0] for name in texts]
    table = pd.DataFrame({"text": texts.values(), "author": authors, "coin": coins})
    by_column = stylodist.contrast(table, column="coin", length=100)
    heads = list(table.author[coins == "heads"].unique())
    for result in by_column, stylodist.contrast(table, primary=heads, length=100):
        assert result.about.authors_held_out[0] and result.about.accuracy[0] < 0.65
        assert result.report.headline.startswith("No signal")
    leaky = stylodist.contrast(table, column="coin", length=100, hold_out="work")
    assert leaky.about.accuracy[0] > 0.7 and "Authors were not held out" in leaky.report.headline


def test_markers_of_a_topic_fail_when_topics_are_held_out():
    texts = invented("AB", 12, 300, difference=0)
    topics = np.repeat(list("stuvwxyz"), 3)
    marked = [
        text.replace("a ", f"a {t}x ").replace("e ", f"e {t}y ").replace("o ", f"o {t}z ")
        for text, t in zip(texts.values(), topics, strict=True)
    ]
    table = pd.DataFrame({"text": marked, "author": np.repeat(["A", "B"], 12), "topic": topics})
    by_work = stylodist.contrast(table, length=30).about
    by_topic = stylodist.contrast(table, length=30, hold_out="topic").about
    assert by_work.signal[0] and not by_topic.signal[0]
    with pytest.raises(StylodistError, match="each side needs two authors"):
        stylodist.contrast(table, hold_out="author")


def test_sides_are_checked(corpus):
    with pytest.raises(StylodistError, match=r"Ann, Bob, Cy.*--primary"):
        stylodist.contrast(corpus)
    with pytest.raises(StylodistError, match="Did you mean 'Bob'"):
        stylodist.contrast(corpus, primary="Ann,Bobb")
    assert stylodist.contrast(corpus, primary="Ann,Cy").about.secondary[0] == "Bob"


@pytest.mark.parametrize("kind", ["correlation", "covariance"])
@pytest.mark.parametrize("mfw", [5, 40])
def test_pca_is_scikit_learns(corpus, kind, mfw):
    result, table = (
        stylodist.explore(corpus, mfw=mfw, pca=kind),
        stylodist.features(corpus, mfw=mfw).compute(),
    )
    pca = PCA(2)
    expected = pca.fit_transform(table / table.std() if kind == "correlation" else table)
    np.testing.assert_allclose(abs(result.coordinates[["pc1", "pc2"]]), abs(expected), atol=1e-9)
    np.testing.assert_allclose(
        abs(result.loadings[["pc1", "pc2"]]).T, abs(pca.components_), atol=1e-9
    )
    assert result.about.pc1_share[0] == pytest.approx(pca.explained_variance_ratio_[0])


@pytest.mark.parametrize("count", [5, 400])
def test_mds_recovers_a_plane(count):
    apart = pdist(np.random.default_rng(0).normal(size=(count, 2)))
    np.testing.assert_allclose(pdist(classical_mds(squareform(apart))), apart, atol=1e-8)


def test_contradicting_halves_still_make_a_tree():
    orders = ([0, 1, 10, 11], [0, 10, 1, 11])
    merges = [trees.cluster(squareform(pdist(np.c_[x])), "ward") for x in orders]
    parents, support = trees.consensus(merges, 0.5)
    assert (
        trees.newick(parents, ["A", "B's (x)", "C", "D"], support) == "(C,D,(A,'B''s (x)')0.5);\n"
    )


def test_files_and_colours(tmp_path):
    texts = invented(["=Толстой", "<Πλάτων>"], 5, 200)
    rows = pd.DataFrame(
        {"id": list(texts), "text": list(texts.values()), "year": range(1800, 1810)}
    )
    result = stylodist.explore(rows.assign(author="A"), colour="year", out=tmp_path / "out")
    assert list(result.coordinates.colour) == [
        str(year) for year in (*range(1805, 1810), *range(1800, 1805))
    ]
    assert {p.suffix for p in (tmp_path / "out/figures").glob("dendrogram.*")} == {
        ".svg",
        ".png",
        ".pdf",
    }
    assert "'=Толстой_0'" in (tmp_path / "out/tree.nwk").read_text()
    assert ",=" not in (tmp_path / "out/edges.csv").read_text()
    stylodist.load(tmp_path / "out").save(tmp_path / "copy")
    assert (tmp_path / "copy/tree.nwk").read_bytes() == (tmp_path / "out/tree.nwk").read_bytes()
    with pytest.raises(StylodistError, match="Did you mean 'year'"):
        stylodist.explore(rows, colour="yaer")


def test_two_thousand_leaves_are_legible(tmp_path):
    result = stylodist.explore(
        write(tmp_path, invented("AB", 1, 22_000)), length=22, overlap=0, mfw=[20, 40]
    )
    leaves, figure = len(result.coordinates), result.report.drawings()["dendrogram"]()
    assert leaves > 1500 and result.files["tree.nwk"]().count(b"#") == leaves
    assert figure.get_figheight() * 72 / leaves > figure.axes[0].texts[0].get_size() >= 6


def test_repulsion_is_the_slope_of_the_log_distances():
    points = np.random.default_rng(0).normal(0, 30, (2, 40))
    slope = approx_fprime(points.ravel(), lambda x: np.log(pdist(x.reshape(2, -1).T)).sum(), 1e-6)
    np.testing.assert_allclose(network.repulsion(*points).ravel(), slope, atol=1e-5)


def test_the_network_sets_an_authors_works_together():
    places = stylodist.explore(invented("ABCD", 5, difference=0.8)).coordinates
    apart = squareform(pdist(places[["network_x", "network_y"]])) + 9 * np.eye(20)
    assert list(places.author[apart.argmin(axis=1)]) == list(places.author) and apart.min() > 0.01


@pytest.mark.parametrize(("formats", "saved"), [("svg", "svg"), ("PDF", "svg pdf")])
def test_figure_formats(corpus, tmp_path, formats, saved):
    stylodist.contrast(corpus, primary="Ann", figure_formats=formats, out=tmp_path / "out")
    assert {path.suffix[1:] for path in (tmp_path / "out/figures").iterdir()} == set(saved.split())
