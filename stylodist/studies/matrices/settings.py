"""The settings that `features` and `distances` share."""

from typing import Literal

from pydantic import Field

from stylodist.studies.counting_settings import CountingSettings
from stylodist.studies.grids import LARGEST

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

    def unused(self) -> dict[str, str]:
        reasons = super().unused()
        if self.length is None and self.overlap:
            reasons["overlap"] = "only fragments overlap, and no length is given for them"
        return reasons
