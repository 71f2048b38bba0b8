"""The texts of a verification, as every method sees them."""

import zlib
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from stylodist.block import Counts
from stylodist.counting.fragments import stack_rows
from stylodist.counting.notation import SKELETON_WORDS, Family
from stylodist.learn.features import FeatureRule

RATES = (
    "word length",
    "sentence length",
    "type–token ratio",
    "punctuation",
    "capitals",
    "digits",
    "quotation marks",
    "questions and exclamations",
)
STYLE = (*RATES[:6], "function words")  # Those of the stylometric baseline.
FUNCTION_WORDS = 100  # The most widespread tokens stand for them, in any language.
OPENING_BYTES = 4000  # Of each text, for compression. Two fit well within zlib's window.
MASKED = SKELETON_WORDS  # The number that stands for every token but the most widespread.


class Document(NamedTuple):
    tokens: np.ndarray  # Words and marks, by their place in the vocabulary.
    sentence_sizes: np.ndarray
    words: int
    rates: np.ndarray  # Of `RATES`.
    opening: bytes
    seed: int  # From the content, so that no random draw depends on the other pairs.
    word_classes: np.ndarray  # Their shares. It is empty without a parser.
    embedding: np.ndarray  # It is empty unless embeddings were asked for.


class Documents(NamedTuple):
    items: Sequence[Document]
    views: Mapping[Family, Counts]
    token_counts: Counts
    is_word: np.ndarray  # For each token of the vocabulary.

    def take(self, rows: np.ndarray) -> "Documents":
        """These documents alone."""
        views = {family: counts.take(rows) for family, counts in self.views.items()}
        items = [self.items[row] for row in rows]
        return Documents(items, views, self.token_counts.take(rows), self.is_word)

    def widespread(self, pool: np.ndarray, most: int) -> np.ndarray:
        """The tokens that most of the pool's texts hold."""
        return FeatureRule(most, least_rows=1).fit(self.token_counts.take(pool)).columns

    def masked(self, pool: np.ndarray) -> list[np.ndarray]:
        """Each text's tokens with the content words masked (Stamatatos 2017), from 0 to MASKED."""
        kept = self.widespread(pool, MASKED)
        numbers = np.full(len(self.is_word), MASKED, np.int32)
        numbers[kept] = np.arange(len(kept))
        return [numbers[item.tokens] for item in self.items]

    def without_views(self) -> "Documents":
        """Only the tokens and the rates, which are a small part."""
        return self._replace(views={})

    def style(self, pool: np.ndarray) -> np.ndarray:
        """Texts × `STYLE`."""
        names = [*RATES, "function words"]
        return self.rates(pool)[:, [names.index(name) for name in STYLE]]

    def rates(self, pool: np.ndarray) -> np.ndarray:
        """Texts × `RATES`, and then the share of the words that the pool's commonest make."""
        is_function_word = np.zeros(len(self.is_word))
        widespread = self.widespread(pool, FUNCTION_WORDS)
        is_function_word[widespread] = self.is_word[widespread]
        words = np.array([max(item.words, 1) for item in self.items])
        shares = self.token_counts.matrix @ is_function_word / words
        return np.column_stack([[item.rates for item in self.items], shares])


class Comparison(NamedTuple):
    """Some pairs, and the other texts that they are set against, as places among documents.

    Side 0 is the known text of a pair, and side 1 the questioned one.
    """

    pairs: np.ndarray  # Pairs × sides.
    pools: Sequence[np.ndarray]  # For each side, texts that can stand in for it.
    allowed: Sequence[np.ndarray]  # For each side, pairs × its pool: those that may.

    @property
    def pool(self) -> np.ndarray:
        """The texts of both pools."""
        return np.unique(np.concatenate(self.pools))


def joined(parts: Sequence[Documents]) -> Documents:
    """The parts' documents, one after another."""
    views = {
        family: stack_rows([part.views[family] for part in parts]) for family in parts[0].views
    }
    items = [item for part in parts for item in part.items]
    token_counts = stack_rows([part.token_counts for part in parts])
    return Documents(items, views, token_counts, parts[0].is_word)


def sentence_sizes(is_word: np.ndarray, ends_sentence: np.ndarray) -> np.ndarray:
    """The tokens in each sentence of a text. Marks stay with the sentence before them."""
    words = np.flatnonzero(is_word)
    ends_before = (np.cumsum(ends_sentence) - ends_sentence)[words]
    starts = words[1:][np.diff(ends_before) > 0]
    return np.diff(starts, prepend=0, append=len(is_word))


def masked_grams(masked: Sequence[np.ndarray]) -> Counts:
    """The counts of single tokens and of pairs, in texts whose content words are masked."""
    symbols = MASKED + 1
    grams = [np.append(text, (text[:-1] + 1) * symbols + text[1:]) for text in masked]
    totals = np.array([len(own) for own in grams])
    rows = np.repeat(np.arange(len(masked), dtype=np.int32), totals)
    entries: Any = np.ones(len(rows), np.int32), (rows, np.concatenate(grams))
    matrix = sparse.csr_array(entries, (len(masked), symbols * (symbols + 1)))
    return Counts(matrix, np.maximum(totals, 1))


def compression_distance(first: bytes, second: bytes) -> float:
    """The normalised compression distance (Cilibrasi and Vitányi 2005)."""
    alone = len(zlib.compress(first)), len(zlib.compress(second))
    together = len(zlib.compress(first + second))
    return (together - min(alone)) / max(alone)
