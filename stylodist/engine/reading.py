"""The first stage of a job: texts to streams of tokens."""

import json
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa

from stylodist.corpus.text import Text
from stylodist.counting.cleaning import Cleaning
from stylodist.counting.packing import packed, unpacked
from stylodist.counting.reading import LAYERS, read_stream
from stylodist.counting.streams import Change, Stream
from stylodist.counting.tokenizers import Tokenizer
from stylodist.engine.graph import Node, task
from stylodist.engine.runner import Embedded
from stylodist.engine.session import Session
from stylodist.engine.store import Store, key
from stylodist.locations import is_url

BATCH_BYTES = 4 * 2**20
BATCH_TEXTS = 2000
CACHED_BYTES = 2**20  # A smaller batch is tokenised in the time that the cache takes to open.
ROUND = 8  # Batches for each thread between two reports of progress.


@dataclass(frozen=True)
class Tokenised:
    """A corpus whose streams stay with the workers, a batch of texts to each."""

    hashes: list[str]  # Of each text, and of all that decides its tokens but the tokenizer.
    tokenizer: Tokenizer
    sizes: np.ndarray  # Tokens in each text.
    encodings: list[str]
    marks: np.ndarray
    problems: list[str]
    streams: list[Node]
    firsts: np.ndarray  # The first text of each batch.
    cleaning: Cleaning = field(default_factory=lambda: Cleaning())
    changes: Sequence[Change] = ()  # What the cleaning did.

    def batches(self) -> Iterator[tuple[Node, slice]]:
        """Each stream, and which texts it holds."""
        ends = pairwise([*self.firsts.tolist(), len(self.sizes)])
        return zip(self.streams, (slice(*each) for each in ends), strict=True)


def tokenise_corpus(
    session: Session,
    texts: Sequence[Text],
    tokenizer: Tokenizer,
    lenient: bool = False,
    layers: Collection[str] = (),
    cleaning: Cleaning | None = None,
) -> Tokenised:
    """The texts as streams, after this cleaning. `Session.prepare` learns which one they need."""
    cleaning = cleaning or {}
    digest = sha256(json.dumps(cleaning, sort_keys=True).encode()).hexdigest()
    layers = sorted(LAYERS.keys() & layers)
    batches = list(batches_of(session.runner.readable(texts)))
    options: dict[str, Any] = {
        "tokenizer": tokenizer,
        "lenient": lenient,
        "layers": layers,
        "cleaning": cleaning,
    }
    shares_store = isinstance(session.runner, Embedded) or is_url(session.store.location)
    streams = []
    for batch in batches:
        if shares_store and sum(text.size for text in batch) >= CACHED_BYTES:
            name = key("tokens", [text.identity for text in batch], tokenizer, layers, digest)
            streams.append(task(_cached, store=session.store, name=name, texts=batch, **options))
        else:
            streams.append(task(read_stream, texts=batch, **options))
    notes: list[Stream] = []
    step = ROUND * session.threads
    with session.stage("Reading", len(batches)) as advance:
        for start in range(0, len(streams), step):
            some = streams[start : start + step]
            session.keep(some)
            notes += session.gather(*(task(_notes, stream) for stream in some))
            advance(len(some))
    if shares_store and sum(text.size for text in texts) >= CACHED_BYTES:
        session.store.trim()
    firsts = np.cumsum([0, *map(len, batches[:-1])])
    return Tokenised(
        hashes=[text.identity + digest for text in texts],
        tokenizer=tokenizer,
        sizes=np.concatenate([np.diff(note.offsets) for note in notes]),
        encodings=[encoding for note in notes for encoding in note.encodings],
        marks=np.concatenate([note.marks for note in notes]),
        problems=[problem for note in notes for problem in note.problems],
        streams=streams,
        firsts=firsts,
        cleaning=cleaning,
        changes=[
            change._replace(text=change.text + first)
            for note, first in zip(notes, firsts.tolist(), strict=True)
            for change in note.changes
        ],
    )


def batches_of(texts: Sequence[Text]) -> Iterator[Sequence[Text]]:
    """Runs of consecutive texts, each of about the size that one task reads."""
    start = size = 0
    for stop, text in enumerate(texts, 1):
        size += text.size
        if size >= BATCH_BYTES or stop - start == BATCH_TEXTS or stop == len(texts):
            yield texts[start:stop]
            start = stop
            size = 0


def _cached(
    store: Store,
    name: str,
    texts: Sequence[Text],
    tokenizer: Tokenizer,
    lenient: bool,
    layers: Collection[str],
    cleaning: Cleaning,
) -> Stream:
    """A batch's stream, from the cache if it is there."""
    if arrays := store.get(name):
        return unpacked(arrays)
    stream = read_stream(texts, tokenizer, lenient, layers, cleaning)
    if not stream.problems:  # They name files, which the key does not.
        store.put(name, packed(stream))
    return stream


def _notes(stream: Stream) -> Stream:
    """All but the tokens."""
    return stream._replace(tokens=pa.array([], pa.large_string()), ids=np.empty(0), layers={})
