"""Dividing a text without candidates: its changes of style, beside those of one author's books."""

from collections.abc import Sequence
from itertools import pairwise
from string import ascii_uppercase

import numpy as np
import pandas as pd

from stylodist.block import Counts
from stylodist.counting.fragments import Fragments
from stylodist.engine.graph import Node, task
from stylodist.engine.learning import dataset_of
from stylodist.engine.preparing import Prepared
from stylodist.errors import StylodistError
from stylodist.learn.segmentation.changes import BLOCK, Split, splits_of, whitened
from stylodist.learn.segmentation.paths import stretch_bounds
from stylodist.learn.segmentation.strength import (
    LESSER_SPLITS,
    MOST_SPLITS,
    limit_from_books,
    limit_from_text,
    taken_splits,
)
from stylodist.studies.segment.answer import Answer
from stylodist.studies.segment.places import Placed

SHORTEST_BLOCK = 80  # In words. Shorter ones hold too few of even the commonest features.
WANTED_BLOCKS = 40  # A short text is cut finer, to have about this many.
FEWEST_BLOCKS = 12
WIDEST = 2000  # Of a family's commonest features, from which a text's own are chosen.
MOST_CONTROLS = 24
MOST_CONTROL_BLOCKS = 500  # The size of a book's largest split changes little beyond this.
RANGE_LOG_ODDS = 3.0  # A seam may lie wherever the odds are within 20 to 1 of its best place.


def block_length(text: Placed, given: int | None) -> int:
    """The counted words in each of the text's blocks."""
    words = np.clip(text.size / text.pace / WANTED_BLOCKS, SHORTEST_BLOCK, BLOCK)
    return given or max(1, round(words * text.pace))


def find_changes(
    asked: Prepared, text: Placed, length: int, reference: Prepared | None, usable: np.ndarray
) -> Answer:
    """The text's stretches, with a letter for each hand. `usable` flags the reference's texts."""
    edges = np.linspace(0, text.size, text.size // length + 1).astype(np.int64)
    blocks = Fragments(np.full(len(edges) - 1, text.number), edges[:-1], edges[1:], 0)
    real_length = round(length / text.pace)
    most = MOST_SPLITS + LESSER_SPLITS
    node = task(_splits, _counts(asked, blocks), length=real_length, most=most)
    [splits] = asked.session.gather(node, stage="Finding changes")
    summary: dict[str, object] = {"basis": "text", "length": length}
    if reference is None:
        limit = limit_from_text(splits, round(text.size / text.pace))
    else:
        sizes, books = _control_sizes(reference, usable, len(edges) - 1, length, real_length)
        limit = limit_from_books(sizes, books)
        summary["basis"] = "reference"
        summary["works"] = len(np.unique(books))
        summary["controls_as_strong"] = np.mean(sizes >= (splits[0].size if splits else 0))
    summary["strength"] = splits[0].size / limit if splits else 0.0

    taken = taken_splits(splits, limit)
    shown = taken or splits[:1]  # With no seam to draw, the strongest change is still listed.
    groups = np.zeros(len(edges) - 1, np.int64)
    for number, split in enumerate(shown, 1):
        groups[split.blocks[split.side]] = number
    bounds = stretch_bounds(groups)
    seams = pd.DataFrame(
        [_seam(text, edges, shown, bounds[n : n + 3], limit) for n in range(len(bounds) - 2)],
        columns=["word", "low", "high", "strength"],
    ).assign(drawn=bool(taken))
    firsts = np.append(0, seams["word"].to_numpy(np.int64)) if taken else np.array([0])
    stretches = pd.DataFrame(
        {
            "first_word": firsts,
            "words": np.diff(firsts, append=text.size),
            "hand": [ascii_uppercase[n] for n in pd.factorize(groups[bounds[: len(firsts)]])[0]],
        }
    )
    centres = (edges[:-1] + edges[1:]) // 2
    curve = pd.DataFrame({"": splits[0].log_odds if splits else 0.0}, centres)
    return Answer(text, stretches, seams, curve, summary, {})


def _seam(
    text: Placed, edges: np.ndarray, splits: Sequence[Split], bounds: np.ndarray, limit: float
) -> tuple[int, int, int, float]:
    """A seam's word, the range where it may lie, and the strength of the split that made it."""
    first, seam, stop = bounds
    for split in splits:
        sides = np.full(len(edges) - 1, -1)
        sides[split.blocks] = split.side
        if sides[seam - 1] != sides[seam]:
            break
    log_odds = np.zeros(len(sides))
    log_odds[split.blocks] = split.log_odds if sides[seam - 1] else -split.log_odds
    profile = np.append(0, np.cumsum(log_odds[first:stop]))
    likely = np.append(first + np.flatnonzero(profile >= profile.max() - RANGE_LOG_ODDS), seam)
    block = int(edges[1])
    shortest_side = min(edges[seam] - edges[first], edges[stop] - edges[seam])
    word = text.snapped(int(edges[seam]), min(block, (shortest_side - 1) // 2))
    low = max(edges[likely.min()] - block, 0)
    high = min(edges[likely.max()] + block, text.size)
    return word, low, high, split.size / limit


def _control_sizes(
    reference: Prepared, usable: np.ndarray, blocks: int, length: int, real_length: int
) -> tuple[np.ndarray, np.ndarray]:
    """The largest split of reference passages as long as the text, and each passage's work."""
    available = reference.sizes * usable // length
    wanted = min(blocks, MOST_CONTROL_BLOCKS)
    if available.max() < FEWEST_BLOCKS:
        raise StylodistError(
            f"--reference has no other text of {FEWEST_BLOCKS * length:,} words. Give books about"
            " as long as the text that is to be divided."
        )
    books = np.flatnonzero(available >= max(min(wanted, available.max()) // 2, FEWEST_BLOCKS))
    books = books[np.linspace(0, len(books) - 1, min(len(books), MOST_CONTROLS)).astype(np.int64)]
    passages = []
    for book in books:
        size = min(wanted, available[book])
        count = min(available[book] // size, MOST_CONTROLS // len(books))
        firsts = np.linspace(0, available[book] - size, count).astype(np.int64)
        passages += [(book, (first + np.arange(size)) * length) for first in firsts]
    texts = np.concatenate([np.full(len(starts), book) for book, starts in passages])
    starts = np.concatenate([starts for _, starts in passages])
    counts = _counts(reference, Fragments(texts, starts, starts + length, length))
    bounds = np.cumsum([0, *(len(starts) for _, starts in passages)])
    nodes = [
        task(_splits, counts, length=real_length, most=1, rows=(int(first), int(stop)))
        for first, stop in pairwise(bounds)
    ]
    splits = reference.session.gather(*nodes, stage="Comparing with the reference")
    sizes = np.array([made[0].size if made else 0.0 for made in splits])
    return sizes, reference.groups[[book for book, _ in passages]]


def _counts(prepared: Prepared, blocks: Fragments) -> list[Node]:
    families = prepared.counting.families
    return list(dataset_of(prepared, blocks, families, widest=WIDEST).counts.values())


def _splits(
    counts: Sequence[Counts], length: int, most: int, rows: tuple[int, int] | None = None
) -> list[Split]:
    if rows:
        counts = [part.take(slice(*rows)) for part in counts]
    return splits_of(whitened(counts), length, most)
