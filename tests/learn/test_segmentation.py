from itertools import product

import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster, linkage
from sklearn.linear_model import Ridge
from sklearn.model_selection import LeaveOneOut, cross_val_predict

from stylodist.learn.segmentation import changes, cuts, strength
from stylodist.learn.segmentation.hands import NOBODY, divide
from stylodist.learn.segmentation.mixing import HandFinder
from stylodist.learn.segmentation.paths import Cells, stretch_bounds, viterbi
from stylodist.learn.segmentation.scale import Scale
from stylodist.learn.segmentation.splices import CELL, Run, Splicer
from stylodist.learn.segmentation.validation import divide_and_validate

SCALE = Scale(np.zeros(4), unit=1, level=1, variance=80)


def scores_of(truth, seed=0, level=1.0, noise=0.8):
    """Rows × 4 candidates. An outsider's rows are noise alone."""
    signal = (np.eye(5, 4)[truth] - 0.25 * (truth != NOBODY)[:, None]) * 4 / 3
    return level * signal + np.random.default_rng(seed).normal(0, noise, signal.shape)


def cells_of(count):
    return Cells.between(np.arange(count + 1) * CELL)


@pytest.mark.parametrize("seed", range(8))
def test_viterbi_finds_the_best_of_all_paths(seed):
    random = np.random.default_rng(seed)
    gains = random.normal(size=(7, 3))
    penalties = random.uniform(0, 1.5, 7)

    def total(path):
        return gains[range(7), path].sum() - penalties[1:][np.diff(path) != 0].sum()

    best = max(total(list(path)) for path in product(range(3), repeat=7))
    assert total(viterbi(gains, penalties)) == pytest.approx(best)


def test_stretches_go_to_their_authors_and_an_outsider_to_nobody():
    truth = np.repeat([0, 2, NOBODY, 1, 0], [80, 60, 100, 70, 90])
    path = divide(scores_of(truth), cells_of(len(truth)), SCALE, 300)
    assert path[stretch_bounds(path)[:-1]].tolist() == [0, 2, NOBODY, 1, 0]
    assert np.mean(path == truth) > 0.95


def test_a_weak_book_whose_scores_wander_is_not_divided():
    wander = 0.15 * np.sin(np.arange(2000) / 60)[:, None] * [1, -1, 0, 0]
    scores = np.array([0.45, 0.35, -0.4, -0.4]) + wander
    assert len(set(scores.argmax(axis=1))) == 2
    assert len(set(divide(scores, cells_of(2000), SCALE, 300))) == 1


def test_a_seam_moves_to_a_near_division_and_not_to_a_far_one():
    sharp = scores_of(np.repeat([0, 1], 100), noise=0)
    blurred = np.array([sharp[max(n - 5, 0) : n + 6].mean(axis=0) for n in range(200)])
    for division, expected in ((103, 103), (125, 100)):
        cells = cells_of(200)
        cells.seam_costs[division] = 0.4
        assert stretch_bounds(divide(blurred, cells, SCALE, 300))[1] == expected


def test_the_scale_ignores_the_units_of_a_models_scores():
    authors = np.repeat(np.arange(4), 50)
    works = np.arange(200) // 25
    scores = scores_of(authors, noise=0.3)
    distances = 1e-3 * scores - np.random.default_rng(1).uniform(5, 9, (200, 1))
    scaled = [Scale.fit(each, authors, works, 500).apply(each) for each in (scores, distances)]
    np.testing.assert_allclose(*scaled, atol=1e-6)
    assert scaled[0][np.arange(200), authors].mean() == pytest.approx(1, abs=0.15)


def test_the_quick_check_gives_shares_only_for_a_mixed_text():
    authors = np.repeat(np.arange(4), 40)
    finder = HandFinder.fit(scores_of(authors, noise=0.2), authors, np.arange(160) // 20, 2500)
    starts = np.arange(40) * 1250

    def shares(truth, level=1.0):
        return finder.shares(scores_of(truth, 1, level, 0.2), starts, starts + 2500)

    np.testing.assert_allclose(shares(np.repeat([3, 1], [30, 10])), [0, 0.25, 0, 0.75], atol=0.03)
    assert shares(np.repeat(3, 40)) is None
    assert shares(np.repeat(3, 40), level=0.3) is None
    assert shares(np.repeat(NOBODY, 40)) is None
    assert shares(np.repeat([3, 1], [38, 2])) is None  # Such as a preface.


def test_a_splice_blends_only_at_its_seams():
    runs = [Run(np.tile(np.eye(3)[author], (300, 1)), author, author) for author in range(3)]
    splice = Splicer(runs, 500, seed=0).collaboration(6, 3000)
    bounds = stretch_bounds(splice.truth)
    assert len(bounds) == 7
    own = splice.scores[np.arange(len(splice.truth)), splice.truth]
    assert own[bounds[1:-1]] == pytest.approx(0.55)
    assert own[bounds[1:-1] + 5] == pytest.approx(1)


@pytest.mark.parametrize("noise", [0.8, 1.7])
def test_the_stated_share_is_the_share_that_is_right(noise):
    scale = SCALE._replace(variance=noise**2 * CELL)
    runs = [Run(scores_of(np.repeat(n % 4, 600), n, noise=noise), n % 4, n) for n in range(12)]
    truth = np.repeat(np.arange(120) % 4, np.random.default_rng(0).integers(32, 128, 120))
    scores = scores_of(truth, 99, noise=noise)
    division, validation = divide_and_validate(scores, cells_of(len(truth)), scale, runs, 250, 0)
    right = np.mean(np.repeat(division.authors, np.diff(division.bounds)) == truth)
    assert right > 0.75
    assert validation.false_seams.rate < 0.2
    assert validation.expected_accuracy(1, 4) == validation.accuracy
    assert validation.accuracy < validation.expected_accuracy(0.5, 4) < 1
    assert validation.accuracy == pytest.approx(right, abs=0.07)


def test_the_best_cut_has_the_largest_sum_of_squares():
    blocks = np.random.default_rng(0).normal(size=(30, 8))
    squares = {cut: cuts.between_squares(blocks, np.arange(30) < cut) for cut in range(3, 28)}
    cut = max(squares, key=squares.get)
    within = sum(len(side) * side.var(axis=0).mean() for side in (blocks[:cut], blocks[cut:]))
    assert cuts.best_cut(blocks) == (cut, pytest.approx(30 * blocks.var(axis=0).mean() - within))


@pytest.mark.parametrize("seed", range(4))
def test_pieces_are_grouped_as_scipys_ward_groups_them(seed):
    blocks = np.random.default_rng(seed).normal(size=(80, 6))
    edges = cuts._pieces(blocks)
    means = [part.mean(axis=0) for part in np.split(blocks, edges[1:-1])]
    groups = fcluster(linkage(np.repeat(means, np.diff(edges), axis=0), "ward"), 2, "maxclust")
    assert cuts.alternation(blocks).tolist() == (groups != groups[0]).tolist()


def test_the_discriminant_is_ridge_regression_with_each_block_left_out():
    blocks = np.random.default_rng(0).normal(size=(24, 10))
    side = np.arange(24) < 9
    blocks[side] += 1
    blocks -= blocks.mean(axis=0)
    expected = cross_val_predict(Ridge(10), blocks, side * 1.0, cv=LeaveOneOut())
    log_odds = changes._Discriminant.of(blocks).log_odds(side)
    assert np.corrcoef(expected, log_odds)[0, 1] == pytest.approx(1)


def test_the_limit_from_books_is_passed_by_one_new_book_in_ten():
    random = np.random.default_rng(0)
    sizes = random.lognormal(-1, strength.TYPICAL_LOG_SPREAD, (2000, 7))
    passed = [row[0] > strength.limit_from_books(row[1:], np.arange(6)) for row in sizes]
    assert np.mean(passed) == pytest.approx(0.1, abs=0.025)
