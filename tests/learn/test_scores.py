from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.stats import binomtest
from sklearn import metrics

from stylodist.learn import scores
from stylodist.learn.model import Options
from stylodist.learn.models.boosting import CatBoost
from stylodist.learn.models.classifier import Examples
from stylodist.learn.models.inputs import FamilyInputs, Inputs
from stylodist.learn.models.linear import learn_logistic
from stylodist.learn.shapley import top_shap_values
from stylodist.learn.splits import by_value
from tests.conftest import needs


def examples_of(labels, width):
    rows = np.random.default_rng(0).normal(0, 0.1, (len(labels), width))
    rows += 0.3 * np.eye(width)[labels]
    return Examples(inputs_of(rows * (abs(rows) > 0.03)), labels, np.arange(len(labels)), seed=0)


def inputs_of(rows):
    return Inputs([FamilyInputs(sparse.csr_array(rows.astype(np.float32)))])


@given(st.lists(st.tuples(st.integers(0, 2), *[st.integers(0, 3)] * 3), max_size=20))
def test_scores_are_scikit_learns(rows):
    table = np.array([(0, 1, 0, 0), (1, 0, 0, 1), (2, 0, 0, 0), *rows])
    labels = table[:, 0]
    values = table[:, 1:].astype(float)
    answers = values.argmax(axis=1)
    found = scores.answer_scores(labels, values, has_target=False)
    expected = metrics.precision_recall_fscore_support(
        labels, answers, average="macro", zero_division=0
    )
    assert [found[name] for name in ("precision", "recall", "f1")] == pytest.approx(expected[:3])
    assert found["balanced_accuracy"] == pytest.approx(
        metrics.balanced_accuracy_score(labels, answers)
    )
    auc = metrics.roc_auc_score(np.eye(3)[labels], values)
    assert scores.mean_auc(labels, values) == pytest.approx(auc)
    rates = np.linspace(0, 1, 2001)
    curve = scores.roc(labels, scores.placements(labels, values), rates)
    assert np.trapezoid(curve, rates) == pytest.approx(auc, abs=2e-3)


def test_the_interval_is_clopper_pearsons_and_widens_with_the_deals():
    exact = binomtest(14, 20).proportion_ci()
    assert scores.interval_over_deals([0.7], 20) == pytest.approx(exact)
    low, high = scores.interval_over_deals([0.6, 0.8], 20)
    assert low < exact.low and high > exact.high


@given(st.lists(st.tuples(*[st.integers(0, most) for most in (2, 5, 9)]), min_size=2, max_size=40))
def test_no_row_is_judged_by_its_own_value_or_group(rows):
    target, values, groups = np.array(rows).T
    for deal in by_value(target, values, groups, count=3, seed=0, repeats=3):
        tested = np.concatenate([split.test for split in deal])
        assert len(tested) == len(set(tested))
        for training, test in deal:
            assert not {*values[training]} & {*values[test]}
            assert not {*groups[training]} & {*groups[test]}
            assert {*target[test]} <= {*target[training]}


def test_linear_shap_values_are_shapleys():
    examples = examples_of(np.arange(40) % 2, width=4)
    scorer = learn_logistic(examples)
    top, values = top_shap_values(scorer, examples.inputs, examples.inputs, examples.labels, 4)
    rows = examples.inputs.dense()
    expected = np.zeros(4)
    for order in permutations(range(4)):
        mixed = rows.copy()
        for feature in order:
            before = np.diff(scorer(inputs_of(mixed))).mean()
            mixed[:, feature] = rows[3, feature]
            expected[feature] += (np.diff(scorer(inputs_of(mixed))).mean() - before) / 24
    np.testing.assert_allclose(values[3], expected[top], atol=1e-5)
    assert (np.diff(abs(values).mean(axis=0)) <= 0).all()


@pytest.mark.parametrize("classes", [2, 3])
def test_catboosts_shap_values_find_the_signal(classes):
    needs("catboost")
    examples = examples_of(np.arange(60) % classes, width=6)
    scorer = CatBoost("catboost", Options(())).learn(examples)
    inputs = examples.inputs
    top, values = top_shap_values(scorer, inputs, inputs, examples.labels, classes)
    assert set(top) == set(range(classes)) and values[examples.labels == 1].sum(axis=1).min() > 0
