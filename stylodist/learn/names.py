"""The classifiers' names, and what each needs. Light, since settings import it."""

from typing import NamedTuple


class Needs(NamedTuple):
    most: int | None = None  # Of each family's features, by default.
    package: str = ""
    extra: str = ""
    alone: bool = False  # Whether a process can fit only one at a time.


TREES = Needs(1000)  # Their time grows with the features, and their accuracy does not.
MODELS = {
    "logistic": Needs(),
    "svc": Needs(),
    "svc-rbf": Needs(),
    "extra-trees": TREES,
    "random-forest": TREES,
    "adaboost": TREES,
    "gradient-boosting": TREES,
    "catboost": Needs(1000, "catboost", "catboost", alone=True),
    "mlp": Needs(5000),
    "mlp-tuned": Needs(5000),
    "ensemble": Needs(),
    "best": Needs(),
    "dense": Needs(5000, "torch", "networks", alone=True),
    "cnn": Needs(None, "torch", "networks", alone=True),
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
NETWORKS = ("dense", "cnn")
