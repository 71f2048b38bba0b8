import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse, stats
from scipy.spatial.distance import cdist
from sklearn.linear_model import Ridge
from sklearn.preprocessing import normalize

from stylodist.block import Counts
from stylodist.counting.notation import Family
from stylodist.learn.arrays import winners
from stylodist.learn.calibration import rate_of
from stylodist.learn.dataset import Dataset
from stylodist.learn.features import top_columns
from stylodist.learn.model import Options
from stylodist.learn.models import kernel_ridge, make_model
from stylodist.learn.open_set import OpenSet
from stylodist.learn.passages import Difficulty
from stylodist.learn.simulation import Simulation, by_work, design_of
from stylodist.learn.splits import Split, assign_folds
from stylodist.learn.subjects import Background

WORDS = Family()
MODEL = make_model("model", Options((WORDS,)))


def dataset_of(dense, authors, groups=None, classes=None):
    counts = Counts(sparse.csr_array(dense), np.maximum(dense.sum(axis=1), 1))
    groups = np.arange(len(dense)) if groups is None else groups
    rows = pd.DataFrame({"text": groups, "group": groups, "start": 0, "stop": 1})
    names = tuple(map(str, range(classes or max(authors) + 1)))
    return Dataset({WORDS: counts}, rows, np.asarray(authors), names)


def styled(sizes, difference=0.2, seed=0, features=600):
    random = np.random.default_rng(seed)
    styles = random.lognormal(0, difference, (len(sizes), features))
    authors = np.repeat(np.arange(len(sizes)), sizes)
    return random.poisson(2 * styles[authors]), authors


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


def test_the_model_is_ridge_regression_on_standardised_log_counts(monkeypatch):
    monkeypatch.setattr(kernel_ridge, "NOISE_RETURNED", 0)
    monkeypatch.setattr(kernel_ridge, "REPEAT_RIDGE", 0)
    monkeypatch.setattr(kernel_ridge, "INTERCEPT", 1e4)
    dense, authors = styled([12, 12, 12])
    known = np.arange(36) % 4 > 0
    rows = normalize(np.log1p(dense))
    deviations = rows[known].std(axis=0)
    rows = normalize((rows - rows[known].mean(axis=0)) / (deviations + deviations.mean() / 2))
    theirs = Ridge(kernel_ridge.RIDGE).fit(rows[known], np.eye(3)[authors[known]])
    expected = theirs.predict(rows[~known]) - 1 / 3
    whole = dataset_of(dense, authors)
    scores = MODEL.fit(whole.take(np.flatnonzero(known))).scores(whole.take(np.flatnonzero(~known)))
    np.testing.assert_allclose(normalize(scores, axis=0), normalize(expected, axis=0), atol=1e-4)


def test_the_closed_form_gives_the_figures_of_fitting_again():
    """Its word list and scaling see the held-out rows, but not their labels."""
    dense, authors = styled([60, 40, 40, 20], difference=0.07)
    whole = dataset_of(dense, authors, np.arange(160) // 4)
    splits = by_work(authors, whole.groups, 5, seed=0)
    closed = np.concatenate([scores for _, scores in MODEL.fit_each(whole, splits)])
    again = np.concatenate(
        [MODEL.fit(whole.take(s.training)).scores(whole.take(s.test)) for s in splits]
    )
    truth = authors[np.concatenate([split.test for split in splits])]
    accuracies = [(winners(scores) == truth).mean() for scores in (closed, again)]
    assert 0.4 < accuracies[0] < 0.9
    assert accuracies[0] == pytest.approx(accuracies[1], abs=0.03)
    assert np.corrcoef(closed.ravel(), again.ravel())[0, 1] > 0.99


def test_held_out_labels_and_unseen_rows_shape_nothing():
    dense, authors = styled([10, 10, 10])
    splits = [Split(np.arange(0, 28, 2), np.arange(1, 28, 2)), Split(np.arange(28), np.array([28]))]

    def scores(dense, authors):
        return [each for _, each in MODEL.fit_each(dataset_of(dense, authors), splits)]

    before = scores(dense, authors)
    relabelled = np.where(np.arange(30) % 2, (authors + 1) % 3, authors)
    np.testing.assert_allclose(scores(dense, relabelled)[0], before[0], atol=1e-9)
    dense[29] = 50
    np.testing.assert_array_equal(scores(dense, authors)[1], before[1])


def test_few_rows_and_many_get_the_same_scores():
    dense, authors = styled([10, 10, 10])
    whole = dataset_of(dense, authors)
    ((fitted, many),) = MODEL.fit_each(whole, [Split(np.arange(0, 30, 2), np.arange(1, 30, 2))])
    np.testing.assert_allclose(fitted.scores(whole.take(np.array([1, 3]))), many[:2], atol=1e-12)
    parts = fitted.contributions(whole.take(np.array([1, 3])), 0, 2)[WORDS]
    margin = (many - fitted.offsets)[:2].mean(axis=0)
    assert parts.sum() == pytest.approx(margin[0] - margin[2])


@pytest.mark.parametrize("sizes", [(200, 10), (100, 30, 5), (3, 3, 40, 40)])
def test_neither_little_text_nor_much_wins_the_close_calls(sizes):
    dense, authors = styled([size + 200 for size in sizes], difference=0.15)
    firsts = np.searchsorted(authors, authors)
    known = np.arange(len(authors)) - firsts >= 200
    whole = dataset_of(dense, authors)
    fitted = MODEL.fit(whole.take(np.flatnonzero(known)))
    right = winners(fitted.scores(whole.take(np.flatnonzero(~known)))) == authors[~known]
    assert right.reshape(len(sizes), -1).mean(axis=1).min() > 0.6


def test_neighbours_are_fitted_on_the_known_rows_alone():
    random = np.random.default_rng(0)
    known = random.poisson(np.linspace(2, 60, 30), (24, 30))
    asked = random.poisson(9, (7, 30))
    authors = random.permutation(np.arange(24) % 3)
    fitted = make_model("burrows", Options((WORDS,), mfw=10)).fit(
        dataset_of(known, authors, None, 4)
    )
    found = fitted.scores(dataset_of(asked, [0] * 7, None, 4))
    top = np.argsort(-known.sum(axis=0))[:10]
    rates = [normalize(side, "l1")[:, top] for side in (asked, known)]
    z = [stats.zmap(side, rates[1], ddof=1) for side in rates]
    expected = [cdist(z[0], z[1][authors == a], "cityblock").min(axis=1) / 10 for a in range(3)]
    np.testing.assert_allclose(-found[:, :3], np.transpose(expected))
    assert np.isnan(found[:, 3]).all()


def test_the_harder_simulation_leaves_out_the_work_on_the_same_subject():
    groups = np.arange(12)
    authors = groups // 4
    affinities = (groups[:, None] // 2 == groups // 2).astype(float)
    design = design_of(authors, groups, affinities, 4, seed=0)
    for split in design.other_subject:
        assert not set(split.test // 2) & set(split.training // 2)
    for split in design.other_author:
        assert not set(authors[split.test]) & set(authors[split.training])
    assert sorted(np.concatenate([split.test for split in design.other_work])) == list(groups)


def test_remoteness_tells_a_new_subject_from_a_new_kind():
    random = np.random.default_rng(0)
    zipf = 400 / np.arange(1, 2001)

    def rows(subjects, common=1.0):
        rates = np.tile(zipf, (len(subjects), 1))
        rates[:, :150] *= common
        for row, subject in zip(rates, subjects, strict=True):
            row[500 + 50 * subject : 550 + 50 * subject] *= 15
        return dataset_of(random.poisson(rates), [0] * len(subjects)).counts[WORDS]

    known = rows(np.arange(60) % 10)
    background = Background.fit(known, np.arange(60))
    usual = background.measure(known, np.arange(60))

    def sds(asked):
        pairs = zip(background.measure(asked), usual, strict=True)
        return [(new.mean() - old.mean()) / old.std() for new, old in pairs]

    assert max(np.abs(sds(rows(np.arange(20) % 10)))) < 1
    subject, kind = sds(rows([20] * 20))
    assert subject > 3 > 1 > abs(kind)
    assert sds(rows(np.arange(20) % 10, random.lognormal(0, 0.5, 150)))[1] > 3


def simulated(random, works, lead, authors=6):
    """Works of eight fragments, which err together."""
    groups = np.repeat(np.arange(works), 8)
    is_author = np.eye(authors, dtype=bool)[groups % authors]

    def noise():
        return random.normal(size=(works, authors))[groups] + random.normal(size=is_author.shape)

    scores = lead * is_author + noise()
    outside = np.where(is_author, np.nan, noise())
    zeros = np.zeros(len(groups))
    return Simulation(groups % authors, groups, scores, scores, outside, zeros, zeros, np.ones(6))


def test_the_interval_covers_the_error_on_new_works():
    random = np.random.default_rng(0)

    def errors(works):
        simulation = simulated(random, works, 2.5)
        return winners(simulation.other_work) != simulation.authors, simulation.groups

    truth = errors(4000)[0].mean()
    rates = [
        rate_of(wrong, np.ones(len(wrong)), groups) for wrong, groups in map(errors, [40] * 100)
    ]
    assert np.mean([rate.low <= truth <= rate.high for rate in rates]) >= 0.95
    assert np.isnan(rate_of(np.ones(2), np.zeros(2), np.arange(2)).rate)


@pytest.mark.parametrize("prior", [0, 0.25, 0.6])
def test_probabilities_come_true_with_outsiders_among_the_texts(prior):
    random = np.random.default_rng(1)
    open_set = OpenSet(simulated(random, 600, 3), 1, Difficulty.SAME_KIND, 6, prior)
    fresh = simulated(random, 3000, 3)
    is_outsider = random.random(len(fresh.authors)) < prior
    scores = np.where(is_outsider[:, None], simulated(random, 3000, 0).other_work, fresh.other_work)
    stated = open_set.probabilities(scores)[:, :-1]
    is_right = (stated.argmax(axis=1) == fresh.authors) & ~is_outsider
    for low, high in ((0, 0.5), (0.5, 0.8), (0.8, 1)):
        among = (stated.max(axis=1) > low) & (stated.max(axis=1) <= high)
        assert is_right[among].mean() == pytest.approx(stated.max(axis=1)[among].mean(), abs=0.05)


def test_undecided_lies_between_a_name_and_none():
    open_set = OpenSet(
        simulated(np.random.default_rng(2), 120, 9), 8, Difficulty.SAME_KIND, 6, 0.25
    )
    scatter = 3 * np.tile(np.eye(6), (2, 1))
    decisions = [open_set.decide(scatter + lead * np.eye(6)[0]) for lead in np.arange(0, 10, 0.25)]
    answers = [decision.verdict for decision in decisions]
    assert list(dict.fromkeys(answers)) == ["none", "undecided", "named"]
    assert answers.count("undecided") >= 4
    named = [decision for decision in decisions if decision.verdict == "named"]
    assert all(each.error.rate == pytest.approx(1 - each.probabilities[0]) for each in named)
    steady = open_set.decide(np.tile(0.5 * np.eye(6)[0], (12, 1)))
    assert steady.verdict == "undecided"
