"""From a job's settings to its way of counting, and the hashes of its inputs."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from stylodist.corpus.decoding import decode, read_bytes
from stylodist.corpus.text import Corpus
from stylodist.counting.notation import parse_families
from stylodist.counting.parsing.finding import find_parser
from stylodist.counting.scheme import Counting
from stylodist.counting.streams import tokenise
from stylodist.counting.tokenizers import Tokenizer
from stylodist.counting.vocabulary import Selection
from stylodist.measures.catalogue import MEASURES, as_in_stylo
from stylodist.measures.declaration import Measure
from stylodist.studies.counting_settings import FamilySettings, ReadingSettings

PERCENT = 100.0


@dataclass(frozen=True)
class Inputs:
    """What a job reads. It is opened and hashed before any work starts."""

    corpus: Corpus
    counting: Counting
    others: dict[str, Corpus] = field(default_factory=dict)  # By role, such as "disputed".
    measures: tuple[Measure, ...] = ()

    def hashes(self) -> dict[str, str]:
        """The hash of every input, by name."""
        hashes = self.corpus.hashes()
        for role, corpus in self.others.items():
            hashes |= {f"({role}) {name}": value for name, value in corpus.hashes().items()}
        return hashes | self.counting.hashes() | own_measures(self.measures)


def tokenizer_of(settings: ReadingSettings, unspaced: bool) -> Tokenizer:
    """The tokenizer that the settings ask for. `unspaced` admits scripts without spaces."""
    name = "stylo" if settings.preset and settings.tokenizer != "whitespace" else settings.tokenizer
    return Tokenizer(name, settings.punctuation, unspaced, settings.typography == "printed")


def counting_of(settings: FamilySettings, *features: str) -> Counting:
    """How to count the families in these sets of features."""
    families = tuple(dict.fromkeys(f for names in features for f in parse_families(names)))
    tokenizer = tokenizer_of(settings, unspaced=all(f.unit != "words" for f in families))
    needs_parser = {"tags", "trees"} & {family.needs for family in families}
    parser = find_parser(str(settings.model)) if settings.model and needs_parser else None
    stop_words: tuple[str, ...] = ()
    if path := settings.stop_words:
        listed = re.sub(r"(?m)^\s*#.*", "", decode(read_bytes(path), path.name)[0])
        stop_words = tuple(sorted(tokenise([listed], tokenizer).tokens.to_pylist()))
    return Counting(
        tokenizer,
        families,
        Selection(settings.culling, stop_words, settings.start_rank),
        parser,
        tfidf=settings.weighting == "tfidf",
        unit=PERCENT if settings.preset else 1.0,
        keep_boilerplate=settings.boilerplate == "keep",
        keep_spelling=settings.spelling == "keep",
    )


def by_convention(settings: ReadingSettings, measure: Measure) -> Measure:
    """The measure, scaled as R stylo scales it if the preset asks for that."""
    return as_in_stylo(measure) if settings.preset else measure


def own_measures(measures: Iterable[Measure]) -> dict[str, str]:
    """The hashes of the user's own measures, whose names do not say what they are."""
    own = (measure for measure in measures if measure.name.partition(":")[0] not in MEASURES)
    return {f"(measure {measure.name})": measure.identity for measure in own}
