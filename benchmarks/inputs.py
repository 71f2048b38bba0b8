"""Counts for the peers, made by stylodist and not charged to them."""

import numpy as np
from scipy import sparse

from stylodist.corpus.folder import open_corpus
from stylodist.counting.fragments import cut
from stylodist.counting.tokenizers import Tokenizer
from stylodist.engine.reading import count_corpus
from stylodist.engine.runner import Embedded, gather


def fragment_counts(corpus, length):
    """Fragments × vocabulary, and each fragment's group."""
    runner = Embedded(1)
    counted = count_corpus(runner, open_corpus(corpus).texts, Tokenizer(), quiet=True)
    fragments, width = cut(counted.sizes, length, 0.5), len(counted.space.tokens)
    (block,) = gather(runner, counted.block(fragments, range(len(fragments.texts)), width))
    entries = (
        block.counts.astype(np.float32),
        block.features.astype(np.int32),
        block.starts.astype(np.int32),
    )
    return sparse.csr_array(entries, (block.rows, width)), counted.groups[fragments.texts]
