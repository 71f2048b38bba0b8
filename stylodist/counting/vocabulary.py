"""The corpus's vocabulary in rank order."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from stylodist.counting.streams import Stream


class FeatureSpace(NamedTuple):
    """Tokens by falling total count, ties in code-point order."""

    tokens: pa.Array
    totals: np.ndarray


def tally(stream: Stream) -> FeatureSpace:
    """A stream's own tokens and totals, unranked."""
    return FeatureSpace(stream.tokens, np.bincount(stream.ids, minlength=len(stream.tokens)))


def fit(tallies: Sequence[FeatureSpace]) -> tuple[FeatureSpace, list[np.ndarray]]:
    """Merge and rank tallies. Also gives, for each tally, the ranks of its tokens."""
    merged = pa.concat_arrays([part.tokens for part in tallies]).dictionary_encode()
    places = merged.indices.to_numpy()
    counts = np.concatenate([part.totals for part in tallies])
    totals = np.bincount(places, counts, len(merged.dictionary)).astype(np.int64)
    # Arrow compares UTF-8 bytes, which sort as code points do.
    table = pa.table({"total": totals, "token": merged.dictionary})
    order = pc.sort_indices(table, [("total", "descending"), ("token", "ascending")]).to_numpy()
    ranks = np.empty(len(order), np.uint32)
    ranks[order] = np.arange(len(order))
    edges = np.cumsum([len(part.tokens) for part in tallies])[:-1]
    space = FeatureSpace(merged.dictionary.take(order), totals[order])
    return space, np.split(ranks[places], edges)
