"""The settings of `classify`."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, PlainSerializer, model_validator

from stylodist.learn.models import MODELS, method_named
from stylodist.studies.conditions import Condition
from stylodist.studies.counting_settings import CORPUS, FAMILIES, Families, FamilySettings
from stylodist.studies.grids import LARGEST, Grid
from stylodist.studies.holding import HoldOutSettings
from stylodist.studies.job import Input, listed, path_field

USUAL_FEATURES = ("words", "chars:2-4:marks", "words+chars:2-4:marks+punctuation")
USUAL_CLASSIFIERS = ("logistic", "svc")
USUAL_REGRESSORS = ("ridge",)
NETWORKS = ("dense", "cnn")
TENTHS = 10


def method_name(method: Any) -> str:
    """The name of a model, or of a measure."""
    return str(getattr(method, "name", method))


def _methods(given: object) -> list[Any]:
    """The proper names. A measure that was defined in Python stays as it is."""
    parts = listed(given) if isinstance(given, str) else given
    methods = [
        part if hasattr(part, "identity") else method_named(part)
        for part in (parts if isinstance(parts, list | tuple) else [parts])
    ]
    return list({method_name(method): method for method in methods}.values())


FeatureSets = Annotated[tuple[Families, ...], BeforeValidator(listed), Field(min_length=1)]
Method = Annotated[Any, PlainSerializer(method_name)]
Methods = Annotated[tuple[Method, ...], BeforeValidator(_methods), Field(min_length=1)]


class ClassifySettings(FamilySettings, HoldOutSettings):
    corpus: Input = path_field(CORPUS)
    column: str = Field(
        "author",
        min_length=1,
        description="the column of metadata to predict, such as gender; one of many numbers, such"
        " as year, is regressed",
    )
    target: Annotated[str, BeforeValidator(str)] | None = Field(
        None, description="one author or class to tell from all the rest (default: name each)"
    )
    features: FeatureSets | None = Field(
        None,
        description=f"the sets of features to compare (default: {','.join(USUAL_FEATURES)}; and"
        f" for model, its own). A set joins families by +: {FAMILIES}",
    )
    models: Methods | None = Field(
        None,
        description=f"the models to compare (default: {','.join(USUAL_CLASSIFIERS)}; for a number,"
        f" {','.join(USUAL_REGRESSORS)}): {', '.join(MODELS)}, or any distance measure",
    )
    weighting: Literal["frequency", "tfidf"] | None = Field(  # type: ignore[assignment]
        None,
        description="tfidf weighs each feature by its rarity in the training texts (default: tfidf"
        " for classifiers, and frequency for measures)",
    )
    mfw: int | None = Field(
        None, ge=1, description="the most features of each family (default: what suits the model)"
    )
    length: int | None = Field(
        None, ge=1, le=LARGEST, description="a fragment length in words (default: whole texts)"
    )
    folds: int = Field(5, ge=2, le=100, description="how many times a part is held out")
    repeats: int | None = Field(
        None, ge=1, le=100, description="deals of the folds (default: up to 5, for a small corpus)"
    )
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
        features = self.features or USUAL_FEATURES
        names = [method_name(method) for method in self.models or ()]
        if "cnn" in names and "transitions" not in features:
            raise ValueError("the model cnn reads the matrix of --features transitions. Add that.")
        if strays := set(self.explain or ()) - set(features):
            raise ValueError(f"explain: {', '.join(sorted(strays))} is not among the features.")
        if self.split != "folds" and self.folds > TENTHS:
            raise ValueError("folds: an 80/10/10 split can be turned at most ten times.")
        if self.device == "gpu" and all(name in MODELS for name in names):
            raise ValueError(
                "--device gpu: only distance measures run on a GPU, and --models names none."
            )
        return self
