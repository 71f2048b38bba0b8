"""Where each counted word stands in the text as read. It is worked out only on demand."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from stylodist.corpus.text import Text, read
from stylodist.counting.cleaning import Cleaning, blanked, tokenise_blanked
from stylodist.counting.streams import tokenise_with_spans
from stylodist.counting.tokenizers import Tokenizer


class Located(NamedTuple):
    """A text as read, and the characters at which each of its counted words starts and stops."""

    content: str
    starts: np.ndarray
    stops: np.ndarray

    def passage(self, first_word: int, stop_word: int) -> str:
        """The text from one word up to another, which is left out. It is empty if no word is."""
        first_word = max(first_word, 0)
        stop_word = min(stop_word, len(self.starts))
        if first_word >= stop_word:
            return ""
        return self.content[self.starts[first_word] : self.stops[stop_word - 1]]


def word_spans(
    content: str, tokenizer: Tokenizer, cleaning: Cleaning | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """The characters at which each word starts and stops, of those that the cleaning leaves."""
    kept = blanked([content], tokenizer, cleaning or {}).contents
    locating = tokenise_blanked if tokenizer.cleans else tokenise_with_spans
    _, spans = locating(kept, tokenizer)
    return spans[:, 0].copy(), spans[:, 1].copy()


def locate(
    texts: Sequence[Text], tokenizer: Tokenizer, cleaning: Cleaning | None = None
) -> list[Located]:
    """Each text as read, with its words' places. Give the `Tokenised`'s tokenizer and cleaning."""
    contents = [read(text, tokenizer.name)[0] for text in texts]
    return [Located(content, *word_spans(content, tokenizer, cleaning)) for content in contents]
