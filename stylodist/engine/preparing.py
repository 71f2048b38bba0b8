"""The stages that every job begins with: read, audit and count."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from stylodist.audit.findings import Finding
from stylodist.corpus.text import Corpus
from stylodist.counting.notation import Family
from stylodist.counting.places import Located, locate
from stylodist.counting.scheme import Counting
from stylodist.counting.vocabulary import Ranking, Selection
from stylodist.engine.annotating import annotate
from stylodist.engine.auditing import Audit, audit, copies_in
from stylodist.engine.features import (
    Counted,
    Features,
    apply_family,
    apply_features,
    fit_families,
    join_families,
)
from stylodist.engine.graph import task
from stylodist.engine.reading import Tokenised, batches_of, tokenise_corpus
from stylodist.engine.session import Session


@dataclass(frozen=True, eq=False)
class Prepared:
    """A corpus whose streams stay with the workers. Each later stage runs once, when first used."""

    session: Session
    corpus: Corpus
    counting: Counting
    tokenised: Tokenised
    like: "Prepared | None" = None
    """For disputed or test texts: the known corpus, whose vocabulary they are counted against."""
    _fits: dict[tuple[Family, Selection], tuple[Counted, Ranking]] = field(default_factory=dict)

    @property
    def sizes(self) -> np.ndarray:
        """The number of words in each text."""
        return self.tokenised.sizes

    @property
    def groups(self) -> np.ndarray:
        """For each text, the number of the group that it must be held out with."""
        return self.audit.groups

    @property
    def findings(self) -> list[Finding]:
        return self.audit.findings

    @cached_property
    def audit(self) -> Audit:
        return audit(self.session, self.corpus, self.tokenised)

    @cached_property
    def copies(self) -> list[frozenset[int]]:
        """For each text, the groups of the known corpus that it shares text with."""
        if self.like is None:
            return [frozenset()] * len(self.sizes)
        return copies_in(self.session, self.like.tokenised, self.like.groups, self.tokenised)

    def located(self, texts: Sequence[int]) -> list[Located]:
        """These texts as read, each with the place of every counted word."""
        chosen = self.session.runner.readable([self.corpus.texts[number] for number in texts])
        tasks = [
            task(locate, texts=batch, tokenizer=self.tokenised.tokenizer)
            for batch in batches_of(chosen)
        ]
        return [text for batch in self.session.gather(*tasks) for text in batch]

    def counted(
        self, families: Sequence[Family], selection: Selection | None = None
    ) -> list[tuple[Counted, Ranking]]:
        """Each family, ready to count, with its ranked vocabulary. Only known texts rank it."""
        selection = selection or self.counting.selection
        new = [family for family in families if (family, selection) not in self._fits]
        if not new:
            fits = []
        elif self.like is None:
            fits = fit_families(self.session, self.tokenised, new, selection)
        else:
            fits = [
                (apply_family(self.tokenised, known.family, known.tokens), ranking)
                for known, ranking in self.like.counted(new, selection)
            ]
        for family, fit in zip(new, fits, strict=True):
            self._fits[family, selection] = fit
        return [self._fits[family, selection] for family in families]

    @property
    def features(self) -> Features:
        """All of the job's families, as the columns of one table."""
        return self._table[0]

    @property
    def ranking(self) -> Ranking:
        """The vocabulary of that table."""
        return self._table[1]

    @cached_property
    def _table(self) -> tuple[Features, Ranking]:
        families = self.counting.families
        if self.like is None:
            return join_families(self.counted(families), self.counting.tfidf)
        vocabulary = self.like.features.vocabulary
        return apply_features(
            self.tokenised, self.like.features.families, vocabulary
        ), self.like.ranking


def prepare(
    session: Session, corpus: Corpus, counting: Counting, like: Prepared | None
) -> Prepared:
    """The corpus as streams of tokens, with every layer that its families need."""
    texts = corpus.texts
    tokenised = tokenise_corpus(
        session, texts, counting.tokenizer, counting.lenient, counting.needs
    )
    tokenised = annotate(session, texts, tokenised, counting.needs, counting.parser)
    return Prepared(session, corpus, counting, tokenised, like)
