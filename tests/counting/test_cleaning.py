import json
import re
import textwrap

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stylodist.counting.cleaning import clean
from stylodist.counting.packing import packed, unpacked
from stylodist.counting.places import word_spans
from stylodist.counting.stanzas import rhymed_stanza
from stylodist.counting.tokenizers import Tokenizer
from stylodist.counting.twins import twins_between
from stylodist.engine import reading
from tests.audit.preparing import prepare, words
from tests.corpora import invented, punctuated
from tests.counting.test_scripts import words_of
from tests.counting.test_streams import tokens

OWN = "Yes, Tuesday suits me.\nI will bring the papers.\n"
DISCLAIMER = (
    "This e-mail and any attachments are confidential. If you are not the\n"
    "intended recipient, please notify the sender.\n"
)


def cleaned(text):
    return clean([text], Tokenizer(), {"drop_matter": True}).contents[0]


@pytest.mark.parametrize(
    "mail",
    [
        OWN
        + "\nOn Mon, 4 May 2020 at 10:15, Bob Ray <bob@example.org>\nwrote:\n> Shall we?\n>> No.",
        "Le 4 mai 2020, Bob a écrit :\r\n> On se voit ?\r\n\r\n" + OWN,
        OWN.replace("\n", "\n> And the papers?\n", 1),
        OWN + "\n-----Original Message-----\nFrom: Bob\n\nShall we meet?",
        OWN + "\n________________\nFrom: Ray, Bob\nSent: Monday\nTo: Ann\n\nShall we meet?",
        OWN + "\nOn 4 May 2020, at 10:15, Bob Ray wrote:\n\nShall we meet?",
        OWN + "-- \nAnn Lee\nMill Lane 4\n\n" + DISCLAIMER,
        OWN + "\nSent from my iPhone\n\n> Shall we?",
    ],
)
def test_only_the_senders_words_are_counted(mail):
    assert tokens(cleaned(mail)) == tokens(OWN)


@pytest.mark.parametrize(
    "text",
    [
        "<<Vieni qui,\n>> disse lei.",
        "She wrote:\nCome at once.\n\nHe said that it was confidential, and intended for her.",
        "To: Bob\nFrom: Ann\nDate: Monday\n\n" + OWN,
        "One\n--\nTwo",
    ],
)
def test_what_only_looks_like_mail_stays(text):
    assert cleaned(text) == text


def test_misread_reply(data):
    folder = data("misread") / "quoted-reply" / "corpus"
    assert words_of(folder) == {"Ann_1": "yes fine"}
    assert "mill" in words_of(folder, boilerplate="keep")["Ann_1"]


def paged(text, head, lines_a_page=25):
    lines = textwrap.wrap(text, 60)
    pages = range(0, len(lines), lines_a_page)
    return "".join(
        "\n".join([head(n), *lines[at : at + lines_a_page], ""]) for n, at in enumerate(pages)
    )


@pytest.mark.parametrize(
    "head",
    [
        lambda n: f"{n + 1} THE MILL ON THE FLOSS" if n % 2 else f"BOY AND GIRL {n + 1}",
        lambda n: f"\n{n + 1}\n\nThe Mill on the Floss\n",
        lambda n: "THE MILL",
    ],
)
def test_running_heads_are_left_out(head):
    (text,) = invented("A", 1, 4000).values()
    assert tokens(cleaned(paged(text, head))) == tokens(text)


@pytest.mark.parametrize("line", ["And the river runs on", "Sonnet {}"])
def test_refrains_and_headings_stay(line):
    (text,) = invented("A", 1, 4000).values()
    poem = paged(text.title(), lambda n: line.format(n + 1))
    assert cleaned(poem) == poem


def test_a_scan_counts_as_its_text():
    texts = invented()
    scan = re.sub(r"((?:\w+ ){9}\w\w)(\w\w)", "\\1-\n\\2", texts["Ann_0"])
    assert words(prepare(texts | {"Ann_0": scan})) == words(prepare(texts))
    known = prepare(texts)
    assert words(prepare({"disputed": scan}, like=known)) == words(known)[:1]


def test_a_compound_at_a_line_end_stays_two_words():
    text = "to-day, to-day and to-\nday, not today; a well-\nknown well, known to Anglo-\nSaxons"
    assert cleaned(text) == text


def test_places_stay_true_after_cleaning():
    texts = {
        name: "> quoted\n" + text.replace("ba", "ba¬\n") + "\n\nKind regards from the mill"
        for name, text in punctuated(invented(words=2000)).items()
    }
    texts = {n: t.replace("u", "v") if n.startswith("Bob") else t for n, t in texts.items()}
    prepared = prepare(texts)
    assert prepared.cleaning["folds"] and prepared.cleaning["passages"]
    for located, own in zip(prepared.located(range(9)), words(prepared), strict=True):
        quoted = [located.passage(n, n + 1) for n in range(len(located.starts))]
        assert [word.replace("¬\n", "").replace("v", "u") for word in quoted] == own


@settings(max_examples=300)
@given(
    st.lists(st.sampled_from([*"vaъ -\n¬>',É", "l'", "end of it", "wrote:", "-- \n"])).map("".join),
    st.booleans(),
)
def test_every_counted_word_has_a_place(content, punctuation):
    tokenizer = Tokenizer(punctuation=punctuation)
    cleaning = {
        "drop_matter": True,
        "passages": [{"words": "end of it", "edge": "end", "shown": ""}],
        "folds": [{"old": "v", "new": "u", "final": False}, {"old": "ъ", "new": "", "final": True}],
        "twins": {"a": "aa"},
    }
    (counted,) = clean([content], tokenizer, cleaning).contents
    starts, _ = word_spans(content, tokenizer, cleaning)
    assert len(starts) == len(tokens(counted, punctuation=punctuation))


@settings(max_examples=100)
@given(st.lists(st.text("abé", min_size=2, max_size=5), unique=True, min_size=1))
def test_twins_are_the_words_one_edit_apart(words):
    def is_one_edit(short, long):
        if len(short) == len(long):
            return sum(a != b for a, b in zip(short, long, strict=True)) == 1
        return any(long[:n] + long[n + 1 :] == short for n in range(len(long)))

    twins = twins_between(words)
    found = {
        frozenset((words[word], words[other]))
        for word, other, edit in zip(twins.words, twins.others, twins.edits, strict=True)
        if len("".join(twins.distinct_edits[edit])) < 3
    }
    assert found == {frozenset((a, b)) for a in words for b in words if is_one_edit(a, b)}


def test_cached_tokens_are_the_same(monkeypatch):
    monkeypatch.setattr(reading, "CACHED_BYTES", 0)
    texts = punctuated(invented()) | {"Ann_9": "> only a quotation"}
    first = prepare(texts, features="words+chars:2:lines")
    monkeypatch.setattr(reading, "read_stream", None)
    again = prepare(texts, features="words+chars:2:lines")
    assert words(again) == words(first) and again.findings == first.findings
    assert again.ranking.space.tokens == first.ranking.space.tokens
    with pytest.raises(TypeError):  # Another text is not served from the cache.
        prepare(texts | {"Ann_9": "new"}, features="words+chars:2:lines")
    (stream,) = first.session.gather(*first.tokenised.streams)
    assert np.array_equal(
        unpacked(packed(stream)).layers["marked"].places, stream.layers["marked"].places
    )
    assert json.loads(json.dumps(first.cleaning)) == first.cleaning


def test_a_stanza_is_heard_and_not_seen():
    poem = (
        "Буря мглою небо кроет,\nВихри снежные крутя;\nТо, как зверь, она завоет,\n"
        "То заплачет, как дитя,\n\nТо по кровле обветшалой\nВдруг соломой зашумит,\n"
        "То, как путник запоздалый,\nК нам в окошко застучит.\n\nНаша ветхая лачужка\n"
        "И печальна и темна.\nЧто же ты, моя старушка,\nПриумолкла у окна?"
    )
    assert rhymed_stanza(poem) == rhymed_stanza(poem.replace("\n\n", "\n")) == "quatrain"
    assert rhymed_stanza("a cat\na hat\n\nthe sun\nis fun") == "couplet"
    assert rhymed_stanza("a cat\na dog\n\nthe sun\nis hot") == "free"
