"""From a job's settings to its corpora."""

from dataclasses import replace
from typing import Any

from stylodist.corpus.opening import open_corpus
from stylodist.corpus.text import Corpus
from stylodist.errors import StylodistError
from stylodist.studies.corpus_settings import CorpusSettings, LabelledSettings


def corpus_of(settings: LabelledSettings, given: Any, need_authors: bool = True) -> Corpus:
    """A corpus, labelled as the settings say."""
    return open_corpus(given, settings.pattern, need_authors, settings.work_column)


def outside_corpus(settings: CorpusSettings, given: Any) -> Corpus:
    """Texts to be judged. The known corpus's pattern and columns say nothing about them."""
    return open_corpus(given, need_authors=False)


def without(corpus: Corpus, outside: Corpus, why: str) -> Corpus:
    """The corpus less the files to be judged, which may lie in its own folder."""
    paths = {text.path for text in outside.texts} - {None}
    inside = {text.id + text.suffix: why for text in corpus.texts if text.path in paths}
    texts = tuple(text for text in corpus.texts if text.path not in paths)
    if not texts:
        raise StylodistError(f"every text of the corpus is also {why}.")
    return replace(corpus, texts=texts, skipped=corpus.skipped | inside)
