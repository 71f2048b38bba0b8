"""The words and patterns that weigh most in a verdict, and passages that show them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from stylodist.counting.families import grams_of
from stylodist.counting.notation import Family
from stylodist.counting.streams import Stream
from stylodist.engine.features import Counted
from stylodist.engine.graph import task
from stylodist.engine.preparing import Prepared
from stylodist.learn.arrays import sum_rows
from stylodist.learn.dataset import Dataset
from stylodist.learn.model import Explained, Fitted
from stylodist.studies.excerpts import in_context

MOST_EXPLAINED = 200  # Texts.
COMMON = 300  # A family's top features, which are mostly function words and their patterns.
COMMON_SHOWN = (9, 3)  # For the nearest candidate, and for the runner-up.
RARE_SHOWN = (3, 1)
CONTEXT_WORDS = 9  # On each side of a feature.
LEAST_CONTRAST = 1.25  # Between the two authors' rates, for a feature to be worth showing.


def readable(families: Sequence[Family]) -> tuple[Family, ...]:
    """The families that a reader can find in the text: words and patterns, where there are any."""
    return tuple(family for family in families if not family.spelt) or tuple(families)


@dataclass(frozen=True)
class Explainer:
    """An observer of fitted models, which says what parts each text's two leading candidates."""

    families: tuple[Family, ...]
    pairs: Mapping[str, tuple[int, int] | None]
    """The texts to explain, each with its two candidates; or None for the model's own two."""
    candidates: int

    def __call__(self, fitted: Fitted, training: Dataset, test: Dataset) -> list[pd.DataFrame]:
        if not isinstance(fitted, Explained):
            return []
        scores = fitted.scores(test)
        shown = test.only(self.families)
        rates = {family: _author_rates(training, family) for family in self.families}
        tables = []
        for text, rows in test.rows.groupby("text").indices.items():
            if text in self.pairs:
                pair = self.pairs[text] or self._leaders(scores[rows].mean(axis=0))
                windows = shown.take(rows)
                table = _key_features(fitted.contributions(windows, *pair), windows, rates, pair)
                tables.append(table.assign(text=text, first=pair[0], second=pair[1]))
        return tables

    def _leaders(self, scores: np.ndarray) -> tuple[int, int]:
        """The best candidate and the next; with a single candidate, the best of the reference."""
        order = np.argsort(-scores, kind="stable")
        order = order[~np.isnan(scores[order])]
        order = order[np.argsort(order >= self.candidates, kind="stable")]
        return int(order[0]), int(order[1])


def with_passages(
    table: pd.DataFrame, disputed: Prepared, parts: Sequence[Counted]
) -> pd.DataFrame:
    """The evidence with each feature's name, and the first passage of the text that has it."""
    numbers = {text.id: number for number, text in enumerate(disputed.corpus.texts)}
    table = table.assign(number=table.text.map(numbers), feature="", passage="")
    searches = []
    searched_rows = []
    for place, part in enumerate(parts):
        in_family = table[table.family_place == place]
        names = part.tokens.take(in_family.column.to_numpy()).to_pylist()
        table.loc[in_family.index, "feature"] = names
        table.loc[in_family.index, "family"] = part.family.unit
        for (stream, texts), ranks in zip(disputed.tokenised.batches(), part.ranks, strict=True):
            rows = in_family[in_family.number.between(texts.start, texts.stop - 1)]
            rows = rows[rows.in_text > 0]
            if len(rows) and part.family.unit != "verse":  # Metre is not in any one passage.
                wanted = np.c_[rows.number - texts.start, rows.column]
                searches.append(task(_first_uses, stream, ranks, family=part.family, wanted=wanted))
                searched_rows.append(rows)
    texts_shown = sorted(set(table.number))
    located = dict(zip(texts_shown, disputed.located(texts_shown), strict=True))
    for rows, spans in zip(searched_rows, disputed.session.gather(*searches), strict=True):
        table.loc[rows.index, "passage"] = [
            in_context(located[number], first, stop, CONTEXT_WORDS)
            for number, (first, stop) in zip(rows.number, spans.tolist(), strict=True)
        ]
    return table.drop(columns=["number", "family_place", "column"])


def _author_rates(training: Dataset, family: Family) -> Any:
    """Authors × features: mean frequencies, as a CSR array."""
    counts = training.counts[family]
    count = len(training.classes)
    totals = np.maximum(np.bincount(training.target, counts.totals, count), 1)
    sums = sum_rows(counts.matrix, training.target, count)
    return sparse.csr_array(sparse.diags_array(1 / totals) @ sums)


def _key_features(
    contributions: Mapping[Family, np.ndarray],
    windows: Dataset,
    rates: Mapping[Family, Any],
    pair: tuple[int, int],
) -> pd.DataFrame:
    """The features that pull hardest to each author, of those whose plain rates show the same."""
    parts = []
    for place, (family, counts) in enumerate(windows.counts.items()):
        columns = np.flatnonzero(contributions[family])
        in_text = counts.matrix.sum(axis=0)[columns] / max(counts.totals.sum(), 1)
        in_first, in_second = rates[family][list(pair)].toarray()[:, columns]
        weights = contributions[family][columns]
        differs = np.maximum(in_first, in_second) > LEAST_CONTRAST * np.minimum(in_first, in_second)
        leaning = abs(in_text**0.5 - in_second**0.5) - abs(in_text**0.5 - in_first**0.5)
        rows = np.c_[weights, in_text, in_first, in_second, np.full(len(columns), place), columns]
        parts.append(rows[differs & (leaning * weights > 0)])
    features = np.concatenate(parts)
    names = ["weight", "in_text", "in_nearest", "in_runner_up", "family_place", "column"]
    shown = _strongest(weights=features[:, 0], is_common=features[:, -1] < COMMON)
    table = pd.DataFrame(features[shown], columns=names)
    return table.astype({"family_place": int, "column": int}).round({"weight": 9})


def _strongest(weights: np.ndarray, is_common: np.ndarray) -> np.ndarray:
    """The places of the features to show: the common ones and then the rare, each by weight.

    Single rare words weigh most, but may only follow the subject, so most places go to the common.
    """
    order = np.argsort(-weights, kind="stable")
    shown = []
    for among, (for_nearest, for_runner_up) in (
        (is_common, COMMON_SHOWN),
        (~is_common, RARE_SHOWN),
    ):
        shown.append(order[(among & (weights > 0))[order]][:for_nearest])
        shown.append(order[(among & (weights < 0))[order]][-for_runner_up:])
    return np.concatenate(shown)


def _first_uses(
    stream: Stream, ranks: np.ndarray, family: Family, wanted: np.ndarray
) -> np.ndarray:
    """For each (text, feature): the word at which it first starts there, and the word after it."""
    grams = grams_of(stream, family)
    starts, lengths = grams.spans(stream.offsets[:-1], stream.offsets[1:])
    word_places = np.arange(len(stream.ids) + 1) if grams.places is None else grams.places
    spans = np.zeros((len(wanted), 2), np.int64)
    for text in np.unique(wanted[:, 0]):
        for ids, size, count in zip(grams.ids, grams.sizes, lengths[text], strict=True):
            features = ranks[ids[starts[text] : starts[text] + count]]
            for row in np.flatnonzero(wanted[:, 0] == text):
                is_use = features == wanted[row, 1]
                if is_use.any():
                    place = starts[text] + is_use.argmax()
                    words = np.searchsorted(word_places, [place, place + size - 1], "right")
                    spans[row] = words - [1, 0] - stream.offsets[text]
    return spans
