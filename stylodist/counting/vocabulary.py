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
    usable_occurrences: float = 0  # Of all that could be used, were there no limit to how many.


@dataclass(frozen=True)
class Selection:
    """Culling, then stop words, then a starting rank, then a limit."""

    culling: float = 0
    stop_words: tuple[str, ...] = ()
    start_rank: int = 1
    most: int | None = None
    """How many features the job can use. Saying so saves most of the memory of long n-grams."""

    def apply(self, space: FeatureSpace, texts: int, phrases: bool) -> tuple[np.ndarray, Ranking]:
        """The places of the features that stay, and their ranking."""
        stopped = self.stopped(space.tokens, phrases)
        common = self.common(space.texts, texts)
        usable = np.flatnonzero(common & ~stopped)[self.start_rank - 1 :]
        if not len(usable):
            raise self.nothing_left(len(space.tokens), int(common.sum()), int(stopped.sum()))
        places = usable[: self.most]
        return places, Ranking(
            space=space.take(places),
            distinct=len(space.tokens),
            stopped=int(stopped.sum()),
            texts=texts,
            usable_occurrences=space.totals[usable].sum().item(),
        )

    def stopped(self, tokens: pa.Array, phrases: bool) -> np.ndarray:
        """A flag for each feature that is a stop word, or is a phrase with one."""
        stopped = np.zeros(len(tokens), bool)
        if self.stop_words:
            stop = pa.array(self.stop_words, pa.large_string())
            words = pc.split_pattern(tokens, " " if phrases else "\0")
            stopped[pc.list_parent_indices(words).filter(pc.is_in(words.flatten(), stop))] = True
        return stopped

    def common(self, texts_with_feature: np.ndarray, texts: int) -> np.ndarray:
        """A flag for each feature that passes the culling."""
        return texts_with_feature * 100 >= self.culling * texts

    def nothing_left(self, distinct: int, common: int, stopped: int) -> StylodistError:
        return StylodistError(
            f"no features are left of {distinct:,}: {common:,} pass the culling,"
            f" {stopped:,} are stop words, and the starting rank is {self.start_rank:,}."
        )


def tally(stream: Stream, family: Family) -> tuple[FeatureSpace, int]:
    """A stream's own features, unranked, and how many of its texts have any."""
    grams = grams_of(stream, family, named=True)
    starts, lengths = grams.spans(stream.offsets[:-1], stream.offsets[1:])
    space = FeatureSpace(grams.names, *_tally(grams.ids, starts, lengths, grams.distinct))
    return space, int(lengths.any(axis=1).sum())


def fit(
    tallies: Sequence[tuple[FeatureSpace, int]], selection: Selection, family: Family
) -> tuple[Ranking, list[np.ndarray]]:
    """The ranking of the merged tallies and, for each tally, the ranks of its features."""
    parts = [space for space, _ in tallies]
    merged = pa.concat_arrays([part.tokens for part in parts]).dictionary_encode()
    places = merged.indices.to_numpy()
    distinct = len(merged.dictionary)

    def summed(counts: Sequence[np.ndarray]) -> np.ndarray:
        return np.bincount(places, np.concatenate(counts), distinct).astype(np.int64)

    totals = summed([part.totals for part in parts])
    texts = summed([part.texts for part in parts])
    # Arrow compares UTF-8 bytes, which sort as code points do.
    table = pa.table({"total": totals, "token": merged.dictionary})
    order = pc.sort_indices(table, [("total", "descending"), ("token", "ascending")]).to_numpy()
    if not UNITS[family.unit].closed:
        order = order[: np.count_nonzero(totals)]
    if not len(order):
        raise StylodistError(f"the texts have no features of the family {family}.")
    ranked = FeatureSpace(merged.dictionary, totals, texts).take(order)
    counted_texts = sum(count for _, count in tallies)
    kept, ranking = selection.apply(ranked, counted_texts, phrases=not family.spelt)
    ranks = np.full(distinct, UNRANKED, np.uint32)
    ranks[order[kept]] = np.arange(len(kept))
    return ranking, np.split(ranks[places], np.cumsum([len(part.tokens) for part in parts])[:-1])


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
    """Each feature's total, and the number of texts that hold it."""
    totals = np.zeros(count, np.int64)
    texts = np.zeros(count, np.int64)
    last_text = np.full(count, -1)
    for text in range(len(starts)):
        for size in range(len(ids)):
            for signed in ids[size, starts[text] : starts[text] + lengths[text, size]]:
                feature = np.uint32(signed)  # Spares Numba's test for a negative index.
                totals[feature] += 1
                texts[feature] += last_text[feature] != text
                last_text[feature] = text
    return totals, texts
