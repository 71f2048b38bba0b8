"""Clusters as users start them, with `dask scheduler` and `dask worker`, on loopback."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import psutil

import stylodist
from stylodist.results.submitted import JobRecord

ROOT = Path(__file__).parents[1]
LOG_LENGTH = "DASK_DISTRIBUTED__ADMIN__LOW_LEVEL_LOG_LENGTH"
LOOPBACK = ["--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0"]


def wait_for(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.02)
    return value


def ended(job_id, **where):
    """A submitted job's last status."""
    wait_for(lambda: time.sleep(0.2) or stylodist.status(job_id, **where).ended, 300)
    return stylodist.status(job_id, **where)


def driver_of(job_id):
    return psutil.Process(JobRecord(job_id).read().process)


class CommandCluster:
    def __init__(self, folder, environment=None):
        self.folder, self.processes = folder, []
        self.environment = (
            os.environ | {"PYTHONPATH": str(ROOT), LOG_LENGTH: "1000000"} | (environment or {})
        )
        file = folder / "scheduler.json"
        self.start("scheduler", "--port", "0", "--scheduler-file", file)
        wait_for(lambda: file.exists() and file.read_text().rstrip().endswith("}"))
        self.address = json.loads(file.read_text())["address"]

    def start(self, *arguments):
        with (self.folder / "log").open("ab") as log:
            command = [sys.executable, "-m", "dask", *map(str, arguments), *LOOPBACK]
            process = subprocess.Popen(command, env=self.environment, cwd=self.folder, stderr=log)
        self.processes.append(process)
        return process

    def worker(self, name, *options):
        return self.start(
            "worker", self.address, "--nthreads", 1, "--no-nanny", "--name", name, *options
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self.processes:
            process.kill()
            process.wait()
