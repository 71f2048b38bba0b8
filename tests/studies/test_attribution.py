import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.model_selection import cross_val_score

import stylodist
from stylodist import DamagedResultError, StylodistError
from stylodist.cli.main import main
from tests.corpora import invented, write

QUICK = {"measures": "cosine-delta", "mfw": 50, "quiet": True}
AUTHORS = ("Ann", "Bob", "Cy", "Di", "Ed", "Flo", "Gus")
FORMATS = Path(__file__).parents[1] / "api"


@pytest.fixture(scope="module")
def texts():
    return invented(AUTHORS, 5, 2000, difference=0.5)


def split(texts, *asked):
    disputed = {name: text for name, text in texts.items() if name.startswith(asked)}
    return {name: text for name, text in texts.items() if name not in disputed}, disputed


def table_of(texts, **columns):
    authors = [name.split("_")[0] for name in texts]
    return pd.DataFrame({"id": list(texts), "author": authors, "text": texts.values(), **columns})


def test_the_federalist(data):
    papers = data("federalist")
    result = stylodist.attribute(papers / "known", papers / "disputed", **QUICK)
    assert list(result.verdicts.author) == ["Madison"] * 12
    words = result.evidence[result.evidence.family == "words"]
    upon = words[(words.feature == "upon") & (words.runner_up == "Hamilton")]
    assert (upon.in_runner_up > 5 * upon.in_nearest).any()  # Mosteller and Wallace's word.
    for row in words[(words.in_text > 0) & words.feature.str.isalpha()].itertuples():
        assert f"⟦{row.feature}⟧" in row.passage.lower()
    alone = stylodist.attribute(papers / "known", papers / "disputed/Disputed_57.txt", **QUICK)
    pd.testing.assert_series_equal(
        alone.verdicts.iloc[0].drop("case"), result.verdicts.iloc[8].drop("case"), check_names=False
    )


def test_greek_with_ready_tokens(data):
    greek = data("greek")
    asked = {"x": next(greek.glob("Plato*")).read_text("utf-8")[::-1]}
    result = stylodist.attribute(greek, asked, length=1250, tokenizer="whitespace", **QUICK)
    assert result.accuracy.tpr.item() > 0.93
    assert result.verdicts.verdict.item() == "not-judged"


def test_mixed_editions_forbid_a_name(data):
    folder = data("collaborations") / "henry8"
    scenes = pd.read_csv(folder / "truth/HenryVIII.csv").query(
        "author == 'Fletcher' and words > 700"
    )
    asked = dict(zip(scenes.part, scenes.text, strict=True))
    result = stylodist.attribute(folder / "known", asked, length=625, features="words", **QUICK)
    assert set(result.verdicts.verdict) == {"undecided"}
    assert result.verdicts.probability.max() < 0.5
    assert "editions" in str(result).split("Text")[0]


def test_a_play_by_two_candidates_is_mixed(data):
    folder = data("collaborations") / "kinsmen"
    result = stylodist.attribute(folder / "known", folder / "disputed", **QUICK)
    assert result.verdicts.verdict.item() == "mixed"
    assert "stylodist segment disputed/TwoNobleKinsmen.txt --candidates known" in str(result)


def test_an_outsider_gets_no_name(texts, tmp_path):
    known, disputed = split(texts, "Gus", "Ann_0", "Bob_0")
    result = stylodist.attribute(known, disputed, out=tmp_path / "out", **QUICK)
    verdicts = result.verdicts
    assert list(verdicts.author) == ["Ann", "Bob", *[""] * 5]
    assert set(verdicts.verdict[2:]) <= {"none", "undecided"}
    assert list(verdicts)[:4] == ["text", "author", "probability", "expected_error"]
    assert verdicts.probability.notna().all()
    assert (verdicts.nearest != "").all()
    assert (verdicts.probability + verdicts.expected_error)[:2].tolist() == pytest.approx([1, 1])
    loaded = stylodist.load(tmp_path / "out")
    assert str(loaded) == str(result)
    assert list(loaded.validation.method.unique()) == ["model", "cosine-delta"]


@pytest.mark.parametrize("count", [2, 3])
def test_few_candidates_do_not_name_outsiders(texts, count):
    known, disputed = split(texts, *AUTHORS[count:], "Ann_0")
    verdicts = stylodist.attribute(known, disputed, length=625, **QUICK).verdicts
    assert verdicts.author[0] == "Ann"
    assert (verdicts.verdict[1:] == "named").mean() <= 0.25
    closed = stylodist.attribute(known, disputed, length=625, outsider_prior=0, **QUICK).verdicts
    assert (closed.outsider_probability[closed.verdict != "mixed"] == 0).all()


def test_a_reference_gives_one_suspect_a_likelihood_ratio(texts):
    rest, disputed = split(texts, "Gus_0", "Ann_0")
    reference, known = split(split(rest, "Gus")[0], "Ann")
    reference["Ann_again"] = known["Ann_1"]
    result = stylodist.attribute(known, disputed, reference=reference, **QUICK)
    assert list(result.verdicts.author) == ["Ann", ""]
    ratios = result.candidates.set_index("text").log10_lr
    assert ratios["Ann_0"] > 1 > -0.5 > ratios["Gus_0"]
    assert set(result.candidates.author) == set(result.rolling.author) == {"Ann"}
    assert "Ann_again" in "".join(result.findings.message)
    with pytest.raises(StylodistError, match="one author"):
        stylodist.attribute(known, disputed, **QUICK)


def test_a_reference_of_another_kind_names_nobody(texts):
    rest, disputed = split(texts, "Gus_0")
    reference, known = split(split(rest, "Gus")[0], "Ann")

    def as_chat(text):
        words = text.split()
        return " ".join(word if n % 9 else f"{word} lol ok" for n, word in enumerate(words))

    known, disputed = ({k: as_chat(v) for k, v in side.items()} for side in (known, disputed))
    verdicts = stylodist.attribute(known, disputed, reference=reference, **QUICK).verdicts
    assert verdicts.verdict.item() == "undecided"
    assert "reference is of another kind" in verdicts.reason.item()


@pytest.mark.parametrize("method", ["burrows", "logistic"])
def test_any_model_or_measure_can_decide(texts, method):
    known, disputed = split(texts, "Ann_0")
    settings = QUICK | {"mfw": "20,200", "length": 625, "features": "words"}
    result = stylodist.attribute(known, disputed, method=method, **settings)
    assert result.verdicts[["author", "method"]].iloc[0].tolist() == ["Ann", method]
    assert result.validation.method[result.validation.chosen].item() == method
    assert result.verdicts.mfw.fillna(200).item() == 200
    assert result.evidence.passage.str.contains("⟦").any()
    with pytest.raises(StylodistError, match="Did you mean 'burrows'"):
        stylodist.attribute(known, disputed, method="burows")


def test_a_held_out_topic_cannot_pass_for_an_author():
    """Nobody has a style, and each author has a favourite topic."""
    topics = invented(AUTHORS[:4], 8, 700, difference=0.6)
    names = [f"{AUTHORS[(n // 8 + (n % 8 > 5)) % 4]}_{n}" for n in range(32)]
    table = table_of(dict(zip(names, topics.values(), strict=True)), topic=np.arange(32) // 8)
    settings = QUICK | {"length": 312, "features": "words", "outsider_prior": 0}
    known = table[1:]
    plain = stylodist.attribute(known, table[:1], **settings)
    held = stylodist.attribute(known, table[:1], hold_out="topic", **settings)
    assert plain.accuracy.tpr.item() > 0.5 > 0.3 > held.accuracy.tpr.item()
    assert held.verdicts.verdict.item() == "undecided"


def test_without_a_signal_there_is_no_name():
    known, disputed = split(invented(AUTHORS[:4], 5, 700, difference=0, seed=3), "Ann_0")
    result = stylodist.attribute(known, disputed, length=156, **QUICK)
    (accuracy,) = result.accuracy.itertuples()
    (verdict,) = result.verdicts.itertuples()
    assert accuracy.low < 0.25 < accuracy.high
    assert verdict.probability < 0.5
    assert result.report.headline.startswith("Undecided: Ann_0 leans to")


def test_a_copy_among_the_known_works_is_left_out_for_that_text_alone(texts):
    known, disputed = split(texts, "Ann_0", "Cy_0")
    known["Bob_stolen"] = disputed["Ann_0"]
    result = stylodist.attribute(known, disputed, **QUICK)
    assert "Bob_stolen" in result.findings.message[result.findings.kind == "disputed-copy"].item()
    assert result.verdicts.author[0] == "Ann"
    alone = stylodist.attribute(known, {"Cy_0": disputed["Cy_0"]}, **QUICK).verdicts
    assert result.verdicts.probability[1] == alone.probability[0]


def test_two_hands_are_mixed(texts):
    known, parts = split(texts, "Ann_0", "Bob_0")
    both = {"joint": " ".join(parts.values())}
    result = stylodist.attribute(known, both, length=312, **QUICK)
    rows = result.fragments
    seam = len(parts["Ann_0"].split())
    assert set(rows.author[rows.stop <= seam]) == {"Ann"}
    assert set(rows.author[rows.start >= seam]) == {"Bob"}
    assert rows.stop.max() == len(both["joint"].split())
    assert result.verdicts[["verdict", "author"]].iloc[0].tolist() == ["mixed", ""]
    shares = result.candidates.set_index("author").probability
    assert shares["Ann"] == pytest.approx(seam / rows.stop.max(), abs=0.05)


def test_an_author_with_too_little_text_gets_no_probability(texts):
    known, disputed = split(texts, "Ann_0")
    known["Zoe_note"] = " ".join(texts["Gus_0"].split()[::-40])
    result = stylodist.attribute(known, disputed, length=625, **QUICK)
    assert "Zoe" not in {*result.rolling.author, *result.candidates.author}
    total = result.candidates.probability.sum() + result.verdicts.outsider_probability.item()
    assert total == pytest.approx(1)
    assert "not-a-candidate" in set(result.findings.kind)


def test_too_small_to_know(texts, tmp_path):
    known = {name: texts[name] for name in ("Ann_1", "Bob_1")}
    result = stylodist.attribute(known, {"x": texts["Ann_0"]}, out=tmp_path / "out", **QUICK)
    (verdict,) = result.verdicts.itertuples()
    assert (verdict.verdict, verdict.author, verdict.nearest) == ("undecided", "", "Ann")
    assert np.isnan(verdict.expected_error)
    assert {"too-small", "one-work"} <= set(result.findings.kind)
    assert "too few known works" in stylodist.load(tmp_path / "out").report.headline


def test_texts_that_cannot_be_judged(texts, tmp_path):
    known, disputed = split(texts, "Ann_0")
    disputed |= {"empty": "", "short": "bal bal", "foreign": "και ο λογος ην " * 200}
    result = stylodist.attribute(known, disputed, out=tmp_path / "out", **QUICK)
    assert list(result.verdicts.verdict) == ["named", *["not-judged"] * 3]
    assert "language" in result.verdicts.note[2]
    assert "has 2 words" in result.verdicts.note[3]
    assert "No verdict" in str(stylodist.attribute(known, {"x": disputed["foreign"]}, **QUICK))
    with pytest.raises(StylodistError, match="short: it has 2 words"):
        stylodist.attribute(known, {"short": "bal bal"}, **QUICK)


def test_typing_habits_count_only_where_the_authors_typed():
    texts = invented(AUTHORS[:3], 6, 600, difference=0)
    habits = {"Ann": "e  ", "Bob": "e\n", "Cy": "e "}
    typed = {name: text.replace("e ", habits[name[:-2]]) for name, text in texts.items()}
    known, disputed = split(typed, "Ann_0", "Bob_0")
    plain = stylodist.attribute(known, disputed, **QUICK)
    authorial = stylodist.attribute(known, disputed, typography="authorial", **QUICK)
    assert plain.accuracy.tpr.item() < 0.6
    assert authorial.accuracy.tpr.item() > 0.9
    assert list(authorial.verdicts.nearest) == ["Ann", "Bob"]


def test_the_command_with_the_disputed_folder_inside_the_corpus(texts, tmp_path, capsys):
    known, disputed = split(texts, "Ann_0")
    folder = write(tmp_path / "c", known | {"disputed/x": disputed["Ann_0"]})
    options = ["--features", "words+chars:2", "--weighting", "tfidf", "--out", tmp_path / "out"]
    arguments = ["attribute", folder, "--disputed", folder / "disputed", *options]
    assert main(list(map(str, arguments))) == 0
    assert "goes to Ann" in capsys.readouterr().out
    assert main(["attribute", str(folder)]) == 2
    assert "--disputed" in capsys.readouterr().err


def test_the_estimator(texts, tmp_path):
    known, disputed = split(texts, "Gus", "Ann_0")
    x = list(known.values())
    y = [name.split("_")[0] for name in known]
    clone(stylodist.Attributor(length=312)).fit(x, y).save(tmp_path / "model")
    loaded = stylodist.Attributor.load(tmp_path / "model")
    whole = stylodist.attribute(known, disputed, length=312, **QUICK).verdicts
    own = loaded.verdicts(disputed.values())
    pd.testing.assert_frame_equal(own, whole[own.columns], atol=1e-6)
    assert loaded.predict_proba(x[:2]).argmax(axis=1).tolist() == [0, 0]
    assert loaded.predict_proba(x[:2]).sum(axis=1) == pytest.approx([1, 1])
    (copy,) = loaded.verdicts([x[0][200:]]).itertuples()
    assert (copy.verdict, copy.nearest) == ("undecided", "Ann")
    assert "shares text" in copy.reason
    assert cross_val_score(stylodist.Attributor(features="words"), x, y, cv=2).min() > 0.9


@pytest.mark.parametrize("version", [1, 2])
def test_a_saved_attributor_keeps_its_probabilities(version, tmp_path):
    expected = {1: [0.04288, 0.83361, 0.05337, 0.03869, 0.03145], 2: [0.03473, 0.76113, 0.20415]}[
        version
    ]
    text = "bal dan kir mos " * 20 if version == 1 else invented("ABC", 4, 400)["B_3"]
    stylodist.Attributor.load(FORMATS / f"format-{version}/attributor.npz").save(tmp_path / "copy")
    attributor = stylodist.Attributor.load(tmp_path / "copy")
    assert attributor.predict_proba([text])[0] == pytest.approx(expected, abs=1e-3)
    assert attributor.predict([text])[0] == attributor.classes_[1]
    verdicts = attributor.verdicts([text, invented()["Ann_0"]])
    assert set(verdicts.verdict) <= {"named", "undecided", "not-judged", "none", "mixed"}


@pytest.mark.parametrize("version", [1, 2])
def test_a_damaged_attributor_is_named(version, tmp_path):
    original = FORMATS / f"format-{version}/attributor.npz"
    whole = original.read_bytes()
    damaged = [b"not one", b"", whole[: len(whole) // 2]]
    for place in range(200, len(whole) // 2, len(whole) // 20):
        damaged.append(whole[:place] + bytes(64) + whole[place + 64 :])
    with zipfile.ZipFile(original) as old, zipfile.ZipFile(tmp_path / "part", "w") as new:
        for name in old.namelist()[:3]:
            new.writestr(name, old.read(name))
    for data in [*damaged, (tmp_path / "part").read_bytes()]:
        (tmp_path / "model").write_bytes(data)
        with pytest.raises(DamagedResultError, match="model as an attributor"):
            stylodist.Attributor.load(tmp_path / "model")
