"""The first stage of a job: texts to token streams, a vocabulary and groups."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from hashlib import sha256
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from stylodist.corpus.text import Text
from stylodist.counting import vocabulary
from stylodist.counting.families import Family
from stylodist.counting.fragments import Fragments, count_rows, join_rows
from stylodist.counting.streams import Stream, read_stream
from stylodist.counting.tokenizers import Tokenizer
from stylodist.counting.vocabulary import Fitted, Selection
from stylodist.engine.graph import Node, task
from stylodist.engine.progress import progress_bar
from stylodist.engine.runner import Runner, gather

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


@dataclass(frozen=True)
class Counted:
    """A tokenised corpus, with the rank of each batch's features in a vocabulary."""

    corpus: Tokenised
    family: Family
    tokens: pa.Array
    ranks: list[Node]

    def digest(self, width: int) -> str:
        """Of the top features, in their order."""
        listed = pa.LargeListArray.from_arrays([0, width], self.tokens)
        return sha256(
            pc.binary_join(listed, pa.scalar("\n", pa.large_string()))[0].as_buffer()
        ).hexdigest()

    def block(self, fragments: Fragments, rows: range, width: int, unit: float = 1.0) -> Node:
        """A task that counts the top `width` features in some of the fragments."""
        texts, starts, stops = (column[rows.start : rows.stop] for column in fragments[:3])
        batch_of, parts = np.searchsorted(self.corpus.firsts, texts, "right") - 1, []
        for batch in np.unique(batch_of):
            own = batch_of == batch
            spans = Fragments(texts[own] - self.corpus.firsts[batch], starts[own], stops[own], 0)
            inputs = self.corpus.streams[batch], self.ranks[batch]
            parts.append(task(count_rows, *inputs, rows=spans, family=self.family, width=width))
        even = fragments.length > 0 and self.family.unit == "words"
        return task(join_rows, parts, first=rows.start, even=even, unit=unit)


def tokenise_corpus(
    runner: Runner, texts: Sequence[Text], tokenizer: Tokenizer, quiet: bool, lenient: bool = False
) -> Tokenised:
    batches = list(_batches(runner.readable(texts)))
    streams = [
        task(read_stream, texts=batch, tokenizer=tokenizer, lenient=lenient) for batch in batches
    ]
    notes: list[Stream] = []
    step = 8 * runner.capacity()[0]
    with progress_bar("Reading", len(batches), quiet) as bar:
        for start in range(0, len(streams), step):  # In rounds, for progress on a large corpus.
            runner.keep(some := streams[start : start + step])
            notes += gather(runner, *(task(_notes, stream) for stream in some))
            bar.update(len(some))
    return Tokenised(
        hashes=[text.sha256 + text.suffix for text in texts],
        tokenizer=tokenizer,
        sizes=np.concatenate([np.diff(note.offsets) for note in notes]),
        encodings=[encoding for note in notes for encoding in note.encodings],
        marks=np.concatenate([note.marks for note in notes]),
        problems=[problem for note in notes for problem in note.problems],
        streams=streams,
        firsts=np.cumsum([0, *map(len, batches[:-1])]),
    )


def fit_features(
    runner: Runner, corpus: Tokenised, family: Family, selection: Selection
) -> tuple[Counted, Fitted]:
    tallies = [task(vocabulary.tally, stream, family=family) for stream in corpus.streams]
    both = task(vocabulary.fit, tallies, selection=selection, family=family)
    fitted = task(_item, both, path=(0,))
    ranks = [task(_item, both, path=(1, batch)) for batch in range(len(tallies))]
    runner.keep([fitted, *ranks])
    (result,) = gather(runner, fitted)
    return Counted(corpus, family, result.space.tokens, ranks), result


def apply_features(corpus: Tokenised, family: Family, tokens: pa.Array) -> Counted:
    """Count a corpus against a vocabulary that was fitted elsewhere."""
    ranks = [task(_ranks, stream, family=family, tokens=tokens) for stream in corpus.streams]
    return Counted(corpus, family, tokens, ranks)


def _batches(texts: Sequence[Text]) -> Iterator[Sequence[Text]]:
    start = size = 0
    for stop, text in enumerate(texts, 1):
        size += text.size
        if size >= BATCH_BYTES or stop - start == BATCH_TEXTS or stop == len(texts):
            yield texts[start:stop]
            start, size = stop, 0


def _notes(stream: Stream) -> Stream:
    """All but the tokens."""
    return stream._replace(tokens=None, ids=np.empty(0))


def _item(value: Any, path: Sequence[int]) -> Any:
    return _item(value[path[0]], path[1:]) if path else value


def _ranks(stream: Stream, family: Family, tokens: pa.Array) -> np.ndarray:
    return vocabulary.ranks_in(family.grams(stream, named=True).names, tokens)
