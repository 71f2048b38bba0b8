"""Texts of the second input that share text with works of the first."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import pandas as pd

from stylodist.audit.findings import Finding
from stylodist.errors import listing
from stylodist.studies.matrices.sources import Source


class Copies(NamedTuple):
    pairs: pd.DataFrame  # text, shares_text_with
    by_column: dict[int, list[int]]  # The groups of rows that a column shares text with.

    def findings(self) -> Iterator[Finding]:
        if len(self.pairs):
            names = (f"{text} with {work}" for text, work in self.pairs.itertuples(index=False))
            yield Finding(
                "questioned-copy",
                f"The two inputs share text: {listing(names)}. A copy is near its original whoever"
                " wrote it, so these works are left out of each such text's nearest. Their"
                " distances are still in the matrix.",
            )


def find_copies(sources: Sequence[Source]) -> Copies:
    """The copies between two corpora. A table of frequencies has no text to compare."""
    known = sources[0].prepared
    other = sources[-1].prepared
    groups_of: dict[str, list[int]] = {}
    pairs = []
    if known and other and other is not known:
        members = pd.Series([text.id for text in known.corpus.texts]).groupby(known.groups)
        for text, groups in zip(other.corpus.texts, other.copies, strict=True):
            if groups:
                groups_of[text.id] = sorted(groups)
                pairs += [
                    (text.id, name) for group in sorted(groups) for name in members.get_group(group)
                ]
    columns = enumerate(sources[-1].rows.text)
    return Copies(
        pairs=pd.DataFrame(pairs, columns=["text", "shares_text_with"], dtype="str"),
        by_column={column: groups_of[text] for column, text in columns if text in groups_of},
    )
