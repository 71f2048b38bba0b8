"""The registry of models. It imports none of them, since settings import it.

To add a model, write a file here with a subclass of `learn.model.Model`, and give it a line in
MODELS. `classify`, `attribute` and `segment` can then name it.
"""

from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

from stylodist.errors import StylodistError, require, unknown_name

if TYPE_CHECKING:
    from stylodist.learn.model import Model, Options


class Entry(NamedTuple):
    home: str  # "module:class". A module that starts with a dot is in this folder.
    title: str  # Its standard name, as reports give it.
    package: str = ""  # What it needs beyond the plain install, and the extra that brings it.
    extra: str = ""


MODELS = {
    "model": Entry(".kernel_ridge:KernelRidge", "multi-view kernel ridge classification"),
    "logistic": Entry(".linear:Logistic", "logistic regression"),
    "svc": Entry(".linear:LinearSvc", "a linear support vector classifier"),
    "ridge": Entry(".linear:Ridge", "ridge regression"),
    "svc-rbf": Entry(".tuning:GaussianSvc", "a support vector classifier with a Gaussian kernel"),
    "extra-trees": Entry(".trees:ExtraTrees", "extremely randomised trees"),
    "random-forest": Entry(".trees:RandomForest", "a random forest"),
    "adaboost": Entry(".trees:AdaBoost", "AdaBoost"),
    "gradient-boosting": Entry(".trees:GradientBoosting", "gradient boosting"),
    "catboost": Entry(".boosting:CatBoost", "CatBoost", "catboost", "catboost"),
    "mlp": Entry(".perceptron:Perceptron", "a multi-layer perceptron"),
    "mlp-tuned": Entry(".perceptron:TunedPerceptron", "a tuned multi-layer perceptron"),
    "ensemble": Entry(".tuning:Ensemble", "a stacked ensemble"),
    "best": Entry(".tuning:Best", "the best of four classifiers on inner folds"),
    "dense": Entry(".networks:DenseNetwork", "a dense network", "torch", "networks"),
    "cnn": Entry(".networks:ConvolutionalNetwork", "a convolutional network", "torch", "networks"),
}
ALIASES = {
    "lr": "logistic",
    "svm": "svc",
    "et": "extra-trees",
    "rf": "random-forest",
    "ab": "adaboost",
    "gb": "gradient-boosting",
    "cb": "catboost",
    "convolutional": "cnn",
}


def method_named(given: object) -> str:
    """The proper name of a model or of a distance measure. Raises an error if it is neither."""
    name = str(getattr(given, "name", given)).strip().lower().replace("_", "-")
    name = ALIASES.get(name, name)
    if name in MODELS:
        return name
    from stylodist.measures.catalogue import MEASURES, measure_named

    try:
        return measure_named(name).name
    except StylodistError:
        raise StylodistError(unknown_name("model or measure", name, [*MODELS, *MEASURES])) from None


def make_model(method: object, options: "Options") -> "Model":
    """The model of that name. A measure, or its name, gives the nearest neighbour by it."""
    from stylodist.learn.models.neighbours import NearestNeighbour
    from stylodist.measures.catalogue import measure_named
    from stylodist.measures.declaration import Measure

    if isinstance(method, Measure):
        return NearestNeighbour(method.name, options, method)
    name = method_named(method)
    if name not in MODELS:
        return NearestNeighbour(name, options, measure_named(name))
    entry = MODELS[name]
    if entry.package:
        require(entry.package, entry.extra, f"The model {name}")
    module, _, model_class = entry.home.partition(":")
    return getattr(import_module(module, __name__), model_class)(name, options)


def title_of(name: str) -> str:
    """The standard name of a model, or of the nearest-neighbour rule with a measure."""
    return MODELS[name].title if name in MODELS else f"the nearest neighbour by {name}"
