"""Markdown and CoNLL-U."""

import re
from collections.abc import Iterator

from stylodist.corpus.formats.web import html
from stylodist.corpus.reading import Reading
from stylodist.errors import StylodistError

_FRONT_MATTER = re.compile(r"---\s*\n\w[\w -]*:.{0,20000}?\n(?:---|\.\.\.)\s*\n", re.S)
_LINE_END = re.compile(r"SpacesAfter=(?:\\[rst])*\\n(?:\\[rstn])*|<br/>|</p>")
_ID = re.compile(r"(\d{1,9})(?:([-.])(\d{1,9}))?")


def markdown(content: str, name: str, reading: Reading) -> str:
    """As it would be shown: without front matter, link targets or markup."""
    from markdown_it import MarkdownIt

    front = _FRONT_MATTER.match(content)
    return html(MarkdownIt().render(content[front.end() :] if front else content), name, reading)


def conllu(content: str, name: str) -> str:
    """The words as written: a multiword token stands for its parts.

    A sentence takes a line, unless the file says where its lines end.
    """
    parts = []
    covered = 0  # The last word that a multiword token has stood for.
    between = " " if _LINE_END.search(content) else "\n"
    for line in conllu_lines(content, name):
        if line is None:
            parts.append(between)
            covered = 0
        elif line[0] > covered:
            _, covered, cells = line
            ends = sum(mark.count("\\n") or 1 for mark in _LINE_END.findall(cells[9]))
            space = "" if "SpaceAfter=No" in cells[9] else " "
            parts.append(cells[1] + ("\n" * ends or space))
    return "".join(parts)


def conllu_lines(content: str, name: str) -> Iterator[tuple[int, int, list[str]] | None]:
    """(id, a multiword token's last id or 0, cells), or None between sentences. No empty nodes."""
    for number, line in enumerate(re.split(r"\r*\n|\r", content), 1):
        if not line.strip():
            yield None
        elif not line.startswith("#"):
            cells = line.split("\t")
            if len(cells) != 10 or not (place := _ID.fullmatch(cells[0])):
                raise StylodistError(
                    f"{name}, line {number}, is not a CoNLL-U line of ten columns."
                )
            if place[2] != ".":
                yield int(place[1]), int(place[3] or 0), cells
