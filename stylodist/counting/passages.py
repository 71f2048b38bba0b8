"""Finding a corpus's recurring passages in a text, to leave them out."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Literal, TypedDict

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from stylodist.counting.streams import Stream
from stylodist.counting.twins import OLD_TWINS

DISTINCTIVE = 10  # Words. So long a passage is not met by chance, so it is dropped anywhere.
SLACK = 12  # Words between such a passage and a text's edge go with it: a name, a date, an address.
SHORT_SLACK = 2  # The same for a shorter passage.
SHORTEST_WITH_SLACK = 4  # Fewer words than this count only at the very edge.


class Passage(TypedDict):
    words: str  # Its tokens, joined by spaces.
    edge: Literal["start", "end", "none"]  # The edge of the texts at which it stands.
    shown: str  # As one text has it.


def loosely(tokens: pa.Array) -> pa.Array:
    """The tokens with u for v and i for j, so that a passage is found in either spelling."""
    for old, new in OLD_TWINS:
        tokens = pc.replace_substring(tokens, old, new)
    return tokens


def slack_of(length: int) -> int:
    """How many words may stand between a passage of this length and the edge of a text."""
    if length >= DISTINCTIVE:
        return SLACK
    return SHORT_SLACK if length >= SHORTEST_WITH_SLACK else 0


def runs_to_drop(
    stream: Stream, passages: Sequence[Passage]
) -> Iterator[tuple[int, int, int, int]]:
    """Each run of words to leave out: its text, its passage, its first word and its stop."""
    for text, matches in _matches(stream, passages).items():
        low = 0
        high = int(stream.offsets[text + 1] - stream.offsets[text])
        # From the outside in, since a signature is at the edge once the disclaimer is gone.
        for passage, first, stop in sorted(matches, key=lambda match: (-match[2], match[1])):
            at_edge = first < high <= stop + slack_of(stop - first)
            if passages[passage]["edge"] == "end" and at_edge:
                if first or stop - first >= SHORTEST_WITH_SLACK:
                    yield text, passage, first, high
                    high = first
            elif stop - first >= DISTINCTIVE and passages[passage]["edge"] != "start":
                if first < high:
                    yield text, passage, first, min(stop, high)
                high = first if stop >= high > first else high
        for passage, first, stop in sorted(matches, key=lambda match: (match[1], -match[2])):
            if passages[passage]["edge"] != "start" or stop > high:
                continue
            if first - slack_of(stop - first) <= low < stop:
                yield text, passage, low, stop
                low = stop
            elif stop - first >= DISTINCTIVE and first >= low:
                yield text, passage, first, stop


def characters_of(content: str, spans: np.ndarray, first: int, stop: int) -> tuple[int, int]:
    """Where a run of words starts and stops, with the marks and numbers on its own lines."""
    start = 0
    if first:
        gap = content[spans[first - 1, 1] : spans[first, 0]]
        cut = gap.find("\n") if "\n" in gap else gap.find(" ")
        start = int(spans[first - 1, 1]) + (cut if cut >= 0 else len(gap))
    end = len(content)
    if stop < len(spans):
        gap = content[spans[stop - 1, 1] : spans[stop, 0]]
        cut = gap.rfind("\n") if "\n" in gap else gap.rfind(" ")
        end = int(spans[stop - 1, 1]) + (cut if cut >= 0 else len(gap))
    return start, end


def _matches(stream: Stream, passages: Sequence[Passage]) -> dict[int, list[tuple[int, int, int]]]:
    """By text: each passage that it holds, with the first word and the stop."""
    vocabulary = loosely(stream.tokens).dictionary_encode()
    ids = vocabulary.indices.to_numpy()[stream.ids]
    counts = np.bincount(ids, minlength=len(vocabulary.dictionary))
    words = [passage["words"].split(" ") for passage in passages]
    listed = loosely(pa.array([word for own in words for word in own], pa.large_string()))
    numbers = pc.index_in(listed, vocabulary.dictionary).fill_null(-1).to_numpy()
    sought = np.split(numbers, np.cumsum([len(own) for own in words[:-1]], dtype=np.int64))
    # Each passage is looked for only where its rarest word stands.
    anchors = {n: int(counts[own].argmin()) for n, own in enumerate(sought) if own.min() >= 0}
    is_anchor = np.zeros(len(counts), bool)
    is_anchor[[sought[number][anchor] for number, anchor in anchors.items()]] = True
    places = np.flatnonzero(is_anchor[ids])
    words_there = ids[places]
    matches = defaultdict(list)
    for number, anchor in anchors.items():
        own = sought[number]
        hits = places[words_there == own[anchor]]
        texts = stream.offsets.searchsorted(hits, "right") - 1
        firsts = hits - anchor
        inside = (firsts >= stream.offsets[texts]) & (
            firsts + len(own) <= stream.offsets[texts + 1]
        )
        for text, first in zip(texts[inside].tolist(), firsts[inside].tolist(), strict=True):
            if np.array_equal(ids[first : first + len(own)], own):
                first -= int(stream.offsets[text])
                matches[text].append((number, first, first + len(own)))
    return matches
