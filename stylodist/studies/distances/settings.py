"""The settings of `distances`."""

from typing import Literal

from pydantic import Field

from stylodist.studies.counting_settings import MeasureName
from stylodist.studies.job import Input, path_field
from stylodist.studies.matrices.settings import MatrixSettings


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
