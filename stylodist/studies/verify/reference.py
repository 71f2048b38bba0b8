"""Pairs cut from a reference corpus, as like one case as it allows."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from stylodist.corpus.pairs import Pair
from stylodist.corpus.text import Text, read
from stylodist.counting.cleaning import Cleaning, clean
from stylodist.counting.places import Located, word_spans
from stylodist.counting.tokenizers import Tokenizer
from stylodist.engine.graph import task
from stylodist.engine.preparing import Prepared
from stylodist.errors import StylodistError

Lengths = tuple[int, int]  # Of a known and of a questioned passage, in words.

LONGEST: Lengths = (5000, 2500)  # Beyond these, averaging over passages gains as much.
SHORTEST = 20
FEWEST_PAIRS = 200
MOST_PAIRS = 600
MOST_WORDS = 2_000_000  # In all the pairs, which bounds the time and the memory.
REUSE = 2  # How often the pairs may use each word of the reference, on average.
SIDES = ("like_known", "like_questioned")


class Calibration(NamedTuple):
    pairs: list[Pair]
    texts: np.ndarray  # Pairs × sides: the text of the reference that each passage is from.
    lengths: Lengths
    works: int
    authors: int

    @property
    def independent(self) -> int:
        """A few authors say little of all the others, however many pairs are cut from them."""
        return min(self.works, self.authors**2)


def works_of(reference: Prepared, usable: np.ndarray) -> pd.DataFrame:
    """A row for each text that can serve, under its number. It may stand for either side."""
    authors = [text.author for text in reference.corpus.texts]
    table = pd.DataFrame({"author": authors, "group": reference.groups, "size": reference.sizes})
    return table[usable & (reference.sizes > 0)].assign(**dict.fromkeys(SIDES, True))


def lengths_for(works: pd.DataFrame, known_words: int, questioned_words: int) -> Lengths:
    """The case's own lengths, or as long as most of the reference's works and authors can give."""
    longest = works.groupby(["author", "group"])["size"].max().sort_values(ascending=False)
    second_longest = longest.groupby("author").nth(1).sort_values(ascending=False).to_numpy()
    if len(second_longest) < 2 or second_longest[1] < SHORTEST:
        raise StylodistError(
            "reference: two or more authors besides the known one need two separate works each."
            " Ten or more such authors are better."
        )
    half_the_authors = second_longest[len(second_longest) // 2]
    most = max(int(min(half_the_authors, longest.quantile(0.25))), SHORTEST)
    return min(known_words, LONGEST[0], most), min(questioned_words, LONGEST[1], most)


def pair_count(works: pd.DataFrame, lengths: Lengths) -> int:
    """How many pairs are cut."""
    words = min(MOST_WORDS, REUSE * works["size"].sum())
    return int(np.clip(words // sum(lengths), FEWEST_PAIRS, MOST_PAIRS))


def authors_of_both(works: pd.DataFrame) -> list[str]:
    """Those who can give a same-author pair: a work for each side, and not the same one."""
    by_author = works[works[list(SIDES)].any(axis=1)].groupby("author")
    has_both = by_author[list(SIDES)].any().all(axis=1) & (by_author["group"].nunique() > 1)
    return list(has_both.index[has_both])


def cut_pairs(
    reference: Prepared, works: pd.DataFrame, lengths: Lengths, folds: int, seed: int
) -> Calibration:
    """Pairs of which half are by one author, from separate works.

    Authors are dealt into sets that no pair leaves, so that folds can hold whole authors out.
    """
    random = np.random.default_rng(seed)
    count = pair_count(works, lengths)
    works = works[(works["size"] >= max(lengths)) & works[list(SIDES)].any(axis=1)]
    leading = random.permutation(authors_of_both(works)).tolist()
    others = sorted(set(works["author"][works["like_questioned"]]) - set(leading))
    names = [*leading, *random.permutation(others).tolist()]
    sets = max(min(folds, len(names) // 2, len(leading)), 1)
    groups = reference.groups
    choices = [dict(works[works[side]].groupby("author").groups) for side in SIDES]
    texts = np.empty((count, 2), int)
    authors = []
    for number in range(count):
        place = number // 2 % len(leading)
        name = other = names[place]
        if number % 2:
            fellows = [fellow for fellow in names[place % sets :: sets] if fellow != name]
            other = fellows[random.integers(len(fellows))]
        known = np.asarray(choices[0][name])
        questioned = np.asarray(choices[1][other])
        texts[number] = _separate_works(known, questioned, groups, random)
        authors.append((name, other))
    starts = random.integers(reference.sizes[texts] - lengths + 1)
    passages = _passages(reference, texts.ravel(), starts.ravel(), (starts + lengths).ravel())
    pairs = [
        Pair(
            id=str(number + 1),
            known=passages[2 * number],
            questioned=passages[2 * number + 1],
            same=name == other,
            place=f"a passage by {name}",
            authors=(name, other),
        )
        for number, (name, other) in enumerate(authors)
    ]
    return Calibration(pairs, texts, lengths, works["group"].nunique(), len(names))


def cleaned_contents(texts: Sequence[Text], tokenizer: Tokenizer, cleaning: Cleaning) -> list[str]:
    """The texts as they are counted."""
    return clean([read(text, tokenizer.name)[0] for text in texts], tokenizer, cleaning).contents


def passage_of(text: Located, first_word: int, stop_word: int) -> str:
    """The text from one word up to another, with the marks that follow the last."""
    first_word = min(first_word, len(text.starts) - 1)
    start = text.starts[first_word] if first_word else 0
    stop = text.starts[stop_word] if stop_word < len(text.starts) else len(text.content)
    return text.content[start:stop]


def _separate_works(
    known: np.ndarray, questioned: np.ndarray, groups: np.ndarray, random: np.random.Generator
) -> tuple[int, int]:
    """A text from each list, in different groups if there are such."""
    for first in random.permutation(known):
        separate = questioned[groups[questioned] != groups[first]]
        if len(separate):
            return first, random.choice(separate)
    return known[0], questioned[0]  # Two authors under whom one text is filed.


def _passages(
    reference: Prepared, texts: np.ndarray, starts: np.ndarray, stops: np.ndarray
) -> list[str]:
    """Runs of words, cut where the texts are, so that only the passages travel."""
    numbers = np.unique(texts)
    readable = reference.session.runner.readable([reference.corpus.texts[n] for n in numbers])
    spans = np.column_stack([starts, stops])
    cleaning = reference.tokenised.cleaning
    tokenizer = reference.tokenised.tokenizer
    nodes = [
        task(_cut, text=text, tokenizer=tokenizer, cleaning=cleaning, spans=spans[texts == number])
        for number, text in zip(numbers, readable, strict=True)
    ]
    parts = reference.session.gather(*nodes, stage="Cutting pairs")
    by_text = [passage for part in parts for passage in part]
    return [by_text[place] for place in np.argsort(np.argsort(texts, kind="stable"))]


def _cut(text: Text, tokenizer: Tokenizer, cleaning: Cleaning, spans: np.ndarray) -> list[str]:
    (content,) = cleaned_contents([text], tokenizer, cleaning)
    whole = Located(content, *word_spans(content, tokenizer))
    return [passage_of(whole, start, stop) for start, stop in spans]
