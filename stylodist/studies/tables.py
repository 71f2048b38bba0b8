"""The tables that most jobs give: their texts, word list and findings."""

from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd

from stylodist.audit.findings import Finding, by_effect
from stylodist.counting.notation import Family
from stylodist.counting.vocabulary import FeatureSpace, Ranking
from stylodist.engine.preparing import Prepared
from stylodist.studies.counting_settings import FamilySettings


def texts_table(prepared: Prepared) -> pd.DataFrame:
    """A row for each text, with its labels, its size and the user's own columns."""
    texts = prepared.corpus.texts
    table = pd.DataFrame(
        {
            "text": [text.id for text in texts],
            "author": [text.author for text in texts],
            "work": [text.work for text in texts],
            "group": prepared.groups.astype(np.int64),
            "words": prepared.sizes,
            "encoding": prepared.tokenised.encodings,
        }
    )
    metadata = pd.DataFrame([text.metadata for text in texts], dtype="str").fillna("")
    # A heading of the user's must not take the place of ours, or start a formula.
    ours = {*table, "preview"}
    return table.join(
        metadata.rename(columns=lambda c: f"metadata {c}" if c in ours or not c[0].isalnum() else c)
    )


def wordlist_table(space: FeatureSpace, size: int) -> pd.DataFrame:
    """The top features, each with its count and the number of texts that hold it."""
    words = space.tokens[:size].to_pandas()
    return pd.DataFrame({"word": words, "count": space.totals[:size], "texts": space.texts[:size]})


def findings_table(findings: Iterable[Finding]) -> pd.DataFrame:
    """A row for each finding, with those that can do most to the results first."""
    rows = [(each.kind, each.message, each.effect) for each in by_effect(findings)]
    return pd.DataFrame(rows, columns=["kind", "message", "effect"], dtype="str")


def details_table(findings: Iterable[Finding]) -> pd.DataFrame:
    """The findings' full lists, of which their messages name only a few."""
    rows = [(each.kind, *detail) for each in by_effect(findings) for detail in each.details]
    return pd.DataFrame(rows, columns=["kind", "subject", "detail"], dtype="str")


def vocabulary_findings(
    settings: FamilySettings, families: tuple[Family, ...], ranking: Ranking, mfw: int | None
) -> Iterator[Finding]:
    """Whether the MFW was clipped, and whether the stop list did nothing."""
    size = len(ranking.space.tokens)
    if mfw and mfw > size:
        what = "distinct words" if families == (Family(),) else "distinct features"
        message = f"There are only {size:,} {what} to use, so a larger MFW was clipped to that."
        yield Finding("mfw-clipped", message)
    if settings.stop_words and not ranking.stopped:
        message = f"The stop list {settings.stop_words.name} removed nothing."
        yield Finding("stop-list", f"{message} None of its words is among the features.")
