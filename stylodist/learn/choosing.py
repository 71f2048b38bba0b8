"""Choosing among classifiers, or mixing them, on inner folds that hold out whole groups."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from stylodist.learn.problem import Fit, Problem, Scorer
from stylodist.learn.scores import mean_auc

Folds = Sequence[tuple[Problem, np.ndarray, np.ndarray]]  # To learn from; its rows; those held out.


class Tried(NamedTuple):
    scores: list[np.ndarray]  # Of each fold's held-out rows.
    whole: Callable[[], Scorer]  # Fits it on all rows.


Member = Callable[[Problem, Folds], Tried]


def tried(fit: Fit, problem: Problem, folds: Folds) -> Tried:
    return Tried([fit(on)(problem.x[held]) for on, _, held in folds], partial(fit, problem))


def best_of(members: Sequence[Member], problem: Problem) -> Scorer:
    """The one with the highest AUC, with its threshold set on the folds."""
    truths, trials = _trials(members, problem)
    best = max(trials, key=lambda each: sum(map(mean_auc, truths, each.scores)))
    score = best.whole()
    middle = _middle(np.concatenate(best.scores), np.concatenate(truths)) if truths else 0
    return lambda x: score(x) - middle


def stack(members: Sequence[Member], regression: Any, problem: Problem) -> Scorer:
    """One weight for each member, whatever the class, so that few rows are enough to learn it."""
    truths, trials = _trials(members, problem)
    scorers = [each.whole() for each in trials]
    mixing, middle = np.ones(len(members)), np.zeros(1)
    if truths:
        truth, scores = np.concatenate(truths), _centred([np.concatenate(t.scores) for t in trials])
        right, size = truth[:, None] == np.arange(problem.classes), scores.std(axis=(0, 1)) + 1e-12
        regression.fit((scores / size).reshape(right.size, -1), right.ravel())
        mixing = regression.coef_[0] / size
        middle = _middle(scores @ mixing, truth)
    return lambda x: _centred([score(x) for score in scorers]) @ mixing - middle


def _trials(members: Sequence[Member], problem: Problem) -> tuple[list[np.ndarray], list[Tried]]:
    folds = [(problem.take(rest), rest, held) for rest, held in problem.splits()]
    return [problem.y[held] for *_, held in folds], [each(problem, folds) for each in members]


def _centred(scores: Sequence[np.ndarray]) -> np.ndarray:
    """Rows × classes × members."""
    return np.stack([own - own.mean(axis=1)[:, None] for own in scores], axis=2)


def _middle(scores: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Each class's usual score, since on unseen rows a model leans to the commoner classes."""
    return np.asarray(np.mean([scores[y == label].mean(axis=0) for label in np.unique(y)], axis=0))
