import socket
from concurrent.futures import ThreadPoolExecutor

import dask
import numpy as np
import pandas as pd
import pytest
from dask.task_spec import Task
from distributed import Client, LocalCluster
from scipy import sparse
from threadpoolctl import threadpool_info

import stylodist
from stylodist.engine import graph, reading, strips
from stylodist.engine.blas import one_thread
from stylodist.engine.runner import Embedded
from tests import reference
from tests.corpora import invented, pairs_of, punctuated

JOB = {"lengths": [700, 1500], "mfw": [50, 301, 1000], "quiet": True}


@pytest.fixture(scope="module")
def cluster():
    with LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        processes=True,
        host="127.0.0.1",
        protocol="tcp://",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
    ) as cluster:
        yield cluster


@pytest.fixture
def sweep(addresses, monkeypatch, tmp_path_factory):
    def uncached(**settings):
        monkeypatch.setenv("STYLODIST_CACHE", str(tmp_path_factory.mktemp("cache")))
        return stylodist.sweep(addresses, **JOB | settings)

    return uncached


def divide_finely(monkeypatch):
    monkeypatch.setattr(reading, "BATCH_BYTES", 50_000)
    monkeypatch.setattr(strips, "BLOCK_ROWS", 37)
    monkeypatch.setattr(strips, "BANDS", 3)
    monkeypatch.setattr(strips, "TASK_SECONDS", 1e-5)


def assert_same(one, other):
    for name in [*one.tables, "neighbours"]:
        pd.testing.assert_frame_equal(getattr(one, name), getattr(other, name), check_exact=True)


def test_the_last_task_to_end_lifts_the_blas_limit():
    def blas_threads():
        return {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"}

    with ThreadPoolExecutor(1) as first, ThreadPoolExecutor(1) as second:
        with one_thread():
            pass  # It loads SciPy's BLAS.
        before = blas_threads()
        early = one_thread()
        late = one_thread()
        first.submit(early.__enter__).result()
        second.submit(late.__enter__).result()
        first.submit(early.__exit__, None, None, None).result()
        assert blas_threads() == {1}
        second.submit(late.__exit__, None, None, None).result()
        assert blas_threads() == before


def test_blocks_and_workers_change_nothing(sweep, monkeypatch):
    whole = sweep(workers=1)
    divide_finely(monkeypatch)
    assert_same(sweep(workers=3), whole)


def test_a_cluster_of_processes_equals_scipy_and_threads(sweep, cluster, addresses, monkeypatch):
    embedded = sweep()
    divide_finely(monkeypatch)
    with monkeypatch.context() as patch:
        patch.setattr(Embedded, "each", None)  # Nothing may run here.
        result = sweep(scheduler=cluster.scheduler_address)
    reference.check_sweep(result, reference.read(addresses))
    assert_same(result, embedded)


def test_an_active_client_is_used(sweep, cluster):
    with Client(cluster) as client:
        before = cluster.scheduler.n_tasks
        sweep(measures="labbe")
        assert cluster.scheduler.n_tasks > before
        assert client.status == "running"


def test_a_workers_error_keeps_its_message(corpus, cluster):
    (corpus / "Ann_9.txt").write_bytes(b"\x89PNG\r\n\x1a\n" + bytes(99))
    with pytest.raises(stylodist.StylodistError, match=r"Ann_9\.txt is not plain text"):
        stylodist.sweep(corpus, scheduler=cluster.scheduler_address, quiet=True)


def test_an_absent_scheduler_is_named(corpus):
    with socket.socket() as reserved, dask.config.set({"distributed.comm.timeouts.connect": 0.3}):
        reserved.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{reserved.getsockname()[1]}"
        with pytest.raises(stylodist.StylodistError, match=f"cannot connect to {address}"):
            stylodist.sweep(corpus, scheduler=address)


def arrays_in(value):
    if isinstance(value, np.ndarray):
        yield value
    elif sparse.issparse(value):
        yield from (value.data, value.indices)
    elif isinstance(value, list | tuple):
        for each in value:
            yield from arrays_in(each)


@pytest.mark.parametrize("kind", ["attribute", "classify", "explore", "contrast", "verify"])
def test_no_task_changes_what_other_threads_read(kind, monkeypatch):
    """SciPy sorts a sparse array in place for as little as a square root."""
    changed, watched = [], []

    def watching(key, call, *inputs):
        def run(*values):
            shared = list(arrays_in([values, list(call.keywords.values())]))
            before = [array.tobytes() for array in shared]
            result = call(*values)
            watched.extend(shared)
            changed.extend(key for a, b in zip(shared, before, strict=True) if a.tobytes() != b)
            return result

        return Task(key, run, *inputs)

    monkeypatch.setattr(graph, "Task", watching)
    settings = {
        "attribute": {"disputed": invented("A", 1, seed=1)},
        "classify": {"features": "words+punctuation", "models": "svc,best,ensemble,mlp"},
        "contrast": {"primary": "Ann", "length": 100},
    }
    given = pairs_of(12) if kind == "verify" else punctuated(invented())
    getattr(stylodist, kind)(given, workers=1, quiet=True, **settings.get(kind, {}))
    assert watched and not changed
