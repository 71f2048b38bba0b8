"""The settings of `attribute`."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field, PlainSerializer

from stylodist.learn.models import MODELS, method_named
from stylodist.studies.counting_settings import (
    CORPUS,
    FAMILIES,
    Families,
    FamilySettings,
    Measures,
    to_measure,
)
from stylodist.studies.grids import LARGEST, Grid
from stylodist.studies.holding import HoldOutSettings
from stylodist.studies.job import Input, path_field

OUTSIDER_PRIOR = 0.25


def _method(given: object) -> Any:
    """The name of a model, or a measure itself."""
    if not isinstance(given, str):
        return to_measure(given)
    name = method_named(given)
    return name if name in MODELS else to_measure(name)


Method = Annotated[
    Any, BeforeValidator(_method), PlainSerializer(lambda method: getattr(method, "name", method))
]


class AttributeSettings(FamilySettings, HoldOutSettings):
    corpus: Input = path_field(f"the candidates' works: {CORPUS}")
    disputed: Input = path_field("the disputed text, or a folder or table of them")
    reference: Input | None = path_field(
        "other people's texts of the same kind, to rule outsiders in or out", None
    )
    outsider_prior: float = Field(
        OUTSIDER_PRIOR,
        ge=0,
        le=0.99,
        description="the chance, before the text is read, that none of the candidates wrote it;"
        " 0 if one of them must have",
    )
    method: Method = Field(
        "model", description="the model or the measure that decides, such as logistic or burrows"
    )
    length: int | None = Field(
        None,
        ge=10,
        le=LARGEST,
        description="the fragment length in words (default: one that suits each disputed text)",
    )
    features: Families | None = Field(
        None,
        description=f"what to count, joined by +: {FAMILIES} (default: words for the measures;"
        " words, pairs, letters and patterns of function words for a model)",
    )
    measures: Measures = Field(
        "paper", validate_default=True, description="the measures that give a second opinion"
    )
    mfw: Grid = Field(
        "100,300,1000,3000",
        validate_default=True,
        description="the measures' numbers of top features",
    )
    most_fragments: int | None = Field(
        None,
        ge=10,
        description="beyond this many, the fullest authors' fragments are thinned (default: 4,000,"
        " or fewer if they are long)",
    )
