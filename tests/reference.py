"""The protocol in plain Python and SciPy, in float64. It shares no code with stylodist."""

import re
from collections import Counter
from pathlib import Path

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import rel_entr
from scipy.stats import rankdata

EXACT = ("manhattan", "soergel", "labbe")
NINE = (
    *("manhattan", "burrows", "cosine", "cosine-delta", "spearman", "spearman-delta"),
    *("jensen-shannon", "soergel", "labbe"),
)


def letters(text):
    return re.findall(r"[^\W\d_]+(?:'[^\W\d_]+)*", text.casefold().replace("’", "'"))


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


def z_scores(counts):
    n, sums = len(counts), counts.sum(axis=0)
    spread = np.sqrt((n * (counts**2).sum(axis=0) - sums**2) * n / (n - 1))
    return np.divide(n * counts - sums, spread, out=np.zeros(counts.shape), where=spread > 0)


def distances(measure, counts, length, mfw):
    c = counts[:, counts.any(axis=0)] if measure == "labbe" else counts[:, :mfw]
    x = z_scores(c) if measure in ("burrows", "cosine-delta", "spearman-delta") else c
    with np.errstate(all="ignore"):
        if measure in ("manhattan", "labbe"):
            d = cdist(x, x, "cityblock") / length
        elif measure == "burrows":
            d = cdist(x, x, "cityblock") / x.shape[1]
        elif measure.startswith("cosine"):
            d = cdist(x, x, "cosine")
        elif measure.startswith("spearman"):
            d = cdist(*[rankdata(x, axis=1)] * 2, "correlation")
        elif measure == "soergel":
            d = np.array([1 - np.minimum(r, x).sum(1) / np.maximum(r, x).sum(1) for r in x])
        else:
            p = x / x.sum(axis=1, keepdims=True)
            d = np.array([(rel_entr(r, (r + p) / 2) + rel_entr(p, (r + p) / 2)).sum(1) for r in p])
            d /= np.log(4)
    return np.nan_to_num(d, nan=1.0)


def check_nearest(matrix, groups, neighbour, distance, exact):
    """A neighbour may differ only where two distances are equal but for rounding."""
    matrix = np.where(groups[:, None] == groups, np.inf, matrix)
    if exact:
        np.testing.assert_array_equal(neighbour, matrix.argmin(axis=1))
    for found in (matrix[np.arange(len(matrix)), neighbour], distance):
        np.testing.assert_allclose(found, matrix.min(axis=1), rtol=1e-9, atol=1e-11)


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
