"""Findings: what a reader of the results must know about the corpus."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from stylodist.audit.shared import Link
from stylodist.corpus.text import Text
from stylodist.errors import listing

EFFECTS = ("grave", "moderate", "corrected", "slight")  # On results, the largest first.
_KINDS = {  # Within an effect, in this order. Any other kind is moderate, and comes first there.
    "grave": (
        "no-verdict",
        "editions",
        "unreadable",
        "unspaced-script",
        "similar-authors",
        "questioned-copy",
        "optimistic",
        "foreign",
    ),
    "moderate": ("metadata", "volumes", "author-in-text", "one-work", "empty"),
    "corrected": ("spelling", "boilerplate", "shared-text", "broken-words"),
    "slight": ("skipped", "mixed-scripts", "variant-spelling", "typography", "mfw-clipped"),
}
_EFFECT_OF_KIND = {kind: effect for effect, kinds in _KINDS.items() for kind in kinds}
_PLACE_OF_KIND = {kind: place for place, kind in enumerate(_EFFECT_OF_KIND)}
NAMED = 5  # Texts in a message. The details have all.


class Detail(NamedTuple):
    """One row of a finding's full list."""

    subject: str  # Usually a text.
    detail: str


class Finding(NamedTuple):
    """Its message begins with what was found, since a terminal shows only the beginning."""

    kind: str
    message: str
    details: Sequence[Detail] = ()
    stated_effect: str = ""  # Where it is not the one that is usual for the kind.

    @property
    def effect(self) -> str:
        return self.stated_effect or _EFFECT_OF_KIND.get(self.kind, "moderate")


def by_effect(findings: Iterable[Finding]) -> list[Finding]:
    """The findings, with those that can do most to the results first."""
    return sorted(
        findings, key=lambda each: (EFFECTS.index(each.effect), _PLACE_OF_KIND.get(each.kind, -1))
    )


def skipped_files(skipped: Mapping[str, str]) -> Iterator[Finding]:
    by_reason: dict[str, list[str]] = {}
    for name, reason in skipped.items():
        by_reason.setdefault(reason, []).append(name)
    for reason, names in by_reason.items():
        yield Finding("skipped", f"{len(names):,} not read ({reason}): {listing(names, NAMED)}.")


def empty_texts(texts: Sequence[Text], sizes: np.ndarray) -> Iterator[Finding]:
    if names := [texts[number].id for number in np.flatnonzero(sizes == 0).tolist()]:
        yield Finding(
            "empty",
            f"Left out, having no words: {listing(names, NAMED)}.",
            [Detail(name, "no words") for name in names],
        )


def shared_text(texts: Sequence[Text], links: Sequence[Link]) -> Iterator[Finding]:
    """One finding for the copies within authors, and a grave one for those between them."""
    by_authors: dict[bool, list[Link]] = {True: [], False: []}
    for link in sorted(links, key=lambda link: -link.share):
        by_authors[texts[link.shorter].author != texts[link.longer].author].append(link)
    for authors_differ, own in by_authors.items():
        if not own:
            continue
        details = [Detail(texts[a].id, f"{share:.0%} is in {texts[b].id}") for a, b, share in own]
        shares = (f"{share:.0%} of {texts[a].id} is in {texts[b].id}" for a, b, share in own)
        message = (
            f"{listing(shares, NAMED)}. A copy would match its original, so such works are held"
            " out together, as one group. Remove a copy if it should not count twice."
        )
        if authors_differ:
            message += " They are filed under different authors, so one label may be wrong."
        yield Finding("shared-text", message, details, "moderate" if authors_differ else "")
