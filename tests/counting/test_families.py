import re
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import TfidfTransformer

import stylodist
from stylodist import StylodistError
from stylodist.counting.notation import parse_families
from stylodist.counting.typography import plain
from tests.corpora import invented

POEM = "Ещё кто-то, «друг» — мой!..\n\nЧто?.. Нет… всё; да: нет? Да!\n....... Конец."
STYLES = {
    "spaces": lambda t: t.replace(" ", "\u00a0").replace("\n", " \r\n\t"),
    "dashes": lambda t: re.sub("[—–]", "--", t),
    "tight dashes": lambda t: re.sub(" ?[—–] ?", "–", t),
    "hyphens for dashes": lambda t: re.sub(" ?[—–] ?", " - ", t),
    "quotes": lambda t: re.sub('[«"]', "„", t).replace("»", "“"),
    "ellipses": lambda t: t.replace("…", "..."),
    "one-character ellipses": lambda t: t.replace("...", "…"),
    "yo": lambda t: t.replace("ё", "е").replace("Ё", "Е").replace("тебе", "тёбё"),
    "brackets": lambda t: re.sub(r"(\w\w)(\w{3}) (\w+)", r"\1<\2> [\3]<?>", t),
}


def table(texts, features, **settings):
    return stylodist.features(texts, features=features, quiet=True, **settings).compute()


def test_the_eleven_marks_are_rates_over_the_words():
    found = table({"A_1": POEM}, "punctuation").iloc[0] * 12
    assert found.to_dict() == pytest.approx(
        {
            f"punctuation:{m}": 1
            for m in (".", ",", ";", ":", "!", "?", "!..", "?..", "…", "....", "—")
        }
    )


def test_what_each_variant_sees():
    def seen(features):
        return {heading.partition(":")[2] for heading in table({"A_1": POEM}, features)}

    assert {"еще кто", "то ,", ", друг", "друг мой", "мой !..", "!.. что"} <= seen("words:2:marks")
    assert {'" друг', '" —', "!.. ¶", "¶ что", ". ¶"} <= seen("words:2:lines")
    assert "¶ ¶" not in seen("words:2:lines") and {"¶ ¶", "« друг", "ещё кто"} <= seen(
        "words:2:printed"
    )
    assert seen("masked") == set('w ,"—!.?…;:¶') and seen("function-words:2") == {"то", "да"}
    assert "ещё" in stylodist.features({"A_1": POEM}, typography="printed").wordlist.word.values


@pytest.mark.parametrize("style", STYLES)
def test_typography_does_not_show(data, style):
    poems = pd.read_json(data("verse") / "poems.jsonl", lines=True)[::4]
    restyled = poems.assign(
        text=poems.text.where(poems.author != "Pushkin", poems.text.map(STYLES[style]))
    )
    assert not restyled.text.equals(poems.text)
    features = "words+chars:2-4:lines+punctuation"
    assert table(poems, features, mfw=30_000).equals(table(restyled, features, mfw=30_000))


@given(st.text("ab ё-—.…\n[]«\u00a0"))
def test_plain_is_settled_at_once(text):
    assert plain(plain(text)) == plain(text)


@given(
    st.lists(st.lists(st.sampled_from(["a", "bb", "c'd", ",", "!", "\n"])), min_size=1, max_size=4)
)
def test_a_fragment_holds_the_marks_that_follow_its_words(texts):
    texts = [["a", "a", *texts[0]], *texts[1:]]
    found = table(
        {f"A_{n}": " ".join(t) for n, t in enumerate(texts)}, "punctuation", length=2, overlap=0
    )
    expected = {}
    for number, tokens in enumerate(texts):
        words = np.cumsum([token[0].isalpha() for token in tokens])
        for part in range(max(words, default=0) // 2):
            own = Counter(
                t for t, w in zip(tokens, words, strict=True) if max(w - 1, 0) // 2 == part
            )
            expected[f"A_{number}#{part + 1}"] = [own[","] / 2, own["!"] / 2]
    assert found[["punctuation:,", "punctuation:!"]].T.to_dict("list") == expected


def test_families_take_turns_and_keep_their_own_totals():
    texts = invented(words=300)
    both = table(texts, "words+chars:2", mfw=20, length=100)
    for family, columns in (("words", both.iloc[:, ::2]), ("chars:2", both.iloc[:, 1::2])):
        pd.testing.assert_frame_equal(columns, table(texts, family, mfw=10, length=100))
    expected = stylodist.distances(both, measure="burrows").compute()
    job = {"features": "words+chars:2", "mfw": 20, "length": 100, "measure": "burrows"}
    np.testing.assert_allclose(stylodist.distances(texts, **job), expected, atol=1e-12)
    np.testing.assert_allclose(stylodist.distances(texts, texts, **job), expected, atol=1e-12)


def test_a_sweep_of_several_families_agrees_with_their_matrix():
    texts, job = invented(words=400), {"features": "words+chars:3", "weighting": "tfidf", "mfw": 30}
    found = stylodist.sweep(texts, measures="manhattan", lengths=150, quiet=True, **job).neighbours
    matrix = stylodist.distances(texts, measure="manhattan", length=150, **job)
    np.testing.assert_allclose(found.distance, matrix.nearest.distance)


def test_tfidf_is_scikit_learns():
    texts = invented(words=60)
    expected = TfidfTransformer(norm=None).fit_transform(table(texts, "words")).toarray()
    np.testing.assert_allclose(table(texts, "words", weighting="tfidf"), expected)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ("lemma", "Did you mean 'lemmas'"),
        ("chars:2:line", "chars:2-4:lines"),
        ("verse:2", "cannot read"),
        ("words+words:1-2", "twice"),
        ("chars:4-2", "upwards"),
    ],
)
def test_bad_names(given, message):
    with pytest.raises(StylodistError, match=message):
        parse_families(given)
