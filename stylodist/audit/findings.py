"""Findings: what a reader of the results must know about the corpus."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from stylodist.audit.shared import Link
from stylodist.corpus.text import Text
from stylodist.errors import listing


class Finding(NamedTuple):
    kind: str
    message: str


def skipped_files(skipped: Mapping[str, str]) -> Iterator[Finding]:
    by_reason: dict[str, list[str]] = {}
    for name, reason in skipped.items():
        by_reason.setdefault(reason, []).append(name)
    for reason, names in by_reason.items():
        yield Finding("skipped", f"{len(names):,} not read ({reason}): {listing(names, 20)}.")


def empty_texts(texts: Sequence[Text], sizes: np.ndarray) -> Iterator[Finding]:
    if names := [texts[t].id for t in np.flatnonzero(sizes == 0).tolist()]:
        yield Finding("empty", f"Left out, having no words: {listing(names, 20)}.")


def shared_text(
    texts: Sequence[Text], links: Sequence[Link], groups: np.ndarray
) -> Iterator[Finding]:
    by_group: dict[int, list[Link]] = {}
    for link in links:
        by_group.setdefault(groups[link.shorter], []).append(link)
    for joined in by_group.values():
        shares = (f"{s:.0%} of {texts[a].id} is in {texts[b].id}" for a, b, s in joined)
        message = (
            f"{listing(shares)}. A copy would match its original, so these works are held out"
            " together, as one group. Remove the copy if it should not count twice."
        )
        if len({texts[t].author for link in joined for t in link[:2]}) > 1:
            message += " They are filed under different authors, so one label may be wrong."
        yield Finding("shared-text", message)
