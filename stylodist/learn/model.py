"""What every model is: something that is fitted on a dataset, and then scores another."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol, runtime_checkable

import numpy as np

from stylodist.counting.notation import Family
from stylodist.learn.dataset import Dataset
from stylodist.learn.splits import Split


@dataclass(frozen=True)
class Options:
    """What a job's settings say about its models. Each model reads the ones that concern it."""

    families: tuple[Family, ...]
    mfw: int | None = None  # The most features; None leaves that to the model.
    tfidf: bool = False
    seed: int = 0
    epochs: int | None = None
    stylo: bool = False  # Whether measures follow R stylo's conventions.
    gpu: Any = None  # The card that computes distances, if one does.


class Fitted(Protocol):
    """A trained model."""

    @property
    def classes(self) -> np.ndarray:
        """The numbers of the classes that it was trained on. Empty for a regression."""

    def scores(self, dataset: Dataset) -> np.ndarray:
        """Rows × all of the dataset's classes, the highest being the answer.

        A class that it was not trained on scores NaN. A regression has one column, its estimate.
        The mean of a text's rows must be a sensible score for the text.
        """


@runtime_checkable
class Explained(Protocol):
    """A trained model that can say what each feature did."""

    def contributions(self, dataset: Dataset, first: int, second: int) -> Mapping[Family, Any]:
        """For each feature in each family's vocabulary, its part in how far the rows' mean score
        for the first class lies above that for the second."""


@dataclass(frozen=True)
class Model(ABC):
    """A model chooses and scales its own features, so it cannot see a row that it is not given."""

    name: str
    options: Options

    @property
    def families(self) -> tuple[Family, ...]:
        """The families that it reads."""
        return self.options.families

    @property
    def batch(self) -> Hashable:
        """Models with the same batch are fitted in one task, and can use `Dataset.shared`."""
        return self

    @property
    def needs_own_process(self) -> bool:
        """Whether it holds the GIL, or fails if two threads use it."""
        return False

    @property
    def on_gpu(self) -> bool:
        return False

    @abstractmethod
    def fit(self, dataset: Dataset) -> Fitted:
        """The model trained on all of these rows. Every class weighs the same."""


@runtime_checkable
class ClosedForm(Protocol):
    """A model that can score many splits from one fit."""

    def fit_each(
        self, dataset: Dataset, splits: Sequence[Split]
    ) -> Iterator[tuple[Fitted, np.ndarray]]:
        """For each split, the model of its training rows and the scores of its test rows.

        Steps that see no labels may use the training rows of all the splits, but no other row.
        """


class HeldOut(NamedTuple):
    """One model's scores for the test rows of each split."""

    splits: Sequence[Split]
    scores: list[np.ndarray]
    observed: list[Any]  # What the caller's `observe` made of each fitted model.

    def stacked(self) -> tuple[np.ndarray, np.ndarray]:
        """The test rows of all splits, one after another, and their scores."""
        return np.concatenate([split.test for split in self.splits]), np.concatenate(self.scores)
