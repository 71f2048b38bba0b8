"""The sweep on one worker, on two and on threads; and killed half way, then run again."""

import filecmp
import time
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

from distributed import Client

from benchmarks.timing import command, header, row, start
from tests.clusters import CommandCluster


def main(corpus, workers):
    with TemporaryDirectory() as name:
        scratch = Path(name)

        def job(out):
            return "sweep", corpus, "--lengths", 2500, "--out", scratch / out

        def show(what, out, seconds):
            names = ["tpr.csv", "summary.csv", "neighbours.parquet"]
            same = filecmp.cmpfiles(scratch / "threads", scratch / out, names, shallow=False)[0]
            row(what, f"{seconds:.1f}", "yes" if same == names else "NO")

        header("Run", "Seconds", "Same tables")
        command(*job("warm"), "--overlap", 0, "--mfw", "100,200")  # Compiles the kernels.
        whole, _ = command(*job("threads"), "--workers", 2)
        show("Two threads", "threads", whole)

        killed = start(scratch / "cache", *job("resumed"), "--workers", 2)
        time.sleep(whole / 2)
        killed.kill()
        killed.wait()
        rest, _ = command(*job("resumed"), "--workers", 2, cache=scratch / "cache")
        show(f"Run again after a kill at {whole / 2:.0f} s", "resumed", rest)

        with CommandCluster(scratch) as cluster, Client(cluster.address) as client:
            for before, count in pairwise([0, *workers]):
                for name in range(before, count):
                    cluster.worker(name)
                client.wait_for_workers(count)
                seconds, _ = command(*job(f"on-{count}"), "--scheduler", cluster.address)
                show(f"Workers of one thread: {count}", f"on-{count}", seconds)
