"""The whole `parse` command beside a plain loop over UDPipe in one process."""

from tempfile import TemporaryDirectory

from ufal.udpipe import Model, Pipeline

from benchmarks.timing import command, header, row, timed
from stylodist.corpus.opening import open_corpus
from stylodist.corpus.text import read


def loop(texts, path):
    model = Model.load(str(path))
    pipeline = Pipeline(model, "tokenize", Pipeline.DEFAULT, Pipeline.DEFAULT, "conllu")
    return [pipeline.process(text) for text in texts]


def main(corpus, model):
    texts = [read(text)[0] for text in open_corpus(corpus, need_authors=False).texts]
    peer, _ = timed(loop, texts, model)
    header("Run", "Seconds", "Ratio")
    row(
        f"UDPipe, {len(texts):,} texts of {sum(len(t.split()) for t in texts):,} words",
        f"{peer:.1f}",
        "",
    )
    with TemporaryDirectory() as cache, TemporaryDirectory() as out:
        for name in ("stylodist, two workers", "The same again"):
            seconds, _ = command(
                "parse", corpus, "--model", model, "--workers", 2, "--out", out, cache=cache
            )
            row(name, f"{seconds:.1f}", f"{peer / seconds:.1f}×")
