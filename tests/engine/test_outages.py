"""A cluster that loses its workers, its driver or its client."""

import os
import shutil
import warnings
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import numpy as np
import pytest
from distributed import Client

import stylodist
from stylodist import StylodistError
from stylodist.api import submitting
from stylodist.engine import arrays, stalls
from stylodist.engine.detaching import is_alive
from stylodist.engine.graph import task
from stylodist.results import matrixfiles, zarrfiles
from tests.clusters import ROOT, CommandCluster, driver_of, ended, wait_for
from tests.engine.test_runner import assert_same


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """Its cache, and so its records of jobs, are not the client's."""
    folder = tmp_path_factory.mktemp("cluster")
    environment = {"STYLODIST_CACHE": str(folder / "cache")}
    with (
        CommandCluster(folder, environment) as cluster,
        Client(cluster.address, set_as_default=False) as cluster.client,
    ):
        yield cluster


@pytest.fixture
def job(corpus, tmp_path):
    path = tmp_path / "job.toml"
    path.write_text('kind = "sweep"\ncorpus = "corpus"\nlengths = 300\nmeasures = "manhattan"\n')
    return path


def workers(cluster):
    return cluster.client.scheduler_info(n_workers=-1)["workers"]


def with_a_worker(cluster):
    if not workers(cluster):
        cluster.worker(f"worker-{len(cluster.processes)}")
        wait_for(lambda: workers(cluster))


def kill_workers(cluster):
    for process in cluster.processes[1:]:
        process.kill()
    wait_for(lambda: not workers(cluster))


def left_on(cluster):
    def leftovers(dask_scheduler):
        return [*dask_scheduler.tasks, *(set(dask_scheduler.worker_plugins) - {"shuffle"})]

    return cluster.client.run_on_scheduler(leftovers)


@contextmanager
def in_background(cluster, *nodes):
    """Yields the session, the future of the tasks' results, and the warnings so far."""
    with (
        warnings.catch_warnings(record=True) as said,
        stylodist.Session(cluster.address) as session,
        ThreadPoolExecutor(1) as pool,
    ):
        warnings.simplefilter("always")
        try:
            yield session, lambda: pool.submit(session.gather, *nodes), said
        finally:
            session.cancel()


def has(said, words):
    return any(words in str(warning.message) for warning in said)


def test_a_worker_that_pauses_at_400_mb(cluster):
    def fill(dask_worker):
        import psutil

        used = psutil.Process().memory_info().rss
        dask_worker.ballast = b"x" * max(0, 360_000_000 - used)

    def empty(dask_worker):
        del dask_worker.ballast

    kill_workers(cluster)
    cluster.worker("small", "--memory-limit", "400MB")
    wait_for(lambda: workers(cluster))
    with in_background(cluster, task(os.getpid)) as (_, start, said):
        cluster.client.run(fill)
        wait_for(lambda: [w["status"] for w in workers(cluster).values()] == ["paused"])
        results = start()
        wait_for(lambda: has(said, "every worker has paused near its memory limit of 400 MB"))
        assert has(said, "larger --memory-limit") and not results.done()
        cluster.client.run(empty)
        assert results.result(90) == [cluster.processes[-1].pid]


def test_the_loss_of_all_workers(cluster):
    with_a_worker(cluster)
    with in_background(cluster, task(os.getpid)) as (session, start, said):
        events = []
        session.listeners.append(events.append)
        kill_workers(cluster)
        results = start()
        wait_for(lambda: has(said, "has no workers. Start one with 'dask worker'"))
        assert (events[-1].stage, events[-1].finished) == (stalls.STAGE, False)
        worker = cluster.worker("returned")
        assert results.result(90) == [worker.pid]
        wait_for(lambda: events[-1].finished)


def test_a_late_worker_with_other_code_is_refused(cluster, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "stylodist", tmp_path / "stylodist", ignore=lambda *_: ["__pycache__"])
    (tmp_path / "stylodist/added.py").write_text("ADDED = 1\n")
    with_a_worker(cluster)
    with in_background(cluster, task(os.getppid)) as (session, start, _):
        kill_workers(cluster)
        monkeypatch.setitem(cluster.environment, "PYTHONPATH", str(tmp_path))
        cluster.worker("other")
        with pytest.raises(StylodistError, match="joined late has stylodist's code"):
            start().result(90)
        kill_workers(cluster)
        waiting = start()
        wait_for(lambda: left_on(cluster))
        session.cancel()
        with pytest.raises(stylodist.CancelledError):
            waiting.result(90)


def test_submitted_jobs(cluster, job, tmp_path, monkeypatch):
    kill_workers(cluster)
    settings = {"scheduler": cluster.address, "out": tmp_path / "results"}
    killed = stylodist.submit(job, **settings)
    queued = stylodist.submit(job, **settings | {"out": tmp_path / "queued"})
    wait_for(lambda: stylodist.status(killed.id).stage == stalls.STAGE)
    assert "no workers" in wait_for(lambda: stylodist.status(killed.id).warnings)[0]
    assert stylodist.status(queued.id).state == "queued"
    assert stylodist.cancel(queued.id).state == "cancelled"

    with monkeypatch.context() as patch:
        patch.setenv("STYLODIST_CACHE", cluster.environment["STYLODIST_CACHE"])
        driver = driver_of(killed.id)
    with_a_worker(cluster)
    cluster.client.run(lambda dask_worker: setattr(dask_worker.state, "nthreads", 0))
    wait_for(lambda: left_on(cluster))
    driver.kill()
    assert ended(killed.id).state == "failed" and not is_alive(driver)
    wait_for(lambda: not left_on(cluster))
    cluster.client.run(lambda dask_worker: setattr(dask_worker.state, "nthreads", 1))

    again = stylodist.submit(job, **settings)
    monkeypatch.setenv("STYLODIST_CACHE", str(tmp_path / "another computer"))
    done = ended(again.id, scheduler=cluster.address)
    assert (done.state, done.folder) == ("done", settings["out"])
    assert_same(stylodist.load(done.folder), stylodist.run(job, quiet=True))
    assert {path.name for path in tmp_path.glob("*results*")} == {"results"}
    wait_for(lambda: not left_on(cluster))


def test_what_the_cluster_cannot_reach_is_said_at_submission(cluster, job, tmp_path, monkeypatch):
    settings = {"scheduler": cluster.address, "out": tmp_path / "results"}
    with pytest.raises(StylodistError, match=r"on the cluster, corpus: memory://here.* not exist"):
        stylodist.submit(job, corpus="memory://here", **settings)

    @contextmanager
    def unseen_marker(out):
        yield str(tmp_path / "only on the client")

    monkeypatch.setattr(submitting, "_marker_near", unseen_marker)
    with pytest.raises(StylodistError, match="cannot reach the folder for the results"):
        stylodist.submit(job, **settings)
    assert stylodist.status() == []


@pytest.mark.parametrize("shared", [True, False])
def test_workers_write_the_tiles_if_they_can(cluster, corpus, tmp_path, monkeypatch, shared):
    with_a_worker(cluster)
    monkeypatch.setattr(matrixfiles, "CSV_CELLS", 0)
    monkeypatch.setattr(arrays, "TILE_ROWS", 20)
    moved = []

    def handover(deposit, collect):
        if not shared:
            deposit.keywords["inbox"] = str(tmp_path / "not mounted")
        return arrays.Handover(deposit, lambda *given: moved.append(collect(*given)))

    monkeypatch.setattr(zarrfiles, "Handover", handover)
    job = {"length": 310, "measure": "manhattan", "quiet": True}
    stylodist.distances(corpus, scheduler=cluster.address, out=tmp_path / "there", **job)
    here = stylodist.distances(corpus, out=tmp_path / "here", **job)
    np.testing.assert_array_equal(stylodist.load(tmp_path / "there"), here)
    assert len(moved) == (len(here.lazy.tiled.rows) ** 2 if shared else 0)
    for file in (tmp_path / "here/distances.zarr").rglob("*"):
        twin = tmp_path / "there" / file.relative_to(tmp_path / "here")
        assert file.is_dir() or file.read_bytes() == twin.read_bytes()


def worker_info(status="running", seen=0, gpu=0, **tasks):
    return {
        "status": status,
        "last_seen": seen,
        "memory_limit": 4e8,
        "resources": {"GPU": gpu},
        "metrics": {"task_counts": tasks},
    }


@pytest.mark.parametrize(
    ("at", "needs_card", "message"),
    [
        (lambda now: [], False, "no workers"),
        (lambda now: [worker_info(executing=1)], False, "no worker answers"),
        (lambda now: [worker_info("paused", now)], False, "every worker has paused"),
        (lambda now: [worker_info("paused", now, ready=1), worker_info(seen=now)], False, "holds"),
        (lambda now: [worker_info(seen=now)], True, "no worker has a GPU"),
        (lambda now: [worker_info(seen=now, gpu=1)], True, None),
        (lambda now: [worker_info("paused", now), worker_info(seen=now)], False, None),
        (lambda now: [worker_info("paused" if now % 3 else "running", now)], False, None),
    ],
)
def test_a_stall_is_told_once_within_twenty_seconds(at, needs_card, message, recwarn):
    with stalls.StallWatch(stylodist.Session().stage) as watch:
        for now in range(1, 20):
            watch.observe(dict(enumerate(at(now))), needs_card, now)
    assert [message in str(warning.message) for warning in recwarn] == ([True] if message else [])
