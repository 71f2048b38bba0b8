"""Each feature family's features, numbered from a stream."""

from itertools import product
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from stylodist.counting.layers import letters
from stylodist.counting.notation import Family
from stylodist.counting.streams import Layer, Stream
from stylodist.counting.typed import shapes
from stylodist.jit import kernel

MARKS = (".", ",", ";", ":", "!", "?", "!..", "?..", "…", "....", "—")
SENTENCE_MARKS = (*MARKS[:-1], *"·।॥。、，！？：；،؛؟։")
CLASSES = ("ADJ", "ADP", "ADV", "AUX", "CONJ", "DET", "NOUN", "NUM", "PART", "PRON", "VERB")
TRANSITIONS = tuple(map(" ".join, product(CLASSES, CLASSES)))
MASK = "*"  # In a skeleton, it stands for any word but the commonest.
VERSE = ("metre", "feet", "stanza")
_CLASS_OF = {"CCONJ": "CONJ", "SCONJ": "CONJ", "PROPN": "NOUN"}
_FUNCTION_TAGS = ("ADP", "CCONJ", "SCONJ", "CONJ", "INTJ", "PART")


class Grams(NamedTuple):
    """A stream's features. Those that run from one text into the next are never counted."""

    ids: np.ndarray  # Sizes × places: the feature of each size that starts at each place.
    sizes: np.ndarray  # How many places each takes up.
    distinct: int
    places: np.ndarray | None  # Where each word starts, if places are not words.
    names: pa.Array | None
    rates: bool = False  # Whether counts are over the words, not over the family's own total.

    def spans(self, starts: np.ndarray, stops: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For runs of words: the first place, and how many features of each size lie within."""
        if self.places is not None:
            starts, stops = self.places[starts], self.places[stops]
        return starts, np.maximum((stops - starts)[:, None] - self.sizes + 1, 0)


def grams_of(stream: Stream, family: Family, named: bool = False) -> Grams:
    if family.unit == "verse":
        layers = [stream.layers[name] for name in VERSE]
        firsts = np.cumsum([0, *(len(layer.tokens) for layer in layers)], dtype=np.int32)
        ids = np.array([layer.ids + first for layer, first in zip(layers, firsts, strict=False)])
        names = pa.concat_arrays([layer.tokens for layer in layers])
        return Grams(ids, np.ones(len(layers), int), len(names), None, names, rates=True)
    layer = layer_of(stream, family)
    if family.unit == "transitions":
        ids = layer.ids * len(CLASSES) + np.roll(layer.ids, -1)
        names = _strings(TRANSITIONS)
        return Grams(ids[None], np.array([2]), len(names), layer.places, names)
    if family.needs == "typed":
        return _runs(layer, family, "", named)
    if not family.spelt:
        return _runs(layer, family, " ", named)._replace(rates=family.unit == "punctuation")
    grams = _runs(_spell(layer), family, "", named)
    return grams._replace(sizes=grams.sizes + 1)  # So that a fragment's last space is in none.


def layer_of(stream: Stream, family: Family) -> Layer:
    """The tokens that the family's features are made of."""
    unit, variant, layers = family.unit, family.variant, stream.layers
    if family.needs in ("tags", "trees"):
        return _parsed(stream, unit, variant)
    layer = layers[family.needs] if family.needs else Layer(stream.tokens, stream.ids)
    if unit == "punctuation":
        return layer.renamed(layer.tokens, _strings(MARKS))
    if unit == "function-words":
        sizes = letters(layer.tokens)
        return layer.keep(((sizes > 0) & (sizes <= int(variant)))[layer.ids])
    if variant == "marks":
        layer = layer.keep((letters(layer.tokens) > 0)[layer.ids] | layer.marked(SENTENCE_MARKS))
    if unit == "skeleton":
        is_kept = pc.or_(pc.is_in(layer.tokens, _strings(family.kept)), letters(layer.tokens) == 0)
        return layer.renamed(pc.if_else(is_kept, layer.tokens, MASK))
    if unit == "shape":
        return shapes(layer)
    if unit == "masked":
        return layer.renamed(pc.if_else(letters(layer.tokens) > 0, "w", layer.tokens))
    return layer


def _parsed(stream: Stream, unit: str, variant: str) -> Layer:
    tags = stream.layers["upos"]
    if unit in ("pos", "relations"):
        return tags if unit == "pos" else stream.layers["deprel"]
    if unit in ("word-classes", "transitions"):
        merged = _strings(_CLASS_OF.get(tag, tag) for tag in tags.tokens.to_pylist())
        return tags.renamed(merged, _strings(CLASSES))
    lemmas = stream.layers["lemma"]
    wanted = (letters(lemmas.tokens) > 0)[lemmas.ids]
    if unit == "function-words":
        wanted &= tags.marked(_FUNCTION_TAGS + ("PRON", "DET") * (variant == "pronouns"))
    return lemmas.keep(wanted)


def _strings(names: object) -> pa.Array:
    return pa.array(names, pa.large_string())


def _runs(layer: Layer, family: Family, between: str, named: bool) -> Grams:
    symbols, ids, places = layer
    sizes = np.arange(family.shortest, family.longest + 1)
    if family.longest == 1:
        return Grams(ids[None].copy(), sizes, len(symbols), places, symbols)
    table, kept, count = np.zeros((len(sizes), len(ids)), np.int32), [], 0
    joint = pa.scalar(between, pa.large_string())
    numbers, names, distinct = ids.copy(), symbols, len(symbols)
    for size in range(1, family.longest + 1):
        if size > 1:
            heads, tails = _extend(numbers, ids[size - 1 :], distinct * len(symbols))
            distinct = len(heads)
            if named:
                names = pc.binary_join_element_wise(names.take(heads), symbols.take(tails), joint)
        if size >= family.shortest:
            np.add(numbers, count, out=table[size - family.shortest])
            kept.append(names)
            count += distinct
    return Grams(table, sizes, count, places, pa.concat_arrays(kept) if named else None)


def _spell(layer: Layer) -> Layer:
    """The characters of the tokens, with a space after each."""
    text = "".join(f"{token} " for token in layer.tokens.to_pylist())
    alphabet, points = np.unique(
        np.frombuffer(text.encode("utf-32-le"), np.uint32), return_inverse=True
    )
    widths = pc.utf8_length(layer.tokens).to_numpy() + 1
    places = np.append(0, np.cumsum(widths[layer.ids]))
    ids = _concatenate(points.astype(np.int32), np.cumsum(widths) - widths, layer.ids, places)
    return Layer(
        _strings(map(chr, alphabet)), ids, places if layer.places is None else places[layer.places]
    )


@kernel
def _concatenate(
    letters: np.ndarray, starts: np.ndarray, words: np.ndarray, places: np.ndarray
) -> np.ndarray:
    ids = np.empty(places[-1], np.int32)
    for number, word in enumerate(words):
        for letter in range(places[number + 1] - places[number]):
            ids[np.uint64(places[number] + letter)] = letters[np.uint64(starts[word] + letter)]
    return ids


@kernel
def _extend(numbers: np.ndarray, following: np.ndarray, most: int) -> tuple[np.ndarray, np.ndarray]:
    """Renumber n-grams in place as (n + 1)-grams. Gives each new one's n-gram and last symbol."""
    most = min(most, len(following))
    bits = int(np.log2(most + 1)) + 2
    slots, keys, count = np.zeros(1 << bits, np.int32), np.empty(most + 1, np.int64), 0
    mask, shift = np.uint64(len(slots) - 1), np.uint64(64 - bits)
    for place in range(len(following)):
        key = np.int64(numbers[place]) << 32 | following[place]
        slot = np.uint64(key) * np.uint64(0x9E3779B97F4A7C15) >> shift
        while slots[slot] and keys[np.uint32(slots[slot])] != key:
            slot = (slot + np.uint64(1)) & mask
        if not slots[slot]:
            slots[slot] = count = count + 1
            keys[count] = key
        numbers[place] = slots[slot] - 1
    return keys[1 : count + 1] >> 32, keys[1 : count + 1] & 0xFFFFFFFF
