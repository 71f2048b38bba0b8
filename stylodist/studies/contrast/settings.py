"""The settings of `contrast`."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from stylodist.studies.counting_settings import CORPUS, FAMILIES, Families, FamilySettings
from stylodist.studies.grids import LARGEST
from stylodist.studies.holding import HoldOutSettings
from stylodist.studies.job import Input, path_field


def _names(given: object) -> object:
    return [str(name) for name in given] if isinstance(given, list | tuple) else [str(given)]


Names = Annotated[tuple[str, ...], BeforeValidator(_names)]


class ContrastSettings(FamilySettings, HoldOutSettings):
    corpus: Input = path_field(CORPUS)
    primary: Names | None = Field(
        None, description="the authors of one side, with commas between (default: the first of two)"
    )
    secondary: Names | None = Field(
        None, description="the authors of the other side (default: all the rest)"
    )
    column: str = Field("author", description="the column of metadata that the sides are values of")
    features: Families = Field("words", description=f"what to count, joined by +: {FAMILIES}")
    length: int | None = Field(
        None,
        ge=1,
        le=LARGEST,
        description="the length of a slice in words (default: 2000, or less for short texts)",
    )
    overlap: float = Field(0, ge=0, lt=1, description="the share of a slice in the next one")
    method: Literal["craig", "eder"] = Field("craig", description="whose Zeta chooses the words")
    threshold: float = Field(0.1, ge=0, le=1, description="keep the words with a score beyond this")
    rarest: int = Field(3, ge=1, description="keep the words that occur at least this often")
