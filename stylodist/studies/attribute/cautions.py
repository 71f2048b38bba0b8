"""What in the candidates' works limits the verdicts."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from stylodist.audit.findings import Finding
from stylodist.errors import listing
from stylodist.report.numbers import percent
from stylodist.studies.attribute.fragments import works_at
from stylodist.studies.attribute.parties import Parties

FEW_WORKS = 12  # Even without an error, fewer cannot bound the error rate below a fifth.
ONE_WORK = 0.85  # Of an author's words.


def cautions(parties: Parties, tables: Mapping[str, pd.DataFrame]) -> Iterator[Finding]:
    verdicts = tables["verdicts"]
    for note, rows in verdicts[verdicts.verdict == "not-judged"].groupby("note"):
        yield Finding("no-verdict", f"No verdict on {listing(rows.text)}: {note}")
    if verdicts.length.isna().all():
        return
    if tables["simulation"].empty and (verdicts.verdict == "undecided").any():
        if (verdicts.probability.isna() & (verdicts.verdict == "undecided")).any():
            message = "The corpus is too small to know how far to trust a name."
            yield Finding("too-small", f"{message} Add more works.", stated_effect="grave")
    elif len(tables["simulation"]) and (works := tables["simulation"].works.min()) < FEW_WORKS:
        yield Finding(
            "too-small",
            f"The corpus is too small to know the error rate well: only {works} works could be"
            " held out. Read the interval, not the estimate.",
        )
    yield from _thin_candidates(parties, int(verdicts.length.max()))
    yield from _better_measure(tables["validation"])


def _thin_candidates(parties: Parties, length: int) -> Iterator[Finding]:
    layout = parties.layout
    names = np.array(layout.names[: parties.candidates])
    works = works_at(layout, length)[: parties.candidates]
    if (works == 0).any():
        yield Finding(
            "not-a-candidate",
            f"Not candidates for texts that were judged at {length:,} words, having no work of"
            f" a quarter of that length: {listing(names[works == 0], 20)}.",
            stated_effect="grave",
        )
    by_work = pd.Series(layout.sizes).groupby([layout.authors, layout.groups]).sum()
    by_author = by_work.groupby(level=0)
    is_lopsided = (by_author.max() >= ONE_WORK * by_author.sum()).to_numpy()[: parties.candidates]
    thin = names[(is_lopsided | (works == 1)) & (works > 0)]
    if len(thin):
        yield Finding(
            "one-work",
            f"All or nearly all one work: the text of {listing(thin, 20)}. That work's subject may"
            " pass for their style, so another text of theirs may be missed more often than the"
            " error rates say.",
        )


def _better_measure(validation: pd.DataFrame) -> Iterator[Finding]:
    """A measure whose interval lies wholly above that of the method that decided."""
    if validation.empty:
        return
    chosen = validation[validation.chosen].set_index("case")
    better = validation[validation.low > validation.case.map(chosen.high)]
    if len(better):
        best = better.loc[better.tpr.idxmax()]
        mfw = "" if pd.isna(best.mfw) else f" --mfw {best.mfw:.0f}"
        yield Finding(
            "better-method",
            f"On the known works, {best.method} named {percent(best.tpr)} of fragments rightly, and"
            f" the method that decided {percent(chosen.tpr[best.case])}. To let it decide, add"
            f" --method {best.method}{mfw}.",
        )
