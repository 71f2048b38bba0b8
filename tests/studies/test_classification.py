import numpy as np
import pandas as pd
import pytest

import stylodist
from stylodist import StylodistError
from tests.clusters import ROOT
from tests.conftest import needs
from tests.corpora import invented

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
    assert plain <= 0.82 and printed > 0.93 and result.scores.auc.min() > 0.88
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
        ({"work_column": "poem"}, "unknown column 'poem'"),
    ],
)
def test_mistakes(corpus, job, message):
    with pytest.raises(StylodistError, match=message):
        stylodist.classify(corpus, **QUICK | job)


def test_the_pushkin_job(data, udpipe, tmp_path):
    needs("catboost")
    poems = pd.read_json(data("verse") / "poems.jsonl", lines=True)
    poems = poems[poems.text.str.len().between(300, 900)].groupby("author").head(12)
    poems = pd.concat(
        [poems, pd.DataFrame({"author": ["Venevitinov"], "text": "раз\nдва\n" * 9})]
    ).assign(metre="iamb_4")
    job = {"corpus": poems, "model": udpipe, "folds": 2, "quiet": True, "mfw": 30}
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
    assert result.scores.set_index("model").training_accuracy["cnn"] > 0.7
    assert result.maps[result.maps.model == "cnn"].panel.nunique() == 4
    assert {"word-classes", "transitions", "map-5", "confusion"} <= set(result.figures)
