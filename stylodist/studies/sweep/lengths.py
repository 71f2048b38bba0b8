"""Which fragment lengths a corpus can support, and which authors can be scored at each."""

from collections.abc import Iterator, Sequence
from itertools import takewhile

import numpy as np

from stylodist.audit.findings import Finding
from stylodist.counting.fragments import fragments_per_text
from stylodist.errors import StylodistError, listing
from stylodist.studies.grids import ladder
from stylodist.studies.layout import Layout

LONGEST, RUNGS, MOST_FRAGMENTS = 20_000, 8, 10_000
NEED = "Each fragment is matched to other works, so an author needs two works that share no text."


def default_lengths(layout: Layout, overlap: float) -> list[int]:
    """Up to eight rungs of the √2 ladder through 625, ending where a third of the authors drop out.

    Time grows with the square of the fragments, so short rungs that give very many are left off.
    """
    rungs = [n for n in takewhile(lambda n: n <= LONGEST, ladder(625, -18)) if layout.usable(n)]
    enough = 2 / 3 * layout.scored(1).sum()
    top = max((n for n in rungs if layout.scored(n).sum() >= enough), default=1)

    def fragments(length: int) -> int:
        return int(fragments_per_text(layout.sizes, length, overlap).sum())

    most = max(MOST_FRAGMENTS, 2 * fragments(top))
    return [n for n in rungs if min(top // 2, 200) <= n <= top and fragments(n) <= most][-RUNGS:]


def choose_lengths(layout: Layout, asked: Sequence[int] | None, overlap: float) -> list[int]:
    if not layout.usable(1):
        raise StylodistError(
            "after empty texts are left out and works that share text are joined, "
            + (
                "fewer than two authors remain."
                if layout.scored(1).any()
                else f"no author has two works. {NEED}"
            )
        )
    lengths = [n for n in asked if layout.usable(n)] if asked else default_lengths(layout, overlap)
    if not lengths:
        longest = next(n for n in np.unique(layout.sizes)[::-1] if layout.usable(n))
        raise StylodistError(
            f"lengths: the texts are too short for fragments of {min(asked or [0]):,} words."
            f" The longest that this corpus supports is {longest:,}. {NEED}"
        )
    return lengths


def length_findings(
    layout: Layout, ids: Sequence[str], asked: Sequence[int], lengths: Sequence[int]
) -> Iterator[Finding]:
    if dropped := [f"{n:,}" for n in asked if n not in lengths]:
        yield Finding(
            "length-dropped",
            f"Not run at {listing(dropped)} words: too few works are that long to score an author.",
        )
    scored = np.ones(len(layout.names), bool)
    for length in lengths:
        if len(authors := np.flatnonzero(scored & ~layout.scored(length))):
            where = "at any length" if length == lengths[0] else f"from {length:,} words up"
            yield Finding(
                "unscored-author",
                f"Not scored {where}, for want of two separate works of {length:,} words:"
                f" {listing((layout.names[a] for a in authors.tolist()), 20)}."
                " Any fragments of theirs remain candidates.",
            )
        scored = layout.scored(length)
    shorter = [(layout.sizes > 0) & (layout.sizes < length) for length in (lengths[0], lengths[-1])]
    for texts, why in (
        (shorter[0], f"Left out, being shorter than {lengths[0]:,} words"),
        (shorter[1] & ~shorter[0], "Left out at lengths above their own, which texts.csv gives"),
    ):
        if texts.any():
            names = listing((ids[t] for t in np.flatnonzero(texts).tolist()), 10)
            yield Finding("short-text", f"{why}: {names}.")
