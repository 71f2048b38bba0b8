"""Editions and boilerplate change no verdict and no score."""

import pytest

import stylodist
from tests.audit.preparing import changed, excerpts
from tests.audit.test_boilerplate import NOTICE
from tests.audit.test_spelling import RULES

PERSIAN = str.maketrans("abcdefghijklmnopqrstuvwxyz", "ابچدیفگهیجکلمنوپقرستعژشخغز")
AUTHORS = ("AaronPressman", "AlanCrosby", "BradDorfman", "EricAuchard")


@pytest.fixture(scope="module")
def news(data):
    texts = excerpts(data("reuters") / "train.csv", 1500, step=4)
    return {name: text for name, text in texts.items() if name.startswith(AUTHORS)}


def answers(texts, disputed_change=str):
    """`attribute`'s verdicts on each author's last text, and `classify`'s best accuracy."""
    disputed = {max(name for name in texts if name.startswith(author)) for author in AUTHORS}
    known = {name: text for name, text in texts.items() if name not in disputed}
    asked = {name: disputed_change(texts[name]) for name in disputed}
    verdicts = stylodist.attribute(known, disputed=asked, workers=1).verdicts
    scores = stylodist.classify(known, workers=1).scores
    return verdicts[["verdict", "nearest"]].to_numpy().tolist(), scores.accuracy.max()


@pytest.fixture(scope="module")
def plain(news):
    return answers(news)


def assert_alike(found, expected):
    assert found[0] == expected[0]
    assert found[1] == pytest.approx(expected[1], abs=0.02)


def test_u_for_v(news, plain):
    assert_alike(answers(changed(news, AUTHORS[0], RULES["u for v"]), RULES["u for v"]), plain)


def test_arabic_for_persian_letters(news):
    def arabic(text):
        return text.replace("ی", "ي").replace("ک", "ك")

    persian = {name: text.lower().translate(PERSIAN) for name, text in news.items()}
    assert_alike(answers(changed(persian, AUTHORS[0], arabic), arabic), answers(persian))


def test_a_disclaimer_and_sign_offs(news, plain):
    signed = {
        name: f"{text}\n\n{name.partition('_')[0]} wishes you all a very good day from the desk"
        f"\n\n{NOTICE}"
        for name, text in news.items()
    }
    assert_alike(answers(signed), plain)
