import math
from collections import Counter

import dask
import dask.array
import numpy as np
import pandas as pd
import pytest
import zarr
from scipy.spatial.distance import cdist
from scipy.stats import zscore

import stylodist
from stylodist import StylodistError
from stylodist.cli.main import main
from stylodist.engine import arrays, reading
from stylodist.results import matrixfiles
from tests import reference
from tests.corpora import SMALL, invented, write
from tests.measures.test_search import zipf

NAMES = [*reference.ALL, "rank-turbulence:1/3", "rank-turbulence:1/2"]


@pytest.fixture(autouse=True)
def small_pieces(monkeypatch):
    monkeypatch.setattr(arrays, "TILE_ROWS", 17)
    monkeypatch.setattr(reading, "BATCH_TEXTS", 4)


def grams(tokens, features):
    unit, _, sizes = features.partition(":")
    low, high = (int(n) for n in ((sizes or "1").split("-") * 2)[:2])
    items, between = (tokens, " ") if unit == "words" else (" ".join(tokens), "")
    return Counter(
        between.join(items[p : p + n])
        for n in range(low, high + 1)
        for p in range(len(items) - n + 1)
    )


@pytest.mark.parametrize("length", [None, 1, 250])
@pytest.mark.parametrize(
    "features", ["words", "words:2", "words:1-3", "chars", "chars:2-4", "chars:9"]
)
def test_frequencies(tmp_path, features, length):
    texts = invented("AB", 3, 500 if length != 1 else 9) | {"C_1": "Éa 𐐀b, don't", "C_2": "I"}
    found = stylodist.features(
        write(tmp_path, texts), features=features, length=length, mfw=300, overlap=0
    )
    tokens, rows = reference.read(tmp_path), {}
    totals = sum((grams(each, features) for each in tokens.values()), Counter())
    ranked = sorted(totals, key=lambda gram: (-totals[gram], gram))[:300]
    for name, own in tokens.items():
        for n, start in enumerate(range(0, len(own) - (length or 1) + 1, length or len(own)), 1):
            counts = grams(own[start : start + (length or len(own))], features)
            rows[f"{name}#{n}" if length else name] = [
                counts[g] / (counts.total() or 1) for g in ranked
            ]
    assert list(found.columns) == [f"{features.partition(':')[0]}:{gram}" for gram in ranked]
    assert list(found.rows) == list(rows)
    np.testing.assert_allclose(found.array.compute(), list(rows.values()), 1e-14)


def test_culling_then_stop_words_then_starting_rank(corpus, tmp_path):
    texts = reference.read(corpus)
    words = reference.vocabulary(texts)
    (tmp_path / "stop.txt").write_text(
        f"# {words[1]}\n{words[0].upper()}, {words[3]}\r\n", "utf-16"
    )
    job = {"culling": 75, "stop_words": tmp_path / "stop.txt", "start_rank": 2}
    found = stylodist.features(corpus, **job).compute()
    common = [w for w in words if sum(w in own for own in texts.values()) >= 7]
    assert [name[6:] for name in found] == [w for w in common if w not in (words[0], words[3])][1:]
    assert found.iloc[0, 0] == pytest.approx(texts["Ann_0"].count(words[2]) / len(texts["Ann_0"]))
    pairs = stylodist.features(corpus, features="words:2", stop_words=tmp_path / "stop.txt").columns
    assert not [pair for pair in pairs if words[0] in pair[6:].split()]
    whole = stylodist.features(corpus, mfw=9999)
    pd.testing.assert_frame_equal(
        *(stylodist.distances(x, **job).compute() for x in (corpus, whole))
    )

    (tmp_path / "stop.txt").write_text("absent")
    assert "removed nothing" in stylodist.features(corpus, **job).findings.message[0]
    with pytest.raises(StylodistError, match="no features are left"):
        stylodist.features(corpus, start_rank=9999)


@pytest.mark.parametrize("name", NAMES)
def test_fragments_equal_scipy(corpus, name):
    counts, _ = reference.fragments(reference.read(corpus), 300)
    expected = reference.distances(name, counts, 300, 90)
    found = stylodist.distances(corpus, measure=name, mfw=90, length=300)
    np.testing.assert_allclose(found.array.compute(), expected, 1e-10, 1e-12)


@pytest.mark.parametrize("length", [25, 20_000], ids=["sparse", "dense"])
@pytest.mark.parametrize("name", NAMES)
def test_tables_equal_scipy(name, length, monkeypatch):
    monkeypatch.setattr(arrays, "TILE_ROWS", 270)
    counts = zipf(np.random.default_rng(3), 301 if name in reference.NINE else 70, 333, length)
    expected = reference.distances(name, counts, length, 333, table=True)
    for dtype, error in (("float64", 1e-9), ("float32", 1e-4)):
        found = stylodist.distances(
            pd.DataFrame(counts / length), measure=name, dtype=dtype
        ).compute()
        assert set(found.dtypes) == {np.dtype(dtype)}
        np.testing.assert_allclose(found, expected, error, error / 10)
        np.testing.assert_array_equal(found, found.T)


def test_a_second_input_takes_the_firsts_vocabulary_and_scaling(corpus, tmp_path):
    other = write(
        tmp_path / "other", {"unknown": "zzz " * 900 + invented(seed=4)["Ann_0"], "X_1": "a"}
    )
    known, new = reference.read(corpus), reference.read(other)
    words = reference.vocabulary(known)[:60]
    x, y = (
        np.array([[t.count(w) / len(t) for w in words] for t in s.values()]) for s in (known, new)
    )
    z = [(rows - x.mean(axis=0)) / x.std(axis=0, ddof=1) for rows in (x, y)]
    for name, expected in {
        "burrows": cdist(*z, "cityblock") / 60,
        "cosine-delta": cdist(*z, "cosine"),
    }.items():
        for first in (corpus, stylodist.features(corpus)):
            found = stylodist.distances(first, other, measure=name, mfw=60)
            np.testing.assert_allclose(found.compute(), expected, 1e-10)
            assert list(found.nearest.nearest) == list(found.rows[expected.argmin(axis=0)])
    table = pd.DataFrame(y, columns=words).iloc[:, ::-1]
    np.testing.assert_allclose(
        stylodist.distances(corpus, table, mfw=60).compute(), expected, 1e-10
    )
    with pytest.raises(StylodistError, match="lacks 1 of the first input's 61"):
        stylodist.distances(corpus, table, mfw=61)
    for features in ("chars:2", "words:2"):
        with pytest.raises(StylodistError, match="Give the --features"):
            stylodist.distances(stylodist.features(corpus, features=features), other)


@pytest.mark.parametrize("name", NAMES)
def test_contributions_sum_to_the_distance(corpus, name):
    matrix = stylodist.distances(corpus, measure=name, mfw=80)
    parts = matrix.explain("Ann_0", "Bob_1")
    assert parts.contribution.sum() == pytest.approx(matrix.compute().loc["Ann_0", "Bob_1"])
    assert parts.contribution.is_monotonic_decreasing
    assert parts.contribution.iloc[0] > 2 * parts.contribution.median() or name in ("canberra",)
    assert parts.contribution.min() > -1e-15


def test_contributions_are_each_words_own_term(corpus):
    x = stylodist.features(corpus, mfw=80).compute()
    z = zscore(x, ddof=1)
    unit = z / np.linalg.norm(z, axis=1, keepdims=True)
    for name, terms in {
        "burrows": abs(z[0] - z[4]) / 80,
        "cosine-delta": (unit[0] - unit[4]) ** 2 / 2,
    }.items():
        parts = stylodist.distances(corpus, measure=name, mfw=80).explain("Ann_0", "Bob_1")
        parts = parts.set_index("words:" + parts.feature).loc[x.columns]
        np.testing.assert_allclose(parts.contribution, terms, atol=1e-14)
        np.testing.assert_allclose(parts.other_frequency, x.loc["Bob_1"])


def test_arrays_are_lazy_and_chunked(corpus, monkeypatch):
    calls, tile = [], arrays.tile
    monkeypatch.setattr(arrays, "tile", lambda *a, **k: calls.append(1) or tile(*a, **k))
    matrix = stylodist.distances(corpus, length=300)
    assert isinstance(matrix.array, dask.array.Array)
    assert (matrix.array.numblocks, len(calls), "lazy" in repr(matrix)) == ((3, 3), 0, True)
    matrix.array[-2:, :2].compute()
    assert len(calls) == 1
    matrix.array.compute()
    assert len(calls) == 1 + 6


@pytest.mark.parametrize("cells", [10**6, 10])
@pytest.mark.parametrize("kind", ["features", "distances"])
def test_files(tmp_path, kind, cells, monkeypatch):
    monkeypatch.setattr(matrixfiles, "CSV_CELLS", cells)
    corpus, out = write(tmp_path / "c", invented(["=A", 'B,"', "NA"])), tmp_path / "out"
    for _ in range(2):
        assert main([kind, str(corpus), "--length", "300", "--mfw", "50", "--out", str(out)]) == 0
    fresh, loaded = getattr(stylodist, kind)(corpus, length=300, mfw=50), stylodist.load(out)
    expected = fresh.compute()
    for other in (loaded, stylodist.run(out), stylodist.load(loaded.save(tmp_path / "copy"))):
        pd.testing.assert_frame_equal(other.compute(), expected, check_exact=True)
    if kind == "features":
        table = out / ("frequencies.csv" if cells > 10 else "frequencies.parquet")
        from_table, direct = (
            stylodist.distances(table),
            stylodist.distances(corpus, length=300, mfw=50),
        )
        pd.testing.assert_frame_equal(from_table.compute(), direct.compute())
        pd.testing.assert_frame_equal(from_table.nearest, direct.nearest)
    elif cells == 10:
        np.testing.assert_array_equal(zarr.open_array(out / "distances.zarr"), expected)
    else:
        assert (out / "distances.csv").read_text().startswith("text,'=A_0#1,")
        text = expected.index.str.partition("#").get_level_values(0).to_numpy()
        assert list(loaded.nearest.nearest) == list(expected.mask(text[:, None] == text).idxmin())


def test_an_interrupted_matrix_resumes(corpus, tmp_path, monkeypatch):
    monkeypatch.setattr(matrixfiles, "CSV_CELLS", 10)
    calls, tile, out = [], arrays.tile, tmp_path / "out"

    def failing_once(*arguments, **options):
        calls.append(1)
        if len(calls) == 9:
            raise OSError(28, "No space left on device")
        return tile(*arguments, **options)

    job = {"length": 200, "workers": 1}
    expected = stylodist.distances(corpus, **job)
    tiles, nearest = len(expected.lazy.tiled.tiles), expected.nearest
    monkeypatch.setattr(arrays, "tile", failing_once)
    with pytest.raises(StylodistError, match="No space left"):
        stylodist.distances(corpus, out=out, **job)
    assert not out.exists()
    next(tmp_path.glob(".stylodist-draft-out/new/distances.zarr/c/*/*")).write_bytes(b"cut short")
    stylodist.distances(corpus, out=out, **job)
    assert tiles + 1 <= len(calls) <= tiles + 3
    assert sorted(tmp_path.iterdir()) == [corpus, out]
    pd.testing.assert_frame_equal(stylodist.load(out).compute(), expected.compute())
    pd.testing.assert_frame_equal(stylodist.load(out).nearest, nearest)


def test_a_users_own_measure(corpus):
    power = 3

    def gap(x, y):
        return abs(x - y) ** power

    minkowski = stylodist.define_measure("minkowski", gap, lambda s, m: s ** (1 / 3), on="z-scores")
    chi = stylodist.define_measure("chi-square", lambda x, y: (x - y) ** 2 / (x + y))
    counts, names = reference.fragments(reference.read(corpus), 300)
    z, f = reference.z_scores(counts[:, :120]), counts[:, :120] / 300
    expected = {
        minkowski: cdist(z, z, "minkowski", p=3),
        chi: cdist(f, f, lambda x, y: np.sum((x - y)[x + y > 0] ** 2 / (x + y)[x + y > 0])),
    }
    result = stylodist.sweep(corpus, measures=["burrows", *expected], **SMALL)
    for measure, matrix in expected.items():
        found = stylodist.distances(corpus, measure=measure, mfw=120, length=300)
        np.testing.assert_allclose(found.compute(), matrix, 1e-9)
        assert found.explain("Ann_0#1", "Ann_0#2").contribution.sum() == pytest.approx(matrix[0, 1])
        rows = result.neighbours.query("measure == @measure.name and mfw == 120 and length == 300")
        reference.check_nearest(matrix, names, rows.neighbour.to_numpy(), rows.distance, False)
    assert "chi-square" in set(result.summary.family)

    power = 4  # As in a notebook: the old measure stays as it was, and a new one is new.
    again = stylodist.define_measure("minkowski", gap, on="z-scores")
    for measure, matrix in {
        minkowski: expected[minkowski],
        again: cdist(z, z, "minkowski", p=4) ** 4,
    }.items():
        found = stylodist.sweep(corpus, measures=measure, **SMALL).neighbours
        rows = found.query("mfw == 120 and length == 300")
        reference.check_nearest(matrix, names, rows.neighbour.to_numpy(), rows.distance, False)


@pytest.mark.parametrize(
    ("name", "term", "message"),
    [
        ("burrows", lambda x, y: abs(x - y), "is taken"),
        ("mine", lambda x, y: x - y, "both directions"),
        ("mine", lambda x, y: abs(math.log(x) - math.log(y)), "fails on the values 0.0"),
        ("mine", lambda x: x, "two numbers"),
        ("mine", lambda x, y: pd.Series([x, y]).std(), "Numba cannot compile"),
    ],
)
def test_bad_measures(name, term, message):
    with pytest.raises(StylodistError, match=message):
        stylodist.define_measure(name, term)


def test_a_sweep_of_character_grams_agrees_with_the_matrix(corpus):
    job = {"features": "chars:2-3", "culling": 50, "start_rank": 3, "quiet": True}
    result = stylodist.sweep(corpus, measures="all", lengths=200, mfw=[40, 150], **job)
    f = stylodist.features(corpus, length=200, mfw=10**6, **job).compute()
    texts = f.index.str.partition("#").get_level_values(0).to_numpy()
    for (name, mfw), rows in result.neighbours.groupby(["measure", "mfw"], dropna=False):
        matrix = reference.distances(name, f.to_numpy(), 1, mfw)
        reference.check_nearest(matrix, texts, rows.neighbour.to_numpy(), rows.distance, False)


@pytest.mark.parametrize(
    ("measure", "evert"), [("burrows", [58, 71, 71]), ("cosine-delta", [63, 74, 71])]
)
def test_english_novels_come_close_to_everts_figures(data, measure, evert):
    table = stylodist.features(data("english"), mfw=5000).compute()
    for mfw, expected in zip([100, 1000, 5000], evert, strict=True):
        nearest = stylodist.distances(table, measure=measure, mfw=mfw).nearest
        assert abs((nearest.author == nearest.nearest_author).sum() - expected) <= 2


def test_a_copy_in_the_second_input_is_named_and_not_matched_with_its_original(corpus):
    other = {"copy": (corpus / "Bob_1.txt").read_text()[200:], "new": invented(seed=4)["Ann_0"]}
    found = stylodist.distances(corpus, other, mfw=60)
    matrix = found.compute()
    assert matrix["copy"].idxmin() == "Bob_1"
    assert list(found.nearest.nearest) == [
        matrix["copy"].drop("Bob_1").idxmin(),
        matrix["new"].idxmin(),
    ]
    assert found.copies.to_numpy().tolist() == [["copy", "Bob_1"]]
    assert "shares text with the first: copy" in found.report.headline
