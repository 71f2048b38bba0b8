"""From files to a sparse table of counts, a row for each text, on one core."""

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


def main(corpora):
    """stylodist's time includes work that the peer does not do: hashing, and finding encodings."""
    pa.set_cpu_count(1)
    header("Corpus", "Features", "Counted", "CountVectorizer (s)", "stylodist (s)", "Ratio")
    for corpus in corpora:
        for name, (family, options) in JOBS.items():
            peer, _ = timed(theirs, corpus, options, repeats=2 if name == "words" else 1)
            own, (block, *_) = timed(count, corpus, family, repeats=3)
            total = f"{block.totals.sum():,}"
            row(corpus.name, name, total, f"{peer:.2f}", f"{own:.2f}", f"{peer / own:.1f}×")
