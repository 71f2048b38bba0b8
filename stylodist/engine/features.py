"""The stage that fits a vocabulary, and the tasks that count fragments against it."""

from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import sha256
from typing import Any, NamedTuple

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
from stylodist.counting.notation import Family, counts, split_heading
from stylodist.counting.streams import Stream
from stylodist.counting.vocabulary import FeatureSpace, Ranking, Selection, in_turns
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
        batch_of, parts = np.searchsorted(self.corpus.firsts, texts, "right") - 1, []
        for batch in np.unique(batch_of):
            own = batch_of == batch
            spans = Fragments(texts[own] - self.corpus.firsts[batch], starts[own], stops[own], 0)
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
        """Of the top features, in their order."""
        tokens, weights = self.vocabulary.top(width)
        listed = pa.LargeListArray.from_arrays([0, width], tokens)
        digest = sha256(pc.binary_join(listed, pa.scalar("\n", pa.large_string()))[0].as_buffer())
        digest.update(b"" if weights is None else weights.tobytes())
        return digest.hexdigest()

    def block(self, fragments: Fragments, rows: range, width: int, unit: float = 1.0) -> Node:
        """A task that counts the top `width` features in some of the fragments."""
        some, weights = slice(rows.start, rows.stop), self.vocabulary.top(width).weights
        if len(self.parts) == 1 and weights is None:
            family, batches = self.parts[0].family, self.parts[0].batches(fragments, some, width)
            even = fragments.length > 0 and family.unit == "words" and not family.variant
            return task(join_rows, batches, first=rows.start, even=even, unit=unit)
        columns = [own[own < width] for own in self.columns]
        parts = [
            task(stack_rows, part.batches(fragments, some, len(own)))
            for part, own in zip(self.parts, columns, strict=True)
        ]
        return task(
            side_by_side, parts, columns=columns, weights=weights, first=rows.start, unit=unit
        )


def fit_families(
    session: Session, corpus: Tokenised, families: Sequence[Family], selection: Selection
) -> list[tuple[Counted, Ranking]]:
    fitted, ranks = [], []
    for family in families:
        tallies = [task(vocabulary.tally, stream, family=family) for stream in corpus.streams]
        both = task(vocabulary.fit, tallies, selection=selection, family=family)
        fitted.append(task(_item, both, path=(0,)))
        ranks.append([task(_item, both, path=(1, batch)) for batch in range(len(tallies))])
    session.keep([*fitted, *(node for nodes in ranks for node in nodes)])
    return [
        (Counted(corpus, family, result.space.tokens, own), result)
        for family, result, own in zip(families, session.gather(*fitted), ranks, strict=True)
    ]


def join_families(
    counted: Sequence[tuple[Counted, Ranking]], tfidf: bool
) -> tuple[Features, Ranking]:
    """Several families take turns, so that any number of top features has some of each."""
    parts, fits = zip(*counted, strict=True)
    columns, fitted = in_turns([len(part.tokens) for part in parts]), fits[0]
    if len(parts) > 1:
        space = FeatureSpace(
            pa.concat_arrays([headed(part.family, part.tokens) for part in parts]),
            np.concatenate([fit.space.totals for fit in fits]),
            np.concatenate([fit.space.texts for fit in fits]),
        ).take(np.argsort(np.concatenate(columns)))
        distinct, stopped = sum(f.distinct for f in fits), sum(f.stopped for f in fits)
        fitted = Ranking(space, distinct, stopped, max(fit.texts for fit in fits))
    weights = inverse_frequencies(fitted.space.texts, fitted.texts) if tfidf else None
    return Features(parts, columns, Vocabulary(fitted.space.tokens, weights)), fitted


def apply_family(corpus: Tokenised, family: Family, tokens: pa.Array) -> Counted:
    """Count a corpus against a vocabulary that was fitted elsewhere."""
    ranks = [task(_ranks, stream, family=family, tokens=tokens) for stream in corpus.streams]
    return Counted(corpus, family, tokens, ranks)


def apply_features(corpus: Tokenised, families: Sequence[Family], known: Vocabulary) -> Features:
    if len(families) == 1:
        part = apply_family(corpus, families[0], known.tokens)
        return Features([part], [np.arange(len(known.tokens))], known)
    headings, parts = known.tokens.to_pylist(), []
    columns = [np.flatnonzero([counts(family, h) for h in headings]) for family in families]
    for family, own in zip(families, columns, strict=True):
        names = pa.array([split_heading(headings[c])[1] for c in own], pa.large_string())
        parts.append(apply_family(corpus, family, names))
    return Features(parts, columns, known)


def headed(family: Family, tokens: pa.Array) -> pa.Array:
    return pc.utf8_replace_slice(tokens, 0, 0, f"{family.unit}:")


def _item(value: Any, path: Sequence[int]) -> Any:
    return _item(value[path[0]], path[1:]) if path else value


def _ranks(stream: Stream, family: Family, tokens: pa.Array) -> np.ndarray:
    return vocabulary.ranks_in(grams_of(stream, family, named=True).names, tokens)
