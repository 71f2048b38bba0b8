"""Words that will mislead: an author's own name, and letters of two scripts in one word."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from stylodist.audit.findings import Finding
from stylodist.corpus.text import Text
from stylodist.counting.streams import Stream, tokenise
from stylodist.counting.tokenizers import Tokenizer
from stylodist.errors import listing

EDGE = 30  # Tokens at each end of a text, where a title page or a signature is.
RATIO = 10  # How much commoner a name must be in its author's texts, since many names are words.
_MIXED = r"\p{Latin}[\p{Cyrillic}\p{Greek}]|[\p{Cyrillic}\p{Greek}]\p{Latin}"


class Sightings(NamedTuple):
    """In a batch of texts."""

    names: np.ndarray  # How often each surname occurs.
    own: np.ndarray  # For each text, its own author's surname: how often, and how often at an edge.
    mixed: np.ndarray  # For each text.
    examples: list[str]


def surnames(authors: Sequence[str]) -> dict[str, str]:
    """Each author's last word, or last before a comma, as a token."""
    tokens, ids, offsets, *_ = tokenise([a.partition(",")[0] for a in authors] or [""], Tokenizer())
    words, found = tokens.take(ids).to_pylist(), {}
    for author, start, stop in zip(authors, offsets, offsets[1:], strict=False):
        if long := [word for word in words[start:stop] if len(word) > 2]:
            found[author] = long[-1]
    return found


def sight(stream: Stream, names: pa.Array, owners: np.ndarray) -> Sightings:
    """`owners` has each text's author's place among the names, or −1."""
    name_of = pc.index_in(pc.utf8_lower(stream.tokens), names).fill_null(-2).to_numpy()
    is_mixed = pc.match_substring_regex(stream.tokens, _MIXED).to_numpy(zero_copy_only=False)
    places = np.flatnonzero(((name_of >= 0) | is_mixed)[stream.ids])
    texts, ids = np.searchsorted(stream.offsets, places, "right") - 1, stream.ids[places]
    own = name_of[ids] == owners[texts]
    edge = (places - stream.offsets[texts] < EDGE) | (stream.offsets[texts + 1] - places <= EDGE)

    def by_text(chosen: np.ndarray) -> np.ndarray:
        return np.bincount(texts[chosen], minlength=len(owners))

    return Sightings(
        np.bincount(name_of[ids][name_of[ids] >= 0], minlength=len(names)),
        np.c_[by_text(own), by_text(own & edge)],
        by_text(is_mixed[ids]),
        stream.tokens.filter(is_mixed)[:3].to_pylist(),
    )


def word_findings(
    texts: Sequence[Text], sizes: np.ndarray, owners: np.ndarray, seen: Sequence[Sightings]
) -> Iterator[Finding]:
    own, at_edge = np.concatenate([part.own for part in seen]).T
    everywhere = np.append(np.sum([part.names for part in seen], axis=0), 0)
    inside, words = (
        np.bincount(owners % len(everywhere), x, len(everywhere)) for x in (own, sizes)
    )
    telling = inside * (sizes.sum() - words) >= RATIO * (everywhere - inside) * words
    rare = everywhere - inside < 1e-4 * (sizes.sum() - words)
    signed = np.flatnonzero(((own > 0) & telling[owners]) | ((at_edge > 0) & rare[owners]))
    if len(signed):
        named = listing((f"{texts[t].id} ({own[t]:,}×)" for t in signed.tolist()), 10)
        yield Finding(
            "author-in-text",
            f"The author's name is in the text of: {named}. It is often a title page or an"
            " editor's preface, which gives the answer away and is not the author's prose."
            " Remove that matter.",
        )
    mixed = Counter(dict(enumerate(np.concatenate([part.mixed for part in seen]).tolist())))
    if mixed := +mixed:
        examples = listing(list(dict.fromkeys(word for part in seen for word in part.examples))[:4])
        named = listing((f"{texts[t].id} ({count:,})" for t, count in mixed.most_common()), 6)
        yield Finding(
            "mixed-scripts",
            f"Words that mix Latin with Cyrillic or Greek letters, such as {examples}, are in:"
            f" {named}. Such a word, often from scanning, counts apart from its look-alike."
            " Correct the letters.",
        )
