"""With `--hold-out COLUMN`: which texts may not be matched to each other."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from stylodist.audit.findings import Finding
from stylodist.corpus.text import Text
from stylodist.errors import StylodistError, listing
from stylodist.studies.holding import NO_VALUE, column_codes
from stylodist.studies.layout import Layout


def held_out_by(layout: Layout, texts: Sequence[Text], column: str) -> tuple[Layout, list[Finding]]:
    """The layout with one group for each value in the column, and notes on the texts that differ.

    Works that share text must stay apart too. So a group without a value remains a group, and one
    with two values keeps only the texts that have its main one. Joining the two values instead
    would let one reprinted poem make a single genre of verse and prose.
    """
    codes = column_codes(texts, column)
    table = pd.DataFrame({"group": layout.groups, "code": codes, "words": layout.sizes})
    filled = table[(table.code != NO_VALUE) & (table.words > 0)]
    # A value within a single group, such as a title, holds out nothing more than the group does.
    shared = filled[filled.groupby("code").group.transform("nunique") > 1]
    words = shared.groupby(["group", "code"]).words.sum().reset_index()
    main = words.sort_values("words", ascending=False, kind="stable").drop_duplicates("group")

    group_codes = np.full(layout.groups.max() + 1, NO_VALUE)
    group_codes[main.group] = main.code
    own = group_codes[layout.groups]
    conflicting = table.index.isin(shared.index) & (codes != own)
    joined = np.where(own == NO_VALUE, layout.groups, len(group_codes) + own)
    separated = replace(
        layout,
        groups=np.unique(joined, return_inverse=True)[1].astype(layout.groups.dtype),
        sizes=np.where(conflicting, 0, layout.sizes),
    )
    if layout.usable(1) and not separated.usable(1):
        raise StylodistError(
            f"--hold-out: no author has separate works with two different values of '{column}',"
            " so no fragment could be matched to its own author."
        )

    empty = (codes == NO_VALUE) & (own == NO_VALUE) & (layout.sizes > 0)
    findings = []
    if empty.any():
        message = (
            f"No {column} is given for {_names(texts, empty)}. They may be matched to texts of any"
            f" {column}, their own included, which can flatter the figures."
        )
        findings.append(Finding("hold-out", message, stated_effect="grave"))
    if conflicting.any():
        message = (
            f"Left out, being part of a work, or sharing text with one, that mostly has another"
            f" {column}: {_names(texts, conflicting)}. Give them the same {column} to keep them."
        )
        findings.append(Finding("hold-out", message))
    if shared.empty:
        message = (
            f"No two separate works have the same {column}, so holding it out changed nothing."
        )
        findings.append(Finding("hold-out", message))
    return separated, findings


def _names(texts: Sequence[Text], which: np.ndarray) -> str:
    return listing((texts[number].id for number in np.flatnonzero(which).tolist()), 10)
