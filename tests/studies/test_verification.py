import json
import re

import numpy as np
import pandas as pd
import pytest

import stylodist
from stylodist import StylodistError
from stylodist.cli.main import main
from stylodist.counting.places import Located, word_spans
from stylodist.counting.tokenizers import Tokenizer
from stylodist.studies.verify import measuring
from stylodist.studies.verify.case import passage_pairs
from stylodist.studies.verify.verdict import strength_of
from tests.conftest import needs
from tests.corpora import WORDS, invented, pairs_of, punctuated, snippets, write

QUICK = {"methods": "fusion", "quiet": True}


@pytest.fixture(scope="module")
def train():
    return pairs_of(40)


def test_short_passages_of_novels(data):
    path = data("verification") / "pairs/samework_train.csv"
    scores = stylodist.verify(path, methods="combined", quiet=True).scores.set_index("method")
    assert scores.macro_f1["fusion"] >= 0.63 and abs(scores.macro_f1["combined"] - 0.5) < 0.05


@pytest.mark.parametrize("name", ["du_essays", "en_novels"])
def test_pan_2014(data, name):
    result = stylodist.verify(data("verification") / "pan14" / name, **QUICK)
    assert result.scores.cllr[0] < 0.5
    assert ("optimistic" in set(result.findings.kind)) == (name == "en_novels")


def test_every_layout_gives_the_same_answers(train, tmp_path):
    test = pairs_of(6, seed=1)
    for name, pairs in (("train", train), ("test", test)):
        snippets(pairs).to_csv(tmp_path / f"{name}.csv", index=False, sep=";", encoding="utf-16")
        for row in pairs.itertuples():
            write(tmp_path / f"{name}14" / row.ID, {"known01": row.text1, "unknown": row.text2})
        (tmp_path / f"{name}20").mkdir()
        lines = (json.dumps({"id": r.ID, "pair": [r.text1, r.text2]}) for r in pairs.itertuples())
        (tmp_path / f"{name}20/pairs.jsonl").write_text("\n".join(lines))
    write(
        tmp_path / "train14",
        {"truth": "\r\n".join(f"{r.ID} {'NY'[r.LABEL]}" for r in train.itertuples())},
    )
    truth = (json.dumps({"id": r.ID, "same": bool(r.LABEL)}) for r in train.itertuples())
    (tmp_path / "train20/truth.jsonl").write_text("\n".join(truth))
    expected = stylodist.verify(train, predict=test, **QUICK)
    assert list(expected.predictions.LABEL) == list(test.LABEL) and expected.test_scores.auc[0] == 1
    assert list(expected.predictions) == ["ID", "LABEL", "score", "log10_lr"]
    found = {
        end: stylodist.verify(tmp_path / f"train{end}", predict=tmp_path / f"test{end}", **QUICK)
        for end in (".csv", "14", "20")
    }
    for end in (".csv", "20"):
        pd.testing.assert_frame_equal(found[end].predictions, expected.predictions)
    answers = dict(
        line.split() for line in found["14"].files["answers.txt"]().decode().splitlines()
    )
    assert [int(float(answers[name]) > 0.5) for name in test.ID] == list(test.LABEL)
    first = json.loads(found["20"].files["answers.jsonl"]().splitlines()[0])
    assert first == {
        "id": "P0",
        "value": pytest.approx(1 / (1 + 10 ** -expected.predictions.log10_lr[0]), abs=1e-6),
    }
    alone = stylodist.verify(train, predict=test[:1], **QUICK).predictions
    assert alone.log10_lr[0] == pytest.approx(expected.predictions.log10_lr[0], abs=1e-3)


def test_without_a_signal_the_ratios_stay_near_one(tmp_path):
    result = stylodist.verify(
        pairs_of(60, difference=0), repeats=2, out=tmp_path / "out", quiet=True
    )
    assert (
        result.scores.cllr.between(0.93, 1.1).all()
        and result.held_out.log10_lr.abs().median() < 0.15
    )
    assert "little or no use" in str(stylodist.load(tmp_path / "out")) and len(result.splits) == 70


def test_repeated_texts_and_authors_stay_on_one_side(train):
    linked = train.assign(author1=train.ID, author2=train.ID)
    linked.loc[5, "text2"], linked.loc[9, "author2"] = linked.text1[0], "P2"
    linked.loc[7, "text1"] += " " + linked.text2[3]
    result = stylodist.verify(linked, folds=20, **QUICK)
    folds = result.held_out.fold
    assert [folds[5], folds[9], folds[7]] == [
        folds[0],
        folds[2],
        folds[3],
    ] and result.findings.empty
    tied = stylodist.verify(train.assign(author1="one"), **QUICK)
    assert "optimistic" in tied.report.lead[0]


@pytest.mark.parametrize(
    ("column", "value", "message"),
    [
        ("TEXT", "one span", r"row 3 .*ID P2.* has no \[SNIPPET\]"),
        ("TEXT", "a [SNIPPET] b [SNIPPET] c", r"row 3 .* has 2 \[SNIPPET\]"),
        ("TEXT", "a [SNIPPET] ", "row 3 .* second text is empty"),
        ("TEXT", "1 2 [SNIPPET] b", "row 3 .* first text has no words"),
        ("LABEL", "2", "row 3 .* label '2'"),
        ("LABEL", "", "row 3 .* no label"),
        ("ID", "P1", "row 3 .* repeats"),
    ],
)
def test_a_bad_row_is_named(train, column, value, message):
    table = snippets(train).astype("str")
    table.loc[2, column] = value
    with pytest.raises(StylodistError, match=message):
        stylodist.verify(table, **QUICK)


def test_a_single_class_and_a_half_given_case(train, capsys):
    with pytest.raises(StylodistError, match=r"row 1 .* single class"):
        stylodist.verify(train.assign(LABEL=1))
    assert main(["verify", "--known", "."]) == 2 and "--reference" in capsys.readouterr().err


@pytest.fixture(scope="module")
def library():
    return punctuated(invented("ABCDEFGHIJKL", 3, 1200, difference=0.7))


@pytest.mark.parametrize(
    ("other", "answer"), [("A_1", "same author"), ("B_1", "different authors")]
)
def test_one_case(library, other, answer, tmp_path):
    questioned = {"q": "<b>" + library[other]}
    result = stylodist.verify(
        known={"k": library["A_0"]},
        questioned=questioned,
        reference=library,
        out=tmp_path / "o",
        **QUICK,
    )
    (verdict,) = result.verdict.itertuples()
    assert verdict.answer == answer and abs(verdict.log10_lr) < np.log10(verdict.bound) < 1.6
    assert (
        "A_0, A_1, A_2" in result.findings.message[result.findings.kind == "reference-copy"].item()
    )
    assert (
        len(result.evidence) == verdict.questioned_words
        and result.evidence.evidence.abs().min() > 0
    )
    assert (result.evidence.evidence.sum() > 0) == (answer == "same author")
    assert verdict.low < verdict.log10_lr < verdict.high and not verdict.matched
    assert re.match(
        rf"The style gives {verdict.strength} support for (the )?{answer}\..*\(95% interval",
        result.report.headline,
    )
    assert "<b>" not in (result.folder / "report.html").read_text()


def test_a_case_in_a_script_without_spaces(library):
    """Its phrases are counted, whether it is one line or many."""
    signs = {word: chr(0x4E00 + number) for number, word in enumerate(WORDS)}
    ends = {",": "，", ".": "。"}
    texts = {
        name: "".join(signs[word.strip(",.")] + ends.get(word[-1], "") for word in text.split())
        for name, text in library.items()
    }
    verdicts = [
        stylodist.verify(
            known={"k": texts["A_0"]}, questioned={"q": given}, reference=texts, **QUICK
        ).verdict
        for given in (texts["A_1"][:400], texts["A_1"][:400].replace("。", "。\n"))
    ]
    pd.testing.assert_frame_equal(*verdicts)
    assert verdicts[0].questioned_words[0] == len(re.findall(r"\w+", texts["A_1"][:400]))
    assert verdicts[0].log10_lr[0] > 0


def test_a_case_abstains(library):
    copied = stylodist.verify(
        known={"k": library["A_0"]},
        questioned={"q": library["A_0"][:2000]},
        reference=library,
        **QUICK,
    )
    assert copied.verdict.answer[0] == "inconclusive" and "share text" in copied.report.headline
    alike = punctuated(invented("ABCDEFG", 3, 600, difference=0))
    unsure = stylodist.verify(
        known={"k": alike["A_0"]}, questioned={"q": alike["A_1"]}, reference=alike, **QUICK
    )
    assert unsure.verdict.answer[0] == "inconclusive" and pd.isna(unsure.predictions.LABEL[0])


def test_tags_and_embeddings_are_further_features(train, udpipe, embedder):
    needs("sentence_transformers")
    job = {"methods": "stylometric", "workers": 1, "quiet": True}
    runs = [
        stylodist.verify(train[:16], **job, **more)
        for more in ({}, {"model": udpipe}, {"embeddings": embedder})
    ]
    assert all(run.scores.auc[0] > 0.8 for run in runs)
    assert len({tuple(run.held_out.score) for run in runs}) == 3


def test_two_texts_in_another_language_are_not_called_alike(library):
    known, questioned = (
        {"x": library[name].translate(str.maketrans("aeiou", "αειου"))} for name in ("A_0", "B_0")
    )
    others = {name: text for name, text in library.items() if name[0] not in "AB"}
    result = stylodist.verify(known=known, questioned=questioned, reference=others, **QUICK)
    assert result.verdict.log10_lr[0] == 0 and "foreign" in set(result.findings.kind)
    assert "no evidence" in result.report.headline


def as_talk(text):
    """The same words in another register: short, quoted questions."""
    words = text.split()
    turns = (" ".join(words[start : start + 4]) for start in range(0, len(words), 4))
    return " ".join(f'"{turn.capitalize()}?"' for turn in turns)


@pytest.mark.parametrize(
    ("talk", "questioned", "unlike"),
    [("k", "A_1", "known"), ("q", "A_1", "questioned"), ("kq", "B_1", "both")],
)
def test_a_text_of_another_kind_gets_no_ratio(library, talk, questioned, unlike):
    texts = {"k": library["A_0"][:1000], "q": library[questioned][:1000]}
    texts |= {side: as_talk(texts[side]) for side in talk}
    others = {name: text for name, text in library.items() if name[0] not in "AB"}
    result = stylodist.verify(
        known={"k": texts["k"]}, questioned={"q": texts["q"]}, reference=others, **QUICK
    )
    (verdict,) = result.verdict.itertuples()
    assert (verdict.answer, verdict.reason, verdict.unlike) == ("inconclusive", "kind", unlike)
    assert verdict.log10_lr == 0 and (result.passages.log10_lr == 0).all()
    assert re.match(r"Inconclusive: .* in kind from the reference", result.report.headline)
    assert "high in" in result.report.lead[0]


def test_a_reference_of_both_kinds_calibrates_across_them(library):
    others = {
        name: as_talk(text) if name.endswith("2") else text
        for name, text in library.items()
        if name[0] != "C"
    }
    result = stylodist.verify(
        known={"k": library["C_0"][:1500]},
        questioned={"q": as_talk(library["C_1"][:1500])},
        reference=others,
        **QUICK,
    )
    assert result.verdict.matched[0] and result.verdict.answer[0] == "same author"


def test_passages_cover_both_texts_whole():
    texts = [" ".join(WORDS[:size]) for size in (801, 130)]
    sides = [Located(text, *word_spans(text, Tokenizer())) for text in texts]
    pairs = passage_pairs(sides, (40, 20))
    assert {word for pair in pairs for word in pair.known.split()} == set(WORDS[:801])
    assert {word for pair in pairs for word in pair.questioned.split()} == set(WORDS[:130])
    assert {(len(pair.known.split()), len(pair.questioned.split())) for pair in pairs} == {(40, 20)}


def test_the_verbal_scale():
    ratios = np.array([4, 1 / 4, 9.9, 10.1, 1 / 99, 101])
    expected = ["weak"] * 3 + ["moderate"] * 2 + ["moderately strong"]
    assert [strength_of(ratio) for ratio in np.log(ratios)] == expected


def test_brier_is_the_mean_squared_error(train):
    result = stylodist.verify(train, **QUICK)
    errors = 1 / (1 + 10**-result.held_out.log10_lr) - result.held_out.same
    assert result.scores.brier[0] == pytest.approx((errors**2).mean())
    assert result.scores.pan_brier[0] == pytest.approx(1 - result.scores.brier[0], abs=0.01)


def test_authorial_typography_counts_spacing():
    pairs = pairs_of(40, difference=0)
    habits = [" ", "  ", " \t", "   "]

    def spaced_by(texts, authors):
        return [
            text.replace(" ", habits[author % 4])
            for text, author in zip(texts, authors, strict=True)
        ]

    first = pairs.index // 2
    pairs["text1"] = spaced_by(pairs.text1, first)
    pairs["text2"] = spaced_by(pairs.text2, first + 1 - pairs.LABEL)
    plain = stylodist.verify(pairs, **QUICK).scores.auc[0]
    authorial = stylodist.verify(pairs, typography="authorial", **QUICK).scores.auc[0]
    assert plain < 0.75 and authorial > 0.9


def test_the_features_and_the_tokenizer_are_honoured(train):
    """The authors differ in their words, and in nothing that the marks alone can show."""
    job = {"method": "impostors", "methods": "impostors", "quiet": True}
    marks = train.replace({"text1": {"[.,]": ""}, "text2": {"[.,]": ""}}, regex=True)
    assert stylodist.verify(marks, features="words", **job).scores.auc[0] > 0.9
    assert stylodist.verify(marks, features="shape:1-2", **job).scores.auc[0] < 0.7
    hyphenated = train.replace({"text1": {"a ": "a-"}, "text2": {"a ": "a-"}}, regex=True)
    words = [
        stylodist.verify(hyphenated, tokenizer=name, **job).about.words[0]
        for name in ("letters", "whitespace")
    ]
    assert words[1] < 0.8 * words[0]


def test_a_disclaimer_on_every_text_changes_nothing(train):
    notice = (
        "\nThis message is private, and if it has reached you by mistake you must delete it now."
    )
    signed = train.assign(text1=train.text1 + notice, text2=train.text2 + notice)
    result = stylodist.verify(signed, **QUICK)
    expected = stylodist.verify(train, **QUICK)
    assert "boilerplate" in set(result.findings.kind)
    assert list(result.held_out.log10_lr) == pytest.approx(expected.held_out.log10_lr, abs=0.1)


def test_no_task_is_given_all_the_texts(train, monkeypatch):
    monkeypatch.setattr(measuring, "POOL", 10)
    monkeypatch.setattr(measuring, "PAIRS_IN_A_TASK", 4)
    sizes = []
    measure = measuring.measure

    def watched(documents, *rest):
        sizes.append(len(documents.items))
        return measure(documents, *rest)

    monkeypatch.setattr(measuring, "measure", watched)
    assert stylodist.verify(train, **QUICK).scores.auc[0] > 0.9
    assert len(sizes) == 10 and max(sizes) == 2 * (10 + 4)


@pytest.mark.parametrize("option", [{"tokenizer": "whitespace"}, {"typography": "authorial"}])
def test_a_case_under_other_options(library, option):
    questioned = library["C_1"][:1000]
    result = stylodist.verify(
        known={"k": library["C_0"][:1000]},
        questioned={"q": questioned},
        reference={name: text for name, text in library.items() if name[0] != "C"},
        **option,
        **QUICK,
    )
    assert result.verdict.log10_lr[0] > 0 and list(result.evidence.word) == questioned.split()
