"""The settings of every job that counts features in texts."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, PlainSerializer, model_validator

from stylodist.errors import unknown_name
from stylodist.studies.job import Existing, Settings, path_field

CORPUS = "a folder or zip of texts, or a table with text and author columns"
LONGEST_GRAM = 12
_FAMILY = re.compile(r"(\w*)(?::(\d{1,3})(?:-(\d{1,3}))?)?")


def parse_family(text: str) -> tuple[str, int, int]:
    match = _FAMILY.fullmatch(text.strip().lower())
    if not match:
        raise ValueError(f"cannot read '{text}'. Give one of words, words:2, chars:3, chars:2-4…")
    if match[1] not in ("words", "chars"):
        raise ValueError(unknown_name("feature family", match[1], ["words", "chars"]))
    shortest = int(match[2] or 1)
    longest = int(match[3] or shortest)
    if not 1 <= shortest <= longest <= LONGEST_GRAM:
        raise ValueError(f"n-gram sizes must run upwards, within 1 to {LONGEST_GRAM}.")
    return match[1], shortest, longest


def _family_name(text: str) -> str:
    unit, shortest, longest = parse_family(text)
    return unit + f":{shortest}" * (longest > 1) + f"-{longest}" * (longest > shortest)


def to_measure(given: object) -> Any:
    from stylodist.measures.catalogue import measure_named
    from stylodist.measures.declaration import Measure

    return given if isinstance(given, Measure) else measure_named(str(given))


MeasureName = Annotated[Any, BeforeValidator(to_measure), PlainSerializer(lambda m: m.name)]


def _pattern(pattern: str) -> str:
    if not 0 < len(re.findall(r"\{\w*\}", pattern)) <= 6 or "}{" in pattern:
        raise ValueError(
            "give up to six fields with something between them: {author}.{work}.{year}"
        )
    return pattern


class ReadingSettings(Settings):
    pattern: Annotated[str, AfterValidator(_pattern)] | None = Field(
        None, description="how the files are named, such as {author}.{work}.{year}"
    )
    tokenizer: Literal["letters", "whitespace"] = Field(
        "letters", description="find words as runs of letters, or take ready tokens as they stand"
    )
    punctuation: bool = Field(False, description="count each punctuation mark as a token")
    preset: Literal["stylo"] | None = Field(
        None, description="stylo: R stylo's tokens, frequencies in percent, and conventions"
    )

    @model_validator(mode="after")
    def _one_way_to_tokenise(self) -> Self:
        if self.punctuation and (self.tokenizer == "whitespace" or self.preset):
            raise ValueError(
                "punctuation does not go with the whitespace tokenizer, which takes tokens as"
                " they stand, or with the stylo preset, which drops all marks."
            )
        return self


class CountingSettings(ReadingSettings):
    features: Annotated[str, AfterValidator(_family_name)] = Field(
        "words", description="what to count: words, or n-grams such as words:2 or chars:2-4"
    )
    overlap: float = Field(0.5, ge=0, lt=1, description="the share of a fragment in the next one")
    culling: float = Field(
        0, ge=0, le=100, description="keep the features found in at least this percent of the texts"
    )
    stop_words: Existing | None = path_field("a file of words to leave out", None)
    start_rank: int = Field(1, ge=1, description="the rank of the first feature to use")
