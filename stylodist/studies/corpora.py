"""From a job's settings to its corpora."""

from dataclasses import replace
from typing import Any

from stylodist.corpus.naming import is_nobody
from stylodist.corpus.opening import Columns, is_sheet, open_corpus
from stylodist.corpus.reading import Reading
from stylodist.corpus.text import Corpus, Text
from stylodist.errors import StylodistError
from stylodist.studies.corpus_settings import CorpusSettings


def reading_of(settings: CorpusSettings) -> Reading:
    """How the settings say that files are read."""
    dropped = tuple(settings.drop_elements.split(",")) if settings.drop_elements else ()
    return Reading(settings.encoding, settings.speech_only, dropped)


def corpus_of(settings: CorpusSettings, given: Any, need_authors: bool = True) -> Corpus:
    """A corpus, labelled and read as the settings say."""
    one_of_two = getattr(settings, "other", None) is not None  # An option may be for the other.
    is_table = not hasattr(given, "is_dir") or is_sheet(given)
    if settings.pattern and is_table and not one_of_two:
        raise StylodistError("pattern is for the names of files, and this corpus is a table.")
    columns = Columns(settings.text_column, settings.author_column, optional=one_of_two)
    work_column = getattr(settings, "work_column", None)
    corpus = open_corpus(
        given, settings.pattern, need_authors, work_column, columns, reading_of(settings)
    )
    if settings.text_column and not is_table:
        note = "--text-column is for tables, so it does nothing to the corpus's files."
        return replace(corpus, notes=(*corpus.notes, note))
    return corpus


def outside_corpus(settings: CorpusSettings, given: Any, known: Corpus | None = None) -> Corpus:
    """Texts to be judged, read as the known corpus is. Its pattern says nothing about them.

    With `known`, an author that only a file's name suggests is kept if it is a known author, or if
    it looks like a name and other files are named for known authors. So poem_1.txt has none.
    """
    columns = Columns(settings.text_column, settings.author_column, optional=True)
    corpus = open_corpus(given, need_authors=False, columns=columns, reading=reading_of(settings))
    if known is None:
        return corpus
    authors = {text.author for text in known.texts}
    named_alike = any(text.guessed and text.author in authors for text in corpus.texts)

    def label(text: Text) -> Text:
        credible = not is_nobody(text.author) and (named_alike or not text.guessed)
        by_name = text.guessed or text.id.startswith(f"{text.author}/")
        if text.author in authors or credible or not (text.suffix and by_name):
            return text
        return replace(text, author="", work=text.id)

    return replace(corpus, texts=tuple(map(label, corpus.texts)))


def without(corpus: Corpus, outside: Corpus, why: str) -> Corpus:
    """The corpus less the files to be judged, which may lie in its own folder."""
    paths = {text.path for text in outside.texts} - {None}
    inside = {text.id + text.suffix: why for text in corpus.texts if text.path in paths}
    texts = tuple(text for text in corpus.texts if text.path not in paths)
    if not texts:
        raise StylodistError(f"every text of the corpus is also {why}.")
    return replace(corpus, texts=texts, skipped=corpus.skipped | inside)
