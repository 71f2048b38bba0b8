"""What each method makes of some pairs, against a pool of other texts. No label is used."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from stylodist.counting.notation import Family
from stylodist.learn.pairs import lambdag, similarities
from stylodist.learn.pairs.documents import (
    Comparison,
    Documents,
    compression_distance,
    masked_grams,
)
from stylodist.learn.pairs.impostors import impostors

# How many features a view keeps. Beyond these, texts of a few thousand words give only noise.
SHORT_GRAMS = 800
WORDS = 2000
LONG_GRAMS = 5000
MASKED_GRAMS = 1000
TAGS = 300


class Measured(NamedTuple):
    """A row for each pair. What has a side is that side's standing among its stand-ins."""

    standings: np.ndarray  # Pairs × sides × views, with those made from them.
    beyond_register: np.ndarray  # The mean standing where register is damped.
    impostors: np.ndarray  # Pairs × sides.
    lambdag: np.ndarray  # Pairs × sides.
    likeness: np.ndarray  # Plain similarities of the two texts, and the shorter one's length.
    style: np.ndarray  # Pairs × sides × rates.
    extras: np.ndarray  # Differences of word classes, and the embeddings' cosine, if asked for.

    @classmethod
    def stacked(cls, parts: Sequence["Measured"], order: np.ndarray) -> "Measured":
        """The parts' rows, in that order."""
        return cls(*(np.concatenate(arrays)[order] for arrays in zip(*parts, strict=True)))


def measure(documents: Documents, comparison: Comparison, masked_view: bool, seed: int) -> Measured:
    """All that the methods need to know of the pairs. The impostors compete in the first view."""
    pairs = comparison.pairs
    pool = comparison.pool
    masked = documents.masked(pool)
    counted = [(counts, width_of(family)) for family, counts in documents.views.items()]
    if masked_view:
        counted.append((masked_grams(masked), MASKED_GRAMS))
    views = [similarities.view_of(counts, pool, width) for counts, width in counted]
    all_views = np.hstack([view.scaled for view in views])
    trimmed, damped, whitened = similarities.without_registers(all_views, pool)
    vectors = [
        damped,
        trimmed,
        whitened,
        *(view.scaled for view in views),
        *(similarities.by_rarity(counts, pool) for counts, width in counted if width >= WORDS),
    ]
    style = documents.style(pool)[pairs]
    both = [(documents.items[known], documents.items[questioned]) for known, questioned in pairs]
    likeness = [
        *(similarities.cosines(view.scaled, pairs) for view in views),
        *(similarities.min_max(view.roots, pairs) for view in views),
        abs(np.sqrt(style[:, 0]) - np.sqrt(style[:, 1])),
        [np.log1p(min(len(first.tokens), len(second.tokens))) for first, second in both],
        [compression_distance(first.opening, second.opening) for first, second in both],
    ]
    extras = [np.array([abs(first.word_classes - second.word_classes) for first, second in both])]
    if len(documents.items[0].embedding):
        extras.append(np.array([first.embedding @ second.embedding for first, second in both]))
    grammar = [
        [terms.sum() / np.sqrt(max(len(terms), 1)) for terms in sides]
        for sides in grammar_evidence(documents, masked, comparison, seed)
    ]
    standings = [similarities.normalised_cosines(each, comparison) for each in vectors]
    return Measured(
        standings=np.dstack(standings),
        beyond_register=standings[0].mean(axis=1),
        impostors=impostors(views[0].roots, comparison, np.random.default_rng(seed)),
        lambdag=np.array(grammar),
        likeness=np.column_stack(likeness),
        style=style,
        extras=np.column_stack(extras),
    )


def width_of(family: Family) -> int:
    """How many of the family's features its view keeps."""
    if family.spelt:
        return SHORT_GRAMS if family.longest <= 2 else LONG_GRAMS
    if family.needs in ("tags", "trees") and family.unit != "lemmas":
        return TAGS
    return WORDS if family.longest == 1 else LONG_GRAMS


def grammar_evidence(
    documents: Documents, masked: Sequence[np.ndarray], comparison: Comparison, seed: int
) -> Iterator[list[np.ndarray]]:
    """For each pair and side, LambdaG's term for each token of the other side."""
    sizes = np.concatenate([item.sentence_sizes for item in documents.items])
    sentences = lambdag.Sentences.of(np.concatenate(masked), sizes)
    counts = np.array([len(item.sentence_sizes) for item in documents.items])
    sentences_of = np.split(np.arange(len(sizes)), np.cumsum(counts)[:-1])
    drawable = [np.concatenate([sentences_of[text] for text in pool]) for pool in comparison.pools]

    def terms(number: int, side: int) -> np.ndarray:
        text, probe = comparison.pairs[number, [side, 1 - side]]
        allowed = np.repeat(comparison.allowed[side][number], counts[comparison.pools[side]])
        choices = drawable[side][allowed]
        seeds = [seed, documents.items[text].seed, documents.items[probe].seed]
        training = sentences_of[text][: len(choices)]
        draws = lambdag.draw(choices, len(training), np.random.default_rng(seeds))
        evidence = sentences.evidence(training, sentences_of[probe], draws)
        ends = np.cumsum(documents.items[probe].sentence_sizes + 1) - 1
        evidence[ends - 1] += evidence[ends]  # A sentence's end counts with its last token.
        return np.delete(evidence, ends)

    for number in range(len(comparison.pairs)):
        yield [terms(number, 0), terms(number, 1)]
