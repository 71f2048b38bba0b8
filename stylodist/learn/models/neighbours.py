"""The nearest-neighbour rule, by any distance measure (Burrows 2002)."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np

from stylodist.block import Block, Counts, inverse_frequencies
from stylodist.counting.fragments import block_of, side_by_side
from stylodist.counting.vocabulary import in_turns
from stylodist.errors import StylodistError
from stylodist.learn.arrays import sum_rows
from stylodist.learn.dataset import Dataset
from stylodist.learn.features import FeatureRule
from stylodist.learn.model import Model
from stylodist.measures.catalogue import as_in_stylo
from stylodist.measures.columns import Columns
from stylodist.measures.cuda.device import Gpu
from stylodist.measures.declaration import Measure
from stylodist.measures.matrix import operand, tile

DEFAULT_MFW = 1000
PERCENT = 100.0


@dataclass(frozen=True)
class NearestNeighbour(Model):
    measure: Measure
    dtype: type = np.float64
    """float32 is twice as fast, but then a distance moves with the rows computed beside it."""

    @property
    def mfw(self) -> int | None:
        return None if self.measure.whole_vocabulary else self.options.mfw or DEFAULT_MFW

    @property
    def batch(self) -> Hashable:
        return "neighbours", self.families, self.mfw, self.options.tfidf, self.options.stylo

    @property
    def on_gpu(self) -> bool:
        return bool(self.options.gpu)

    def fit(self, dataset: Dataset) -> "FittedNeighbours":
        if dataset.is_regression:
            raise StylodistError(f"{self.name} names classes, and cannot estimate a number.")
        reference = dataset.shared(self.batch, lambda: self._reference(dataset))
        return FittedNeighbours(self, reference)

    def _reference(self, dataset: Dataset) -> "Reference":
        """The training rows by class, on their own most frequent features."""
        order = np.argsort(dataset.target, kind="stable")
        counts = [dataset.counts[family].take(order) for family in self.families]
        rule = FeatureRule(most=self.mfw, rank_by="count", least_rows=1)
        ranked = [rule.fit(part).columns for part in counts]
        width = min(sum(map(len, ranked)), self.mfw or np.inf)
        places = [turns[turns < width] for turns in in_turns([len(top) for top in ranked])]
        columns = [top[: len(kept)] for top, kept in zip(ranked, places, strict=True)]
        chosen = [part.take(slice(None), top) for part, top in zip(counts, columns, strict=True)]
        weights = None
        if self.options.tfidf:
            _, texts = np.unique(dataset.rows["text"].to_numpy()[order], return_inverse=True)
            holding = [(sum_rows(part.matrix, texts) > 0).sum(axis=0) for part in chosen]
            rarity = inverse_frequencies(np.concatenate(holding), texts.max() + 1)
            weights = rarity[np.argsort(np.concatenate(places))]
        classes, first_rows = np.unique(dataset.target[order], return_index=True)
        return Reference(chosen, columns, places, weights, classes, first_rows)


@dataclass(frozen=True, eq=False)
class Reference:
    """The training rows, which all measures at one MFW share. Lists run over the families."""

    counts: Sequence[Counts]
    columns: Sequence[np.ndarray]  # In the family's vocabulary.
    places: Sequence[np.ndarray]  # In the joint table, where the families take turns.
    weights: np.ndarray | None
    classes: np.ndarray
    first_rows: np.ndarray  # Of each class.


@dataclass(frozen=True)
class FittedNeighbours:
    model: NearestNeighbour
    reference: Reference

    @property
    def classes(self) -> np.ndarray:
        return self.reference.classes

    def scores(self, dataset: Dataset) -> np.ndarray:
        """Minus the distance to each class's nearest training row."""
        model = self.model
        scores = np.full((len(dataset), len(dataset.classes)), np.nan)
        width = sum(map(len, self.reference.columns))
        if not width:
            scores[:, self.classes] = 0
            return scores
        blocks = dataset.shared(self.reference, lambda: self._blocks(dataset))
        measure = as_in_stylo(model.measure) if model.options.stylo else model.measure
        distances = distances_between(blocks, measure, width, model.dtype, model.options.gpu)
        scores[:, self.classes] = -np.minimum.reduceat(distances, self.reference.first_rows, axis=1)
        return scores

    def _blocks(self, dataset: Dataset) -> list[Block]:
        """The training rows and the asked ones, as frequencies of the same features."""
        reference = self.reference
        asked = [
            dataset.counts[family].take(slice(None), columns)
            for family, columns in zip(self.model.families, reference.columns, strict=True)
        ]
        unit = PERCENT if self.model.options.stylo else 1.0
        sides = reference.counts, asked
        totals = np.concatenate([side[0].totals for side in sides])
        if len(asked) == 1 and reference.weights is None and totals.min() == totals.max() > 0:
            return [block_of(side[0].matrix, int(totals[0]), unit=unit) for side in sides]
        return [
            side_by_side(side, reference.places, reference.weights, unit=unit) for side in sides
        ]


def distances_between(
    blocks: Sequence[Block], measure: Measure, width: int, dtype: type, gpu: Gpu | None
) -> np.ndarray:
    """The last block's rows against the first's, which set the scaling. They may be one block."""
    columns = Columns.of(blocks[0], width, measure.preparation.column_terms)
    if len(blocks) > 1:
        columns = columns.for_other_rows()
    precision = np.dtype(dtype)
    ready = [operand(block, columns, measure, width, precision, cpu=not gpu) for block in blocks]
    return tile(ready[-1], ready[0], measure, width, precision, gpu.fill if gpu else None)
