import pytest

from stylodist.corpus.divisions import divisions
from stylodist.corpus.text import read
from tests.documents import odt, saved, zipped

PROSE = "It was a long day, and Chapter 3 of it was the longest.\n" * 4
WORD = "".join(
    f'<w:p><w:pPr><w:pStyle w:val="Heading{level}"/></w:pPr><w:r><w:t>{title}</w:t></w:r></w:p>'
    for level, title in ((1, "One"), (2, "Two"))
)


@pytest.mark.parametrize(
    ("suffix", "content"),
    [
        (
            ".xml",
            "<front><div>x</div></front><div><head>One</head>a<div><head>Two</head></div></div>",
        ),
        (".html", "<p>see http://x.org/a [Pg 2]</p><h2>O<b>ne</b></h2>a<h3>Two</h3>"),
        (".md", "# One\n\na\n\n## Two\n"),
        (
            ".fb2",
            "<section><title><p>One</p></title><section><title>Two</title></section></section>",
        ),
        (".docx", zipped({"word/document.xml": f'<w:x xmlns:w="urn:w">{WORD}</w:x>'})),
        (".odt", odt([], '<text:h>One</text:h><text:h text:outline-level="2">Two</text:h>')),
    ],
    ids=lambda value: value if len(value) < 6 else "",
)
def test_marked_divisions_start_at_their_titles(tmp_path, suffix, content):
    text = saved(tmp_path / f"A_1{suffix}", content)
    found = divisions(text)
    assert [(each.title, each.level) for each in found] == [("One", 1), ("Two", 2)]
    assert [read(text)[0][each.start :].split()[0] for each in found] == ["One", "Two"]


@pytest.mark.parametrize(
    ("titles", "levels"),
    [
        (["BOOK THE FIRST", "CHAPTER IV. The Mill", "Chapter Twenty-One"], [1, 2, 2]),
        (["ACT II", "SCENE 1. A street.", "Zweiter Akt"], [1, 2, 1]),
        (["Часть первая", "Глава 3"], [1, 2]),
        (["第三回 風雪", "第四回"], [1, 1]),
    ],
)
def test_headings_in_plain_text(tmp_path, titles, levels):
    content = "".join(
        f"  {title}\r\n{PROSE}Part I liked best of all was this\n" for title in titles
    )
    found = divisions(saved(tmp_path / "A_1.txt", content))
    assert found == [(content.index(t), t, n) for t, n in zip(titles, levels, strict=True)]


def test_a_table_of_contents_divides_nothing(tmp_path):
    titles = ["CHAPTER I", "CHAPTER II", "CHAPTER III"]
    content = "\n".join([*titles, *(f"{title}\n{PROSE}" for title in titles)])
    found = divisions(saved(tmp_path / "A_1.txt", content))
    assert [each.start for each in found] == [content.rindex(f"{title}\n") for title in titles]


def test_markers(tmp_path):
    text = saved(tmp_path / "A_1.txt", "one xmilestone two\n@@ B\nthree")
    assert [each.start for each in divisions(text)] == [4]
    assert [each.start for each in divisions(text, tokenizer="stylo")] == [4]
    assert divisions(text, "@@") == [(read(text)[0].index("@@"), "@@ B", 1)]
