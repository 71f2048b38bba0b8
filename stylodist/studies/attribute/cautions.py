"""Where the candidates' works are too few to know."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from stylodist.audit.findings import Finding
from stylodist.errors import listing
from stylodist.learn.arrays import sum_rows
from stylodist.learn.verdicts import FEWEST_CANDIDATES
from stylodist.studies.layout import Layout

FEW_WORKS = 12  # Even without an error, fewer cannot bound the error rate below a fifth.
ONE_WORK = 0.85


def cautions(layout: Layout, tables: Mapping[str, pd.DataFrame]) -> Iterator[Finding]:
    names, verdicts = np.array(layout.names), tables["verdicts"].dropna(subset="length")
    works = layout.groups_per_author(length := int(verdicts.length.max()))
    for note, rows in tables["verdicts"].groupby("note"):
        if note:
            yield Finding("no-verdict", f"No verdict on {listing(rows.text)}: {note}")
    if len(unknown := verdicts.text[verdicts.expected_error.isna() & (verdicts.note == "")]):
        yield Finding(
            "too-small",
            f"The corpus is too small to know how far to trust the name for {listing(unknown)}."
            " An error rate needs two candidates who each have two separate works.",
        )
    if "simulation" in tables and (count := tables["simulation"].works.min()) < FEW_WORKS:
        yield Finding(
            "too-small",
            f"The corpus is too small to know the error rate well: only {count} works could be"
            " held out. Read the interval, not the estimate.",
        )
    if len(absent := names[works == 0]):
        yield Finding(
            "not-a-candidate",
            f"Not candidates at {length:,} words, having no text that long: {listing(absent, 20)}.",
        )
    by_work = pd.Series(layout.sizes).groupby([layout.authors, layout.groups]).sum()
    largest = by_work.groupby(level=0).max().to_numpy()
    mostly = (largest >= ONE_WORK * sum_rows(layout.sizes, layout.authors)) | (works == 1)
    if len(thin := names[mostly & (works > 0)]):
        yield Finding(
            "one-work",
            f"All or nearly all one work: the text of {listing(thin, 20)}. That work's subject may"
            " pass for their style, so another text of theirs may be missed more often than the"
            " error rates say.",
        )
    if np.count_nonzero(works) < FEWEST_CANDIDATES or len(unknown):
        yield Finding(
            "outsider",
            "An author from outside the corpus was not ruled out. That takes five or more"
            " candidates, so the nearest one is named.",
        )
