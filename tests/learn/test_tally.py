from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from scipy.stats import rankdata

import stylodist
from stylodist.learn import tally as scores
from tests.corpora import SMALL, invented, write
from tests.reference import NINE


def mean_tpr(rows):
    """Exactly, from (author, group, right) for each fragment."""
    rates = [[right for a, _, right in rows if a == author] for author in {row[0] for row in rows}]
    return sum(Fraction(sum(rate), len(rate)) for rate in rates) / len(rates)


def plain_summary(answers, settings):
    """Each author's best TPR, and the held-out mean, by the protocol's words."""
    settings = sorted(settings, key=lambda s: (np.inf if pd.isna(s[1]) else s[1], NINE.index(s[0])))
    any_rows = answers[settings[0]]
    best = [
        max(mean_tpr([row for row in answers[s] if row[0] == author]) for s in settings)
        for author in sorted({row[0] for row in any_rows})
    ]
    held = []
    for group in {row[1] for row in any_rows}:
        chosen = max(settings, key=lambda s: mean_tpr([r for r in answers[s] if r[1] != group]))
        held += [row for row in answers[chosen] if row[1] == group]
    return best, mean_tpr(held)


@pytest.mark.parametrize("seed", range(3))
def test_summary_follows_the_protocol(tmp_path, seed):
    texts = invented(["Ann", "Bob", "Cy", "Di"], seed=seed, difference=0.25)
    texts |= invented(["Solo"], 1, seed=9) | invented(["Brief"], 2, 220, seed=8)
    texts["Bob_stolen"] = texts["Ann_0"][:2500]
    result = stylodist.sweep(write(tmp_path, texts), **SMALL)
    about = result.texts.set_index("text")
    family_of = dict(zip(result.tpr.measure, result.tpr.family, strict=True))
    everywhere = {"Ann", "Bob", "Cy", "Di"}
    for table, length, authors in (
        (result.summary, 150, everywhere | {"Brief"}),
        (result.summary, 300, everywhere),
        (result.comparison, 150, everywhere),
    ):
        answers = {}
        for setting, rows in result.neighbours.query(f"length == {length}").groupby(
            ["measure", "mfw"], dropna=False
        ):
            own, theirs = about.loc[rows.text], about.loc[rows.neighbour_text]
            triples = zip(own.author, own.group, theirs.author, strict=True)
            answers[setting] = [(a, group, a == b) for a, group, b in triples if a in authors]
        rows, bests = table[table.length == length], []
        for row in rows.itertuples():
            settings = [s for s in answers if row.family in ("all", family_of[s[0]])]
            best, held_out = plain_summary(answers, settings)
            bests.append(np.array(best, float))
            assert (row.best, row.held_out) == pytest.approx((bests[-1].mean(), float(held_out)))
            assert row.held_out_low <= row.held_out <= row.held_out_high
        places = rankdata(-np.array(bests[:-1]), "min", axis=0).mean(axis=1)
        np.testing.assert_allclose(rows.mean_rank, [*places, np.nan])

    confusion = result.confusion[result.confusion.length == 300]
    right = confusion[confusion.author == confusion.attributed_to].set_index("author").fragments
    diagonal = (right / confusion.groupby("author").fragments.sum()).fillna(0).mean()
    assert diagonal == pytest.approx(result.summary.held_out.iloc[-1])


def answers_at(result, length):
    """For each setting, (author, group, right) for each fragment."""
    about = result.texts.set_index("text")
    answers = {}
    neighbours = result.neighbours[result.neighbours.length == length]
    for setting, rows in neighbours.groupby(["measure", "mfw"], dropna=False):
        own, theirs = about.loc[rows.text], about.loc[rows.neighbour_text]
        triples = zip(own.author, own.group, theirs.author, strict=True)
        answers[setting] = [(author, group, author == named) for author, group, named in triples]
    return answers


def test_each_measure_has_its_row_and_differences_are_between_those(corpus):
    result = stylodist.sweep(corpus, **SMALL)
    answers = answers_at(result, 300)
    rows = result.measures[result.measures.length == 300].set_index("measure")
    assert tuple(rows.index) == NINE
    for measure in NINE:
        _, held_out = plain_summary(answers, [s for s in answers if s[0] == measure])
        assert rows.held_out[measure] == pytest.approx(float(held_out))
    pairs = result.differences[result.differences.length == 300]
    assert list(pairs) == ["measure", "other", "length", "difference", "low", "high"]
    assert len(pairs) == 9 * 8
    gaps = rows.held_out[pairs.measure].to_numpy() - rows.held_out[pairs.other].to_numpy()
    np.testing.assert_allclose(pairs.difference, gaps, atol=1e-12)
    assert ((pairs.low < pairs.difference) & (pairs.difference < pairs.high)).all()


def test_the_choice_of_length_is_held_out():
    lowered = 0
    for seed in range(4):
        texts = invented("ABCD", seed=seed, difference=0.2)
        job = {"lengths": "150:250:20", "mfw": 40, "measures": "manhattan", "quiet": True}
        result = stylodist.sweep(texts, **job)
        (chosen,) = result.recommendation.itertuples()
        rows = {n: answers_at(result, n)["manhattan", 40] for n in range(150, 251, 20)}
        held = []
        for author, group, _ in rows[chosen.length]:
            rates = {n: float(mean_tpr([r for r in rows[n] if r[1] != group])) for n in rows}
            length = min(n for n in rates if rates[n] >= max(rates.values()) - 0.01)
            held.append((author, group, mean_tpr([r for r in rows[length] if r[1] == group])))
        own = mean_tpr(rows[chosen.length])
        assert chosen.held_out == pytest.approx(float(min(mean_tpr(held), own)))
        lowered += mean_tpr(held) < own
    assert lowered


@pytest.mark.parametrize(("works", "skill"), [(2, 0.7), (3, 0.9), (3, 0.99), (8, 0.6)])
def test_intervals_cover_the_truth_when_works_differ(works, skill):
    random, authors, covered, widths = np.random.default_rng(0), 8, [], []
    for _ in range(200):
        sizes = random.integers(10, 120, authors * works)
        correct = random.binomial(sizes, random.beta(3 * skill, 3 * (1 - skill), len(sizes)))
        owners, groups = np.repeat(np.arange(authors), works), np.arange(len(sizes))
        tally = scores.Tally([], correct[None], sizes, owners, groups, authors)
        chosen = np.zeros((1, len(sizes)), int)
        (low,), (high,) = scores.intervals(tally, chosen, np.ones(authors, bool), 0)
        covered.append(low <= skill <= high)
        widths.append(high - low)
    assert np.mean(covered) >= 0.9
    assert np.mean(widths) < 0.35


def test_authors_with_one_tested_work_get_a_binomial_interval():
    authors = np.arange(400)
    correct = (authors % 4 == 0)[None].astype(float)
    tally = scores.Tally(
        [scores.Setting("m", 1, "f")], correct, np.ones(400), authors, authors, 400
    )
    low, high = scores.intervals(tally, np.zeros((1, 400), int), np.ones(400, bool), seed=0)[:, 0]
    assert (low, high) == pytest.approx((0.208, 0.293), abs=0.006)  # .25 ± 1.96 √(.25 · .75 / 400).
