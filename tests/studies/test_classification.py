from itertools import product

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.metrics import r2_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline

import stylodist
from stylodist import StylodistError
from stylodist.learn.models import MODELS, Entry
from stylodist.studies.classify import plan
from tests.clusters import ROOT
from tests.conftest import needs
from tests.corpora import invented, punctuated, write

QUICK = {"features": "words", "models": "logistic", "brief": True, "quiet": True}


def table_of(texts):
    return pd.DataFrame(
        {
            "id": list(texts),
            "author": [name.split("_")[0] for name in texts],
            "text": list(texts.values()),
        }
    )


def test_the_edition_does_not_pass_for_the_poet(data):
    result = stylodist.classify(
        data("verse") / "poems.jsonl", target="Pushkin", features="chars:2-4:lines", quiet=True
    )
    plain, printed = result.control.auc
    assert plain < 0.83 and printed > 0.93 and result.scores.auc.min() > 0.88
    assert result.shap.feature.str.startswith("chars:").all()


def test_lemmatised_passages_and_shuffled_labels(data):
    table = pd.read_json(data("verse") / "poems_lemmas.jsonl", lines=True)
    job = QUICK | {"features": "words+chars:2-4:lines+verse", "target": "Pushkin", "min_lines": 4}
    left_out = "author=Venevitinov; author=Pushkin & year<=1817"
    result = stylodist.classify(table, work_column="poem_id", exclude=left_out, **job)
    assert result.scores.auc[0] > 0.89 and abs(result.leaders.texts[0] - 3198) < 5
    works = result.predictions.text.map(table.set_index("id").poem_id)
    assert (result.predictions.groupby([works, "author"]).fold.nunique() == 1).all()
    shuffled = table.assign(author=np.random.default_rng(0).permutation(table.author))
    assert (
        abs(stylodist.classify(shuffled, **job | {"features": "words"}).scores.auc[0] - 0.5) < 0.04
    )


def test_fragments_never_meet_their_own_work():
    texts = invented("AB", 12, 2500, difference=0)
    result = stylodist.classify(texts, length=400, **QUICK)
    assert result.scores.auc[0] < 0.7 and result.scores.training_accuracy[0] > 0.95
    assert (result.predictions.groupby("text").fold.nunique() == 1).all()


def test_the_outside_test(tmp_path):
    table = table_of(invented("ABC", 8, 400, difference=0.7))
    corpus, outside = table[table.id.str[2] < "6"], table[table.id.str[2] >= "5"]
    outside = outside.assign(author=outside.author.mask(outside.id == "C_7", ""))
    result = stylodist.classify(
        corpus, test=outside, out=tmp_path / "out", **QUICK | {"brief": False}
    )
    assert list(result.test.predicted) == list(result.test.text.str[0])
    assert result.test_scores.texts[0] == 8
    assert "A_5, B_5, C_5" in result.findings.message[result.findings.kind == "test-copy"].item()
    assert str(stylodist.load(tmp_path / "out")) == str(result)
    aside = stylodist.classify(table, target="A", test_where="text=A_7; text=B_7", **QUICK).test
    assert list(aside.predicted) == ["A", "the rest"]


def test_filters():
    texts = invented("ABC", 6, 300) | invented("D", 3, 300) | {"A_short": "bal\nbal\nbal\nbal"}
    lined = {
        name: text.replace(" ", "\n", 3 if name[2] < "4" else 0) for name, text in texts.items()
    }
    result = stylodist.classify(lined, min_lines="1,4", min_words=10, min_works=4, **QUICK)
    assert list(result.leaders.texts) == [18, 12] and set(result.composition.author) == set("ABC")
    assert "few-works" in set(result.findings.kind)


def test_workers_change_nothing():
    job = QUICK | {
        "models": "logistic,extra-trees,mlp,ensemble",
        "features": "words+chars:2",
        "folds": 2,
        "repeats": 1,
    }
    one, two = (stylodist.classify(invented("AB", 6, 200), workers=n, **job).folds for n in (1, 2))
    pd.testing.assert_frame_equal(one, two)


@pytest.mark.parametrize(
    ("job", "message"),
    [
        ({"target": "Anne"}, "Did you mean 'Ann'"),
        ({"models": "logistc"}, "Did you mean 'logistic'"),
        ({"models": "cnn"}, "transitions"),
        ({"exclude": "yaer<1800"}, "unknown column 'yaer'"),
        ({"exclude": "author<Ann"}, "cannot read"),
        ({"min_words": 10**6}, "too little is left"),
        ({"column": "gendre"}, "unknown column 'gendre'"),
        ({"hold_out": "author"}, "is what is predicted"),
        ({"device": "gpu"}, "only distance measures run on a GPU"),
        ({"work_column": "poem"}, "unknown column 'poem'"),
    ],
)
def test_mistakes(corpus, job, message):
    with pytest.raises(StylodistError, match=message):
        stylodist.classify(corpus, **QUICK | job)


def test_a_registered_model_can_be_named_in_both_commands(monkeypatch):
    monkeypatch.setitem(MODELS, "centroid", Entry("tests.centroid:Centroid", "the nearest mean"))
    texts = invented("ABC", 5, 600, difference=0.7)
    disputed = {"X": texts.pop("B_4")}
    scores = stylodist.classify(texts, **QUICK | {"models": "centroid"}).scores
    assert list(scores.model) == ["centroid"] and scores.balanced_accuracy[0] > 0.9
    result = stylodist.attribute(texts, disputed=disputed, method="centroid", quiet=True)
    assert list(result.verdicts.nearest) == ["B"] and list(result.verdicts.method) == ["centroid"]


def test_the_default_model_and_measures_join_the_grid(tmp_path):
    texts = punctuated(invented("ABC", 4, 400, difference=0.7))
    job = {"models": "model,burrows", "repeats": 1, "quiet": True}
    result = stylodist.classify(texts, out=tmp_path / "out", **job)
    scores = result.scores.set_index("model")
    assert "skeleton" in scores.features["model"] and len(scores.loc["burrows"]) == 3
    assert scores.balanced_accuracy["model"] > 0.9 and scores.auc["burrows"].min() > 0.8
    again = stylodist.run(tmp_path / "out/job.toml", corpus=texts, brief=True, quiet=True)
    pd.testing.assert_frame_equal(again.scores, result.scores)


def test_a_measure_gives_scikit_learns_nearest_neighbour():
    texts = invented("ABC", 4, 300, difference=0.15)
    found = stylodist.classify(texts, **QUICK | {"models": "cosine", "mfw": 10**4}).predictions
    for fold, rows in found.groupby("fold"):
        training = found[found.fold != fold]
        peer = make_pipeline(CountVectorizer(), KNeighborsClassifier(1, metric="cosine"))
        peer.fit(training.text.map(texts), training.author)
        assert list(rows.predicted) == list(peer.predict(rows.text.map(texts)))


def test_outside_texts_take_no_part_in_any_fitting():
    texts = invented("AB", 6, 300, difference=0.25)
    job = QUICK | {"culling": 100, "start_rank": 2, "models": "logistic,model"}
    alone = stylodist.classify(texts, **job).folds
    stranger = {"A_9": "bale " * 200}
    pd.testing.assert_frame_equal(stylodist.classify(texts, test=stranger, **job).folds, alone)
    aside = stylodist.classify(texts | stranger, test_where="text=A_9", **job)
    pd.testing.assert_frame_equal(aside.folds, alone)


def test_a_files_name_does_not_make_it_a_known_negative(tmp_path):
    texts = invented("AB", 5, 300, difference=0.7)
    outside = write(tmp_path, {"poem_1": texts.pop("A_4")})
    result = stylodist.classify(texts, target="A", test=outside, **QUICK)
    assert list(result.test.predicted) == ["A"] and "test_scores" not in result.tables


def test_a_volume_set_aside_is_not_judged_by_its_other_volume():
    table = table_of(invented("AB", 5, 300)).assign(work=list("ppqrs" * 2))
    result = stylodist.classify(table, test_where="text=A_0", **QUICK)
    assert "A_1." in result.findings.message[result.findings.kind == "test-copy"].item()


def test_names_change_nothing_and_small_corpora_are_dealt_again():
    table = table_of(invented("ABC", 6, 200, difference=0.12))
    job = QUICK | {"models": "logistic,svc"}
    result = stylodist.classify(table, **job)
    renamed = stylodist.classify(table.assign(id=[f"t{7 * n % 18}" for n in range(18)]), **job)
    pd.testing.assert_frame_equal(renamed.folds, result.folds)
    by_deal = result.folds.groupby(["model", "repeat"]).balanced_accuracy.mean()
    (best,) = result.leaders.itertuples()
    assert best.repeats == 5 and by_deal.nunique() > 1 and len(result.predictions) == 18
    assert best.balanced_accuracy_low < by_deal.min() < by_deal.max() < best.balanced_accuracy_high


def test_a_coin_for_each_author_is_no_signal():
    table = table_of(invented([f"A{n}" for n in range(16)], 3, 300, difference=0.7))
    aucs = []
    for seed in range(4):
        coins = np.random.default_rng(seed).permutation(["heads", "tails"] * 8).repeat(3)
        result = stylodist.classify(table.assign(coin=coins), column="Coin", repeats=1, **QUICK)
        assert result.about.hold_out[0] == "author" and "No signal" in result.report.headline
        assert (result.predictions.groupby("author").fold.nunique() == 1).all()
        aucs.append(result.scores.auc[0])
    assert abs(np.mean(aucs) - 0.5) < 0.2
    job = QUICK | {"column": "coin", "hold_out": "work", "repeats": 1}
    leaky = stylodist.classify(table.assign(coin=coins), **job)
    assert leaky.scores.auc[0] > 0.9 and "Authors were not held out" in leaky.report.headline


def test_a_real_class_is_found_in_unseen_authors():
    table = table_of(invented([f"A{n}" for n in range(12)], 2, 200))
    is_north = np.arange(24) < 12
    table["text"] += np.where(is_north, " och aye" * 9, " ooh arr" * 9)
    table["school"] = np.where(is_north, "North", "south")
    table.loc[[0, 23], "school"] = ["north ", ""]
    result = stylodist.classify(table, column="school", **QUICK)
    assert result.leaders.signal[0] and set(result.predictions.actual) == {"North", "south"}
    assert "A11_1" in result.findings.message[result.findings.kind == "no-value"].item()
    table["genre"] = ["prose", "verse"] * 12
    both = stylodist.classify(table, column="school", hold_out="genre", repeats=1, **QUICK)
    assert both.about.authors_held_out[0] and len(both.predictions) == 23
    assert "author and genre it had not seen" in both.report.lead[0] and both.leaders.signal[0]
    with pytest.raises(StylodistError, match="With one author in a class"):
        stylodist.classify(table.iloc[10:], column="school", **QUICK)


def test_a_held_out_topic_cannot_pass_for_the_author():
    table = table_of(invented("AB", 9, 200, difference=0))
    table["topic"] = np.repeat(list("uvwxyz"), 3)
    table["text"] += (" " + table.topic + "topic") * 20
    assert stylodist.classify(table, **QUICK).scores.auc[0] > 0.85
    result = stylodist.classify(table, hold_out="topic", **QUICK)
    topics = result.predictions.text.map(table.set_index("id").topic)
    assert (result.predictions.groupby(topics).fold.nunique() == 1).all()
    assert not result.leaders.signal[0]


def test_a_column_of_many_numbers_is_regressed(tmp_path):
    table = table_of(invented("A", 40, 300))
    years = np.arange(1800, 1840)
    fashions = ["".join(letters) for letters in product("qwxyz", repeat=3)]
    random = np.random.default_rng(0)
    table["text"] += [" " + " ".join(random.choice(fashions[n : n + 40], 150)) for n in range(40)]
    table["year"] = [*map(str, years[:-1]), "c. 1839"]
    job = {"column": "year", "features": "words", "repeats": 1, "quiet": True}
    result = stylodist.classify(table, test_where="text=A_20", out=tmp_path / "out", **job)
    found = stylodist.load(tmp_path / "out").predictions
    (scores,) = result.scores.itertuples()
    assert len(found) == 38 and scores.r2 > 0.6 and result.leaders.signal[0]
    assert scores.mae == pytest.approx(abs(found.predicted - found.actual).mean())
    assert scores.r2 == pytest.approx(r2_score(found.actual, found.predicted))
    assert "predicted" in result.figures and abs(result.test.predicted[0] - 1820) < 8
    assert result.shap.feature[0].removeprefix("words:") in fashions
    shuffled = table.assign(year=np.random.default_rng(0).permutation(years))
    assert "No signal" in stylodist.classify(shuffled, brief=True, **job).report.headline
    with pytest.raises(StylodistError, match="which logistic cannot estimate"):
        stylodist.classify(table, models="logistic,model", **job)


def test_the_learning_curve_ends_at_the_folds_own_fits():
    result = stylodist.classify(invented("AB", 10, 200), **QUICK | {"brief": False, "repeats": 1})
    last = result.learning[result.learning.share == 1]
    assert list(last.texts) == [16] * 3 and list(last.auc) == list(result.folds.auc[:3])


def test_a_job_too_large_for_memory_is_refused(monkeypatch):
    monkeypatch.setitem(plan.BYTES_PER_PAIR, "model", 1e12)
    with pytest.raises(StylodistError, match="a linear model such as logistic"):
        stylodist.classify(invented(), **QUICK | {"models": "model"})


def test_the_pushkin_job(data, udpipe, tmp_path):
    needs("catboost")
    poems = pd.read_json(data("verse") / "poems.jsonl", lines=True)
    poems = poems[poems.text.str.len().between(300, 900)].groupby("author").head(12)
    poems = pd.concat(
        [poems, pd.DataFrame({"author": ["Venevitinov"], "text": "раз\nдва\n" * 9})]
    ).assign(metre="iamb_4")
    job = {"corpus": poems, "model": udpipe, "folds": 2, "repeats": 1, "quiet": True, "mfw": 30}
    result = stylodist.run(
        ROOT / "jobs/pushkin.toml", models="logistic,catboost", out=tmp_path / "out", **job
    )
    assert len(result.scores) == 22 * 2 * 2 and "Venevitinov" in set(result.test.author)
    drawn = {path.stem for path in (result.folder / "figures").iterdir()}
    assert {"lengths", "sentence", "shap-1", "shap-2", "shap-3", "roc", "confusion"} <= drawn


def test_the_networks_job(data, german, tmp_path):
    needs("torch")
    from stylodist.corpus.opening import open_corpus
    from stylodist.corpus.text import read

    plays = pd.DataFrame(
        {"author": t.author, "text": read(t)[0][2000:6500]}
        for t in open_corpus(data("german-plays")).texts
    )
    plays = plays[plays.author.isin(plays.author.unique()[:3])]
    job = {
        "corpus": plays,
        "model": german,
        "min_words": 300,
        "folds": 2,
        "epochs": 120,
        "workers": 1,
    }
    result = stylodist.run(ROOT / "jobs/pos-networks.toml", out=tmp_path / "out", quiet=True, **job)
    losses = result.epochs.groupby(["features", "model"]).training.agg(["first", "last"])
    assert len(losses) == 3 and (losses["last"] < losses["first"]).all()
    assert result.scores.set_index("model").training_accuracy["cnn"] > 0.45  # Chance is a third.
    assert result.maps[result.maps.model == "cnn"].panel.nunique() == 4
    assert {"word-classes", "transitions", "map-5", "confusion"} <= set(result.figures)
