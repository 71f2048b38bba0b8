"""`parse`, from a corpus to its words, CoNLL-U and verse forms."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import pandas as pd
import pyarrow as pa

from stylodist.audit.findings import skipped_files
from stylodist.corpus.table import escaped
from stylodist.corpus.text import Corpus, Text
from stylodist.counting.parsing.conllu import SCHEMA, write_conllu
from stylodist.counting.parsing.finding import Parser, find_parser
from stylodist.counting.parsing.parsers import PIECE
from stylodist.engine.annotating import parse_texts, scan_texts
from stylodist.engine.session import Session
from stylodist.studies.corpora import corpus_of
from stylodist.studies.job import Outcome
from stylodist.studies.parse.sample import sample_sentence
from stylodist.studies.parse.settings import ParseSettings
from stylodist.studies.plan import Plan
from stylodist.studies.tables import findings_table

BYTES_A_SECOND = {"trees": 7e4, "tags": 2e5}
PARSER_MEMORY = 5e8  # A loaded model, in each task.
# For each byte of text, measured on Russian prose.
MEMORY_A_BYTE = 15
DISK_A_BYTE = 10


class Inputs(NamedTuple):
    corpus: Corpus
    parser: Parser | None

    def hashes(self) -> dict[str, str]:
        return self.corpus.hashes() | ({"(parser)": self.parser.sha256} if self.parser else {})


def open_inputs(settings: ParseSettings) -> Inputs:
    corpus = corpus_of(settings, settings.corpus, need_authors=False)
    return Inputs(corpus, find_parser(settings.model) if settings.model else None)


def run(session: Session, settings: ParseSettings, inputs: Inputs) -> Outcome:
    texts = inputs.corpus.texts
    ids = [text.id for text in texts]
    _plan(session, settings, texts).approve(session)
    tables = {
        "texts": pd.DataFrame({"text": ids, "author": [text.author for text in texts]}),
        "findings": findings_table(list(skipped_files(inputs.corpus.skipped))),
    }
    if settings.verse:
        forms = pd.DataFrame(scan_texts(session, texts))
        forms["feet"] = pd.to_numeric(forms.feet, errors="coerce").round().astype("Int64")
        tables["verse"] = tables["texts"][["text"]].join(forms)
        if not inputs.parser:
            return Outcome(settings, tables)
    trees = settings.stages == "trees"
    printed = settings.typography == "printed"
    parses, new = parse_texts(session, texts, inputs.parser, trees, printed)

    names = _file_names(ids)
    tables["texts"] = tables["texts"].assign(
        sentences=[words["sentence"][-1].as_py() if len(words) else 0 for words in parses],
        tokens=[len(words) for words in parses],
        cached=~new,
        file=[f"conllu/{name}.conllu" for name in names],
    )
    tags = pa.concat_tables(parses)["upos"].value_counts().flatten()
    tags = pa.table(tags, ["upos", "tokens"]).to_pandas()
    tables["tags"] = tags.sort_values("upos", ignore_index=True)
    tables["sample"] = sample_sentence(texts, parses)
    files: dict[str, Callable[[], bytes]] = {
        file: partial(_conllu, words, name)
        for file, words, name in zip(tables["texts"].file, parses, ids, strict=True)
    }
    files["conllu/metadata.csv"] = partial(_metadata, texts, names)
    return Outcome(settings, tables, {"words": partial(_batches, ids, parses)}, files=files)


def _plan(session: Session, settings: ParseSettings, texts: Sequence[Text]) -> Plan:
    size = sum(text.size for text in texts)
    return Plan(
        fragments={0: len(texts)},
        tasks=1 + size // PIECE,
        task_memory=PARSER_MEMORY,
        result_memory=MEMORY_A_BYTE * size,
        disk=DISK_A_BYTE * size,
        core_seconds=size / BYTES_A_SECOND[settings.stages],
        threads=session.threads,
        remedy="Parse the corpus in parts: each text's parse is cached.",
    )


def _file_names(ids: Sequence[str]) -> list[str]:
    """A safe, distinct name for each text.

    A table's ids may hold anything, and some systems do not tell capitals apart.
    """
    names = []
    taken = set()
    for number, name in enumerate(ids):
        name = re.sub(r"[^\w,.'() -]|^\W", "_", name)[:60].strip()
        while name.casefold() in taken:
            name += f"-{number}"
        taken.add(name.casefold())
        names.append(name)
    return names


def _conllu(words: pa.Table, name: str) -> bytes:
    return "".join(write_conllu(words, name)).encode()


def _metadata(texts: Sequence[Text], names: Sequence[str]) -> bytes:
    """So that the folder of CoNLL-U is itself a corpus."""
    table = pd.DataFrame([text.fields for text in texts], dtype="str").fillna("")
    table = table.drop(columns="text").assign(file=[f"{name}.conllu" for name in names])
    table.columns = escaped(pd.Series(table.columns))
    return table.apply(escaped).to_csv(index=False, lineterminator="\n").encode()


def _batches(ids: Sequence[str], parses: Sequence[pa.Table]) -> Iterator[pa.RecordBatch]:
    named = [
        words.add_column(0, "text", pa.repeat(name, len(words)))
        for name, words in zip(ids, parses, strict=True)
    ]
    whole = pa.concat_tables(named).combine_chunks()
    empty = pa.RecordBatch.from_pylist([], SCHEMA.insert(0, pa.field("text", pa.string())))
    yield from whole.to_batches(2**20) or [empty]
