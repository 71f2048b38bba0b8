"""scikit-learn's multi-layer perceptron."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar

import numpy as np

from stylodist.learn.models.classifier import Classifier, Examples, Scorer, logarithms
from stylodist.learn.models.inputs import Inputs
from stylodist.learn.models.tuning import Learner, Tuned

NETWORK_FEATURES = 5000  # More only slow a network.
ONE_LAYER = (100,)
TWO_LAYERS = ((64, 16), (128, 64))
# The rest were chosen on the Pushkin passages.
PENALTY = 0.01
LEARNING_RATE = 0.003
STEPS_PER_EPOCH = 8  # Where the batches' limits allow.
BATCH_LIMITS = (16, 200)
FEW_FEATURES = 300
FEW_FEATURES_GAIN = 5  # Their rows are short, and would learn too slowly.
FEW_FEATURES_EPOCHS = 60
EPOCHS = 8  # A wide network soon knows its training rows by heart.


def learn_perceptron(examples: Examples, layers: Sequence[int] = ONE_LAYER) -> Scorer:
    from sklearn.neural_network import MLPClassifier

    # The early stop is on purpose. `catch_warnings` would not be safe among threads.
    warnings.filterwarnings("ignore", "Stochastic Optimizer: Maximum")
    rows = len(examples.inputs)
    has_few_features = sum(examples.inputs.widths) < FEW_FEATURES

    def read(inputs: Inputs) -> Any:
        return inputs.dense() * FEW_FEATURES_GAIN if has_few_features else inputs.matrix

    network = MLPClassifier(
        layers,
        alpha=PENALTY,
        batch_size=min(rows, int(np.clip(rows // STEPS_PER_EPOCH, *BATCH_LIMITS))),
        learning_rate_init=LEARNING_RATE,
        max_iter=FEW_FEATURES_EPOCHS if has_few_features else EPOCHS,
        random_state=examples.seed,
    )
    network.fit(read(examples.inputs), examples.labels, sample_weight=examples.weights)
    return lambda inputs: logarithms(network.predict_proba(read(inputs)))


@dataclass(frozen=True)
class Perceptron(Classifier):
    most_features: ClassVar[int | None] = NETWORK_FEATURES

    def learn(self, examples: Examples) -> Scorer:
        return learn_perceptron(examples)


@dataclass(frozen=True)
class TunedPerceptron(Tuned):
    most_features: ClassVar[int | None] = NETWORK_FEATURES
    learners: ClassVar[Sequence[Learner]] = tuple(
        partial(learn_perceptron, layers=layers) for layers in TWO_LAYERS
    )
