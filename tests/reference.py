"""The protocol in plain Python and SciPy, in float64. It shares no code with stylodist."""

import re
from collections import Counter
from fractions import Fraction
from pathlib import Path

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import rel_entr
from scipy.stats import entropy, rankdata

EXACT = ("manhattan", "soergel", "labbe")
NINE = (
    *("manhattan", "burrows", "cosine", "cosine-delta", "spearman", "spearman-delta"),
    *("jensen-shannon", "soergel", "labbe"),
)


ALL = (
    *NINE,
    *("eder", "eder-simple", "entropy", "euclidean", "argamon", "matusita", "canberra", "clark"),
    *("jeffreys", "jensen-shannon-delta", "rank-turbulence"),
)


def letters(text):
    return re.findall(
        r"[^\W\d_]+(?:'[^\W\d_]+)*", text.casefold().replace("’", "'").replace("ё", "е")
    )


def read(folder, tokenise=letters):
    paths = {p.relative_to(folder).as_posix()[:-4]: p for p in Path(folder).rglob("*.txt")}
    return {name: tokenise(paths[name].read_text("utf-8-sig")) for name in sorted(paths)}


def vocabulary(texts):
    totals = Counter(token for tokens in texts.values() for token in tokens)
    return sorted(totals, key=lambda token: (-totals[token], token))


def fragments(texts, length):
    """Counts over the whole vocabulary, and each row's text."""
    rank, rows, names = {word: n for n, word in enumerate(vocabulary(texts))}, [], []
    for name, tokens in texts.items():
        ranks = [rank[token] for token in tokens]
        for start in range(0, len(tokens) - length + 1, length // 2):
            rows.append(np.bincount(ranks[start : start + length], minlength=len(rank)))
            names.append(name)
    return np.array(rows), np.array(names)


def spread(counts):
    n, sums = len(counts), counts.sum(axis=0)
    scatter = (n * (counts**2).sum(axis=0) - sums**2) * n / (n - 1)
    return np.sqrt(np.where(np.ptp(counts, axis=0) > 0, scatter, np.inf))


def z_scores(counts):
    return (len(counts) * counts - counts.sum(axis=0)) / spread(counts)


def each_pair(x, function):
    return np.array([function(row, x).sum(axis=1) for row in x])


def jensen_shannon(x):
    p = x / x.sum(axis=1, keepdims=True)
    nats = each_pair(p, lambda p, q: (rel_entr(p, (p + q) / 2) + rel_entr(q, (p + q) / 2)) / 2)
    return np.nan_to_num(np.where(nats < 1e-15, 0, nats), nan=np.log(2), posinf=np.log(2))


def rank_turbulence(u, alpha):
    ranks, held = rankdata(-u, axis=1), u > 0
    sizes, d = held.sum(axis=1, keepdims=True), np.empty((len(u), len(u)))

    def t(r, s):
        return abs(r**-alpha - s**-alpha) ** (1 / (alpha + 1))

    for a in range(len(u)):
        last_a, last_b = sizes[a] + sizes / 2, sizes + sizes[a] / 2
        r, s = np.where(held[a], ranks[a], last_a), np.where(held, ranks, last_b)
        most = (t(r, last_a) * held[a] + t(s, last_b) * held).sum(axis=1)
        d[a] = (t(r, s) * (held[a] | held)).sum(axis=1) / most
    return d


def distances(measure, counts, length, mfw, table=False):
    if table:
        counts, length = counts / length, 1
    c = counts[:, counts.any(axis=0)] if measure == "labbe" else counts[:, :mfw]
    (name, _, alpha), f, z, m = measure.partition(":"), c / length, z_scores(c), c.shape[1]

    def over_sd():
        return c / np.where(z.any(axis=0), c.std(axis=0, ddof=1), np.inf)

    def between(x, metric, **options):
        return cdist(x, x, metric, **options)

    formulas = {
        "manhattan": lambda: between(c, "cityblock") / length,
        "labbe": lambda: between(c, "cityblock") / length,
        "burrows": lambda: between(z, "cityblock") / m,
        "cosine": lambda: between(c, "cosine"),
        "cosine-delta": lambda: between(z, "cosine"),
        "spearman": lambda: between(rankdata(c, axis=1), "correlation"),
        "spearman-delta": lambda: between(
            rankdata(z if c.dtype.kind == "i" else z.round(9), axis=1), "correlation"
        ),
        "jensen-shannon": lambda: jensen_shannon(c) / np.log(2),
        "soergel": lambda: 1 - each_pair(c, np.minimum) / each_pair(c, np.maximum),
        "eder": lambda: between(z, "cityblock", w=(m - np.arange(1, m + 1) + 2) / m),
        "eder-simple": lambda: between(np.sqrt(f), "cityblock"),
        "entropy": lambda: between(np.log(100 * f + 2), "cityblock", w=1 / entropy(100 * f + 1)),
        "euclidean": lambda: between(f, "euclidean"),
        "argamon": lambda: between(z, "euclidean") / m,
        "matusita": lambda: between(np.sqrt(f), "euclidean"),
        "canberra": lambda: between(f, "canberra"),
        "clark": lambda: each_pair(f, lambda x, y: np.nan_to_num((x - y) / (x + y)) ** 2) ** 0.5,
        "jeffreys": lambda: each_pair(
            (f + 1e-5) / (f + 1e-5).sum(axis=1, keepdims=True),
            lambda p, q: rel_entr(p, q) + rel_entr(q, p),
        ),
        "jensen-shannon-delta": lambda: np.sqrt(jensen_shannon(over_sd())),
        "rank-turbulence": lambda: rank_turbulence(over_sd().round(9), float(Fraction(alpha or 1))),
    }
    with np.errstate(all="ignore"):
        d = np.nan_to_num(formulas[name](), nan=1.0, posinf=1.0)
    np.fill_diagonal(d, 0)
    return d


def check_nearest(matrix, groups, neighbour, distance, exact, name="", floor=1e-11):
    """A neighbour may differ only where two distances are equal but for rounding."""
    matrix = np.where(groups[:, None] == groups, np.inf, matrix)
    if exact:
        np.testing.assert_array_equal(neighbour, matrix.argmin(axis=1), name)
    for found in (matrix[np.arange(len(matrix)), neighbour], distance):
        np.testing.assert_allclose(found, matrix.min(axis=1), rtol=1e-9, atol=floor, err_msg=name)


def check_sweep(result, texts):
    """Every neighbour of a result, against the same texts."""
    group_of = result.texts.set_index("text").group
    for length, table in result.neighbours.groupby("length"):
        counts, names = fragments(texts, length)
        for (measure, mfw), rows in table.groupby(["measure", "mfw"], dropna=False):
            assert list(rows.text) == list(names)
            assert list(rows.neighbour_text) == list(names[rows.neighbour])
            check_nearest(
                distances(measure, counts, length, mfw),
                group_of[names].to_numpy(),
                rows.neighbour.to_numpy(),
                rows.distance.to_numpy(),
                measure in EXACT,
            )
