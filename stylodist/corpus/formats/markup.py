"""What all the XML and HTML formats share. Nothing is ever fetched from outside the file."""

import re
from collections.abc import Callable, Iterable
from html import escape
from typing import Any
from zipfile import ZipFile

from lxml import etree

from stylodist.corpus.archive import unpack
from stylodist.corpus.decoding import decode
from stylodist.corpus.entities import character_named
from stylodist.corpus.limits import TEXT_BYTES, XML_DEPTH
from stylodist.corpus.marks import HYPHENATED, resolved, without_divisions
from stylodist.errors import StylodistError

Rule = Callable[[Any, str], tuple[str, str] | str]
"""From an element and its tag, to what stands before and after its text, or instead of it."""


def names(text: str) -> frozenset[str]:
    """The set of the names in a list that is written with spaces."""
    return frozenset(text.split())


# These can stand inside a word. Any other element parts the words around it.
INLINE = names(
    "a abbr add am b bdi big c cite code corr damage del em emph emphasis ex expan font foreign g"
    " hi i ins mark name orig persname placename reg ruby seg sic small span strike"
    " strikethrough strong sub subst sup supplied tt u unclear wbr choice app lem anchor"
)
_EMPTY_MARKERS = names("pb milestone")
_DECLARATION = re.compile(r"\s*<\?xml\s[^>]*\?>")
_PROLOG = 10_000  # Characters within which a document type is declared.
_ENTITY = re.compile(r"&([A-Za-z_][\w.-]{0,63});")
_DECLARED = re.compile(r"<!ENTITY\s+([^\s%]+)")
_SUBSET = re.compile(r"<!DOCTYPE[^\[>]{0,999}\[.*?\]\s*>", re.S)
_PARAMETER_ENTITY = re.compile(r"""<!ENTITY\s+%(?:[^>"']|"[^"]*"|'[^']*'){0,999}>|%[\w.-]+;""")


def tag(element: Any) -> str:
    """The element's name in lower case, without its namespace."""
    return element.tag.rpartition("}")[2].lower() if isinstance(element.tag, str) else ""


def attribute(element: Any, name: str) -> str:
    """The value of the attribute with this name in any namespace, or nothing."""
    return next((value for key, value in element.items() if key.rpartition("}")[2] == name), "")


def parse_xml(content: str, name: str) -> Any:
    """The root. A fragment needs none, and entities need no DTD."""
    declaration = _DECLARATION.match(content)
    body = _with_entities(content[declaration.end() :] if declaration else content)
    if "<!DOCTYPE" not in body[:_PROLOG]:
        body = f"<text>{body}</text>"
    parser = etree.XMLParser(
        encoding="utf-8",
        remove_comments=True,
        remove_pis=True,
        collect_ids=False,
        resolve_entities="internal",
        no_network=True,
        load_dtd=False,
    )
    try:
        return etree.fromstring(body.encode(errors="replace"), parser)
    except etree.XMLSyntaxError as error:
        if "depth" in error.msg.lower():
            raise StylodistError(f"{name} is nested beyond the limit of {XML_DEPTH}.") from None
        raise StylodistError(f"{name} is not well-formed XML: {error.msg}.") from None


def part_text(archive: ZipFile, entry: str, name: str) -> str:
    """A part of a document that is a zip, decoded."""
    return decode(unpack(archive, entry, name, TEXT_BYTES), f"{entry} in {name}")[0]


def part_tree(archive: ZipFile, entry: str, name: str) -> Any:
    """A part of a document that is a zip, parsed."""
    return parse_xml(part_text(archive, entry, name), f"{entry} in {name}")


def words_of(root: Any, rule: Rule) -> str:
    """The text within an element, with each element inside it treated as the rule says."""
    parts = []
    closings: list[str] = []
    walk = etree.iterwalk(root, events=("start", "end"))
    for event, element in walk:
        if event == "end":
            parts.append(closings.pop())
            if element.tail and closings:
                parts.append(element.tail)
        elif isinstance(edges := rule(element, tag(element)), str):
            closings.append(edges)
            walk.skip_subtree()
        else:
            parts.append(edges[0])
            closings.append(edges[1])
            if element.text:
                parts.append(element.text)
    return resolved("".join(parts))


def line_of(element: Any, rule: Rule) -> str:
    """An element's text on one line."""
    return " ".join(without_divisions(words_of(element, rule)).split())


def layout(element: Any, name: str, dropped: bool = False) -> tuple[str, str] | str:
    """The usual rule: a block takes lines of its own, and an inline element takes nothing."""
    if element.get("break") == "no":
        return HYPHENATED if dropped else ("", HYPHENATED)
    edge = "" if name in INLINE or name in _EMPTY_MARKERS else "\n"
    return edge if dropped else (edge, edge)


def is_named(element: Any, name: str, selectors: Iterable[str]) -> bool:
    """Whether the user named it: as `stage`, or by its type or class as `div:preface`."""
    kinds = f"{element.get('type', '')} {element.get('class', '')}".lower().split()
    for selector in selectors:
        wanted, _, kind = selector.partition(":")
        if wanted in (name, name.rstrip("0123456789")) and (not kind or kind in kinds):
            return True
    return False


def _with_entities(body: str) -> str:
    """With characters for the entities that the file leaves to a DTD, which is not loaded.

    An entity that names no character stands for shared matter, such as a funder's name.
    """
    declared = {"amp", "lt", "gt", "quot", "apos"}
    start = body.find("<!DOCTYPE", 0, _PROLOG)
    if start >= 0 and (subset := _SUBSET.match(body, start)):
        declared |= set(_DECLARED.findall(subset[0]))
        body = body[:start] + _PARAMETER_ENTITY.sub("", subset[0]) + body[subset.end() :]

    def character(entity: re.Match[str]) -> str:
        return entity[0] if entity[1] in declared else escape(character_named(entity[1]) or " ")

    return _ENTITY.sub(character, body)
