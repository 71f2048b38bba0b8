"""Counts for the peers, made by stylodist and not charged to them."""

import numpy as np
from scipy import sparse

from stylodist.corpus.opening import open_corpus
from stylodist.counting.fragments import Fragments, cut
from stylodist.counting.notation import Family
from stylodist.counting.tokenizers import Tokenizer
from stylodist.counting.vocabulary import Selection
from stylodist.engine import reading
from stylodist.engine.auditing import audit
from stylodist.engine.features import fit_features
from stylodist.engine.runner import Embedded, gather


def count(corpus, family, length=None):
    """From files to one sparse block of every feature, on one core."""
    runner, opened = Embedded(1), open_corpus(corpus)
    tokenised = reading.tokenise_corpus(runner, opened.texts, Tokenizer(), quiet=True)
    counted, fitted = fit_features(runner, tokenised, [family], Selection())
    sizes, width = tokenised.sizes, len(fitted.space.tokens)
    rows = cut(sizes, length, 0.5) if length else Fragments.whole(sizes, np.arange(len(sizes)))
    (block,) = gather(runner, counted.block(rows, range(len(rows.texts)), width))
    return block, width, lambda: audit(runner, opened, tokenised).groups[rows.texts]


def fragment_counts(corpus, length):
    """Fragments × vocabulary, and each fragment's group."""
    block, width, groups = count(corpus, Family(), length)
    entries = (
        block.counts.astype(np.float32),
        block.features.astype(np.int32),
        block.starts.astype(np.int32),
    )
    return sparse.csr_array(entries, (block.rows, width)), groups()
