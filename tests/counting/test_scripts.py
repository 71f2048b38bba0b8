import pytest

import stylodist
from tests.counting.test_streams import tokens


def words_of(folder, **options):
    """Each text's first tokens, as `inspect` shows them."""
    texts = stylodist.inspect(folder, **options).texts
    return dict(zip(texts.text, texts.preview, strict=True))


@pytest.mark.parametrize(
    "spellings",
    [
        "كي کی ﻛﻲ كـــي",
        "مُحَمَّد محمد",
        "خانۀ خانهٔ خانه",
        "Ţară țară t\u0326ară",
        "ϹΩΜΑ σωμα ϲωμα",
        "ſchoͤn schön",
        "KIRMIZI kırmızı",
        "שָׁלוֹם שלום שׁלום",
        "col·legi coŀlegi COL·LEGI",
        'צה"ל צה״ל',
        "ג'ירפה ג׳ירפה",
    ],
)
def test_a_letter_has_one_spelling(spellings):
    found = tokens(spellings)
    assert len(found) == len(spellings.split())
    assert len(set(found)) == 1


def test_different_letters_stay_apart():
    assert len(set(tokens("على علي"))) == 2
    assert tokens("I think I saw it in Diyarbakır, this big city which is in ruins")[0] == "i"
    assert tokens("λόγος·καὶ") == ["λόγοσ", "καὶ"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Jusqu’à l’hiver, aujourd'hui j'y vais", "jusqu' à l' hiver aujourd'hui j' y vais"),
        ("[l]'homme qu'[il] a", "l' homme qu' il a"),
        ("l' homme qu' il voit", "l' homme qu' il voit"),
        ("C'è un'ora, nell'acqua di O'Hara", "c' è un' ora nell' acqua di o'hara"),
        ("Porta'l amb l'Anna", "porta l amb l' anna"),
        ("D'you think the t'other won't? All's well", "d'you think the t'other won't all's well"),
        ("м'яч Ankara'ya", "м'яч ankara'ya"),
    ],
)
def test_clitics_are_words(text, expected):
    assert tokens(text) == expected.split()


def test_french_is_cut_alike_wherever_another_language_quotes_it():
    assert tokens("J'en dis. " + "Да. " * 2000)[:2] == ["j'", "en"]


def test_older_rules_are_kept_by_name():
    text = "L'homme كي کی col·legi won¬\nderful"
    assert " ".join(tokens(text, name="letters-0.2")) == "l'homme كي کی col legi won derful"


def test_misread_letters(data):
    folder = data("misread")
    for words in words_of(folder / "spelling-others" / "corpus").values():
        first, second = words.split()
        assert first == second
    persian = words_of(folder / "spelling-persian" / "corpus")
    assert persian["Sara_one"] == "کتاب کتاب کتاب"
    assert {"که", "یک"} <= set(persian["Reza_one"].split()) & set(persian["Ali_one"].split())
    assert persian["Reza_two"].split()[0] in persian["Ali_two"].split()


def test_misread_marks_in_words(data):
    folder = data("misread")
    assert words_of(folder / "elision" / "corpus") == {
        "Fr_a": "l' homme qu' il aime n' est pas l' ami d' anne",
        "It_a": "l' amico dell' anno",
    }
    assert words_of(folder / "inner-marks" / "corpus") == {
        "A_catalan": "la col·lecció",
        "A_hebrew": "רמב״ם צ׳יפס",
    }


def test_misread_line_ends(data):
    assert words_of(data("misread") / "line-end-hyphens" / "corpus") == {
        "A_ocr": "a wonderful gewesen",
        "A_scan": "a wonderful evening",
        "Lee_tei": "wonderful",
    }
