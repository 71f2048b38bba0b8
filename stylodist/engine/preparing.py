"""The stages that every job begins with: read, audit and count."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from stylodist.audit import changes
from stylodist.audit.changes import Editions
from stylodist.audit.findings import Finding, by_effect
from stylodist.audit.sketch import Sketch
from stylodist.corpus.text import Corpus
from stylodist.counting.cleaning import Cleaning
from stylodist.counting.notation import Family
from stylodist.counting.places import Located, locate
from stylodist.counting.scheme import Counting
from stylodist.counting.vocabulary import Ranking, Selection
from stylodist.engine.annotating import annotate
from stylodist.engine.auditing import Audit, audit, copies_in, copies_in_sketch, sketch_of
from stylodist.engine.cleaning import Learnt, first_cleaning, learn_cleaning, lexicon_of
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
    learnt: Learnt | None = None  # Only a known corpus has learnt its own cleaning.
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
        """All the findings, with those that can do most to the results first."""
        return by_effect([*self.cleaning_findings, *self.audit.findings])

    @cached_property
    def cleaning_findings(self) -> list[Finding]:
        """What was folded, joined or left out, and the editions. Disputed texts need only these."""
        texts = self.corpus.texts
        found = [*changes.edition_findings(texts, self.editions)]
        if self.learnt:
            found += changes.spelling_findings(texts, self.learnt.spellings, self.learnt.units)
        return [*found, *changes.change_findings(texts, self.tokenised.changes)]

    @cached_property
    def cleaning(self) -> Cleaning:
        """What to do to other texts, so that they are counted as these were. It is fit for JSON."""
        cleaning = self.tokenised.cleaning.copy()
        if self.learnt and self.counting.tokenizer.cleans:
            cleaning["lexicon"] = lexicon_of(self.session, self.tokenised)
            cleaning["respell"] = self.counting.folds_spelling
        return cleaning

    @cached_property
    def editions(self) -> Editions | None:
        """Each text's edition, if they differ beyond what folding cures.

        Texts prepared like a known corpus get its sides. If it is all of one edition, it has no
        editions of its own, and counts as side 0.
        """
        return changes.editions_of(len(self.sizes), self.tokenised.cleaning, self.tokenised.changes)

    @cached_property
    def sketch(self) -> Sketch:
        """Plain arrays by which a saved model notices copies of these texts."""
        return sketch_of(self.session, self.tokenised, self.groups)

    def copies_of(self, known: Sketch) -> list[frozenset[int]]:
        """For each text, the groups of a sketched corpus that it shares text with."""
        return copies_in_sketch(self.session, known, self.tokenised)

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
        tokenised = self.tokenised
        tasks = [
            task(locate, texts=batch, tokenizer=tokenised.tokenizer, cleaning=tokenised.cleaning)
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
    session: Session,
    corpus: Corpus,
    counting: Counting,
    like: Prepared | None,
    cleaning: Cleaning | None = None,
) -> Prepared:
    """The corpus, cleaned, as streams of tokens with every layer that its families need.

    Its cleaning is the one given, or that of `like`, or else is learnt from it.
    """
    texts = corpus.texts

    def read_with(cleaning: Cleaning) -> Tokenised:
        return tokenise_corpus(
            session, texts, counting.tokenizer, counting.lenient, counting.needs, cleaning
        )

    if cleaning is None and like is not None:
        cleaning = like.cleaning
    learnt = None
    if cleaning is not None:
        tokenised = read_with(cleaning)
    else:
        tokenised = read_with(first_cleaning(counting))
        learnt = learn_cleaning(session, texts, tokenised, counting)
        if learnt.cleaning != tokenised.cleaning:
            session.release(tokenised.streams)
            tokenised = read_with(learnt.cleaning)
    tokenised = annotate(session, texts, tokenised, counting.needs, counting.parser)
    return Prepared(session, corpus, counting, tokenised, like, learnt)
