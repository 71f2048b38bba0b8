"""Which fragment lengths a corpus can support, and which authors can be scored at each."""

from collections.abc import Iterator, Sequence
from itertools import takewhile

import numpy as np

from stylodist.audit.findings import Finding
from stylodist.counting.fragments import fragments_per_text
from stylodist.errors import StylodistError, listing
from stylodist.studies.grids import ladder
from stylodist.studies.layout import Layout

LADDER_THROUGH = 625  # The distance study's shortest length, so that its rungs are ours.
FIRST_RUNG = -18  # Steps of √2 from there down to one word.
LONGEST = 20_000  # Words. Accuracy has long stopped rising by then.
SHORTEST = 200  # Words. Shorter fragments are tried only where the texts are short.
RUNGS = 8  # As many as in the distance study.
KEPT_AUTHORS = 2 / 3  # The share of the authors that the longest rung must still score.
MOST_FRAGMENTS = 10_000  # An exact search of so many takes about a minute on two cores.
NEED = "Each fragment is matched to other works, so an author needs two works that share no text."


def fragment_count(layout: Layout, length: int, overlap: float) -> int:
    return int(fragments_per_text(layout.sizes, length, overlap).sum())


def default_lengths(layout: Layout, overlap: float) -> list[int]:
    """Up to eight rungs of the √2 ladder, ending where a third of the authors drop out."""
    candidates = takewhile(lambda length: length <= LONGEST, ladder(LADDER_THROUGH, FIRST_RUNG))
    rungs = sorted({length for length in candidates if layout.usable(length)})
    enough = KEPT_AUTHORS * layout.scored(1).sum()
    top = max((length for length in rungs if layout.scored(length).sum() >= enough), default=1)
    return [length for length in rungs if min(top // 2, SHORTEST) <= length <= top][-RUNGS:]


def shortest_exact_length(layout: Layout, lengths: Sequence[int], overlap: float) -> int:
    """The default rung below which fragments are sampled, since time grows with their square."""
    most = max(MOST_FRAGMENTS, 2 * fragment_count(layout, lengths[-1], overlap))
    return min(length for length in lengths if fragment_count(layout, length, overlap) <= most)


def choose_lengths(layout: Layout, asked: Sequence[int] | None, overlap: float) -> list[int]:
    """The lengths to run, ascending: those asked for at which an author can be scored."""
    if not layout.usable(1):
        problem = f"no author has two works. {NEED}"
        if layout.scored(1).any():
            problem = "fewer than two authors remain."
        raise StylodistError(
            f"after empty texts are left out and works that share text are joined, {problem}"
        )
    if not asked:
        return default_lengths(layout, overlap)
    lengths = [length for length in asked if layout.usable(length)]
    if not lengths:
        longest = next(size for size in np.unique(layout.sizes)[::-1] if layout.usable(size))
        raise StylodistError(
            f"lengths: the texts are too short for fragments of {min(asked):,} words."
            f" The longest that this corpus supports is {longest:,}. {NEED}"
        )
    return lengths


def length_findings(
    layout: Layout,
    ids: Sequence[str],
    asked: Sequence[int],
    lengths: Sequence[int],
    hold_out: str | None,
) -> Iterator[Finding]:
    """Notes on the lengths, authors and texts that had to be left out."""
    if dropped := [f"{length:,}" for length in asked if length not in lengths]:
        yield Finding(
            "length-dropped",
            f"Not run at {listing(dropped)} words: too few works are that long to score an author.",
        )
    differing = f" that differ in {hold_out}" if hold_out else ""
    scored = np.ones(len(layout.names), bool)
    for length in lengths:
        lost = np.flatnonzero(scored & ~layout.scored(length)).tolist()
        if lost:
            where = "at any length" if length == lengths[0] else f"from {length:,} words up"
            yield Finding(
                "unscored-author",
                f"Not scored {where}, for want of two separate works of {length:,} words"
                f"{differing}: {listing((layout.names[author] for author in lost), 20)}."
                " Any fragments of theirs remain candidates.",
            )
        scored = layout.scored(length)
    always = (layout.sizes > 0) & (layout.sizes < lengths[0])
    sometimes = (layout.sizes >= lengths[0]) & (layout.sizes < lengths[-1])
    for texts, why in (
        (always, f"Left out, being shorter than {lengths[0]:,} words"),
        (sometimes, "Left out at lengths above their own, which texts.csv gives"),
    ):
        if texts.any():
            names = listing((ids[text] for text in np.flatnonzero(texts).tolist()), 10)
            yield Finding("short-text", f"{why}: {names}.")
