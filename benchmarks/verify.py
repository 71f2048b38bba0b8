"""Verification with the default settings: its accuracy, and its time beside the lambdag package."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from lambdag import LambdaGMethod

import stylodist
from benchmarks.timing import command, header, row, timed
from stylodist.counting.streams import tokenise
from stylodist.counting.tokenizers import Tokenizer
from stylodist.models.verification import lambdag


def pairs(folder):
    header("Set", "Fusion: macro F1", "AUC", "Cllr", "Combined: macro F1", "AUC")
    for path in sorted(folder.glob("pairs/*_train.csv")):
        runs = (stylodist.verify(path, methods="combined", seed=s, quiet=True) for s in range(5))
        means = pd.concat(run.scores for run in runs).groupby("method").mean()
        cells = [
            *means.loc["fusion", ["macro_f1", "auc", "cllr"]],
            *means.loc["combined", ["macro_f1", "auc"]],
        ]
        row(path.stem, *(f"{cell:.3f}" for cell in cells))


def pan14(folder):
    sets = sorted(folder.glob("pan14/*"))
    costs = pd.DataFrame(
        {p.name: stylodist.verify(p, quiet=True).scores.set_index("method").cllr for p in sets}
    )
    header("Cllr", *costs, "Mean")
    for method, own in costs.iterrows():
        row(method, *(f"{cost:.3f}" for cost in (*own, own.mean())))


def speed(folder):
    table = pd.read_csv(folder / "pairs/open1000_train.csv")
    stream = tokenise([" ".join(table.TEXT[:60])], Tokenizer(punctuation=True))
    tokens = np.minimum(np.argsort(np.argsort(-np.bincount(stream.ids)))[stream.ids], 200)
    stops = stream.tokens.to_pylist().index(".")
    sentences = np.split(tokens, np.flatnonzero(stream.ids == stops) + 1)[:-1]
    spelt, sizes = (
        [tuple(map(str, each)) for each in sentences],
        np.array(list(map(len, sentences))),
    )
    problems = [(np.arange(n, n + 50), np.arange(n + 50, n + 100)) for n in range(0, 500, 100)]
    peer = LambdaGMethod("tokens", 10, "kneser_ney", False, False, 30, random_seed=0)

    def theirs():
        for sides in problems:
            peer._lambdag_score(*([spelt[n] for n in side] for side in sides), spelt[500:])

    def ours():
        numbered, random = (
            lambdag.Sentences.of(np.concatenate(sentences), sizes),
            np.random.default_rng(0),
        )
        for known, questioned in problems:
            numbered.evidence(
                known, questioned, lambdag.draw(np.arange(500, len(sizes)), 50, random)
            )

    slow, quick = timed(theirs)[0], timed(ours, repeats=2)[0]
    header("Run", "Seconds", "Ratio")
    row("lambdag: five problems of 50 sentences a side", f"{slow:.1f}", "")
    row(
        f"stylodist, numbering {sizes.sum():,} tokens included",
        f"{quick:.3f}",
        f"{slow / quick:.0f}×",
    )
    with TemporaryDirectory() as scratch:
        test = Path(scratch) / "test.csv"
        pd.read_csv(folder / "pairs/cross_train.csv")[:899].drop(columns="LABEL").to_csv(
            test, index=False
        )
        train = folder / "pairs/samework_train.csv"
        seconds, _ = command("verify", train, "--predict", test, "--out", Path(scratch) / "out")
        row("The command, on 1,601 pairs to train and 899 to predict", f"{seconds:.1f}", "")


def main(folder, part):
    {"pairs": pairs, "pan14": pan14, "speed": speed}[part](folder)
