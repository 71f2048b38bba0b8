"""A model's features, as a scikit-learn transformer."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from stylodist.block import Counts
from stylodist.corpus.opening import open_corpus
from stylodist.corpus.text import Corpus
from stylodist.counting.fragments import Fragments
from stylodist.counting.notation import Family
from stylodist.engine.features import Counted, apply_family
from stylodist.engine.preparing import prepare
from stylodist.engine.session import Session
from stylodist.errors import StylodistError
from stylodist.learn.features import Scaler
from stylodist.learn.model import Model
from stylodist.learn.models import MODELS
from stylodist.learn.models.classifier import Classifier
from stylodist.learn.models.inputs import FamilyFeatures
from stylodist.learn.models.kernel_ridge import RULE, KernelRidge, View
from stylodist.studies.classify.grid import grid_of
from stylodist.studies.classify.settings import ClassifySettings
from stylodist.studies.inputs import counting_of


class Columns(NamedTuple):
    """One family's chosen features, and their scaling."""

    family: Family
    tokens: list[str]
    scaler: Scaler


class StyleFeatures(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Texts, as strings, to the rows that a model learns from. `fit` alone chooses the features.

    `method` names the model; the other parameters are those of `classify`. The rows are sparse,
    except those of "model", which are centred. Their inner products are its kernel.
    """

    def __init__(
        self,
        method: str = "logistic",
        features: str | None = None,
        mfw: int | None = None,
        weighting: str | None = None,
        model: str | None = None,
    ) -> None:
        self.method = method
        self.features = features
        self.mfw = mfw
        self.weighting = weighting
        self.model = model

    def fit(self, X: Iterable[str], y: Any = None) -> Self:
        """Choose and scale the features on these texts. `y` is ignored."""
        given = self.get_params() | {"corpus": {}, "features": self.features and [self.features]}
        settings = ClassifySettings.parse({"models": [given.pop("method")], **given})
        features, model = grid_of(settings, is_regression=False)[-1]  # The usual sets grow.
        if not isinstance(model, Classifier | KernelRidge):
            raise StylodistError(
                f"method: {model.name} has no scaled features of its own. Use stylodist.features"
                f" for frequencies, or choose from: {', '.join(MODELS)}."
            )
        self.counting_ = counting_of(settings, features)
        self.is_kernel_ = isinstance(model, KernelRidge)
        self.columns_ = []
        with Session() as session:
            prepared = session.prepare(_corpus(X), self.counting_)
            self.cleaning_ = prepared.cleaning
            counted = [part for part, _ in prepared.counted(model.families)]
            for part, counts in zip(counted, _counts(session, counted), strict=True):
                scaler = _scaler(model, part.family, counts)
                tokens = part.tokens.take(scaler.columns).to_pylist()
                scaler = scaler._replace(columns=np.arange(len(tokens)))
                self.columns_.append(Columns(part.family, tokens, scaler))
        return self

    def transform(self, X: Iterable[str]) -> Any:
        """Texts × features."""
        check_is_fitted(self)
        with Session() as session:
            prepared = prepare(session, _corpus(X), self.counting_, None, self.cleaning_)
            counted = [
                apply_family(prepared.tokenised, family, pa.array(tokens, pa.large_string()))
                for family, tokens, _ in self.columns_
            ]
            parts = zip(self.columns_, _counts(session, counted), strict=True)
        if self.is_kernel_:
            views = [_dense_rows(View.of(columns.scaler, counts)) for columns, counts in parts]
            return np.hstack(views) / np.sqrt(np.float32(len(views)))
        matrices = [
            FamilyFeatures(family, scaler).transform(counts).matrix
            for (family, _, scaler), counts in parts
        ]
        return sparse.hstack(matrices, "csr")

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Each column's unit and feature, as in words:the."""
        check_is_fitted(self)
        names = [f"{part.family.unit}:{token}" for part in self.columns_ for token in part.tokens]
        return np.array(names, object)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = True
        tags.input_tags.two_d_array = False
        return tags


def _scaler(model: Model, family: Family, counts: Counts) -> Scaler:
    if isinstance(model, KernelRidge):
        return replace(RULE, most=model.options.mfw or RULE.most).fit(counts)
    assert isinstance(model, Classifier)
    most = model.options.mfw or model.most_features
    return FamilyFeatures.fit(family, counts, most, model.options.tfidf).scaler


def _dense_rows(view: View) -> np.ndarray:
    rows = (view.matrix.toarray() - view.scaler.centre) / view.lengths[:, None]
    return np.asarray(rows, np.float32)


def _counts(session: Session, counted: list[Counted]) -> list[Counts]:
    """Each family's counts, with a row for every text, even an empty one."""
    sizes = counted[0].corpus.sizes
    whole = Fragments.whole(sizes, np.arange(len(sizes)))
    return session.gather(*(part.counts(whole) for part in counted))


def _corpus(texts: Iterable[str]) -> Corpus:
    """The texts in the order given."""
    contents = [] if isinstance(texts, str | pd.DataFrame) else list(texts)
    if not contents or not all(isinstance(content, str) for content in contents):
        raise StylodistError("give a list of texts, each as one string.")
    ids = [f"{number:09}" for number in range(len(contents))]
    table = pd.DataFrame({"id": ids, "text": contents, "author": ""})
    return open_corpus(table, need_authors=False)
