"""A parse as a table with a row for each word, and as CoNLL-U."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any

import pyarrow as pa

from stylodist.corpus.formats.lines import conllu_lines

SCHEMA = pa.schema(
    [
        *((name, pa.int32()) for name in ("sentence", "id")),
        *((name, pa.string()) for name in ("form", "lemma", "upos", "xpos", "feats")),
        ("head", pa.int32()),
        *((name, pa.string()) for name in ("deprel", "misc")),
        # A token of several words, such as German zum: itself on its first word, "" on the rest.
        ("surface", pa.string()),
    ]
)


def table_of(rows: Iterable[tuple[Any, ...]]) -> pa.Table:
    columns = list(zip(*rows, strict=True)) or [()] * len(SCHEMA)
    return pa.table([pa.array(c, f.type) for c, f in zip(columns, SCHEMA, strict=True)], SCHEMA)


def read_conllu(content: str, name: str) -> pa.Table:
    return table_of(_rows(content, name))


def _rows(content: str, name: str) -> Iterator[tuple[Any, ...]]:
    sentence, token, covered = 0, ["", ""], 0
    for line in conllu_lines(content, name):
        if line is None:
            continue
        first, last, cells = line
        if last:
            token, covered = cells, last
            continue
        sentence += first == 1 or not sentence
        head = int(cells[6]) if cells[6].isdecimal() and len(cells[6]) < 9 else None
        surface, misc = None, cells[9]
        if covered:
            surface, misc = token[1], token[9] if first == covered else "_"
            token[1], covered = "", covered * (first < covered)
        yield sentence, first, *cells[1:6], head, cells[7], misc, surface


def write_conllu(words: pa.Table, name: str) -> Iterator[str]:
    """The lines of one text."""
    yield f"# newdoc id = {' '.join(name.split())}\n"
    rows = zip(*(words[field].to_pylist() for field in SCHEMA.names), strict=True)
    for number, group in groupby(rows, key=lambda row: row[0]):
        sentence, lines, text = list(group), [], ""
        for place, (_, id_, form, *tags, head, deprel, misc, surface) in enumerate(sentence):
            last = place
            while surface and last + 1 < len(sentence) and sentence[last + 1][-1] == "":
                last += 1
            after = sentence[last][-2]
            if surface:
                lines.append([f"{id_}-{id_ + last - place}", surface, *"_" * 7, after])
            if surface != "":
                text += (surface or form) + " " * ("SpaceAfter=No" not in after)
            own = misc if surface is None else "_"
            lines.append([id_, form, *tags, "_" if head is None else head, deprel, "_", own])
        yield f"# sent_id = {number}\n# text = {text.strip()}\n"
        yield from ("\t".join(map(str, cells)) + "\n" for cells in lines)
        yield "\n"
