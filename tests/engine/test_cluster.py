import os
import pickle
import signal
import subprocess
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from importlib.metadata import version
from uuid import uuid4

import dask
import pandas as pd
import psutil
import pytest
import yaml
from distributed import Client
from distributed.comm.tcp import TCP
from threadpoolctl import threadpool_info, threadpool_limits

import stylodist
from stylodist import StylodistError
from stylodist.engine import cluster as cluster_module
from stylodist.engine import connecting, merging, neighbours, strips
from stylodist.engine.checkpoints import Record
from stylodist.engine.graph import task
from stylodist.engine.session import Session
from stylodist.measures.cuda import device
from stylodist.measures.matrix import fill_on_cpu
from stylodist.measures.search import scan_on_cpu
from tests.clusters import ROOT, CommandCluster, ended, wait_for
from tests.corpora import invented, pairs_of
from tests.engine.test_runner import JOB, assert_same, divide_finely


@pytest.fixture(scope="module")
def tls(tmp_path_factory, program):
    """The deployment's own certificates and configuration."""
    program("openssl")
    folder = tmp_path_factory.mktemp("security")
    subprocess.run([ROOT / "deploy/make-certificates.sh", folder / "tls"], check=True)
    text = (ROOT / "deploy/tls.yaml").read_text().replace("/tls/", f"{folder}/tls/")
    (folder / "tls.yaml").write_text(text)
    return folder / "tls.yaml"


@pytest.fixture(scope="module")
def running(tls, tmp_path_factory):
    folder = tmp_path_factory.mktemp("cluster")
    environment = {"DASK_CONFIG": str(tls), "STYLODIST_CACHE": str(folder / "cache")}
    with CommandCluster(folder, environment) as cluster:
        cluster.worker("plain")
        cluster.worker("carded", "--resources", "GPU=1")
        yield cluster


@pytest.fixture
def client(running, tls):
    comm = yaml.safe_load(tls.read_text())["distributed"]["comm"]
    merged = dask.config.merge(dask.config.get("distributed.comm"), comm)
    with (
        dask.config.set({"distributed.comm": merged}),
        Client(running.address, set_as_default=False) as client,
    ):
        client.wait_for_workers(2, 60)
        yield client


@pytest.fixture(scope="module")
def embedded(addresses, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("STYLODIST_CACHE", str(tmp_path_factory.mktemp("cache")))
        return stylodist.sweep(addresses, **JOB)


@pytest.fixture(autouse=True)
def many_tasks(embedded, monkeypatch):
    divide_finely(monkeypatch)
    monkeypatch.setattr(merging, "WAVE_SECONDS", 0)
    monkeypatch.setattr(merging, "WAVE_TASKS", 30)


def after_results(monkeypatch, count, action):
    """Act once so many strips are searched. Returns a list that grows with each strip."""
    merge_on_workers, seen = merging.merge_on_workers, []

    def watched(session, todo, receive, advance):
        def watch(seconds):
            seen.append(advance(seconds))
            if len(seen) == count:
                action()

        merge_on_workers(session, todo, receive, watch)

    monkeypatch.setattr(neighbours, "merge_on_workers", watched)
    return seen


def executed(client, prefix):
    """How many tasks of a kind each worker has run."""

    def count(dask_worker):
        log = dask_worker.state.log
        return dask_worker.name, sum(
            str(e[0]).startswith(prefix) and e[1:3] == ("executing", "memory") for e in log
        )

    return Counter(dict(client.run(count).values()))


def test_over_tls(running, client, addresses, embedded):
    assert running.address.startswith("tls://")
    assert_same(stylodist.sweep(addresses, scheduler=running.address, **JOB), embedded)
    for job in (stylodist.features, stylodist.distances):
        there, here = (
            job(addresses, length=500, scheduler=running.address),
            job(addresses, length=500),
        )
        pd.testing.assert_frame_equal(there.compute(), here.compute(), check_exact=True)
        assert (there.array.compute() == here.array.compute()).all()
    sockets = [c for p in running.processes for c in psutil.Process(p.pid).net_connections()]
    assert {c.laddr.ip for c in sockets} == {"127.0.0.1"}


def test_a_job_is_submitted_over_tls(running, client, corpus, tmp_path):
    (tmp_path / "job.toml").write_text('kind = "inspect"\ncorpus = "corpus"\nout = "results"\n')
    done = ended(stylodist.submit(tmp_path / "job.toml", scheduler=running.address).id)
    assert (done.state, done.error) == ("done", None)
    expected = stylodist.inspect(corpus).texts
    pd.testing.assert_frame_equal(stylodist.load(done.folder).texts, expected)


def test_workers_have_one_blas_thread_during_a_job(client):
    def threads():
        return max(library["num_threads"] for library in threadpool_info())

    def by_worker():
        return set(client.run(threads).values())

    def allow_two():
        import sklearn.ensemble  # noqa: F401 (It brings OpenMP.)

        with ThreadPoolExecutor(1) as pool:  # A thread that lived on would keep control of it.
            pool.submit(threadpool_limits, 2).result()

    client.run(allow_two)
    with client.as_current(), Session() as session:
        assert session.gather(task(threads)) == [1]
    assert by_worker() == {2}


def test_a_client_without_a_certificate_is_refused(running, tls, addresses, tmp_path):
    subprocess.run([ROOT / "deploy/make-certificates.sh", tmp_path / "own"], check=True)
    own = {"cert": str(tmp_path / "own/cert.pem"), "key": str(tmp_path / "own/key.pem")}
    stranger = {"ca-file": str(tls.parent / "tls/ca.pem"), "client": own}
    for security in ({}, stranger):
        comm = {"tls": security, "timeouts": {"connect": 1}}
        merged = dask.config.merge(dask.config.get("distributed.comm"), comm)
        with (
            dask.config.set({"distributed.comm": merged}),
            pytest.raises(StylodistError, match="cannot connect"),
        ):
            stylodist.sweep(addresses, scheduler=running.address, **JOB)


def test_workers_that_cannot_see_the_files_are_sent_the_texts(running, client, addresses, embedded):
    import fsspec

    url = f"memory://{uuid4().hex}"  # Which exists in this process only.
    fsspec.filesystem("memory").put(str(addresses), url, recursive=True)
    assert_same(stylodist.sweep(url, scheduler=running.address, **JOB), embedded)


def test_gpu_tiles_go_only_to_workers_with_a_card(
    running, client, addresses, embedded, monkeypatch
):
    with pytest.raises(StylodistError, match=r"--device gpu: tls://.*CuPy"):
        stylodist.sweep(addresses, scheduler=running.address, device="gpu", **JOB)

    class Pretend:
        scan, fill = staticmethod(scan_on_cpu), staticmethod(fill_on_cpu)

    monkeypatch.setattr(cluster_module.Cluster, "card_problem", lambda _: None)
    monkeypatch.setattr(device.Gpu, "of", lambda _: Pretend)
    before = executed(client, ("search-", "tile-"))
    job = {"scheduler": running.address, "device": "gpu"}
    assert_same(stylodist.sweep(addresses, **job | JOB), embedded)
    stylodist.distances(addresses, measure="burrows", length=60, **job).compute()
    assert set(executed(client, ("search-", "tile-")) - before) == {"carded"}


def test_other_versions_are_refused(running, client, addresses, monkeypatch):
    here = os.getpid()
    monkeypatch.setattr(
        connecting,
        "version",
        lambda n: "0.1" if n == "numba" and os.getpid() == here else version(n),
    )
    with pytest.raises(StylodistError, match=r"the scheduler has numba [\d.]+, not 0\.1"):
        stylodist.sweep(addresses, scheduler=running.address, **JOB)


def test_a_users_measure_travels(running, client, corpus):
    measure = stylodist.define_measure("travelling", lambda x, y: abs(x - y) / (1 + x + y))
    there = stylodist.distances(corpus, measure=measure, scheduler=running.address).compute()
    pd.testing.assert_frame_equal(there, stylodist.distances(corpus, measure=measure).compute())


def test_a_worker_is_killed_and_another_joins_late(tmp_path, addresses, embedded, monkeypatch):
    with CommandCluster(tmp_path) as cluster:
        first, _ = cluster.worker("first"), cluster.worker("second")
        with Client(cluster.address, set_as_default=False) as client:
            client.wait_for_workers(2, 60)
            with pytest.raises(
                StylodistError, match="no worker was started with --resources GPU=1"
            ):
                stylodist.sweep(addresses, scheduler=cluster.address, device="gpu", **JOB)

            def names():
                return {w["name"] for w in client.scheduler_info()["workers"].values()}

            def swap():
                assert set(+executed(client, "")) == {"first", "second"}
                second = psutil.Process(cluster.processes[2].pid)
                first.send_signal(signal.SIGKILL)
                second.suspend()  # Or it might finish alone.
                cluster.worker("late")
                wait_for(lambda: names() == {"second", "late"})
                second.resume()

            seen = after_results(monkeypatch, 10, swap)
            result = stylodist.sweep(addresses, scheduler=cluster.address, **JOB)
            assert len(seen) > 100
            assert executed(client, "")["late"]
    assert_same(result, embedded)


@pytest.mark.parametrize(("length", "queries"), [(1500, None), (400, None), (400, 150)])
def test_the_driver_receives_the_neighbours_once(
    running, client, addresses, monkeypatch, tmp_path, length, queries
):
    monkeypatch.setattr(strips, "BANDS", 6)
    job = {"lengths": length, "mfw": "10:400:10", "measures": "manhattan,labbe,cosine"}
    job |= {"queries": queries, "quiet": True}
    merge_on_workers, received = merging.merge_on_workers, []
    read = TCP.read

    async def counting_read(comm, *arguments, **keywords):
        message = await read(comm, *arguments, **keywords)
        if isinstance(message, dict) and "data" in message:  # The reply to a fetch of results.
            received.append(len(pickle.dumps(message["data"])))
        return message

    def watched(*arguments):
        with monkeypatch.context() as patch:
            patch.setattr(TCP, "read", counting_read)
            merge_on_workers(*arguments)

    monkeypatch.setattr(neighbours, "merge_on_workers", watched)
    there = stylodist.sweep(addresses, scheduler=running.address, **job)
    final = 12 * len(there.neighbours)
    assert final <= sum(received) <= 2 * final
    monkeypatch.setenv("STYLODIST_CACHE", str(tmp_path))
    assert_same(there, stylodist.sweep(addresses, **job))


@pytest.mark.parametrize("shared", [True, False])
def test_a_stopped_sweep_resumes(running, client, addresses, monkeypatch, tmp_path, shared):
    """Workers that share the store save every wave. Otherwise the driver saves whole bands."""
    job = {"lengths": 700, "mfw": [50, 301], "measures": "manhattan,burrows,cosine", "quiet": True}
    monkeypatch.setattr(merging, "WAVE_TASKS", 2)
    if not shared:
        monkeypatch.setenv("STYLODIST_CACHE", f"memory://{uuid4().hex}")
    saved_here, save = [], Record.save
    monkeypatch.setattr(Record, "save", lambda *given: saved_here.append(save(*given)))

    def stop():
        raise KeyboardInterrupt

    first = after_results(monkeypatch, 9, stop)  # In the third wave, of 18 strips.
    with pytest.raises(KeyboardInterrupt):
        stylodist.sweep(addresses, scheduler=running.address, **job)
    second = after_results(monkeypatch, 0, None)
    resumed = stylodist.sweep(addresses, scheduler=running.address, **job)
    assert len(first) == 9
    assert 0 < len(second) <= (10 if shared else 12)
    assert bool(saved_here) != shared
    wait_for(lambda: not client.run_on_scheduler(lambda dask_scheduler: len(dask_scheduler.tasks)))
    monkeypatch.setenv("STYLODIST_CACHE", str(tmp_path))
    assert_same(resumed, stylodist.sweep(addresses, **job))


def test_a_task_too_large_for_the_workers_is_refused(running, client, addresses, monkeypatch):
    monkeypatch.setattr(cluster_module.Cluster, "capacity", lambda _: (2, 1e6))
    with pytest.raises(StylodistError, match=r"a task needs [\d.]+ MB, and a worker has 1 MB"):
        stylodist.sweep(addresses, scheduler=running.address, **JOB)


@pytest.mark.parametrize(
    "kind", ["attribute", "explore", "contrast", "classify", "verify", "parse"]
)
def test_every_study_gives_the_same_tables(kind, client, monkeypatch, request):
    monkeypatch.setenv("STYLODIST_CACHE_GB", "0")
    texts = invented("ABCDE", 3, 500)
    given = pairs_of(16) if kind == "verify" else texts
    settings = {
        "attribute": {"disputed": {"x": texts.pop("A_2")}, "mfw": 50, "measures": "burrows"},
        "contrast": {"primary": "A"},
        "parse": {"model": kind == "parse" and request.getfixturevalue("udpipe")},
    }.get(kind, {})
    run = partial(getattr(stylodist, kind), given, device="cpu", quiet=True, **settings)
    here, before = run(workers=1), len(client.get_task_stream())
    there = run(scheduler=client.scheduler.address)
    assert len(client.get_task_stream()) > before and here.tables.keys() == there.tables.keys()
    for name, table in here.tables.items():
        pd.testing.assert_frame_equal(there.tables[name], table, atol=1e-6, obj=name)
