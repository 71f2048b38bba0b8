"""HTML: a page's own text, without what its site or its publisher put around it."""

import re
from functools import partial
from typing import Any

from lxml import etree

from stylodist.corpus.formats.markup import (
    INLINE,
    attribute,
    is_named,
    layout,
    line_of,
    names,
    tag,
    words_of,
)
from stylodist.corpus.limits import HTML_DEPTH
from stylodist.corpus.marks import PAGE_BREAK, division_mark
from stylodist.corpus.reading import Reading
from stylodist.errors import StylodistError

_NEVER_SHOWN = names("head title script style template noscript nav rt rp")
_NOTE = re.compile("noteref|(foot|end)note")
_CONTROLS = names("button select textarea svg iframe")
_WITHIN_WORDS = names("s q dfn var samp kbd time data bdo nobr acronym")
_PAGE_NUMBERS = names("pagenum pageno pagenumber pagebreak pb wspagenum linenum xebookmakerpageno")
# Classes, roles and EPUB's types, without their hyphens.
_PUBLISHERS = names(
    "toc tableofcontents landmarks loi pagelist titlepage halftitlepage copyrightpage colophon"
    " imprint footnote footnotes fnanchor transnote tnote sidenote navigation banner contentinfo"
    " mweditsection references wsnoexport sronly"
)
_HIDDEN = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.I)
_HEADINGS = names("h1 h2 h3 h4 h5 h6")
_ARTICLES = names("article section blockquote main")
_SELF_CLOSED = re.compile(r"<(title|script|style|textarea|iframe)\b[^<>]{0,999}/>", re.I)
_EMPTY_ANCHOR = re.compile(r"<(a|span|div)\b([^<>]{0,999})/>", re.I)
_LEAST_LINKS = 3
_LINKED_SHARE = 0.6  # Of a list's letters. The rest of a table of contents is numbers and a title.


def html(content: str, name: str, reading: Reading) -> str:
    """The text of a page."""
    root = parse_html(content, name)
    return "" if root is None else text_of(root, name, reading)


def parse_html(content: str, name: str) -> Any:
    """The root, which keeps any text that stands after the page's end."""
    parser = etree.HTMLParser(
        encoding="utf-8", remove_comments=True, remove_pis=True, no_network=True, huge_tree=True
    )
    # In XHTML <title/> is empty. To an HTML parser it would be the rest of the page.
    page = _SELF_CLOSED.sub("", re.sub(r"</(?:body|html)\s*>", " ", content, flags=re.I))
    page = "<html>" + _EMPTY_ANCHOR.sub(r"<\1\2></\1>", page)
    root = etree.fromstring(page.encode(errors="replace"), parser)
    if any("depth" in error.message.lower() for error in parser.error_log):
        raise StylodistError(f"{name} is nested beyond the limit of {HTML_DEPTH:,}.")
    return root


def text_of(root: Any, name: str, reading: Reading) -> str:
    """The text of a parsed page."""
    return words_of(root, partial(_rule, reading))


def is_list_of_links(element: Any, least: int = _LEAST_LINKS) -> bool:
    """Whether it is a table of contents or a menu."""
    links = [link for link in element.iter("{*}a") if link.get("href")]
    if len(links) < least:
        return False
    return sum(map(_letters, links)) > _LINKED_SHARE * _letters(element)


def _letters(element: Any) -> int:
    return sum(len(word) for piece in element.itertext() for word in piece.split())


def _rule(reading: Reading, element: Any, name: str) -> tuple[str, str] | str:
    meaning = f"{element.get('epub:type', '')} {element.get('role', '')}"
    if name in _NEVER_SHOWN or _NOTE.search(meaning):
        return layout(element, name, dropped=True)
    if reading.dropped and is_named(element, name, reading.dropped):
        return layout(element, name, dropped=True)
    if not reading.literal:
        kinds = f"{meaning} {element.get('class', '')} {attribute(element, 'type')}".lower()
        words = set(re.sub(r"doc-|[-_]", "", kinds).split())
        if words & _PAGE_NUMBERS and _letters(element) < 30:
            return PAGE_BREAK if name in INLINE else "\n"
        if words & _PUBLISHERS or _is_furniture(element, name, words):
            return layout(element, name, dropped=True)
        if name in _WITHIN_WORDS:
            return "", ""
    if name in _HEADINGS:
        title = line_of(
            element,
            lambda each, inner: ("", "") if inner in _HEADINGS else _rule(reading, each, inner),
        )
        return "\n" + division_mark(title, int(name[1])), "\n"
    return layout(element, name)


def _is_furniture(element: Any, name: str, kinds: set[str]) -> bool:
    if name in _CONTROLS or element.get("hidden") is not None:
        return True
    if name != "body" and _HIDDEN.search(element.get("style", "")):
        return True
    if name == "sup":
        return "reference" in kinds  # MediaWiki's mark of a note.
    if name == "header":
        inner = {tag(each) for each in element.iter()}
        if inner & _HEADINGS and "a" not in inner:
            return False  # A chapter's title. A site's would link to its home.
    if name in ("header", "footer", "aside") and "pgboilerplate" not in kinds:
        # Within an article they hold its title, or a letter's close.
        return not any(tag(parent) in _ARTICLES for parent in element.iterancestors())
    return name in ("ul", "ol", "table") and is_list_of_links(element)
