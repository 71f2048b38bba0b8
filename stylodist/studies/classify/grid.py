"""The grid of features and models."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from stylodist.counting.notation import Family, name_of, parse_families
from stylodist.errors import StylodistError, listing
from stylodist.learn.model import Model, Options
from stylodist.learn.models import MODELS, make_model
from stylodist.learn.models.classifier import Classifier
from stylodist.learn.models.neighbours import NearestNeighbour
from stylodist.studies.classify.settings import (
    USUAL_CLASSIFIERS,
    USUAL_FEATURES,
    USUAL_REGRESSORS,
    ClassifySettings,
    method_name,
)
from stylodist.studies.views import default_views

TAGS = (Family("word-classes"), Family("transitions"))  # Counted for the report, given a parser.


class Cell(NamedTuple):
    """One model on one set of features."""

    features: str
    model: Model

    @property
    def key(self) -> dict[str, str]:
        """The columns that name it in a table."""
        return {"features": self.features, "model": self.model.name}


def grid_of(settings: ClassifySettings, is_regression: bool, gpu: Any = None) -> list[Cell]:
    """Every model on every set of features that it can read."""
    methods = settings.models or (USUAL_REGRESSORS if is_regression else USUAL_CLASSIFIERS)
    pairs = [
        (features, method)
        for features in dict.fromkeys(settings.features or USUAL_FEATURES)
        for method in methods
        if method_name(method) != "cnn" or features == "transitions"
    ]
    if not settings.features and "model" in methods:
        pairs = [(features, method) for features, method in pairs if method != "model"]
        pairs.append((name_of(parse_families(default_views(settings))), "model"))
    grid = [cell_of(settings, features, method, gpu) for features, method in pairs]
    unable = dict.fromkeys(cell.model.name for cell in grid if not _regresses(cell.model))
    if is_regression and unable:
        raise StylodistError(
            f"models: {settings.column} is a number, which {listing(unable)} cannot estimate."
            " Use ridge, model or one of the tree models."
        )
    return grid


def cell_of(settings: ClassifySettings, features: str, method: Any, gpu: Any = None) -> Cell:
    is_measure = method_name(method) not in MODELS
    options = Options(
        families=parse_families(features),
        mfw=settings.mfw,
        tfidf=settings.weighting == "tfidf" if settings.weighting else not is_measure,
        seed=settings.seed,
        epochs=settings.epochs,
        stylo=bool(settings.preset),
        gpu=gpu if is_measure else None,
    )
    return Cell(features, make_model(method, options))


def families_of(cells: Sequence[Cell]) -> list[Family]:
    return list(dict.fromkeys(family for cell in cells for family in cell.model.families))


def controls(settings: ClassifySettings, grid: Sequence[Cell], is_regression: bool) -> list[Cell]:
    """The masked text as the job's own features see it, and as it was printed."""
    sees_lines = any(family.variant in ("lines", "printed") for family in families_of(grid))
    plain = "masked:2-4" if sees_lines else "masked:2-4:marks"
    method = "ridge" if is_regression else "logistic"
    return [cell_of(settings, features, method) for features in (plain, "masked:2-4:printed")]


def report_families(
    settings: ClassifySettings, grid: Sequence[Cell], is_regression: bool
) -> list[Family]:
    """What only the report needs counted."""
    if settings.brief:
        return []
    asked = families_of(grid)
    families = families_of(controls(settings, grid, is_regression))
    if any(family.needs in ("tags", "trees") for family in asked):
        families += TAGS
    return [family for family in families if family not in asked]


def _regresses(model: Model) -> bool:
    if isinstance(model, Classifier):
        return model.regresses
    return not isinstance(model, NearestNeighbour)
