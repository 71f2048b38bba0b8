"""Counts for the peers, made by stylodist and not charged to them."""

import numpy as np
from scipy import sparse

from stylodist.corpus.opening import open_corpus
from stylodist.counting.fragments import Fragments, cut
from stylodist.counting.notation import Family
from stylodist.counting.scheme import Counting
from stylodist.engine.session import Session


def count(corpus, family, length=None):
    """From files to one sparse block of every feature, on one core."""
    session, opened = Session(workers=1), open_corpus(corpus)
    prepared = session.prepare(opened, Counting(families=(family,)))
    counted, fitted = prepared.features, prepared.ranking
    sizes, width = prepared.sizes, len(fitted.space.tokens)
    rows = cut(sizes, length, 0.5) if length else Fragments.whole(sizes, np.arange(len(sizes)))
    (block,) = session.gather(counted.block(rows, range(len(rows.texts)), width))
    return block, width, lambda: prepared.groups[rows.texts]


def fragment_counts(corpus, length):
    """Fragments × vocabulary, and each fragment's group."""
    block, width, groups = count(corpus, Family(), length)
    entries = (
        block.counts.astype(np.float32),
        block.features.astype(np.int32),
        block.starts.astype(np.int32),
    )
    return sparse.csr_array(entries, (block.rows, width)), groups()
