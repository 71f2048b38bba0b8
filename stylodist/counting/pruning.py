"""Finding the commonest n-grams without holding the names of all the rare ones.

Nearly every long n-gram occurs once. So each batch of texts first gives only a 64-bit hash of each
name, with its counts. Those are merged to find the features that can reach the top, and only they
are then named and ranked. With 100 million features, the chance that one of the top 10,000 shares
its hash with another is 5 in 100 million.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from stylodist.counting.notation import Family
from stylodist.counting.streams import Stream
from stylodist.counting.vocabulary import UNRANKED, FeatureSpace, Ranking, Selection, fit, tally
from stylodist.jit import kernel

# Hashes are merged a range at a time, by their top byte, so each merge stays in the CPU's cache.
RANGES = 256
HASHED_BYTES = 17  # For each feature of a `Hashed`.


class Hashed(NamedTuple):
    """A batch's features, ordered by the range that their hashes lie in."""

    hashes: np.ndarray
    totals: np.ndarray
    texts: np.ndarray
    stopped: np.ndarray
    range_starts: np.ndarray
    counted_texts: int  # That have any feature.


class Shortlist(NamedTuple):
    """The features that may reach the top, and what is known of all of them."""

    hashes: np.ndarray
    distinct: int
    stopped: int
    usable_occurrences: int


class Shortlisted(NamedTuple):
    """A batch's tally of the features on a shortlist."""

    tally: tuple[FeatureSpace, int]
    places: np.ndarray  # Among all of the batch's features.
    distinct: int


def hash_features(stream: Stream, family: Family, selection: Selection) -> Hashed:
    space, counted_texts = tally(stream, family)
    hashes = _hashes_of(space.tokens)
    occurring = np.flatnonzero(space.totals)
    ranges = (hashes[occurring] >> np.uint64(56)).astype(np.uint8)
    order = occurring[np.argsort(ranges, kind="stable")]
    return Hashed(
        hashes=hashes[order],
        totals=space.totals[order].astype(np.uint32),
        texts=space.texts[order].astype(np.uint32),
        stopped=selection.stopped(space.tokens, phrases=not family.spelt)[order],
        range_starts=np.append(0, np.cumsum(np.bincount(ranges, minlength=RANGES))),
        counted_texts=counted_texts,
    )


def shortlist(batches: Sequence[Hashed], selection: Selection) -> Shortlist:
    """Every usable feature whose total is at least that of the last rank that is wanted."""
    assert selection.most
    last_rank = selection.start_rank - 1 + selection.most
    counted_texts = sum(batch.counted_texts for batch in batches)
    best_hashes = np.empty(0, np.uint64)
    best_totals = np.empty(0, np.int64)
    distinct = common_count = stopped_count = occurrences = 0
    least_total = 1
    for number in range(RANGES):
        hashes, totals, texts, stopped = _merged_range(batches, number)
        common = selection.common(texts, counted_texts)
        usable = common & ~stopped
        distinct += len(hashes)
        common_count += int(common.sum())
        stopped_count += int(stopped.sum())
        occurrences += int(totals[usable].sum())
        candidates = usable & (totals >= least_total)
        best_hashes = np.append(best_hashes, hashes[candidates])
        best_totals = np.append(best_totals, totals[candidates])
        if len(best_totals) > last_rank:
            least_total = np.partition(best_totals, -last_rank)[-last_rank]
            best_hashes = best_hashes[best_totals >= least_total]
            best_totals = best_totals[best_totals >= least_total]
    if len(best_totals) < selection.start_rank:
        raise selection.nothing_left(distinct, common_count, stopped_count)
    skipped = int(np.sort(best_totals)[::-1][: selection.start_rank - 1].sum())
    return Shortlist(best_hashes, distinct, stopped_count, occurrences - skipped)


def tally_shortlisted(stream: Stream, listed: Shortlist, family: Family) -> Shortlisted:
    space, counted_texts = tally(stream, family)
    wanted = pc.is_in(pa.array(_hashes_of(space.tokens)), pa.array(listed.hashes))
    places = np.flatnonzero(wanted.to_numpy(zero_copy_only=False))
    return Shortlisted((space.take(places), counted_texts), places, len(space.tokens))


def fit_shortlisted(
    batches: Sequence[Shortlisted], listed: Shortlist, selection: Selection, family: Family
) -> tuple[Ranking, list[np.ndarray]]:
    """What `vocabulary.fit` would give for the whole tallies."""
    ranking, listed_ranks = fit([batch.tally for batch in batches], selection, family)
    ranks = [np.full(batch.distinct, UNRANKED, np.uint32) for batch in batches]
    for batch, all_ranks, some_ranks in zip(batches, ranks, listed_ranks, strict=True):
        all_ranks[batch.places] = some_ranks
    whole = ranking._replace(
        distinct=listed.distinct,
        stopped=listed.stopped,
        usable_occurrences=listed.usable_occurrences,
    )
    return whole, ranks


def _merged_range(
    batches: Sequence[Hashed], number: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """The distinct hashes of one range, with their totals, their texts, and which are stopped."""

    def joined(column: str) -> np.ndarray:
        spans = ((batch, slice(*batch.range_starts[number : number + 2])) for batch in batches)
        return np.concatenate([getattr(batch, column)[span] for batch, span in spans])

    merged = pa.array(joined("hashes")).dictionary_encode()
    places = merged.indices.to_numpy()

    def summed(column: str) -> np.ndarray:
        return np.bincount(places, joined(column), len(merged.dictionary)).astype(np.int64)

    return merged.dictionary.to_numpy(), summed("totals"), summed("texts"), summed("stopped") > 0


def _hashes_of(names: pa.Array) -> np.ndarray:
    names = names.cast(pa.large_string())
    _, offsets, letters = names.buffers()
    ends = np.frombuffer(offsets, np.int64)[names.offset : names.offset + len(names) + 1]
    return _hash_strings(np.frombuffer(b"" if letters is None else letters, np.uint8), ends)


@kernel
def _hash_strings(letters: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """FNV-1a (Fowler, Noll and Vo), with a shift at each byte that mixes the high bits back in."""
    hashes = np.empty(len(ends) - 1, np.uint64)
    for number in range(len(hashes)):
        state = np.uint64(0xCBF29CE484222325)
        for place in range(ends[number], ends[number + 1]):
            state = (state ^ np.uint64(letters[np.uint64(place)])) * np.uint64(0x100000001B3)
            state ^= state >> np.uint64(29)
        hashes[number] = state
    return hashes
