"""From a file's bytes to the author's words, by its extension."""

import re
from collections.abc import Callable
from contextlib import suppress

from stylodist.corpus.archive import open_zip, unpack
from stylodist.corpus.decoding import decode
from stylodist.corpus.formats import ebooks, lines, office, pdf, rtf, tei, web
from stylodist.corpus.formats.markup import parse_xml, tag
from stylodist.corpus.limits import TEXT_BYTES
from stylodist.corpus.reading import Reading
from stylodist.errors import StylodistError

Reader = Callable[[bytes, str, Reading], tuple[str, str]]
"""From the bytes, the file's name for messages and the options, to the text and its encoding."""

XML = (".xml", ".tei")
HTML = (".html", ".htm", ".xhtml")
PLAIN = ("", ".txt")  # Markup in these is residue. A table's cell has no extension.
_XML_START = re.compile(r"\s*<(?:\?xml\s|TEI[\s.>]|FictionBook\s)")
_HTML_START = re.compile(r"\s*<(?:!DOCTYPE\s+html|html[\s>])", re.I)


def suffix_of(name: str) -> str:
    """The extension of a format that is read, in lower case; or nothing."""
    last = name.rpartition("/")[2].lower()
    suffix = ".fb2.zip" if last.endswith(".fb2.zip") else "." + last.rpartition(".")[2]
    return suffix if suffix in READERS and last.endswith(suffix) else ""


def _decoded(convert: Callable[[str, str, Reading], str]) -> Reader:
    def read(data: bytes, name: str, reading: Reading) -> tuple[str, str]:
        content, encoding = decode(data, name, reading.encoding)
        return convert(content, name, reading), encoding

    return read


def _plain(content: str, name: str, reading: Reading) -> str:
    """The text itself, unless it is a whole document of another format under the wrong name."""
    if reading.literal:
        return content
    if content.startswith(rtf.SIGNATURE):
        return rtf.text_of(content, name)
    if _HTML_START.match(content):
        return web.html(content, name, reading)
    if _XML_START.match(content):
        with suppress(StylodistError):  # Its tags are then removed one by one.
            return _xml(content, name, reading)
    return content


def _xml(content: str, name: str, reading: Reading) -> str:
    root = parse_xml(content, name)
    first = root[0] if tag(root) == "text" and len(root) == 1 else root
    text_of = {"html": web.text_of, "fictionbook": ebooks.fb2_text}.get(tag(first), tei.text_of)
    return text_of(root, name, reading)


def _zipped_fb2(data: bytes, name: str, reading: Reading) -> tuple[str, str]:
    with open_zip(data, name) as archive:
        names = [entry for entry in archive.namelist() if not entry.startswith("__MACOSX")]
        books = [entry for entry in names if entry.lower().endswith(".fb2")]
        if len(books) != 1:
            raise StylodistError(f"{name} holds {len(books)} books, not one. Unpack it.")
        book = unpack(archive, books[0], name, TEXT_BYTES)
    return READERS[".fb2"](book, name, reading)


READERS: dict[str, Reader] = {
    ".txt": _decoded(_plain),
    ".md": _decoded(lines.markdown),
    ".conllu": _decoded(lambda content, name, reading: lines.conllu(content, name)),
    ".fb2": _decoded(ebooks.fb2),
    ".fb2.zip": _zipped_fb2,
    ".docx": office.docx,
    ".odt": office.odt,
    ".rtf": rtf.read,
    ".pdf": pdf.read,
    ".epub": ebooks.epub,
    **dict.fromkeys(XML, _decoded(_xml)),
    **dict.fromkeys(HTML, _decoded(web.html)),
}
