"""Corpora as `Session.prepare` counts them."""

from itertools import pairwise

from stylodist.corpus.opening import open_corpus
from stylodist.corpus.text import read
from stylodist.counting.notation import parse_families
from stylodist.counting.scheme import Counting
from stylodist.engine import preparing
from stylodist.engine.session import Session


def prepare(texts, like=None, cleaning=None, features="words", **options):
    session = like.session if like else Session(workers=1)
    counting = Counting(families=parse_families(features), **options)
    corpus = open_corpus(texts, need_authors=False)
    return preparing.prepare(session, corpus, counting, like, cleaning)


def words(prepared):
    """Each text's tokens."""
    return [
        stream.tokens.take(stream.ids[start:stop]).to_pylist()
        for stream in prepared.session.gather(*prepared.tokenised.streams)
        for start, stop in pairwise(stream.offsets)
    ]


def excerpts(folder, characters=None, step=1):
    """A real corpus's texts by name, to be changed."""
    texts = open_corpus(folder, need_authors=False).texts[::step]
    return {
        f"{text.author or 'X'}_{number:03}": read(text)[0][:characters]
        for number, text in enumerate(texts)
    }


def changed(texts, author, change):
    return {name: change(text) if name.startswith(author) else text for name, text in texts.items()}


def kinds(prepared):
    return [finding.kind for finding in prepared.cleaning_findings]
