import pytest

from stylodist import StylodistError
from stylodist.corpus.opening import open_corpus
from stylodist.corpus.reading import Reading
from stylodist.corpus.text import read
from tests.documents import saved, tokens, words

RUSSIAN = "Старый сторож вышел на крыльцо и сказал, что скоро будет дождь.\n" * 9
GERMAN = "Über den Hügeln lag schöner Nebel, und die Bäume glänzten weiß.\n" * 9
ENGLISH = "She didn’t know — and he wouldn’t say “why” at all.\n" * 9


@pytest.mark.parametrize("author", ["Ivan", "Jan", "Marie"])
def test_a_stray_byte_is_refused_and_then_passed_over(data, author):
    folder = data("misread") / "one-stray-byte/corpus"
    texts = {text.id: text for text in open_corpus(folder).texts}
    with pytest.raises(StylodistError, match=rf"{author}_stray\.txt is damaged UTF-8.*line 4"):
        read(texts[f"{author}_stray"])
    (stray,) = open_corpus(folder / f"{author}_stray.txt", reading=Reading("utf-8")).texts
    assert tokens(read(stray)[0]) == tokens(read(texts[f"{author}_clean"])[0])


@pytest.mark.parametrize(
    "damaged",
    [
        GERMAN.encode() + "für".encode("cp1252") + GERMAN.encode(),
        RUSSIAN.encode()[:-3],
        (RUSSIAN * 400).encode() + b"\x97 " + RUSSIAN.encode(),
        RUSSIAN.encode("cp1251") * 5 + RUSSIAN.encode(),
        ENGLISH.encode() + b"\x92",
    ],
    ids=["german", "cut", "late", "two-encodings", "english"],
)
def test_damaged_utf8_is_never_misread(tmp_path, damaged):
    with pytest.raises(StylodistError, match=r"A_1\.txt is damaged"):
        words(tmp_path / "A_1.txt", damaged)


def test_an_encoding_that_shows_late(tmp_path):
    text = "A plain English preface, of some length.\n" * 900 + RUSSIAN
    assert read(saved(tmp_path / "A_1.txt", text.encode("cp1251")))[0] == text


@pytest.mark.parametrize(
    ("label", "text", "encoding"),
    [
        ("iso-8859-1", ENGLISH, "cp1252"),
        ("windows-1251", RUSSIAN, "utf-8"),
        ("utf-8", GERMAN, "cp1252"),
    ],
    ids=["superset", "converted", "mislabelled"],
)
def test_a_page_with_the_wrong_label(tmp_path, label, text, encoding):
    page = f'<meta charset="{label}"><p>{text}'.encode(encoding)
    assert words(tmp_path / "A_1.html", page) == tokens(text)


@pytest.mark.parametrize(
    ("text", "mistaken"),
    [
        (GERMAN, "cp1252"),
        (ENGLISH, "latin-1"),
        (RUSSIAN, "latin-1"),
        (RUSSIAN, "cp1251"),
        (ENGLISH, "mac-roman"),
    ],
    ids=range(5),
)
def test_utf8_that_was_saved_twice(tmp_path, text, mistaken):
    assert words(tmp_path / "A_1.txt", text.encode().decode(mistaken)) == tokens(text)


def test_sound_text_is_not_repaired(tmp_path):
    text = "NÃO, IRMÃ… Ça va? « Voilà\u00a0» CHÂTEAU, 3×½, “Å” på ø\n"
    assert read(saved(tmp_path / "A_1.txt", text))[0] == text


@pytest.mark.parametrize(
    ("garbled", "message"),
    [
        (RUSSIAN.encode("cp1251").decode("cp1252"), "is garbled"),
        (GERMAN.encode("cp1252").decode(errors="replace"), "has lost letters"),
    ],
    ids=["alphabet", "lost"],
)
def test_what_cannot_be_repaired_is_refused(tmp_path, garbled, message):
    with pytest.raises(StylodistError, match=rf"A_1\.txt {message}"):
        words(tmp_path / "A_1.txt", garbled)


def test_a_stated_encoding_is_for_the_files_that_are_not_unicode(tmp_path):
    for encoding in ("iso-8859-5", "utf-8", "utf-16"):
        assert words(tmp_path / "A_1.txt", "да".encode(encoding), encoding="iso-8859-5") == ["да"]
    with pytest.raises(StylodistError, match=r"A_1\.txt is not in utf-8"):
        words(tmp_path / "A_1.txt", RUSSIAN.encode("cp1251"), encoding="utf-8")
