"""The settings of `verify`."""

from typing import Annotated, Literal, Self, get_args

from pydantic import BeforeValidator, Field, model_validator

from stylodist.studies.counting_settings import CORPUS, ParserSettings
from stylodist.studies.job import Input, listed, path_field

Method = Literal["fusion", "similarity", "impostors", "lambdag", "combined", "stylometric", "tfidf"]


class VerifySettings(ParserSettings):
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
    columns: tuple[str, str] | None = Field(None, description="the two text columns of a table")
    folds: int = Field(5, ge=2, le=20, description="the folds of the cross-validation")
    repeats: int = Field(
        1, ge=1, le=100, description="how often to draw the folds, for the spread over splits"
    )
    embeddings: str | None = Field(
        None, description="a sentence-transformers model, by name or folder, as a further feature"
    )

    @property
    def compared(self) -> list[str]:
        """The method that answers, and then the others."""
        usual = get_args(Method)[: 4 if self.train is None else None]
        return list(dict.fromkeys([self.method, *(self.methods or usual)]))

    @model_validator(mode="after")
    def _one_form(self) -> Self:
        case = [given is not None for given in (self.known, self.questioned, self.reference)]
        if not (all(case) and self.predict is None if self.train is None else not any(case)):
            raise ValueError(
                "give either a file of labelled pairs, with --predict if there are more to answer;"
                " or all three of --known, --questioned and --reference."
            )
        return self
