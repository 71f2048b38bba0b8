"""From the texts of pairs to the documents that the methods read."""

from collections.abc import Sequence
from hashlib import sha256
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from stylodist.block import Counts
from stylodist.corpus.text import Text, read
from stylodist.counting.families import layer_of
from stylodist.counting.fragments import Fragments
from stylodist.counting.layers import letters
from stylodist.counting.notation import Family, parse_families
from stylodist.counting.parsing.finding import Parser
from stylodist.counting.streams import Stream
from stylodist.counting.tokenizers import Tokenizer
from stylodist.counting.typography import plain
from stylodist.counting.vocabulary import Selection
from stylodist.engine.annotating import annotate
from stylodist.engine.auditing import shared_links
from stylodist.engine.features import fit_families
from stylodist.engine.graph import Node, task
from stylodist.engine.reading import tokenise_corpus
from stylodist.engine.session import Session
from stylodist.learn.pairs.documents import PACKED, Documents
from stylodist.learn.pairs.embeddings import embed
from stylodist.studies.verify.settings import VerifySettings

STOPS = (".", "!", "?", "!..", "?..", "…", "....", *"।。！？؟։")
EMBEDDED = 250  # Texts in a task.


class Read(NamedTuple):
    documents: Node
    words: Node | None  # The counts for the TF-IDF baselines.
    sizes: np.ndarray
    kin: sparse.csr_array  # Texts × texts: those that share text, each with itself too.


def unwrapped(content: str, printed: bool) -> str:
    """On one line, since where lines break is not the author's choice in most prose."""
    return " ".join(content.split() if printed else plain(content).split())


def read_documents(
    session: Session,
    settings: VerifySettings,
    contents: Sequence[str],
    names: Sequence[str],
    parser: Parser | None,
    baselines: bool,
) -> Read:
    printed = settings.typography == "printed"
    variant, texts = "printed" if printed else "lines", []
    for name, content in zip(names, contents, strict=True):
        data = content.encode(errors="replace")
        texts.append(Text(name, "", "", "", len(data), sha256(data).hexdigest(), None, data))
    views = [*parse_families(f"chars:1-2:{variant}+chars:4:{variant}+words:{variant}")]
    views += [Family("pos", 1, 2)] * bool(parser)
    families = [
        *views,
        *[Family("word-classes")] * bool(parser),
        *[Family("words", 1, 2)] * baselines,
    ]
    needs, tokenizer = (
        {family.needs for family in families},
        Tokenizer(unspaced=True, printed=printed),
    )
    tokenised = tokenise_corpus(session, texts, tokenizer, layers=needs)
    tokenised = annotate(session, texts, tokenised, needs, parser)
    counted = [part for part, _ in fit_families(session, tokenised, families, Selection())]
    counts = [
        part.counts(Fragments.whole(tokenised.sizes, np.arange(len(texts)))) for part in counted
    ]
    sequences = [
        task(_sequence, stream, ranks, family=views[2], texts=texts[own])
        for (stream, own), ranks in zip(tokenised.batches(), counted[2].ranks, strict=True)
    ]
    embeddings = [
        task(
            session.runner.apart(embed),
            texts=contents[start : start + EMBEDDED],
            model=settings.embeddings,
        )
        for start in range(0, len(contents) * bool(settings.embeddings), EMBEDDED)
    ]
    documents = task(
        _documents,
        counts[: len(views)],
        sequences,
        counts[len(views) :][: bool(parser)],
        embeddings,
        tokens=counted[2].tokens,
        seeds=np.array([int(text.sha256[:15], 16) for text in texts]),
    )
    session.keep([documents, *counts[-1:] * baselines])
    (links,) = session.gather(shared_links(tokenised.streams, tokenised.sizes))
    ends = np.array([link[:2] for link in links], np.int64).reshape(-1, 2).T
    kin = sparse.csr_array((np.ones(len(links)), tuple(ends)), (len(texts), len(texts)))
    kin = (kin + kin.T + sparse.eye_array(len(texts))).tocsr()
    return Read(documents, counts[-1] if baselines else None, tokenised.sizes, kin)


def _sequence(stream: Stream, ranks: np.ndarray, family: Family, texts: Sequence[Text]) -> Any:
    layer, contents = layer_of(stream, family), [read(text, whole=True)[0] for text in texts]
    assert layer.places is not None
    strings = pa.array(contents, pa.large_string())
    kinds = (
        pc.utf8_length(pc.replace_substring_regex(strings, other, ""))
        for other in (r"\P{Lu}+", r"\P{Nd}+")
    )
    surface = np.column_stack([np.maximum(pc.utf8_length(strings), 1), *kinds])
    starts = [(text.data or b"")[:PACKED] for text in texts]
    return ranks[layer.ids], np.diff(layer.places[stream.offsets]), surface, starts


def _documents(
    views: Sequence[Counts],
    batches: Sequence[Any],
    classes: Sequence[Counts],
    embeddings: Sequence[np.ndarray],
    tokens: pa.Array,
    seeds: np.ndarray,
) -> Documents:
    ids, sizes, surface, starts = zip(*batches, strict=True)
    return Documents(
        views,
        np.concatenate(ids),
        np.append(0, np.cumsum(np.concatenate(sizes))),
        letters(tokens),
        np.asarray(pc.is_in(tokens, pa.array(STOPS, pa.large_string()))),
        np.concatenate(surface),
        [start for batch in starts for start in batch],
        seeds,
        classes[0].frequencies().toarray() if classes else None,
        np.concatenate(embeddings) if embeddings else None,
    )
