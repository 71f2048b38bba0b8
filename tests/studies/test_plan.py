import shutil
import tracemalloc
from types import SimpleNamespace

import numpy as np
import pytest

import stylodist
from stylodist.cli.main import main
from stylodist.engine import strips
from stylodist.measures.catalogue import MEASURES
from stylodist.measures.columns import Columns
from stylodist.measures.declaration import passes
from stylodist.measures.prepared import prepare
from stylodist.measures.search import search
from tests import reference
from tests.corpora import SMALL
from tests.measures.test_search import block_of, zipf


def test_a_dry_run_describes_the_job_and_does_none_of_it(corpus, tmp_path, cache_folder, capsys):
    texts, out = reference.read(corpus), tmp_path / "out"
    plan = stylodist.sweep(corpus, dry_run=True, **SMALL)
    assert plan.fragments == {n: len(reference.fragments(texts, n)[0]) for n in (150, 300)}
    assert plan.tasks == 2 * 7
    for kind in ("sweep", "features", "distances"):
        assert main([kind, str(corpus), "--dry-run", "--out", str(out)]) == 0
        lines = capsys.readouterr().out.splitlines()
        assert {"Fragments", "Tasks", "Memory per task", "Disk", "Time"} <= {
            x.split(":")[0] for x in lines
        }
    assert not out.exists()
    assert not stylodist.cache().entries


def test_results_too_large_for_the_disk_are_refused(corpus, tmp_path, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=5e5))
    with pytest.raises(stylodist.StylodistError, match=r"need [\d.]+ MB of disk.* 0.5 MB free"):
        stylodist.distances(corpus, length=20, out=tmp_path / "out")


@pytest.mark.parametrize("name", ["burrows", "spearman-delta", "jensen-shannon", "labbe"])
def test_the_memory_estimate_holds_a_tasks_peak(name):
    counts, groups = (
        zipf(np.random.default_rng(0), 1200, 4000, 1500),
        np.arange(600, dtype=np.int32),
    )
    blocks = [block_of(counts[:600]), block_of(counts[600:], 600)]
    (work,), columns = (
        passes([MEASURES[name]], range(200, 2001, 200), 4000),
        Columns.of(blocks[0], 2000),
    )

    def task():
        a, b = (prepare(block, columns, groups + block.first, work) for block in blocks)
        search([a], [b], work)

    task()
    tracemalloc.start()
    task()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < strips.Strip(work, (range(600),), (range(600, 1200),), 1500).memory < 10 * peak
