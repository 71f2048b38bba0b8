"""What the classifiers read: each family's scaled features, side by side."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

import numpy as np
from scipy import sparse

from stylodist.block import Counts
from stylodist.counting.notation import UNITS, Family
from stylodist.learn.arrays import dense, inner_products
from stylodist.learn.dataset import Dataset
from stylodist.learn.features import FeatureRule, Scaler

# The usual length of a narrow family's rows, beside a wide family's 1. Both were chosen on the
# Pushkin passages, where longer rows let a few rates drown the words.
NARROW_LENGTH = 0.4
VERSE_LENGTH = 0.5
SPREAD_FLOOR = 0.1  # Of the mean sd, so that a very rare mark is not blown up into noise.


@dataclass(frozen=True, eq=False)
class FamilyInputs:
    """One family's scaled features for some rows, and the inner products already computed."""

    matrix: Any  # A float32 CSR array.
    whole: "FamilyInputs | None" = None  # What these rows were taken from, and their places there.
    places: np.ndarray | None = None
    _products: dict[Any, np.ndarray] = field(default_factory=dict, repr=False)

    def products(self, other: "FamilyInputs") -> np.ndarray:
        """The inner products of these rows with the other's. Inner folds share their whole's."""
        if self.whole is not None and self.whole is other.whole:
            return self.whole.products(self.whole)[self.places][:, other.places]
        key = None if other is self else other  # A cycle would outlive the fold.
        if key not in self._products:
            self._products[key] = inner_products(self.matrix, other.matrix)
        return self._products[key]


@dataclass(frozen=True, eq=False)
class Inputs:
    """Rows as a classifier reads them."""

    families: Sequence[FamilyInputs]

    def __len__(self) -> int:
        return int(self.families[0].matrix.shape[0])

    @property
    def widths(self) -> list[int]:
        return [family.matrix.shape[1] for family in self.families]

    @cached_property
    def matrix(self) -> Any:
        """A CSR array of rows × the features of all families."""
        matrices = [family.matrix for family in self.families]
        return _compact(sparse.hstack(matrices, "csr")) if len(matrices) > 1 else matrices[0]

    def dense(self) -> np.ndarray:
        return dense(self.matrix)

    def products(self, other: "Inputs") -> np.ndarray:
        """The inner products of these rows with the other's."""
        pairs = zip(self.families, other.families, strict=True)
        return np.asarray(sum(left.products(right) for left, right in pairs))

    def take(self, rows: np.ndarray) -> "Inputs":
        return Inputs([FamilyInputs(family.matrix[rows], family, rows) for family in self.families])


@dataclass(frozen=True, eq=False)
class FamilyFeatures:
    """The features of one family that some training rows chose, and their scaling."""

    family: Family
    scaler: Scaler

    @classmethod
    def fit(cls, family: Family, counts: Counts, most: int | None, tfidf: bool) -> "FamilyFeatures":
        """Wide families get rows of unit length; narrow ones, standardised roots of their rates."""
        if not is_narrow(family):
            rule = FeatureRule(most, weighting="tfidf" if tfidf else "root")
            return cls(family, rule.fit(counts))
        is_verse = family.unit == "verse"  # Its flags keep their size, or a rare metre would rule.
        rule = FeatureRule(
            most,
            rank_by="count",
            least_rows=1,
            weighting="root-rate",
            spread_power=0 if is_verse else 1,
            spread_floor=SPREAD_FLOOR,
        )
        scaler = rule.fit(counts)
        rows = scaler.transform(counts).toarray()
        usual_length = np.sqrt(rows.var(axis=0).sum()) or 1.0
        shrinking = (VERSE_LENGTH if is_verse else NARROW_LENGTH) / usual_length
        factors = scaler.factors * shrinking
        return cls(family, scaler._replace(factors=factors, centre=rows.mean(axis=0) * shrinking))

    def transform(self, counts: Counts) -> FamilyInputs:
        matrix = self.scaler.transform(counts)
        if is_narrow(self.family):
            matrix = sparse.csr_array(matrix.toarray() - self.scaler.centre)
        return FamilyInputs(_compact(matrix))


def fit_features(
    dataset: Dataset, families: Sequence[Family], most: int | None, tfidf: bool
) -> list[FamilyFeatures]:
    """Each family's features, chosen once for all the models that learn from this dataset."""
    return [
        dataset.shared(
            (FamilyFeatures, family, most, tfidf),
            partial(FamilyFeatures.fit, family, dataset.counts[family], most, tfidf),
        )
        for family in families
    ]


def inputs_of(features: Sequence[FamilyFeatures], dataset: Dataset) -> Inputs:
    """The dataset's rows, scaled once for all the models that read these features."""
    families = [
        dataset.shared(part, partial(part.transform, dataset.counts[part.family]))
        for part in features
    ]
    return dataset.shared(tuple(features), partial(Inputs, families))


def is_narrow(family: Family) -> bool:
    """Whether it is a short list of rates, which say more as they are than as a direction."""
    listed = family.unit in ("pos", "relations") and family.longest == 1
    return listed or family.unit == "verse" or UNITS[family.unit].closed


def _compact(matrix: Any) -> Any:
    """The CSR array in 32 bits. scikit-learn takes no wider indices."""
    entries = matrix.data.astype(np.float32, copy=False)
    columns = matrix.indices.astype(np.int32, copy=False)
    starts = matrix.indptr.astype(np.int32, copy=False)
    return sparse.csr_array((entries, columns, starts), matrix.shape)
