import numpy as np
import pytest

import stylodist
from stylodist.studies.sweep.lengths import Layout, default_lengths, shortest_exact_length
from tests import reference
from tests.corpora import SMALL, invented, write


def findings(result, kind):
    return " ".join(result.findings.message[result.findings.kind == kind])


def test_real_text_equals_scipy(addresses):
    result = stylodist.sweep(addresses, lengths="884:1250:sqrt2", mfw="100:3200:1550", quiet=True)
    assert tuple(result.neighbours.measure.unique()) == reference.NINE
    texts = reference.read(addresses)
    assert list(result.wordlist.word) == reference.vocabulary(texts)[:3200]
    reference.check_sweep(result, texts)


def test_mfw_beyond_the_vocabulary_is_clipped(corpus):
    result = stylodist.sweep(corpus, **SMALL | {"mfw": [50, 9000, 10_000]})
    size = len(reference.vocabulary(reference.read(corpus)))
    assert list(result.tpr.mfw.dropna().unique()) == [50, size]
    assert f"only {size} distinct words" in findings(result, "mfw-clipped")
    reference.check_sweep(result, reference.read(corpus))


def test_a_length_above_65535(tmp_path):
    texts = {name: "a " * 70_000 + text for name, text in invented("XY", 2, 75_000).items()}
    texts = {
        name: " ".join(np.random.default_rng(0).permutation(t.split())) for name, t in texts.items()
    }
    texts = {name: text.replace("a a ", "a a a a ") for name, text in texts.items()}
    job = {"lengths": 130_000, "mfw": [1, 99], "boilerplate": "keep"}  # Runs of one word recur.
    result = stylodist.sweep(write(tmp_path, texts), quiet=True, **job)
    texts = reference.read(tmp_path)
    assert reference.fragments(texts, 130_000)[0].max() > 65_535
    reference.check_sweep(result, texts)


def test_empty_short_and_foreign_texts(corpus):
    foreign = " ".join(f"{'я' * (1 + n % 23)}{'ю' * (n // 23)}" for n in range(300))
    write(corpus, {"Ann_empty": "", "Ann_digits": "1 2", "Bob_short": "a b", "Cy_foreign": foreign})
    result = stylodist.sweep(corpus, **SMALL)
    assert "Ann_digits, Ann_empty" in findings(result, "empty")
    assert "Bob_short" in findings(result, "short-text")
    assert result.tpr.tpr.notna().all()
    reference.check_sweep(result, reference.read(corpus))


def test_a_copy_is_never_its_originals_neighbour(corpus):
    (solo,) = invented(["Solo"], 1, seed=5).values()
    result = stylodist.sweep(write(corpus, {"Solo_1": solo, "Solo_2": solo}), **SMALL)
    assert "Solo_2 is in Solo_1" in findings(result, "shared-text")
    assert "Solo" in findings(result, "unscored-author")
    own = result.tpr[result.tpr.author == "Solo"]
    assert own.tpr.isna().all()
    assert (own.fragments > 0).all()
    assert (own.correct == 0).all()
    assert result.neighbours.neighbour_text.eq("Solo_1").any()
    assert set(result.summary.authors) == {3}


def test_a_length_that_is_too_long_is_dropped_and_named(corpus):
    result = stylodist.sweep(corpus, **SMALL | {"lengths": [150, 70_000]})
    assert set(result.summary.length) == {150}
    assert "70,000" in findings(result, "length-dropped")


@pytest.mark.parametrize(
    ("sizes", "lengths"),
    [
        ([700] * 6, [221, 312, 442, 625]),
        ([50] * 6, [20, 28, 39]),
        ([99_000] * 4 + [900] * 2, [1768, 2500, 3536, 5000, 7071, 10_000, 14_142, 20_000]),
        ([99_000] * 2 + [900] * 4, [221, 312, 442, 625, 884]),
    ],
)
def test_default_lengths_suit_the_corpus(sizes, lengths):
    layout = Layout("ABC", np.arange(6) // 2, np.arange(6), np.array(sizes))
    assert default_lengths(layout, 0.5) == lengths
    assert shortest_exact_length(layout, lengths, 0.5) == lengths[0]


def test_a_large_corpus_keeps_its_short_lengths_but_samples_them():
    layout = Layout("ABC", np.arange(6) // 2, np.arange(6), np.full(6, 4_000_000))
    lengths = default_lengths(layout, 0.5)
    assert (lengths[0], shortest_exact_length(layout, lengths, 0.5)) == (1768, 5000)


@pytest.fixture(scope="module")
def greek(data, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("STYLODIST_CACHE", str(tmp_path_factory.mktemp("cache")))
        return stylodist.sweep(data("greek"), tokenizer="whitespace", quiet=True)


def test_the_greek_corpus(greek):
    assert (greek.corpus.words[0], greek.corpus.wordforms[0]) == (693_405, 82_955)
    labbe = greek.tpr[greek.tpr.measure == "labbe"]
    assert labbe.groupby("length").fragments.sum().to_dict() == {
        625: 2141, 884: 1476, 1250: 1019, 1768: 694, 2500: 467, 3536: 312, 5000: 195, 7071: 126
    }  # fmt: skip
    unscored = labbe[labbe.tpr.isna() & (labbe.length >= 5000) & (labbe.fragments > 0)]
    assert {"Demosthenes", "Epictetus"} <= set(unscored.author)
    assert labbe[labbe.author == "Alcidamas"].tpr.isna().all()


def test_on_greek_labbe_ties_and_cosine_is_worse(greek):
    (chosen,) = greek.recommendation.itertuples()
    assert (chosen.measure, chosen.length) == ("jensen-shannon", 1250)
    pairs = greek.differences.query("length == 1250 and measure == 'jensen-shannon'").set_index(
        "other"
    )
    assert pairs.low["labbe"] < 0 < pairs.high["labbe"]
    assert pairs.low["cosine"] > 0
    assert "labbe" in greek.report.headline


def test_platos_known_answers(greek):
    plato = greek.tpr[greek.tpr.author == "Plato"]
    labbe = plato[plato.measure == "labbe"]
    assert list(labbe.correct) == [185, 140, 100, 71, 47, 33, 21, 14]
    assert list(labbe.fragments) == [216, 150, 104, 73, 48, 33, 21, 14]
    longest = plato[plato.length == 7071].groupby("measure").correct
    for measure, counts in {
        "burrows": {14: 63},
        "spearman-delta": {14: 63},
        "soergel": {14: 63},
        "cosine-delta": {14: 41, 13: 22},
        "jensen-shannon": {14: 59, 13: 4},
    }.items():
        assert longest.get_group(measure).value_counts().to_dict() == counts


def test_greek_neighbours_equal_scipys(data):
    job = {"tokenizer": "whitespace", "lengths": 7071, "mfw": "100,1650,3200", "quiet": True}
    texts = reference.read(
        data("greek"), lambda text: [t for t in text.split() if not any(map(str.isdigit, t))]
    )
    reference.check_sweep(stylodist.sweep(data("greek"), **job), texts)
