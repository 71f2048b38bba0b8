import numpy as np
import pytest
from scipy.spatial.distance import jensenshannon
from scipy.stats import spearmanr, zscore

from tests.reference import check_nearest, distances

MATRIX = np.array([[0, 1, 1, 2], [1, 0, 3, 1.001], [1, 3, 0, 4], [2, 1.001, 4, 0]])
GROUPS, NEAREST = np.arange(4), np.array([1, 1, 1, 1.001])


def test_comparison_allows_only_ties():
    check_nearest(MATRIX, GROUPS, [2, 0, 0, 1], NEAREST, exact=False)
    for neighbour, distance, exact in (
        ([2, 0, 0, 1], NEAREST, True),
        ([1, 3, 0, 1], NEAREST, False),
        ([0, 0, 0, 1], NEAREST, False),
        ([1, 0, 0, 1], NEAREST * 1.0001, False),
    ):
        with pytest.raises(AssertionError):
            check_nearest(MATRIX, GROUPS, neighbour, distance, exact)


def test_formulas_are_scipys():
    counts = np.random.default_rng(0).poisson(3, (6, 30))
    z = zscore(counts, ddof=1)
    expected = {
        "jensen-shannon": jensenshannon(counts[0], counts[1], 2) ** 2,
        "spearman": 1 - spearmanr(counts[0], counts[1]).statistic,
        "burrows": abs(z[0] - z[1]).mean(),
    }
    for measure, value in expected.items():
        assert distances(measure, counts, 100, 30)[0, 1] == pytest.approx(value)
