import numpy as np
import pandas as pd
import pytest

import stylodist
from stylodist import StylodistError
from stylodist.engine import strips
from stylodist.studies.sweep import lengths, sampling
from stylodist.studies.sweep.sampling import sample_queries
from stylodist.studies.sweep.settings import SweepSettings
from tests.corpora import SMALL, invented, write

KEYS = ["measure", "mfw", "length", "fragment"]


@pytest.mark.parametrize("features", ["words", "words+chars:2"])
def test_a_querys_neighbour_is_that_of_the_full_search(corpus, monkeypatch, features):
    write(corpus, invented(["Solo"], 1, seed=5))
    exact = stylodist.sweep(corpus, features=features, **SMALL)
    monkeypatch.setattr(strips, "BLOCK_ROWS", 16)
    sampled = stylodist.sweep(corpus, features=features, queries=27, **SMALL)
    expected = sampled.neighbours[KEYS].merge(exact.neighbours)
    pd.testing.assert_frame_equal(sampled.neighbours, expected, rtol=1e-9)
    labbe = sampled.neighbours.query("measure == 'labbe' and length == 150")
    assert labbe.text.astype(str).value_counts().to_dict() == dict.fromkeys(invented(), 3)
    assert sampled.summary.sampled.all() and not exact.summary.sampled.any()
    assert set(sampled.summary.fragments) == {27}
    assert "150 (sampled)" in str(sampled)
    assert sampled.recommendation.candidates[0] == 4


def test_a_sample_estimates_the_full_figure_though_works_differ_in_size():
    texts = invented(works=2, words=6000, difference=0.6)
    others = invented(works=1, words=500, seed=3)  # Short works in a style of their own.
    texts |= {f"{name}odd": text for name, text in others.items()}
    job = {"lengths": 100, "mfw": 60, "measures": "manhattan", "quiet": True}
    exact = stylodist.sweep(texts, **job).summary.iloc[-1]
    results = [stylodist.sweep(texts, queries=63, seed=seed, **job) for seed in range(12)]
    samples = pd.concat([result.summary.tail(1) for result in results])
    unweighted = np.mean([r.tpr.correct.sum() / r.tpr.fragments.sum() for r in results])
    assert samples.held_out.mean() == pytest.approx(exact.held_out, abs=0.03)
    assert unweighted < exact.held_out - 0.05
    assert samples.held_out.nunique() > 1
    assert (samples.held_out_low <= exact.held_out).all()
    assert (samples.held_out_high >= exact.held_out).all()


@pytest.mark.parametrize("seed", range(20))
def test_a_sample_is_spread_evenly(seed):
    random = np.random.default_rng(seed)
    sizes = random.integers(1, 30, 24)
    groups = np.repeat(np.arange(24), sizes)
    authors = groups // 6
    scored = np.array([True, False, True, True])
    count = int(random.integers(6, 18 if seed % 2 else sizes.sum()))
    queries = sample_queries(authors, groups, scored, count, random)
    assert len(np.unique(queries)) == len(queries) == min(count, scored[authors].sum())
    assert scored[authors[queries]].all()
    taken = np.bincount(groups[queries], minlength=24)
    with_more = (taken < sizes) & scored[np.arange(24) // 6]
    assert (taken[with_more] >= taken.max() - 1).all()
    works = np.count_nonzero(taken.reshape(4, 6), axis=1)[scored]
    assert works.min() >= max(2, works.max() - 1)


def test_every_fragment_of_a_work_is_as_likely_to_be_drawn():
    groups = np.repeat([0, 1], [7, 11])
    random = np.random.default_rng(0)
    draws = [sample_queries(0 * groups, groups, np.ones(1, bool), 6, random) for _ in range(2000)]
    shares = np.bincount(np.concatenate(draws)) / 2000
    np.testing.assert_allclose(shares, np.repeat([3 / 7, 3 / 11], [7, 11]), atol=0.04)


def test_the_default_ladder_samples_its_short_rungs_and_repeats(tmp_path, monkeypatch):
    monkeypatch.setattr(lengths, "MOST_FRAGMENTS", 60)
    monkeypatch.setattr(sampling, "DEFAULT_QUERIES", 30)
    corpus = write(tmp_path / "corpus", invented(words=2000))
    job = {"measures": "burrows", "mfw": 50, "quiet": True}
    result = stylodist.sweep(corpus, out=tmp_path / "out", **job)
    overall = result.summary[result.summary.family == "all"]
    assert overall.length.min() == 221
    assert set(overall.fragments[overall.sampled]) == {30}
    assert 30 < overall.fragments[~overall.sampled].max() <= 60
    monkeypatch.undo()  # The job file says what was sampled, whatever the defaults become.
    monkeypatch.setenv("STYLODIST_CACHE", str(tmp_path / "cache"))
    again = stylodist.run(tmp_path / "out", out=tmp_path / "again", quiet=True)
    pd.testing.assert_frame_equal(again.summary, result.summary)


def test_the_work_grows_in_step_with_the_corpus():
    job = {"lengths": 20, "mfw": 50, "measures": "burrows", "queries": 100, "dry_run": True}
    small, large = (stylodist.sweep(invented(works=n), quiet=True, **job) for n in (3, 24))
    growth = large.fragments[20] / small.fragments[20]
    assert large.core_seconds / small.core_seconds == pytest.approx(growth, rel=0.05)


def test_a_sample_too_small_or_too_large(corpus):
    with pytest.raises(StylodistError, match=r"--queries: 5 is too few.*6 or more"):
        stylodist.sweep(corpus, queries=5, **SMALL)
    assert not stylodist.sweep(corpus, queries=10**6, **SMALL).summary.sampled.any()
    assert "exact_from" in SweepSettings(corpus=corpus, exact_from=200).unused()
