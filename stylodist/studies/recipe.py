"""From the settings of a job that counts to the values that do the counting."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from hashlib import sha256

import numpy as np
import pandas as pd

from stylodist.audit.findings import Finding
from stylodist.corpus.decoding import decode, read_bytes
from stylodist.corpus.text import Corpus
from stylodist.counting.families import Family
from stylodist.counting.streams import tokenise
from stylodist.counting.tokenizers import Tokenizer
from stylodist.counting.vocabulary import FeatureSpace, Fitted, Selection
from stylodist.engine.reading import Tokenised
from stylodist.measures.catalogue import MEASURES, as_in_stylo
from stylodist.measures.declaration import Measure
from stylodist.studies.counting_settings import CountingSettings, ReadingSettings, parse_family


def tokenizer_of(settings: ReadingSettings, unspaced: bool) -> Tokenizer:
    stylo = settings.preset and settings.tokenizer == "letters"
    return Tokenizer("stylo" if stylo else settings.tokenizer, settings.punctuation, unspaced)


@dataclass(frozen=True)
class Recipe:
    settings: CountingSettings
    tokenizer: Tokenizer
    family: Family
    selection: Selection

    @classmethod
    def of(cls, settings: CountingSettings) -> "Recipe":
        family = Family(*parse_family(settings.features))
        tokenizer = tokenizer_of(settings, unspaced=family.unit == "chars")
        stop_words: tuple[str, ...] = ()
        if path := settings.stop_words:
            listed = re.sub(r"(?m)^\s*#.*", "", decode(read_bytes(path), path.name)[0])
            stop_words = tuple(sorted(tokenise([listed], tokenizer).tokens.to_pylist()))
        selection = Selection(settings.culling, stop_words, settings.start_rank)
        return cls(settings, tokenizer, family, selection)

    @property
    def unit(self) -> float:
        return 100.0 if self.settings.preset else 1.0

    def convention(self, measure: Measure) -> Measure:
        return as_in_stylo(measure) if self.settings.preset else measure

    def hashes(self) -> dict[str, str]:
        words = repr(self.selection.stop_words).encode()
        return {"(stop words)": sha256(words).hexdigest()} if self.settings.stop_words else {}

    def findings(self, fitted: Fitted, mfw: int | None) -> Iterator[Finding]:
        if mfw and mfw > (size := len(fitted.space.tokens)):
            what = "distinct words" if self.family == Family() else "distinct features"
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
