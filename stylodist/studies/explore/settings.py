"""The settings of `explore`."""

from typing import Literal

from pydantic import Field

from stylodist.studies.counting_settings import CORPUS, CountingSettings, MeasureName
from stylodist.studies.grids import LARGEST, Grid
from stylodist.studies.job import Input, path_field


class ExploreSettings(CountingSettings):
    corpus: Input = path_field(f"{CORPUS}; or a table of frequencies")
    measure: MeasureName | None = Field(
        None, description="the measure (default: cosine-delta, or burrows with the stylo preset)"
    )
    mfw: Grid = Field(
        "100:1000:100",
        validate_default=True,
        description="numbers of top features: the consensus is over all, and the rest use the"
        " largest. One number stands for five even steps up to it",
    )
    length: int | None = Field(
        None, ge=1, le=LARGEST, description="a fragment length in words (default: whole texts)"
    )
    linkage: Literal["ward", "ward2", "average", "complete", "single"] = Field(
        "ward", description="how clusters join; ward is R's ward.D and ward2 its ward.D2"
    )
    strength: float = Field(
        0.5, ge=0.5, le=1, description="the share of the trees that a consensus grouping needs"
    )
    pca: Literal["correlation", "covariance"] = Field(
        "correlation", description="the matrix whose principal components are drawn"
    )
    colour: str = Field("author", description="the column of metadata that colours the figures")
