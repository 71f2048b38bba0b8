"""The classifiers. Every class weighs the same, and all tuning holds out whole groups."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from stylodist.models.margins import ManySVC
from stylodist.models.problem import Problem, Scorer, dense, products
from stylodist.models.scores import mean_auc

C = 10.0  # Of the logistic regression.
MANY_CLASSES = 30
MOST_KERNEL_ROWS = 20_000  # A kernel matrix of 3 GB.
HIDDEN = ((64, 16), (128, 64))  # The two hidden layers that `mlp-tuned` tries.

Fit = Callable[[Problem], Scorer]


def fit(name: str, problem: Problem) -> Scorer:
    """Any model but the networks."""
    if len(present := np.unique(problem.y)) < 2 or not problem.x.shape[1]:
        return lambda x: np.tile(np.eye(problem.classes)[present[0]], (x.shape[0], 1))
    return _FITS[name](problem)


def logistic(problem: Problem, c: float = C) -> Any:
    from sklearn.linear_model import LogisticRegression

    solver = "newton-cg" if problem.classes == 2 else "lbfgs"
    return LogisticRegression(C=c, solver=solver, tol=2e-4, max_iter=200)


def _fitted(
    model: Any, problem: Problem, convert: Callable[[Any], Any], weighted: bool = True
) -> Scorer:
    model.fit(convert(problem.x), problem.y, sample_weight=problem.weights if weighted else None)
    predict = getattr(model, "predict_proba", None) or model.decision_function
    return _for_all_classes(lambda x: predict(convert(x)), problem)


def _for_all_classes(predict: Scorer, problem: Problem) -> Scorer:
    """A class that was not in training is last."""
    present = np.unique(problem.y)

    def score(x: Any) -> np.ndarray:
        own = predict(x)
        own = np.c_[-own, own] if own.ndim == 1 else own
        scores = np.full((x.shape[0], problem.classes), min(own.min(), 0.0))
        scores[:, present] = own
        return scores

    return score


def _linear(c: float, problem: Problem) -> Scorer:
    return _fitted(logistic(problem, c), problem, problem.row_space[0])


def _svc(problem: Problem) -> Scorer:
    from sklearn.svm import LinearSVC

    many = len(np.unique(problem.y)) > MANY_CLASSES
    model = ManySVC(0.3) if many else LinearSVC(C=0.3, dual=False, tol=1e-3)
    return _fitted(model, problem, problem.row_space[0])


def _catboost(problem: Problem) -> Scorer:
    from stylodist.models.boosting import Boosted

    return _for_all_classes(Boosted(problem).probabilities, problem)


def _trees(kind: str, problem: Problem, weighted: bool = True, **settings: Any) -> Scorer:
    from sklearn import ensemble

    model = getattr(ensemble, f"{kind}Classifier")(random_state=problem.seed % 2**32, **settings)
    return _fitted(model, problem, dense, weighted)


def _mlp(problem: Problem, hidden: tuple[int, ...] = (100,)) -> Scorer:
    from sklearn.neural_network import MLPClassifier

    rows, narrow = problem.x.shape[0], problem.x.shape[1] < 300
    network = MLPClassifier(
        hidden,
        alpha=0.01,
        batch_size=min(rows, int(np.clip(rows // 8, 16, 200))),
        learning_rate_init=0.003,
        max_iter=60 if narrow else 8,  # A wide network soon knows its training rows by heart.
        random_state=problem.seed % 2**32,
    )
    size = np.float32(5 if narrow else 1)
    return _fitted(network, problem, lambda x: dense(x) * size if narrow else x.astype(np.float32))


def _rbf(problem: Problem) -> Scorer:
    """The kernel is computed by BLAS, which libsvm does not use."""
    from sklearn.svm import SVC

    known, rows = problem.x, problem.x.shape[0]
    squares = known.power(2).sum(axis=1)
    gamma = 1 / max(2 * (squares.mean() - (known.mean(axis=0) ** 2).sum()), 1e-12)
    if rows > MOST_KERNEL_ROWS:
        return _fitted(SVC(C=3, gamma=gamma), problem, lambda x: x)

    def kernel(x: Any) -> np.ndarray:
        apart = x.power(2).sum(axis=1)[:, None] + squares - 2 * products(x, known)
        return np.asarray(np.exp(-gamma * apart))

    return _fitted(SVC(C=3, kernel="precomputed"), problem, kernel)


def _forest(kind: str, problem: Problem) -> Scorer:
    """Deep trees vote in the classes' own proportions whatever the weights, so that is undone."""
    score = _trees(kind, problem, weighted=False, n_estimators=200, min_samples_leaf=3)
    sizes = np.maximum(np.bincount(problem.y, minlength=problem.classes), 1)

    def balanced(x: Any) -> np.ndarray:
        votes = score(x) / sizes
        return np.asarray(votes / votes.sum(axis=1)[:, None])

    return balanced


def _best_of(fits: Sequence[Fit], problem: Problem) -> Scorer:
    """The one with the highest AUC on inner folds, with its threshold set on them."""
    if not (splits := list(problem.splits())):
        return fits[0](problem)
    inner = [(problem.take(rest), problem.take(held)) for rest, held in splits]
    scores = [[each(known)(held.x) for known, held in inner] for each in fits]
    truths = [held.y for _, held in inner]
    best = int(np.argmax([sum(map(mean_auc, truths, own)) for own in scores]))
    middle = _middle(np.concatenate(scores[best]), np.concatenate(truths))
    score = fits[best](problem)
    return lambda x: score(x) - middle


def _middle(scores: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Each class's usual score, since on unseen rows a model leans to the commoner classes."""
    return np.asarray(np.mean([scores[y == label].mean(axis=0) for label in np.unique(y)], axis=0))


def _ensemble(problem: Problem) -> Scorer:
    """A logistic regression on held-out scores: of each family alone, and of all by two models."""
    edges = np.cumsum([0, *problem.widths])
    linear = partial(_linear, C)
    members: list[tuple[Fit, slice]] = [(linear, slice(None)), (_rbf, slice(None))]
    if len(problem.widths) > 1:
        members += [(linear, slice(*ends)) for ends in pairwise(edges) if ends[0] < ends[1]]

    def fit_members(on: Problem) -> Scorer:
        scorers = [each(replace(on, x=on.x[:, own])) for each, own in members]

        def score(x: Any) -> np.ndarray:
            parts = [s(x[:, own]) for s, (_, own) in zip(scorers, members, strict=True)]
            return np.stack([part - part.mean(axis=1)[:, None] for part in parts], axis=2)

        return score

    splits, whole = list(problem.splits()), fit_members(problem)
    if not splits:
        return lambda x: whole(x).sum(axis=2)
    scores = np.concatenate(
        [fit_members(problem.take(rest))(problem.x[held]) for rest, held in splits]
    )
    # One weight for each member, whatever the class, so that few rows are enough to learn it.
    truth = problem.y[np.concatenate([held for _, held in splits])]
    right = truth[:, None] == np.arange(problem.classes)
    size = scores.std(axis=(0, 1)) + 1e-12
    stacked = logistic(replace(problem, classes=2), 0.1)
    mixing = stacked.fit((scores / size).reshape(right.size, -1), right.ravel()).coef_[0] / size
    middle = _middle(scores @ mixing, truth)
    return lambda x: whole(x) @ mixing - middle


_FITS: dict[str, Fit] = {
    "logistic": partial(_linear, C),
    "svc": _svc,
    "svc-rbf": partial(_best_of, [_rbf]),
    "extra-trees": partial(_forest, "ExtraTrees"),
    "random-forest": partial(_forest, "RandomForest"),
    "adaboost": partial(_trees, "AdaBoost"),
    "gradient-boosting": partial(_trees, "GradientBoosting", max_features="sqrt"),
    "catboost": _catboost,
    "mlp": _mlp,
    "mlp-tuned": partial(_best_of, [partial(_mlp, hidden=hidden) for hidden in HIDDEN]),
    "ensemble": _ensemble,
    "best": partial(_best_of, [partial(_linear, 30), partial(_linear, 3), _svc, _rbf]),
}
