"""A batch of texts to its stream."""

from collections.abc import Collection, Sequence

import numpy as np
import pyarrow.compute as pc

from stylodist.corpus.limits import TOKEN_LENGTH
from stylodist.corpus.text import Text, read
from stylodist.counting.cleaning import Cleaning, clean
from stylodist.counting.layers import marked, printed
from stylodist.counting.streams import Stream, tokenise
from stylodist.counting.tokenizers import Tokenizer, is_unspaced
from stylodist.counting.typed import typed
from stylodist.errors import StylodistError, listing

LAYERS = {"marked": marked, "printed": printed, "typed": typed}


def read_stream(
    texts: Sequence[Text],
    tokenizer: Tokenizer,
    lenient: bool = False,
    layers: Collection[str] = (),
    cleaning: Cleaning | None = None,
) -> Stream:
    """The cleaned texts' tokens, with these layers.

    If `lenient`, a text that cannot be used is empty, and is named among the problems.
    """
    contents = [""] * len(texts)
    encodings = ["unreadable"] * len(texts)
    problems = {}
    for number, text in enumerate(texts):
        try:
            contents[number], encodings[number] = _read(text, tokenizer)
        except StylodistError as error:
            problems[number] = str(error)
    contents, changes = clean(contents, tokenizer, cleaning or {})
    stream = tokenise(contents, tokenizer)
    for number in _texts_with_overlong_words(stream):
        problems[number] = (
            f"{texts[number].source} has a word longer than the limit of {TOKEN_LENGTH:,}"
            " characters. Remove what is not text."
        )
    if problems and not lenient:
        raise StylodistError(listing(problems.values(), 3))
    made = {name: LAYERS[name](stream, contents, tokenizer) for name in LAYERS if name in layers}
    return stream._replace(
        encodings=encodings,
        problems=list(problems.values()),
        layers=made,
        changes=changes,
    )


def _read(text: Text, tokenizer: Tokenizer) -> tuple[str, str]:
    content, encoding = read(text, tokenizer.name)
    if tokenizer.name.startswith("letters") and not tokenizer.unspaced and is_unspaced(content):
        raise StylodistError(
            f"{text.source} is in a script written without spaces, so its words cannot be found."
            " Use --features chars:1-2, or segment it and use --tokenizer whitespace."
        )
    return content, encoding


def _texts_with_overlong_words(stream: Stream) -> list[int]:
    is_overlong = pc.utf8_length(stream.tokens).to_numpy() > TOKEN_LENGTH
    if not is_overlong.any():
        return []
    places = np.flatnonzero(is_overlong[stream.ids])
    return list(np.unique(stream.offsets.searchsorted(places, "right") - 1).tolist())
