"""From files to a sparse table of counts, a row for each text, on one core."""

import os
from tempfile import TemporaryDirectory
from unittest.mock import patch

import pyarrow as pa
from sklearn.feature_extraction.text import CountVectorizer

from benchmarks.inputs import count
from benchmarks.timing import header, row, timed
from stylodist.counting.notation import Family

JOBS = {
    "words": (Family(), {"token_pattern": r"[^\W\d_]+"}),
    "chars:2-4": (Family("chars", 2, 4), {"analyzer": "char", "ngram_range": (2, 4)}),
}


def theirs(corpus, options):
    return CountVectorizer(input="filename", **options).fit_transform(sorted(corpus.rglob("*.txt")))


def first_time(corpus, family):
    """Counting with an empty cache, which it fills."""
    with TemporaryDirectory() as cache, patch.dict(os.environ, STYLODIST_CACHE=cache):
        return count(corpus, family)


def main(corpora):
    """stylodist's time includes work that the peer does not do.

    That is hashing, finding encodings, editions and boilerplate, and filling the cache.
    """
    pa.set_cpu_count(1)
    times = ("CountVectorizer (s)", "stylodist (s)", "Ratio", "From the cache (s)")
    header("Corpus", "Features", "Counted", *times)
    for corpus in corpora:
        for name, (family, options) in JOBS.items():
            peer, _ = timed(theirs, corpus, options, repeats=2 if name == "words" else 1)
            own, (block, *_) = timed(first_time, corpus, family, repeats=3)
            cached, _ = timed(count, corpus, family, repeats=2)
            figures = (f"{peer:.2f}", f"{own:.2f}", f"{peer / own:.1f}×", f"{cached:.2f}")
            row(corpus.name, name, f"{block.totals.sum():,}", *figures)
