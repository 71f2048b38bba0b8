"""Tasks that set pairs against a pool of other pairs' texts. Each gets only the texts it needs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from stylodist.engine.graph import Node, task
from stylodist.errors import StylodistError
from stylodist.learn.pairs.comparing import Measured, grammar_evidence, measure
from stylodist.learn.pairs.documents import Comparison, Documents, joined
from stylodist.learn.pairs.register import NOBODY
from stylodist.learn.splits import Split
from stylodist.studies.verify.reading import ReadPairs

POOL = 400  # Texts of each side to compare with. More did not help.
PAIRS_IN_A_TASK = 400  # Enough to repay fitting the views to the pool.
WORDS_IN_A_TASK = 2_000_000


@dataclass(frozen=True)
class Measurer:
    read: ReadPairs
    seed: int

    def measured(self, splits: Sequence[Split], masked_view: bool) -> Measured:
        """Each split's test pairs, against its training pairs' texts; in the order of the pairs."""
        nodes = []
        order = []
        for split in splits:
            stand_ins = self._stand_ins(split.training)
            for rows in self._chunks(split.test):
                nodes.append(self._task(_measure, rows, stand_ins, masked_view=masked_view))
                order.append(rows)
        parts = self.read.prepared.session.gather(*nodes, stage="Comparing")
        return Measured.stacked(parts, np.argsort(np.concatenate(order)))

    def grammar(self, row: int, training: np.ndarray) -> np.ndarray:
        """LambdaG's term for each token of one pair's questioned text."""
        node = self._task(_grammar, np.array([row]), self._stand_ins(training))
        return np.asarray(self.read.prepared.session.gather(node)[0])

    def _chunks(self, rows: np.ndarray) -> list[np.ndarray]:
        by_pairs = len(rows) / PAIRS_IN_A_TASK
        by_words = self.read.words[rows].sum() / WORDS_IN_A_TASK
        return np.array_split(rows, min(int(np.ceil(max(by_pairs, by_words))), len(rows)))

    def _stand_ins(self, training: np.ndarray) -> list[np.ndarray]:
        """For each side, a sample of the pairs whose texts on that side are distinct."""
        random = np.random.default_rng(self.seed)
        samples = []
        for texts in self.read.texts[training].T:
            _, distinct = np.unique(texts, return_index=True)
            samples.append(training[random.permutation(distinct)[:POOL]])
        return samples

    def _task(
        self,
        function: Callable[..., Any],
        rows: np.ndarray,
        stand_ins: Sequence[np.ndarray],
        **constants: Any,
    ) -> Node:
        """A task that is given the documents of the pool and then those of the pairs."""
        pools = [self.read.texts[sample, side] for side, sample in enumerate(stand_ins)]
        pool_texts = np.unique(np.concatenate(pools))
        pair_texts = np.unique(self.read.texts[rows])
        comparison = Comparison(
            pairs=len(pool_texts) + np.searchsorted(pair_texts, self.read.texts[rows]),
            pools=[np.searchsorted(pool_texts, pool) for pool in pools],
            allowed=[self._allowed(rows, sample, side) for side, sample in enumerate(stand_ins)],
        )
        parts = [self.read.documents(pool_texts), self.read.documents(pair_texts)]
        return task(function, parts, comparison=comparison, seed=self.seed, **constants)

    def _allowed(self, rows: np.ndarray, sample: np.ndarray, side: int) -> np.ndarray:
        """Pairs × stand-ins. A copy never stands in, nor the known author if anyone else can."""
        texts = self.read.texts
        copies = self.read.shares_text[texts[rows, 0]] + self.read.shares_text[texts[rows, 1]]
        separate = copies[:, texts[sample, side]].toarray() == 0
        if len(alone := rows[~separate.any(axis=1)]):
            raise StylodistError(
                f"{self.read.pairs[alone[0]].place} shares text with all that it could be compared"
                " with. More different texts are needed."
            )
        known_author = self.read.authors[rows, :1]
        by_others = (known_author != self.read.authors[sample, side]) | (known_author == NOBODY)
        best = separate & by_others
        return np.where(best.any(axis=1, keepdims=True), best, separate)


def _measure(
    parts: Sequence[Documents], comparison: Comparison, seed: int, masked_view: bool
) -> Measured:
    return measure(joined(parts), comparison, masked_view, seed)


def _grammar(parts: Sequence[Documents], comparison: Comparison, seed: int) -> np.ndarray:
    documents = joined(parts)
    masked = documents.masked(comparison.pool)
    return next(grammar_evidence(documents, masked, comparison, seed))[0]
