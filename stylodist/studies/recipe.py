"""From the settings of a job that counts to the values that do the counting."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from hashlib import sha256
from typing import Any

import numpy as np
import pandas as pd

from stylodist.audit.findings import Finding
from stylodist.corpus.decoding import decode, read_bytes
from stylodist.corpus.opening import open_corpus
from stylodist.corpus.text import Corpus, Text
from stylodist.counting.fragments import Fragments, cut
from stylodist.counting.notation import Family, parse_families
from stylodist.counting.parsing.finding import Parser, find_parser
from stylodist.counting.streams import tokenise
from stylodist.counting.tokenizers import Tokenizer
from stylodist.counting.vocabulary import FeatureSpace, Fitted, Selection
from stylodist.engine.annotating import annotate
from stylodist.engine.features import Features, fit_features
from stylodist.engine.reading import Tokenised, tokenise_corpus
from stylodist.engine.runner import Runner
from stylodist.errors import StylodistError, listing
from stylodist.measures.catalogue import MEASURES, as_in_stylo
from stylodist.measures.declaration import Measure
from stylodist.studies.counting_settings import FamilySettings, ReadingSettings


def tokenizer_of(settings: ReadingSettings, unspaced: bool) -> Tokenizer:
    name = "stylo" if settings.preset and settings.tokenizer == "letters" else settings.tokenizer
    return Tokenizer(name, settings.punctuation, unspaced, settings.typography == "printed")


def corpus_of(settings: ReadingSettings, given: Any, need_authors: bool = True) -> Corpus:
    return open_corpus(given, settings.pattern, need_authors, settings.work_column)


def outside_corpus(given: Any) -> Corpus:
    """Texts to be judged. The known corpus's pattern and columns say nothing about them."""
    return open_corpus(given, need_authors=False)


def without(corpus: Corpus, outside: Corpus, why: str) -> Corpus:
    """The files to be judged may lie in the known corpus's own folder."""
    paths = {text.path for text in outside.texts} - {None}
    inside = {text.id + text.suffix: why for text in corpus.texts if text.path in paths}
    texts = tuple(text for text in corpus.texts if text.path not in paths)
    if not texts:
        raise StylodistError(f"every text of the corpus is also {why}.")
    return replace(corpus, texts=texts, skipped=corpus.skipped | inside)


@dataclass(frozen=True)
class Recipe:
    settings: FamilySettings
    tokenizer: Tokenizer
    families: tuple[Family, ...]
    selection: Selection
    parser: Parser | None

    @classmethod
    def of(cls, settings: FamilySettings, *features: str) -> "Recipe":
        families = tuple(dict.fromkeys(f for names in features for f in parse_families(names)))
        tokenizer = tokenizer_of(settings, unspaced=all(f.unit != "words" for f in families))
        parsed = settings.model and {"tags", "trees"} & {family.needs for family in families}
        parser = find_parser(str(settings.model)) if parsed else None
        stop_words: tuple[str, ...] = ()
        if path := settings.stop_words:
            listed = re.sub(r"(?m)^\s*#.*", "", decode(read_bytes(path), path.name)[0])
            stop_words = tuple(sorted(tokenise([listed], tokenizer).tokens.to_pylist()))
        selection = Selection(settings.culling, stop_words, settings.start_rank)
        return cls(settings, tokenizer, families, selection, parser)

    def read(self, runner: Runner, texts: Sequence[Text], sizes_only: bool = False) -> Tokenised:
        """Tokenise, and do as much more as the families need."""
        needs = {family.needs for family in self.families if not sizes_only}
        quiet = self.settings.quiet
        tokenised = tokenise_corpus(runner, texts, self.tokenizer, quiet, layers=needs)
        return annotate(runner, texts, tokenised, needs, self.parser, quiet)

    def fit(self, runner: Runner, tokenised: Tokenised) -> tuple[Features, Fitted]:
        return fit_features(runner, tokenised, self.families, self.selection, self.tfidf)

    @property
    def tfidf(self) -> bool:
        return self.settings.weighting == "tfidf"

    @property
    def unit(self) -> float:
        return 100.0 if self.settings.preset else 1.0

    def convention(self, measure: Measure) -> Measure:
        return as_in_stylo(measure) if self.settings.preset else measure

    def hashes(self) -> dict[str, str]:
        words = repr(self.selection.stop_words).encode()
        stops = {"(stop words)": sha256(words).hexdigest()} if self.settings.stop_words else {}
        return stops | ({"(parser)": self.parser.sha256} if self.parser else {})

    def findings(self, fitted: Fitted, mfw: int | None) -> Iterator[Finding]:
        if mfw and mfw > (size := len(fitted.space.tokens)):
            what = "distinct words" if self.families == (Family(),) else "distinct features"
            message = f"There are only {size:,} {what} to use, so a larger MFW was clipped to that."
            yield Finding("mfw-clipped", message)
        if self.settings.stop_words and not fitted.stopped:
            message = f"The stop list {self.settings.stop_words.name} removed nothing."
            yield Finding("stop-list", f"{message} None of its words is among the features.")


def own_measures(measures: Iterable[Measure]) -> dict[str, str]:
    """The hashes of the user's own measures, whose names do not say what they are."""
    own = (measure for measure in measures if measure.name.partition(":")[0] not in MEASURES)
    return {f"(measure {measure.name})": measure.identity for measure in own}


def wordlist_table(space: FeatureSpace, size: int) -> pd.DataFrame:
    words = space.tokens[:size].to_pandas()
    return pd.DataFrame({"word": words, "count": space.totals[:size], "texts": space.texts[:size]})


def texts_table(corpus: Corpus, tokenised: Tokenised, groups: np.ndarray) -> pd.DataFrame:
    table = pd.DataFrame(
        {
            "text": [text.id for text in corpus.texts],
            "author": [text.author for text in corpus.texts],
            "work": [text.work for text in corpus.texts],
            "group": groups.astype(np.int64),
            "words": tokenised.sizes,
            "encoding": tokenised.encodings,
        }
    )
    metadata = pd.DataFrame([text.metadata for text in corpus.texts], dtype="str").fillna("")
    # A heading of the user's must not take the place of ours, or start a formula.
    ours = {*table, "preview"}
    return table.join(
        metadata.rename(columns=lambda c: f"metadata {c}" if c in ours or not c[0].isalnum() else c)
    )


def findings_table(found: list[Finding]) -> pd.DataFrame:
    return pd.DataFrame(found, columns=Finding._fields, dtype="str")


def rows_of(
    texts: Sequence[Text], sizes: np.ndarray, length: int | None, overlap: float
) -> tuple[Fragments, list[Finding]]:
    """Fragments, or else whole texts; and which texts are too short to give one."""
    if sizes.max() < (length or 1):
        raise StylodistError(
            f"no text has {length or 1:,} words: the longest, {texts[int(sizes.argmax())].id},"
            f" has {sizes.max():,}."
        )
    if not length:
        return Fragments.whole(sizes, np.flatnonzero(sizes)), []
    short = [texts[number].id for number in np.flatnonzero((sizes > 0) & (sizes < length)).tolist()]
    message = f"Left out, being shorter than {length:,} words: {listing(short, 10)}."
    return cut(sizes, length, overlap), [Finding("short-text", message)] * bool(short)
