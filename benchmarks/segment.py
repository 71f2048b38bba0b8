"""How well `segment` divides real and spliced collaborations, and how long it takes.

    python -m benchmarks.segment DATA [PART ...]

DATA holds collaborations, english, genres and russian. The constants were chosen with eighteen of
the English novelists, none of whom is in the first English set here, and with other Russian novels
held out. The other sets regroup those authors, and the second and third helped to choose the
thresholds for nobody and the allowance in the stated share.
"""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

import stylodist
from stylodist.corpus.decoding import decode

ENGLISH = (
    "barclay collins doyle gissing haggard meredith",
    "braddon dickens eliot hardy james stevenson",
    "blackmore burnett cbronte gaskell lytton trollope",
)
RUSSIAN = {  # The unseen novel of each candidate.
    "Bryusov": "Огненный ангел",
    "Dostoevsky": "Униженные и оскорблённые",
    "Gorky": "Детство",
    "Pushkin": "Капитанская дочка",
    "Tolstoy": "Юность",
    "Turgenev": "Дворянское гнездо",
}
RUSSIAN_OUTSIDERS = (
    "Chekhov/Дуэль",
    "Gogol/Мёртвые души",
    "Herzen/Кто виноват",
    "Lermontov/Герой нашего времени",
)
PLAYWRIGHTS = ("PCorneille", "Rotrou", "TCorneille")
SPLICES = 12
STRETCHES = 8


def words_of(path):
    return decode(path.read_bytes(), path.name)[0].split()


def table_of(paths, author_of):
    rows = [(f"{author_of(p)}-{p.stem}", author_of(p), " ".join(words_of(p))) for p in paths]
    return pd.DataFrame(rows, columns=["id", "author", "text"])


def prefix(path):
    return path.name.split("_")[0]


def cases(data, names):
    """Each case's name, known table, unseen words by candidate, outsiders' words, other genres."""
    novels = sorted((data / "english").glob("*.txt"))
    for number, authors in enumerate(map(str.split, ENGLISH)):
        if f"english{number + 1}" in names:
            unseen = {a: [p for p in novels if prefix(p) == a][2 - number] for a in authors}
            known = [p for p in novels if prefix(p) in authors and p not in unseen.values()]
            outsiders = [p for p in novels if prefix(p) not in authors][number::7]
            essays = sorted((data / "genres" / "english-nonfiction").glob("*.txt"))
            yield (
                f"english{number + 1}",
                table_of(known, prefix),
                {author: words_of(path) for author, path in unseen.items()},
                [words_of(path) for path in outsiders],
                [words_of(path) for path in essays if prefix(path) in authors],
            )
    if "russian" in names:
        folder = data / "russian"
        unseen = {author: folder / author / f"{title}.txt" for author, title in RUSSIAN.items()}
        known = [p for a in RUSSIAN for p in sorted((folder / a).glob("*.txt")) if p != unseen[a]]
        yield (
            "russian",
            table_of(known, lambda path: path.parent.name),
            {author: words_of(path) for author, path in unseen.items()},
            [words_of(folder / f"{name}.txt") for name in RUSSIAN_OUTSIDERS],
            [],
        )
    if "comedies" in names:  # Known by their tragedies.
        plays = data / "genres" / "french-plays"
        known = [p for p in sorted(plays.glob("tragedy/*.txt")) if prefix(p) in PLAYWRIGHTS]
        comedies = {a: sorted(plays.glob(f"comedy/{a}_*.txt"))[-2:] for a in PLAYWRIGHTS}
        yield (
            "comedies",
            table_of(known, prefix),
            {
                author: words_of(first) + words_of(last)
                for author, (first, last) in comedies.items()
            },
            [words_of(path) for path in sorted(plays.glob("comedy/Quinault_*.txt"))],
            [],
        )


def passage(words, size, random):
    size = min(size, len(words))
    first = random.integers(len(words) - size + 1)
    return " ".join(words[first : first + size]) + " "


def splice(unseen, random, outsiders=()):
    """A list of (author, passage). The author of an outsider's passage is ""."""
    parts = []
    for place in range(STRETCHES):
        author = random.choice([a for a in unseen if not parts or a != parts[-1][0]])
        words = unseen[author]
        if outsiders and place in (2, 5):
            author = ""
            words = outsiders[random.integers(len(outsiders))]
        parts.append((author, passage(words, random.integers(2000, 8000), random)))
    return parts


def quarter(unseen, random):
    """40,000 words by one candidate, but for a quarter by another, in one or two stretches."""
    host, guest = random.choice(list(unseen), 2, replace=False)
    count = random.integers(1, 3)
    parts = [(host, passage(unseen[host], 30_000 // (count + 1), random))]
    for _ in range(count):
        parts.append((guest, passage(unseen[guest], 10_000 // count, random)))
        parts.append((host, passage(unseen[host], 30_000 // (count + 1), random)))
    return parts


def texts_of(spliced):
    return {name: "".join(text for _, text in parts) for name, parts in spliced.items()}


def by_character(parts, segments):
    """The true author of each character, and the author given."""
    truth = np.repeat([author for author, _ in parts], [len(text) for _, text in parts])
    given = np.repeat(segments["author"].to_numpy(str), segments["stop"] - segments["start"])
    size = min(len(truth), len(given))
    return truth[:size], given[:size]


def seams_covered(parts, seams):
    """For each found seam within 1,000 words of a true one, whether its range holds that."""
    sizes = np.array([len(text) for _, text in parts])
    true = np.cumsum(sizes)[:-1]
    for seam in seams.itertuples():
        error = true[np.abs(true - seam.character).argmin()] - seam.character
        word = seam.word + error * seam.word / seam.character
        if abs(word - seam.word) < 1000:
            yield seam.low <= word <= seam.high


def splices(data, names):
    for name, known, unseen, outsiders, _ in cases(data, names):
        random = np.random.default_rng(0)
        closed = {f"closed {n}": splice(unseen, random) for n in range(SPLICES)}
        opened = {f"open {n}": splice(unseen, random, outsiders) for n in range(SPLICES)}
        whole = {author: [(author, " ".join(words))] for author, words in unseen.items()}
        result = stylodist.segment(texts_of(closed | opened | whole), known, quiet=True)
        segments = dict(list(result.tables["segments"].groupby("text")))
        summary = result.tables["summary"].set_index("text").loc[list(closed)]
        seams = result.tables["seams"]
        right = [np.mean(np.equal(*by_character(p, segments[n]))) for n, p in closed.items()]
        pairs = [by_character(parts, segments[n]) for n, parts in opened.items()]
        unnamed = np.concatenate([given[truth == ""] == "" for truth, given in pairs])
        covered = [c for n, p in closed.items() for c in seams_covered(p, seams[seams.text == n])]
        print(
            f"{name}: {np.mean(right):.1%} right, stated {summary.expected_accuracy.mean():.1%}"
            f" (held out {summary.held_out_accuracy.mean():.1%});"
            f" outsiders unnamed {unnamed.mean():.0%} (stated"
            f" {summary.outsiders_unnamed.mean():.0%}); ranges hold {np.mean(covered):.0%} of"
            f" seams; {sum(len(segments[a]) > 1 for a in whole)} of {len(whole)} whole works get"
            f" a seam, {sum(segments[a].author.tolist() == [a] for a in whole)} the right name",
            flush=True,
        )


def mixed(data, names):
    for name, known, unseen, outsiders, essays in cases(data, names):
        random = np.random.default_rng(0)
        kinds = {
            "whole works": [" ".join(words) for words in unseen.values()],
            "outsiders' works": [" ".join(words) for words in outsiders],
            "other genres": [" ".join(words) for words in essays],
            "quarters": texts_of({n: quarter(unseen, random) for n in range(SPLICES)}).values(),
        }
        texts = {f"{kind} {n}": t for kind, each in kinds.items() for n, t in enumerate(each)}
        verdicts = stylodist.attribute(known, texts, quiet=True).tables["verdicts"]
        is_mixed = (verdicts["verdict"] == "mixed").groupby(verdicts.text.str.rstrip("0123456789"))
        counts = (f"{kind}{each.sum()} of {len(each)}" for kind, each in is_mixed)
        print(f"{name}, mixed:", "; ".join(counts), flush=True)


def changes(data, names):
    """Without candidates: whole works, and two authors' passages end to end."""
    for name, _, unseen, outsiders, _ in cases(data, names):
        random = np.random.default_rng(0)
        books = [words[:100_000] for words in (*unseen.values(), *outsiders)]
        whole = {f"whole {n}": " ".join(words) for n, words in enumerate(books)}
        spliced = {f"quarter {n}": quarter(unseen, random) for n in range(SPLICES)}
        tables = stylodist.segment(whole | texts_of(spliced), quiet=True).tables
        segments = dict(list(tables["segments"].groupby("text")))
        right = []
        for text, parts in spliced.items():
            truth, given = by_character(parts, segments[text].assign(author=segments[text].hand))
            right.append(np.mean((truth == truth[0]) == (given == "A")))
        print(
            f"{name}, no candidates: {sum(len(segments[n]) > 1 for n in whole)} of {len(whole)}"
            f" whole works get a seam, and {sum(len(segments[n]) > 1 for n in spliced)} of"
            f" {SPLICES} splices, with {np.mean(right):.1%} of their words grouped rightly",
            flush=True,
        )


def kinsmen(data, _):
    folder = data / "collaborations" / "kinsmen"
    with tempfile.TemporaryDirectory() as out:
        began = time.perf_counter()
        result = stylodist.segment(folder / "disputed", folder / "known", out=out, quiet=True)
        seconds = time.perf_counter() - began
        segments = result.tables["segments"]
    truth = pd.read_csv(folder / "truth" / "TwoNobleKinsmen.csv")
    usual = np.repeat(truth["author"].to_numpy(str), truth["words"])
    given = np.repeat(segments["author"].to_numpy(str), segments["words"])
    given = given[np.arange(len(usual)) * len(given) // len(usual)]  # They count words differently.
    print(f"kinsmen: {np.mean(usual == given):.1%} go to the usual hand, in {seconds:.1f} s")


def rose(data, _):
    path = data / "collaborations" / "rose" / "disputed" / "Rose.txt"
    seams = stylodist.segment(path, quiet=True).tables["seams"]
    strongest = seams.loc[seams["strength"].idxmax()]
    word = len(path.read_text(encoding="utf-8")[: strongest.character].split())
    print(
        f"rose: the strongest of {len(seams)} at word {word:,}, strength {strongest.strength:.2f}"
    )


def scaling(data, _):
    _, known, unseen, _, _ = next(cases(data, ["english1"]))
    random = np.random.default_rng(0)
    words = " ".join(text for _ in range(30) for _, text in splice(unseen, random)).split()
    for size in (20_000, 250_000, 500_000, 1_000_000):
        seconds = []
        for candidates in (known, None):
            began = time.process_time()
            stylodist.segment({"text": " ".join(words[:size])}, candidates, quiet=True)
            seconds.append(time.process_time() - began)
        print(
            f"{size:,} words: {seconds[0]:.1f} s of CPU with candidates, {seconds[1]:.1f} without"
        )


PARTS = {part.__name__: part for part in (kinsmen, rose, splices, mixed, changes, scaling)}
CASES = ("english1", "english2", "english3", "russian", "comedies")

if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m benchmarks.segment")
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(PARTS)} (default: all)")
    parser.add_argument("--cases", nargs="*", choices=CASES, default=CASES)
    options = parser.parse_args()
    for part in options.parts or PARTS:
        PARTS[part](options.data, options.cases)
