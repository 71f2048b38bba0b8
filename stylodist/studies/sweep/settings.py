"""The settings of a sweep."""

from pydantic import Field

from stylodist.studies.counting_settings import CORPUS, CountingSettings, Measures
from stylodist.studies.grids import Grid, Lengths
from stylodist.studies.job import Input, path_field


class SweepSettings(CountingSettings):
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
