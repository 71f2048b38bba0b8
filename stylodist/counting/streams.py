"""Texts to streams of integer ids.

The tokenizer's rules are asked once for each distinct character and once for each distinct
unusual word. One compiled pass cuts and folds the text, and Arrow numbers the tokens.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from stylodist.counting.marks import count_marks
from stylodist.counting.tokenizers import (
    APOSTROPHE,
    INVISIBLE,
    LAST_LETTER,
    LETTER,
    MARK,
    PUNCTUATION,
    Tokenizer,
)
from stylodist.jit import kernel


class Layer(NamedTuple):
    """Another run of tokens over the same texts as a stream."""

    tokens: pa.Array
    ids: np.ndarray
    places: np.ndarray | None = None
    """Where each of the stream's words starts here, and where the last ends. None if they match."""

    def marked(self, names: Sequence[str]) -> np.ndarray:
        """A flag for each place that holds one of these tokens."""
        return np.asarray(pc.is_in(self.tokens, pa.array(names, pa.large_string())))[self.ids]

    def keep(self, wanted: np.ndarray) -> "Layer":
        before = np.zeros(len(wanted) + 1, np.int64)
        np.cumsum(wanted, out=before[1:])
        return Layer(
            self.tokens, self.ids[wanted], before if self.places is None else before[self.places]
        )

    def renamed(self, names: pa.Array, tokens: pa.Array | None = None) -> "Layer":
        """With a new name for each distinct token. If `tokens` is given, only those stay."""
        tokens = names.unique() if tokens is None else tokens
        ids = pc.index_in(names, tokens).fill_null(-1).to_numpy()[self.ids]
        layer = Layer(tokens, ids, self.places)
        return layer if (ids >= 0).all() else layer.keep(ids >= 0)


class Change(NamedTuple):
    """Something that cleaning did to a text, or saw in it."""

    text: int
    kind: str
    words: int
    shown: str


class Stream(NamedTuple):
    """The tokens of consecutive texts, as places in their own list of distinct tokens."""

    tokens: pa.Array
    ids: np.ndarray
    offsets: np.ndarray  # Text t is ids[offsets[t]:offsets[t + 1]].
    marks: np.ndarray | None = None  # Texts × typographic styles.
    encodings: Sequence[str] = ()
    problems: Sequence[str] = ()
    layers: Mapping[str, Layer] = {}
    changes: Sequence[Change] = ()

    def keep(self, wanted: np.ndarray) -> "Stream":
        """Only the tokens marked in `wanted`, which has a flag for each distinct token."""
        if wanted.all():
            return self
        places = np.flatnonzero(wanted[self.ids])
        renumbered = (np.cumsum(wanted) - 1).astype(np.int32)
        offsets = np.searchsorted(places, self.offsets)
        return Stream(self.tokens.filter(wanted), renumbered[self.ids[places]], offsets)

    def words(self) -> "Stream":
        """Without the punctuation marks."""
        marks = pc.match_substring_regex(self.tokens, r"^\pP+$")
        return self.keep(~marks.to_numpy(zero_copy_only=False))


def tokenise(contents: Sequence[str], tokenizer: Tokenizer) -> Stream:
    """The texts as one stream."""
    return _tokenise(contents, tokenizer, locating=False)[0]


def tokenise_with_spans(contents: Sequence[str], tokenizer: Tokenizer) -> tuple[Stream, np.ndarray]:
    """The stream, and tokens × 2: where each starts and stops among its own text's characters."""
    return _tokenise(contents, tokenizer, locating=True)


def _tokenise(
    contents: Sequence[str], tokenizer: Tokenizer, locating: bool
) -> tuple[Stream, np.ndarray]:
    contents = [tokenizer.prepare(content) for content in contents]
    encoded = (content.encode("utf-32-le", "replace") for content in contents)
    points = np.frombuffer(b" \0\0\0".join([*encoded, b""]), np.uint32)
    ends = np.cumsum([len(content) + 1 for content in contents])

    table = np.zeros(max(int(points.max()) + 1, 128), np.uint64)
    _count_characters(points, table)
    unusual = []
    size = 0
    for point in np.flatnonzero(table).tolist():
        kind, spelling, simple = tokenizer.character(chr(point))
        utf8 = spelling.encode()
        size += len(utf8) * int(table[point])
        table[point] = kind << 40 | len(utf8) << 32 | int.from_bytes(utf8, "little")
        if not simple:
            unusual.append(f"\\x{{{point:x}}}")

    spelt = np.empty(size + 4, np.uint8)
    edges = np.empty(len(points) + 2, np.int64)
    spans = np.empty((len(points) + 1 if locating else 0, 2), np.int64)
    offsets = _cut(points, ends, table, tokenizer.punctuation, spelt, edges, spans)
    spans = spans[: offsets[-1]]
    numbered = pa.LargeStringArray.from_buffers(
        int(offsets[-1]), pa.py_buffer(edges), pa.py_buffer(spelt)
    ).dictionary_encode()
    stream = Stream(numbered.dictionary, numbered.indices.to_numpy(), offsets)
    if unusual:
        stream = _respell(stream, f"[{''.join(unusual)}]", tokenizer)
        counted = pc.binary_length(stream.tokens).to_numpy() > 0
        if locating:
            spans = spans[counted[stream.ids]]
        stream = stream.keep(counted)
    return stream._replace(marks=count_marks(points, ends)), spans


def _respell(stream: Stream, unusual: str, tokenizer: Tokenizer) -> Stream:
    """The stream after the rules for whole words, which may merge tokens or leave them empty."""
    chosen = pc.match_substring_regex(stream.tokens, unusual)
    words = [tokenizer.word(word) for word in stream.tokens.filter(chosen).to_pylist()]
    respelt = pc.replace_with_mask(stream.tokens, chosen, pa.array(words, pa.large_string()))
    merged = respelt.dictionary_encode()
    return Stream(merged.dictionary, merged.indices.to_numpy()[stream.ids], stream.offsets)


@kernel
def _count_characters(points: np.ndarray, table: np.ndarray) -> None:
    for point in points:
        table[point] += np.uint64(1)


@kernel
def _cut(
    points: np.ndarray,
    ends: np.ndarray,
    table: np.ndarray,
    punctuation: bool,
    spelt: np.ndarray,
    edges: np.ndarray,
    spans: np.ndarray,
) -> np.ndarray:
    """Write the tokens' UTF-8 end to end, and return the number of tokens before each text.

    A character's entry in `table` holds its kind, its length in bytes and those bytes.
    Every text ends with a gap. If `spans` has room, it gets each token's start and stop.
    """
    offsets = np.zeros(len(ends) + 1, np.int64)
    size = count = edges[0] = start = 0
    locating = len(spans) > 0
    for text, end in enumerate(ends):
        for place in range(start, end):
            entry = np.int64(table[points[place]])
            kind = entry >> 40
            inside = size > edges[count]
            if kind == INVISIBLE:
                continue
            joins = kind == LETTER or (inside and kind in (MARK, LAST_LETTER))
            if kind == APOSTROPHE and inside:
                after = place + 1
                while np.int64(table[points[after]]) >> 40 == INVISIBLE:
                    after += 1
                joins = np.int64(table[points[after]]) >> 40 == LETTER
            alone = not joins and punctuation and kind in (APOSTROPHE, PUNCTUATION)
            if inside and not joins:
                count += 1
                edges[count] = size
            if joins or alone:
                if locating:
                    if size == edges[count]:
                        spans[count, 0] = place - start
                    spans[count, 1] = place - start + 1
                for byte in range(4):
                    spelt[np.uint64(size + byte)] = entry >> 8 * byte
                size += int(entry >> 32 & 7)
            if alone or (joins and kind == LAST_LETTER):
                count += 1
                edges[count] = size
        offsets[text + 1] = count
        start = end
    return offsets
