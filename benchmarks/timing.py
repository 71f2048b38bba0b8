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


def start(cache, *arguments):
    return subprocess.Popen(
        [sys.executable, "-m", "stylodist", *map(str, arguments), "--quiet", "--device", "cpu"],
        env=os.environ | {"STYLODIST_CACHE": str(cache)},
        stdout=subprocess.DEVNULL,
    )


def command(*arguments, cache=None):
    """Seconds and peak gigabytes of a whole stylodist command, by default with an empty cache."""
    with TemporaryDirectory() as empty:
        seconds, (_, status, usage) = timed(
            lambda: os.wait4(start(cache or empty, *arguments).pid, 0)
        )
    if status:
        raise SystemExit(f"stylodist {arguments} failed")
    return seconds, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def header(*cells):
    print()
    row(*cells)
    row(*["---"] * len(cells))
