"""Which texts are classified, which are set aside, and their folds."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from stylodist.audit.findings import Finding
from stylodist.corpus.labels import clean
from stylodist.corpus.text import Corpus, Text, read
from stylodist.counting.fragments import Fragments
from stylodist.counting.typography import plain
from stylodist.engine.graph import task
from stylodist.engine.reading import batches_of
from stylodist.engine.session import Session
from stylodist.errors import StylodistError, listing, unknown_name
from stylodist.learn.splits import assign_folds, groups_per_label
from stylodist.studies.classify.settings import ClassifySettings
from stylodist.studies.conditions import matching
from stylodist.studies.corpora import corpus_of, outside_corpus, without
from stylodist.studies.layout import Layout, check_two_authors

OUTSIDE = "test/"  # Before the ids of the outside corpus, which may repeat the corpus's own.
REST = "the rest"
_FILLED = re.compile(r"([^\W\d_]).*")


class Split(NamedTuple):
    training: np.ndarray
    validation: np.ndarray  # Empty, unless the split has such a part.
    test: np.ndarray


@dataclass(frozen=True)
class Subset:
    """The rows that pass the filters, for one least number of lines."""

    min_lines: int
    classes: list[str]
    y: np.ndarray  # Of all rows; −1 for an author who is no class.
    groups: np.ndarray
    rows: np.ndarray
    splits: list[Split]
    outside: Split | None


def open_texts(settings: ClassifySettings) -> tuple[Corpus, np.ndarray]:
    """The corpus with the outside texts after it, and which texts are for the outside test."""
    corpus, others = corpus_of(settings, settings.corpus), []
    if settings.test is not None:
        outside = outside_corpus(settings, settings.test)
        corpus = without(corpus, outside, "in the outside test")
        others = [replace(t, id=OUTSIDE + t.id, work=OUTSIDE + t.work) for t in outside.texts]
    fields = [text.fields for text in corpus.texts]
    aside = np.array(matching("test_where", settings.test_where, fields))
    kept = ~np.array(matching("exclude", settings.exclude, fields))
    texts = [text for text, keep in zip(corpus.texts, kept, strict=True) if keep]
    known = [text for text, test in zip(texts, aside[kept], strict=True) if not test]
    if not known:
        raise StylodistError("exclude and test_where leave no text to train on.")
    check_two_authors(known, "a classification")
    authors = dict.fromkeys(text.author for text in known)
    if settings.target and clean(settings.target) not in authors:
        raise StylodistError(f"target: {unknown_name('author', settings.target, authors)}")
    whole = replace(corpus, texts=(*texts, *others), labelled=True)
    return whole, np.r_[aside[kept], np.ones(len(others), bool)]


def line_counts(session: Session, texts: Sequence[Text]) -> np.ndarray:
    """Each text's lines that have a letter, and its characters."""
    batches = batches_of(session.runner.readable(texts))
    return np.concatenate(session.gather(*(task(_line_counts, texts=batch) for batch in batches)))


def _line_counts(texts: Sequence[Text]) -> np.ndarray:
    contents = (plain(read(text)[0]) for text in texts)
    return np.array([(len(_FILLED.findall(content)), len(content)) for content in contents])


def subsets_of(
    settings: ClassifySettings, texts: pd.DataFrame, layout: Layout, fragments: Fragments
) -> tuple[list[Subset], list[Finding]]:
    made = [_subset(settings, texts, layout, fragments, lines) for lines in settings.min_lines]
    found = list(dict.fromkeys(finding for _, own in made for finding in own))
    return [subset for subset, _ in made], found


def _subset(
    settings: ClassifySettings,
    texts: pd.DataFrame,
    layout: Layout,
    fragments: Fragments,
    min_lines: int,
) -> tuple[Subset, list[Finding]]:
    long_enough = ((texts.lines >= min_lines) & (texts.words >= settings.min_words)).to_numpy()
    aside = texts.outside.to_numpy()
    names, found = np.array(layout.names), []
    authors, groups = layout.authors[fragments.texts], layout.groups[fragments.texts]
    passing, testing = long_enough[fragments.texts], aside[fragments.texts]
    used = passing & ~testing
    # An author who is to be named needs a work to learn from and another to be tested on.
    least = max(settings.min_works, 1 if settings.target else 2)
    works = groups_per_label(authors[used], groups[used], len(names))
    if len(few := names[(works > 0) & (works < least)]):
        message = f"Left out, having fewer than {least} separate works: {listing(few, 20)}."
        found.append(Finding("few-works", message))
    rows = np.flatnonzero(used & (works >= least)[authors])
    if settings.target:
        classes = [REST, clean(settings.target)]
        y = np.where(names == "", -1, names == classes[1])[authors]
    else:
        classes = names[works >= least].tolist()
        y = np.where(works >= least, np.cumsum(works >= least) - 1, -1)[authors]
    works = groups_per_label(y[rows], groups[rows], max(len(classes), 1))
    if len(classes) < 2 or works.min() < 2:
        raise StylodistError(
            "too little is left to classify: each side needs two separate works that pass the"
            f" filters (min_lines, min_words, min_works, length)."
            f" {len(rows):,} of {len(y):,} texts or fragments do."
        )

    if settings.split == "folds":
        count = min(settings.folds, works.min() if settings.target else works.max())
        folds = assign_folds(y[rows], groups[rows], count, settings.seed)
        splits = [Split(rows[folds != k], rows[:0], rows[folds == k]) for k in range(count)]
    else:
        folds = assign_folds(y[rows], groups[rows], 10, settings.seed)
        turns = [(folds - k) % 10 for k in range(settings.folds)]
        splits = [Split(rows[t > 1], rows[t == 1], rows[t == 0]) for t in turns]
    splits = [split for split in splits if len(split.test) and len(split.training)]

    outside, asked = None, np.flatnonzero(passing & testing)
    if len(asked):
        shared = np.isin(groups[rows], groups[asked])
        if shared.all():
            raise StylodistError("test: every text of the corpus shares text with an outside one.")
        if shared.any():
            copies = listing(texts.text[np.unique(fragments.texts[rows[shared]])], 20)
            message = (
                f"Not trained on for the outside test, which shares their text or work: {copies}."
            )
            found.append(Finding("test-copy", message))
        outside = Split(rows[~shared], rows[:0], asked)
    elif aside.any():
        found.append(Finding("short-text", "No text of the outside test passes the filters."))
    return Subset(min_lines, classes, y, groups, rows, splits, outside), found
