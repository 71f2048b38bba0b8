"""Words that will mislead: an author's own name, and letters of two scripts in one word."""

import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from stylodist.audit.findings import NAMED, Detail, Finding
from stylodist.corpus.text import Text
from stylodist.counting.streams import Stream, tokenise
from stylodist.counting.tokenizers import Tokenizer
from stylodist.errors import listing

EDGE = 30  # Tokens at each end of a text, where a title page or a signature is.
RATIO = 10  # How much commoner a name must be in its author's texts, since many names are words.
RARE = 1e-4  # A name with a lower rate in others' texts is no common word.
HEAVY = 0.002  # The share of a text's words from which mixed scripts move its counts.
CONTEXT = 4  # Words on either side of a name.
_MIXED = r"\p{Latin}[\p{Cyrillic}\p{Greek}]|[\p{Cyrillic}\p{Greek}]\p{Latin}"


class Sightings(NamedTuple):
    """In a batch of texts."""

    names: np.ndarray  # How often each surname occurs.
    own: np.ndarray  # For each text, its own author's surname: how often, and how often at an edge.
    mixed: np.ndarray  # For each text, its words of two scripts.
    name_examples: list[str]  # For each text, the words around the first use of that surname.
    mixed_examples: list[str]


def surnames(authors: Sequence[str]) -> dict[str, str]:
    """Each author's last word, or last before a comma, as a token."""
    tokens, ids, offsets, *_ = tokenise([a.partition(",")[0] for a in authors] or [""], Tokenizer())
    words = tokens.take(ids).to_pylist()
    found = {}
    for author, start, stop in zip(authors, offsets, offsets[1:], strict=False):
        if long := [word for word in words[start:stop] if len(word) > 2]:
            found[author] = long[-1]
    return found


def sight(stream: Stream, names: pa.Array, owners: np.ndarray) -> Sightings:
    """What a batch holds. `owners` has each text's author's place among the names, or −1."""
    name_of = pc.index_in(pc.utf8_lower(stream.tokens), names).fill_null(-2).to_numpy()
    is_mixed = pc.match_substring_regex(stream.tokens, _MIXED).to_numpy(zero_copy_only=False)
    places = np.flatnonzero(((name_of >= 0) | is_mixed)[stream.ids])
    texts = np.searchsorted(stream.offsets, places, "right") - 1
    ids = stream.ids[places]
    own = name_of[ids] == owners[texts]
    edge = (places - stream.offsets[texts] < EDGE) | (stream.offsets[texts + 1] - places <= EDGE)

    def by_text(chosen: np.ndarray) -> np.ndarray:
        return np.bincount(texts[chosen], minlength=len(owners))

    def first_in_each_text(chosen: np.ndarray, context: int) -> list[str]:
        examples = [""] * len(owners)
        holders, firsts = np.unique(texts[chosen], return_index=True)
        for text, place in zip(holders.tolist(), places[chosen][firsts].tolist(), strict=True):
            start = max(place - context, stream.offsets[text])
            stop = min(place + context + 1, stream.offsets[text + 1])
            examples[text] = " ".join(stream.tokens.take(stream.ids[start:stop]).to_pylist())
        return examples

    return Sightings(
        np.bincount(name_of[ids][name_of[ids] >= 0], minlength=len(names)),
        np.c_[by_text(own), by_text(own & edge)],
        by_text(is_mixed[ids]),
        first_in_each_text(own, CONTEXT),
        first_in_each_text(is_mixed[ids], context=0),
    )


def word_findings(
    texts: Sequence[Text], sizes: np.ndarray, owners: np.ndarray, seen: Sequence[Sightings]
) -> Iterator[Finding]:
    yield from _author_in_text(texts, sizes, owners, seen)
    yield from _mixed_scripts(texts, sizes, seen)


def _author_in_text(
    texts: Sequence[Text], sizes: np.ndarray, owners: np.ndarray, seen: Sequence[Sightings]
) -> Iterator[Finding]:
    in_text, at_edge = np.concatenate([part.own for part in seen]).T
    everywhere = np.append(np.sum([part.names for part in seen], axis=0), 0)
    owners = owners % len(everywhere)  # Texts without a name go to the spare last place.
    in_own_texts = np.bincount(owners, in_text, len(everywhere))
    own_words = np.bincount(owners, sizes, len(everywhere))
    elsewhere = everywhere - in_own_texts
    other_words = sizes.sum() - own_words
    telling = in_own_texts * other_words >= RATIO * elsewhere * own_words
    rare = elsewhere < RARE * other_words
    signed = np.flatnonzero(((in_text > 0) & telling[owners]) | ((at_edge > 0) & rare[owners]))
    if len(signed):
        examples = [example for part in seen for example in part.name_examples]
        named = listing((f"{texts[t].id} ({in_text[t]:,}×)" for t in signed.tolist()), NAMED)
        yield Finding(
            "author-in-text",
            f"The author's name is in the text, as in “{examples[signed[0]]}”: {named}. It is often"
            " a title page or an editor's preface, which gives the answer away and is not the"
            " author's prose. Remove that matter.",
            [
                Detail(texts[t].id, f"{in_text[t]:,}×, first in: {examples[t]}")
                for t in signed.tolist()
            ],
        )


def _mixed_scripts(
    texts: Sequence[Text], sizes: np.ndarray, seen: Sequence[Sightings]
) -> Iterator[Finding]:
    counts = np.concatenate([part.mixed for part in seen])
    holders = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)].tolist()
    if holders:
        words = [word for part in seen for word in part.mixed_examples]
        examples = {text: _with_odd_letter(words[text]) for text in holders}
        named = listing((f"{texts[text].id} ({counts[text]:,})" for text in holders), NAMED)
        yield Finding(
            "mixed-scripts",
            f"Some words mix Latin with Cyrillic or Greek letters, such as {examples[holders[0]]}:"
            f" {named}. Such a word, often from scanning, counts apart from its look-alike."
            " Correct the letters.",
            [Detail(texts[t].id, f"{counts[t]:,}, such as {examples[t]}") for t in holders],
            "moderate" if (counts > HEAVY * np.maximum(sizes, 1 / HEAVY)).any() else "",
        )


def _with_odd_letter(word: str) -> str:
    """The word, and its first letter from the script of which it has the fewest."""
    scripts = [unicodedata.name(letter, "").partition(" ")[0] for letter in word]
    counts = Counter(script for script in scripts if script in ("LATIN", "CYRILLIC", "GREEK"))
    script = counts.most_common()[-1][0]
    return f"{word} with a {script.capitalize()} {word[scripts.index(script)]}"
