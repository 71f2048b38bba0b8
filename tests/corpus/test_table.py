import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

import stylodist
from stylodist.corpus.table import read_table

CLEAN = "text,the,null,été\nA_1,1.5,0,2.25\nNA,3,0.5,1\n007,2,1,0\n"


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.encode(),
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace("\n", "\r").encode(),
        CLEAN.replace(",", ";").replace(".", ",").encode("utf-8-sig"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.replace(",", ", ").encode(),
        CLEAN.removeprefix("text").encode(),
        (CLEAN + "Total,6.5,1.5,3.25\n").encode(),
        CLEAN.replace("\n", ",checked\n").encode(),
        "".join(f",{line}\n" for line in CLEAN.splitlines()).encode(),
        "the;null;text;été\n1,5;0;A_1;2,25\n3;0,5;NA;1\n2;1;007;0\n".encode(),
        CLEAN.removeprefix("text,").encode(),
        ("My table, 2020,,\n,,,\n\n" + CLEAN.replace("\nNA", "\n,,,\n\nNA") + ",,,\n").encode(),
        ("sep=;\n" + CLEAN.replace(",", ";").replace("\n", ";;\n")).encode(),
        '"A_1" "NA" "007"\n"the" 1.5 3 2\n"null" 0 0.5 1\n"été" 2.25 1 0\n'.encode(),
    ],
)
def test_tables_as_people_save_them(tmp_path, saved):
    (tmp_path / "t.csv").write_bytes(saved)
    table = read_table(tmp_path / "t.csv")
    assert (table.texts, table.features) == (["A_1", "NA", "007"], ["the", "null", "été"])
    np.testing.assert_array_equal(table.values, [[1.5, 0, 2.25], [3, 0.5, 1], [2, 1, 0]])


@pytest.mark.parametrize(
    ("saved", "message"),
    [
        (CLEAN.replace("0.5", "-0.5"), "'null' in 'NA' is '-0.5'"),
        (CLEAN.replace("0.5", "n/a"), "'null' in 'NA' is 'n/a'"),
        (CLEAN.replace("0.5", ""), "'null' in 'NA'"),
        (CLEAN.replace("null", "the"), "more than one feature called 'the'"),
        (CLEAN.replace("007", "NA"), "more than one text"),
        (CLEAN + "x,1,2,3,4,5\n", "t.csv"),
        (CLEAN[:18], "t.csv"),
        ("", "t.csv"),
    ],
)
def test_bad_tables(tmp_path, saved, message):
    (tmp_path / "t.csv").write_text(saved)
    with pytest.raises(stylodist.StylodistError, match=message):
        stylodist.distances(tmp_path / "t.csv")


def test_counts_become_proportions(tmp_path):
    (tmp_path / "t.csv").write_text("text,a,b\nshort,1,3\nlong,100,300\nother,2,2\n")
    found = stylodist.distances(tmp_path / "t.csv", measure="manhattan")
    np.testing.assert_allclose(found.compute().loc["short"], [0, 0, 0.5])
    assert "holds counts" in found.findings.message[0]
    stated = stylodist.distances(tmp_path / "t.csv", measure="manhattan", units="percent")
    assert stated.compute().loc["short", "long"] == 396


@pytest.mark.parametrize(
    ("saved", "texts", "features"),
    [
        ("a,b\n0.1,0.2\n0.3,0.4", ["0", "1"], ["a", "b"]),
        ("id,b\n01,0.2\n02,0.4", ["01", "02"], ["b"]),
    ],
)
def test_a_first_column_of_numbers(tmp_path, saved, texts, features):
    (tmp_path / "t.csv").write_text(saved)
    table = read_table(tmp_path / "t.csv")
    assert (table.texts, table.features) == (texts, features)


@pytest.mark.parametrize("separator", ",;\t")
def test_a_table_whose_lines_are_longer_than_a_cell_may_be(tmp_path, separator):
    names = ["author", *(f"words:{n:030}" for n in range(5000))][::-1]
    table = pd.DataFrame(np.random.default_rng(0).random((3, 5001)), list("abc"), names)
    table.to_csv(tmp_path / "t.csv", sep=separator, index_label="text")
    found = stylodist.distances(tmp_path / "t.csv", measure="manhattan", mfw=5001).compute()
    np.testing.assert_allclose(found, cdist(table, table, "cityblock"))


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_a_corpus_with_its_texts_after_many_other_columns(tmp_path, suffix):
    table = pd.DataFrame({f"note, {n}": ["x", "y"] for n in range(70)})
    table = table.assign(Author=["A", "B"], Text=["a b a", "b b"])
    getattr(table, f"to_{suffix}")(path := tmp_path / f"t.{suffix}", index=False)
    assert list(stylodist.features(path).wordlist.word) == ["b", "a"]
