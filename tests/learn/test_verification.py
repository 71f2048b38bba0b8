import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import cosine
from sklearn import metrics

from stylodist.learn.pairs import impostors, lambdag
from stylodist.learn.pairs.documents import Comparison, sentence_sizes
from stylodist.learn.pairs.kinds import boundary_of_kinds
from stylodist.learn.pairs.measures import auc, cllr, macro_f1, pan_measures
from stylodist.learn.pairs.ratios import Ratios
from tests.conftest import needs


@pytest.mark.parametrize(
    ("system", "published"),
    [
        ("boenninghoff", [0.969, 0.928, 0.936, 0.918, 0.933]),
        ("weerasinghe", [0.953, 0.880, 0.891, 0.882, 0.904]),
    ],
)
def test_pan_2020s_figures(data, system, published):
    def read(name, field):
        lines = (data("verification") / f"pan20/{name}.jsonl").read_text().splitlines()
        return {row["id"]: row[field] for row in map(json.loads, lines)}

    truth, answers = read("truth", "same"), read(f"{system}-large.answers", "value")
    same = np.array([*truth.values()])
    given = np.array([answers.get(name, 0.5) for name in truth])
    assert [auc(same, given), *pan_measures(same, given).values()] == pytest.approx(
        published, abs=5e-4
    )


def test_cllr_and_macro_f1():
    same, ratios = np.array([True, True, True, False]), np.array([3, 1, 1 / 7, 1 / 3])
    assert cllr(same, np.log(ratios)) == pytest.approx(
        ((np.log2(4 / 3) + 1 + 3) / 3 + np.log2(4 / 3)) / 2
    )
    assert macro_f1(same, ratios > 1) == pytest.approx(
        metrics.f1_score(same, ratios > 1, average="macro")
    )


SENTENCES = st.lists(st.lists(st.integers(0, 3), min_size=1, max_size=14), min_size=1, max_size=5)


@given(SENTENCES, SENTENCES, SENTENCES)
@settings(max_examples=40)
def test_lambdag_is_the_packages(known, questioned, others):
    needs("lambdag")
    from lambdag import LambdaGMethod

    reference = (others + known[::-1] + questioned)[: len(known) + 2]
    everything, random = known + questioned + reference, np.random.default_rng(7)
    draws = np.array([random.choice(len(reference), len(known), replace=False) for _ in range(3)])
    theirs = LambdaGMethod("tokens", 10, "kneser_ney", False, False, 3, random_seed=7)
    expected = theirs._lambdag_score(
        *([tuple(map(str, s)) for s in side] for side in (known, questioned, reference))
    )
    numbered = lambdag.Sentences.of(
        np.concatenate(everything), np.array([len(s) for s in everything])
    )
    first, second = len(known), len(known) + len(questioned)
    found = numbered.evidence(np.arange(first), np.arange(first, second), draws + second)
    assert found.sum() / np.log(10) == pytest.approx(expected, abs=1e-9)


def test_a_draw_repeats_no_sentence():
    draws = lambdag.draw(np.arange(10, 20), 7, np.random.default_rng(0))
    assert all(len(set(row)) == 7 for row in draws) and set(draws.ravel()) == set(range(10, 20))


def test_impostors_round_by_round(monkeypatch):
    monkeypatch.setattr(impostors, "ROUNDS", 8)
    roots, pool = np.random.default_rng(1).random((14, 30)), np.arange(2, 14)
    allowed = (pool != 5)[None]
    comparison = Comparison(np.array([[0, 1]]), [pool, pool], [allowed, allowed])
    (found,) = impostors.impostors(roots, comparison, np.random.default_rng(0))
    random, x = np.random.default_rng(0), roots**2 / (roots[pool] ** 2).std(axis=0)
    masks, present, scores = random.random((30, 8)) < 0.5, random.random((100, 8)) < 0.3, []
    for mask, taking_part in zip(masks.T, present.T, strict=True):
        for one, other in ((0, 1), (1, 0)):
            apart = [
                cosine(x[other, mask], x[n, mask])
                for n in (one, *pool[pool != 5][taking_part[:11]])
            ]
            scores.append(1 / (1 + sorted(apart).index(apart[0])))
    assert found == pytest.approx(np.reshape(scores, (-1, 2)).mean(axis=0))


def test_calibration_finds_the_true_ratio():
    """Between unit normals that lie 2 apart, ln LR = 2x, whatever the classes' sizes."""
    random = np.random.default_rng(0)
    same = random.random(20_000) < 0.2
    fitted = Ratios.fit(random.normal(np.where(same, 1, -1)), same)
    assert fitted.log_ratio(np.array([-1.0, 0, 1])) == pytest.approx([-2, 0, 2], abs=0.1)


def test_few_pairs_bound_the_ratio_and_noise_gives_none():
    same = np.arange(20) < 8
    extreme = Ratios.fit(same + np.linspace(0, 0.1, 20), same).log_ratio(np.array([-1e3, 1e3]))
    assert np.exp(extreme) == pytest.approx([1 / 9, 13], rel=1e-3)
    random, same = np.random.default_rng(0), np.arange(100) < 50
    ratios = [Ratios.fit(random.normal(size=100), same).log_ratio(np.ones(1)) for _ in range(50)]
    assert np.median(np.abs(ratios)) == 0 and np.max(np.abs(ratios)) < np.log(2)


def test_the_interval_covers_the_true_ratio():
    random = np.random.default_rng(0)
    same = np.arange(300) < 150
    covered = []
    for _ in range(100):
        low, high = Ratios.fit(random.normal(np.where(same, 1, -1)), same).interval(np.ones(1))
        covered.append(low[0] < 2 < high[0])
        assert high[0] - low[0] < 1.5
    assert np.mean(covered) > 0.88


def test_marks_stay_with_the_sentence_before_them():
    tokens = np.array(['"', "go", "!", '"', "she", "said", ".", "ready.", "so"])
    is_word = np.array([token[0].isalpha() for token in tokens])
    ends = np.array([token[-1] in ".!" for token in tokens])
    assert list(sentence_sizes(is_word, ends)) == [4, 3, 1, 1]


@pytest.mark.parametrize(("step", "boundary"), [(0, None), (7, pytest.approx(3.5, abs=0.8))])
def test_a_reference_of_one_kind_or_two(step, boundary):
    random = np.random.default_rng(0)
    works = np.repeat(np.arange(60), 8)
    authors = works // 3
    involvement = random.normal(size=20)[authors] + random.normal(size=len(works))
    passages = {"author": authors, "work": works, "involvement": involvement + step * (works % 2)}
    assert boundary_of_kinds(pd.DataFrame(passages)) == boundary
