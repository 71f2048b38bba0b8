"""The whole `stylodist sweep` command beside that of another checkout, such as the last release.

Run it as `python -m benchmarks.versions CORPUS CHECKOUT`.
"""

import argparse
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.timing import header, row, timed

WARM_UP_LENGTH = 20_000  # Few fragments, which still compile every kernel of the grid.


def run_sweep(checkout, corpus, length, measures, out):
    """Seconds, CPU seconds and peak gigabytes of one checkout's command, with an empty cache."""
    options = ["--lengths", length, "--measures", measures, "--device", "cpu", "--quiet"]
    command = [sys.executable, "-m", "stylodist", "sweep", corpus, *options, "--out", out]
    with TemporaryDirectory() as cache:
        process = subprocess.Popen(
            list(map(str, command)),
            cwd=checkout,
            env=os.environ | {"STYLODIST_CACHE": cache, "PYTHONPATH": str(checkout)},
            stdout=subprocess.DEVNULL,
        )
        seconds, (_, status, usage) = timed(os.wait4, process.pid, 0)
    if status:
        raise SystemExit(f"the sweep failed in {checkout}")
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9
    return seconds, usage.ru_utime + usage.ru_stime, peak


def main(corpus, checkout, length, measures):
    checkouts = {"other": checkout.resolve(), "this": Path(__file__).resolve().parents[1]}
    header("Checkout", "Seconds", "CPU seconds", "Peak GB")
    costs = {}
    with TemporaryDirectory() as scratch:
        for name, folder in checkouts.items():
            job = folder, corpus.resolve()
            run_sweep(*job, WARM_UP_LENGTH, measures, Path(scratch, f"{name}-warm-up"))
            costs[name] = run_sweep(*job, length, measures, Path(scratch, name))
            row(name, *(f"{cost:.2f}" for cost in costs[name]))
        row("Ratio", *(f"{other / this:.2f}×" for other, this in zip(*costs.values(), strict=True)))
        print(f"\n{agreement(*(Path(scratch, name) for name in checkouts))}")


def agreement(other, this):
    """In words, how far two result folders have the same neighbours."""
    import pandas as pd  # Imported late: a child process starts with its parent's peak memory.

    tables = [pd.read_parquet(folder / "neighbours.parquet") for folder in (other, this)]
    if len(tables[0]) != len(tables[1]):
        return "The checkouts cut different fragments, so their neighbours cannot be compared."
    same = (tables[0].neighbour == tables[1].neighbour).mean()
    return f"{same:.4%} of {len(tables[1]):,} neighbours are the same."


if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m benchmarks.versions")
    parser.add_argument("corpus", type=Path)
    parser.add_argument("checkout", type=Path, help="a folder that holds another stylodist/")
    parser.add_argument("--length", type=int, default=2500)
    parser.add_argument("--measures", default="paper")
    main(**vars(parser.parse_args()))
