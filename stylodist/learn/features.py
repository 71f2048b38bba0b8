"""The feature pipeline: from a family's counts to a model's inputs, fitted on training rows.

A rule chooses features, weighs their counts, and may standardise them. Every model, and every
method of verification, states its own rule and shares this code.
"""

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np

from stylodist.block import Counts, inverse_frequencies, with_entries

Weighting = Literal["root", "log", "tfidf", "root-rate"]
TIE = 1e-12  # Weights that differ by less than this share are equal.


@dataclass(frozen=True)
class FeatureRule:
    most: int | None = None
    """How many features to keep at most."""
    rank_by: Literal["rows", "count"] = "rows"
    """Those held by most training rows come first, or those with the highest total count."""
    least_rows: int = 2
    """A feature of one row tells nothing about any other. With 0, unseen features stay too."""
    least_share: float = 0.0
    """Of the training rows, which must hold a feature."""
    weighting: Weighting = "root"
    """At unit length: √count, ln(1 + count), or (1 + ln count) · IDF. Or √frequency as it is."""
    spread_power: float = 0.0
    """A weighted feature is divided by (sd + spread_floor · mean sd) to this power."""
    spread_floor: float = 0.0

    def fit(self, counts: Counts) -> "Scaler":
        """The features that these training rows choose, and how they scale them."""
        rows, width = counts.matrix.shape
        holding = np.bincount(counts.matrix.indices, minlength=width)
        least = max(self.least_rows, self.least_share * rows)
        eligible = holding >= min(least, holding.max(initial=0))  # Unless there are no others.
        weights = holding if self.rank_by == "rows" else counts.matrix.sum(axis=0)
        columns = top_columns((weights + (self.least_rows == 0)) * eligible, self.most)
        rarity = inverse_frequencies(holding[columns], rows)
        neutral = np.ones(len(columns))
        scaler = Scaler(self.weighting, columns, rarity, neutral, 0 * neutral)
        if not self.spread_power or not len(columns):
            return scaler
        weighted = scaler.transform(counts)
        means = np.bincount(weighted.indices, weighted.data, len(columns)) / rows
        squares = np.bincount(weighted.indices, weighted.data**2, len(columns)) / rows
        deviations = np.sqrt(np.maximum(squares - means**2, 0))
        spreads = (deviations + self.spread_floor * deviations.mean()) ** self.spread_power
        factors = np.divide(1, spreads, out=np.zeros_like(spreads), where=spreads > TIE)
        return scaler._replace(factors=factors, centre=means * factors)


class Scaler(NamedTuple):
    """A fitted rule, as plain arrays with an entry for each chosen feature."""

    weighting: str
    columns: np.ndarray  # Their places in the family's vocabulary, the weightiest first.
    rarity: np.ndarray  # Inverse document frequencies.
    factors: np.ndarray
    centre: np.ndarray  # The training rows' mean, if the rule standardises, and otherwise 0.

    def transform(self, counts: Counts) -> Any:
        """A CSR array of rows × chosen features. To stay sparse, it is not centred."""
        chosen = counts.matrix[:, self.columns]
        entries_per_row = np.diff(chosen.indptr)
        if self.weighting == "tfidf":
            entries = (1 + np.log(chosen.data, dtype=np.float64)) * self.rarity[chosen.indices]
        elif self.weighting == "log":
            entries = np.log1p(chosen.data, dtype=np.float64)
        else:
            entries = np.sqrt(chosen.data, dtype=np.float64)
        if self.weighting == "root-rate":
            lengths = np.sqrt(counts.totals)
        else:
            lengths = np.sqrt(with_entries(chosen, entries**2) @ np.ones(len(self.columns)))
        entries /= np.repeat(lengths, entries_per_row)
        entries *= self.factors[chosen.indices]
        return with_entries(chosen, entries)


def top_columns(weights: np.ndarray, most: int | None) -> np.ndarray:
    """The places of the highest positive weights, the highest first.

    A tie for the last places is left out whole. The columns' own order comes from the whole
    corpus, so breaking the tie by it would let held-out texts choose.
    """
    columns = np.flatnonzero(weights > 0)
    if most and len(columns) > most:
        positive = weights[columns]
        heavy = positive[positive > positive.mean()]  # Ties among the rest slow a partition.
        cutoff = np.partition(heavy if len(heavy) > most else positive, -most - 1)[-most - 1]
        above = columns[positive > cutoff * (1 + TIE)]
        columns = above if len(above) else columns[positive >= cutoff][:most]
    return columns[np.argsort(-weights[columns], kind="stable")]
