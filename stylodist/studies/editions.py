"""Whether the candidates' editions would decide an attribution, in place of their styles."""

from collections.abc import Sequence

import numpy as np

from stylodist.studies.layout import Layout

ON_ONE_SIDE = 0.25  # A candidate with less of their words in an edition is not known in it.


def words_by_side(layout: Layout, sides: np.ndarray) -> np.ndarray:
    """Authors × 2: their words in either edition, given each text's side."""
    words = [layout.sizes * (sides == side) for side in (0, 1)]
    return np.column_stack([np.bincount(layout.authors, each, len(layout.names)) for each in words])


def edition_obstacle(
    words_by_side: np.ndarray, side: int, examples: Sequence[Sequence[str]]
) -> str:
    """Why editions forbid a verdict, or "" if they do not.

    `words_by_side` is candidates × 2. A text's `side` is 0, 1, or −1 if it has too few telling
    words. A verdict needs all the candidates to be known in the text's edition.
    """
    totals = words_by_side.sum(axis=1, keepdims=True)
    is_known = (words_by_side >= ON_ONE_SIDE * totals)[totals[:, 0] > 0]
    splits_them = is_known.any(axis=0) & ~is_known.all(axis=0)
    spellings = ", ".join(f"{one}/{other}" for one, other in examples[:3])
    if side >= 0 and not is_known[:, side].any():
        return (
            f"its edition spells differently from the candidates' ({spellings}), which hides its"
            " author's own habits. Use one edition for all"
        )
    if not (splits_them.any() if side < 0 else splits_them[side]):
        return ""
    return (
        f"the candidates' works come from editions that spell differently ({spellings}), so the"
        " text would go to those who share its edition. Use one edition for all"
    )
