"""Other readings of a stream's texts: with their marks, or as lemmas, tags and relations.

A layer has tokens of its own. It is tied to the stream's words by counting letters, so that a
fragment of words is a run of the layer's tokens too, however the two were tokenised.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from stylodist.counting.streams import Layer, Stream, tokenise
from stylodist.counting.tokenizers import Tokenizer, fold
from stylodist.counting.typography import plain
from stylodist.jit import kernel

LINE_END = "¶"
_DOTS = re.compile(r"\.\.+")
_LINE_ENDS = re.compile(r"\r*\n|\r")
# The tokenizer takes one character as a mark, so these stand in for the longer marks.
_STAND_INS = {"‼": "!..", "⁇": "?..", "‥": "...."}
_AS_MARKS = {"\u00a0": "‧", "\u202f": "‧", "<": "⟨", ">": "⟩"}


def marked(stream: Stream, contents: Sequence[str], tokenizer: Tokenizer) -> Layer:
    """Words, marks in their plain forms, and line ends. Hyphens and blank lines are left out."""
    own = _with_marks([_one_character_each(plain(content)) for content in contents], tokenizer)
    layer = aligned(stream, own, letters(own.tokens)[own.ids])
    respelt = pc.if_else(pc.equal(layer.tokens, "'"), '"', layer.tokens)
    for stand_in, mark in _STAND_INS.items():
        respelt = pc.replace_substring(respelt, stand_in, mark)
    layer = layer.renamed(respelt)
    ends = layer.marked([LINE_END])
    return layer.keep(~(layer.marked(["-"]) | (ends & np.append(True, ends[:-1]))))


def printed(stream: Stream, contents: Sequence[str], tokenizer: Tokenizer) -> Layer:
    """Words, and every mark, bracket, no-break space and line end as the edition has it."""
    shown = []
    for content in contents:
        for character, mark in _AS_MARKS.items():
            content = content.replace(character, mark)
        shown.append(_LINE_ENDS.sub("\n", content))
    own = _with_marks(shown, replace(tokenizer, printed=True))
    return aligned(stream, own, letters(own.tokens)[own.ids])


def with_parses(stream: Stream, words: pa.Table, sizes: np.ndarray, printed: bool) -> Stream:
    """`words` has a row for each parsed word of the stream's texts, `sizes` of them to a text."""
    offsets, layers = np.append(0, np.cumsum(sizes)), dict(stream.layers)
    weights = letters(pc.coalesce(words["surface"], words["form"]))
    for name in ("lemma", "upos", "deprel"):
        column = words[name].combine_chunks().cast(pa.large_string()).dictionary_encode()
        own = Stream(column.dictionary, column.indices.to_numpy(), offsets)
        layers[name] = layer = aligned(stream, own, weights)
        if name == "lemma":
            folded = [fold(t if printed else plain(t).strip()) for t in layer.tokens.to_pylist()]
            layers[name] = layer.renamed(pa.array(folded, pa.large_string()))
    return stream._replace(layers=layers)


def with_labels(stream: Stream, labels: Mapping[str, Sequence[str]]) -> Stream:
    """Give every word its text's labels, such as its metre."""
    layers, sizes = dict(stream.layers), np.diff(stream.offsets)
    for name, values in labels.items():
        column = pa.array([f"{name}={v or 'none'}" for v in values], pa.large_string())
        column = column.dictionary_encode()
        layers[name] = Layer(column.dictionary, np.repeat(column.indices.to_numpy(), sizes))
    return stream._replace(layers=layers)


def letters(tokens: pa.Array) -> np.ndarray:
    return np.asarray(pc.utf8_length(pc.replace_substring_regex(tokens, r"\PL+", "")), np.int32)


def _one_character_each(text: str) -> str:
    text = _DOTS.sub(lambda dots: "…" if len(dots[0]) < 4 else "‥", text)
    for mark, stand_in in (("!", "‼"), ("?", "⁇")):
        text = text.replace(f"{mark} …", stand_in).replace(f"{mark}…", stand_in)
    return text


def _with_marks(contents: Sequence[str], tokenizer: Tokenizer) -> Stream:
    lines = [f"{content.strip()}\n".replace("\n", LINE_END) for content in contents]
    name = tokenizer.name if tokenizer.cleans else "letters-0.2"
    return tokenise(lines, replace(tokenizer, name=name, punctuation=True))


def aligned(stream: Stream, own: Stream, weights: np.ndarray) -> Layer:
    """`own` as a layer of the stream. `weights` has the letters that each token stands for."""
    sizes = np.diff(own.offsets)
    used = np.diff(stream.offsets) > 0  # The marks of a text without words belong to no fragment.
    ids, kept = own.ids, np.repeat(used, sizes)
    if not used.all():
        ids, weights = ids[kept], weights[kept]
    offsets = np.append(0, np.cumsum(sizes * used))
    places = _align(letters(stream.tokens)[stream.ids], stream.offsets, weights, offsets)
    return Layer(own.tokens, ids, places)


@kernel
def _align(
    words: np.ndarray, word_offsets: np.ndarray, tokens: np.ndarray, offsets: np.ndarray
) -> np.ndarray:
    """For each word, the token that holds its first letter; in proportion, if the counts differ."""
    places = np.full(len(words) + 1, len(tokens), np.int64)
    for text in range(len(offsets) - 1):
        first, last, place = word_offsets[text], word_offsets[text + 1], offsets[text]
        ours, theirs = max(words[first:last].sum(), 1), tokens[place : offsets[text + 1]].sum()
        before = passed = 0
        for word in range(first, last):
            while (
                word > first
                and place < offsets[text + 1]
                and (passed + tokens[place]) * ours <= before * theirs
            ):
                passed += tokens[place]
                place += 1
            places[word] = place
            before += words[word]
    return places
