"""Word ranks in a same-author pair of works and in a different-author pair."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from stylodist.counting.fragments import Fragments
from stylodist.counting.vocabulary import FeatureSpace
from stylodist.engine.features import Features
from stylodist.engine.session import Session
from stylodist.studies.layout import Layout

WORDS = 1000  # More would be mostly ties, and hide the diagonal.


def pick_works(layout: Layout) -> tuple[int, int, int]:
    """The longest pair of separate works by one author, and a work of like size by another."""
    longest: dict[int, int] = {}
    for second in np.argsort(-layout.sizes, kind="stable").tolist():
        first = longest.setdefault(layout.authors[second], second)
        if layout.groups[first] != layout.groups[second]:
            break
    others = np.flatnonzero((layout.authors != layout.authors[first]) & (layout.sizes > 0))
    gaps = abs(np.log(layout.sizes[others] / layout.sizes[second]))
    shares_text = layout.groups[others] == layout.groups[first]
    return first, second, int(others[np.lexsort((gaps, shares_text))[0]])


def rank_table(
    session: Session, counted: Features, space: FeatureSpace, layout: Layout, ids: Sequence[str]
) -> pd.DataFrame:
    """A row for each of the top words in each of the two pairs, with its rank in both works."""
    words = space.tokens[:WORDS].to_pylist()
    works = pick_works(layout)
    wholes = [Fragments.whole(layout.sizes, np.array([work])) for work in works]
    blocks = session.gather(*(counted.block(whole, range(1), len(words)) for whole in wholes))
    counts = [pd.Series(block.dense(block.counts, len(words))[0]) for block in blocks]
    pairs = [
        pd.DataFrame(
            {
                "pair": pair,
                "text": ids[works[0]],
                "other_text": ids[works[other]],
                "word": words,
                "rank": counts[0].rank(ascending=False),
                "other_rank": counts[other].rank(ascending=False),
            }
        )
        for pair, other in (("same author", 1), ("different authors", 2))
    ]
    return pd.concat(pairs, ignore_index=True)
