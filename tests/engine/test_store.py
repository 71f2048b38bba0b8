import os
import stat

import numpy as np
import pandas as pd
import pytest

import stylodist
from stylodist.engine import neighbours
from stylodist.engine.store import Store, key
from tests import reference
from tests.corpora import SMALL, invented, write


@pytest.fixture
def searched(monkeypatch):
    """The measures that are computed, task by task."""
    names, search = [], neighbours.search

    def watch(*blocks, work, scan):
        names.extend(measure.name for measure in work.measures)
        return search(*blocks, work=work)

    monkeypatch.setattr(neighbours, "search", watch)
    return names


def test_only_what_is_missing_is_computed(corpus, searched, cache_folder):
    stylodist.sweep(corpus, measures="manhattan,spearman", **SMALL)
    searched.clear()
    result = stylodist.sweep(corpus, measures="manhattan,spearman,labbe", **SMALL)
    assert searched == ["labbe", "labbe"]
    reference.check_sweep(result, reference.read(corpus))
    assert stat.S_IMODE(cache_folder.stat().st_mode) == 0o700


@pytest.mark.parametrize(
    "change", [{"overlap": 0.25}, {"mfw": [10, 41, 120]}, {"punctuation": True}]
)
def test_a_changed_setting_gets_no_stale_result(corpus, searched, change):
    for settings in (SMALL, SMALL | change):
        stylodist.sweep(corpus, measures="burrows", **settings)
    assert len(searched) == 4


def test_a_changed_text_gets_no_stale_result(corpus):
    stylodist.sweep(corpus, **SMALL)
    write(corpus, {"Bob_1": " ".join(reversed(invented()["Bob_1"].split()))})
    reference.check_sweep(stylodist.sweep(corpus, **SMALL), reference.read(corpus))


def test_damaged_entries_are_computed_again(corpus, cache_folder):
    before = stylodist.sweep(corpus, **SMALL)
    random = np.random.default_rng(0)
    for number, path in enumerate(sorted(cache_folder.rglob("*.npz"))):
        data = bytearray(path.read_bytes())
        data[random.integers(len(data))] ^= 0x55
        path.write_bytes(data[: number * 10] if number % 3 == 0 else data)
    pd.testing.assert_frame_equal(stylodist.sweep(corpus, **SMALL).neighbours, before.neighbours)


def test_an_unusable_cache_fails_nothing(corpus, monkeypatch):
    monkeypatch.setenv("STYLODIST_CACHE", str(corpus / "Ann_0.txt" / "cache"))
    reference.check_sweep(stylodist.sweep(corpus, **SMALL), reference.read(corpus))


def test_trimming_takes_the_oldest_entries_and_nothing_else(tmp_path):
    store = Store(str(tmp_path), capacity=20_000)
    (tmp_path / "mine.npz").write_bytes(bytes(50_000))
    for number in range(4):
        store.put(key(number), {"x": np.zeros(1000)})
        os.utime(tmp_path / f"{key(number)}.npz", (number, number))
    store.trim()
    assert [store.get(key(number)) is not None for number in range(4)] == [False, False, True, True]
    assert (tmp_path / "mine.npz").exists()
