"""The settings of `features` and `distances`."""

from typing import Literal

from pydantic import Field

from stylodist.studies.counting_settings import CORPUS, CountingSettings, MeasureName
from stylodist.studies.grids import LARGEST
from stylodist.studies.job import Input, path_field

DEFAULT_MFW = 1000


class MatrixSettings(CountingSettings):
    mfw: int | None = Field(
        None,
        ge=1,
        description=f"how many of the top features (default: {DEFAULT_MFW}, or all of a table)",
    )
    length: int | None = Field(
        None, ge=1, le=LARGEST, description="a fragment length in words (default: whole texts)"
    )
    dtype: Literal["float64", "float32"] = Field("float64", description="the precision")
    as_csv: bool = Field(False, description="write CSV even for a large matrix")


class FeaturesSettings(MatrixSettings):
    corpus: Input = path_field(CORPUS)


class DistancesSettings(MatrixSettings):
    input: Input = path_field("a corpus, or a table of frequencies")
    other: Input | None = path_field(
        "a second corpus, text or table, for the columns of a rectangular matrix", None
    )
    measure: MeasureName = Field("cosine-delta", validate_default=True, description="the measure")
    units: Literal["proportions", "percent", "counts"] | None = Field(
        None,
        description="what a table holds: proportions, percent or counts (default: as it looks)",
    )
    explain: tuple[str, str] | None = Field(
        None, description="two texts whose distance is to be broken down by feature"
    )
