"""A sample of the known texts' shingles, by which a saved model notices a copy (Broder 1997)."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from stylodist.audit.shared import SHARE, Shingles, distinct, is_large_enough, shingles_of
from stylodist.counting.streams import Stream

ONE_IN = 16  # Of a long text's shingles. An excerpt of 100 words still has about six.
LEAST = 128  # Shingles from each text, which is all of a short one's.
LEAST_COMMON = 2  # Sampled shingles. One may be a stock phrase.
_ALL = np.iinfo(np.uint64).max


class Sketch(NamedTuple):
    """Plain arrays: save `_asdict()`, and load with `Sketch(**arrays)`."""

    hashes: np.ndarray  # Ascending.
    holders: np.ndarray  # The text that each is from.
    limits: np.ndarray  # For each text: its hashes up to this one are all here.
    sizes: np.ndarray  # Each text's words.
    groups: np.ndarray


def sample(stream: Stream) -> tuple[Shingles, np.ndarray]:
    """Each text's lowest hashes, and the limit up to which they are complete."""
    hashes, offsets = shingles_of(stream)
    parts = []
    limits = np.full(len(offsets) - 1, _ALL)
    for text, own in enumerate(np.split(hashes, offsets[1:-1])):
        if len(own) > LEAST:
            limits[text] = max(np.partition(own, LEAST)[LEAST], np.uint64(_ALL // ONE_IN))
        parts.append(distinct(own[own <= limits[text]]))
    return Shingles(np.concatenate(parts), np.array([len(part) for part in parts])), limits


def join(
    batches: Sequence[tuple[Shingles, np.ndarray]], sizes: np.ndarray, groups: np.ndarray
) -> Sketch:
    """The sketch of a corpus, from its batches' samples."""
    hashes = np.concatenate([shingles.hashes for shingles, _ in batches])
    counts = np.concatenate([shingles.counts for shingles, _ in batches])
    holders = np.repeat(np.arange(len(counts), dtype=np.int32), counts)
    order = np.argsort(hashes, kind="stable")
    limits = np.concatenate([own for _, own in batches])
    return Sketch(hashes[order], holders[order], limits, sizes, groups)


def copied_groups(stream: Stream, sketch: Sketch) -> list[frozenset[int]]:
    """For each text of a stream, the sketched groups with which it shares text."""
    hashes, offsets = shingles_of(stream)
    sampled = np.bincount(sketch.holders, minlength=len(sketch.sizes))
    groups = []
    for own, size in zip(np.split(hashes, offsets[1:-1]), np.diff(stream.offsets), strict=True):
        own = distinct(own)
        starts = sketch.hashes.searchsorted(own)
        counts = sketch.hashes.searchsorted(own, "right") - starts
        places = np.repeat(starts - (np.cumsum(counts) - counts), counts) + np.arange(counts.sum())
        texts, common = np.unique(sketch.holders[places], return_counts=True)
        comparable = own.searchsorted(sketch.limits[texts], "right")
        shares = common / np.minimum(comparable, sampled[texts])
        sizes = np.sort(np.c_[sketch.sizes[texts], np.full(len(texts), size)])
        shared = (shares >= SHARE) & is_large_enough(shares, *sizes.T)
        shared &= (common >= LEAST_COMMON) | (sketch.limits[texts] == _ALL)
        groups.append(frozenset(sketch.groups[texts[shared]].tolist()))
    return groups
