"""Choosing among classifiers, or mixing them, on inner folds that hold out whole groups."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import ClassVar, NamedTuple

import numpy as np

from stylodist.learn.models.classifier import Classifier, Examples, Scorer
from stylodist.learn.models.gaussian import learn_gaussian_svc
from stylodist.learn.models.inputs import Inputs
from stylodist.learn.models.linear import learn_logistic, learn_svc
from stylodist.learn.scores import mean_auc

INNER_FOLDS = 3
LOGISTIC_COSTS = (30.0, 3.0)  # On either side of the usual one.
STACK_COST = 0.1  # A strong penalty, since the members' scores are much alike.

Learner = Callable[[Examples], Scorer]


class Trial(NamedTuple):
    """The true labels of each inner fold's test rows, and each learner's scores for them."""

    labels: list[np.ndarray]
    scores: list[list[np.ndarray]]  # By learner, then by fold.


@dataclass(frozen=True)
class Tuned(Classifier):
    """The learner with the highest AUC on inner folds, which also set its thresholds."""

    gives_log_probabilities: ClassVar[bool] = False
    learners: ClassVar[Sequence[Learner]]

    def learn(self, examples: Examples) -> Scorer:
        trial = _trial(self.learners, examples)
        aucs = [sum(map(mean_auc, trial.labels, by_fold)) for by_fold in trial.scores]
        best = int(np.argmax(aucs))
        thresholds = np.zeros(1)
        if trial.labels:
            thresholds = _usual(np.concatenate(trial.scores[best]), np.concatenate(trial.labels))
        return partial(_mixed, [self.learners[best](examples)], np.ones(1), thresholds)


@dataclass(frozen=True)
class GaussianSvc(Tuned):
    learners: ClassVar[Sequence[Learner]] = (learn_gaussian_svc,)


@dataclass(frozen=True)
class Best(Tuned):
    learners: ClassVar[Sequence[Learner]] = (
        *(partial(learn_logistic, cost=cost) for cost in LOGISTIC_COSTS),
        learn_svc,
        learn_gaussian_svc,
    )


@dataclass(frozen=True)
class Ensemble(Classifier):
    """Stacked generalisation (Wolpert 1992) of each family alone, and of all by two models.

    A member has one weight whatever the class, so that few rows are enough to learn it.
    """

    gives_log_probabilities: ClassVar[bool] = False

    def learn(self, examples: Examples) -> Scorer:
        from sklearn.linear_model import LogisticRegression

        learners: list[Learner] = [learn_gaussian_svc, learn_logistic]
        families = np.flatnonzero(examples.inputs.widths).tolist()
        if len(families) > 1:
            learners += [partial(_learn_one_family, family) for family in families]
        trial = _trial(learners, examples)
        weights = np.ones(len(learners))
        thresholds = np.zeros(1)
        if trial.labels:
            labels = np.concatenate(trial.labels)
            scores = np.stack([np.concatenate(by_fold) for by_fold in trial.scores], axis=2)
            spreads = scores.std(axis=(0, 1)) + 1e-12
            is_true = labels[:, None] == np.arange(examples.class_count)
            stack = LogisticRegression(C=STACK_COST, solver="newton-cg")
            stack.fit((scores / spreads).reshape(is_true.size, -1), is_true.ravel())
            weights = stack.coef_[0] / spreads
            thresholds = _usual(scores @ weights, labels)
        return partial(_mixed, [learn(examples) for learn in learners], weights, thresholds)


def _trial(learners: Sequence[Learner], examples: Examples) -> Trial:
    trial = Trial([], [[] for _ in learners])
    for split in examples.splits(INNER_FOLDS):
        training = examples.take(split.training)
        test = examples.inputs.take(split.test)
        learnt = np.unique(examples.labels[split.training])
        trial.labels.append(examples.labels[split.test])
        for learn, by_fold in zip(learners, trial.scores, strict=True):
            scores = _centred(learn(training)(test))
            # A class that this fold could not learn comes last.
            filled = np.full((len(test), examples.class_count), scores.min())
            filled[:, learnt] = scores
            by_fold.append(filled)
    return trial


def _learn_one_family(family: int, examples: Examples) -> Scorer:
    def alone(inputs: Inputs) -> Inputs:
        return Inputs([inputs.families[family]])

    scorer = learn_logistic(replace(examples, inputs=alone(examples.inputs)))
    return lambda inputs: scorer(alone(inputs))


def _mixed(
    scorers: Sequence[Scorer], weights: np.ndarray, thresholds: np.ndarray, inputs: Inputs
) -> np.ndarray:
    scores = np.stack([_centred(scorer(inputs)) for scorer in scorers], axis=2)
    return np.asarray(scores @ weights - thresholds)


def _centred(scores: np.ndarray) -> np.ndarray:
    return np.asarray(scores - scores.mean(axis=1, keepdims=True))


def _usual(scores: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Each class's usual score, since on unseen rows a model leans to the commoner classes."""
    by_label = [scores[labels == label].mean(axis=0) for label in np.unique(labels)]
    return np.asarray(np.mean(by_label, axis=0))
