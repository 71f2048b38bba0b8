import numpy as np
import pytest

from tests.measures.test_search import check, zipf


@pytest.mark.parametrize("name", ["rank-turbulence", "rank-turbulence:10"])
@pytest.mark.parametrize("length", [1, 7, 600, 3_000_000])
def test_screened_neighbours_equal_scipys(name, length):
    random = np.random.default_rng(length)
    counts = zipf(random, 150, 70, length, 0.3)
    counts[[40, 149]] = counts[0]
    check(counts, random.integers(0, 9, 150), [1, 30, 31, 70], 140, [name], extreme=True)
