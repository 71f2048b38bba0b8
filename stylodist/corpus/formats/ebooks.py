"""E-books: EPUB and FictionBook."""

import posixpath
from functools import partial
from typing import Any
from urllib.parse import unquote

from stylodist.corpus.archive import open_zip
from stylodist.corpus.formats import web
from stylodist.corpus.formats.markup import (
    is_named,
    layout,
    line_of,
    names,
    parse_xml,
    part_text,
    part_tree,
    tag,
    words_of,
)
from stylodist.corpus.limits import TEXT_BYTES, check_size
from stylodist.corpus.marks import division_mark
from stylodist.corpus.reading import Reading
from stylodist.errors import StylodistError

# As EPUB 2's guide calls the pages that are the publisher's.
_PUBLISHERS_PAGES = names("toc cover title-page copyright-page colophon index loi lot notes")
_PAGE_LENGTH = 20_000  # Characters. A longer file holds chapters too, whatever the guide calls it.


def epub(data: bytes, name: str, reading: Reading) -> tuple[str, str]:
    """The chapters in reading order, without the publisher's pages and what is off that order."""
    with open_zip(data, name) as archive:
        container = part_tree(archive, "META-INF/container.xml", name)
        path = next((file.get("full-path", "") for file in container.iter("{*}rootfile")), "")
        package = part_tree(archive, path, name)
        pages = _reading_order(package, path)
        check_size(name, sum(archive.getinfo(page).file_size for page in pages), TEXT_BYTES)
        if "META-INF/encryption.xml" in archive.namelist():
            locked = part_tree(archive, "META-INF/encryption.xml", name).iter("{*}CipherReference")
            if any(unquote(part.get("URI", "")) in pages for part in locked):
                raise StylodistError(f"{name} is copy-protected, so its text cannot be read.")
        guided = {
            _entry(path, reference.get("href", ""))
            for reference in package.iter("{*}reference")
            if reference.get("type") in _PUBLISHERS_PAGES
        }
        chapters = []
        for page in pages:
            root = web.parse_html(part_text(archive, page, name), name)
            if root is None:
                continue
            publishers = not reading.literal and len(pages) > 1 and web.is_list_of_links(root)
            chapter = "" if publishers else web.text_of(root, name, reading)
            if reading.literal or page not in guided or len(chapter) > _PAGE_LENGTH:
                chapters.append(chapter)
        return "\n".join(chapters), "epub"


def fb2(content: str, name: str, reading: Reading) -> str:
    """A FictionBook's body, without its description or notes."""
    return fb2_text(parse_xml(content, name), name, reading)


def fb2_text(root: Any, name: str, reading: Reading) -> str:
    """As `fb2`, of a parsed file."""
    return words_of(root, partial(_fb2_rule, reading))


def _reading_order(package: Any, path: str) -> list[str]:
    items = {item.get("id"): item for item in package.iter("{*}item")}
    spine = (
        items[reference.get("idref")]
        for reference in package.iter("{*}itemref")
        if reference.get("linear") != "no"
    )
    pages = (
        _entry(path, item.get("href", ""))
        for item in spine
        if "nav" not in item.get("properties", "").split()
        and "html" in item.get("media-type", "html")
    )
    return list(dict.fromkeys(pages))


def _entry(package: str, link: str) -> str:
    """A link to a place within a page keeps its #, and so names no whole page."""
    return posixpath.normpath(posixpath.join(posixpath.dirname(package), unquote(link)))


def _fb2_rule(reading: Reading, element: Any, name: str) -> tuple[str, str] | str:
    dropped = (
        name in ("description", "binary", "stylesheet")
        or (name == "body" and element.get("name") in ("notes", "comments"))
        or (name == "a" and element.get("type") == "note")
        or (name == "annotation" and not reading.literal)
        or (bool(reading.dropped) and is_named(element, name, reading.dropped))
    )
    if name == "section" and not dropped:
        title = element.find("{*}title")
        level = 1 + sum(tag(parent) == "section" for parent in element.iterancestors())
        line = "" if title is None else line_of(title, partial(_fb2_rule, reading))
        return "\n" + division_mark(line, level), "\n"
    return layout(element, name, dropped)
