"""What `classify` and `contrast` hold out together, in an order that owes nothing to names."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd

from stylodist.audit.shared import groups_of
from stylodist.corpus.text import Text
from stylodist.counting.fragments import Fragments
from stylodist.counting.streams import Stream
from stylodist.engine.graph import task
from stylodist.engine.preparing import Prepared
from stylodist.learn.splits import Split, by_value, crossed
from stylodist.studies.holding import NO_VALUE, column_codes, column_named

# Authors are held out if a class varies within them by at most this share of its whole variance.
# A class that is constant within authors has 0, and one that has nothing to do with them about 1.
MOST_VARIANCE_WITHIN_AUTHORS = 0.5
FEW_VALUES = 6  # A column with fewer, such as genre, names conditions and not a sample of cases.
MOST_REPEATS = 5
TESTED_WORKS = 300  # The folds are dealt again until about so many works have been tested,
TESTED_WORDS = 2_000_000  # or so many words, which keeps the repeats to a few seconds.


@dataclass(frozen=True)
class Holding:
    """For each row, what it is held out with. All are numbered in the order of the content."""

    column: str  # Whose values are held out. Empty if only works are.
    by_author: bool  # Whether authors are held out, by that column or as well.
    order: np.ndarray  # The rows, sorted by their words.
    values: np.ndarray  # Its value in that column; or, without one, its group.
    groups: np.ndarray  # With all of their authors' texts, if those are held out as well.
    cases: np.ndarray  # What counts as one independent case: a group, or all with one value.

    @property
    def parts_name(self) -> str:
        """What is dealt into the folds, for a message."""
        if self.column == "author":
            return "authors"
        return f"values of {self.column}" if self.column else "separate works"

    def deals(
        self, target: np.ndarray, rows: np.ndarray, folds: int, seed: int, repeats: int = 1
    ) -> list[list[Split]]:
        """Up to `repeats` different deals of these rows into folds."""
        rows = self.order[np.isin(self.order, rows)]
        target = target[rows]
        values = self.values[rows]
        groups = self.groups[rows]
        if self.by_author and self.column != "author":
            # An author may have every value, so the values and the authors are dealt apart.
            of_values = by_value(target, values, values, folds, seed)
            of_authors = by_value(target, groups, groups, folds, seed, repeats)
            deals = [crossed(*pair, target) for pair in product(of_values, of_authors)]
            deals = [deal for deal in deals if deal]
        else:
            deals = by_value(target, values, groups, folds, seed, repeats)
        return [[Split(rows[split.training], rows[split.test]) for split in deal] for deal in deals]


def holding_of(
    prepared: Prepared, fragments: Fragments, hold_out: str | None, by_author: bool
) -> Holding:
    """Works, with the texts that share text; the values of a column; and perhaps authors.

    Naming the column `work` or `text` asks for works alone.
    """
    texts = prepared.corpus.texts
    streams = prepared.tokenised.streams
    hashes = np.concatenate(prepared.session.gather(*(task(_word_hashes, s) for s in streams)))
    order = np.lexsort((fragments.starts, hashes[fragments.texts]))
    column = column_named(texts, hold_out) if hold_out else ""
    if column in ("work", "text"):
        column = ""
        by_author = False
    elif by_author and not column:
        column = "author"
    groups = prepared.groups
    if by_author and column != "author":
        groups = _joined(groups, _values(texts, "author", groups))
    values = _values(texts, column, groups) if column else groups
    cases = _joined(groups, values) if column else groups
    if cases.max() + 1 < FEW_VALUES:
        cases = values if column == "author" else groups

    def by_content(of_texts: np.ndarray) -> np.ndarray:
        numbers = np.empty(len(order), np.int64)
        numbers[order] = pd.factorize(of_texts[fragments.texts][order])[0]
        return numbers

    by_author = by_author or column == "author"
    return Holding(column, by_author, order, *map(by_content, (values, groups, cases)))


def column_values(texts: Sequence[Text], column: str) -> pd.Series:
    """Each text's value, missing where its cell is empty.

    Cells that differ only in case or spacing are one value, under its commonest spelling.
    """
    cells = pd.DataFrame({"code": column_codes(texts, column, "--column")})
    cells["spelling"] = pd.Series([text.fields.get(column, "") for text in texts], dtype="str")
    uses = cells[cells["code"] != NO_VALUE].groupby(["code", "spelling"]).size()
    commonest = uses.sort_values(ascending=False, kind="stable").reset_index()
    return cells["code"].map(commonest.drop_duplicates("code").set_index("code")["spelling"])


def follows_authors(texts: Sequence[Text], groups: np.ndarray, target: pd.Series) -> bool:
    """Whether an author's works have much the same class or number, so that a model which only
    recognised the author would seem to know it. `target` is missing for texts that take no part.
    """
    works = pd.DataFrame({"author": [text.author for text in texts], "group": groups})
    works = works.assign(target=target).dropna().drop_duplicates().query("author != ''")
    authors = works["author"].nunique()
    if not 1 < authors < len(works):
        return False
    within = _sum_of_squares(works) / (len(works) - authors)
    total = _sum_of_squares(works.assign(author="")) / (len(works) - 1)
    return bool(within <= MOST_VARIANCE_WITHIN_AUTHORS * total)


def unseen_rows(column: str, by_author: bool) -> str:
    """What a held-out figure was measured on, as a report says it."""
    unseen = ["author"] if by_author else []
    if column not in ("", "author"):
        unseen.append(column)
    if not unseen:
        return "works that it had not seen"
    return f"texts whose {' and '.join(unseen)} it had not seen"


def usual_repeats(works: int, words: int) -> int:
    """How often to deal the folds. Among few works, one deal may be lucky."""
    return max(1, min(MOST_REPEATS, TESTED_WORKS // works, TESTED_WORDS // max(words, 1)))


def _sum_of_squares(works: pd.DataFrame) -> float:
    """Around each author's mean: of the numbers, or of the classes' indicators."""
    by_author = works.groupby("author")["target"]
    if works["target"].dtype.kind == "f":
        return float(((works["target"] - by_author.transform("mean")) ** 2).sum())
    alike = works.groupby(["author", "target"])["target"].transform("size")
    return float((1 - alike / by_author.transform("size")).sum())


def _values(texts: Sequence[Text], column: str, groups: np.ndarray) -> np.ndarray:
    """The number of each text's value. An empty cell is shared only within its group."""
    codes = column_codes(texts, column)
    return np.where(codes == NO_VALUE, codes.max() + 1 + groups, codes)


def _joined(groups: np.ndarray, values: np.ndarray) -> np.ndarray:
    """For each text, the number of its set, where texts with a group or a value in common join."""
    links = []
    for numbers in groups, values:
        _, firsts, places = np.unique(numbers, return_index=True, return_inverse=True)
        links += list(enumerate(firsts[places].tolist()))
    return groups_of(len(groups), links)


def _word_hashes(stream: Stream) -> np.ndarray:
    """For each text, a number that depends on its words alone."""
    by_token = pd.util.hash_array(stream.tokens.to_numpy(zero_copy_only=False), categorize=False)
    running = np.zeros(len(stream.ids) + 1, np.uint64)
    np.cumsum(by_token[stream.ids], out=running[1:])
    return np.diff(running[stream.offsets])
