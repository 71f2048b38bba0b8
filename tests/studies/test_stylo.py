"""Against the outputs of R stylo 0.7.7."""

import numpy as np
import pandas as pd
import pytest

import stylodist
from tests.counting.test_streams import tokens

THEIRS = "argamon canberra cosine delta eder entropy euclidean manhattan minmax simple wurzburg"


def same(found, expected):
    assert list(found.index) == list(expected.index)
    np.testing.assert_allclose(found, expected, rtol=0, atol=1e-9)


@pytest.mark.parametrize("mfw", [100, 1000])
@pytest.mark.parametrize("measure", THEIRS.split())
def test_matrices(data, measure, mfw):
    folder = data("stylo")
    found = stylodist.distances(
        folder / "lee_3000.csv.gz", measure=measure, mfw=mfw, preset="stylo"
    )
    same(found.compute(), pd.read_csv(folder / f"distances/lee_{measure}_{mfw}.csv", index_col=0))


def test_from_raw_text(data):
    small = data("stylo") / "small"
    found = stylodist.features(small / "corpus", preset="stylo")
    lines = (small / "wordlist.txt").read_text().splitlines()
    assert list(found.wordlist.word) == [line for line in lines if line and line[0] != "#"]
    table = pd.read_csv(small / "table_with_frequencies.txt", sep=" ", keep_default_na=False)
    same(found.compute(), table.T)

    culled = (small / "features_culled_50.txt").read_text().split()
    found = stylodist.features(small / "corpus", preset="stylo", culling=50, mfw=len(culled))
    assert list(found.wordlist.word) == culled

    for mfw in range(100, 501, 100):
        expected = pd.read_csv(small / f"distance_table_{mfw}mfw_0c.txt", sep=" ")
        for source in (small / "corpus", small / "table_with_frequencies.txt"):
            same(
                stylodist.distances(source, measure="delta", mfw=mfw, preset="stylo").compute(),
                expected,
            )


def test_tokens(data):
    cases = pd.read_csv(
        data("stylo") / "tokeniser_cases.tsv", sep="\t", quoting=3, keep_default_na=False
    )
    for case in cases[cases.lang == "English.all"].itertuples():
        # Where stylo loses a whole script, the words are kept.
        assert tokens(case.case, name="stylo") == (
            case.tokens.split("|") if case.tokens else case.case.lower().split()
        )


@pytest.mark.parametrize(
    ("measure", "values"),
    [
        ("jensen-shannon-delta", [0.1135874, 0.2387356]),
        ("rank-turbulence", [0.3070867674, 0.4259533498]),
        ("rank-turbulence:1/3", [0.2065868619, 0.3126648543]),
    ],
)
def test_pronin_and_kazartsevs_deltas(data, measure, values):
    for mfw, value in zip([100, 1000], values, strict=True):
        found = stylodist.distances(data("stylo") / "lee_3000.csv.gz", measure=measure, mfw=mfw)
        distance = found.compute().loc["Capote_Blood_1966", "Capote_Breakfast_1958"]
        assert distance == pytest.approx(value, abs=2e-7 if "jensen" in measure else 1e-10)


def test_delta_averages_over_the_features_that_vary():
    table = pd.DataFrame({"a": [1.5, 2.5, 4.0], "flat": 0.1, "b": [3.0, 1.0, 0.0]})
    found, without = (
        stylodist.distances(t, measure="delta", preset="stylo").compute()
        for t in (table, table[["a", "b"]])
    )
    same(found, without)
    same(stylodist.distances(table, measure="delta").compute(), without * 2 / 3)
