"""From the texts of pairs to the documents that the methods read. These stay with the workers."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from hashlib import sha256

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from stylodist.audit.findings import Finding
from stylodist.block import Counts, with_entries
from stylodist.corpus.pairs import Pair
from stylodist.corpus.text import Corpus, Text
from stylodist.counting.cleaning import clean
from stylodist.counting.families import layer_of
from stylodist.counting.fragments import Fragments
from stylodist.counting.layers import LINE_END, letters
from stylodist.counting.notation import Family
from stylodist.counting.streams import Stream
from stylodist.counting.tokenizers import spaced
from stylodist.counting.typography import plain
from stylodist.engine.auditing import shared_links
from stylodist.engine.graph import Node, task, unrepeatable
from stylodist.engine.preparing import Prepared, prepare
from stylodist.engine.session import Session
from stylodist.errors import StylodistError
from stylodist.learn.pairs.documents import (
    OPENING_BYTES,
    Document,
    Documents,
    joined,
    sentence_sizes,
)
from stylodist.learn.pairs.embeddings import embed
from stylodist.learn.pairs.models import POOLED_WORDS
from stylodist.learn.pairs.register import Registers, registers_of
from stylodist.studies.verify.settings import VerifySettings
from stylodist.studies.verify.views import WORD_CLASSES, Views

SENTENCE_END = f"[.!?…।。！？؟։{LINE_END}]$"
QUOTATION_MARK = r"[\p{Pi}\"„»”]|\PL['’]|['’]\PL"  # An apostrophe inside a word is none.
SIDES = ("first", "second")


@dataclass(frozen=True)
class ReadPairs:
    """The distinct texts of some pairs."""

    pairs: Sequence[Pair]
    prepared: Prepared
    texts: np.ndarray  # Pairs × sides: the number of each text.
    batches: list[Node]  # The `Documents` of each batch of texts.
    shares_text: sparse.csr_array  # Texts × texts. Each shares text with itself too.

    @property
    def words(self) -> np.ndarray:
        """Pairs × sides."""
        return np.asarray(self.prepared.sizes[self.texts])

    @cached_property
    def authors(self) -> np.ndarray:
        """Pairs × sides: a number for each author, or −1 where none is given."""
        names = pd.Series([name or None for pair in self.pairs for name in pair.authors])
        return np.asarray(pd.factorize(names)[0].reshape(-1, 2))

    @cached_property
    def registers(self) -> Registers:
        """Of pairs cut from a reference, and then of a case's, which have no authors."""
        documents = task(joined, [task(Documents.without_views, batch) for batch in self.batches])
        node = task(registers_of, documents, texts=self.texts, authors=self.authors)
        registers: Registers = self.prepared.session.gather(node)[0]
        return registers

    def release(self) -> None:
        """Let the workers forget these texts."""
        self.prepared.session.release([*self.batches, *self.prepared.tokenised.streams])

    def documents(self, texts: np.ndarray) -> Node:
        """A task that gives the `Documents` of these texts, whose numbers must ascend."""
        firsts = self.prepared.tokenised.firsts
        batch_of = np.searchsorted(firsts, texts, "right") - 1
        parts = [
            task(Documents.take, self.batches[batch], rows=texts[batch_of == batch] - firsts[batch])
            for batch in np.unique(batch_of)
        ]
        return task(joined, parts)

    def pooled_words(self) -> Node:
        """A task that gives each pair's words and word pairs, of both texts together."""
        ((counted, _),) = self.prepared.counted([POOLED_WORDS])
        return task(_pooled, counted.counts(_whole(self.prepared)), texts=self.texts)


def cleaned_pairs(
    session: Session, views: Views, train: Sequence[Pair], asked: Sequence[Pair]
) -> tuple[list[Pair], list[Finding]]:
    """All the pairs, without the boilerplate and twin spellings that the labelled ones show."""
    corpus, _ = _corpus_of(train, str)
    prepared = session.prepare(corpus, views.counting.of_families([]))
    findings = prepared.cleaning_findings
    session.release(prepared.tokenised.streams)
    pairs = [*train, *asked]
    contents = list(dict.fromkeys(text for pair in pairs for text in (pair.known, pair.questioned)))
    cleaned = clean(contents, views.counting.tokenizer, prepared.tokenised.cleaning).contents
    new = dict(zip(contents, cleaned, strict=True))
    return [replace(p, known=new[p.known], questioned=new[p.questioned]) for p in pairs], findings


def as_compared(content: str, typography: str) -> str:
    """The text on one line, unless its author chose where the lines break."""
    if typography == "authorial":
        return content.strip()
    return " ".join(spaced(content if typography == "printed" else plain(content)).split())


def read_pairs(
    session: Session, settings: VerifySettings, views: Views, pairs: Sequence[Pair]
) -> ReadPairs:
    """Cleaned pairs' texts, counted in every view. A text that several have is read once."""
    corpus, texts = _corpus_of(pairs, lambda content: as_compared(content, settings.typography))
    families = [*views.counting.families, views.tokens]
    if views.counting.parser:
        families.append(WORD_CLASSES)
    families = list(dict.fromkeys(families))
    prepared = prepare(session, corpus, views.counting.of_families(families), None, cleaning={})
    if len(wordless := np.argwhere(prepared.sizes[texts] == 0)):
        pair, side = wordless[0]
        raise StylodistError(f"{pairs[pair].place}: its {SIDES[side]} text has no words.")
    batches = _documents(prepared, views, settings.embeddings)
    session.keep(batches)
    return ReadPairs(pairs, prepared, texts, batches, _sharing_text(prepared))


def _corpus_of(pairs: Sequence[Pair], reshape: Callable[[str], str]) -> tuple[Corpus, np.ndarray]:
    """The distinct texts, and the numbers of each pair's two."""
    distinct: list[Text] = []
    number_of: dict[str, int] = {}
    numbers = []
    for pair in pairs:
        for content in (pair.known, pair.questioned):
            data = reshape(content).encode(errors="replace")
            digest = sha256(data).hexdigest()
            if digest not in number_of:
                number_of[digest] = len(distinct)
                distinct.append(Text(pair.place, "", "", "", len(data), digest, data=data))
            numbers.append(number_of[digest])
    return Corpus(tuple(distinct), {}), np.reshape(numbers, (-1, 2))


def _whole(prepared: Prepared) -> Fragments:
    return Fragments.whole(prepared.sizes, np.arange(len(prepared.sizes)))


def _sharing_text(prepared: Prepared) -> sparse.csr_array:
    count = len(prepared.sizes)
    (links,) = prepared.session.gather(shared_links(prepared.tokenised.streams, prepared.sizes))
    shorter, longer = np.array([link[:2] for link in links], np.int64).reshape(-1, 2).T
    one_way = sparse.csr_array((np.ones(len(links)), (shorter, longer)), (count, count))
    return (one_way + one_way.T + sparse.eye_array(count)).tocsr()


def _documents(prepared: Prepared, views: Views, embedder: str | None) -> list[Node]:
    """For each batch of texts, a task that gives its `Documents`."""
    families = prepared.counting.families
    counted = {f: part for f, (part, _) in zip(families, prepared.counted(families), strict=True)}
    counts = [
        part.batches(_whole(prepared), slice(None), len(part.tokens)) for part in counted.values()
    ]
    tokens = counted[views.tokens]
    lexicon = task(_lexicon, vocabulary=tokens.tokens)
    nodes = []
    for number, (stream, rows) in enumerate(prepared.tokenised.batches()):
        texts = prepared.corpus.texts[rows]
        embeddings = []
        if embedder:
            contents = [(text.data or b"").decode() for text in texts]
            apart = prepared.session.runner.apart(embed)
            embedding = task(apart, texts=contents, model=embedder)
            embeddings.append(unrepeatable(embedding))  # Another model may take that name.
        own_counts = [batches[number] for batches in counts]
        inputs = stream, tokens.ranks[number], lexicon, own_counts, embeddings
        nodes.append(task(_batch, *inputs, families=families, views=views, texts=texts))
    return nodes


def _lexicon(vocabulary: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """For each token, its number of letters, and whether it ends a sentence."""
    return letters(vocabulary), np.asarray(pc.match_substring_regex(vocabulary, SENTENCE_END))


def _batch(
    stream: Stream,
    ranks: np.ndarray,
    lexicon: tuple[np.ndarray, np.ndarray],
    counts: Sequence[Counts],
    embeddings: Sequence[np.ndarray],
    families: Sequence[Family],
    views: Views,
    texts: Sequence[Text],
) -> Documents:
    letter_counts, ends_sentence = lexicon
    is_word = letter_counts > 0
    by_family: Mapping[Family, Counts] = dict(zip(families, counts, strict=True))
    layer = layer_of(stream, views.tokens)
    edges = stream.offsets if layer.places is None else layer.places[stream.offsets]
    sequences = np.split(ranks[layer.ids].astype(np.int32), edges[1:-1])
    sentences = [sentence_sizes(is_word[tokens], ends_sentence[tokens]) for tokens in sequences]
    token_counts = by_family[views.tokens]
    words = token_counts.matrix @ is_word.astype(int)
    rates = _rates(token_counts, letter_counts, np.array(list(map(len, sentences))), texts)
    nothing = np.empty((len(texts), 0))
    classes = by_family[WORD_CLASSES].frequencies().toarray() if views.counting.parser else nothing
    vectors = embeddings[0] if embeddings else nothing
    items = [
        Document(
            tokens=sequences[number],
            sentence_sizes=sentences[number],
            words=int(words[number]),
            rates=rates[number],
            opening=(text.data or b"")[:OPENING_BYTES],
            seed=int(text.sha256[:15], 16),
            word_classes=classes[number],
            embedding=vectors[number],
        )
        for number, text in enumerate(texts)
    ]
    counted_views = {family: by_family[family] for family in views.counting.families}
    return Documents(items, counted_views, token_counts, is_word)


def _rates(
    counts: Counts, letter_counts: np.ndarray, sentences: np.ndarray, texts: Sequence[Text]
) -> np.ndarray:
    """Texts × `RATES`. Marks are for each word, and capitals and digits for each character."""
    is_word = (letter_counts > 0).astype(int)
    words = np.maximum(counts.matrix @ is_word, 1)
    contents = pa.array([text.data for text in texts], pa.large_string())
    characters = np.maximum(pc.utf8_length(contents), 1)

    def count(pattern: str) -> np.ndarray:
        return np.asarray(pc.count_substring_regex(contents, pattern))

    return np.column_stack(
        [
            counts.matrix @ letter_counts / words,
            words / np.maximum(sentences, 1),
            with_entries(counts.matrix, counts.matrix.data > 0) @ is_word / words,
            count(r"\pP") / words,
            count(r"\p{Lu}") / characters,
            count(r"\p{Nd}") / characters,
            count(QUOTATION_MARK) / words,
            count("[?!？！؟]") / words,
        ]
    )


def _pooled(counts: Counts, texts: np.ndarray) -> Counts:
    matrix = counts.matrix[texts[:, 0]] + counts.matrix[texts[:, 1]]
    return Counts(matrix, counts.totals[texts].sum(axis=1))
