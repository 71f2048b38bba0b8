"""The stage that fits a vocabulary, and the tasks that count fragments against it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from hashlib import sha256
from itertools import chain
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from stylodist.block import inverse_frequencies
from stylodist.counting import vocabulary
from stylodist.counting.families import grams_of
from stylodist.counting.fragments import (
    Fragments,
    count_rows,
    join_rows,
    side_by_side,
    stack_rows,
)
from stylodist.counting.notation import SKELETON_WORDS, Family, counts, split_heading
from stylodist.counting.streams import Stream
from stylodist.counting.vocabulary import FeatureSpace, Ranking, Selection, in_turns
from stylodist.engine.fitting import check_vocabularies_fit, fitting
from stylodist.engine.graph import Node, task
from stylodist.engine.reading import Tokenised
from stylodist.engine.session import Session


@dataclass(frozen=True)
class Counted:
    """A tokenised corpus, with the rank of each batch's features in one family's vocabulary."""

    corpus: Tokenised
    family: Family
    tokens: pa.Array
    ranks: list[Node]

    def batches(self, fragments: Fragments, rows: slice, width: int) -> list[Node]:
        """Tasks that count the top `width` features in some fragments, a batch of texts to each."""
        texts, starts, stops = (column[rows] for column in fragments[:3])
        batch_of = np.searchsorted(self.corpus.firsts, texts, "right") - 1
        parts = []
        for batch in np.unique(batch_of):
            inside = batch_of == batch
            first_text = self.corpus.firsts[batch]
            spans = Fragments(texts[inside] - first_text, starts[inside], stops[inside], 0)
            inputs = self.corpus.streams[batch], self.ranks[batch]
            parts.append(task(count_rows, *inputs, rows=spans, family=self.family, width=width))
        return parts

    def counts(self, fragments: Fragments) -> Node:
        """A task that gives the `Counts` of every feature in every fragment."""
        return task(stack_rows, self.batches(fragments, slice(None), len(self.tokens)))


class Vocabulary(NamedTuple):
    """All that another corpus needs to be counted in the same way."""

    tokens: pa.Array  # Headed with their unit, as in words:the, if there are several families.
    weights: np.ndarray | None = None  # Inverse document frequencies.

    def top(self, width: int) -> "Vocabulary":
        return Vocabulary(
            self.tokens[:width], None if self.weights is None else self.weights[:width]
        )


@dataclass(frozen=True)
class Features:
    """One or more families, as the columns of one table."""

    parts: Sequence[Counted]
    columns: Sequence[np.ndarray]  # Of each part's features, ascending.
    vocabulary: Vocabulary

    @property
    def corpus(self) -> Tokenised:
        return self.parts[0].corpus

    @property
    def families(self) -> list[Family]:
        return [part.family for part in self.parts]

    @property
    def per_word(self) -> int:
        return sum(family.per_word for family in self.families)

    def digest(self, width: int) -> str:
        """A hash of the top features, in their order."""
        tokens, weights = self.vocabulary.top(width)
        listed = pa.LargeListArray.from_arrays([0, width], tokens)
        digest = sha256(pc.binary_join(listed, pa.scalar("\n", pa.large_string()))[0].as_buffer())
        digest.update(b"" if weights is None else weights.tobytes())
        return digest.hexdigest()

    def block(self, fragments: Fragments, rows: range, width: int, unit: float = 1.0) -> Node:
        """A task that counts the top `width` features in some of the fragments."""
        some = slice(rows.start, rows.stop)
        weights = self.vocabulary.top(width).weights
        if len(self.parts) == 1 and weights is None:
            family = self.parts[0].family
            batches = self.parts[0].batches(fragments, some, width)
            even = fragments.length > 0 and family.unit == "words" and not family.variant
            return task(join_rows, batches, first=rows.start, even=even, unit=unit)
        columns = [places[places < width] for places in self.columns]
        parts = [
            task(stack_rows, part.batches(fragments, some, len(places)))
            for part, places in zip(self.parts, columns, strict=True)
        ]
        return task(
            side_by_side, parts, columns=columns, weights=weights, first=rows.start, unit=unit
        )


def fit_families(
    session: Session, corpus: Tokenised, families: Sequence[Family], selection: Selection
) -> list[tuple[Counted, Ranking]]:
    """Each family, ready to count, with its ranked vocabulary."""
    families = [_with_kept_words(session, corpus, family) for family in families]
    check_vocabularies_fit(session, corpus, families, selection)
    fits = [fitting(corpus, family, selection) for family in families]
    rankings = [task(_ranking_of, fit) for fit in fits]
    ranks = [
        [task(_ranks_of, fit, batch=batch) for batch in range(len(corpus.streams))] for fit in fits
    ]
    session.keep([*rankings, *chain.from_iterable(ranks)])
    return [
        (Counted(corpus, family, ranking.space.tokens, its_ranks), ranking)
        for family, ranking, its_ranks in zip(
            families, session.gather(*rankings), ranks, strict=True
        )
    ]


def _with_kept_words(session: Session, corpus: Tokenised, family: Family) -> Family:
    """A skeleton leaves unmasked the words that the most texts have, and then the commonest."""
    if family.unit != "skeleton" or family.kept:
        return family
    ((_, ranking),) = fit_families(session, corpus, [Family()], Selection())
    widespread = np.argsort(-ranking.space.texts, kind="stable")[:SKELETON_WORDS]
    return replace(family, kept=tuple(ranking.space.tokens.take(widespread).to_pylist()))


def join_families(
    counted: Sequence[tuple[Counted, Ranking]], tfidf: bool
) -> tuple[Features, Ranking]:
    """The families as one table. They take turns, so that any top features have some of each."""
    parts, rankings = zip(*counted, strict=True)
    columns = in_turns([len(part.tokens) for part in parts])
    joined = rankings[0]
    if len(parts) > 1:
        space = FeatureSpace(
            pa.concat_arrays([headed(part.family, part.tokens) for part in parts]),
            np.concatenate([ranking.space.totals for ranking in rankings]),
            np.concatenate([ranking.space.texts for ranking in rankings]),
        )
        joined = Ranking(
            space=space.take(np.argsort(np.concatenate(columns))),
            distinct=sum(ranking.distinct for ranking in rankings),
            stopped=sum(ranking.stopped for ranking in rankings),
            texts=max(ranking.texts for ranking in rankings),
            usable_occurrences=sum(ranking.usable_occurrences for ranking in rankings),
        )
    weights = inverse_frequencies(joined.space.texts, joined.texts) if tfidf else None
    return Features(parts, columns, Vocabulary(joined.space.tokens, weights)), joined


def apply_family(corpus: Tokenised, family: Family, tokens: pa.Array) -> Counted:
    """A corpus, ready to count against a vocabulary that was fitted elsewhere."""
    ranks = [task(_ranks, stream, family=family, tokens=tokens) for stream in corpus.streams]
    return Counted(corpus, family, tokens, ranks)


def apply_features(corpus: Tokenised, families: Sequence[Family], known: Vocabulary) -> Features:
    """A corpus as a table with the columns of another."""
    if len(families) == 1:
        part = apply_family(corpus, families[0], known.tokens)
        return Features([part], [np.arange(len(known.tokens))], known)
    headings = known.tokens.to_pylist()
    parts = []
    columns = [np.flatnonzero([counts(family, h) for h in headings]) for family in families]
    for family, places in zip(families, columns, strict=True):
        names = pa.array([split_heading(headings[c])[1] for c in places], pa.large_string())
        parts.append(apply_family(corpus, family, names))
    return Features(parts, columns, known)


def headed(family: Family, tokens: pa.Array) -> pa.Array:
    return pc.utf8_replace_slice(tokens, 0, 0, f"{family.unit}:")


def _ranking_of(fit: tuple[Ranking, list[np.ndarray]]) -> Ranking:
    return fit[0]


def _ranks_of(fit: tuple[Ranking, list[np.ndarray]], batch: int) -> np.ndarray:
    return fit[1][batch]


def _ranks(stream: Stream, family: Family, tokens: pa.Array) -> np.ndarray:
    return vocabulary.ranks_in(grams_of(stream, family, named=True).names, tokens)
