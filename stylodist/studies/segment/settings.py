"""The settings of `segment`."""

from typing import Annotated, ClassVar

from pydantic import BeforeValidator, Field

from stylodist.learn.models import method_named
from stylodist.studies.counting_settings import CORPUS, FAMILIES, Families, FamilySettings
from stylodist.studies.job import Input, path_field


class SegmentSettings(FamilySettings):
    positional_names: ClassVar[tuple[str, ...]] = ("text",)

    text: Input = path_field("the text to divide, or a folder or table of such texts")
    candidates: Input | None = path_field(
        f"the candidates' works: {CORPUS}. Without them, changes of style are found", None
    )
    reference: Input | None = path_field(
        "without candidates: books by one author each, to show how much such a book changes", None
    )
    marker: str | None = Field(
        None,
        min_length=1,
        description="the word or sign that opens each division of the text (default: its TEI"
        " divisions, headings or xmilestone)",
    )
    features: Families | None = Field(
        None,
        description=f"what to count, joined by +: {FAMILIES} (default: words, characters and"
        " their n-grams)",
    )
    method: Annotated[str, BeforeValidator(method_named)] = Field(
        "model", description="the model or distance measure that scores the candidates"
    )
    mfw: int | None = Field(
        None, ge=1, description="the most features for that method (default: its own choice)"
    )
    length: int | None = Field(
        None,
        ge=20,
        le=20_000,
        description="the words that are judged at a time (default: 500 with candidates and 250"
        " without, or fewer for a short text)",
    )

    def unused(self) -> dict[str, str]:
        reasons = super().unused()
        if self.candidates is not None:
            return reasons | {"reference": "the candidates' own works are the reference"}
        reasons |= dict.fromkeys(("method", "mfw", "weighting"), "it needs --candidates")
        if self.reference is None:
            reasons |= dict.fromkeys(("pattern", "work_column"), "there is no corpus to label")
        return reasons
