"""The settings of `features` and `distances`."""

from typing import Annotated, Any, Literal

from pydantic import Field, PlainSerializer, WrapValidator

from stylodist.locations import public
from stylodist.studies.counting_settings import CountingSettings, MeasureName
from stylodist.studies.grids import LARGEST
from stylodist.studies.job import Existing, path_field

DEFAULT_MFW = 1000


def _frame_or_path(given: Any, as_path: Any) -> Any:
    """A DataFrame, or the result of `features`, passes as it is."""
    return given if hasattr(given, "columns") else as_path(given)


def _describe(given: Any) -> str:
    return "(a table in memory)" if hasattr(given, "columns") else public(given)


Input = Annotated[Existing, WrapValidator(_frame_or_path), PlainSerializer(_describe)]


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
    corpus: Existing = path_field("a folder of .txt files")


class DistancesSettings(MatrixSettings):
    input: Input = path_field("a folder of .txt files, or a table of frequencies")
    other: Input | None = path_field(
        "a second folder, file or table, for the columns of a rectangular matrix", None
    )
    measure: MeasureName = Field("cosine-delta", validate_default=True, description="the measure")
    units: Literal["proportions", "percent", "counts"] | None = Field(
        None,
        description="what a table holds: proportions, percent or counts (default: as it looks)",
    )
    explain: tuple[str, str] | None = Field(
        None, description="two texts whose distance is to be broken down by feature"
    )
