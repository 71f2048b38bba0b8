"""The settings of `classify`."""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from stylodist.errors import unknown_name
from stylodist.learn.names import ALIASES, MODELS
from stylodist.studies.conditions import Condition
from stylodist.studies.counting_settings import CORPUS, FAMILIES, Families, FamilySettings
from stylodist.studies.grids import LARGEST, Grid
from stylodist.studies.job import Input, listed, path_field


def _models(given: object) -> list[str]:
    names = [name.lower().replace("_", "-") for name in listed(given)]
    for name in (names := [ALIASES.get(name, name) for name in names]):
        if name not in MODELS:
            raise ValueError(unknown_name("model", name, MODELS))
    return list(dict.fromkeys(names))


FeatureSets = Annotated[tuple[Families, ...], BeforeValidator(listed), Field(min_length=1)]


class ClassifySettings(FamilySettings):
    corpus: Input = path_field(CORPUS)
    target: str | None = Field(
        None, description="one author to tell from all the rest (default: name every author)"
    )
    features: FeatureSets = Field(
        "words,chars:2-4:marks,words+chars:2-4:marks+punctuation",
        validate_default=True,
        description=f"the sets of features to compare. A set joins families by +: {FAMILIES}",
    )
    models: Annotated[tuple[str, ...], BeforeValidator(_models), Field(min_length=1)] = Field(
        "logistic,svc",
        validate_default=True,
        description=f"the classifiers to compare: {', '.join(MODELS)}",
    )
    weighting: Literal["frequency", "tfidf"] = Field(
        "tfidf", description="tfidf weighs each feature by its rarity in the training texts"
    )
    mfw: int | None = Field(
        None, ge=1, description="the most features of each family (default: what suits the model)"
    )
    length: int | None = Field(
        None, ge=1, le=LARGEST, description="a fragment length in words (default: whole texts)"
    )
    folds: int = Field(5, ge=2, le=100, description="how many times a part is held out")
    split: Literal["folds", "80/10/10"] = Field(
        "folds", description="80/10/10 trains on eight tenths, validates on one and tests on one"
    )
    epochs: int | None = Field(
        None, ge=1, le=10**5, description="of the networks' training (default: about 1,500 steps)"
    )
    min_lines: Grid = Field(
        1,
        validate_default=True,
        description="leave out texts with fewer lines; with a list, the grid is run for each",
    )
    min_words: int = Field(1, ge=1, description="leave out texts with fewer words")
    min_works: int = Field(1, ge=1, description="leave out authors with fewer separate works")
    exclude: Condition | None = Field(
        None, description="leave out texts by their metadata: 'author=Anon; year<1818 & genre=ode'"
    )
    test: Input | None = path_field("an outside corpus, for models trained on the whole one", None)
    test_where: Condition | None = Field(
        None, description="or the corpus's own texts to set aside for that, written as for exclude"
    )
    explain: FeatureSets | None = Field(
        None, description="the sets of features to draw SHAP values and maps of (default: the best)"
    )
    brief: bool = Field(
        False, description="only the scores: no control, SHAP values, learning curve or maps"
    )

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if "cnn" in self.models and "transitions" not in self.features:
            raise ValueError("the model cnn reads the matrix of --features transitions. Add that.")
        if strays := set(self.explain or ()) - set(self.features):
            raise ValueError(f"explain: {', '.join(sorted(strays))} is not among the features.")
        if self.split != "folds" and self.folds > 10:
            raise ValueError("folds: an 80/10/10 split can be turned at most ten times.")
        return self
