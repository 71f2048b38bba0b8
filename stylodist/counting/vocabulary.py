"""The features of a corpus in rank order, and the choice among them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from stylodist.counting.families import grams_of
from stylodist.counting.notation import UNITS, Family
from stylodist.counting.streams import Stream
from stylodist.errors import StylodistError
from stylodist.jit import kernel

UNRANKED = np.iinfo(np.uint32).max


class FeatureSpace(NamedTuple):
    tokens: pa.Array
    totals: np.ndarray
    texts: np.ndarray  # How many texts hold each.

    def take(self, places: np.ndarray) -> "FeatureSpace":
        return FeatureSpace(self.tokens.take(places), self.totals[places], self.texts[places])


class Ranking(NamedTuple):
    space: FeatureSpace  # By falling total, ties in code-point order.
    distinct: int  # Features before any were dropped.
    stopped: int  # Dropped by the stop list.
    texts: int  # That have any feature.


@dataclass(frozen=True)
class Selection:
    """Culling, then stop words, then a starting rank."""

    culling: float = 0
    stop_words: tuple[str, ...] = ()
    start_rank: int = 1

    def apply(self, space: FeatureSpace, texts: int, phrases: bool) -> tuple[np.ndarray, Ranking]:
        """The places of the features that stay. A phrase goes if any of its words is stopped."""
        stopped = np.zeros(len(space.tokens), bool)
        if self.stop_words:
            stop = pa.array(self.stop_words, pa.large_string())
            words = pc.split_pattern(space.tokens, " " if phrases else "\0")
            stopped[pc.list_parent_indices(words).filter(pc.is_in(words.flatten(), stop))] = True
        common = space.texts * 100 >= self.culling * texts
        places = np.flatnonzero(common & ~stopped)[self.start_rank - 1 :]
        if not len(places):
            raise StylodistError(
                f"no features are left of {len(space.tokens):,}: {common.sum():,} pass the culling,"
                f" {stopped.sum():,} are stop words, and the starting rank is {self.start_rank:,}."
            )
        return places, Ranking(space.take(places), len(space.tokens), int(stopped.sum()), texts)


def tally(stream: Stream, family: Family) -> tuple[FeatureSpace, int]:
    """A stream's own features, unranked, and how many of its texts have any."""
    grams = grams_of(stream, family, named=True)
    starts, lengths = grams.spans(stream.offsets[:-1], stream.offsets[1:])
    space = FeatureSpace(grams.names, *_tally(grams.ids, starts, lengths, grams.distinct))
    return space, int(lengths.any(axis=1).sum())


def fit(
    tallies: Sequence[tuple[FeatureSpace, int]], selection: Selection, family: Family
) -> tuple[Ranking, list[np.ndarray]]:
    """Merge, rank and select. Also gives, for each tally, the ranks of its features."""
    parts = [part for part, _ in tallies]
    merged = pa.concat_arrays([part.tokens for part in parts]).dictionary_encode()
    places, count = merged.indices.to_numpy(), len(merged.dictionary)
    totals, texts = (
        np.bincount(places, np.concatenate(counts), count).astype(np.int64)
        for counts in zip(*(part[1:] for part in parts), strict=True)
    )
    # Arrow compares UTF-8 bytes, which sort as code points do.
    table = pa.table({"total": totals, "token": merged.dictionary})
    order = pc.sort_indices(table, [("total", "descending"), ("token", "ascending")]).to_numpy()
    order = order if UNITS[family.unit].closed else order[: np.count_nonzero(totals)]
    if not len(order):
        raise StylodistError(f"the texts have no features of the family {family}.")
    ranked = FeatureSpace(merged.dictionary, totals, texts).take(order)
    kept, fitted = selection.apply(ranked, sum(n for _, n in tallies), not family.spelt)
    ranks = np.full(count, UNRANKED, np.uint32)
    ranks[order[kept]] = np.arange(len(kept))
    return fitted, np.split(ranks[places], np.cumsum([len(part.tokens) for part in parts])[:-1])


def in_turns(sizes: Sequence[int]) -> list[np.ndarray]:
    """The place of each family's features when the families take turns, rank by rank."""
    order = np.argsort(np.concatenate([np.arange(size) for size in sizes]), kind="stable")
    return np.split(np.argsort(order), np.cumsum(sizes)[:-1])


def ranks_in(tokens: pa.Array, known: pa.Array) -> np.ndarray:
    """Where other texts' features stand in a vocabulary that was fitted without them."""
    return pc.index_in(tokens, known).cast(pa.uint32()).fill_null(UNRANKED).to_numpy().copy()


@kernel
def _tally(
    ids: np.ndarray, starts: np.ndarray, lengths: np.ndarray, count: int
) -> tuple[np.ndarray, np.ndarray]:
    totals, texts, last = np.zeros(count, np.int64), np.zeros(count, np.int64), np.full(count, -1)
    for text in range(len(starts)):
        for size in range(len(ids)):
            for feature in ids[size, starts[text] : starts[text] + lengths[text, size]]:
                f = np.uint32(feature)
                totals[f] += 1
                texts[f] += last[f] != text
                last[f] = text
    return totals, texts
