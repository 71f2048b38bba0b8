"""A corpus as its authors, groups and sizes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from stylodist.audit.findings import Finding
from stylodist.corpus.opening import LAYOUT
from stylodist.corpus.text import Text
from stylodist.counting.fragments import Fragments, cut
from stylodist.errors import StylodistError, listing
from stylodist.learn.splits import groups_per_label


@dataclass(frozen=True)
class Layout:
    """Who wrote each text, its group and its size."""

    names: Sequence[str]  # Of the authors.
    authors: np.ndarray
    groups: np.ndarray
    sizes: np.ndarray

    @classmethod
    def of(cls, texts: Sequence[Text], groups: np.ndarray, sizes: np.ndarray) -> "Layout":
        place = {name: number for number, name in enumerate(sorted({t.author for t in texts}))}
        return cls(list(place), np.array([place[text.author] for text in texts]), groups, sizes)

    def groups_per_author(self, length: int) -> np.ndarray:
        long = self.sizes >= length
        return groups_per_label(self.authors[long], self.groups[long], len(self.names))

    def scored(self, length: int) -> np.ndarray:
        return self.groups_per_author(length) >= 2

    def usable(self, length: int) -> bool:
        """Whether someone can be scored, and could be mistaken for someone else."""
        groups = self.groups_per_author(length)
        return bool(groups.max() >= 2 and np.count_nonzero(groups) >= 2)


def check_two_authors(texts: Sequence[Text], job: str) -> None:
    if len(authors := {text.author for text in texts}) < 2:
        raise StylodistError(
            f"the corpus has one author, '{''.join(authors)}', and {job} needs two. {LAYOUT}"
        )


def rows_of(
    texts: Sequence[Text], sizes: np.ndarray, length: int | None, overlap: float
) -> tuple[Fragments, list[Finding]]:
    """Fragments, or else whole texts; and a finding if some texts are too short to give one."""
    if sizes.max() < (length or 1):
        raise StylodistError(
            f"no text has {length or 1:,} words: the longest, {texts[int(sizes.argmax())].id},"
            f" has {sizes.max():,}."
        )
    if not length:
        return Fragments.whole(sizes, np.flatnonzero(sizes)), []
    findings = []
    too_short = np.flatnonzero((sizes > 0) & (sizes < length)).tolist()
    if too_short:
        names = listing((texts[number].id for number in too_short), 10)
        message = f"Left out, being shorter than {length:,} words: {names}."
        findings.append(Finding("short-text", message))
    return cut(sizes, length, overlap), findings
