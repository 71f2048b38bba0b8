"""The dense and convolutional networks of the part-of-speech study, as models.

PyTorch is slow to import, so only the process that trains one does that.
"""

from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from stylodist.counting.families import TRANSITIONS
from stylodist.counting.notation import Family
from stylodist.errors import StylodistError
from stylodist.learn.dataset import Dataset
from stylodist.learn.models.classifier import Classifier, Examples, FittedClassifier, Scorer
from stylodist.learn.models.inputs import fit_features
from stylodist.learn.models.perceptron import NETWORK_FEATURES

MATRIX = Family("transitions")


@dataclass(frozen=True)
class DenseNetwork(Classifier):
    """It sets a ninth of its training rows aside, to choose the epoch whose weights it keeps."""

    most_features: ClassVar[int | None] = NETWORK_FEATURES

    @property
    def needs_own_process(self) -> bool:
        return True

    def learn(self, examples: Examples) -> Scorer:
        from stylodist.learn.models.training import train

        return train(examples, self.options.epochs, cells=None)


@dataclass(frozen=True)
class ConvolutionalNetwork(DenseNetwork):
    """It reads the transitions as a matrix, with a row and a column for each word class."""

    cells: tuple[int, ...] = ()  # Each chosen feature's place in that matrix.

    def fit(self, dataset: Dataset) -> FittedClassifier:
        if self.families != (MATRIX,):
            raise StylodistError("the model cnn reads only the matrix of --features transitions.")
        whole = replace(self.options, mfw=len(TRANSITIONS))
        (features,) = fit_features(dataset, self.families, whole.mfw, whole.tfidf)
        names = dataset.names[MATRIX]
        cells = tuple(TRANSITIONS.index(names[column]) for column in features.scaler.columns)
        return Classifier.fit(replace(self, options=whole, cells=cells), dataset)

    def learn(self, examples: Examples) -> Scorer:
        from stylodist.learn.models.training import train

        return train(examples, self.options.epochs, np.array(self.cells))
