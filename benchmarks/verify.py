"""Verification with the default settings: its accuracy, and its time beside the lambdag package."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

import stylodist
from benchmarks.timing import command, header, row, timed
from stylodist.corpus.opening import open_corpus
from stylodist.corpus.text import read
from stylodist.counting.places import Located, word_spans
from stylodist.counting.streams import tokenise
from stylodist.counting.tokenizers import Tokenizer
from stylodist.engine.session import Session
from stylodist.learn.pairs import lambdag
from stylodist.learn.pairs.measures import cllr
from stylodist.studies.verify import case, reference, verdict
from stylodist.studies.verify.reading import read_pairs
from stylodist.studies.verify.settings import VerifySettings
from stylodist.studies.verify.validation import validate
from stylodist.studies.verify.views import views_of

ROUNDS = 3  # In each, a third of the authors are kept from the reference.
GENRES = {  # By the folders under the data: the first kind, and the second.
    "novels and non-fiction": ("english", "genres/english-nonfiction"),
    "tragedies and comedies": ("genres/french-plays/tragedy", "genres/french-plays/comedy"),
}


def pairs(folder):
    header("Set", "Fusion: macro F1", "AUC", "Cllr", "Combined: macro F1", "AUC")
    for path in sorted(folder.glob("pairs/*_train.csv")):
        runs = (stylodist.verify(path, methods="combined", seed=s, quiet=True) for s in range(5))
        means = pd.concat(run.scores for run in runs).groupby("method").mean()
        fusion = means.loc["fusion", ["macro_f1", "auc", "cllr"]]
        combined = means.loc["combined", ["macro_f1", "auc"]]
        row(path.stem, *(f"{cell:.3f}" for cell in (*fusion, *combined)))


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
    works = works_in(corpus, "one")
    header("Words", "Cases", "Cllr: stated", "Seen", "Inconclusive", "Right", "Misleading")
    for lengths in ((300, 150), (1000, 500), (5000, 2500)):
        verdicts = outsiders(works, ["one"], [("one", "one")], lengths, 50)
        seen = cllr(verdicts.same.to_numpy(), verdicts.log10_lr.to_numpy() * np.log(10))
        costs = f"{verdicts.stated.mean():.2f}", f"{seen:.2f}"
        row(f"{lengths[0]:,} and {lengths[1]:,}", len(verdicts), *costs, *shares(verdicts))


def kinds(data):
    """Cases whose known text, questioned text and reference may each be of either of two kinds."""
    header(
        *("Reference", "Known", "Questioned", "Authors", "Cases"),
        *("Inconclusive", "Right", "Misleading", "Misleading if kinds are ignored"),
    )
    for folders in GENRES.values():
        first, second = (Path(folder).name for folder in folders)
        works = pd.concat([works_in(data / f, Path(f).name) for f in folders], ignore_index=True)
        for kept in ([first], [second], [first, second]):
            asked = [(first, second), (first, first), (second, second)]
            verdicts = outsiders(works, kept, asked[: 1 if len(kept) > 1 else 3], (5000, 2500), 20)
            report_kinds(" and ".join(kept), verdicts)


def report_kinds(kept, verdicts):
    for (known, questioned, same), own in verdicts.groupby(["known", "questioned", "same"]):
        towards_truth = own.unchecked if same else -own.unchecked
        unchecked = (towards_truth <= -np.log(verdict.DECISIVE)).mean()
        authors = "same" if same else "different"
        row(kept, known, questioned, authors, len(own), *shares(own), f"{unchecked:.1%}")


def shares(verdicts):
    """Of the cases that are inconclusive, right and misleading."""
    inconclusive = verdicts.answer == "inconclusive"
    right = verdicts.answer == np.where(verdicts.same, "same author", "different authors")
    return [f"{part.mean():.1%}" for part in (inconclusive, right, ~inconclusive & ~right)]


def works_in(corpus, kind):
    texts = open_corpus(corpus).texts
    contents = [read(text)[0] for text in texts]
    located = [Located(text, *word_spans(text, Tokenizer(unspaced=True))) for text in contents]
    return pd.DataFrame(
        {
            "author": [text.author for text in texts],
            "kind": kind,
            "text": contents,
            "located": pd.Series(located, dtype=object),
            "words": [len(text.starts) for text in located],
        }
    )


def outsiders(works, kept, asked, lengths, count, seed=0):
    """Verdicts on cases by authors outside a reference of the kinds that are `kept`.

    Each round has `count` cases of each class, for each pair of kinds in `asked`.
    """
    random = np.random.default_rng(seed)
    works = works[works.words >= lengths[0]]
    by_author = works[works.kind.isin(kept)].groupby("author").size()
    in_both = works.groupby("author").kind.nunique()
    names = random.permutation(by_author.index).tolist()
    names.sort(key=lambda name: (in_both[name], by_author[name] > 1))  # For even rounds.
    tables = []
    for turn in range(ROUNDS):
        is_other = works.kind.isin(kept) & ~works.author.isin(names[turn::ROUNDS])
        rest = works[~works.author.isin(works.author[is_other])]
        drawn = [
            {"known": known, "questioned": questioned, "same": same, "sides": sides}
            for known, questioned in asked
            for same in (True, False)
            for sides in draw(rest, (known, questioned), same, lengths, count, random)
        ]
        drawn = pd.DataFrame(drawn)
        tables.append(drawn.join(judged(works[is_other][["author", "text"]], drawn.sides, lengths)))
    return pd.concat(tables, ignore_index=True)


def draw(works, kinds, same, lengths, count, random):
    """Passages from two separate works. Each pair of authors is as likely as any other."""
    known, questioned = (works[works.kind == kind].author.reset_index() for kind in kinds)
    choices = known.merge(questioned, how="cross").query("index_x != index_y")
    choices = choices[(choices.author_x == choices.author_y) == same]
    if choices.empty:
        return
    weights = 1 / choices.groupby(["author_x", "author_y"]).transform("size")
    chosen = choices.sample(count, replace=True, weights=weights, random_state=random)
    for numbers in zip(chosen.index_x, chosen.index_y, strict=True):
        sides = []
        for text, length in zip(works.located[list(numbers)], lengths, strict=True):
            start = random.integers(len(text.starts) - length + 1)
            content = reference.passage_of(text, start, start + length)
            sides.append(Located(content, *word_spans(content, Tokenizer(unspaced=True))))
        yield sides


def judged(others, cases, lengths):
    """The command's verdicts. Cases that would get the same calibration share its work."""
    settings = VerifySettings(known={"": ""}, questioned={"": ""}, reference=others)
    views = views_of(settings)
    verdicts = {}
    with Session() as session:
        prepared = session.prepare(open_corpus(others), views.counting.of_families([]))
        works = reference.works_of(prepared, np.ones(len(others), bool))
        lengths = reference.lengths_for(works, *lengths)

        def read_with(works, numbers):
            calibration = reference.cut_pairs(prepared, works, lengths, settings.folds, 0)
            all_pairs = list(calibration.pairs)
            rows = {}
            for number in numbers:
                own = case.passage_pairs(cases[number], lengths)
                rows[number] = len(all_pairs) + np.arange(len(own))
                all_pairs += own
            return calibration, read_pairs(session, settings, views, all_pairs), rows

        unmatched = read_with(works, cases.index)
        batches = {}
        for number, rows in unmatched[2].items():
            matched = case.works_like(works, *unmatched[:2], rows)
            key = None if matched is None else matched.to_csv()
            batches.setdefault(key, (matched, []))[1].append(number)
        for matched, numbers in batches.values():
            calibration, texts, rows = unmatched if matched is None else read_with(matched, numbers)
            count = len(calibration.pairs)
            validation = validate(
                session, settings, views, texts, count, ["fusion"], calibration.independent
            )
            ratios = validation.answers.log_ratio.to_numpy()
            stated = cllr(np.array([pair.same for pair in calibration.pairs]), ratios[:count])
            for number in numbers:
                verdicts[number] = verdict.judge(validation, "fusion", rows[number], False) | {
                    "stated": stated,
                    "unchecked": ratios[rows[number]].mean(),
                    "matched": matched is not None,
                }
    return pd.DataFrame.from_dict(verdicts, orient="index")


def speed(folder):
    from lambdag import LambdaGMethod

    table = pd.read_csv(folder / "pairs/open1000_train.csv")
    stream = tokenise([" ".join(table.TEXT[:60])], Tokenizer(punctuation=True))
    tokens = np.minimum(np.argsort(np.argsort(-np.bincount(stream.ids)))[stream.ids], 200)
    stop = stream.tokens.to_pylist().index(".")
    sentences = np.split(tokens, np.flatnonzero(stream.ids == stop) + 1)[:-1]
    spelt = [tuple(map(str, each)) for each in sentences]
    sizes = np.array(list(map(len, sentences)))
    problems = [(np.arange(n, n + 50), np.arange(n + 50, n + 100)) for n in range(0, 500, 100)]
    peer = LambdaGMethod("tokens", 10, "kneser_ney", False, False, 30, random_seed=0)

    def theirs():
        for sides in problems:
            peer._lambdag_score(*([spelt[n] for n in side] for side in sides), spelt[500:])

    def ours():
        numbered = lambdag.Sentences.of(np.concatenate(sentences), sizes)
        random = np.random.default_rng(0)
        for known, questioned in problems:
            draws = lambdag.draw(np.arange(500, len(sizes)), 50, random)
            numbered.evidence(known, questioned, draws)

    slow = timed(theirs)[0]
    quick = timed(ours, repeats=2)[0]
    header("Run", "Seconds", "Ratio")
    row("lambdag: five problems of 50 sentences a side", f"{slow:.1f}", "")
    row("stylodist", f"{quick:.3f}", f"{slow / quick:.0f}×")
    with TemporaryDirectory() as scratch:
        test = Path(scratch) / "test.csv"
        unlabelled = pd.read_csv(folder / "pairs/cross_train.csv")[:899].drop(columns="LABEL")
        unlabelled.to_csv(test, index=False)
        train = folder / "pairs/samework_train.csv"
        seconds, _ = command("verify", train, "--predict", test, "--out", Path(scratch) / "out")
        row("The command, on 1,601 pairs to train and 899 to predict", f"{seconds:.1f}", "")


def main(folder, part):
    {"pairs": pairs, "pan14": pan14, "cases": cases, "kinds": kinds, "speed": speed}[part](folder)
