import os
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from fsspec.implementations.local import LocalFileSystem

import stylodist
from stylodist.cli.main import main
from stylodist.engine import neighbours, strips
from stylodist.engine.store import Store, key
from tests import reference
from tests.corpora import SMALL, invented, write
from tests.engine.test_runner import JOB, assert_same, divide_finely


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

    searched.clear()
    stylodist.sweep(corpus, measures="spearman", **SMALL | {"lengths": [150, 200, 300]})
    assert searched == ["spearman"]

    searched.clear()  # A text that gives no fragment and moves no top word, and a new label.
    (corpus / "Cy_2.txt").rename(corpus / "Di_2.txt")
    result = stylodist.sweep(write(corpus, {"Ann_note": "zzz"}), measures="spearman", **SMALL)
    assert not searched
    reference.check_sweep(result, reference.read(corpus))
    assert stat.S_IMODE(cache_folder.stat().st_mode) == 0o700


@pytest.mark.parametrize(
    "change", [{"overlap": 0.25}, {"mfw": [10, 41, 120]}, {"start_rank": 2}, {"preset": "stylo"}]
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
    for number, path in enumerate(sorted(cache_folder.rglob("*.entry"))):
        data = bytearray(path.read_bytes())
        data[random.integers(len(data))] ^= 0x55
        path.write_bytes(data[: number * 10] if number % 3 == 0 else data)
    pd.testing.assert_frame_equal(stylodist.sweep(corpus, **SMALL).neighbours, before.neighbours)


def test_an_unusable_cache_fails_nothing(corpus, monkeypatch):
    monkeypatch.setenv("STYLODIST_CACHE", str(corpus / "Ann_0.txt" / "cache"))
    reference.check_sweep(stylodist.sweep(corpus, **SMALL), reference.read(corpus))


def test_trimming_takes_the_oldest_entries_and_nothing_else(tmp_path):
    store = Store(str(tmp_path), capacity=20_000)
    (tmp_path / "mine.entry").write_bytes(bytes(50_000))
    for number in range(4):
        store.put(key(number), {"x": np.zeros(1000)})
        os.utime(tmp_path / f"{key(number)}.entry", (number, number))
    store.trim()
    assert [store.get(key(number)) is not None for number in range(4)] == [False, False, True, True]
    assert (tmp_path / "mine.entry").exists()


def test_the_cache_command_and_its_cap(corpus, cache_folder, capsys, monkeypatch):
    stylodist.sweep(corpus, **SMALL)
    (cache_folder / "results" / "mine.txt").write_text("mine")
    assert main(["cache"]) == 0
    assert "18 entries" in capsys.readouterr().out
    monkeypatch.setenv("STYLODIST_CACHE_GB", "0.00002")
    stylodist.sweep(corpus, **SMALL)
    assert 0 < stylodist.cache().bytes <= 20_000
    assert main(["cache", "--clear"]) == 0
    assert [path.name for path in (cache_folder / "results").iterdir()] == ["mine.txt"]


def test_two_jobs_share_a_cache(addresses, monkeypatch):
    divide_finely(monkeypatch)
    with ThreadPoolExecutor(2) as pool:
        one, other = pool.map(lambda _: stylodist.sweep(addresses, workers=1, **JOB), range(2))
    assert_same(one, other)
    assert_same(stylodist.sweep(addresses, **JOB), one)


def test_a_full_disk_fails_nothing_and_leaves_no_scraps(corpus, cache_folder, monkeypatch):
    def half_write(self, path, data):
        Path(path).write_bytes(data[:100])
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(LocalFileSystem, "pipe_file", half_write)
    reference.check_sweep(stylodist.sweep(corpus, **SMALL), reference.read(corpus))
    assert not list((cache_folder / "results").iterdir())


KILLED_HALF_WAY = """
import os, signal, sys, stylodist
from stylodist.engine import neighbours, strips

strips.BLOCK_ROWS, absorb, done = 250, neighbours.Checkpoint.absorb, []

def watch(*arguments):
    done.append(absorb(*arguments))
    if len(done) == int(sys.argv[2]):
        os.kill(os.getpid(), signal.SIGKILL)

neighbours.Checkpoint.absorb, neighbours.CHECKPOINT_SHARE = watch, 1
stylodist.sweep(sys.argv[1], lengths=200, mfw="100:900:100")
"""


def test_a_killed_job_resumes(addresses, searched, monkeypatch, tmp_path):
    monkeypatch.setattr(strips, "BLOCK_ROWS", 250)
    job = {"lengths": 200, "mfw": "100:900:100", "quiet": True}
    with monkeypatch.context() as patch:
        patch.setenv("STYLODIST_CACHE", str(tmp_path))
        whole = stylodist.sweep(addresses, **job)
    total, half = len(searched), len(searched) // 2
    command = [sys.executable, "-c", KILLED_HALF_WAY, addresses, str(half)]
    assert subprocess.run(command, check=False).returncode == -9
    searched.clear()
    assert_same(stylodist.sweep(addresses, **job), whole)
    assert total - half <= len(searched) <= total - 0.8 * half
