"""`attribute` on texts that the whole job never saw: its accuracy, and whether its figures hold.

DATA holds english, russian, federalist, fan-fiction, genres, reuters and collaborations.
"""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from sklearn.metrics import f1_score

import stylodist
from benchmarks.classify import messages
from benchmarks.timing import command, header, row
from stylodist.corpus.opening import open_corpus
from stylodist.corpus.text import read

# The second opinions decide nothing, so one is enough wherever time is not what is measured.
QUICK = {"measures": "burrows", "mfw": 100, "quiet": True}
OUTSIDER = "<UNK>"
ROUNDS = 5


def texts_in(folder):
    texts = open_corpus(folder, need_authors=False).texts
    return pd.DataFrame({"id": t.id, "author": t.author, "text": read(t)[0]} for t in texts)


def passages(texts, words, count):
    """Up to `count` evenly spaced passages of each text."""
    rows = []
    for text in texts.itertuples():
        tokens = text.text.split()
        number = min(count, len(tokens) // words)
        for start in np.linspace(0, len(tokens) - words, number + 2)[1:-1].astype(int):
            rows.append(
                (f"{text.id}@{start}", text.author, " ".join(tokens[start : start + words]))
            )
    return pd.DataFrame(rows, columns=["id", "author", "text"])


def judged(known, disputed, **settings):
    """The verdicts, each with the true author or OUTSIDER."""
    result = stylodist.attribute(known, disputed[["id", "text"]], **QUICK, **settings)
    truth = disputed.set_index("id").author.where(lambda a: a.isin(known.author), OUTSIDER)
    return result.verdicts.assign(truth=lambda verdicts: verdicts.text.map(truth))


def show(name, verdicts, f1=""):
    own = verdicts[verdicts.truth != OUTSIDER]
    outsiders = verdicts[verdicts.truth == OUTSIDER]
    named = own[own.verdict == "named"]
    firm = verdicts[(verdicts.verdict == "named") & (verdicts.probability >= 0.9)]
    shares = (
        own.nearest == own.truth,
        own.verdict == "named",
        named.author != named.truth,
        named.expected_error,
        firm.author != firm.truth,
        own.verdict == "none",
        own.verdict == "mixed",
        outsiders.verdict == "named",
    )
    cells = (f"{share.mean():.3f}" if len(share) else "–" for share in shares)
    row(name, f"{len(own)}; {len(outsiders)}", *cells, f1)


def problems(folder):
    for problem in sorted(path for path in folder.iterdir() if path.is_dir()):
        truth = pd.read_csv(problem / "truth.csv")
        authors = dict(zip(truth.file.str.removesuffix(".txt"), truth.author, strict=True))
        disputed = texts_in(problem / "disputed")
        yield texts_in(problem / "known"), disputed.assign(author=disputed.id.map(authors))


def mean_f1(by_problem, column):
    """Macro F1 over the candidates who have a disputed text, averaged over the problems."""
    scores = [
        f1_score(v.truth, v[column], labels=[*set(v.truth) - {OUTSIDER}], average="macro")
        for v in by_problem
    ]
    return f"{column} {np.mean(scores):.3f}"


def pan18(data):
    for typography in ("plain", "authorial"):
        cases = problems(data / "fan-fiction/pan18")
        found = [judged(*case, typography=typography) for case in cases]
        show(f"PAN 2018, {typography}", pd.concat(found), mean_f1(found, "nearest"))


def pan19(data):
    found = [judged(*case, typography="authorial") for case in problems(data / "fan-fiction/pan19")]
    show("PAN 2019, authorial", pd.concat(found), mean_f1(found, "author"))
    show("The same, even problems only", pd.concat(found[1::2]), mean_f1(found[1::2], "author"))


def three(data):
    """Three candidates from each problem of PAN 2019, and every other text as an outsider's."""
    random = np.random.default_rng(0)
    found = []
    for known, disputed in problems(data / "fan-fiction/pan19"):
        chosen = random.choice(known.author.unique(), 3, replace=False)
        is_asked = disputed.author.isin(chosen) | (np.arange(len(disputed)) % 4 == 0)
        found.append(judged(known[known.author.isin(chosen)], disputed[is_asked]))
    show("PAN 2019, three candidates, plain", pd.concat(found))


def nonfiction(data):
    disputed = passages(texts_in(data / "genres/english-nonfiction"), 2600, 20)
    show("Novels to non-fiction, 2,600 words", judged(texts_in(data / "english"), disputed))


def french(data):
    comedies, tragedies = (
        texts_in(data / "genres/french-plays" / g) for g in ("comedy", "tragedy")
    )
    show(
        "French comedies to tragedies, 1,300 words", judged(comedies, passages(tragedies, 1300, 6))
    )


def novels(data):
    """In each round a fifth of the authors are outsiders, and a novel of each other is disputed."""
    texts = texts_in(data / "english")
    turns = texts.author.factorize()[0] % ROUNDS
    works = texts.groupby("author").cumcount()
    found = []
    for number in range(ROUNDS):
        is_asked = (turns == number) | (works == number % 3)
        found.append(judged(texts[~is_asked], texts[is_asked], most_fragments=1000))
    show("Whole novels", pd.concat(found))


def show_command(name, known, disputed):
    """The row for the whole command with every default, on tables of known and disputed texts."""
    with TemporaryDirectory() as folder:
        scratch = Path(folder)
        known.to_csv(scratch / "known.csv", index=False)
        disputed[["id", "text"]].to_csv(scratch / "asked.csv", index=False)
        options = ["--disputed", scratch / "asked.csv", "--out", scratch / "out"]
        seconds, peak = command("attribute", scratch / "known.csv", *options)
        verdicts = stylodist.load(scratch / "out").verdicts
    verdicts["truth"] = verdicts.text.map(disputed.set_index("id").author)
    show(name, verdicts, f"{seconds:.0f} s, {peak:.1f} GB")


def reuters(data):
    disputed = pd.read_csv(data / "reuters/test.csv")
    disputed["id"] = [f"text{number:04}" for number in range(len(disputed))]
    show_command("Reuters C50", pd.read_csv(data / "reuters/train.csv"), disputed)


def federalist(data):
    disputed = texts_in(data / "federalist/disputed").assign(author="Madison")
    show("The Federalist", judged(texts_in(data / "federalist/known"), disputed))


def henry(data):
    folder = data / "collaborations/henry8"
    scenes = pd.read_csv(folder / "truth/HenryVIII.csv").rename(columns={"part": "id"})
    scenes = scenes[scenes.author == "Fletcher"]
    show("Fletcher's scenes, mixed editions", judged(texts_in(folder / "known"), scenes))


def stability(data):
    """Whether a name ever turns into "none" when a small candidate goes, or the length doubles."""
    for corpus, length in (
        ("russian", 1250),
        ("english", 1250),
        ("genres/french-plays/comedy", 625),
    ):
        texts = texts_in(data / corpus)
        is_asked = (texts.groupby("author").cumcount() % 6 == 1) & (texts.text.str.len() > 30_000)
        known = texts[~is_asked]
        disputed = texts[is_asked].assign(text=texts.text[is_asked].str[:120_000])
        smallest = known.text.str.len().groupby(known.author).sum().idxmin()
        settings = {"length": length, "most_fragments": 800}
        first = judged(known, disputed, **settings)
        fewer = judged(known[known.author != smallest], disputed, **settings)
        doubled = judged(known, disputed, **settings | {"length": 2 * length})
        is_named = (first.verdict == "named") & (first.author != smallest)
        turned = is_named & ((fewer.verdict == "none") | (doubled.verdict == "none"))
        show(corpus, first, f"{turned.sum()} of {is_named.sum()} names turn into none")


def home(data):
    """Fragments of held-out works that are named rightly, and the whole command's time."""
    for corpus in ("english", "russian"):
        with TemporaryDirectory() as name:
            scratch = Path(name)
            longest = max(open_corpus(data / corpus).texts, key=lambda text: text.size)
            words = read(longest)[0].split()[:10_000]
            (scratch / "text.txt").write_text(" ".join(reversed(words)), "utf-8")
            options = [
                "--disputed",
                scratch / "text.txt",
                "--length",
                2500,
                "--out",
                scratch / "out",
            ]
            seconds, peak = command("attribute", data / corpus, *options)
            validation = stylodist.load(scratch / "out").validation
        model = validation.tpr[validation.chosen].item()
        measure = validation.tpr[~validation.chosen].max()
        note = f"best measure {measure:.3f}; {seconds:.0f} s, {peak:.1f} GB"
        row(corpus, "", f"{model:.3f}", *[""] * 7, note)


def crowd(data):
    """2,000 writers, each a stretch of a novel, with three known texts of 400 words."""
    texts = messages(data / "english", writers=2000, each=4, words=(400, 400))
    is_asked = np.arange(len(texts)) % 4 == 1
    show_command("2,000 candidates", texts[~is_asked], texts[is_asked][::20])


PARTS = [
    pan18,
    pan19,
    three,
    nonfiction,
    french,
    reuters,
    federalist,
    henry,
    novels,
    stability,
    home,
    crowd,
]


def main(data, parts):
    header(
        *("Set", "Candidates' texts; outsiders'", "Nearest right", "Named", "Names wrong"),
        *("Stated error", "Wrong at .9 or more", "None", "Mixed", "Outsiders named", "Also"),
    )
    for part in PARTS:
        if not parts or part.__name__ in parts:
            part(data)
