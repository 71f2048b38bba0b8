from concurrent.futures import ThreadPoolExecutor
from itertools import permutations
from threading import get_ident

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn import metrics
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC

from stylodist.block import Counts
from stylodist.counting.notation import Family
from stylodist.learn import classifiers, inputs, scores
from stylodist.learn.linear import ManyLogistic, ManySVC
from stylodist.learn.names import MODELS, NETWORKS
from stylodist.learn.problem import Problem, products
from stylodist.learn.shapley import top_shap_values
from tests.conftest import needs


def problem_of(y, width=6, seed=0, classes=None):
    x = np.random.default_rng(seed).normal(0, 0.1, (len(y), width)) + 0.3 * np.eye(width)[y]
    x = sparse.csr_array(x * (abs(x) > 0.03))
    return Problem(x, y, np.arange(len(y)), classes or y.max() + 1, 0, [2, width - 2])


@given(st.lists(st.tuples(st.integers(0, 2), *[st.integers(0, 3)] * 3), max_size=20))
def test_scores_are_scikit_learns(rows):
    table = np.array([(0, 1, 0, 0), (1, 0, 0, 1), (2, 0, 0, 0), *rows])
    y, values = table[:, 0], table[:, 1:].astype(float)
    found, answers = scores.classification_scores(y, values, target=False), values.argmax(axis=1)
    expected = metrics.precision_recall_fscore_support(y, answers, average="macro", zero_division=0)
    assert [found[name] for name in ("precision", "recall", "f1")] == pytest.approx(expected[:3])
    assert found["balanced_accuracy"] == pytest.approx(metrics.balanced_accuracy_score(y, answers))
    assert found["auc"] == pytest.approx(metrics.roc_auc_score(np.eye(3)[y], values))
    at = np.linspace(0, 1, 2001)
    area = np.trapezoid(scores.roc(y == 0, values[:, 0], at), at)
    assert area == pytest.approx(metrics.roc_auc_score(y == 0, values[:, 0]), abs=2e-3)


def test_tfidf_is_scikit_learns_fitted_on_the_training_rows():
    dense = np.random.default_rng(0).poisson(0.6, (30, 40))
    dense[:20, 0], dense[20:, 0] = 0, 9
    found = inputs.scale(
        Counts(sparse.csr_array(dense), dense.sum(1)), Family(), np.arange(20), True, None
    )
    assert 0 not in found.columns
    fitted = TfidfTransformer(sublinear_tf=True).fit(dense[:20, found.columns])
    np.testing.assert_allclose(
        found.matrix.toarray(), fitted.transform(dense[:, found.columns]).toarray()
    )


@pytest.mark.parametrize("name", [name for name in MODELS if name not in NETWORKS])
@pytest.mark.parametrize(
    "labels", [(0, 1), (0, 2, 3), (0, 1, 2, 4, 5)], ids=["two", "one absent", "many"]
)
@pytest.mark.filterwarnings("ignore:Stochastic")
def test_every_model_learns_unequal_classes(name, labels):
    needs(MODELS[name].package or "sklearn")
    training = problem_of(np.repeat(labels, [60, 15, 15, 15, 15][: len(labels)]))
    test = problem_of(np.repeat(labels, 40), seed=1)
    answers = classifiers.fit(name, training)(test.x).argmax(axis=1)
    assert min((answers[test.y == label] == label).mean() for label in labels) > 0.7


@pytest.mark.parametrize("repeats", [1, 3, 8])
def test_the_row_space_changes_no_answer(repeats):
    problem = problem_of(np.arange(12) % 3, width=200).take(np.arange(12).repeat(repeats))
    full, small = (classifiers.logistic(3).set_params(tol=1e-9) for _ in range(2))
    fitted = problem.fit_linear(small)
    full.fit(problem.x, problem.y)
    assert small.coef_.shape == (3, 12 * repeats)
    np.testing.assert_allclose(fitted.weights.T, full.coef_, atol=1e-4)
    for x in (problem.x, problem_of(np.arange(9) % 3, 200, 1).x):
        np.testing.assert_allclose(fitted.scores(x), full.decision_function(x), atol=1e-4)


@pytest.mark.parametrize("form", [sparse.csr_array, np.asarray])
@pytest.mark.parametrize("classes", [5, 40])
def test_the_models_for_many_classes_are_scikit_learns(form, classes):
    problem = problem_of(np.arange(150) ** 2 // 7 % classes, width=60)
    x, fitted = 3 * problem.x.toarray(), (problem.y, problem.weights)
    with_ones, exact = np.c_[x, np.ones(len(x))], {"fit_intercept": False, "tol": 1e-8}
    for ours, theirs, near in (
        (ManySVC(0.3), LinearSVC(C=0.3, dual=False, **exact), 0.01),
        (ManyLogistic(3), LogisticRegression(C=3, max_iter=1000, **exact), 0.1),
    ):
        ours.fit(form(x), *fitted)
        expected = theirs.fit(with_ones, *fitted).decision_function(with_ones)
        np.testing.assert_allclose(x @ ours.coef_.T + ours.intercept_, expected, atol=near)


def test_products():
    a, b = (sparse.random_array((n, 50), density=0.04, rng=n, format="csr") for n in (20, 60))
    np.testing.assert_allclose(products(a, b), (a @ b.T).toarray(), atol=1e-6)


def test_linear_shap_values_are_shapleys():
    problem = problem_of(np.arange(40) % 2, width=4)
    top, values = top_shap_values("logistic", problem, np.arange(40), 4)
    x = problem.x.toarray()
    model = classifiers.logistic(problem.classes).fit(
        problem.x, problem.y, sample_weight=problem.weights
    )
    expected = np.zeros(4)
    for order in permutations(range(4)):
        mixed = x.copy()
        for feature in order:
            before = model.decision_function(mixed).mean()
            mixed[:, feature] = x[3, feature]
            expected[feature] += (model.decision_function(mixed).mean() - before) / 24
    np.testing.assert_allclose(values[3], expected[top], atol=1e-9)
    assert (np.diff(abs(values).mean(axis=0)) <= 0).all()


@pytest.mark.parametrize("classes", [2, 3])
def test_catboosts_shap_values_find_the_signal(classes):
    needs("catboost")
    problem = problem_of(np.arange(60) % classes)
    top, values = top_shap_values("catboost", problem, np.arange(60), classes)
    assert set(top) == set(range(classes)) and values[problem.y == 1].sum(axis=1).min() > 0


def test_the_networks_have_the_studys_layers():
    needs("torch")
    from stylodist.learn.networks import build

    def listed(network, name):
        return [getattr(layer, name) for layer in network if hasattr(layer, name)]

    dense, cnn = build("dense", 11, 8), build("cnn", 121, 8)
    assert (listed(dense, "out_features"), listed(dense, "p")) == (
        [20, 18, 16, 15, 8],
        [0.6, 0.5, 0.5, 0.5],
    )
    assert (listed(cnn, "out_features"), listed(cnn, "p")) == ([30, 18, 16, 15, 8], [0.3] * 4)


def test_threads_take_turns_at_catboost(monkeypatch):
    """Otherwise its shared logger ends the process, within a few hundred fits."""
    needs("catboost")
    from catboost import CatBoostClassifier

    problem, inside, together = problem_of(np.arange(20) % 2), [], []

    def watched(method):
        def call(*arguments, **keywords):
            inside.append(get_ident())
            together.append(len(set(inside)))
            result = method(*arguments, **keywords)
            inside.remove(get_ident())
            return result

        return call

    def fit(_):
        top_shap_values("catboost", problem, np.arange(20), 2)
        return classifiers.fit("catboost", problem)(problem.x)

    for name in ("fit", "predict_proba", "get_feature_importance"):
        monkeypatch.setattr(CatBoostClassifier, name, watched(getattr(CatBoostClassifier, name)))
    with ThreadPoolExecutor(4) as threads:
        first, *others = threads.map(fit, range(8))
    assert max(together) == 1 and all((each == first).all() for each in others)


def test_a_narrow_family_keeps_its_commonest_features():
    dense = np.random.default_rng(0).poisson([1, 20, 0, 60, 5], (30, 5))
    dense[20:, 0] = 900
    counts = Counts(sparse.csr_array(dense), np.full(30, 1000))
    whole = inputs.scale(counts, Family("punctuation"), np.arange(20), True, None)
    x, (columns,) = inputs.joined([whole], 2)
    assert list(columns) == [3, 1]
    assert np.corrcoef(x.toarray()[:, 0], dense[:, 3] ** 0.5)[0, 1] == pytest.approx(1)


def test_the_shared_kernel_is_libsvms_own(monkeypatch):
    problem, other = problem_of(np.arange(60) % 3), problem_of(np.arange(9) % 3, seed=1).x
    shared = classifiers.fit("svc-rbf", problem)
    monkeypatch.setattr(classifiers, "MOST_KERNEL_ROWS", 0)
    plain = classifiers.fit("svc-rbf", problem)
    for x in (problem.x, other):
        np.testing.assert_allclose(shared(x), plain(x), atol=1e-3)


@pytest.mark.parametrize("name", ["best", "ensemble"])
def test_too_few_rows_for_inner_folds(name):
    problem = problem_of(np.arange(3))
    assert list(classifiers.fit(name, problem)(problem.x).argmax(axis=1)) == [0, 1, 2]


def test_a_network_learns_where_gradients_were_turned_off():
    needs("torch")
    import torch

    from stylodist.learn.networks import fit_network

    problem, threads = problem_of(np.arange(40) % 2), torch.get_num_threads()
    with torch.no_grad():
        _, history = fit_network("dense", problem, problem, 40)
    assert history[-1, 1] < history[0, 1] and torch.get_num_threads() == threads
