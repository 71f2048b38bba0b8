import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.model_selection import cross_val_score

import stylodist
from stylodist import StylodistError
from stylodist.cli.main import main
from tests.corpora import invented, write

QUICK = {"measures": "cosine-delta", "mfw": 50, "quiet": True}
AUTHORS = ("Ann", "Bob", "Cy", "Di", "Ed", "Flo", "Gus")


@pytest.fixture(scope="module")
def texts():
    return invented(AUTHORS, 5, 2000, difference=0.5)


def split(texts, *asked):
    disputed = {name: text for name, text in texts.items() if name.startswith(asked)}
    return {name: text for name, text in texts.items() if name not in disputed}, disputed


def test_the_federalist(data):
    papers = data("federalist")
    result = stylodist.attribute(papers / "known", papers / "disputed", quiet=True)
    assert list(result.verdicts.author) == ["Madison"] * 12
    assert "outsider" in set(result.findings.kind)
    words = result.evidence.set_index(["text", "feature"]).loc["Disputed_51"]
    assert (
        words.in_runner_up["upon"] > 5 * words.in_nearest["upon"]
    )  # Mosteller and Wallace's word.
    assert all(
        "⟦" in text for text in words.passage[(words.in_text > 0) & words.index.str.isalpha()]
    )
    alone = stylodist.attribute(papers / "known", papers / "disputed/Disputed_57.txt", quiet=True)
    pd.testing.assert_series_equal(
        alone.verdicts.iloc[0], result.verdicts.iloc[8], check_names=False
    )


def test_greek_by_the_model_or_the_best_measure(data):
    greek = data("greek")
    asked = {"x": next(greek.glob("Plato*")).read_text()[::-1]}
    table = stylodist.attribute(
        greek, asked, length=1250, tokenizer="whitespace", measures="soergel,burrows", quiet=True
    ).validation
    assert table.tpr[table.chosen].item() > max(
        table.tpr[table.method != "model"].max() - 0.03, 0.9
    )


def test_an_outsider_gets_no_name(texts, tmp_path):
    known, disputed = split(texts, "Gus", "Ann_0", "Bob_0")
    result = stylodist.attribute(known, disputed, out=tmp_path / "out", **QUICK)
    assert list(result.verdicts.author) == ["Ann", "Bob", *[""] * 5]
    assert list(result.verdicts)[:4] == ["text", "author", "probability", "expected_error"]
    assert (result.simulation.brier < result.simulation.constant_brier / 4).all()
    loaded = stylodist.load(tmp_path / "out")
    assert str(loaded) == str(result)
    assert list(loaded.validation.method) == ["model", "cosine-delta"]


def test_without_a_signal_the_choice_among_methods_does_not_flatter():
    known, disputed = split(invented(AUTHORS[:4], 5, 700, difference=0, seed=3), "Ann_0")
    result = stylodist.attribute(known, disputed, length=156, mfw="20:200:20", quiet=True)
    (accuracy,), (verdict,) = result.accuracy.itertuples(), result.verdicts.itertuples()
    assert accuracy.low < 0.25 < accuracy.high and accuracy.tpr < result.validation.tpr.max()
    assert verdict.probability < 0.5 < verdict.expected_error


def test_a_copy_among_the_known_works_is_left_out_for_that_text_alone(texts):
    known, disputed = split(texts, "Ann_0", "Cy_0")
    clean = stylodist.attribute(known, disputed, **QUICK).verdicts
    known["Bob_stolen"] = disputed["Ann_0"]
    result = stylodist.attribute(known, disputed, **QUICK)
    assert "Bob_stolen" in result.findings.message[result.findings.kind == "disputed-copy"].item()
    assert result.verdicts.probability[0] == pytest.approx(clean.probability[0], abs=1e-4)
    alone = stylodist.attribute(known, {"Cy_0": disputed["Cy_0"]}, **QUICK).verdicts
    assert result.verdicts.probability[1] == alone.probability[0]


def test_the_rolling_view_finds_a_second_hand(texts):
    known, parts = split(texts, "Ann_0", "Bob_0")
    both = {"joint": " ".join(parts.values())}
    rows = stylodist.attribute(known, both, length=312, **QUICK).fragments
    seam = len(parts["Ann_0"].split())
    assert set(rows.author[rows.stop <= seam]) == {"Ann"}
    assert set(rows.author[rows.start >= seam]) == {"Bob"}
    assert rows.stop.max() == len(both["joint"].split())


def test_too_small_to_know(texts, tmp_path):
    known = {name: texts[name] for name in ("Ann_1", "Bob_1")}
    result = stylodist.attribute(known, {"x": texts["Ann_0"]}, out=tmp_path / "out", **QUICK)
    assert result.verdicts.author[0] == "Ann" and np.isnan(result.verdicts.expected_error[0])
    assert {"too-small", "one-work"} <= set(result.findings.kind)
    assert "too small to know" in str(stylodist.load(tmp_path / "out"))


def test_texts_that_cannot_be_judged(texts, tmp_path):
    known, disputed = split(texts, "Ann_0")
    disputed |= {"empty": "", "short": "bal bal", "foreign": "και ο λογος ην " * 200}
    result = stylodist.attribute(known, disputed, out=tmp_path / "out", **QUICK)
    assert list(result.verdicts.author) == ["Ann", "", "", ""]
    assert "language" in result.verdicts.note[2] and "has 2 words" in result.verdicts.note[3]
    assert "No verdict" in str(stylodist.attribute(known, {"x": disputed["foreign"]}, **QUICK))
    with pytest.raises(StylodistError, match="short: it has 2 words"):
        stylodist.attribute(known, {"short": "bal bal"}, **QUICK)


def test_the_command_with_the_disputed_folder_inside_the_corpus(texts, tmp_path, capsys):
    known, disputed = split(texts, "Ann_0")
    folder = write(tmp_path / "c", known | {"disputed/x": disputed["Ann_0"]})
    options = ["--features", "words+chars:2", "--weighting", "tfidf", "--out", tmp_path / "out"]
    assert (
        main(list(map(str, ["attribute", folder, "--disputed", folder / "disputed", *options])))
        == 0
    )
    assert "x goes to Ann" in capsys.readouterr().out
    assert main(["attribute", str(folder)]) == 2
    assert "--disputed" in capsys.readouterr().err


def test_the_estimator(texts, tmp_path):
    known, disputed = split(texts, "Gus", "Ann_0")
    x, y = list(known.values()), [name.split("_")[0] for name in known]
    fitted = clone(stylodist.Attributor(length=312)).fit(x, y)
    whole = stylodist.attribute(known, disputed, length=312, **QUICK).verdicts
    fitted.save(tmp_path / "model")
    loaded = stylodist.Attributor.load(tmp_path / "model")
    pd.testing.assert_frame_equal(
        loaded.verdicts(disputed.values()).iloc[:, :3], whole.iloc[:, 1:4]
    )
    assert loaded.predict_proba(x[:2]).argmax(axis=1).tolist() == [0, 0]
    assert cross_val_score(stylodist.Attributor(), x, y, cv=2).min() > 0.9
    (tmp_path / "model").write_bytes(b"not one")
    with pytest.raises(StylodistError, match="as an attributor"):
        stylodist.Attributor.load(tmp_path / "model")
