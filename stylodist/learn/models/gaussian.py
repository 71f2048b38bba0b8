"""The support vector classifier with a Gaussian kernel (Boser et al. 1992), by libsvm."""

from typing import Any

import numpy as np

from stylodist.learn.models.classifier import Examples, Scorer
from stylodist.learn.models.dual import squared_lengths
from stylodist.learn.models.inputs import Inputs
from stylodist.learn.models.linear import variance_of

COST = 3.0  # Chosen on the Pushkin passages.
MOST_KERNEL_ROWS = 12_000  # Their kernel is 1.2 GB. With more, libsvm computes it as it goes.


def learn_gaussian_svc(examples: Examples) -> Scorer:
    """The fitted classifier's margins. BLAS computes the kernel, far faster than libsvm."""
    from sklearn.svm import SVC

    training = examples.inputs
    gamma = 1 / (2 * variance_of(training))  # One over the mean squared distance between rows.
    squares = squared_lengths(training)
    precomputed = len(training) <= MOST_KERNEL_ROWS

    def read(inputs: Inputs) -> Any:
        if not precomputed:
            return inputs.matrix.astype(np.float64)
        distances = squared_lengths(inputs)[:, None] + squares
        distances -= 2 * inputs.products(training)
        distances *= -gamma
        return np.exp(distances, out=distances)

    def margins(inputs: Inputs) -> np.ndarray:
        scores = machine.decision_function(read(inputs))
        return np.asarray(np.c_[-scores, scores] if scores.ndim == 1 else scores)

    machine = SVC(C=COST, kernel="precomputed" if precomputed else "rbf", gamma=gamma)
    machine.fit(read(training), examples.labels, sample_weight=examples.weights)
    return margins
