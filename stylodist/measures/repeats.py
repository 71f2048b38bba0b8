"""The entries that recur in a block, for which a costly term need be evaluated only once."""

from typing import NamedTuple

import numpy as np

from stylodist.jit import kernel
from stylodist.measures.rows import Rows

REPEATS = 4  # How often entries must recur, on average, for a table of their terms to pay.


class Repeats(NamedTuple):
    """The distinct (feature, value) pairs among some rows' entries."""

    features: np.ndarray
    values: np.ndarray
    of_entry: np.ndarray


def repeats_in(rows: Rows) -> Repeats | None:
    """Counts are small integers, so a block of fragments holds the same entries over and over."""
    most = len(rows.values) // REPEATS
    features, values, of_entry = _number(rows.features, rows.values, most)
    if len(values) >= most:
        return None
    order = np.argsort(features, kind="stable")  # So that a slab's lines lie together.
    return Repeats(features[order], values[order], np.argsort(order).astype(np.uint32)[of_entry])


@kernel
def _number(
    features: np.ndarray, values: np.ndarray, most: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Number the distinct entries through a hash table, giving up at `most`."""
    bits = values.view(np.uint64)
    odd = np.uint64(0x9E3779B97F4A7C15)
    size = int(np.log2(most + 1)) + 2
    slots = np.zeros(1 << size, np.int32)
    firsts = np.empty(most + 1, np.int64)
    count = 0
    numbers = np.empty(len(values), np.uint32)
    for entry in range(len(values)):
        mixed = (bits[entry] ^ (bits[entry] >> np.uint64(32))) * odd + features[entry]
        slot = np.int64(mixed * odd >> np.uint64(64 - size))
        while slots[slot]:
            first = firsts[slots[slot] - 1]
            if bits[first] == bits[entry] and features[first] == features[entry]:
                break
            slot = (slot + 1) & (len(slots) - 1)
        else:
            if count == most:
                break
            firsts[count] = entry
            slots[slot] = count = count + 1
        numbers[entry] = slots[slot] - 1
    return features[firsts[:count]], values[firsts[:count]], numbers
