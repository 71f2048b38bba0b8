"""The settings of a sweep."""

from typing import Self

from pydantic import Field, model_validator

from stylodist.studies.counting_settings import CORPUS, CountingSettings, Measures
from stylodist.studies.grids import LARGEST, Grid, Lengths
from stylodist.studies.holding import HoldOutSettings
from stylodist.studies.job import Input, path_field


class SweepSettings(HoldOutSettings, CountingSettings):
    corpus: Input = path_field(CORPUS)
    measures: Measures = Field(
        "paper",
        validate_default=True,
        description="the measures to compare: a list such as burrows,cosine-delta; paper, for the"
        " usual nine; or all",
    )
    mfw: Grid = Field(
        "100:3200:50",
        validate_default=True,
        description="numbers of most frequent words: a list (100,500) or a range",
    )
    lengths: Lengths | None = Field(
        None,
        description="fragment lengths in words: a list (2500,5000) or a ladder (625:7071:sqrt2)"
        " (default: a ladder that suits the corpus)",
    )
    queries: int | None = Field(
        None,
        ge=1,
        le=LARGEST,
        description="score a sample of this many fragments at each length, against all the others"
        " (default: all of them, or 2,000 at the default lengths that give very many)",
    )
    exact_from: int | None = Field(
        None,
        ge=1,
        le=LARGEST,
        description="with --queries: score every fragment at this length and above",
    )

    @model_validator(mode="after")
    def _authors_stay_in(self) -> Self:
        if self.hold_out and self.hold_out.strip().casefold() == "author":
            raise ValueError(
                "a sweep cannot hold out author, since a fragment is right only if it is matched"
                " to its own author. Name another column, such as genre."
            )
        return self

    def unused(self) -> dict[str, str]:
        if self.queries:
            return super().unused()
        return super().unused() | {"exact_from": "nothing is sampled without queries"}
