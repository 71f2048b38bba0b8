"""Three measures over the whole MFW grid, on generated corpora of 75 and of 755 works.

Each work draws 159,000 words at random from one real novel's, so that they share no passages.
"""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from benchmarks.timing import command, header, row


def generate(corpus, folder, works):
    novels, random = sorted(corpus.glob("*.txt")), np.random.default_rng(0)
    folder.mkdir()
    for number, novel in enumerate(novels):
        words = np.array(novel.read_text("utf-8-sig").split(), object)
        for copy in range(number, works, len(novels)):
            text = " ".join(random.choice(words, 159_000))
            (folder / f"{novel.stem}{copy}.txt").write_text(text, "utf-8")


def main(corpus):
    header("Works", "Words", "Fragments", "Seconds", "ns a pair", "Peak GB")
    for works in (75, 755):
        with TemporaryDirectory() as name:
            texts, out = Path(name, "texts"), Path(name, "out")
            generate(corpus, texts, works)
            job = "--lengths", 2500, "--measures", "burrows,cosine-delta,labbe", "--out", out
            seconds, memory = command("sweep", texts, *job)
            words = pd.read_csv(out / "corpus.csv").words[0]
            count = pd.read_csv(out / "tpr.csv").query("measure == 'labbe'").fragments.sum()
        each = seconds / (count * (count - 1) / 2) * 1e9
        row(works, f"{words:,}", f"{count:,}", f"{seconds:.0f}", f"{each:.0f}", f"{memory:.2f}")
