from itertools import product

import numpy as np
import pytest
from scipy import stats
from scipy.special import expit

from stylodist.learn import differences
from stylodist.learn.differences import paired_differences
from stylodist.learn.tally import Tally, choose


def compare(correct, sizes, authors, settings=1):
    """Every so many rows of `correct` are one measure's settings."""
    scored = np.ones(authors.max() + 1, bool)
    tally = Tally([], correct, sizes, authors, np.arange(len(sizes)), len(scored))
    measures = np.arange(len(correct)).reshape(-1, settings)
    return paired_differences(tally, [choose(tally, m, scored) for m in measures], scored, seed=0)


def claims_any(found):
    return ((found.low > 0) | (found.high < 0)).any()


def simulated(random, styles, works, work_spread):
    """A real search for neighbours, so that works depend on each other as they do in a sweep.

    Each measure sees the authors' styles (measures × authors × features) through its own noise.
    """
    authors = np.repeat(np.arange(styles.shape[1]), works)
    sizes = random.integers(2, 9, len(authors))
    work_of = np.repeat(np.arange(len(authors)), sizes)
    centres = random.normal(styles[:, authors], work_spread)
    points = random.normal(centres[:, work_of]).astype(np.float32)
    distances = (points**2).sum(axis=2)[:, None] - 2 * points @ points.transpose(0, 2, 1)
    distances[:, work_of[:, None] == work_of] = np.inf
    right = authors[work_of][distances.argmin(axis=2)] == authors[work_of]
    return compare(np.array([np.bincount(work_of, row) for row in right]), sizes, authors)


@pytest.mark.parametrize(
    ("authors", "works", "measures"),
    [(2, 2, 2), (3, 3, 2), (2, 16, 2), (3, 8, 9), (8, 2, 2), (9, 2, 9), (12, 3, 4)],
)
def test_equal_measures_are_told_apart_at_most_once_in_twenty(
    authors, works, measures, monkeypatch
):
    monkeypatch.setattr(differences, "FLIPS", 1000)
    random = np.random.default_rng(0)
    claims = []
    for (signal, work_spread), _ in product([(1, 1.5), (0.6, 0.4), (0, 1)], range(100)):
        styles = np.tile(signal * random.normal(size=(authors, 8)), (measures, 1, 1))
        claims.append(claims_any(simulated(random, styles, works, work_spread)))
    assert np.mean(claims) <= 0.05


@pytest.mark.parametrize(("authors", "measures", "settings"), [(25, 2, 3), (15, 9, 20)])
def test_nor_when_each_measure_has_a_choice_of_settings(authors, measures, settings, monkeypatch):
    """Near ties between a measure's settings lower its held-out rate on all works at once."""
    monkeypatch.setattr(differences, "FLIPS", 1000)
    random = np.random.default_rng(0)
    owners = np.repeat(np.arange(authors), 3)
    sizes = np.full(len(owners), 40)
    claims = []
    for _ in range(150):
        ease = random.normal(0.7, 1, len(owners))
        skill = expit(random.normal(ease, 0.6, (measures * settings, len(owners))))
        claims.append(claims_any(compare(random.binomial(sizes, skill), sizes, owners, settings)))
    assert np.mean(claims) <= 0.05


@pytest.mark.parametrize(("authors", "works", "weaker"), [(4, 5, 0.3), (14, 3, 0.8)])
def test_a_better_measure_is_found(authors, works, weaker):
    random = np.random.default_rng(0)
    found = []
    for _ in range(30):
        styles = np.array([2, weaker, weaker])[:, None, None] * random.normal(size=(authors, 8))
        found.append(simulated(random, styles, works, 0.4).low[0] > 0)
    assert np.mean(found) >= 0.8


def test_one_pair_among_many_authors_is_near_scipys_paired_interval():
    random = np.random.default_rng(0)
    authors = np.repeat(np.arange(200), 2)
    correct = random.binomial(20, [[0.8], [0.75]], (2, 400))
    found = compare(correct, np.full(400, 20), authors)
    rates = correct.reshape(2, 200, 2).mean(axis=2) / 20
    expected = stats.ttest_rel(*rates).confidence_interval(1 - differences.FLIP_ERROR)
    assert (found.low[0], found.high[0]) == pytest.approx(expected, abs=0.001)


def test_measures_that_always_agreed_are_not_called_equal():
    found = compare(np.full((2, 30), 5), np.full(30, 5), np.arange(30) // 3)
    assert found.low[0] < found.difference[0] == 0 < found.high[0]
