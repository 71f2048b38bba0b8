"""Markdown and CoNLL-U."""

import re

from stylodist.corpus.formats.markup import html
from stylodist.errors import StylodistError

_FRONT_MATTER = re.compile(r"---\s*\n\w[\w -]*:.{0,20000}?\n(?:---|\.\.\.)\s*\n", re.S)
_ID = re.compile(r"(\d{1,9})(?:([-.])(\d{1,9}))?")


def markdown(content: str, name: str) -> str:
    """As it would be shown: without front matter, link targets or markup."""
    from markdown_it import MarkdownIt

    front = _FRONT_MATTER.match(content)
    return html(MarkdownIt().render(content[front.end() :] if front else content), name)


def conllu(content: str, name: str) -> str:
    """The words as written: a multiword token stands for its parts, and empty nodes for nothing."""
    parts, covered = [], 0
    for number, line in enumerate(re.split(r"\r*\n|\r", content), 1):
        if not line.strip():
            parts.append("\n")
            covered = 0
        elif not line.startswith("#"):
            cells = line.split("\t")
            if len(cells) != 10 or not (place := _ID.fullmatch(cells[0])):
                raise StylodistError(
                    f"{name}, line {number}, is not a CoNLL-U line of ten columns."
                )
            if place[2] != "." and int(place[1]) > covered:
                parts.append(cells[1] + " " * ("SpaceAfter=No" not in cells[9]))
                covered = int(place[3] or 0)
    return "".join(parts)
