"""The supervised model of `attribute`, as a scikit-learn estimator that is saved without pickle."""

import io
import json
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import pairwise
from os import PathLike
from typing import Any, Self
from uuid import uuid4
from zipfile import BadZipFile

import numpy as np
import pandas as pd
import pyarrow as pa
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from stylodist.corpus.decoding import read_bytes
from stylodist.corpus.opening import open_corpus
from stylodist.corpus.text import Corpus
from stylodist.counting.scheme import Counting
from stylodist.engine.auditing import audit
from stylodist.engine.features import apply_family, fit_families
from stylodist.engine.session import Session
from stylodist.errors import StylodistError
from stylodist.learn.discriminant import Discriminant
from stylodist.learn.neighbours import Rules
from stylodist.learn.verdicts import Judge, Simulation, size_of
from stylodist.locations import locate, public
from stylodist.studies.attribute import tables
from stylodist.studies.attribute.fragments import LONGEST, covering, known_fragments, length_for
from stylodist.studies.attribute.settings import MODEL_FEATURES, AttributeSettings
from stylodist.studies.attribute.simulation import Known, Method, train
from stylodist.studies.inputs import counting_of
from stylodist.studies.layout import Layout

FORMAT = 1


class Attributor(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Takes texts as strings. The parameters are those of `attribute`."""

    def __init__(
        self,
        length: int | None = None,
        features: str = MODEL_FEATURES,
        model: str | None = None,
        seed: int = 0,
    ) -> None:
        self.length, self.features, self.model, self.seed = length, features, model, seed

    def fit(self, X: Iterable[str], y: Any, groups: Any = None) -> Self:
        """`groups` names each text's work. Texts that share text are held out together anyway."""
        self.classes_, authors = np.unique(np.asarray(y), return_inverse=True)
        corpus, counting = _corpus(X, authors, groups), self._recipe()
        with Session() as session:
            tokenised = session.prepare(corpus, counting).tokenised
            joined = audit(session, corpus, tokenised).groups
            layout = Layout(self.classes_.tolist(), authors, joined, tokenised.sizes)
            self.length_ = self.length or length_for(layout, LONGEST)
            if np.count_nonzero(layout.groups_per_author(self.length_)) < 2:
                raise StylodistError(f"two authors must have a text of {self.length_:,} words.")
            fits = fit_families(session, tokenised, counting.families, counting.selection)
            fragments = known_fragments(layout, self.length_, 20_000)
            known = Known(layout, fragments, [part.counts(fragments) for part, _ in fits], [])
            trained = train(session, known, [Method()], Rules(1, False, None), self.seed)
        self.discriminant_, self.simulation_ = trained.model, trained.simulation
        self.tokens_ = [
            part.tokens.take(columns).to_pylist()
            for (part, _), columns in zip(fits, trained.model.columns, strict=True)
        ]
        return self

    def predict(self, X: Iterable[str]) -> np.ndarray:
        """The nearest candidate. `verdicts` can also answer that none fits."""
        means = [np.nan_to_num(scores.mean(axis=0), nan=-np.inf) for scores, *_ in self._scores(X)]
        return np.asarray(self.classes_[np.argmax(means, axis=1)])

    def predict_proba(self, X: Iterable[str]) -> np.ndarray:
        """Calibrated on held-out works. A text shorter than a fragment counts for less."""
        scored, judge = list(self._scores(X)), self._judges()
        if not self.simulation_:
            raise StylodistError("probabilities need two authors who each have two separate works.")
        return np.vstack(
            [
                judge(size_of(words, self.length_)).calibrate(
                    scores.mean(axis=0, keepdims=True) * min(words / self.length_, 1)
                )
                for scores, words, _ in scored
            ]
        )

    def verdicts(self, X: Iterable[str]) -> pd.DataFrame:
        """As in verdicts.csv. A text shorter than a fragment gets a name but no figures."""
        judge = self._judges()
        return pd.DataFrame(
            tables.verdict(
                judge(size_of(words, self.length_)) if words >= self.length_ else None,
                *(scores, scores, self.classes_, foreign),
            )
            for scores, words, foreign in self._scores(X)
        )

    def save(self, path: str | PathLike[str]) -> None:
        """One NumPy archive, of numbers and JSON."""
        check_is_fitted(self)
        arrays = {
            f"model.{k}": v for k, v in self.discriminant_._asdict().items() if k != "columns"
        }
        simulation = self.simulation_._asdict() if self.simulation_ else {}
        arrays |= {f"simulation.{name}": values for name, values in simulation.items()}
        about = {"format": FORMAT, "parameters": self.get_params(), "length": self.length_}
        about |= {"classes": self.classes_.tolist(), "tokens": self.tokens_}
        text = json.dumps(about, default=lambda v: v.item() if hasattr(v, "item") else str(v))
        np.savez_compressed(
            data := io.BytesIO(), about=np.frombuffer(text.encode(), "u1"), **arrays
        )
        target = locate(path)
        draft = target.with_name(f".{uuid4().hex}")
        draft.write_bytes(data.getvalue())
        draft.replace(target)

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        data = read_bytes(locate(path))
        try:
            arrays = dict(np.load(io.BytesIO(data), allow_pickle=False))
            about = json.loads(arrays["about"].tobytes())
            if about["format"] != FORMAT:
                raise ValueError(f"it has format {about['format']}, so upgrade stylodist")
            self = cls(**about["parameters"])
            self.length_, self.tokens_ = about["length"], about["tokens"]
            self.classes_, self.simulation_ = np.array(about["classes"]), None
            numbers = (arrays[f"model.{name}"] for name in Discriminant._fields[1:])
            self.discriminant_ = Discriminant([], *numbers)
            if "simulation.best" in arrays:
                parts = {name: arrays[f"simulation.{name}"] for name in Simulation._fields}
                self.simulation_ = Simulation(**parts)._replace(best=0)
        except (ValueError, KeyError, TypeError, OSError, EOFError, BadZipFile) as error:
            raise StylodistError(f"cannot read {public(path)} as an attributor: {error}") from None
        return self

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags

    def _recipe(self) -> Counting:
        given = {"corpus": {}, "disputed": {}, "quiet": True, **self.get_params()}
        settings = AttributeSettings.parse(given)
        return counting_of(settings, settings.features or MODEL_FEATURES)

    def _judges(self) -> Any:
        return cache(lambda size: self.simulation_ and Judge(self.simulation_, size))

    def _scores(self, X: Iterable[str]) -> Iterator[tuple[np.ndarray, int, bool]]:
        """Of each text's fragments, with its size in words and whether it is foreign."""
        check_is_fitted(self)
        counting = self._recipe()
        with Session() as session:
            tokenised = session.prepare(_corpus(X), counting).tokenised
            sizes = tokenised.sizes
            if not sizes.all():
                raise StylodistError(f"text {sizes.argmin()} has no words.")
            asked = covering(sizes, np.arange(len(sizes)), self.length_)
            parts = (
                apply_family(tokenised, family, pa.array(tokens, pa.large_string()))
                for family, tokens in zip(counting.families, self.tokens_, strict=True)
            )
            counts = session.gather(*(part.counts(asked) for part in parts))
        edges = np.searchsorted(asked.texts, np.arange(len(sizes) + 1)).tolist()
        for ends, words in zip(pairwise(edges), sizes.tolist(), strict=True):
            own = [part.take(slice(*ends)) for part in counts]
            yield self.discriminant_.scores(own), words, self.discriminant_.is_foreign(own)


def _corpus(texts: Any, authors: Any = "", groups: Any = None) -> Corpus:
    """In the order given."""
    texts = [texts] if isinstance(texts, str) else list(texts)
    if not all(isinstance(text, str) for text in texts):
        raise StylodistError("give each text as one string.")
    ids = [f"{number:09}" for number in range(len(texts))]
    works = ids if groups is None else list(groups)
    frame = pd.DataFrame({"id": ids, "text": texts, "author": authors, "work": works})
    return open_corpus(frame, need_authors=False)
