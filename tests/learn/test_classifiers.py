from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from threading import get_ident

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC

from stylodist import StylodistError
from stylodist.block import Counts
from stylodist.counting.notation import Family
from stylodist.learn.arrays import winners
from stylodist.learn.dataset import Dataset
from stylodist.learn.model import Options
from stylodist.learn.models import MODELS, gaussian, make_model
from stylodist.learn.models.classifier import Examples
from stylodist.learn.models.dual import fit_hyperplanes
from stylodist.learn.models.inputs import FamilyFeatures, FamilyInputs, Inputs
from tests.conftest import needs

FAMILIES = Family(), Family("chars")
OPTIONS = Options(FAMILIES, tfidf=True)
CLASSIC = [name for name in MODELS if name not in ("model", "dense", "cnn")]


def dataset_of(labels, seed=0, classes=6):
    """Each class has a feature of its own in each family."""
    random = np.random.default_rng(seed)
    counts = {}
    for family in FAMILIES:
        dense = random.poisson(2 + 14 * np.eye(8)[labels])
        counts[family] = Counts(sparse.csr_array(dense), dense.sum(axis=1))
    rows = pd.DataFrame({"group": np.arange(len(labels))})
    return Dataset(counts, rows, np.asarray(labels), tuple("abcdef"[:classes]))


@pytest.mark.parametrize("name", CLASSIC)
@pytest.mark.parametrize("labels", [(0, 1), (0, 2, 3)], ids=["two", "one absent"])
def test_every_model_learns_unequal_classes(name, labels):
    needs(MODELS[name].package or "sklearn")
    training = dataset_of(np.repeat(labels, [60, 15, 15][: len(labels)]))
    test = dataset_of(np.repeat(labels, 40), seed=1)
    model = make_model(name, OPTIONS)
    fitted = model.fit(training)
    scores = fitted.scores(test)
    assert (
        list(fitted.classes) == list(np.flatnonzero(np.isfinite(scores).all(axis=0))) == [*labels]
    )
    assert min((winners(scores)[test.target == label] == label).mean() for label in labels) > 0.7
    if model.gives_log_probabilities:
        np.testing.assert_allclose(np.nansum(np.exp(scores), axis=1), 1, atol=1e-4)


@pytest.mark.parametrize("name", CLASSIC)
def test_a_model_estimates_a_number_or_says_that_it_cannot(name):
    needs(MODELS[name].package or "sklearn")
    training, test = (dataset_of(np.arange(60) % 6, seed) for seed in (0, 1))
    training, test = (
        replace(d, target=1800 + 10.0 * d.target, classes=()) for d in (training, test)
    )
    model = make_model(name, OPTIONS)
    if model.regresses:
        assert abs(model.fit(training).scores(test)[:, 0] - test.target).mean() < 8
    else:
        with pytest.raises(StylodistError, match="cannot estimate a number"):
            model.fit(training)


@pytest.mark.parametrize("width", [20, 600], ids=["by features", "by inner products"])
@pytest.mark.parametrize("classes", [2, 5, 40])
def test_the_linear_models_are_scikit_learns(width, classes):
    labels = np.arange(150) ** 2 // 7 % classes
    rows = np.random.default_rng(0).normal(0.05, 0.03, (150, width)) * (width / 20) ** -0.5
    rows = (rows + 0.3 * np.eye(width)[labels % width]).astype(np.float32)
    labels = np.unique(labels, return_inverse=True)[1]
    inputs = Inputs([FamilyInputs(sparse.csr_array(rows))])
    examples = Examples(inputs, labels, np.arange(150), seed=0)
    centred = (rows - rows.mean(axis=0)).astype(float)
    with_constant = np.c_[centred, np.full(150, (0.1 * centred.var(axis=0).sum()) ** 0.5)]
    exact = {"C": 3, "fit_intercept": False, "tol": 1e-8, "max_iter": 5000}
    for theirs in LogisticRegression(**exact), LinearSVC(dual=False, **exact):
        logistic = isinstance(theirs, LogisticRegression)
        ours = fit_hyperplanes(examples, 3, logistic, tolerance=1e-4)
        assert (ours.training is None) == (width == 20)
        theirs.fit(with_constant, labels, sample_weight=examples.weights)
        expected = theirs.decision_function(with_constant)
        margins = ours.margins(inputs)
        np.testing.assert_allclose(margins - margins[0], (rows - rows[0]) @ ours.weights, atol=1e-4)
        if classes == 2:
            margins = margins[:, 1] * (2 if logistic else 1)
        np.testing.assert_allclose(margins, expected, atol=0.005)


def test_tfidf_is_scikit_learns_fitted_on_the_training_rows():
    dense = np.random.default_rng(0).poisson(0.6, (30, 40))
    dense[:20, 0] = 0
    dense[20:, 0] = 9
    counts = Counts(sparse.csr_array(dense), dense.sum(axis=1))
    features = FamilyFeatures.fit(Family(), counts.take(np.arange(20)), None, tfidf=True)
    columns = features.scaler.columns
    assert 0 not in columns
    expected = TfidfTransformer(sublinear_tf=True).fit(dense[:20, columns])
    np.testing.assert_allclose(
        features.transform(counts).matrix.toarray(),
        expected.transform(dense[:, columns]).toarray(),
        atol=1e-6,
    )


def test_a_narrow_family_keeps_its_commonest_features():
    dense = np.random.default_rng(0).poisson([1, 20, 0, 60, 5], (30, 5))
    counts = Counts(sparse.csr_array(dense), np.full(30, 1000))
    features = FamilyFeatures.fit(Family("punctuation"), counts, 2, tfidf=True)
    rows = features.transform(counts).matrix.toarray()
    assert list(features.scaler.columns) == [3, 1]
    assert np.corrcoef(rows[:, 0], dense[:, 3] ** 0.5)[0, 1] == pytest.approx(1)
    assert (rows**2).sum(axis=1).mean() == pytest.approx(0.4**2)


def test_contributions_add_up_to_the_difference_in_scores():
    fitted = make_model("logistic", OPTIONS).fit(dataset_of(np.arange(60) % 3))

    def gap_and_parts(dataset):
        scores = fitted.scores(dataset).mean(axis=0)
        return scores[2] - scores[0], sum(map(sum, fitted.contributions(dataset, 2, 0).values()))

    first, second = (gap_and_parts(dataset_of([label] * 4, seed=1)) for label in (0, 2))
    assert second[0] - first[0] == pytest.approx(second[1] - first[1], abs=1e-4)


def test_the_shared_kernel_is_libsvms_own(monkeypatch):
    training = dataset_of(np.arange(60) % 3)
    test = dataset_of(np.arange(9) % 3, seed=1)
    shared = make_model("svc-rbf", OPTIONS).fit(training).scores(test)
    monkeypatch.setattr(gaussian, "MOST_KERNEL_ROWS", 0)
    plain = make_model("svc-rbf", OPTIONS).fit(training).scores(test)
    np.testing.assert_allclose(shared, plain, atol=2e-3)


@pytest.mark.parametrize("name", ["best", "ensemble", "ridge"])
def test_too_few_rows_for_inner_folds(name):
    dataset = dataset_of(np.arange(3))
    assert list(winners(make_model(name, OPTIONS).fit(dataset).scores(dataset))) == [0, 1, 2]


def test_threads_take_turns_at_catboost(monkeypatch):
    """Otherwise its shared logger ends the process, within a few hundred fits."""
    needs("catboost")
    from catboost import CatBoostClassifier

    inside = []
    together = []

    def watched(method):
        def call(*arguments, **keywords):
            inside.append(get_ident())
            together.append(len(set(inside)))
            result = method(*arguments, **keywords)
            inside.remove(get_ident())
            return result

        return call

    def fit(_):
        dataset = dataset_of(np.arange(20) % 2, classes=2)
        fitted = make_model("catboost", OPTIONS).fit(dataset)
        fitted.scorer.shap_values(fitted.inputs(dataset))
        return fitted.scores(dataset)

    for name in ("fit", "predict_proba", "get_feature_importance"):
        monkeypatch.setattr(CatBoostClassifier, name, watched(getattr(CatBoostClassifier, name)))
    with ThreadPoolExecutor(4) as threads:
        first, *others = threads.map(fit, range(8))
    assert max(together) == 1 and all((each == first).all() for each in others)


def test_the_networks_have_the_studys_layers():
    needs("torch")
    from stylodist.learn.models.training import build

    def listed(network, name):
        return [getattr(layer, name) for layer in network if hasattr(layer, name)]

    dense = build(11, 8, convolutional=False)
    assert listed(dense, "out_features") == [20, 18, 16, 15, 8]
    assert listed(dense, "p") == [0.6, 0.5, 0.5, 0.5]
    convolutional = build(121, 8, convolutional=True)
    assert listed(convolutional, "out_features") == [30, 18, 16, 15, 8]
    assert listed(convolutional, "p") == [0.3] * 4


def test_a_network_learns_where_gradients_were_turned_off():
    needs("torch")
    import torch

    threads = torch.get_num_threads()
    with torch.no_grad():
        model = make_model("dense", replace(OPTIONS, epochs=200))
        losses = model.fit(dataset_of(np.arange(40) % 2)).scorer.losses
    assert losses[-1][1] < losses[0][1] / 2 and torch.get_num_threads() == threads
