"""Nearest-neighbour rules whose word list and scaling come from the training rows alone."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from stylodist.block import Block, Counts, inverse_frequencies
from stylodist.counting.fragments import block_of, side_by_side
from stylodist.counting.vocabulary import in_turns
from stylodist.learn.arrays import sum_rows
from stylodist.learn.features import top_columns
from stylodist.measures.columns import Columns
from stylodist.measures.cuda.device import Gpu
from stylodist.measures.declaration import Measure
from stylodist.measures.matrix import operand, tile


class Rules(NamedTuple):
    """What all of a job's comparisons share."""

    unit: float
    tfidf: bool
    gpu: Gpu | None


def distances_between(
    blocks: Sequence[Block], measure: Measure, width: int, dtype: type, gpu: Gpu | None
) -> np.ndarray:
    """The last block's rows against the first's, which set the scaling. They may be one block."""
    columns = Columns.of(blocks[0], width, measure.preparation.column_terms)
    columns, kind = columns.for_other_rows() if len(blocks) > 1 else columns, np.dtype(dtype)
    ready = [operand(block, columns, measure, width, kind, cpu=not gpu) for block in blocks]
    return tile(ready[-1], ready[0], measure, width, kind, gpu.fill if gpu else None)


def nearest_by_author(
    known: Sequence[Counts],
    asked: Sequence[Counts],
    authors: np.ndarray,
    texts: np.ndarray,
    count: int,
    measures: Sequence[Measure],
    mfw: int | None,
    rules: Rules,
    dtype: type,
) -> np.ndarray:
    """Measures × asked rows × authors: minus the distance to the author's nearest row, or NaN."""
    ranked = [top_columns(part.matrix.sum(axis=0), mfw) for part in known]
    width = min(sum(map(len, ranked)), mfw or np.inf)
    places = [own[own < width] for own in in_turns([len(own) for own in ranked])]
    columns = [own[: len(kept)] for own, kept in zip(ranked, places, strict=True)]
    order = np.argsort(authors, kind="stable")
    sides = [
        [part.take(rows, own) for part, own in zip(side, columns, strict=True)]
        for side, rows in ((known, order), (asked, slice(None)))
    ]
    totals = np.concatenate([side[0].totals for side in sides])
    if len(known) == 1 and not rules.tfidf and totals.min() == totals.max() > 0:
        blocks = [block_of(side[0].matrix, int(totals[0]), 0, rules.unit) for side in sides]
    else:
        weights = _weights(sides[0], texts[order], places) if rules.tfidf else None
        blocks = [side_by_side(side, places, weights, 0, rules.unit) for side in sides]
    present, firsts = np.unique(authors[order], return_index=True)
    scores: np.ndarray = np.full((len(measures), blocks[1].rows, count), np.nan, dtype)
    for own, measure in zip(scores, measures if width else (), strict=False):
        distances = distances_between(blocks, measure, int(width), dtype, rules.gpu)
        own[:, present] = -np.minimum.reduceat(distances, firsts, axis=1)
    return scores


def _weights(known: Sequence[Counts], texts: np.ndarray, places: list[np.ndarray]) -> np.ndarray:
    holding = np.concatenate([(sum_rows(part.matrix, texts) > 0).sum(axis=0) for part in known])
    return inverse_frequencies(holding, len(np.unique(texts)))[np.argsort(np.concatenate(places))]
