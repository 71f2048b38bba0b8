"""The first stage of a job: texts to streams of tokens."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from stylodist.corpus.text import Text
from stylodist.counting.reading import read_stream
from stylodist.counting.streams import Stream
from stylodist.counting.tokenizers import Tokenizer
from stylodist.engine.graph import Node, task
from stylodist.engine.session import Session

BATCH_BYTES = 4 * 2**20
BATCH_TEXTS = 2000


@dataclass(frozen=True)
class Tokenised:
    """A corpus whose streams stay with the workers, a batch of texts to each."""

    hashes: list[str]
    tokenizer: Tokenizer
    sizes: np.ndarray  # Tokens in each text.
    encodings: list[str]
    marks: np.ndarray
    problems: list[str]
    streams: list[Node]
    firsts: np.ndarray  # The first text of each batch.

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
) -> Tokenised:
    batches = list(batches_of(session.runner.readable(texts)))
    streams = [
        task(read_stream, texts=batch, tokenizer=tokenizer, lenient=lenient, layers=layers)
        for batch in batches
    ]
    notes: list[Stream] = []
    step = 8 * session.threads
    with session.stage("Reading", len(batches)) as advance:
        for start in range(0, len(streams), step):  # In rounds, for progress on a large corpus.
            session.keep(some := streams[start : start + step])
            notes += session.gather(*(task(_notes, stream) for stream in some))
            advance(len(some))
    return Tokenised(
        hashes=[text.identity for text in texts],
        tokenizer=tokenizer,
        sizes=np.concatenate([np.diff(note.offsets) for note in notes]),
        encodings=[encoding for note in notes for encoding in note.encodings],
        marks=np.concatenate([note.marks for note in notes]),
        problems=[problem for note in notes for problem in note.problems],
        streams=streams,
        firsts=np.cumsum([0, *map(len, batches[:-1])]),
    )


def batches_of(texts: Sequence[Text]) -> Iterator[Sequence[Text]]:
    start = size = 0
    for stop, text in enumerate(texts, 1):
        size += text.size
        if size >= BATCH_BYTES or stop - start == BATCH_TEXTS or stop == len(texts):
            yield texts[start:stop]
            start, size = stop, 0


def _notes(stream: Stream) -> Stream:
    """All but the tokens."""
    return stream._replace(tokens=None, ids=np.empty(0), layers={})
