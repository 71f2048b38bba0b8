import json
import re

import numpy as np
import pytest

import stylodist
from stylodist.counting.tokenizers import Tokenizer
from tests.audit.preparing import changed, excerpts, kinds, prepare, words
from tests.counting.test_scripts import words_of

RULES = {
    "u for v": lambda text: text.replace("v", "u").replace("V", "U"),
    "y for i": lambda text: re.sub("(?<=[a-z])i(?=[a-z])", "y", text),
    "a letter of its own": lambda text: text.replace("th", "þ").replace("Th", "Þ"),
}


@pytest.fixture(scope="module")
def plays(data):
    return excerpts(data("collaborations") / "kinsmen" / "known", 50_000)


def unlike(first, second):
    """The share of words that two readings of a text spell differently."""
    return np.mean([a != b for a, b in zip(first, second, strict=True)])


def test_misread_latin(data):
    folder = data("misread") / "spelling-latin-uv" / "corpus"
    found = words_of(folder)
    assert found["Gaius_two"] == "noua uia uel uetus iam patet"
    assert found["Titus_one"] == "iam eius est"
    (message,) = stylodist.inspect(folder).findings.query("kind == 'spelling'").message
    assert "u and v (uel/vel" in message and "i and j" in message
    for options in ({"spelling": "keep"}, {"preset": "stylo"}, {"tokenizer": "whitespace"}):
        assert words_of(folder, **options)["Titus_one"] == "jam ejus est"


@pytest.mark.parametrize("rule", RULES)
def test_one_rule_is_folded(plays, rule):
    twins = plays | {"Massinger_1": plays["Fletcher_000"], "Massinger_2": plays["Fletcher_001"]}
    prepared = prepare(changed(twins, "Massinger", RULES[rule]))
    counted = dict(zip(sorted(twins), words(prepared), strict=True))
    assert unlike(counted["Massinger_1"], counted["Fletcher_000"]) < 0.002
    assert kinds(prepared) == ["spelling"] and prepared.editions is None
    assert "Massinger (2 of 2 texts)" in prepared.cleaning_findings[0].message


@pytest.mark.parametrize("rule", RULES)
def test_a_disputed_text_alone_is_respelt(plays, rule):
    *known, (_, text) = plays.items()
    known = prepare(dict(known))
    asked = prepare({"plain": text, "respelt": RULES[rule](text)}, like=known)
    plain, respelt = words(asked)
    assert unlike(plain, respelt) < 0.005 and asked.editions is None
    assert [detail.subject for detail in asked.cleaning_findings[0].details] == ["respelt"]
    saved = json.loads(json.dumps(known.cleaning))
    assert words(prepare({"respelt": RULES[rule](text)}, cleaning=saved)) == [respelt]


def test_a_heros_name_is_no_rule(data):
    novels = {path.stem: path.read_text("utf-8") for path in data("english").rglob("*.txt")}
    known = prepare({name: novels[name] for name in ("barclay_ladies", "eliot_adam", "hardy_jude")})
    assert kinds(prepare({"the Boy": novels["barclay_postern"]}, like=known)) == []


def test_french_and_russian_before_their_reforms(data):
    french = excerpts(data("genres") / "french-plays", 30_000, step=5)
    half = dict(list(french.items())[:8])
    older = {n: re.sub(r"ai(?=(t|s|ent|ble|tre)\b)", "oi", text) for n, text in half.items()}
    assert prepare(french | older).cleaning["twins"]["avoit"] == "avait"
    poems = excerpts(data("verse") / "poems.jsonl")
    hard = changed(poems, "Baratynsky", lambda t: re.sub(r"(?<=[бвгдзклмнпрстх])\b", "ъ", t))
    assert unlike(*(np.concatenate(words(prepare(texts))) for texts in (hard, poems))) < 1e-4


def test_tense_is_no_spelling(data):
    novels = excerpts(data("english"), 60_000, step=6)
    first = sorted(novels)[:4]
    present = {name: re.sub(r"(?<=[a-z]{2}e)d\b(?! [a-c])", "s", novels[name]) for name in first}
    assert kinds(prepare(novels | present)) == []


def test_henry_viii_is_from_two_editions(data):
    folder = data("collaborations") / "henry8"
    result = stylodist.inspect(folder / "known")
    editions = result.editions.groupby("author").edition.agg(set)
    assert editions["Fletcher"] == editions["Massinger"] != editions["Shakespeare"]
    assert set(result.editions.edition) == {1, 2} and len(editions["Fletcher"]) == 1
    assert result.findings.kind[0] == "editions" and "thinke" in result.findings.message[0]
    spellings = result.details.set_index("subject").query("kind == 'spelling'").detail
    assert spellings["Massinger_the-picture"].startswith("spells haue, vpon")
    known = prepare(folder / "known")
    asked = prepare(excerpts(folder / "disputed") | {"short": "My lord."}, like=known)
    assert list(asked.editions.sides) == [known.editions.sides[-1], -1]


def test_a_disputed_text_alone_may_be_from_another_edition(data):
    plays = excerpts(data("collaborations") / "henry8" / "known")
    modern = {name: text for name, text in plays.items() if name.startswith("Shakespeare")}
    asked = {name: plays[name] for name in ("Fletcher_001", "Massinger_013", "Shakespeare_020")}
    known = prepare({name: text for name, text in modern.items() if name not in asked})
    assert known.editions is None
    assert list(prepare(asked, like=known).editions.sides) == [1, 1, 0]


@pytest.mark.parametrize(
    "name", ["english", "russian", "collaborations/kinsmen/known", "verse/poems.jsonl"]
)
def test_nothing_false_is_folded_or_dropped(data, name):
    archive, _, inside = name.partition("/")
    prepared = prepare(data(archive) / inside)
    assert prepared.tokenised.cleaning == {"drop_matter": True}
    assert set(kinds(prepared)) <= {"broken-words"}


def test_fan_fiction_keeps_its_authors_habits(data):
    for problem in sorted((data("fan-fiction") / "pan18").glob("*-*"))[1::2]:
        known = prepare(problem / "known")
        assert kinds(known) == kinds(prepare(problem / "disputed", like=known)) == []


def test_printed_typography_shows_the_edition(plays):
    respelt = changed(plays, "Fletcher", RULES["u for v"])
    assert kinds(prepare(respelt, tokenizer=Tokenizer(printed=True))) == []
