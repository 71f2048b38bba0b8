from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from stylodist.block import Block
from stylodist.measures.catalogue import MEASURES, measure_named
from stylodist.measures.columns import Columns
from stylodist.measures.declaration import passes
from stylodist.measures.nearest import Nearest
from stylodist.measures.prepared import prepare
from stylodist.measures.search import search
from tests import reference


def block_of(counts, first=0):
    rows = sparse.csr_array(counts.astype(np.int32))
    starts, features = rows.indptr.astype(np.int64), rows.indices.astype(np.uint32)
    return Block(first, starts, features, rows.data, int(counts[0].sum()))


def nearest(counts, groups, mfw, block_rows, names=reference.ALL, scan=None):
    edges = [*range(0, len(counts), block_rows), len(counts)]
    blocks = [block_of(counts[start:stop], start) for start, stop in pairwise(edges)]
    groups, found = groups.astype(np.int32), {}
    for work in passes([measure_named(name) for name in names], mfw, counts.shape[1]):
        terms = work.lead.preparation.column_terms
        columns = Columns.merge([Columns.of(block, mfw[-1], terms) for block in blocks])
        ready = [prepare(b, columns, groups[b.first : b.first + b.rows], work) for b in blocks]
        for (name, _, first), part in search(ready, ready, work, scan).items():
            whole = found.setdefault(name, Nearest.unknown(len(part.distance), len(counts)))
            whole.absorb(part, 0, first)
    return found


def floor_of(name, mfw):
    """What cancellation can leave between all but identical rows, as docs/measures.md says."""
    if name in ("euclidean", "argamon", "matusita", "clark", "jensen-shannon-delta"):
        return 2e-6
    return 1e-5 if name == "cosine-delta" and mfw < 3 else 1e-11


def check(counts, groups, mfw, block_rows, names=reference.ALL, scan=None, extreme=False):
    found = nearest(counts, groups, mfw, block_rows, names, scan)
    assert set(found) == set(names)
    for name, (distance, neighbour) in found.items():
        for k, m in enumerate(mfw[: len(distance)]):
            matrix = reference.distances(name, counts, counts[0].sum(), m)
            reference.check_nearest(
                matrix,
                groups,
                neighbour[k],
                distance[k],
                name in reference.EXACT,
                f"{name} {m}",
                floor_of(name, m) if extreme else 1e-11,
            )
    return found


def zipf(random, rows, width, length, unevenness=0.5):
    weights = random.lognormal(0, unevenness, (rows, width)) / np.arange(1, width + 1)
    return random.multinomial(length, weights / weights.sum(axis=1, keepdims=True))


@settings(max_examples=100)
@given(
    seed=st.integers(0, 2**32),
    rows=st.integers(2, 50),
    width=st.integers(1, 70),
    length=st.sampled_from([1, 2, 7, 40, 600, 65_535, 65_536, 3_000_000]),
    unevenness=st.sampled_from([0.0, 0.3, 3.0]),
    block_rows=st.integers(4, 50),
)
def test_neighbours_equal_scipys(seed, rows, width, length, unevenness, block_rows):
    random = np.random.default_rng(seed)
    counts = zipf(random, rows, width, length, unevenness)
    counts[random.integers(rows)] = counts[0]
    groups = np.append([0, 1], random.integers(0, 5, rows - 2))
    groups = np.sort(groups) if seed % 2 else groups
    mfw = sorted(set(random.integers(1, width + 1, 4).tolist()))
    check(counts, groups, mfw, block_rows, extreme=True)


@pytest.mark.parametrize("length", [12, 400])
def test_block_size_changes_nothing_over_many_tiles(length):
    random = np.random.default_rng(length)
    counts, groups = (
        zipf(random, 700, 90, length),
        np.repeat([0, 1, 2, 1, 3], [300, 7, 93, 20, 280]),
    )
    whole = check(counts, groups, [5, 33, 80], 700)
    for block_rows in (61, 300):
        for name, part in nearest(counts, groups, [5, 33, 80], block_rows).items():
            # Entropy's weights are sums of logarithms, which round block by block.
            np.testing.assert_allclose(part, whole[name], 1e-12 * (name == "entropy"), err_msg=name)


def test_a_tie_goes_to_the_first_fragment():
    counts = zipf(np.random.default_rng(0), 600, 50, 300)
    copies = [3, 250, 290, 599]
    counts[copies] = counts[3]
    for name, (distance, neighbour) in nearest(counts, np.arange(600), [20, 50], 280).items():
        assert (neighbour[:, copies] == [250, 3, 3, 3]).all(), name
        assert (distance[:, copies] == 0).all(), name


def test_a_fragment_with_none_of_the_top_words_is_at_distance_one():
    counts = np.array([[0, 0, 0, 9], [4, 3, 2, 0], [0, 0, 0, 9], [2, 3, 4, 0]])
    found = check(counts, np.arange(4), [3], 4)
    for name in ("cosine", "spearman", "jensen-shannon", "soergel"):
        assert (found[name].distance[0, 0], found[name].neighbour[0, 0]) == (1, 1)


@pytest.mark.parametrize("width", [9000, 16_382, 16_383, 70_000])
def test_ranks_of_a_wide_vocabulary_do_not_overflow(width):
    counts = zipf(np.random.default_rng(0), 7, width, 5_000_000, 0.1)
    check(counts, np.arange(7), [width], 4, ["spearman", "spearman-delta"])


def test_measures_with_the_same_sums_share_a_pass():
    shared = [[m.name for m in work.measures] for work in passes([*MEASURES.values()], [5], 9)]
    assert ["manhattan", "soergel", "labbe"] in shared


@pytest.mark.parametrize("name", reference.NINE)
def test_a_one_sided_search_finds_the_same_neighbours_for_its_queries(name):
    counts = zipf(np.random.default_rng(5), 300, 260, 900)
    groups = np.arange(300, dtype=np.int32) // 20
    mfw = list(range(150, 260, 10))
    sample = np.arange(0, 300, 7)
    (work,) = passes([measure_named(name)], mfw, 260)
    columns = Columns.of(block_of(counts), mfw[-1])
    halves = [
        prepare(block_of(counts[first : first + 150], first), columns, groups[first:][:150], work)
        for first in (0, 150)
    ]
    queries = prepare(block_of(counts[sample], 300), columns, groups[sample], work)
    (found,) = search(halves, [queries], work, one_sided=True).values()
    whole = nearest(counts, groups, mfw, 150, [name])[name]
    np.testing.assert_array_equal(found.neighbour, whole.neighbour[:, sample])
    np.testing.assert_allclose(found.distance, whole.distance[:, sample], rtol=1e-12)
