"""Typography that follows the author, and so would be taken for style."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from stylodist.audit.findings import Detail, Finding
from stylodist.corpus.text import Text
from stylodist.counting.marks import STYLES
from stylodist.errors import listing

CHANCE = 0.01  # At most this p by χ².
GAP = 0.1  # At least this gap between two authors' shares.
ELISIONS = 4  # Ancient Greek elides constantly; so few such endings are numerals or abbreviations.
_MARKS = "This shows only with --punctuation, printed features or ready tokens. Then"
_EFFECTS = {
    "ё": "By default ё is counted as е, but it shows that the authors come from different"
    " editions. Check those for differences in spelling.",
    "elision": "One word can then count as two or three, and the edition passes for style."
    " Spell elision in one way.",
    "no-break spaces": "They are counted as plain spaces, but show that the authors come from"
    " different editions. Check those for differences in spelling.",
    "editors' brackets": "The brackets are ignored by default, but what editors supplied in them"
    " is counted as the author's. Remove long additions.",
}


def edition_marks(texts: Sequence[Text], marks: np.ndarray) -> Iterator[Finding]:
    """The marks whose style goes with the author. Each text votes for the one it uses most."""
    authors = np.array([text.author for text in texts], object)
    start = 0
    for what, styles in STYLES.items():
        scores = marks[:, start : start + len(styles)] * [style.weight for style in styles]
        start += len(styles)
        voting = (scores.max(axis=1) > (ELISIONS if what == "elision" else 0)) & (authors != "")
        names, who = np.unique(authors[voting].astype(str), return_inverse=True)
        votes = np.zeros((len(names), len(styles)), np.int64)
        np.add.at(votes, (who, scores[voting].argmax(axis=1)), 1)
        table = pd.DataFrame(votes, names, [style.name for style in styles]).loc[
            :, votes.any(axis=0)
        ]
        if table.shape[1] > 1 and (what == "elision" or _follows_author(table.to_numpy())):
            effect = _EFFECTS.get(
                what, f"{_MARKS} the edition passes for style: use one kind throughout."
            )
            usual = scores.argmax(axis=1)
            yield Finding(
                "typography",
                f"The texts differ in {what}. {_users(table)} {effect}",
                [
                    Detail(texts[t].id, f"{what}: {styles[usual[t]].name}")
                    for t in voting.nonzero()[0]
                ],
                "moderate" if what == "elision" else "",
            )


def _follows_author(votes: np.ndarray) -> bool:
    votes = votes[votes.sum(axis=1) > 1]
    votes = votes[:, votes.any(axis=0)]
    if min(votes.shape) < 2:
        return False
    if (np.count_nonzero(votes, axis=1) == 1).all():  # All that a small corpus can show.
        return True
    # One author may hold most of the texts, which hides them in a test of all authors at once.
    largest = votes[votes.sum(axis=1).argmax()]
    against_the_rest = np.array([largest, votes.sum(axis=0) - largest])
    return _associated(votes) or _associated(against_the_rest)


def _associated(votes: np.ndarray) -> bool:
    sizes = votes.sum(axis=1, keepdims=True)
    overall = votes.sum(axis=0) / votes.sum()
    chi = ((votes - sizes * overall) ** 2 / (sizes * overall)).sum()
    chance = chdtrc((len(votes) - 1) * (len(overall) - 1), chi)
    return bool(chance < CHANCE and np.ptp(votes / sizes, axis=0).max() >= GAP)


def _users(table: pd.DataFrame) -> str:
    """For each style, the authors who use it more than others do."""
    totals = table.sum(axis=1)
    parts = []
    for style, votes in table.items():
        shares = (votes / totals).sort_values(ascending=False, kind="stable")
        keen = shares.index[(shares >= votes.sum() / totals.sum()) & (shares > 0)]
        users = listing((f"{name} ({votes[name]} of {totals[name]} texts)" for name in keen), 4)
        parts.append(f"{str(style)[0].upper()}{str(style)[1:]}: {users}.")
    return " ".join(parts)
