"""The first stage of a job: texts to token streams, a vocabulary and groups."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from operator import getitem

import numpy as np
from dask.delayed import Delayed

from stylodist.audit import shared
from stylodist.corpus.text import Text
from stylodist.counting import vocabulary
from stylodist.counting.fragments import Fragments, count_block
from stylodist.counting.streams import Stream, read_stream
from stylodist.counting.tokenizers import Tokenizer
from stylodist.engine.progress import progress_bar
from stylodist.engine.runner import Runner, gather, task
from stylodist.engine.store import key

BATCH_BYTES = 4 * 2**20
BATCH_TEXTS = 2000


@dataclass(frozen=True)
class Counted:
    """A tokenised corpus. Its streams stay with the workers, a batch of texts to each."""

    key: str
    sizes: np.ndarray  # Tokens in each text.
    encodings: list[str]
    space: vocabulary.FeatureSpace
    links: list[shared.Link]
    groups: np.ndarray
    ranks: list[Delayed]  # Each batch's tokens, as ranks in the vocabulary.
    batch_of: np.ndarray
    offsets: np.ndarray  # Where each text starts in its batch.

    def block(self, fragments: Fragments, rows: range, width: int) -> Delayed:
        """A task that counts the top `width` features in some of the fragments."""
        texts = fragments.texts[rows.start : rows.stop]
        starts = self.offsets[texts] + fragments.starts[rows.start : rows.stop]
        batches, edges = np.unique(self.batch_of[texts], return_index=True)
        return task(
            count_block,
            [self.ranks[batch] for batch in batches],
            starts=np.split(starts, edges[1:]),
            first=rows.start,
            length=fragments.length,
            width=width,
        )

    def text_counts(self, text: int, width: int) -> Delayed:
        whole = Fragments(int(self.sizes[text]), np.array([text]), np.array([0]))
        return self.block(whole, range(1), width)


def count_corpus(
    runner: Runner, texts: Sequence[Text], tokenizer: Tokenizer, quiet: bool
) -> Counted:
    batches = list(_batches(texts))
    with progress_bar("Reading", sum(text.size for text in texts), quiet) as bar:
        read = []
        for start in range(0, len(batches), 64):  # In rounds, for progress on a large corpus.
            some = batches[start : start + 64]
            kept = runner.keep([task(read_stream, texts=b, tokenizer=tokenizer) for b in some])
            notes = gather(runner, *(task(_notes, each) for each in kept))
            read += zip(kept, notes, strict=True)
            bar.update(sum(text.size for batch in some for text in batch))
    streams = [task(getitem, each, 0) for each, _ in read]
    offsets = [edges for _, (edges, _) in read]
    sizes = np.concatenate([np.diff(edges) for edges in offsets])

    samples = [task(shared.sample, stream) for stream in streams]
    pooled = task(shared.pool, samples)
    found = [task(shared.find, stream, pooled) for stream in streams]
    fitted = task(vocabulary.fit, [task(vocabulary.tally, stream) for stream in streams])
    space, links, *ranks = runner.keep(
        [
            task(getitem, fitted, 0),
            task(shared.links, samples, found, pooled, sizes=sizes),
            *(task(_ranked, s, task(_part, fitted, batch=b)) for b, s in enumerate(streams)),
        ]
    )
    space, links = gather(runner, space, links)
    groups = shared.groups_of(len(texts), links)
    return Counted(
        key=key([text.sha256 for text in texts], groups.tolist(), tokenizer),
        sizes=sizes,
        encodings=[encoding for _, (_, encodings) in read for encoding in encodings],
        space=space,
        links=links,
        groups=groups,
        ranks=ranks,
        batch_of=np.repeat(np.arange(len(batches)), [len(batch) for batch in batches]),
        offsets=np.concatenate([edges[:-1] for edges in offsets]),
    )


def _batches(texts: Sequence[Text]) -> Iterator[Sequence[Text]]:
    start = size = 0
    for stop, text in enumerate(texts, 1):
        size += text.size
        if size >= BATCH_BYTES or stop - start == BATCH_TEXTS or stop == len(texts):
            yield texts[start:stop]
            start, size = stop, 0


def _notes(read: tuple[Stream, list[str]]) -> tuple[np.ndarray, list[str]]:
    return read[0].offsets, read[1]


def _part(fitted: tuple[vocabulary.FeatureSpace, list[np.ndarray]], batch: int) -> np.ndarray:
    return fitted[1][batch]


def _ranked(stream: Stream, ranks: np.ndarray) -> np.ndarray:
    return ranks[stream.ids]
