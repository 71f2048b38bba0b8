"""Word documents and e-books, which are zips of XML."""

import posixpath
from typing import Any
from urllib.parse import unquote
from zipfile import ZipFile

from lxml import etree

from stylodist.corpus.archive import open_zip, unpack
from stylodist.corpus.decoding import decode
from stylodist.corpus.formats.markup import html, parse_xml, tag
from stylodist.corpus.limits import TEXT_BYTES, check_size
from stylodist.errors import StylodistError

_MARKS = {"p": "\n", "br": "\n", "cr": "\n", "tab": " ", "nobreakhyphen": "-"}
_NOT_TEXT = ("del", "movefrom", "fallback", "ppr", "rt")


def docx(data: bytes, name: str) -> tuple[str, str]:
    """The body with its tracked changes accepted, without notes, comments or page headers."""
    with open_zip(data, name) as archive:
        targets = (
            link.get("Target", "")
            for link in _tree(archive, "_rels/.rels", name).iter("{*}Relationship")
            if link.get("Type", "").endswith("/officeDocument")
        ) if "_rels/.rels" in archive.namelist() else iter(())  # fmt: skip
        root = _tree(archive, next(targets, "word/document.xml").lstrip("/"), name)
    parts, walk = [], etree.iterwalk(root, events=("start",))
    for _, element in walk:
        if (kind := tag(element)) in _NOT_TEXT:
            walk.skip_subtree()
        parts.append(element.text or "" if kind == "t" else _MARKS.get(kind, ""))
    return "".join(parts), "docx"


def epub(data: bytes, name: str) -> tuple[str, str]:
    """The chapters in reading order, without the contents page and what is off that order."""
    with open_zip(data, name) as archive:
        container = _tree(archive, "META-INF/container.xml", name)
        path = next((file.get("full-path", "") for file in container.iter("{*}rootfile")), "")
        package = _tree(archive, path, name)
        items = {item.get("id"): item for item in package.iter("{*}item")}
        order = (
            items[x.get("idref")] for x in package.iter("{*}itemref") if x.get("linear") != "no"
        )
        pages = dict.fromkeys(
            posixpath.normpath(
                posixpath.join(posixpath.dirname(path), unquote(item.get("href", "")))
            )
            for item in order
            if "nav" not in item.get("properties", "").split()
            and "html" in item.get("media-type", "html")
        )
        check_size(name, sum(archive.getinfo(page).file_size for page in pages), TEXT_BYTES)
        if "META-INF/encryption.xml" in archive.namelist():
            locked = _tree(archive, "META-INF/encryption.xml", name).iter("{*}CipherReference")
            if any(unquote(part.get("URI", "")) in pages for part in locked):
                raise StylodistError(f"{name} is copy-protected, so its text cannot be read.")
        return "\n".join(html(_text(archive, page, name), name) for page in pages), "epub"


def _text(archive: ZipFile, entry: str, name: str) -> str:
    return decode(unpack(archive, entry, name, TEXT_BYTES), f"{entry} in {name}")[0]


def _tree(archive: ZipFile, entry: str, name: str) -> Any:
    return parse_xml(_text(archive, entry, name), f"{entry} in {name}")
