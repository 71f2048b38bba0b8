"""What each method makes of some pairs, against a pool of other texts. No label is used."""

from typing import NamedTuple

import numpy as np

from stylodist.learn.pairs import lambdag
from stylodist.learn.pairs.documents import Against, Documents, masked_grams
from stylodist.learn.pairs.impostors import impostors
from stylodist.learn.pairs.similarities import (
    by_rarity,
    cosines,
    overlaps,
    roots_of,
    scaled_roots,
    standing,
    without_registers,
)

WIDTHS = (800, 5000, 2000, 1000, 300)  # Features in each view: the fourth is the masked one.


class Compared(NamedTuple):
    """A row for each pair."""

    similarities: np.ndarray  # A column for each view, and then for views made from them.
    others: np.ndarray  # What else the similarity model is given.
    impostors: np.ndarray
    lambdag: np.ndarray
    style: np.ndarray  # Pairs × two texts × rates.
    proposed: np.ndarray  # Differences of word classes, and the embeddings' cosine, if asked for.


def compare(documents: Documents, against: Against, seed: int) -> Compared:
    texts = np.unique(np.concatenate([against.pairs.ravel(), *against.pools]))
    pool, (first, second) = np.unique(np.concatenate(against.pools)), against.pairs.T
    pools = [np.searchsorted(texts, each) for each in against.pools]
    own = Against(np.searchsorted(texts, against.pairs), pools, against.allowed)
    tokens, owners = documents.sequence(texts)
    views = [view.take(texts) for view in documents.views]
    views.insert(3, masked_grams(documents.masked(tokens, pool), owners, len(texts)))
    known = np.searchsorted(texts, pool)
    roots = [roots_of(view, known, width) for view, width in zip(views, WIDTHS, strict=False)]
    scaled = [scaled_roots(x, known) for x in roots]
    similar = [
        *(standing(x, own) for x in scaled),
        *(standing(x, own) for x in without_registers(np.hstack(scaled), known)),
        *(standing(by_rarity(view, known), own) for view in views[1:3]),
    ]

    style = documents.style(texts, pool)[own.pairs]
    sizes = np.log(np.diff(documents.offsets)[against.pairs] + 1)
    proposed = [np.empty((len(first), 0))]
    if documents.classes is not None:
        proposed.append(abs(documents.classes[first] - documents.classes[second]))
    if documents.embeddings is not None:
        proposed.append((documents.embeddings[first] * documents.embeddings[second]).sum(axis=1))
    others = [
        *(cosines(x, own.pairs) for x in scaled),
        *(overlaps(x, own.pairs) for x in roots),
        abs(np.sqrt(style[:, 0]) - np.sqrt(style[:, 1])),
        sizes.min(axis=1),
        [documents.compression(*pair) for pair in against.pairs],
    ]
    grammar = [
        [terms.sum() / np.sqrt(max(len(terms), 1)) for terms in both]
        for both in grammar_evidence(documents, against, seed)
    ]
    return Compared(
        np.column_stack(similar),
        np.column_stack(others),
        impostors(roots[1], known, own, np.random.default_rng(seed)),
        np.array(grammar),
        style,
        np.column_stack(proposed),
    )


def grammar_evidence(documents: Documents, against: Against, seed: int) -> list[list[np.ndarray]]:
    """For each pair, LambdaG's term for each token: of the second text, and then of the first."""
    pool = np.unique(np.concatenate(against.pools))
    texts = np.union1d(against.pairs, pool)
    tokens, owners = documents.sequence(texts)
    starts = documents.sentences(tokens, owners)
    sizes = np.diff(starts, append=len(tokens))
    sentences = lambdag.Sentences.of(documents.masked(tokens, pool), sizes)
    firsts = np.searchsorted(owners[starts], np.arange(len(texts) + 1))
    spans = {t: np.arange(*firsts[n : n + 2]) for n, t in enumerate(texts.tolist())}
    drawable = [np.concatenate([spans[t] for t in each.tolist()]) for each in against.pools]
    counts = [[len(spans[t]) for t in each.tolist()] for each in against.pools]

    def terms(number: int, side: int) -> np.ndarray:
        one, other = against.pairs[number, [side, 1 - side]].tolist()
        choices = drawable[side][np.repeat(against.allowed[side][number], counts[side])]
        random = np.random.default_rng([seed, *documents.seeds[[one, other]]])
        known, questioned = spans[one][: len(choices)], spans[other]
        found = sentences.evidence(known, questioned, lambdag.draw(choices, len(known), random))
        ends = np.cumsum(sizes[questioned] + 1) - 1
        found[ends - 1] += found[ends]  # A sentence's end counts with its last token.
        return np.delete(found, ends)

    return [[terms(number, 0), terms(number, 1)] for number in range(len(against.pairs))]
