"""Passages that recur across many texts: disclaimers, sign-offs, banners and site footers.

They are sought at the texts' edges, from the outside in, where a formula or a refrain seldom
stands. `audit.layout` then looks at each in the texts themselves.
"""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

import numpy as np

from stylodist.audit.shared import MULTIPLIER, word_hashes
from stylodist.counting.passages import DISTINCTIVE, SHORTEST_WITH_SLACK, SLACK, loosely, slack_of
from stylodist.counting.streams import Stream

WINDOW = 250  # Words at each edge of a text. A longer passage is followed in the texts themselves.
SEED = 4  # Words, from which a passage is grown.
AGREEMENT = 0.7  # A passage grows while this share of the texts with its seed go on alike.
MANY = 10  # Works. Updates of one news story, which are copies, seldom reach this.
FEW = 3  # So few works are enough if they are most of an author's.
MOST = 0.6
SHORT_SHARE = 0.1  # Of an author's works, for a passage that could be a common phrase.
LEAST_WEIGHT = 0.002  # The share of a text below which a short passage cannot matter.
LONG = 20  # Words. In most of a corpus's works, so long a passage is boilerplate anywhere.
PROBES = 40  # Texts in which such passages are sought.
SAMPLES = 5  # Texts in which a passage's layout is looked at.
_ROUNDS = 6  # Passages that may stand one inside another: name, address, motto, disclaimer.

Edge = Literal["start", "end", "none"]


class Recurrence(NamedTuple):
    """A run of words that many texts share."""

    edge: Edge
    length: int
    texts: list[int]  # A few of them.
    firsts: list[int]  # Its first word in each.
    authors: int  # How many have it.
    author_share: float  # The largest share of one author's works that have it.


def edge_words(stream: Stream) -> tuple[np.ndarray, np.ndarray]:
    """A hash for each word near an edge of each text, and each text's number of words."""
    tokens, ids, offsets, *_ = stream
    sizes = np.diff(offsets)
    kept = np.minimum(sizes, 2 * WINDOW)
    texts = np.repeat(np.arange(len(sizes)), kept)
    places = np.arange(kept.sum()) - (np.cumsum(kept) - kept)[texts]
    places += offsets[texts] + (places >= WINDOW) * (sizes - kept)[texts]
    ids = ids[places]
    is_used = np.zeros(len(tokens), bool)
    is_used[ids] = True
    hashes = np.zeros(len(tokens), np.uint32)
    hashes[is_used] = word_hashes(loosely(tokens.filter(is_used))) >> np.uint64(32)
    return hashes[ids], sizes


class _Edges:
    """All the texts' edge words, end to end, and how far in each text has been peeled."""

    def __init__(
        self, words: np.ndarray, sizes: np.ndarray, authors: np.ndarray, works: np.ndarray
    ) -> None:
        self.words = words
        self.sizes = sizes
        self.authors = authors
        self.works = works
        kept = np.minimum(sizes, 2 * WINDOW)
        self.offsets = np.append(0, np.cumsum(kept))
        self.skipped = sizes - kept  # Between a long text's two windows.
        self.low = self.offsets[:-1].copy()
        self.high = self.offsets[1:].copy()
        self.author_of_work = np.zeros(works.max() + 1, np.int64)
        self.author_of_work[works] = authors
        self.works_by_author = np.bincount(self.author_of_work)

    def bounds(self, texts: np.ndarray, places: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """How far a run at each place may reach: to the edges of its window."""
        seam = self.offsets[texts] + WINDOW
        has_seam = self.skipped[texts] > 0
        low = np.where(has_seam & (places >= seam), seam, 0)
        high = np.where(has_seam & (places < seam), seam, len(self.words))
        return np.maximum(low, self.low[texts]), np.minimum(high, self.high[texts])

    def spread(self, texts: np.ndarray) -> tuple[int, int, float]:
        """The number of works and of authors among the texts, and the largest author's share."""
        works = np.unique(self.works[texts])
        authors, counts = np.unique(self.author_of_work[works], return_counts=True)
        shares = (counts / self.works_by_author[authors])[counts >= FEW]
        overall = len(works) / len(self.author_of_work)
        return len(works), len(authors), float(shares.max(initial=overall))


def recurrences(
    batches: Sequence[tuple[np.ndarray, np.ndarray]], authors: np.ndarray, works: np.ndarray
) -> list[Recurrence]:
    """The runs of words that recur widely enough to be boilerplate, outermost first."""
    words, sizes = (np.concatenate(column) for column in zip(*batches, strict=True))
    edges = _Edges(words, sizes, authors, works)
    found: list[Recurrence] = []
    searches: tuple[tuple[Edge, int], ...] = (
        ("start", SEED),
        *(("end", seed) for seed in range(SEED, 0, -1)),
    )
    for _ in range(_ROUNDS):
        before = len(found)
        for edge, seed in searches:
            found += _search(edges, edge, seed)
        if len(found) == before:
            break
    return found + list(_search(edges, "none", SEED))


def _search(edges: _Edges, edge: Edge, seed: int) -> Iterator[Recurrence]:
    tried = np.zeros(len(edges.words), bool)
    for texts, places in _seeds(edges, edge, seed):
        low, high = edges.bounds(texts, places)
        fresh = (places >= low) & (places + seed <= high) & ~tried[places]
        if fresh.sum() < FEW or not _is_widespread(edges, texts[fresh], edge, DISTINCTIVE):
            continue
        texts, firsts, length = _grown(edges, texts[fresh], places[fresh], seed)
        tried[(firsts[:, None] + np.arange(length - seed + 1)).ravel()] = True
        before = firsts - edges.low[texts]
        after = edges.high[texts] - firsts - length
        beyond, within = (after, before) if edge == "end" else (before, after)
        if edge != "none":
            if np.median(beyond) > np.median(within + edges.skipped[texts]):
                continue  # It belongs to the other edge, of texts that are very short.
            at_edge = beyond <= slack_of(length)
            texts = texts[at_edge]
            firsts = firsts[at_edge]
        if len(texts) < FEW or not _is_boilerplate(edges, texts, edge, length):
            continue
        if edge == "end":
            edges.high[texts] = firsts
        elif edge == "start":
            edges.low[texts] = firsts + length
        some = np.linspace(0, len(texts) - 1, min(SAMPLES, len(texts))).astype(np.int64)
        words = firsts[some] - edges.offsets[texts[some]]
        words += (words >= WINDOW) * edges.skipped[texts[some]]
        _, authors, share = edges.spread(texts)
        yield Recurrence(edge, length, texts[some].tolist(), words.tolist(), authors, share)


def _seeds(edges: _Edges, edge: Edge, seed: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The texts and places of each run of `seed` words that recurs there, the commonest first."""
    texts = np.arange(len(edges.sizes))
    steps = np.arange(SLACK + 1 if seed == SEED else 1)
    if edge == "none":
        texts = texts[:: 1 + len(texts) // PROBES]
        steps = np.arange(2 * WINDOW)
    if edge == "end":
        places = edges.high[texts, None] - seed - steps
    else:
        places = edges.low[texts, None] + steps
    inside = (places >= edges.low[texts, None]) & (places + seed <= edges.high[texts, None])
    least = max(FEW, MOST * len(texts)) if edge == "none" else FEW
    texts = np.broadcast_to(texts[:, None], places.shape)[inside]
    places = places[inside]
    hashes = np.zeros(len(places), np.uint64)
    for step in range(seed):
        hashes = (hashes + edges.words[places + step]) * MULTIPLIER
    order = np.argsort(hashes, kind="stable")
    _, starts, counts = np.unique(hashes[order], return_index=True, return_counts=True)
    recurring = np.flatnonzero(counts >= least)
    # Most seeds end here, before any costlier test.
    authors_works = edges.works_by_author[edges.authors[texts[order[starts[recurring]]]]]
    recurring = recurring[counts[recurring] >= np.minimum(MANY, MOST * authors_works)]
    for number in recurring[np.argsort(-counts[recurring], kind="stable")].tolist():
        own = order[starts[number] : starts[number] + counts[number]]
        own = own[np.unique(texts[own], return_index=True)[1]]
        yield texts[own], places[own]


def _grown(
    edges: _Edges, texts: np.ndarray, firsts: np.ndarray, length: int
) -> tuple[np.ndarray, np.ndarray, int]:
    """The seed, grown both ways while its texts agree: those texts, its places and its length."""
    needed = max(FEW, AGREEMENT * len(texts))
    low, high = edges.bounds(texts, firsts)
    going = np.arange(len(texts))
    for forwards in (True, False):
        while True:
            places = firsts[going] + (length if forwards else -1)
            inside = (places >= low[going]) & (places < high[going])
            if inside.sum() < needed:
                break
            following = edges.words[places[inside]]
            # A word that most texts have is also the median.
            alike = following == np.partition(following, len(following) // 2)[len(following) // 2]
            if alike.sum() < needed:
                break
            going = going[inside][alike]
            length += 1
            if not forwards:
                firsts = firsts - 1
    return texts[going], firsts[going], length


def _is_widespread(edges: _Edges, texts: np.ndarray, edge: Edge, length: int) -> bool:
    works, _, share = edges.spread(texts)
    if works < FEW:
        return False
    if edge == "none" or share >= MOST:
        return True
    if length < SHORTEST_WITH_SLACK:
        return works >= MANY and share >= MOST / 2
    return works >= MANY and (length >= DISTINCTIVE or share >= SHORT_SHARE)


def _is_boilerplate(edges: _Edges, texts: np.ndarray, edge: Edge, length: int) -> bool:
    """Whether the run is in many texts that are otherwise their own, and is large enough."""
    sizes = edges.sizes[texts]
    if not _is_widespread(edges, texts[sizes > length], edge, length):
        return False  # Copies of one text are no boilerplate: they are held out together.
    works, authors, _ = edges.spread(texts)
    usual_size = np.median(sizes)
    fills_window = length >= WINDOW - SLACK
    if edge == "none":
        return length >= LONG and authors > 1 and not fills_window
    if works < MANY and (2 * length > usual_size or (fills_window and authors == 1)):
        return False
    return length >= DISTINCTIVE - 2 or length >= LEAST_WEIGHT * usual_size
