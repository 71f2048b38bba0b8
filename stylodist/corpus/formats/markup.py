"""TEI and other XML, HTML and FictionBook. Nothing is ever fetched from outside the file."""

import re
from collections.abc import Callable
from html import escape
from html.entities import html5
from typing import Any

from lxml import etree

from stylodist.corpus.limits import HTML_DEPTH, XML_DEPTH
from stylodist.errors import StylodistError


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


# These can stand inside a word. Any other element parts the words around it.
_INLINE = _names(
    "a abbr add am b bdi big c cite code corr damage del em emph emphasis ex expan font foreign g"
    " hi i ins mark name orig pb persname placename reg ruby seg sic small span strike"
    " strikethrough strong sub subst sup supplied tt u unclear wbr choice app lem"
    " anchor milestone"
)
_NOT_TEI = _names(
    "teiheader titlepage docauthor note speaker fw del rdg standoff facsimile sourcedoc figdesc"
)
_EDITED = _names("sic orig abbr")  # Within a choice, the editor's reading is taken.
_NOT_HTML = _names("head script style template noscript nav rt rp")
_DECLARATION = re.compile(r"\s*<\?xml\s[^>]*\?>")
_ENTITY = re.compile(r"&([A-Za-z][A-Za-z0-9]{1,31};)")
_SELF_CLOSED = re.compile(r"<(title|script|style|textarea|iframe)\b[^<>]{0,999}/>", re.I)
_JOINED = re.compile(r"(?:[-¬]\s*|(?<!\s)\s+)?\0\s*")


def tag(element: Any) -> str:
    return element.tag.rpartition("}")[2].lower() if isinstance(element.tag, str) else ""


def parse_xml(content: str, name: str) -> Any:
    """HTML's entities are understood, and a fragment needs no root."""
    start = _DECLARATION.match(content)
    body = content[start.end() :] if start else content
    body = _ENTITY.sub(lambda m: escape(html5[m[1]]) if m[1] in html5 else m[0], body)
    if "<!DOCTYPE" not in body[:10_000]:
        body = f"<text>{body}</text>"
    options = {"resolve_entities": "internal", "no_network": True, "load_dtd": False}
    parser = etree.XMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, **options)
    try:
        return etree.fromstring(body.encode(errors="replace"), parser)
    except etree.XMLSyntaxError as error:
        if "depth" in error.msg.lower():
            raise StylodistError(f"{name} is nested beyond the limit of {XML_DEPTH}.") from None
        raise StylodistError(f"{name} is not well-formed XML: {error.msg}.") from None


def words_of(root: Any, dropped: Callable[[Any], bool]) -> str:
    parts, walk = [], etree.iterwalk(root, events=("start", "end"))
    for event, element in walk:
        joins = element.get("break") == "no"
        edge = "" if joins or tag(element) in _INLINE else "\n"
        if event == "end":
            parts += [edge, "\0" * joins, element.tail or ""]
        elif dropped(element):
            walk.skip_subtree()
        else:
            parts += [edge, element.text or ""]
    text = "".join(parts)
    return _JOINED.sub("", text) if "\0" in text else text


def xml(content: str, name: str) -> str:
    root = parse_xml(content, name)
    first = root if tag(root) != "text" or len(root) != 1 else root[0]
    dropped = {"html": _not_html, "fictionbook": _not_fb2}.get(tag(first), _not_tei)
    for choice in root.iter("{*}choice", "{*}subst", "{*}app"):  # Spaces in these are only layout.
        choice.text = None
        for reading in choice:
            reading.tail = None
    return words_of(root, dropped)


def fb2(content: str, name: str) -> str:
    return words_of(parse_xml(content, name), _not_fb2)


def html(content: str, name: str) -> str:
    parser = etree.HTMLParser(
        encoding="utf-8", remove_comments=True, remove_pis=True, no_network=True, huge_tree=True
    )
    # In XHTML <title/> is empty. To an HTML parser it would be the rest of the page.
    page = "<html>" + _SELF_CLOSED.sub("", re.sub(r"</(?:body|html)\s*>", " ", content, flags=re.I))
    root = etree.fromstring(page.encode(errors="replace"), parser)
    if any("depth" in error.message.lower() for error in parser.error_log):
        raise StylodistError(f"{name} is nested beyond the limit of {HTML_DEPTH:,}.")
    return "" if root is None else words_of(root, _not_html)


def tei_header(content: str, name: str) -> tuple[str, str]:
    """The author and the title, where a TEI header gives them."""
    end = re.search(r"</(?:\w+:)?titleStmt\s*>", content)
    start = end and re.search(r"<(?:\w+:)?titleStmt\b", content[: end.start()])
    if not (start and end):
        return "", ""
    plain = "<!DOCTYPE" not in content[:10_000] and ":" not in start[0]
    try:
        root = parse_xml(content[start.start() : end.end()] if plain else content, name)
    except StylodistError:
        try:
            root = parse_xml(content, name)
        except StylodistError:
            return "", ""  # Reading the text will name the fault.
    for statement in root.iter("{*}titleStmt"):
        authors = [author.find("{*}persName") for author in statement.findall("{*}author")]
        people = (
            p if p is not None else a
            for p, a in zip(authors, statement.findall("{*}author"), strict=True)
        )
        title = statement.find("{*}title")
        return " & ".join(filter(None, map(_line, people))), "" if title is None else _line(title)
    return "", ""


def _line(element: Any) -> str:
    text = words_of(element, lambda each: tag(each) in ("idno", "note"))
    return " ".join(text.removesuffix(element.tail or "").split())


def _not_tei(element: Any) -> bool:
    name = tag(element)
    return name in _NOT_TEI or (name in _EDITED and tag(element.getparent()) == "choice")


def _not_html(element: Any) -> bool:
    kind = f"{element.get('epub:type')} {element.get('role')}"
    return (
        tag(element) in _NOT_HTML
        or tag(element) == "title"
        or bool(re.search("noteref|(foot|end)note", kind))
    )


def _not_fb2(element: Any) -> bool:
    name = tag(element)
    notes = (name == "body" and element.get("name") in ("notes", "comments")) or (
        name == "a" and element.get("type") == "note"
    )
    return notes or name in ("description", "binary", "stylesheet")
