"""Submitted jobs on this computer. tests/engine/test_outages.py has those on a cluster."""

import json
import os
import subprocess
import sys
import time

import psutil
import pytest

import stylodist
from stylodist import StylodistError
from stylodist.cli.main import main
from stylodist.engine.detaching import is_alive, with_descendants
from stylodist.results.submitted import JobRecord
from tests.clusters import ROOT, driver_of, ended, wait_for
from tests.corpora import invented
from tests.engine.test_runner import assert_same

CLIENT = """
import sys, time, stylodist
print(stylodist.submit("job.toml", out="results").id, flush=True)
time.sleep(600)
"""


@pytest.fixture
def job(corpus, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path = tmp_path / "job.toml"
    path.write_text('kind = "sweep"\ncorpus = "corpus"\nlengths = 300\nmeasures = "manhattan"\n')
    yield path
    for record in JobRecord.every():
        stylodist.cancel(record.id)


class Endless(dict):
    """A corpus that holds its job in one long call, from when the job has been accepted."""

    def __reduce__(self):
        return _stalling, (dict(self),)


def _stalling(texts):
    stylodist.Session.each = lambda *_: time.sleep(600)
    return texts


def test_a_job_outlives_its_client(job, tmp_path):
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    command = [sys.executable, "-c", CLIENT]
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as client:
        job_id = client.stdout.readline().strip()
        for process in with_descendants(psutil.Process(client.pid)):
            process.kill()
    assert not stylodist.status(job_id).ended
    expected = stylodist.run(job, quiet=True)
    job.unlink()
    done = ended(job_id)
    assert (done.state, done.progress, done.error) == ("done", 1, None)
    assert done.folder == tmp_path / "results"
    assert_same(stylodist.load(done.folder), expected)
    assert stylodist.cancel(job_id) == done


def test_queueing_cancelling_and_a_dead_driver(job, tmp_path, capsys):
    endless = Endless(invented())
    first = stylodist.submit(job, corpus=endless, out="first")
    second = stylodist.submit(job, corpus=endless, out="second", workers=1)
    assert main(["submit", "job.toml"]) == 0
    third = capsys.readouterr().out.splitlines()[-1]
    wait_for(lambda: stylodist.status(first.id).stage == "Reading")
    assert [each.state for each in stylodist.status()] == ["running", "queued", "queued"]
    assert driver_of(third).memory_info().rss < driver_of(first.id).memory_info().rss / 3
    with pytest.raises(StylodistError, match=f"job {second.id} will put its results in"):
        stylodist.submit(job, out="second")
    assert stylodist.cancel(third).state == "cancelled"

    processes = with_descendants(driver_of(first.id))
    assert stylodist.cancel(first.id).state == "cancelled"
    assert not any(map(is_alive, processes))
    assert not list(tmp_path.glob("*first*"))

    wait_for(lambda: stylodist.status(second.id).stage == "Reading")
    driver_of(second.id).kill()
    failed = ended(second.id)
    assert failed.state == "failed" and "Submit the job again" in failed.error
    assert main(["status"]) == 0
    listed = [line.split() for line in capsys.readouterr().out.splitlines()]
    assert [(words[0], words[4]) for words in listed] == [
        (first.id, "cancelled"),
        (second.id, "failed"),
        (third, "cancelled"),
    ]


def test_a_bad_job_is_refused_at_submission(job, capsys):
    assert main(["submit", "job.toml", "--corpus", "absent"]) == 2
    assert "--corpus: " in capsys.readouterr().err
    for settings, message in [
        ({"dry_run": True}, "dry run"),
        ({"out": "memory://a"}, "own process"),
    ]:
        with pytest.raises(StylodistError, match=message):
            stylodist.submit(job, **settings)
    assert stylodist.status() == []


@pytest.mark.parametrize("job_id", ["0123abcd", "../results", "", 7])
def test_an_unknown_job(job_id):
    for function in (stylodist.status, stylodist.cancel):
        with pytest.raises(StylodistError, match="there is no job"):
            function(job_id)


FORMAT_1 = {
    "format": 1,
    "process": os.getpid(),  # A living process, which is not the job's.
    "accepted": True,
    "earlier_results": None,
    "status": {
        "id": "0123abcd",
        "kind": "sweep",
        "state": "running",
        "stage": "Comparing",
        "progress": 0.5,
        "seconds_left": 9.0,
        "folder": None,
        "error": None,
        "warnings": [],
        "submitted": 1.8e9,
        "scheduler": None,
    },
}


def test_stored_records():
    record = JobRecord("0123abcd")
    record.create()
    record.path.write_text(json.dumps(FORMAT_1))
    assert stylodist.cancel(record.id).state == "failed"
    for text, message in [(json.dumps(FORMAT_1 | {"format": 99}), "Upgrade"), ("{", "damaged")]:
        record.path.write_text(text)
        with pytest.raises(StylodistError, match=message):
            stylodist.status(record.id)
        with pytest.warns(UserWarning, match=message):
            assert stylodist.status() == []
