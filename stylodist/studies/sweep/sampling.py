"""The sample of fragments that is scored where scoring all of them would take too long."""

from bisect import bisect_right

import numpy as np

from stylodist.errors import StylodistError

# A TPR from so many has a standard error of about a point at most, less than the works give it.
DEFAULT_QUERIES = 2000
LEAST_PER_AUTHOR = 2  # An interval needs two works of each author.


def default_queries(authors: int) -> int:
    """The size of a sample that nobody asked for, which must do for any number of authors."""
    return max(DEFAULT_QUERIES, 2 * LEAST_PER_AUTHOR * authors)


def sample_queries(
    authors: np.ndarray,
    groups: np.ndarray,
    scored: np.ndarray,
    count: int,
    random: np.random.Generator,
) -> np.ndarray:
    """`count` of the scored authors' fragments, ascending, given each one's author and group.

    It is a stratified sample. Each work gives the same number, or all that it has, at even steps
    from a random start. If there are more works than queries, each author gives as many works.
    """
    least = LEAST_PER_AUTHOR * int(scored.sum())
    if count < least:
        raise StylodistError(
            f"--queries: {count:,} is too few. Each author needs {LEAST_PER_AUTHOR}, so give"
            f" {least:,} or more."
        )
    eligible = np.flatnonzero(scored[authors])
    cells = authors[eligible].astype(np.int64) * (groups.max() + 1) + groups[eligible]
    by_cell = eligible[np.argsort(cells, kind="stable")]
    sizes = np.unique(cells, return_counts=True)[1]
    firsts = np.cumsum(sizes) - sizes
    if len(sizes) <= count:
        quotas = _even_shares(sizes, count, random)
    else:
        works = np.unique(authors[by_cell[firsts]], return_counts=True)[1]
        quotas = np.zeros_like(sizes)
        quotas[_systematic(works, _even_shares(works, count, random), random)] = 1
    return np.sort(by_cell[_systematic(sizes, quotas, random)])


def _even_shares(sizes: np.ndarray, total: int, random: np.random.Generator) -> np.ndarray:
    """Shares of a total that are as equal as they can be, with none above its size."""
    levels = range(1, int(sizes.max()) + 1)
    level = bisect_right(levels, total, key=lambda level: np.minimum(sizes, level).sum())
    shares = np.minimum(sizes, level)
    with_room = random.permutation(np.flatnonzero(sizes > level))
    shares[with_room[: total - shares.sum()]] += 1
    return np.asarray(shares)


def _systematic(sizes: np.ndarray, quotas: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Places among consecutive runs of these sizes: each run's quota, evenly spaced within it."""
    runs = np.repeat(np.arange(len(sizes)), quotas)
    turns = np.arange(len(runs)) - (np.cumsum(quotas) - quotas)[runs]
    offsets = random.integers(sizes)[runs]
    return np.asarray(
        (np.cumsum(sizes) - sizes)[runs] + (turns * sizes[runs] + offsets) // quotas[runs]
    )
