"""What a TEI file says of itself: its author and title, and the texts that a corpus file holds."""

import re
from contextlib import suppress
from typing import Any, NamedTuple

from lxml import etree

from stylodist.corpus.formats.markup import layout, line_of, parse_xml
from stylodist.errors import StylodistError

_NOBODY = re.compile(
    r"\W*(?:anon|an[oó]n[iy]m\w{0,3}|unknown|unbekannt|inconnu|аноним|неизвестный(?: автор)?)\W*",
    re.I,
)


class Header(NamedTuple):
    author: str = ""
    title: str = ""


class Member(NamedTuple):
    name: str  # Its id, or else its number.
    header: Header
    data: bytes  # A TEI file of its own.


def header_of(content: str, name: str) -> Header:
    """The author and the title, where a header gives them. Reading the text names any fault."""
    end = re.search(r"</(?:\w+:)?titleStmt\s*>", content)
    start = end and re.search(r"<(?:\w+:)?titleStmt\b", content[: end.start()])
    if not (start and end):
        return Header()
    # The statement alone is much quicker to parse, unless it needs the file's declarations.
    if "<!ENTITY" not in content[: start.start()]:
        with suppress(StylodistError):
            return _header(parse_xml(content[start.start() : end.end()], name))
    with suppress(StylodistError):
        return _header(parse_xml(content, name))
    return Header()


def members_of(content: str, name: str) -> list[Member]:
    """The texts of a `teiCorpus`, each with its own header. Any other file has none."""
    if not re.search(r"<(?:\w+:)?teiCorpus\b", content[:10_000]):
        return []
    try:
        root = parse_xml(content, name)
    except StylodistError:
        return []
    texts = list(root.iter("{*}TEI", "{*}TEI.2"))
    ids = [text.get("{http://www.w3.org/XML/1998/namespace}id", text.get("id")) for text in texts]
    if not all(ids) or len(set(ids)) < len(ids):
        ids = [f"{number:0{len(str(len(texts)))}}" for number in range(1, len(texts) + 1)]
    members = []
    for text_id, text in zip(ids, texts, strict=True):
        own = _header(text)
        # The corpus's author holds for a text that leaves the matter unsaid.
        unsaid = text.find("{*}teiHeader/{*}fileDesc/{*}titleStmt/{*}author") is None
        author = _header(text.getparent().find("{*}teiHeader")).author if unsaid else own.author
        data = etree.tostring(text, encoding="utf-8", with_tail=False)
        members.append(Member(text_id, Header(author, own.title), data))
    return members


def _header(root: Any) -> Header:
    statement = None if root is None else next(root.iter("{*}titleStmt"), None)
    if statement is None:
        return Header()
    people = []
    for author in statement.findall("{*}author"):
        person = author.find("{*}persName")
        people.append(_line(author if person is None else person))
    named = (person for person in people if person and not _NOBODY.fullmatch(person))
    title = statement.find("{*}title")
    return Header(" & ".join(named), "" if title is None else _line(title))


def _line(element: Any) -> str:
    return line_of(element, lambda each, name: layout(each, name, name in ("idno", "note")))
