"""The tasks that fit one model on one split. A family is counted once, and scaled once a split."""

import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from stylodist.clustering.maps import classical_mds
from stylodist.counting.families import TRANSITIONS
from stylodist.counting.notation import Family, parse_families
from stylodist.engine.graph import Node, task
from stylodist.engine.session import Session
from stylodist.learn import classifiers
from stylodist.learn.inputs import Scaled, joined, scale
from stylodist.learn.names import MODELS, NETWORKS
from stylodist.learn.problem import Problem, products
from stylodist.learn.shapley import top_shap_values
from stylodist.studies.classify.rows import Split, Subset
from stylodist.studies.classify.settings import ClassifySettings

DRAWN, FEATURES = 500, 20  # The rows and the features in a figure.


class Answers(NamedTuple):
    scores: np.ndarray  # Test rows × classes.
    training_accuracy: float
    width: int
    history: np.ndarray | None  # A network's losses.
    maps: dict[str, np.ndarray]  # A network's inputs and outputs as points: row, x, y.


class Explanation(NamedTuple):
    rows: np.ndarray
    parts: np.ndarray  # The family of each top feature, by its place in the set.
    columns: np.ndarray
    values: np.ndarray  # Rows × features.
    shap: np.ndarray
    points: np.ndarray


@dataclass(frozen=True)
class Trials:
    session: Session
    settings: ClassifySettings
    counts: Mapping[Family, Node]
    tokens: Mapping[Family, pa.Array]
    scaled: dict[tuple[Family, bytes], Node] = field(default_factory=dict)

    def answers(
        self, subset: Subset, split: Split, features: str, *models: str, maps: bool = False
    ) -> Node:
        """A task that gives `Answers` by model, for one of the sets that `together` makes."""
        order, model = None, models[0]
        if model == "cnn":  # Each feature's cell in the matrix.
            order = np.array(
                [TRANSITIONS.index(t) for t in self.tokens[Family(features)].to_pylist()]
            )
        return task(
            self._placed(_answers, model),
            self._parts(features, split.training),
            split=split,
            models=models,
            epochs=self.settings.epochs,
            order=order,
            maps=maps,
            **self._shared(subset, model),
        )

    def explanation(self, subset: Subset, features: str, model: str) -> Node:
        parts = self._parts(features, subset.rows)
        explain = self._placed(_explanation, model)
        return task(explain, parts, rows=subset.rows, model=model, **self._shared(subset, model))

    def _placed(self, function: Callable[..., Any], model: str) -> Callable[..., Any]:
        return self.session.runner.apart(function) if MODELS[model].alone else function

    def _shared(self, subset: Subset, model: str) -> dict[str, Any]:
        labels = subset.y, subset.groups, len(subset.classes), self.settings.seed
        return {"most": self.settings.mfw or MODELS[model].most, "labels": labels}

    def _parts(self, features: str, training: np.ndarray) -> list[Node]:
        how: Any = {"tfidf": self.settings.weighting == "tfidf", "most": self.settings.mfw}
        keys = [(family, training.tobytes()) for family in parse_families(features)]
        for key in keys:
            if key not in self.scaled:
                counts = self.counts[key[0]]
                self.scaled[key] = task(scale, counts, family=key[0], training=training, **how)
        return [self.scaled[key] for key in keys]


def together(models: Sequence[str]) -> list[list[str]]:
    """The linear models share a task, since most of their time goes on the same row space."""
    linear = [model for model in models if model in ("logistic", "svc")]
    return [[model] for model in models if model not in linear] + [linear] * bool(linear)


def spaced(rows: np.ndarray) -> np.ndarray:
    return rows[:: -(-len(rows) // DRAWN)]


def _problem(parts: Sequence[Scaled], most: int | None, labels: Any) -> tuple[Problem, Any]:
    x, columns = joined(parts, most)
    return Problem(x, *labels, widths=[len(own) for own in columns]), columns  # type: ignore[misc]


def _answers(
    parts: Sequence[Scaled],
    split: Split,
    models: Sequence[str],
    most: int | None,
    labels: Any,
    epochs: int | None,
    order: np.ndarray | None,
    maps: bool,
) -> dict[str, Answers]:
    # Said here, since a worker's filters are its own. Both are on purpose: an early stop, and as
    # few as one text for an author.
    warnings.filterwarnings("ignore", "Stochastic Optimizer: Maximum|The number of unique classes")
    whole, columns = _problem(parts, most if order is None else None, labels)
    if order is not None:
        cells = np.full(len(TRANSITIONS), -1)
        cells[order[columns[0]]] = np.arange(len(columns[0]))
        whole = Problem((whole.x[:, cells] * (cells >= 0)).tocsr(), *labels, widths=[len(cells)])  # type: ignore[misc]
    training = whole.take(split.training)
    return {model: _fitted(model, whole, training, split, epochs, maps) for model in models}


def _fitted(
    model: str, whole: Problem, training: Problem, split: Split, epochs: int | None, maps: bool
) -> Answers:
    history, points = None, {}
    if model in NETWORKS:
        from stylodist.learn.networks import fit_network

        validation = whole.take(split.validation)
        if not len(split.validation):
            rest, held = next(training.splits(9), [np.arange(len(training.y))] * 2)
            training, validation = training.take(rest), training.take(held)
        score, history = fit_network(model, training, validation, epochs)
        for side, rows in (("training", split.training), ("test", split.test)) if maps else ():
            x = whole.x[drawn := spaced(rows)]
            points[f"{side} features"] = np.c_[drawn, _map(products(x, x))]
            points[f"{side} outputs"] = np.c_[drawn, _map(score(x) @ score(x).T)]
    else:
        score = classifiers.fit(model, training)
    accuracy = (score(training.x).argmax(axis=1) == training.y).mean()
    return Answers(score(whole.x[split.test]), accuracy, whole.x.shape[1], history, points)


def _explanation(
    parts: Sequence[Scaled], rows: np.ndarray, model: str, most: int | None, labels: Any
) -> Explanation:
    whole, columns = _problem(parts, most, labels)
    problem, drawn = whole.take(rows), spaced(np.arange(len(rows)))
    top, shap = top_shap_values(model, problem, drawn, FEATURES)
    owners, x = np.repeat(np.arange(len(parts)), whole.widths), problem.x[drawn]
    values, points = x[:, top].toarray(), _map(products(x, x))
    return Explanation(rows[drawn], owners[top], np.concatenate(columns)[top], values, shap, points)


def _map(inner: np.ndarray) -> np.ndarray:
    squares = inner.diagonal()
    return classical_mds(np.sqrt(np.maximum(squares[:, None] + squares - 2 * inner, 0)))
