"""The default model of `attribute`, as a scikit-learn estimator that is saved without pickle."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from os import PathLike
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from stylodist.corpus.opening import open_corpus
from stylodist.corpus.text import Corpus
from stylodist.counting.scheme import Counting
from stylodist.engine.preparing import Prepared
from stylodist.engine.session import Session
from stylodist.errors import StylodistError
from stylodist.locations import locate
from stylodist.results.attributors import SavedModel, read_attributor, write_attributor
from stylodist.studies.attribute.schemas import TABLES
from stylodist.studies.attribute.settings import OUTSIDER_PRIOR, AttributeSettings
from stylodist.studies.attribute.trained import train
from stylodist.studies.inputs import counting_of
from stylodist.studies.views import default_views

_NOT_OF_AN_ATTRIBUTOR = ["text", "method", "mfw", "words", "size", "length", "case"]


class Attributor(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Takes texts as strings. The parameters are those of `attribute`."""

    def __init__(
        self,
        length: int | None = None,
        features: str | None = None,
        model: str | None = None,
        seed: int = 0,
        typography: str = "plain",
        outsider_prior: float = OUTSIDER_PRIOR,
    ) -> None:
        self.length = length
        self.features = features
        self.model = model
        self.seed = seed
        self.typography = typography
        self.outsider_prior = outsider_prior

    def fit(self, X: Iterable[str], y: Any, groups: Any = None) -> Self:
        """`groups` names each text's work. Texts that share text are held out together anyway."""
        self.classes_, authors = np.unique(np.asarray(y), return_inverse=True)
        corpus = _corpus(X, authors, groups)
        with Session() as session:
            prepared = session.prepare(corpus, self._counting())
            trained = train(prepared, authors, len(self.classes_), self.length, self.seed)
        self.trained_: SavedModel = trained
        return self

    @property
    def length_(self) -> int:
        """The fragment length that it was fitted at."""
        return self.trained_.length

    def predict(self, X: Iterable[str]) -> np.ndarray:
        """The nearest candidate for each text. `verdicts` says whether that can be trusted."""
        with self._prepared(X) as texts:
            return np.asarray(self.classes_[self.trained_.nearest(texts)])

    def predict_proba(self, X: Iterable[str]) -> np.ndarray:
        """Texts × candidates: calibrated probabilities, given that a candidate is the author."""
        with self._prepared(X) as texts:
            return self.trained_.probabilities(texts)

    def verdicts(self, X: Iterable[str]) -> pd.DataFrame:
        """A row for each text, with the columns and the rules of verdicts.csv."""
        with self._prepared(X) as texts:
            rows = self.trained_.verdicts(texts, self.classes_.tolist(), self.outsider_prior)
        table = TABLES["verdicts"].conform(pd.DataFrame(rows).assign(words=0))
        return table.drop(columns=_NOT_OF_AN_ATTRIBUTOR)

    def save(self, path: str | PathLike[str]) -> None:
        """Write one NumPy archive, of numbers and JSON."""
        check_is_fitted(self)
        write_attributor(locate(path), self.get_params(), self.classes_.tolist(), self.trained_)

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        """The attributor that was saved there, by this release or an earlier one."""
        parameters, classes, trained = read_attributor(locate(path))
        attributor = cls(**parameters)
        attributor.classes_ = np.array(classes)
        attributor.trained_ = trained
        return attributor

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = True
        tags.input_tags.two_d_array = False
        return tags

    def _counting(self) -> Counting:
        settings = AttributeSettings.parse({"corpus": {}, "disputed": {}, **self.get_params()})
        return counting_of(settings, settings.features or default_views(settings))

    @contextmanager
    def _prepared(self, texts: Iterable[str]) -> Iterator[Prepared]:
        """The texts, read as the known ones were."""
        check_is_fitted(self)
        with Session() as session:
            prepared = self.trained_.prepare(session, _corpus(texts), self._counting())
            if not prepared.sizes.all():
                raise StylodistError(f"text {prepared.sizes.argmin()} has no words.")
            yield prepared


def _corpus(texts: Any, authors: Any = None, works: Any = None) -> Corpus:
    """The texts as a corpus, in the order given."""
    texts = [texts] if isinstance(texts, str) else list(texts)
    if not all(isinstance(text, str) for text in texts):
        raise StylodistError("give each text as one string.")
    for labels in (authors, works):
        if labels is not None and len(labels) != len(texts):
            raise StylodistError(f"there are {len(texts):,} texts, but {len(labels):,} labels.")
    ids = [f"{number:09}" for number in range(len(texts))]
    frame = pd.DataFrame({"id": ids, "text": texts, "work": ids if works is None else list(works)})
    frame["author"] = "" if authors is None else [f"author {number}" for number in authors]
    return open_corpus(frame, need_authors=False)
