"""Sampled sweeps of generated corpora: how the time grows, and the default sweep of 750 works.

Each work draws 64,000 words at random from one real novel's, so that they share no passages.
"""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from benchmarks.timing import command, header, row

WORDS = 64_000
WORKS = (75, 150, 300, 750)  # The last has 48 million words.
FIXED_QUERIES = ("--lengths", 2500, "--queries", 2000, "--measures", "burrows,cosine-delta,labbe")


def generate(corpus, folder, numbers):
    """Add the works with these numbers to a folder. Each is the same whatever the others are."""
    novels = sorted(corpus.glob("*.txt"))
    folder.mkdir(exist_ok=True)
    for place, novel in enumerate(novels):
        words = np.array(novel.read_text("utf-8-sig").split(), object)
        for number in numbers:
            if number % len(novels) == place:
                text = " ".join(np.random.default_rng(number).choice(words, WORDS))
                (folder / f"{novel.stem}{number}.txt").write_text(text, "utf-8")


def main(corpus):
    with TemporaryDirectory() as name:
        texts = Path(name, "texts")
        out = Path(name, "out")
        job = ("sweep", texts, "--out", out, "--overwrite")
        header("Works", "Words", "Job", "Seconds", "Seconds for a million words", "Peak GB")

        def measure(works, description, *options):
            seconds, memory = command(*job, *options)
            words = pd.read_csv(out / "corpus.csv").words[0]
            rate = f"{1e6 * seconds / words:.2f}"
            row(works, f"{words:,}", description, f"{seconds:.0f}", rate, f"{memory:.2f}")

        for before, works in zip((0, *WORKS), WORKS, strict=False):
            generate(corpus, texts, range(before, works))
            if not before:
                command(*job, "--lengths", 20_000, "--mfw", "100,200")  # Compiles the kernels.
            measure(works, "three measures at 2,500 words, 2,000 queries", *FIXED_QUERIES)
        measure(WORKS[-1], "the default")
        summary = pd.read_csv(out / "summary.csv").query("family == 'all'")
        header("Length", "Fragments scored", "Sampled")
        for length in summary.itertuples():
            row(f"{length.length:,}", f"{length.fragments:,}", "yes" if length.sampled else "no")
