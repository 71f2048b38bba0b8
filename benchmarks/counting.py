"""From files to a sparse table of counts, a row for each text, on one core."""

from pathlib import Path

import pyarrow as pa
from sklearn.feature_extraction.text import CountVectorizer

from benchmarks.timing import header, row, timed
from stylodist.corpus.folder import open_corpus
from stylodist.counting.tokenizers import Tokenizer
from stylodist.engine.reading import count_corpus
from stylodist.engine.runner import Embedded, gather


def ours(corpus):
    """Includes work that the peer does not do: hashing, finding encodings and shared text."""
    runner = Embedded(1)
    counted = count_corpus(runner, open_corpus(corpus).texts, Tokenizer(), quiet=True)
    width = len(counted.space.tokens)
    blocks = gather(runner, *(counted.text_counts(t, width) for t in range(len(counted.sizes))))
    return sum(int(block.counts.sum()) for block in blocks)


def theirs(corpus):
    vectorizer = CountVectorizer(input="filename", token_pattern=r"[^\W\d_]+")
    return int(vectorizer.fit_transform(sorted(Path(corpus).rglob("*.txt"))).sum())


def main(corpora):
    pa.set_cpu_count(1)
    header("Corpus", "Words", "CountVectorizer (s)", "stylodist (s)", "Ratio")
    for corpus in corpora:
        (peer, _), (own, words) = timed(theirs, corpus, repeats=2), timed(ours, corpus, repeats=3)
        row(corpus.name, f"{words:,}", f"{peer:.2f}", f"{own:.2f}", f"{peer / own:.1f}×")
