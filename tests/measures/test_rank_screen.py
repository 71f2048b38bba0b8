import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stylodist.measures import rank_screen, search
from tests.measures.test_search import check, nearest, zipf

SPEARMANS = ["spearman", "spearman-delta"]


@pytest.fixture
def rechecks(monkeypatch):
    """For each window searched: its points, and the share of their pairs that passed."""
    windows = []
    search_window = rank_screen._Screen.search_window

    def counted(screen, first, last):
        passed = search_window(screen, first, last)
        windows.append((last + 1 - first, passed / max(screen.pairs, 1) / (last + 1 - first)))
        return passed

    monkeypatch.setattr(rank_screen._Screen, "search_window", counted)
    return windows


@settings(max_examples=30)
@given(
    seed=st.integers(0, 2**32),
    rows=st.integers(2, 70),
    start=st.integers(20, 200),
    length=st.sampled_from([1, 3, 40, 600, 100_000]),
    unevenness=st.sampled_from([0.0, 0.3, 3.0]),
    block_rows=st.integers(10, 70),
)
def test_screened_neighbours_equal_scipys(seed, rows, start, length, unevenness, block_rows):
    random = np.random.default_rng(seed)
    mfw = (start + random.integers(1, 2 + start // 25, 12).cumsum()).tolist()
    assert rank_screen.screened_features(mfw) < rank_screen.WORTHWHILE * sum(mfw)
    counts = zipf(random, rows, mfw[-1], length, unevenness)
    counts[random.integers(rows)] = counts[0]
    groups = np.append([0, 1], random.integers(0, 5, rows - 2))
    check(counts, np.sort(groups) if seed % 2 else groups, mfw, block_rows, SPEARMANS)


@pytest.mark.parametrize("length", [60, 2500])
def test_the_screen_changes_no_bit_and_passes_few_pairs(length, rechecks, monkeypatch):
    counts = zipf(np.random.default_rng(length), 900, 1200, length)
    job = counts, np.arange(900) // 40, list(range(101, 1201, 35)), 600, SPEARMANS
    screened = nearest(*job)
    assert np.median([share for points, share in rechecks if points > 2]) < 0.03
    monkeypatch.setattr(search, "is_worth_screening", lambda *_: False)
    for name, full in nearest(*job).items():
        np.testing.assert_array_equal(screened[name].neighbour, full.neighbour)
        np.testing.assert_array_equal(screened[name].distance, full.distance)


def test_the_screen_gives_up_where_all_rows_are_alike(rechecks):
    counts = np.tile(zipf(np.random.default_rng(0), 1, 300, 900), (60, 1))
    check(counts, np.arange(60), list(range(200, 300, 2)), 60, ["spearman"])
    assert sum(points > 2 for points, _ in rechecks) == 1


def test_the_widest_screened_ranks_do_not_overflow(rechecks):
    counts = zipf(np.random.default_rng(0), 7, 16_382, 5_000_000, 0.1)
    check(counts, np.arange(7), list(range(15_382, 16_383, 200)), 4, SPEARMANS)
    assert any(points > 2 for points, _ in rechecks)
