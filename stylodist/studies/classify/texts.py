"""Which texts are classified, and which are set aside for the outside test."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from stylodist.corpus.text import Corpus, Text, read
from stylodist.counting.typography import plain
from stylodist.engine.graph import task
from stylodist.engine.preparing import Prepared
from stylodist.engine.reading import batches_of
from stylodist.errors import StylodistError
from stylodist.studies.classify.settings import ClassifySettings
from stylodist.studies.conditions import matching
from stylodist.studies.corpora import corpus_of, outside_corpus, without
from stylodist.studies.tables import texts_table

OUTSIDE = "test/"  # Before the ids of the outside corpus, which may repeat the corpus's own.
_FILLED_LINE = re.compile(r"([^\W\d_]).*")


def open_texts(settings: ClassifySettings) -> tuple[Corpus, Corpus | None]:
    """The known corpus, and the texts of the outside test if there are any."""
    needs_authors = settings.column.strip().casefold() == "author"
    corpus = corpus_of(settings, settings.corpus, need_authors=needs_authors)
    brought = []
    if settings.test is not None:
        outside = outside_corpus(settings, settings.test, known=corpus)
        corpus = without(corpus, outside, "in the outside test")
        brought = [replace(t, id=OUTSIDE + t.id, work=OUTSIDE + t.work) for t in outside.texts]
    fields = [text.fields for text in corpus.texts]
    is_excluded = matching("exclude", settings.exclude, fields)
    is_aside = matching("test_where", settings.test_where, fields)
    known: list[Text] = []
    aside: list[Text] = []
    for text, excluded, tested in zip(corpus.texts, is_excluded, is_aside, strict=True):
        if not excluded:
            (aside if tested else known).append(text)
    if not known:
        raise StylodistError("exclude and test_where leave no text to train on.")
    corpus = replace(corpus, texts=tuple(known), labelled=True)
    if not aside and not brought:
        return corpus, None
    return corpus, Corpus((*aside, *brought), skipped={}, labelled=True)


def described(known: Prepared, outside: Prepared | None) -> pd.DataFrame:
    """The table of texts, known and then outside, with their lines and characters."""
    tables = [_described(known).assign(outside=False)]
    if outside:
        table = _described(outside).assign(outside=True)
        tables.append(table.assign(group=table["group"] + known.groups.max() + 1))
    texts = pd.concat(tables, ignore_index=True)
    return texts.fillna(dict.fromkeys(texts.select_dtypes("str"), ""))


def related_groups(known: Prepared, outside: Prepared, tested: np.ndarray) -> list[int]:
    """The known groups that share text or a work with any of these outside texts."""
    group_of_work = {
        (text.author, text.work.casefold()): int(group)
        for text, group in zip(known.corpus.texts, known.groups, strict=True)
        if text.author
    }
    groups: set[int] = set()
    for number in tested.tolist():
        text = outside.corpus.texts[number]
        groups |= outside.copies[number]
        if (work := (text.author, text.work.casefold())) in group_of_work:
            groups.add(group_of_work[work])
    return sorted(groups)


def _described(prepared: Prepared) -> pd.DataFrame:
    session = prepared.session
    batches = batches_of(session.runner.readable(prepared.corpus.texts))
    sizes = np.concatenate(session.gather(*(task(_sizes, texts=batch) for batch in batches)))
    return texts_table(prepared).assign(lines=sizes[:, 0], characters=sizes[:, 1])


def _sizes(texts: Sequence[Text]) -> np.ndarray:
    """Each text's lines that have a letter, and its characters."""
    contents = (plain(read(text)[0]) for text in texts)
    return np.array([(len(_FILLED_LINE.findall(content)), len(content)) for content in contents])
