"""Texts as their authors typed them: every character, with its case and its spacing."""

import re
import unicodedata
from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from stylodist.counting.layers import aligned, letters
from stylodist.counting.streams import Layer, Stream
from stylodist.counting.tokenizers import Tokenizer

_LINE_ENDS = re.compile(r"\r*\n|\r")  # These follow the computer, not the author.


def typed(stream: Stream, contents: Sequence[str], tokenizer: Tokenizer) -> Layer:
    """A layer whose tokens are the texts' characters."""
    texts = [unicodedata.normalize("NFC", _LINE_ENDS.sub("\n", text)).strip() for text in contents]
    points = np.frombuffer("".join(texts).encode("utf-32-le", "replace"), np.uint32)
    is_used = np.bincount(points, minlength=1) > 0
    ids = (np.cumsum(is_used, dtype=np.int32) - 1)[points]
    characters = pa.array(map(chr, np.flatnonzero(is_used)), pa.large_string())
    offsets = np.cumsum([0, *map(len, texts)])
    return aligned(stream, Stream(characters, ids, offsets), letters(characters)[ids])


def shapes(characters: Layer) -> Layer:
    """The typed text with each word reduced to `a` or `A`, by its first letter, and digits to 0."""
    classes = [_shape_of(character) for character in characters.tokens.to_pylist()]
    layer = characters.renamed(pa.array(classes, pa.large_string()))
    in_word = layer.marked(["a", "A"])
    goes_on = in_word & np.append(False, in_word[:-1])
    if layer.places is not None:
        goes_on[layer.places[layer.places < len(goes_on)]] = False
    return layer.keep(~goes_on)


def _shape_of(character: str) -> str:
    category = unicodedata.category(character)
    if category[0] in "LM":
        return "A" if character.isupper() else "a"
    return "0" if category == "Nd" else character
