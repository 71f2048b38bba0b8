"""The settings of `attribute`."""

from pydantic import Field

from stylodist.studies.counting_settings import (
    CORPUS,
    FAMILIES,
    Families,
    FamilySettings,
    Measures,
)
from stylodist.studies.grids import LARGEST, Grid
from stylodist.studies.job import Input, path_field

MODEL_FEATURES = "words:marks+words:2:marks"
MOST_FRAGMENTS = 6000


class AttributeSettings(FamilySettings):
    corpus: Input = path_field(f"the candidates' works: {CORPUS}")
    disputed: Input = path_field("the disputed text, or a folder or table of them")
    length: int | None = Field(
        None,
        ge=10,
        le=LARGEST,
        description="the fragment length in words (default: one that suits each disputed text)",
    )
    features: Families | None = Field(
        None,
        description=f"what to count, joined by +: {FAMILIES} (default: words for the measures;"
        " words and their pairs, with sentence marks, for the model)",
    )
    measures: Measures = Field(
        "paper", validate_default=True, description="the measures that compete with the model"
    )
    mfw: Grid = Field(
        "100,300,1000,3000", validate_default=True, description="their numbers of top features"
    )
    most_fragments: int = Field(
        MOST_FRAGMENTS, ge=10, description="beyond this many, the fullest authors' are thinned"
    )
