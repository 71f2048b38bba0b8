"""A whole model in one file, as someone who adds one would write it."""

import numpy as np

from stylodist.learn.models.classifier import Classifier


class Centroid(Classifier):
    gives_log_probabilities = False

    def learn(self, examples):
        rows = examples.inputs.dense()
        means = np.array([rows[examples.labels == n].mean(0) for n in range(examples.class_count)])
        return lambda inputs: inputs.matrix @ means.T - (means**2).sum(axis=1) / 2
