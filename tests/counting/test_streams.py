import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stylodist.counting import vocabulary
from stylodist.counting.notation import Family
from stylodist.counting.streams import tokenise
from stylodist.counting.tokenizers import Tokenizer
from tests import reference


def tokens(text, **rules):
    stream = tokenise([text], Tokenizer(**rules))
    return stream.tokens.take(stream.ids).to_pylist()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("don't don’t donʼt DON‘T", "don't don't don't don't"),
        ("'Hello' dogs' o''clock rock'n'roll", "hello dogs o clock rock'n'roll"),
        ("well-known foo—bar a_b", "well known foo bar a b"),
        ("abc123def 1984 ½ x²", "abc def x"),
        ("cafe\u0301 caf\u00e9 CAFÉ", "café café café"),
        ("λ\u1f79γος λ\u03ccγος ΛΟΓΟΣ λογος", "λόγοσ λόγοσ λογοσ λογοσ"),
        ("ἡμέρᾳ ἡμέραι ᾍδης δʼ", "ἡμέρᾳ ἡμέραι ᾅδησ δ"),
        ("हिन्दी भाषा। Հայերեն", "हिन्दी भाषा հայերեն"),
        ("שָׁלוֹם", "שלום"),
        ("\ufeffex\u00adam\u200bple\u00a0a\r\nb\r\r\nc\u2028d", "example a b c d"),
        ("exam\u00ad\r\nple don\u200b'\u200bt e\u200d\u0301", "example don't é"),
        ("за\u0301мок ЗА\u0301МОК мои\u0306 ё\u0301ж ѓ", "замок замок мой еж ѓ"),
        ("Straße STRASSE ﬁn İstanbul", "strasse strasse fin istanbul"),
        ("\u1112\u1161\u11ab 한", "한 한"),
        ("a ❤\ufe0f =\u0338 𐐀𐐨 \0", "a 𐐨𐐨"),
        ("", ""),
    ],
)
def test_letters(text, expected):
    assert tokens(text) == expected.split()


def test_punctuation():
    expected = ["“", "no", ",", "don't", "!", "”", "'", "so", "-", "so", "'", ".", ".", ";"]
    assert tokens("“No, don’t!” ‘so-so’ 12.. $ \u037e", punctuation=True) == expected


def test_whitespace_takes_tokens_as_they_stand():
    expected = ["The", "the", "e\u0301", "don’t,", "."]
    assert tokens("The the\te\u0301 x1 42\ndon’t, .", name="whitespace") == expected


@settings(max_examples=200)
@given(st.lists(st.text("aAbßяЯé'’ -,1\n"), min_size=1, max_size=4))
def test_texts_in_a_batch_equal_a_regular_expression(texts):
    words, ids, offsets, *_ = tokenise(texts, Tokenizer())
    found = [words.take(ids[offsets[t] : offsets[t + 1]]).to_pylist() for t in range(len(texts))]
    assert found == [reference.letters(text) for text in texts]
    assert len(set(words.to_pylist())) == len(words)


@settings(max_examples=300)
@given(st.text() | st.text("aeιωᾳᾴἄйё'\u0301\u0308\u0313\u0345 "), st.booleans())
def test_composition_changes_nothing(text, punctuation):
    composed, decomposed = (unicodedata.normalize(form, text) for form in ("NFC", "NFD"))
    assert tokens(composed, punctuation=punctuation) == tokens(decomposed, punctuation=punctuation)


def test_vocabulary_ties_are_in_code_point_order():
    streams = [tokenise([text], Tokenizer()) for text in ("z 𐐨 é ｱ b b", "a z c c c")]
    tallies = [vocabulary.tally(stream, Family()) for stream in streams]
    (space, *_), ranks = vocabulary.fit(tallies, vocabulary.Selection(), Family())
    assert space.tokens.to_pylist() == ["c", "b", "z", "a", "é", "ｱ", "𐐨"]
    assert list(space.totals) == [3, 2, 2, 1, 1, 1, 1]
    assert list(ranks[1][streams[1].ids]) == [3, 2, 0, 0, 0]
