"""The settings of a sweep."""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from stylodist.errors import unknown_name
from stylodist.studies.grids import Grid
from stylodist.studies.job import Location, Settings


def _measure_names(given: object) -> tuple[str, ...]:
    """In the catalogue's order, which breaks ties between settings."""
    from stylodist.measures.catalogue import MEASURES

    parts = given.split(",") if isinstance(given, str) else given
    if not isinstance(parts, list | tuple | set) or not parts:
        raise ValueError(f"name one or more of: {', '.join(MEASURES)}.")
    names = [str(part).strip().lower().replace("é", "e") for part in parts]
    if names == ["all"]:
        return tuple(MEASURES)
    if unknown := [name for name in names if name not in MEASURES]:
        raise ValueError(" ".join(unknown_name("measure", name, MEASURES) for name in unknown))
    return tuple(name for name in MEASURES if name in names)


class SweepSettings(Settings):
    corpus: Location = Field(description="a folder of Author_Title.txt or Author/Title.txt files")
    measures: Annotated[tuple[str, ...], BeforeValidator(_measure_names)] = Field(
        "all",  # type: ignore[assignment]
        validate_default=True,
        description="the measures to compare, such as burrows,cosine-delta",
    )
    mfw: Grid = Field(
        "100:3200:50",  # type: ignore[assignment]
        validate_default=True,
        description="numbers of most frequent words: a list (100,500) or a range",
    )
    lengths: Grid | None = Field(
        None,
        description="fragment lengths in words: a list (2500,5000) or a ladder (625:7071:sqrt2)"
        " (default: a ladder that suits the corpus)",
    )
    overlap: float = Field(0.5, ge=0, lt=1, description="the share of a fragment in the next one")
    tokenizer: Literal["letters", "whitespace"] = Field(
        "letters", description="find words as runs of letters, or take ready tokens as they stand"
    )
    punctuation: bool = Field(False, description="count each punctuation mark as a token")

    @model_validator(mode="after")
    def _one_way_to_tokenise(self) -> Self:
        if self.punctuation and self.tokenizer == "whitespace":
            raise ValueError(
                "punctuation does not go with the whitespace tokenizer, which takes tokens as"
                " they stand, marks included."
            )
        return self
