"""What the searches for twin spellings and boilerplate need from each batch of texts."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from stylodist.counting.streams import Stream
from stylodist.jit import kernel

MOST_UNITS = 400  # More texts than this are pooled, which also gives short ones enough words.


def units_of(authors: Sequence[str]) -> np.ndarray:
    """Each text's unit in the search for twins: itself, or a run of its author's texts."""
    if len(authors) <= MOST_UNITS:
        return np.arange(len(authors))
    _, author_numbers = np.unique(authors, return_inverse=True)
    order = np.argsort(author_numbers, kind="stable")
    run = np.arange(len(authors)) * MOST_UNITS // len(authors)
    starts_unit = np.diff(run, prepend=-1) > 0
    if author_numbers.max() < MOST_UNITS:
        starts_unit |= np.diff(author_numbers[order], prepend=-1) > 0
    units = np.empty(len(authors), np.int64)
    units[order] = np.cumsum(starts_unit) - 1
    return units


def frequent_words(stream: Stream, most: int) -> pa.Table:
    """The batch's most frequent tokens, with their counts."""
    everything = np.zeros(len(stream.offsets) - 1, np.int64)
    rows = np.arange(len(stream.tokens), dtype=np.int32)
    counts = _count(stream.ids, stream.offsets, rows, everything, len(rows))[0]
    top = np.argpartition(-counts, most)[:most] if len(counts) > most else rows
    return pa.table({"word": stream.tokens.take(top), "count": counts[top]})


def most_frequent(batches: Sequence[pa.Table], most: int) -> dict[str, int]:
    """The corpus's most frequent words, with their counts; ties in code-point order."""
    totals = pa.concat_tables(batches)
    words = totals["word"].combine_chunks().dictionary_encode()
    counts = np.bincount(words.indices.to_numpy(), totals["count"].to_numpy()).astype(np.int64)
    table = pa.table({"word": words.dictionary, "count": counts})
    table = table.filter(pc.match_substring_regex(table["word"], r"\pL"))
    table = table.sort_by([("count", "descending"), ("word", "ascending")])[:most]
    return dict(zip(table["word"].to_pylist(), table["count"].to_pylist(), strict=True))


def counts_by_unit(stream: Stream, words: pa.Array, units: np.ndarray) -> np.ndarray:
    """The batch's distinct units, in order, × words."""
    rows = pc.index_in(stream.tokens, words).fill_null(len(words)).to_numpy()
    own_units = np.unique(units, return_inverse=True)[1]
    return np.asarray(_count(stream.ids, stream.offsets, rows, own_units, len(words) + 1)[:, :-1])


def words_among(stream: Stream, words: pa.Array) -> list[str]:
    """Those of the words that the batch holds."""
    return list(stream.tokens.filter(pc.is_in(stream.tokens, words)).to_pylist())


@kernel
def _count(
    ids: np.ndarray, offsets: np.ndarray, rows: np.ndarray, units: np.ndarray, width: int
) -> np.ndarray:
    counts = np.zeros((units.max() + 1, width), np.int32)
    for text, unit in enumerate(units):
        own = counts[unit]
        for token in ids[offsets[text] : offsets[text + 1]]:
            own[np.uint32(rows[np.uint32(token)])] += 1
    return counts
