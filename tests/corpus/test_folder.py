import pytest

from stylodist import StylodistError
from stylodist.corpus.opening import open_corpus
from stylodist.corpus.text import read
from tests.corpora import write

RUSSIAN = (
    "Старый сторож вышел на крыльцо, посмотрел на тёмное небо и сказал, что будет дождь.\n" * 9
)
FRENCH = "L’été dernier, nous étions près de la forêt où le garçon a retrouvé sa sœur aînée.\n" * 9


def test_both_layouts_in_code_point_order(tmp_path):
    names = ["b_One_two", "Z/deep/Three", "Z/x_y", "Bronte\u0308_Four", "a _ Five"]
    texts = open_corpus(write(tmp_path, dict.fromkeys(names, "x"))).texts
    assert [(text.id, text.author) for text in texts] == [
        ("Brontë_Four", "Brontë"),
        ("Z/deep/Three", "Z"),
        ("Z/x_y", "Z"),
        ("a _ Five", "a"),
        ("b_One_two", "b"),
    ]


def test_strays_are_listed_not_read(tmp_path):
    write(tmp_path, dict.fromkeys(["A_1", "._A_1", "__MACOSX/A_1", "README", "out/notes"], "x"))
    for name in (".DS_Store", "info.csv", "B_2.TXT", "out/job.toml", "out/report.html"):
        (tmp_path / name).write_text("x")
    (tmp_path / "loop").symlink_to(tmp_path)
    (tmp_path / "C_gone.txt").symlink_to(tmp_path / "nothing")
    corpus = open_corpus(tmp_path)
    assert [text.id for text in corpus.texts] == ["A_1", "B_2"]
    assert set(corpus.skipped) == {
        *("._A_1.txt", "__MACOSX", "README.txt", "out", ".DS_Store", "info.csv", "loop"),
        "C_gone.txt",
    }


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *((RUSSIAN, encoding) for encoding in ("utf-8", "utf-8-sig", "cp1251", "koi8-r", "utf-16")),
        (FRENCH, "cp1252"),
        (FRENCH, "utf-16-le"),
        ("plain words " * 30_000 + FRENCH, "utf-8"),
    ],
    ids=lambda value: value[:9],
)
def test_encodings(tmp_path, text, encoding):
    (saved,) = open_corpus(write(tmp_path, {"A_1": text.encode(encoding)})).texts
    assert read(saved)[0] == text


def test_gutenbergs_header_and_licence_are_not_the_authors(tmp_path):
    book = (
        "The Project Gutenberg eBook of X\n*** START OF THE PROJECT GUTENBERG EBOOK X\nY ***\n"
        "the story\n*** END OF THE PROJECT GUTENBERG EBOOK X ***\nterms of use"
    )
    (saved,) = open_corpus(write(tmp_path, {"A_1": book})).texts
    assert read(saved)[0].split() == ["the", "story"]


def test_a_file_that_changes_during_a_job_is_noticed(tmp_path):
    (saved,) = open_corpus(write(tmp_path, {"A_1": "before"})).texts
    write(tmp_path, {"A_1": "after"})
    with pytest.raises(StylodistError, match=r"A_1\.txt changed"):
        read(saved)
