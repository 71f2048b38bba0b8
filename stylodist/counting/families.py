"""Feature families: words, word n-grams and character n-grams, numbered from a stream of tokens."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from stylodist.counting.streams import Stream
from stylodist.jit import kernel


class Grams(NamedTuple):
    """A stream's features. Those that run from one text into the next are never counted."""

    ids: np.ndarray  # Sizes × places: the feature of each size that starts at each place.
    sizes: np.ndarray
    distinct: int
    places: np.ndarray | None  # Where each word starts, if places are not words.
    names: pa.Array | None

    def spans(self, starts: np.ndarray, stops: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For runs of words: the first place, and how many features of each size lie within."""
        if self.places is not None:
            starts, stops = self.places[starts], self.places[stops] - 1  # Without the last space.
        return starts, np.maximum((stops - starts)[:, None] - self.sizes + 1, 0)


@dataclass(frozen=True)
class Family:
    """Characters are those of the tokens joined by single spaces, so typography does not show."""

    unit: str = "words"
    shortest: int = 1
    longest: int = 1

    @property
    def per_word(self) -> int:
        """Roughly how many features a word of text gives."""
        return (self.longest - self.shortest + 1) * (1 if self.unit == "words" else 6)

    def grams(self, stream: Stream, named: bool = False) -> Grams:
        symbols, ids, places = (
            (stream.tokens, stream.ids, None) if self.unit == "words" else _spell(stream)
        )
        sizes = np.arange(self.shortest, self.longest + 1)
        if self.longest == 1:
            return Grams(ids[None].copy(), sizes, len(symbols), places, symbols)
        table, kept, count = np.zeros((len(sizes), len(ids)), np.int32), [], 0
        between = pa.scalar(" " if self.unit == "words" else "", pa.large_string())
        numbers, names, distinct = ids.copy(), symbols, len(symbols)
        for size in range(1, self.longest + 1):
            if size > 1:
                heads, tails = _extend(numbers, ids[size - 1 :], distinct * len(symbols))
                distinct = len(heads)
                if named:
                    names = pc.binary_join_element_wise(
                        names.take(heads), symbols.take(tails), between
                    )
            if size >= self.shortest:
                np.add(numbers, count, out=table[size - self.shortest])
                kept.append(names)
                count += distinct
        return Grams(table, sizes, count, places, pa.concat_arrays(kept) if named else None)


def _spell(stream: Stream) -> tuple[pa.Array, np.ndarray, np.ndarray]:
    """The alphabet, the stream as places in it, and where each word starts."""
    text = "".join(f"{token} " for token in stream.tokens.to_pylist())
    alphabet, letters = np.unique(
        np.frombuffer(text.encode("utf-32-le"), np.uint32), return_inverse=True
    )
    widths = pc.utf8_length(stream.tokens).to_numpy() + 1
    places = np.append(0, np.cumsum(widths[stream.ids]))
    ids = _concatenate(letters.astype(np.int32), np.cumsum(widths) - widths, stream.ids, places)
    return pa.array(map(chr, alphabet), pa.large_string()), ids, places


@kernel
def _concatenate(
    letters: np.ndarray, starts: np.ndarray, words: np.ndarray, places: np.ndarray
) -> np.ndarray:
    ids = np.empty(places[-1], np.int32)
    for number, word in enumerate(words):
        for letter in range(places[number + 1] - places[number]):
            ids[np.uint64(places[number] + letter)] = letters[np.uint64(starts[word] + letter)]
    return ids


@kernel
def _extend(numbers: np.ndarray, following: np.ndarray, most: int) -> tuple[np.ndarray, np.ndarray]:
    """Renumber n-grams in place as (n + 1)-grams. Gives each new one's n-gram and last symbol."""
    most = min(most, len(following))
    bits = int(np.log2(most + 1)) + 2
    slots, keys, count = np.zeros(1 << bits, np.int32), np.empty(most + 1, np.int64), 0
    mask, shift = np.uint64(len(slots) - 1), np.uint64(64 - bits)
    for place in range(len(following)):
        key = np.int64(numbers[place]) << 32 | following[place]
        slot = np.uint64(key) * np.uint64(0x9E3779B97F4A7C15) >> shift
        while slots[slot] and keys[np.uint32(slots[slot])] != key:
            slot = (slot + np.uint64(1)) & mask
        if not slots[slot]:
            slots[slot] = count = count + 1
            keys[count] = key
        numbers[place] = slots[slot] - 1
    return keys[1 : count + 1] >> 32, keys[1 : count + 1] & 0xFFFFFFFF
