"""Clocks and tables."""

import os
import subprocess
import sys
import time
from tempfile import TemporaryDirectory


def timed(function, *arguments, repeats=1):
    """The shortest time, and the result."""
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = function(*arguments)
        seconds.append(time.perf_counter() - start)
    return min(seconds), result


def command(*arguments):
    """Seconds and peak gigabytes of a whole stylodist command, with an empty data cache."""
    with TemporaryDirectory() as cache:
        start = time.perf_counter()
        process = subprocess.Popen(
            [sys.executable, "-m", "stylodist", *map(str, arguments), "--quiet"],
            env=os.environ | {"STYLODIST_CACHE": cache},
            stdout=subprocess.DEVNULL,
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
    if status:
        raise SystemExit(f"stylodist {arguments} failed")
    return seconds, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def header(*cells):
    print()
    row(*cells)
    row(*["---"] * len(cells))
