"""What the report of `segment` says of one text: its headline, and how far that can be trusted."""

from typing import Any

import pandas as pd

from stylodist.errors import counted
from stylodist.report.numbers import percent

NUMBERS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
NOBODY = "none of the candidates"
RELIABLE = 0.7  # Below this share of words right, the headline gives no names.
DOUBTFUL = 0.7  # A stretch with a lower probability is called doubtful.
WEAK_FIT = 0.7  # Few works of the known kind fit their author less well.


def hand_names(segments: pd.DataFrame, summary: Any) -> dict[str, str]:
    """Each of the text's hands, as a reader should see it."""
    if summary.basis == "candidates":
        return {hand: hand or "Nobody" for hand in segments["hand"]}
    return {hand: f"Style {hand}" for hand in segments["hand"]}


def headline(segments: pd.DataFrame, summary: Any) -> str:
    """One sentence: how many hands, their shares, and how many changes."""
    shares = segments.groupby("hand")["words"].sum().sort_values(ascending=False) / summary.words
    changes = _spelt(len(segments) - 1, "change")
    if summary.basis != "candidates":
        if summary.note:
            return f"No names can be given: {summary.note}."
        if len(shares) == 1:
            return "No change of style stands out from what one author's book shows."
        parts = ", ".join(f"{hand} {_share(share)}" for hand, share in sorted(shares.items()))
        return f"{_spelt(len(shares), 'style').capitalize()}: {parts}; {changes}."
    if summary.expected_accuracy < RELIABLE and shares.index.tolist() != [""]:
        return (
            "No reliable answer: in made-up collaborations of these candidates, only about"
            f" {summary.expected_accuracy:.0%} of the words would go to the right hand."
        )
    if len(shares) == 1:
        if not shares.index[0]:
            return "No part fits a candidate well enough to be named, which rules none of them out."
        doubt = ", but doubtfully" if segments["probability"].iloc[0] < DOUBTFUL else ""
        return f"One hand: {shares.index[0]} throughout{doubt}."
    named = shares.drop("", errors="ignore")
    surest = segments.groupby("hand")["probability"].max()
    parts = ", ".join(
        f"{'perhaps ' if surest[hand] < DOUBTFUL else ''}{hand}"
        f" {'about ' if hand == named.index[0] else ''}{_share(share)}"
        for hand, share in named.items()
    )
    unnamed = f"; {_share(shares[''])} fits {NOBODY}" if "" in shares else ""
    hands = _spelt(len(named), "named hand" if unnamed else "hand")
    return f"{hands.capitalize()}: {parts}{unnamed}; {changes}."


def lead(summary: Any) -> list[str]:
    """The paragraphs under the headline. A terminal shows the first."""
    return _with_candidates(summary) if summary.basis == "candidates" else _without(summary)


def _with_candidates(summary: Any) -> list[str]:
    first = (
        f"In a collaboration like this, about {min(summary.expected_accuracy, 0.99):.0%} of the"
        " words would go to the right hand."
    )
    if summary.optimistic:
        first += " That is optimistic, since a candidate has only one known work."
    if pd.isna(summary.shortest_stretch):
        first += " Even a long stretch by a second candidate would usually be missed."
    else:
        first += f" A stretch of under {summary.shortest_stretch:,} words may well be missed."
    if summary.fit < WEAK_FIT:
        first += (
            " The text fits the candidates less well than their own works do. It may be of another"
            " genre or period, or much of it may be someone else's."
        )
    seams = (
        f"Of passages of about {summary.control_words:,} words by one candidate, an estimated"
        f" {percent(summary.false_seam_rate)} get a false seam ({percent(summary.false_seam_low)}"
        f" to {percent(summary.false_seam_high)}, from {counted(summary.works, 'held-out work')})."
    )
    if pd.isna(summary.outsiders_unnamed):
        outsiders = (
            "With so few candidates, a stretch by anyone else will usually be given to one of"
            " them. The probabilities assume that there is no such stretch."
        )
    else:
        outsiders = (
            f"Of the words by an author who is not a candidate, {summary.outsiders_unnamed:.0%}"
            " are left without a name, and the rest are given to a candidate."
        )
    return [first, f"{seams} {outsiders}"]


def _without(summary: Any) -> list[str]:
    strength = f"The strongest change has strength {summary.strength:.2f}, and a seam needs 1."
    if summary.basis == "reference":
        basis = (
            f"That is set by {counted(summary.works, 'reference work')}:"
            f" {summary.controls_as_strong:.0%} of their passages have a change as large."
        )
    else:
        basis = (
            "That is set only by the text's own lesser changes, so it cannot show what is usual"
            " for the genre."
        )
        if not summary.note:
            basis += " Give books by one author each with --reference to learn that."
    limit = "A change of style may be a new narrator, genre or edition, and not a new author."
    instead = "The text was searched for changes of style by itself instead. "
    return [f"{instead if summary.note else ''}{strength} {basis} {limit}"]


def _spelt(count: int, noun: str) -> str:
    if count >= len(NUMBERS):
        return counted(count, noun)
    return f"{NUMBERS[count]} {noun}{'' if count == 1 else 's'}"


def _share(share: float) -> str:
    return "under 1%" if share < 0.01 else f"{min(share, 0.99):.0%}"
