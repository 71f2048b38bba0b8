import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse, stats
from scipy.spatial.distance import cdist

from stylodist.block import Counts
from stylodist.learn import discriminant
from stylodist.learn.features import top_columns
from stylodist.learn.neighbours import Rules, nearest_by_author
from stylodist.learn.splits import assign_folds
from stylodist.learn.verdicts import Judge, Simulation
from stylodist.measures.catalogue import MEASURES


def counts_of(dense):
    return Counts(sparse.csr_array(dense), np.full(len(dense), 500))


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 12)), min_size=1), st.integers(2, 5))
def test_a_group_is_in_one_fold(rows, count):
    labels, groups = np.array(rows).T
    folds = assign_folds(labels, groups, count, 0)
    assert all(len(set(folds[groups == group])) == 1 for group in groups)


def test_folds_are_stratified_and_follow_the_seed():
    labels = np.repeat([0, 1, 2], [50, 20, 5])
    folds = assign_folds(labels, np.arange(75), 5, 0)
    assert [np.bincount(labels[folds == k]).tolist() for k in range(5)] == [[10, 4, 1]] * 5
    assert (folds != assign_folds(labels, np.arange(75), 5, 1)).any()


def test_a_tie_for_the_last_place_is_not_broken_by_order():
    assert top_columns(np.array([2, 9, 2, 0, 5.0]), 3).tolist() == [1, 4]
    assert top_columns(np.array([2, 9, 2, 0, 5.0]), 9).tolist() == [1, 4, 0, 2]


@pytest.mark.parametrize("shape", [(30, 8), (8, 30)])
def test_whitening_is_the_plain_inverse(shape):
    random = np.random.default_rng(0)
    rows, means = random.normal(size=shape).astype("f4"), random.normal(size=(3, shape[1]))
    inverse = np.linalg.inv(rows.T.astype(float) @ rows + np.eye(shape[1]))
    directions, leverage = discriminant._whiten(rows, means)
    np.testing.assert_allclose(directions, inverse @ means.T, atol=1e-4)
    np.testing.assert_allclose(leverage, np.diag(rows @ inverse @ rows.T), atol=1e-4)


def test_an_author_with_little_text_is_not_outvoted():
    random = np.random.default_rng(0)
    styles = 2 * random.lognormal(0, 0.09, (2, 600))
    authors = np.repeat([0, 1, 0, 1], [200, 10, 300, 300])
    counts = [counts_of(random.poisson(styles[authors]))]
    model = discriminant.fit_discriminant(counts, np.arange(210), authors, np.arange(810), 2)
    asked = np.arange(210, 810)
    right = model.scores(model.chosen(counts, asked)).argmax(axis=1) == authors[asked]
    assert min(right[:300].mean(), right[300:].mean()) > 0.6


def test_neighbours_are_fitted_on_the_known_rows_alone():
    random = np.random.default_rng(0)
    known, asked = random.poisson(np.linspace(2, 60, 30), (24, 30)), random.poisson(9, (7, 30))
    authors = random.permutation(np.arange(24) % 3)
    (found,) = nearest_by_author(
        [counts_of(known)], [counts_of(asked)], authors, np.arange(24), 4,
        [MEASURES["burrows"]], 10, Rules(1.0, False, None), np.float64,
    )  # fmt: skip
    top = np.argsort(-known.sum(axis=0))[:10]
    z = [stats.zmap(side[:, top], known[:, top], ddof=1) for side in (asked, known)]
    expected = [cdist(z[0], z[1][authors == a], "cityblock").min(axis=1) / 10 for a in range(3)]
    np.testing.assert_allclose(-found[:, :3], np.transpose(expected))
    assert np.isnan(found[:, 3]).all()


def simulated(random, works, signal):
    """Works of eight fragments by four authors; a work's fragments err together."""
    texts = np.repeat(np.arange(works), 8)
    scores = signal * np.eye(4)[texts % 4] + random.normal(size=(works, 4))[texts]
    scores += random.normal(size=scores.shape)
    return Simulation(texts, texts, texts % 4, scores[None], 0 * texts, 0, np.empty((0, 4)))


def test_the_interval_covers_the_error_on_new_works():
    random, covered = np.random.default_rng(0), []
    fresh = simulated(random, 4000, 2.5)
    truth = fresh.scores[0].reshape(-1, 8, 4).mean(axis=1).argmax(axis=1) != np.arange(4000) % 4
    for _ in range(100):
        judge = Judge(simulated(random, 40, 2.5), 8)
        _, low, high, works = judge.rate(judge.wrong)
        covered.append(low <= truth.mean() <= high and works == 40)
    assert np.mean(covered) >= 0.9


def test_probabilities_come_true():
    random = np.random.default_rng(1)
    judge, fresh = Judge(simulated(random, 600, 2), 1), simulated(random, 3000, 2)
    stated = judge.calibrate(fresh.scores[0])
    right, top = stated.argmax(axis=1) == fresh.authors, stated.max(axis=1)
    for low, high in ((0, 0.6), (0.6, 0.8), (0.8, 1)):
        own = (top > low) & (top <= high)
        assert abs(right[own].mean() - top[own].mean()) < 0.05


def test_the_stated_error_follows_the_probability():
    random = np.random.default_rng(2)
    judge = Judge(simulated(random, 2000, 2), 1)
    verdicts = [judge.verdict(s, s) for s in np.outer(np.linspace(0.3, 5, 20), np.eye(4)[0])]
    errors = np.array([verdict.error.rate for verdict in verdicts])
    assert (np.diff(errors) < 0).all()
    assert abs(errors - [1 - verdict.probabilities[0] for verdict in verdicts]).max() < 0.2
