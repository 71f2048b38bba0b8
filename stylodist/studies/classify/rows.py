"""The rows that pass the filters, their classes and their folds."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from stylodist.audit.findings import Finding
from stylodist.errors import StylodistError, listing
from stylodist.learn.dataset import UNKNOWN
from stylodist.learn.splits import Split, assign_folds, strata_of
from stylodist.studies.classify.settings import TENTHS, ClassifySettings
from stylodist.studies.classify.target import REST, Target
from stylodist.studies.folds import Holding, usual_repeats

NAMED = 20  # Texts or classes, in a finding.


@dataclass(frozen=True)
class Subset:
    """The known rows that take part, for one least number of lines."""

    min_lines: int
    rows: np.ndarray  # In the order of their content.
    classes: tuple[str, ...]  # Empty for a regression.
    target: np.ndarray  # Of all rows, known and then outside, as a `Dataset` has it.
    cases: np.ndarray  # Of the known rows: see `Holding`.
    deals: list[list[Split]]
    has_sought: bool  # Whether class 1 is being told from the rest.
    outside: np.ndarray  # The outside rows that pass the filters.

    @property
    def splits(self) -> list[Split]:
        return [split for deal in self.deals for split in deal]


def subset_of(
    settings: ClassifySettings,
    target: Target,
    table: pd.DataFrame,
    holding: Holding,
    min_lines: int,
) -> tuple[Subset, list[Finding]]:
    """The subset, and findings on what it leaves out.

    `table` has each row's text, author, group, lines, words, actual and outside.
    """
    findings = []
    passes = (table["lines"] >= min_lines) & (table["words"] >= settings.min_words)
    used = passes & ~table["outside"]
    if len(unlabelled := table["text"][used & table["actual"].isna()].unique()):
        wanted = "number" if target.is_regression else "value"
        message = f"Left out, having no {wanted} for {target.column}: {listing(unlabelled, NAMED)}."
        findings.append(Finding("no-value", message))
    used &= table["actual"].notna()
    works = table[used].groupby("author")["group"].nunique()
    if len(few := works.index[works < settings.min_works]):
        message = f"Left out, having fewer than {settings.min_works} separate works:"
        findings.append(Finding("few-works", f"{message} {listing(few, NAMED)}."))
        used &= ~table["author"].isin(few)

    classes: list[str] = []
    if target.is_regression:
        labels = table["actual"].to_numpy()
        folds = len(np.unique(holding.values[np.flatnonzero(used)]))
    else:
        # A class needs one part to learn from and another to be tested on.
        parts = pd.Series(holding.values[np.flatnonzero(used)])
        parts = parts.groupby(table["actual"][used].to_numpy()).nunique()
        if len(few := parts.index[parts < 2]):
            message = f"Left out, having fewer than 2 {holding.parts_name}:"
            findings.append(Finding("few-works", f"{message} {listing(few, NAMED)}."))
        parts = parts.drop(few)
        classes = [REST, target.sought] if target.sought else list(parts.index)
        labels = pd.Index(classes).get_indexer(table["actual"].fillna(""))
        used &= (labels != UNKNOWN) & ~table["actual"].isin(few)
        # Of two classes, every fold must test both to have an AUC.
        folds = 0 if len(parts) < 2 else parts.min() if len(parts) == 2 else parts.max()

    rows = holding.order[used.to_numpy()[holding.order]]
    deals = _deals(settings, holding, labels, rows, folds, table) if folds > 1 else []
    if not deals:
        raise StylodistError(_too_little(target, holding, len(rows), len(holding.order), findings))
    untested = np.setdiff1d(rows, np.concatenate([split.test for split in deals[0]]))
    if len(untested) and settings.split == "folds":
        names = listing(table["text"][untested].unique(), NAMED)
        message = f"Not tested, since holding them out leaves too little to learn from: {names}."
        findings.append(Finding("untested", message))
    outside = np.flatnonzero(passes & table["outside"])
    subset = Subset(
        min_lines, rows, tuple(classes), labels, holding.cases, deals, bool(target.sought), outside
    )
    return subset, findings


def without_validation(subset: Subset, seed: int) -> list[Split]:
    """The 80/10/10 splits of a model that needs no validation, without the middle tenth."""
    splits = []
    for split in subset.splits:
        training = split.training
        strata = strata_of(subset.target[training])
        ninths = assign_folds(strata, subset.cases[training], TENTHS - 1, seed)
        kept = training[ninths != TENTHS - 2]  # The last is empty if there are fewer works.
        splits.append(Split(kept, split.test))
    return splits


def _deals(
    settings: ClassifySettings,
    holding: Holding,
    labels: np.ndarray,
    rows: np.ndarray,
    most_folds: int,
    table: pd.DataFrame,
) -> list[list[Split]]:
    if settings.split != "folds":
        deals = holding.deals(labels, rows, TENTHS, settings.seed, settings.repeats or 1)
        return [deal[: settings.folds] for deal in deals]
    words = table.iloc[rows].drop_duplicates("text")["words"].sum()
    repeats = settings.repeats or usual_repeats(len(np.unique(holding.values[rows])), words)
    return holding.deals(labels, rows, min(settings.folds, most_folds), settings.seed, repeats)


def _too_little(
    target: Target, holding: Holding, left: int, count: int, findings: list[Finding]
) -> str:
    who = "a regression" if target.is_regression else "each of two classes"
    sentences = [
        f"too little is left to classify: {who} needs two {holding.parts_name} that pass the"
        f" filters (min_lines, min_words, min_works, length). {left:,} of {count:,} texts or"
        " fragments do.",
        *(finding.message for finding in findings),
    ]
    if holding.column == "author" and target.column != "author":
        sentences.append(
            f"With one author in a class, {target.column} cannot be told from that author's own"
            " style. To go on regardless, give --hold-out work."
        )
    return " ".join(sentences)
