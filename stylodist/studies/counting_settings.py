"""The settings of every job that counts features in texts."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, PlainSerializer, model_validator

from stylodist.counting.notation import name_of, parse_families
from stylodist.studies.corpus_settings import CorpusSettings, LabelledSettings
from stylodist.studies.job import Existing, path_field

CORPUS = "a folder or zip of texts, or a table with text and author columns"
FAMILIES = (
    "words, chars, lemmas or pos, with n-gram sizes as in chars:2-4; relations, punctuation,"
    " function-words, word-classes, transitions or verse"
)


def _families(given: object) -> str:
    parts = given if isinstance(given, list | tuple) else [given]
    return name_of(parse_families("+".join(map(str, parts))))


Families = Annotated[str, BeforeValidator(_families)]


def to_measure(given: object) -> Any:
    from stylodist.measures.catalogue import measure_named
    from stylodist.measures.declaration import Measure

    return given if isinstance(given, Measure) else measure_named(str(given))


MeasureName = Annotated[Any, BeforeValidator(to_measure), PlainSerializer(lambda m: m.name)]


def _measures(given: object) -> list[Any]:
    """In the catalogue's order, which breaks ties between settings."""
    from stylodist.measures.catalogue import MEASURES, PAPER

    sets: dict[Any, Any] = {"paper": PAPER, "all": MEASURES.values()}
    parts = given.split(",") if isinstance(given, str) else given
    chosen: list[Any] = []
    problems = []
    for part in parts if isinstance(parts, list | tuple | set) else [parts]:
        try:
            chosen += sets.get(str(part).strip().lower()) or [to_measure(part)]
        except ValueError as error:
            problems.append(str(error))
    if problems or not chosen:
        raise ValueError(" ".join(problems) or f"name one or more of: {', '.join(MEASURES)}.")
    if len({measure.name for measure in chosen}) < len(set(chosen)):
        raise ValueError("two different measures have the same name.")
    place = {name: number for number, name in enumerate(MEASURES)}
    return sorted(
        set(chosen), key=lambda measure: (place.get(measure.name, len(place)), measure.name)
    )


Measures = Annotated[tuple[MeasureName, ...], BeforeValidator(_measures)]


def _parser(given: object) -> str:
    """A path is made absolute; anything else is a name."""
    path = Path(str(given)).expanduser()
    return str(path.absolute()) if path.exists() else str(given)


ParserName = Annotated[str, BeforeValidator(_parser)]


class ReadingSettings(LabelledSettings):
    tokenizer: Literal["letters", "whitespace", "letters-0.2"] = Field(
        "letters",
        description="find words as runs of letters, take ready tokens as they stand, or count"
        " exactly as release 0.2 did",
    )
    punctuation: bool = Field(False, description="count each punctuation mark as a token")
    preset: Literal["stylo"] | None = Field(
        None, description="stylo: R stylo's tokens, frequencies in percent, and conventions"
    )
    boilerplate: Literal["drop", "keep"] = Field(
        "drop", description="keep counts disclaimers, signatures, quoted replies and running heads"
    )
    spelling: Literal["fold", "keep"] = Field(
        "fold", description="keep counts apart the spellings that split the texts, such as u and v"
    )

    @model_validator(mode="after")
    def _one_way_to_tokenise(self) -> Self:
        if self.punctuation and (self.tokenizer == "whitespace" or self.preset):
            raise ValueError(
                "punctuation does not go with the whitespace tokenizer, which takes tokens as"
                " they stand, or with the stylo preset, which drops all marks."
            )
        return self

    def unused(self) -> dict[str, str]:
        unused = super().unused()
        if self.preset or self.tokenizer != "letters":
            reason = "this tokenizer counts texts as they stand"
            return unused | {"boilerplate": reason, "spelling": reason}
        return unused


class ParserSettings(CorpusSettings):
    model: ParserName | None = path_field(
        "the parser, for lemmas, tags and relations: a UDPipe model's file or name, or a spaCy"
        " pipeline's folder or name",
        None,
    )


class FamilySettings(ReadingSettings, ParserSettings):
    culling: float = Field(
        0, ge=0, le=100, description="keep the features found in at least this percent of the texts"
    )
    stop_words: Existing | None = path_field("a file of words to leave out", None)
    start_rank: int = Field(1, ge=1, description="the rank of the first feature to use")
    weighting: Literal["frequency", "tfidf"] = Field(
        "frequency", description="tfidf multiplies each frequency by its feature's rarity in texts"
    )


class CountingSettings(FamilySettings):
    features: Families = Field("words", description=f"what to count, joined by +: {FAMILIES}")
    overlap: float = Field(0.5, ge=0, lt=1, description="the share of a fragment in the next one")

    def unused(self) -> dict[str, str]:
        if any(family.needs in ("tags", "trees") for family in parse_families(self.features)):
            return super().unused()
        return super().unused() | {"model": "none of the features needs a parser"}
