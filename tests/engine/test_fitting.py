import tracemalloc
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pytest

import stylodist
from stylodist import Session, StylodistError
from stylodist.corpus.opening import open_corpus
from stylodist.counting import pruning, vocabulary
from stylodist.counting.notation import parse_families
from stylodist.counting.scheme import Counting
from stylodist.counting.vocabulary import Selection
from stylodist.engine import fitting, memory, reading
from stylodist.engine.features import fit_families
from tests.corpora import WORDS, invented

COUNTING_POOL = pa.proxy_memory_pool(pa.default_memory_pool())  # It must outlive its buffers.


@pytest.fixture(autouse=True)
def several_batches(monkeypatch):
    monkeypatch.setattr(reading, "BATCH_TEXTS", 2)


@pytest.mark.parametrize(
    ("features", "selection"),
    [
        ("words:1-5", Selection(most=150)),
        ("words:2", Selection(culling=40, stop_words=(WORDS[0],), start_rank=7, most=40)),
        ("words:4", Selection(most=60)),  # Most of them occur once, and tie.
        ("chars:7-8", Selection(most=300)),
    ],
)
def test_pruning_changes_nothing_in_the_top_features(features, selection, monkeypatch):
    monkeypatch.setattr(fitting, "PRUNED_OCCURRENCES", 0)
    families = parse_families(features)
    with Session() as session:
        corpus = session.prepare(open_corpus(invented()), Counting()).tokenised
        assert fitting._worth_pruning(corpus, families[0], selection)
        ((pruned, top),) = fit_families(session, corpus, families, selection)
        ((whole, ranking),) = fit_families(session, corpus, families, replace(selection, most=None))
        ranks = [np.concatenate(session.gather(*part.ranks)) for part in (pruned, whole)]
    for column, whole_column in zip(top.space, ranking.space, strict=True):
        assert list(column) == list(whole_column[: selection.most])
    assert top[1:] == ranking[1:]
    assert ranking.usable_occurrences == ranking.space.totals.sum()
    expected = np.where(ranks[1] < selection.most, ranks[1], vocabulary.UNRANKED)
    np.testing.assert_array_equal(ranks[0], expected)


def test_hashes_tell_similar_names_apart():
    names = pa.array([f"{a} {b}" for a in WORDS for b in WORDS])
    assert len(np.unique(pruning._hashes_of(names))) == len(names)
    assert pruning._hashes_of(names[5:7]).tolist() == pruning._hashes_of(names)[5:7].tolist()


@pytest.mark.parametrize("dry_run", [False, True])
def test_a_vocabulary_too_large_is_refused_before_it_is_counted(corpus, dry_run, monkeypatch):
    for module in (memory, fitting):
        monkeypatch.setattr(module, "computer_memory", lambda: 3e6)
    monkeypatch.setattr(vocabulary, "tally", lambda *_, **__: pytest.fail("it was counted"))
    with pytest.raises(StylodistError, match=r"words:1-5 would need [\d.]+ MB, .* has 3 MB"):
        stylodist.features(corpus, features="words:1-5", dry_run=dry_run)


def test_the_estimate_is_near_the_peak():
    (family,) = parse_families("words:1-5")
    with Session(workers=1) as session:
        corpus = session.prepare(open_corpus(invented(words=9000)), Counting()).tokenised
        streams = session.gather(*corpus.streams)
    estimate = fitting._peak_bytes(corpus, fitting._density(streams[0], family), None, 1)
    vocabulary.tally(streams[0], family)
    usual = pa.default_memory_pool()
    pa.set_memory_pool(COUNTING_POOL)
    tracemalloc.start()
    try:
        vocabulary.fit([vocabulary.tally(each, family) for each in streams], Selection(), family)
        peak = tracemalloc.get_traced_memory()[1] + COUNTING_POOL.max_memory()
    finally:
        tracemalloc.stop()
        pa.set_memory_pool(usual)
    assert estimate / 2 < peak < estimate * 2  # NumPy's and Arrow's peaks need not coincide.
