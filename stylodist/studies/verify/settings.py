"""The settings of `verify`."""

from typing import Annotated, Literal, Self, get_args

from pydantic import BeforeValidator, Field, model_validator

from stylodist.studies.counting_settings import (
    CORPUS,
    FAMILIES,
    Families,
    ParserSettings,
    ReadingSettings,
)
from stylodist.studies.job import Input, listed, path_field

Method = Literal["fusion", "similarity", "impostors", "lambdag", "combined", "stylometric", "tfidf"]
WORD_BASELINES = ("combined", "tfidf")  # They need all pairs' words in one task.
BASELINES = (*WORD_BASELINES, "stylometric")
CASE_ONLY = (
    "pattern",
    "work_column",
    "author_column",
    "text_column",
    "speech_only",
    "drop_elements",
)


class VerifySettings(ReadingSettings, ParserSettings):
    train: Input | None = path_field("labelled pairs: a table, or a folder in PAN's layout", None)
    predict: Input | None = path_field("pairs to answer (default: cross-validate)", None)
    known: Input | None = path_field("for one case: the texts of known authorship", None)
    questioned: Input | None = path_field("for one case: the text in question", None)
    reference: Input | None = path_field(
        f"for one case: texts of its kind by others, as {CORPUS}", None
    )
    method: Method = Field("fusion", description="the method that answers")
    methods: Annotated[tuple[Method, ...], BeforeValidator(listed)] | None = Field(
        None, description="the methods to compare (default: all; for one case, the first four)"
    )
    features: Families | None = Field(
        None,
        description="what similarities and impostors are measured in (default: characters, words"
        f" and masked words), joined by +: {FAMILIES}",
    )
    columns: tuple[str, str] | None = Field(None, description="the two text columns of a table")
    folds: int = Field(5, ge=2, le=20, description="the folds of the cross-validation")
    repeats: int = Field(
        1, ge=1, le=100, description="how often to draw the folds, for the spread over splits"
    )
    embeddings: str | None = Field(
        None, description="a sentence-transformers model, by name or folder, as a further feature"
    )

    @property
    def is_case(self) -> bool:
        return self.train is None

    def compared(self, left_out: tuple[str, ...] = ()) -> list[str]:
        """The method that answers, and then the others. Some are left out unless they are named."""
        left_out = BASELINES if self.is_case else left_out
        usual = [name for name in get_args(Method) if name not in left_out]
        return list(dict.fromkeys([self.method, *(self.methods or usual)]))

    def unused(self) -> dict[str, str]:
        if self.is_case:
            return super().unused() | {"columns": "it names the columns of a table of pairs"}
        return super().unused() | dict.fromkeys(CASE_ONLY, "it describes the corpora of one case")

    @model_validator(mode="after")
    def _one_form(self) -> Self:
        given = [side is not None for side in (self.known, self.questioned, self.reference)]
        is_whole = all(given) and self.predict is None if self.is_case else not any(given)
        if not is_whole:
            raise ValueError(
                "give either a file of labelled pairs, with --predict if there are more to answer;"
                " or all three of --known, --questioned and --reference."
            )
        return self
