"""The classifiers, by name. Every class weighs the same."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from scipy.special import softmax

from stylodist.learn.choosing import Folds, Member, Tried, best_of, stack, tried
from stylodist.learn.linear import ManyLogistic, ManySVC
from stylodist.learn.problem import Fit, Problem, Scorer, dense, products

C = 10.0  # Of the logistic regression.
MANY_CLASSES = 5
MOST_KERNEL_ROWS = 16_000  # With an inner fold's part, a kernel matrix of 3 GB.
HIDDEN = ((64, 16), (128, 64))  # The two hidden layers that `mlp-tuned` tries.


def fit(name: str, problem: Problem) -> Scorer:
    """Any model but the networks."""
    if len(present := np.unique(problem.y)) < 2 or not problem.x.shape[1]:
        return lambda x: np.tile(np.eye(problem.classes)[present[0]], (x.shape[0], 1))
    return _FITS[name](problem)


def logistic(classes: int, c: float = C) -> Any:
    if classes >= MANY_CLASSES:
        return ManyLogistic(c)
    from sklearn.linear_model import LogisticRegression

    solver = "newton-cg" if classes == 2 else "lbfgs"
    return LogisticRegression(C=c, solver=solver, tol=2e-4, max_iter=200)


def _fitted(model: Any, problem: Problem, convert: Scorer, weighted: bool = True) -> Scorer:
    model.fit(convert(problem.x), problem.y, sample_weight=problem.weights if weighted else None)
    predict = getattr(model, "predict_proba", None) or model.decision_function
    return _for_all_classes(lambda x: predict(convert(x)), problem)


def _for_all_classes(predict: Scorer, problem: Problem) -> Scorer:
    """A class that was not in training is last."""
    present = np.unique(problem.y)

    def score(x: Any) -> np.ndarray:
        own = predict(x)
        own = np.c_[-own, own] if own.size == x.shape[0] else own
        scores = np.full((x.shape[0], problem.classes), min(own.min(), 0.0))
        scores[:, present] = own
        return scores

    return score


def _linear(c: float, problem: Problem) -> Scorer:
    fitted = problem.fit_linear(logistic(len(np.unique(problem.y)), c))

    def chances(x: Any) -> np.ndarray:
        odds = fitted.scores(x)
        return np.asarray(softmax(odds if odds.shape[1] > 1 else np.c_[0 * odds, odds], axis=1))

    return _for_all_classes(chances, problem)


def _svc(problem: Problem) -> Scorer:
    model: Any = ManySVC(0.3)
    if len(np.unique(problem.y)) < MANY_CLASSES:
        from sklearn.svm import LinearSVC

        model = LinearSVC(C=0.3, dual=False, tol=1e-3)
    return _for_all_classes(problem.fit_linear(model).scores, problem)


def _rbf(problem: Problem, folds: Folds) -> Tried:
    """The kernel is computed once for all folds, and by BLAS, which libsvm does not use."""
    from sklearn.svm import SVC

    known = problem.x
    squares = known.power(2).sum(axis=1)
    gamma = 1 / max(2 * (squares.mean() - (known.mean(axis=0) ** 2).sum()), 1e-12)
    if known.shape[0] > MOST_KERNEL_ROWS:
        return tried(lambda on: _fitted(SVC(C=3, gamma=gamma), on, lambda x: x), problem, folds)

    def kernel(x: Any) -> np.ndarray:
        apart = x.power(2).sum(axis=1)[:, None] + squares - 2 * products(x, known)
        return np.asarray(np.exp(-gamma * apart))

    def learn(on: Problem, inner: np.ndarray) -> Scorer:
        model = SVC(C=3, kernel="precomputed").fit(inner, on.y, sample_weight=on.weights)
        return _for_all_classes(model.decision_function, on)

    def whole() -> Scorer:
        score = learn(problem, own)
        return lambda x: score(own if x is known else kernel(x))

    own = kernel(known)
    return Tried(
        [learn(on, own[np.ix_(rest, rest)])(own[np.ix_(held, rest)]) for on, rest, held in folds],
        whole,
    )


def _catboost(problem: Problem) -> Scorer:
    from stylodist.learn.boosting import Boosted

    return _for_all_classes(Boosted(problem).probabilities, problem)


def _trees(kind: str, problem: Problem, weighted: bool = True, **settings: Any) -> Scorer:
    from sklearn import ensemble

    model = getattr(ensemble, f"{kind}Classifier")(random_state=problem.seed % 2**32, **settings)
    return _fitted(model, problem, dense, weighted)


def _forest(kind: str, problem: Problem) -> Scorer:
    """Deep trees vote in the classes' own proportions whatever the weights, so that is undone."""
    score = _trees(kind, problem, weighted=False, n_estimators=200, min_samples_leaf=3)
    sizes = np.maximum(np.bincount(problem.y, minlength=problem.classes), 1)

    def balanced(x: Any) -> np.ndarray:
        votes = score(x) / sizes
        return np.asarray(votes / votes.sum(axis=1)[:, None])

    return balanced


def _mlp(hidden: Sequence[int], problem: Problem) -> Scorer:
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


def _ensemble(problem: Problem) -> Scorer:
    """Each family alone, and all of them by two models."""
    linear, ends = partial(_linear, C), np.cumsum(problem.widths)
    families = [slice(end - n, end) for n, end in zip(problem.widths, ends, strict=True) if n]
    alone = [partial(_on_columns, linear, own) for own in families if len(families) > 1]
    members: list[Member] = [_rbf, *(partial(tried, each) for each in (linear, *alone))]
    return stack(members, logistic(2, 0.1), problem)


def _on_columns(fit: Fit, columns: slice, problem: Problem) -> Scorer:
    score = fit(replace(problem, x=problem.x[:, columns]))
    return lambda x: score(x[:, columns])


_LINEAR: list[Fit] = [partial(_linear, 30), partial(_linear, 3), _svc]
_FITS: dict[str, Fit] = {
    "logistic": partial(_linear, C),
    "svc": _svc,
    "svc-rbf": partial(best_of, [_rbf]),
    "extra-trees": partial(_forest, "ExtraTrees"),
    "random-forest": partial(_forest, "RandomForest"),
    "adaboost": partial(_trees, "AdaBoost"),
    "gradient-boosting": partial(_trees, "GradientBoosting", max_features="sqrt"),
    "catboost": _catboost,
    "mlp": partial(_mlp, (100,)),
    "mlp-tuned": partial(best_of, [partial(tried, partial(_mlp, hidden)) for hidden in HIDDEN]),
    "ensemble": _ensemble,
    "best": partial(best_of, [*(partial(tried, each) for each in _LINEAR), _rbf]),
}
