import gzip
import io
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import pytest

from stylodist import StylodistError
from stylodist.corpus import limits
from stylodist.corpus.decoding import decode
from stylodist.corpus.opening import open_corpus
from stylodist.corpus.table import read_table
from stylodist.corpus.text import read
from stylodist.counting.reading import read_stream
from stylodist.counting.tokenizers import Tokenizer
from tests.documents import CORPORA, FORMATS, TEXT_FORMATS, saved, tokens, words, zipped

RUSSIAN = [
    "Старый сторож вышел на крыльцо, посмотрел на тёмное небо",
    "и сказал, что будет дождь.",
] * 9
FRENCH = [
    "L’été dernier, nous étions près de la forêt & du château",
    "où le garçon a retrouvé sa sœur.",
] * 9


@pytest.mark.parametrize("lines", [RUSSIAN, FRENCH], ids=["ru", "fr"])
@pytest.mark.parametrize("suffix", FORMATS | CORPORA)
def test_every_format_gives_the_same_tokens(tmp_path, suffix, lines):
    data = (FORMATS | CORPORA)[suffix](lines)
    assert words(tmp_path / f"A_1{suffix.upper()}", data) == tokens(" ".join(lines))


@pytest.mark.parametrize("suffix", TEXT_FORMATS)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1251", "koi8-r", "cp1252"])
def test_every_encoding_gives_the_same_tokens(tmp_path, suffix, encoding):
    lines = FRENCH if encoding == "cp1252" else RUSSIAN
    declared = f'<?xml version="1.0" encoding="{encoding.removesuffix("-sig")}"?>' * (
        suffix in (".xml", ".fb2")
    )
    data = (declared + TEXT_FORMATS[suffix](lines)).replace("\n", "\r\n").encode(encoding)
    assert words(tmp_path / f"A_1{suffix}", data) == tokens(" ".join(lines))


@pytest.mark.parametrize(
    ("name", "encodings"),
    [("russian", ["cp1251", "koi8-r", "utf-16"]), ("german-plays", ["cp1252", "utf-16-le"])],
)
def test_whole_books_in_other_encodings(data, name, encodings):
    for text in open_corpus(data(name)).texts[::3]:
        for encoding in encodings:
            legacy = read(text)[0].encode(encoding, "ignore")
            assert decode(legacy, text.id)[0] == legacy.decode(encoding), (text.id, encoding)


@pytest.mark.parametrize(
    ("suffix", "markup", "expected"),
    [
        (".xml", "<l>one</l><l>two</l> &amp; caf&eacute;", "one two café"),
        (".html", "<l>one</l><l>two</l> &amp; caf&eacute;<br>x</body></html>y", "one two café x y"),
        (".xml", '<p>Wor-\n<lb break="no"/> te a<lb/>b c<note>x</note>d</p>', "worte a b c d"),
        (".xml", "<p>b<choice>\n<sic>x</sic> <corr>o</corr> </choice>ok <del>no</del></p>", "book"),
        (".xml", '<!DOCTYPE p [<!ENTITY yt "that">]><p>&yt; is</p>', "that is"),
    ],
)
def test_markup(tmp_path, suffix, markup, expected):
    assert words(tmp_path / f"A_1{suffix}", markup) == expected.split()


def test_nothing_outside_the_corpus_is_read(tmp_path):
    (tmp_path / "secret.txt").write_text("secret")
    entity = f'<!DOCTYPE p [<!ENTITY x SYSTEM "{(tmp_path / "secret.txt").as_uri()}">]><p>&x;</p>'
    with pytest.raises(StylodistError, match=r"A_1\.xml is not well-formed"):
        words(tmp_path / "A_1.xml", entity)
    (tmp_path / "c.zip").write_bytes(
        zipped({"../B_1.txt": "out", "/C_1.txt": "out", "A_1.txt": "in"})
    )
    corpus = open_corpus(tmp_path / "c.zip")
    assert ([text.id for text in corpus.texts], len(corpus.skipped)) == (["A_1"], 2)
    assert not (tmp_path.parent / "B_1.txt").exists()


def inflating():
    data = io.BytesIO()
    with ZipFile(data, "w", ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", bytes(60 * 10**6))
    return data.getvalue()


NESTED = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))


@pytest.mark.parametrize(
    ("name", "make", "message"),
    [
        ("A_1.xml", lambda: "<p>" * 300 + "</p>" * 300, "beyond the limit of 256"),
        ("A_1.html", lambda: "<div>" * 3000 + "x", "beyond the limit of 2,048"),
        ("A_1.xml", lambda: f'<!DOCTYPE p [<!ENTITY e0 "ha">{NESTED}]><p>&e12;</p>', "well-formed"),
        ("A_1.odt", inflating, "times its size"),
        ("A_1.fb2.zip", inflating, "times its size"),
        ("c.xlsx", inflating, "times its size"),
        ("c.csv.gz", lambda: gzip.compress(bytes(60 * 10**6)), "times its size"),
        ("A_1.docx", inflating, "times its size"),
        ("c.zip", inflating, "times its size"),
        ("A_1.conllu", lambda: "# x\n1\tword\n", "line 2"),
    ],
)
def test_input_past_a_limit_is_refused_by_name(tmp_path, name, make, message):
    with pytest.raises(StylodistError, match=f"{name}.*{message}"):
        words(tmp_path / name, make())


def test_a_word_past_the_limit_is_refused_by_name(tmp_path):
    text = saved(tmp_path / "A_1.txt", "a " + "b" * 10_001)
    with pytest.raises(StylodistError, match=r"A_1\.txt.*longer than the limit of 10,000"):
        read_stream([text], Tokenizer())


def test_a_huge_file_is_refused_unread(tmp_path):
    with (tmp_path / "A_1.txt").open("wb") as file:
        file.truncate(limits.TEXT_BYTES + 10**6)
    with pytest.raises(StylodistError, match=r"A_1\.txt has 251 MB"):
        open_corpus(tmp_path)


def damaged(data, random):
    data, place = bytearray(data), random.integers(len(data))
    match random.integers(4):
        case 0:
            del data[place:]
        case 1:
            del data[place : place + random.integers(1, 40)]
        case 2:
            data[place:place] = random.bytes(random.integers(1, 9))
        case _:
            for place in random.integers(len(data), size=random.integers(1, 5)):
                data[place] = random.choice([*b'\0<>&"\n,\t\xff', random.integers(256)])
    return bytes(data)


@pytest.mark.parametrize("suffix", [*FORMATS, *CORPORA, "metadata", "frequencies"])
def test_damaged_bytes_give_a_result_or_a_named_error(tmp_path, suffix):
    random, name = np.random.default_rng(0), f"A_1{suffix}"
    if suffix == "metadata":
        (tmp_path / "A_1.txt").write_text("x")
        name, data = "metadata.csv", b'file,author,work\nA_1.txt,"Ann, A.",W\nB,Bob,X\n'
    elif suffix == "frequencies":
        name, data = "t.csv", b"text,a,b\nA_1,0.1,0.2\nB_1,0.3,0.4\n"
    else:
        data = (FORMATS | CORPORA)[suffix](FRENCH[:2])
    outcomes = set()
    for _ in range(80):
        (tmp_path / name).write_bytes(damaged(data, random))
        try:
            if suffix == "frequencies":
                read_table(tmp_path / name)
            else:
                for text in open_corpus(tmp_path / name if suffix in CORPORA else tmp_path).texts:
                    read(text)
            outcomes.add("read")
        except StylodistError as error:
            outcomes.add("named" if name in str(error) else str(error))
    assert outcomes <= {"read", "named"}
