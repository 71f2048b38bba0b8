"""What the names of authors and works give away."""

import re
import unicodedata
from collections.abc import Iterator, Sequence

import numpy as np

from stylodist.audit.findings import NAMED, Detail, Finding
from stylodist.corpus.text import Text
from stylodist.errors import listing

_VOLUME = re.compile(
    r"[\W_]*(?:(?<![^\W\d_])(?:vol|volume|part|pt|book|band|teil|tome|том|часть|книга)[\W_]*)?"
    r"(?:(?<!\d)\d{1,2}|(?<![^\W\d_])[ivx]{1,4})\W*$"
)
_SHORTEST_NAME = 6  # Shorter names often differ by a letter: Hall and Hill.
_LONGEST_NAME = 200  # A longer label is no name, and is slow to search.
_MOST_ALIKE = 8  # More names than this that are alike are codes.


def name_words(name: str) -> list[str]:
    """A name's words, without case or accents."""
    plain = "".join(c for c in unicodedata.normalize("NFKD", name) if not unicodedata.combining(c))
    return re.findall(r"[^\W_]+", plain.casefold())


def similar_authors(texts: Sequence[Text]) -> Iterator[Finding]:
    """The same but for case, accents, word order or one letter; or a surname and a full name."""
    authors = sorted({text.author for text in texts} - {""})
    single = {words[0] for words in map(name_words, authors) if len(words) == 1}
    buckets: dict[str, dict[str, None]] = {}
    for author in authors:
        words = name_words(author)
        whole = "".join(sorted(words))
        keys = {whole, "".join(words), *single.intersection(words)}
        # Two spellings that differ by a letter are equal once a letter is deleted.
        if _SHORTEST_NAME <= len(whole) <= _LONGEST_NAME and not re.search(r"\d", whole):
            keys |= {whole[:place] + whole[place + 1 :] for place in range(len(whole))}
        for key in keys:
            buckets.setdefault(key, {})[author] = None
    if alike := sorted({" / ".join(b) for b in buckets.values() if 1 < len(b) <= _MOST_ALIKE}):
        yield Finding(
            "similar-authors",
            f"These authors' names are nearly the same: {listing(alike, NAMED)}. If they are one"
            " person, right answers count as errors. Use one spelling, or set the author in"
            " metadata.csv.",
            [Detail(names, "nearly the same name") for names in alike],
        )


def volumes(texts: Sequence[Text], groups: np.ndarray) -> Iterator[Finding]:
    series: dict[tuple[str, str], dict[int, str]] = {}
    for text, group in zip(texts, groups.tolist(), strict=True):
        title = text.work[-_LONGEST_NAME:].casefold()
        if re.search(r"[^\W\d_]{2}", stem := _VOLUME.sub("", title)):
            series.setdefault((text.author, stem), {}).setdefault(group, text.id)
    sets = [list(ids.values()) for ids in series.values() if len(ids) > 1]
    if found := [" / ".join(ids[:3]) for ids in sets]:
        yield Finding(
            "volumes",
            f"These titles differ only by a number: {listing(found, NAMED)}. If they are parts of"
            " one work, each matches the others and accuracy is overstated. Give them the same"
            " work in metadata.csv.",
            [Detail(name, f"perhaps a volume, like {ids[0]}") for ids in sets for name in ids[1:]],
        )


def single_works(texts: Sequence[Text], groups: np.ndarray, sizes: np.ndarray) -> Iterator[Finding]:
    works: dict[str, set[int]] = {}
    for text, group, size in zip(texts, groups.tolist(), sizes.tolist(), strict=True):
        if text.author and size:
            works.setdefault(text.author, set()).add(group)
    if alone := sorted(author for author, own in works.items() if len(own) == 1):
        yield Finding(
            "one-work",
            f"Only one separate work by: {listing(alone, NAMED)}. Their style cannot be told from"
            " that work's subject, so no accuracy can be measured for them. Add another work.",
            [Detail(author, "one separate work") for author in alone],
        )
