"""PDF files that hold text. A scan that holds only pictures of its pages is refused."""

import ctypes
import re
import unicodedata
import zlib
from contextlib import suppress
from threading import Lock
from typing import Any

from stylodist.corpus.formats.pages import Line, running_text
from stylodist.corpus.limits import PDF_PAGES, TEXT_BYTES, check_size
from stylodist.corpus.reading import Reading
from stylodist.errors import StylodistError

_PDFIUM = Lock()  # The library may be used by only one thread at a time.
_LAST_HYPHEN = re.compile("[\x02\ufffe]")  # PDFium's marks for a hyphen at the end of a line.
# After a hyphen PDFium may go on with the next line, so each such place ends a piece too.
_PIECE = re.compile(r"[^\r\n]+?(?:[\x02\ufffe]|(?<=\w)[-‐\u00ad](?= \w)|(?![^\r\n]))")
_MOST_ARTIFACTS = 8  # Lines. With more on a page, a careless program has marked the text itself.
_STREAM = re.compile(rb"stream\r?\n(?=[\x08-\x78])")
_CHUNK = 2**16
_LIGATURE = re.compile("[\ufb00-\ufb06]")
_UNMAPPED = re.compile("[\x00-\x08\x0e-\x1f\ue000-\uf8ff\ufffd]")
_STAMP_LENGTH = 100  # Characters. A scanned page may have so many, from a scanner or a library.
_UNMAPPED_SHARE = 0.05  # Bullets and ornaments come to far less.


def read(data: bytes, name: str, reading: Reading) -> tuple[str, str]:
    """The text without running heads, page numbers or the hyphens that its layout added."""
    _check_streams(data, name)
    with _PDFIUM:
        pages, scanned = _pages(data, name)
    text = running_text(pages)
    if 2 * scanned > len(pages) or not any(map(str.isalpha, text)):
        raise StylodistError(
            f"{name} has no text on {scanned or len(pages):,} of its {len(pages):,} pages: it is"
            " probably a scan. Run OCR on it, as with ocrmypdf, and check what that gives."
        )
    if len(_UNMAPPED.findall(text)) > _UNMAPPED_SHARE * len(text):
        raise StylodistError(
            f"{name} has fonts that do not say which letters they draw, so its text would be"
            " garbled. Run OCR on it, or get the text in another format."
        )
    return _LIGATURE.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text), "pdf"


def _pages(data: bytes, name: str) -> tuple[list[list[Line]], int]:
    """Each page's lines, and the number of pages that are only pictures."""
    import pypdfium2 as pdfium

    pages = []
    scanned = 0
    size = 0
    try:
        with pdfium.PdfDocument(data) as document:
            if len(document) > PDF_PAGES:
                raise StylodistError(f"{name} has more pages than the limit of {PDF_PAGES:,}.")
            for page in document:
                lines = _lines(page.get_textpage(), page.get_height())
                length = sum(len(line.text) for line in lines)
                pictures = page.get_objects([pdfium.raw.FPDF_PAGEOBJ_IMAGE])
                if length < _STAMP_LENGTH and any(_fills(page, each) for each in pictures):
                    scanned += 1
                page.close()
                size += length
                check_size(f"the text of {name}", size, TEXT_BYTES)
                pages.append(lines)
    except pdfium.PdfiumError as error:
        raise StylodistError(f"cannot read {name}, which is damaged or locked: {error}") from None
    return pages, scanned


def _fills(page: Any, picture: Any) -> bool:
    left, bottom, right, top = picture.get_bounds()
    return bool(2 * (right - left) * (top - bottom) > page.get_width() * page.get_height())


def _lines(text_page: Any, page_height: float) -> list[Line]:
    """The page's lines, but for those that the file itself marks as no part of its text."""
    from pypdfium2 import raw

    lines: list[Line] = []
    artifacts = set()
    for piece in _PIECE.finditer(text_page.get_text_range()):
        if not (text := piece[0].strip()):
            continue
        first = piece.start() + len(piece[0]) - len(piece[0].lstrip())
        character = max(raw.FPDFText_GetCharIndexFromTextIndex(text_page, first), 0)
        _, bottom, _, top = text_page.get_charbox(character, loose=True)
        line = Line(_LAST_HYPHEN.sub("-", text), page_height - bottom, abs(top - bottom))
        if lines and piece[0][0] == " " and abs(line.depth - lines[-1].depth) < line.height / 2:
            lines[-1] = lines[-1]._replace(text=f"{lines[-1].text} {line.text}")  # "pre- and post-"
        else:
            if _is_artifact(text_page, character):
                artifacts.add(len(lines))
            lines.append(line)
    if len(artifacts) > _MOST_ARTIFACTS:
        return lines
    return [line for number, line in enumerate(lines) if number not in artifacts]


def _is_artifact(text_page: Any, character: int) -> bool:
    """Word and other programs mark a page's head and foot so."""
    from pypdfium2 import raw

    drawn = raw.FPDFText_GetTextObject(text_page, character)
    name = (ctypes.c_ushort * 16)()
    length = ctypes.c_ulong()
    for number in range(raw.FPDFPageObj_CountMarks(drawn)):
        mark = raw.FPDFPageObj_GetMark(drawn, number)
        raw.FPDFPageObjMark_GetName(mark, name, ctypes.sizeof(name), length)
        if bytes(name)[: length.value] == "Artifact\0".encode("utf-16-le"):
            return True
    return False


def _check_streams(data: bytes, name: str) -> None:
    """Refuse pages that would unpack past the limit, before the library unpacks them."""
    size = 0
    end = 0
    for stream in _STREAM.finditer(data):
        about = data[max(stream.start() - 1000, 0) : stream.start()].rpartition(b" obj")[2]
        if stream.start() < end or re.search(rb"/Subtype\s*/Image", about):
            continue
        inflater = zlib.decompressobj()
        end = stream.end()
        with suppress(zlib.error):
            while end < len(data) and not inflater.eof:
                chunk = data[end : end + _CHUNK]
                size += len(inflater.decompress(chunk))
                end += len(chunk) - len(inflater.unused_data)
                check_size(f"{name}, unpacked,", size, TEXT_BYTES)
