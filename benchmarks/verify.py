"""Verification with the default settings: its accuracy, and its time beside the lambdag package."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from lambdag import LambdaGMethod

import stylodist
from benchmarks.timing import command, header, row, timed
from stylodist.corpus.opening import open_corpus
from stylodist.corpus.pairs import Pair
from stylodist.corpus.text import read
from stylodist.counting.streams import tokenise
from stylodist.counting.tokenizers import Tokenizer, spaced
from stylodist.engine.session import Session
from stylodist.learn.pairs import lambdag
from stylodist.learn.pairs.measures import cllr
from stylodist.studies.verify import case
from stylodist.studies.verify.run import open_inputs
from stylodist.studies.verify.settings import VerifySettings
from stylodist.studies.verify.trial import Trial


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


def cases(corpus):
    """Whether one case's ratio holds for authors that the reference lacks."""
    texts = open_corpus(corpus).texts
    works = pd.Series([spaced(read(t)[0]).split() for t in texts], [t.author for t in texts])
    header("Words", "Cases", "Cllr: stated", "Seen", "Inconclusive", "Right", "Misleading")
    for lengths in ((300, 150), (1000, 500), (5000, 2500)):
        long = works[works.map(len) >= lengths[0]]
        long = long[long.groupby(level=0).transform("size") > 1]
        if long.index.nunique() < 9:
            continue
        names = np.random.default_rng(0).permutation(long.index.unique())
        rounds = [_outsiders(long, names[turn::3], lengths) for turn in range(3)]
        same, ratios, stated = map(np.concatenate, zip(*rounds, strict=True))
        towards, decisive = np.where(same, ratios, -ratios), np.log(case.DECISIVE)
        shares = abs(towards) < decisive, towards >= decisive, towards <= -decisive
        costs = f"{stated.mean():.2f}", f"{cllr(same, ratios):.2f}"
        row(
            f"{lengths[0]:,} and {lengths[1]:,}",
            len(same),
            *costs,
            *(f"{s.mean():.1%}" for s in shares),
        )


def _outsiders(works, names, lengths, count=100):
    """Cases of the same lengths get the same calibration, so they are answered together."""
    random, asked = np.random.default_rng(1), []
    for number in range(count):
        first, second = (works[name] for name in random.choice(names, 2, replace=False))
        same = number % 2 == 0
        chosen = (
            first.sample(2, random_state=random)
            if same
            else [
                first.sample(1, random_state=random).iloc[0],
                second.sample(1, random_state=random).iloc[0],
            ]
        )
        sides = (
            " ".join(words[random.integers(len(words) - n + 1) :][:n])
            for words, n in zip(chosen, lengths, strict=True)
        )
        asked.append(Pair(f"case {number}", *sides, same, ""))
    others = works.drop(names)
    given = {
        "known": {"k": asked[0].known},
        "questioned": {"q": asked[0].questioned},
        "reference": pd.DataFrame(
            {"author": others.index, "text": others.map(" ".join).to_numpy()}
        ),
    }
    settings = VerifySettings(**given, methods="fusion", quiet=True)
    with Session() as session:
        own = case.open_case(session, settings, **open_inputs(settings).case)
        answers = Trial.of(session, settings, own.train, asked, None).run(own.independent).answers
    same, ratios = np.array([p.same for p in (*own.train, *asked)]), answers.log_ratio.to_numpy()
    return same[-count:], ratios[-count:], [cllr(same[:-count], ratios[:-count])]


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
        "stylodist",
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
    {"pairs": pairs, "pan14": pan14, "cases": cases, "speed": speed}[part](folder)
