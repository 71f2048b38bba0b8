"""What a user would write with the best libraries, for each command: its core, with no report.

`python -m benchmarks.baselines NAME INPUT OPTIONS` runs one. Where the whole would take too long,
it runs a part, and prints the seconds that the rest would add.
"""

import json
import sys
import time
from io import BytesIO, StringIO
from pathlib import Path

import numpy as np
import pandas as pd

WORD = r"[^\W\d_]+"
CORES = 2


def read(corpus, length=None, step=None):
    path = Path(corpus)
    if path.suffix == ".jsonl":
        table = pd.read_json(path, lines=True)
    else:
        files = sorted(path.rglob("*.txt"))
        authors = [f.relative_to(path).as_posix().replace("/", "_").split("_")[0] for f in files]
        table = pd.DataFrame(
            {"author": authors, "text": [f.read_text(errors="replace") for f in files]}
        )
    table["group"] = range(len(table))
    if length:
        table["text"] = [
            [
                " ".join(words[n : n + length])
                for n in range(0, len(words) - length + 1, step or length)
            ]
            for words in table.text.str.split()
        ]
    return table.explode("text").dropna(subset="text")


def vectoriser(features, kind="Count", **options):
    from sklearn.feature_extraction import text

    own = (
        {"analyzer": "char", "ngram_range": (2, 4)}
        if "chars" in features
        else {"token_pattern": WORD}
    )
    return getattr(text, f"{kind}Vectorizer")(**own | options)


def frequencies(table, mfw=1000, features="words", **options):
    counts = vectoriser(features, **options).fit_transform(table.text)
    top = np.argsort(-counts.sum(axis=0).A1)[: int(mfw)]
    return counts[:, top].toarray() / np.maximum(counts.sum(axis=1).A, 1)


def standard(x):
    return (x - x.mean(axis=0)) / (x.std(axis=0) + 1e-12)


def cosine_delta(x):
    z = standard(x)
    z /= np.linalg.norm(z, axis=1, keepdims=True)
    return 1 - z @ z.T


def inspect(corpus):
    frequencies(read(corpus))


def features(corpus, **options):
    pd.DataFrame(frequencies(read(corpus), **options)).to_csv(StringIO())


def distances(corpus, length=None, **options):
    matrix = cosine_delta(frequencies(read(corpus, length, length and length // 2), **options))
    if matrix.size > 4e6:
        np.save(BytesIO(), matrix)
    else:
        pd.DataFrame(matrix).to_csv(StringIO())


def neighbours(x, groups, grid, measures=None):
    """The best-of-breed loop, without Labbé and with faiss's Manhattan standing in for JSD.

    Each peer is timed at the mean MFW, on up to 2,500 rows, and scaled.
    """
    from benchmarks.peers import PEERS

    step, extra = -(-len(x) // 2500), 0
    x, groups = x[::step, : int(np.mean(grid))], groups[::step]
    for name in measures or PEERS:
        _, search, scaled = PEERS["manhattan" if name == "jensen-shannon" else name]
        start = time.perf_counter()
        search(np.ascontiguousarray(standard(x) if scaled else x + 1e-12, np.float32), groups)
        extra += (time.perf_counter() - start) * (len(grid) * step**2 - 1)
    return extra


def sweep(corpus, lengths, mfw=None, measures=None, features="words"):
    table, grid = read(corpus, lengths, lengths // 2), [mfw] if mfw else range(100, 3201, 50)
    x = frequencies(table, max(grid), features)
    return neighbours(x, table.group.to_numpy(), grid, measures and measures.split(","))


def attribute(corpus, disputed, length):
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import GroupKFold, cross_val_predict

    table = read(corpus, length)
    x = standard(np.sqrt(frequencies(table, 3000, ngram_range=(1, 2)))).astype(np.float32)
    model = LogisticRegression(C=0.01, class_weight="balanced")
    cross_val_predict(model, x, table.author.to_numpy(str), groups=table.group, cv=GroupKFold(3))
    model.fit(x, table.author.to_numpy(str))
    return neighbours(x - x.min(), table.group.to_numpy(), [100, 300, 1000, 3000])


def explore(corpus, **_):
    from matplotlib.figure import Figure
    from scipy.cluster.hierarchy import dendrogram, linkage
    from scipy.spatial.distance import squareform
    from sklearn.decomposition import PCA

    table = read(corpus)
    x = frequencies(table)
    matrices = (squareform(cosine_delta(x[:, :m]), checks=False) for m in range(100, 1001, 100))
    merges = [linkage(np.sqrt(abs(each)), "ward") for each in matrices]
    PCA(2).fit_transform(standard(x))
    figure = Figure()
    dendrogram(merges[-1], labels=list(table.author), ax=figure.subplots())
    figure.savefig(BytesIO(), format="svg")


def contrast(corpus, primary, length):
    table = read(corpus, length)
    holds, side = (
        vectoriser("words", binary=True).fit_transform(table.text),
        (table.author == primary).to_numpy(),
    )
    np.argsort((holds[side].mean(axis=0) - holds[~side].mean(axis=0)).A1)


def classify(corpus, target=None, length=None):
    """The default grid. One fit is timed for each family, on up to two million characters."""
    from sklearn.linear_model import LogisticRegression

    table, seconds = read(corpus, length), 0
    y = table.author == target if target else table.author
    share = min(2e6 / table.text.str.len().sum(), 1)
    starts = [text[: int(len(text) * share) + 1] for text in table.text]
    for family in ("words", "chars"):
        start = time.perf_counter()
        x = vectoriser(family, "Tfidf", min_df=2, sublinear_tf=True).fit_transform(starts)
        counted = time.perf_counter()
        LogisticRegression(C=10).fit(x, y.to_numpy(str))
        seconds += (counted - start) / share + time.perf_counter() - counted
    folds = min(5, table.group.groupby(y.to_numpy()).nunique().max())
    fits = 2 * 2 * folds  # Each family is in two sets, for two models.
    return seconds * fits / CORES - seconds * share


def verify(train):
    """LambdaG alone, both ways, timed on one pair."""
    from lambdag import LambdaGMethod

    spans = pd.read_csv(train).TEXT.str.split("[SNIPPET]", regex=False)
    method, start = LambdaGMethod("tokens", 10, "kneser_ney", True, True, 30), time.perf_counter()
    pool = method._preprocess_text(" ".join(spans.str[0][:50]))
    method._lambdag_score(*map(method._preprocess_text, spans[1]), pool)
    return (time.perf_counter() - start) * (2 * len(spans) / CORES - 1)


def parse(corpus, model):
    from ufal.udpipe import Model, Pipeline

    loaded = Model.load(model)
    pipeline = Pipeline(loaded, "tokenize", Pipeline.DEFAULT, Pipeline.DEFAULT, "conllu")
    for text in read(corpus).text:
        pipeline.process(text)


def start_up(figures, learning):
    """The floor: load the libraries and one kernel, and save so many figures of ten points."""
    import dask.threaded  # noqa: F401
    import scipy.sparse  # noqa: F401
    from matplotlib.figure import Figure

    from stylodist.block import compress

    compress(np.eye(2))
    if learning:
        import sklearn.linear_model  # noqa: F401
    for name in figures:
        figure = Figure((9.6, 5))
        figure.subplots().plot(range(10), "o")
        figure.savefig(BytesIO(), format=name.rpartition(".")[2], dpi=200)


if __name__ == "__main__":
    name, given, options = sys.argv[1], *map(json.loads, sys.argv[2:])
    print(globals()[name](given, **options) or 0)
