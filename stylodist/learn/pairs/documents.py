"""The texts of a verification, as every method sees them."""

import zlib
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from stylodist.block import Counts
from stylodist.learn.features import top_columns

KEPT = 200  # The most widespread tokens, which stay when content words are masked.
STYLE = (
    *("word length", "sentence length", "type–token ratio", "punctuation"),
    *("capitals", "digits", "function words"),
)
PACKED = 4000  # Bytes of each text that are compressed.


class Against(NamedTuple):
    """Pairs and a pool, as places among the texts in play."""

    pairs: np.ndarray
    pools: Sequence[np.ndarray]  # Texts like the first of a pair, and texts like the second.
    allowed: Sequence[np.ndarray]  # For each pool, pairs × its texts: those that may stand in.


class Documents(NamedTuple):
    views: Sequence[Counts]  # Character 1–2-grams, 4-grams, tokens; and tags, if there are any.
    tokens: np.ndarray  # Words and marks, end to end, by their place in the third view.
    offsets: np.ndarray
    letters: np.ndarray  # Of each distinct token.
    stops: np.ndarray  # Whether each distinct token ends a sentence.
    surface: np.ndarray  # Texts × characters, capitals and digits.
    starts: Sequence[bytes]  # The start of each text.
    seeds: np.ndarray  # From each text's content, so that no draw depends on the other pairs.
    classes: np.ndarray | None  # Shares of the word classes.
    embeddings: np.ndarray | None

    def sequence(self, texts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Some texts' tokens, and for each its text's place among them."""
        parts = [self.tokens[self.offsets[text] : self.offsets[text + 1]] for text in texts]
        return np.concatenate(parts), np.repeat(np.arange(len(texts)), list(map(len, parts)))

    def widespread(self, pool: np.ndarray, count: int = KEPT) -> np.ndarray:
        """The tokens in most of the pool's texts; among equals, the commoner."""
        held = self.views[2].matrix[pool]
        totals = held.sum(axis=0)
        return top_columns((held > 0).sum(axis=0) + totals / (totals.max() + 1), count)

    def masked(self, tokens: np.ndarray, pool: np.ndarray) -> np.ndarray:
        """Numbered from 0 to KEPT, which stands for every other token."""
        kept, places = self.widespread(pool), np.full(len(self.letters), KEPT)
        places[kept] = np.arange(len(kept))
        return np.asarray(places[tokens])

    def sentences(self, tokens: np.ndarray, owners: np.ndarray) -> np.ndarray:
        """Where each starts. Marks stay with the sentence before them."""
        words = np.flatnonzero(self.letters[tokens] > 0)
        stopped = np.cumsum(self.stops[tokens])[words]
        fresh = (np.diff(stopped) > 0) & (np.diff(owners[words]) == 0)
        return np.union1d(words[1:][fresh], np.flatnonzero(np.diff(owners, prepend=-1)))

    def style(self, texts: np.ndarray, pool: np.ndarray) -> np.ndarray:
        """Texts × `STYLE`. The function words are the pool's hundred most widespread."""
        held, is_word = self.views[2].matrix[texts], self.letters > 0
        common = np.zeros(len(is_word))
        common[self.widespread(pool, 100)] = 1
        tokens, owners = self.sequence(texts)
        sentences = np.bincount(owners[self.sentences(tokens, owners)], minlength=len(texts))
        words, (size, capitals, digits) = (
            np.maximum(held @ is_word.astype(int), 1),
            self.surface[texts].T,
        )
        return np.column_stack(
            [
                held @ self.letters / words,
                words / np.maximum(sentences, 1),
                (held > 0) @ is_word.astype(int) / words,
                held @ (~is_word).astype(int) / size,
                capitals / size,
                digits / size,
                held @ (common * is_word) / words,
            ]
        )

    def compression(self, one: int, other: int) -> float:
        """The normalised compression distance."""
        a, b = self.starts[one], self.starts[other]
        sizes = [len(zlib.compress(data, 6)) for data in (a, b, a + b)]
        return (sizes[2] - min(sizes[:2])) / max(sizes[:2])


def masked_grams(masked: np.ndarray, owners: np.ndarray, count: int) -> Counts:
    """Single tokens and pairs, from texts whose content words are masked."""
    within, size = np.diff(owners) == 0, KEPT + 1
    columns = np.r_[masked, ((masked[:-1] + 1) * size + masked[1:])[within]]
    entries: Any = np.ones(len(columns), np.int32), (np.r_[owners, owners[1:][within]], columns)
    matrix = sparse.csr_array(entries, (count, size * (size + 1)))
    return Counts(matrix, np.maximum(matrix.sum(axis=1), 1))
