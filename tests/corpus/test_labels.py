import pandas as pd
import pytest

import stylodist
from stylodist import StylodistError
from stylodist.corpus.opening import open_corpus
from tests.corpora import SMALL, invented, write
from tests.documents import tei, zipped

METADATA = "file,author,work,year\nsub/two.txt,Brontë,Long,1847\none,Brontë,Long,1846\n007,NA,,\n"


def labels(corpus):
    return [(text.id, text.author, text.work, dict(text.metadata)) for text in corpus.texts]


@pytest.mark.parametrize(
    "saved",
    [
        METADATA.encode(),
        METADATA.replace(",", ";").replace("\n", "\r\n").encode("utf-8-sig"),
        METADATA.replace(",", "\t").encode("utf-16"),
        METADATA.replace("file,author", " FILE ,Author").replace("one,", "ONE.TXT , ").encode(),
        ("My novels,,,\n\n" + METADATA.replace("\none", "\n,,,\n\none")).encode(),
        METADATA.replace("sub/", "sub\\").replace("ë", "e\u0308").encode(),
        METADATA.replace("sub/", "").replace("\n", ",,\n").encode(),
    ],
)
def test_metadata_as_spreadsheets_save_it(tmp_path, saved):
    write(tmp_path, dict.fromkeys(["one", "sub/two", "007"], "x"))
    (tmp_path / "Metadata.csv").write_bytes(saved)
    corpus = open_corpus(tmp_path)
    assert labels(corpus) == [
        ("007", "NA", "007", {"year": ""}),
        ("one", "Brontë", "Long", {"year": "1846"}),
        ("sub/two", "Brontë", "Long", {"year": "1847"}),
    ]
    assert not corpus.notes


def test_metadata_ties_volumes_and_lists_what_does_not_match(corpus):
    (corpus / "metadata.csv").write_text("file,work,words\nAnn_0,Saga,a\nAnn_2,saga,b\nGone,X,c\n")
    result = stylodist.sweep(corpus, **SMALL)
    assert list(result.texts.group[:3]) == [0, 1, 0]
    assert list(result.texts["metadata words"][:3]) == ["a", "", "b"]
    assert result.neighbours.query("text == 'Ann_0' and neighbour_text == 'Ann_2'").empty
    strays, unlisted = result.findings.message[result.findings.kind == "metadata"]
    assert "Gone" in strays
    assert "Ann_1" in unlisted


@pytest.mark.parametrize(
    ("saved", "message"),
    [
        ("name,author\nx,A", "needs a header"),
        ("file,author\nA/x,A\nA/x,B", "disagree"),
        ("file\nx", "could be"),
    ],
)
def test_ambiguous_metadata(tmp_path, saved, message):
    (write(tmp_path, {"A/x": "x", "B/x": "x"}) / "metadata.csv").write_text(saved)
    with pytest.raises(StylodistError, match=f"metadata.csv.*{message}"):
        open_corpus(tmp_path)


def test_a_pattern(tmp_path):
    corpus = open_corpus(
        write(tmp_path, {"Eliot.Mill_Floss.1860": "x", "odd": "x"}), "{author}.{title}.{year}.txt"
    )
    assert labels(corpus) == [("Eliot.Mill_Floss.1860", "Eliot", "Mill_Floss", {"year": "1860"})]
    assert corpus.skipped == {"odd.txt": "its name does not fit the pattern"}


def test_tei_headers(tmp_path):
    name = "<persName><forename>Jane</forename><surname>Austen</surname></persName><idno>Q1</idno>"
    for file in ("ENG01_x", "Austen_Emma"):
        (tmp_path / f"{file}.xml").write_text(tei(["x"], name, "Emma"))
    assert [row[1:3] for row in labels(open_corpus(tmp_path))] == [
        ("Austen", "Emma"),
        ("Jane Austen", "Emma"),
    ]


def test_every_layout_gives_the_same_results(corpus, tmp_path):
    texts = invented()
    frame = pd.DataFrame(
        {"ID": list(texts), "Author": [n[:-2] for n in texts], "Text": list(texts.values())}
    )
    nested = {author: list(rows.Text) for author, rows in frame.groupby("Author")}
    files = {f"top/c/{name.replace('_', '/')}.txt": text for name, text in texts.items()}
    (tmp_path / "c.zip").write_bytes(zipped(files))
    (tmp_path / "c.csv").write_text("Novels;;\n" + frame.to_csv(sep=";", index=False), "utf-8-sig")
    frame.to_json(tmp_path / "c.jsonl", orient="records", lines=True)
    frame.to_parquet(tmp_path / "c.parquet")
    tpr, matrix = stylodist.sweep(corpus, **SMALL).tpr, stylodist.distances(corpus).compute()
    for given in (texts, nested, frame, frame.drop(columns="ID"), *tmp_path.glob("c.*")):
        pd.testing.assert_frame_equal(stylodist.sweep(given, **SMALL).tpr, tpr)
        assert (stylodist.distances(given).compute().to_numpy() == matrix.to_numpy()).all()


def test_a_frequency_table_may_have_the_words_text_and_author(tmp_path):
    (tmp_path / "t.csv").write_text("text,the,author\nA_1,0.1,0.2\nB_1,0.3,0.1\n")
    assert stylodist.distances(tmp_path / "t.csv", measure="manhattan").compute().iat[
        0, 1
    ] == pytest.approx(0.3)


def test_names_in_an_old_zip(tmp_path):
    names = [f"Толстой_{title}.txt" for title in ("Война и мир", "Анна Каренина", "Воскресение")]
    blanks = {name: f"{n}".ljust(len(name), "#") for n, name in enumerate(names)}
    data = zipped(dict.fromkeys(blanks.values(), "x"))
    for name, blank in blanks.items():
        data = data.replace(blank.encode(), name.encode("cp866"))
    (tmp_path / "c.zip").write_bytes(data)
    assert {text.author for text in open_corpus(tmp_path / "c.zip").texts} == {"Толстой"}
