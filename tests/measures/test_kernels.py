import numba
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import entropy, rankdata

from stylodist.measures import products
from stylodist.measures.catalogue import MEASURES
from stylodist.measures.columns import Columns
from stylodist.measures.logarithm import log


@pytest.mark.parametrize(("dtype", "error"), [(np.float32, 3e-7), (np.float64, 1e-15)])
def test_logarithm(dtype, error):
    compiled = numba.njit(lambda x: log(x))
    x = np.exp(np.random.default_rng(0).uniform(-30, 30, 2000)).astype(dtype)
    np.testing.assert_allclose([*map(compiled, x)], np.log(x.astype(float)), error, error)
    assert np.isfinite(compiled(dtype(0)))


@pytest.mark.parametrize("cpu", [products._CPU, {}], ids=["this", "other"])
@pytest.mark.parametrize(("rows", "width"), [(2, 2), (45, 3200), (7, 16_382)])
@pytest.mark.parametrize("ties", [0, 0.3, 0.9])
def test_rank_products_are_exact_at_the_extremes(rows, width, ties, cpu, monkeypatch):
    monkeypatch.setattr(products, "_CPU", cpu)
    scores = np.random.default_rng(0).random((rows, width))
    scores[:2].sort()  # The largest products, all in a row.
    ranks = (2 * rankdata(np.maximum(scores, ties), axis=1) - width - 1).astype(np.int16)
    ((_, _, sums),) = products.RankProducts(ranks, ranks).strip(0, rows, rows)
    np.testing.assert_array_equal(sums[0, :rows, 0, :rows], ranks.astype(int) @ ranks.astype(int).T)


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
