import os
import subprocess
import sys
from pathlib import Path

import numba
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import entropy, rankdata

from stylodist.measures.catalogue import MEASURES
from stylodist.measures.columns import Columns
from stylodist.measures.logarithm import log
from stylodist.measures.products import RankProducts
from stylodist.measures.ranks import Ranks


@pytest.mark.parametrize(("dtype", "error"), [(np.float32, 3e-7), (np.float64, 1e-15)])
def test_logarithm(dtype, error):
    compiled = numba.njit(lambda x: log(x))
    x = np.exp(np.random.default_rng(0).uniform(-30, 30, 2000)).astype(dtype)
    np.testing.assert_allclose([*map(compiled, x)], np.log(x.astype(float)), error, error)
    assert np.isfinite(compiled(dtype(0)))


@pytest.mark.parametrize(("rows", "width"), [(2, 2), (5, 7), (45, 3200), (7, 16_382)])
@pytest.mark.parametrize("ties", [0, 0.3, 0.9])
def test_rank_products_are_exact_at_the_extremes(rows, width, ties):
    scores = np.random.default_rng(0).random((rows, width))
    scores[:2].sort()  # The largest products, all in a row.
    values = (2 * rankdata(np.maximum(scores, ties), axis=1) - width - 1).astype(np.int16)
    ranks = Ranks(values, None, None, values.min(axis=1).astype(np.int64))
    ((_, _, sums),) = RankProducts(ranks, ranks).strip(0, rows, rows)
    exact = values.astype(int) @ values.astype(int).T
    np.testing.assert_array_equal(sums[0, :rows, 0, :rows], exact)


WITHOUT_NUMBA = """
import numpy as np
from tests.measures.test_search import block_of, check, zipf
from stylodist.measures import matrix
from stylodist.measures.catalogue import MEASURES
from stylodist.measures.columns import Columns
from tests import reference

assert not hasattr(matrix.transposed, "py_func")
random = np.random.default_rng(0)
counts = zipf(random, 9, 12, 30)
check(counts, np.arange(9) // 2, [5, 12], 5)
check(zipf(random, 60, 4, 3), np.arange(60), [4], 60, ["jensen-shannon"])
check(zipf(random, 9, 60, 90), np.arange(9), [*range(40, 60)], 5, ["spearman", "spearman-delta"])
block = block_of(counts)
for name, measure in MEASURES.items():
    if not measure.whole_vocabulary:
        columns = Columns.of(block, 12, measure.preparation.column_terms)
        ready = matrix.operand(block, columns, measure, 12, np.dtype(float))
        found = matrix.transposed(matrix.tile(ready, ready, measure, 12, np.dtype(float)))
        np.testing.assert_allclose(found, reference.distances(name, counts, 30, 12), atol=1e-7)
"""


def test_kernels_run_as_plain_python():
    subprocess.run(
        [sys.executable, "-W", "error::RuntimeWarning", "-c", WITHOUT_NUMBA],
        env=os.environ | {"NUMBA_DISABLE_JIT": "1"},
        cwd=Path(__file__).parents[2],
        check=True,
    )


@given(
    st.lists(st.tuples(st.integers(0, 50), st.integers(0, 50)), max_size=12),
    st.sampled_from([1, 2, 30]),
)
def test_the_screen_holds_the_divergence(pairs, factor):
    x, y = np.array([(1, 1), *pairs], float).T * [[factor], [1]]
    measure = MEASURES["jensen-shannon"]
    sums = [sum(map(term, x, y)) for term in measure.terms]
    a, b = ((1 / row.sum(), np.log(row.sum()), 1e-13) for row in (x, y))
    low, high = measure.interval(sums, a, b, len(x))
    assert measure.finish(sums, a, b, len(x)) <= low
    p, q = x / x.sum(), y / y.sum()
    assert (
        low <= entropy((p + q) / 2, base=2) - (entropy(p, base=2) + entropy(q, base=2)) / 2 <= high
    )


def test_column_statistics_pass_the_range_of_int64():
    rows = 4_000_000
    columns = Columns(
        rows, np.array([rows * 50_000]), np.array([rows * (50_000**2 + 1000**2)]), 0, 0
    )
    assert columns.spread()[0] / rows == pytest.approx(1000, rel=1e-6)
