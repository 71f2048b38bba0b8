"""Running a parser. Its objects cannot travel, so each process loads it once, from a path."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from threading import Lock
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from stylodist.counting.parsing.conllu import read_conllu, table_of
from stylodist.counting.parsing.finding import Parser, hash_of
from stylodist.errors import StylodistError

PIECE = 20_000  # Characters: about half a second of parsing.
_BREAKS = ("\n\n", ".\n", ". ", "\n", " ")
_LOCK = Lock()


def pieces_of(content: str) -> Iterator[str]:
    """Cut between paragraphs if possible, or else between sentences."""
    start = 0
    while len(content) - start > PIECE:
        found = ((content.rfind(gap, start + PIECE // 4, start + PIECE), gap) for gap in _BREAKS)
        stop = next((place + len(gap) for place, gap in found if place >= 0), start + PIECE)
        yield content[start:stop]
        start = stop
    yield content[start:]


def joined(pieces: Sequence[pa.Table]) -> pa.Table:
    """One text's pieces, with the sentences numbered right through."""
    parts, before = [], 0
    for piece in pieces:
        numbers = pc.add(piece["sentence"], pa.scalar(before, pa.int32()))
        parts.append(piece.set_column(0, "sentence", numbers))
        before = numbers[-1].as_py() if len(piece) else before
    return pa.concat_tables(parts)


def parse(pieces: Sequence[str], parser: Parser, trees: bool) -> list[pa.Table]:
    with _LOCK:
        loaded = _load(parser, trees)
        run = _with_udpipe if parser.kind == "udpipe" else _with_spacy
        return [run(loaded, piece.replace("\0", " "), trees) for piece in pieces]


@lru_cache(2)
def _load(parser: Parser, trees: bool) -> Any:
    if not Path(parser.path).exists() or hash_of(Path(parser.path)) != parser.sha256:
        raise StylodistError(f"model: every worker needs the same parser at {parser.path}.")
    if parser.kind == "udpipe":
        from ufal.udpipe import Model

        if not (model := Model.load(parser.path)):
            raise StylodistError(f"model: {parser.path} is not a UDPipe 1 model.")
        return model
    import spacy

    try:
        pipeline = spacy.load(parser.path, exclude=["ner", "senter", *["parser"] * (not trees)])
    except (OSError, ValueError, ImportError) as error:
        raise StylodistError(f"model: spaCy cannot load {parser.path}: {error}") from None
    if "parser" not in pipeline.pipe_names:
        pipeline.add_pipe("sentencizer")
    return pipeline


def _with_udpipe(model: Any, piece: str, trees: bool) -> pa.Table:
    from ufal.udpipe import Pipeline, ProcessingError

    stages = Pipeline.DEFAULT, Pipeline.DEFAULT if trees else Pipeline.NONE
    pipeline = Pipeline(model, "tokenize", *stages, "conllu")
    output = pipeline.process(piece, error := ProcessingError())
    if error.occurred():
        raise StylodistError(f"model: UDPipe failed: {error.message}")
    return read_conllu(output, "UDPipe's output")


def _with_spacy(pipeline: Any, piece: str, trees: bool) -> pa.Table:
    paragraphs = filter(None, (" ".join(part.split()) for part in re.split(r"\n\s*\n", piece)))
    sentences = (sentence for document in pipeline.pipe(paragraphs) for sentence in document.sents)

    def row(number: int, start: int, word: Any) -> tuple[Any, ...]:
        root, tags = word.head.i == word.i, (word.lemma_, word.pos_, word.tag_, str(word.morph))
        head = None if not word.dep_ else 0 if root else word.head.i - start + 1
        relation = "_" if not word.dep_ else "root" if root else word.dep_
        space = "_" if word.whitespace_ or word.i + 1 == len(word.doc) else "SpaceAfter=No"
        tagged = (tag or "_" for tag in tags)
        return number, word.i - start + 1, word.text, *tagged, head, relation, space, None

    return table_of(row(n, s.start, word) for n, s in enumerate(sentences, 1) for word in s)
