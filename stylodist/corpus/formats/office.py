"""Word and OpenDocument files: the body as it would print, with tracked changes accepted.

Notes, comments, page headers, hidden text and generated tables of contents are not read.
"""

import re
from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple
from zipfile import ZipFile

from lxml import etree

from stylodist.corpus.archive import open_zip
from stylodist.corpus.formats.markup import attribute, line_of, names, part_tree, tag, words_of
from stylodist.corpus.marks import division_mark
from stylodist.corpus.reading import Reading

_WORD_MARKS = {"p": "\n", "br": "\n", "cr": "\n", "tab": " ", "nobreakhyphen": "-"}
_NOT_WORD_TEXT = ("del", "movefrom", "fallback", "ppr", "rt")
_GENERATED_FIELD = re.compile(r"\s*(?:TOC|INDEX|TOA)\b")
_CONTENTS_STYLE = re.compile(r"toc ?(?:\d|heading)|table ?of ?figures", re.I)
_HEADING_STYLE = re.compile(r"heading ?([1-9])", re.I)

_NOT_ODT_TEXT = names(
    "note annotation tracked-changes table-of-content alphabetical-index illustration-index"
    " table-index object-index user-index bibliography hidden-text ruby-text title desc"
    " binary-data forms number page-number automatic-styles"
)
_ODT_MARKS = {"s": " ", "tab": " ", "line-break": "\n"}


class _WordStyles(NamedTuple):
    unread: set[str]  # Hidden, or of a table of contents.
    names: dict[str, str]  # A style's id is in the user's language, and its name in English.


def docx(data: bytes, name: str, reading: Reading) -> tuple[str, str]:
    """The text of a Word document."""
    with open_zip(data, name) as archive:
        root = part_tree(archive, _main_part(archive, name), name)
        styles = _word_styles(archive, name)
    return "".join(_word_pieces(root, styles, reading.literal)), "docx"


def odt(data: bytes, name: str, reading: Reading) -> tuple[str, str]:
    """The text of an OpenDocument file."""
    with open_zip(data, name) as archive:
        root = part_tree(archive, "content.xml", name)
        shared = (
            part_tree(archive, "styles.xml", name) if "styles.xml" in archive.namelist() else root
        )
    hidden = {
        attribute(properties.getparent(), "name")
        for tree in (root, shared)
        for properties in tree.iter("{*}text-properties")
        if attribute(properties, "display") == "none"
    }
    return words_of(root, partial(_odt_rule, hidden - {""})), "odt"


def _main_part(archive: ZipFile, name: str) -> str:
    if "_rels/.rels" in archive.namelist():
        for link in part_tree(archive, "_rels/.rels", name).iter("{*}Relationship"):
            if link.get("Type", "").endswith("/officeDocument"):
                return link.get("Target", "").lstrip("/")
    return "word/document.xml"


def _word_styles(archive: ZipFile, name: str) -> _WordStyles:
    styles = _WordStyles(set(), {})
    if "word/styles.xml" in archive.namelist():
        for style in part_tree(archive, "word/styles.xml", name).iter("{*}style"):
            style_id = attribute(style, "styleId")
            styles.names[style_id] = _value(style, "{*}name") or style_id
            if _is_on(style.find("{*}rPr/{*}vanish")):
                styles.unread.add(style_id)
    return styles


def _word_pieces(root: Any, styles: _WordStyles, literal: bool) -> Iterator[str]:
    generated: list[bool] = []  # For each open field, whether Word wrote its text.
    walk = etree.iterwalk(root, events=("start",))
    for _, element in walk:
        name = tag(element)
        if name in _NOT_WORD_TEXT or (not literal and _is_unread(element, name, styles)):
            walk.skip_subtree()
        elif name == "fldchar" and not literal:
            step = attribute(element, "fldCharType")
            if step == "begin":
                generated.append(False)
            elif step == "end" and generated:
                generated.pop()
        elif name == "instrtext" and generated and _GENERATED_FIELD.match(element.text or ""):
            generated[-1] = True
        elif not any(generated):
            yield element.text or "" if name == "t" else _WORD_MARKS.get(name, "")
            if name == "p":
                yield _word_heading(element, styles)


def _is_unread(element: Any, name: str, styles: _WordStyles) -> bool:
    if name == "r":
        if element.find("{*}fldChar") is not None or element.find("{*}instrText") is not None:
            return False  # A field's start and end must both be seen.
        hidden = element.find("{*}rPr/{*}vanish")
        if hidden is not None:
            return _is_on(hidden)
        if not styles.unread:
            return False
        own = _value(element, "{*}rPr/{*}rStyle")
        return bool({own, _value(element.getparent(), "{*}pPr/{*}pStyle")} & styles.unread)
    if name == "p" and (style := _value(element, "{*}pPr/{*}pStyle")):
        listed = _CONTENTS_STYLE.fullmatch(styles.names.get(style, style))
        return bool(listed) and not _ends_or_starts_field(element)
    if name == "sdt":
        gallery = _value(element, "{*}sdtPr/{*}docPartObj/{*}docPartGallery")
        placeholder = _is_on(element.find("{*}sdtPr/{*}showingPlcHdr"))
        return placeholder or gallery in ("Table of Contents", "Bibliographies")
    return name == "fldsimple" and bool(_GENERATED_FIELD.match(attribute(element, "instr")))


def _ends_or_starts_field(paragraph: Any) -> bool:
    steps = [attribute(mark, "fldCharType") for mark in paragraph.iter("{*}fldChar")]
    return steps.count("begin") != steps.count("end")


def _word_heading(paragraph: Any, styles: _WordStyles) -> str:
    style = _value(paragraph, "{*}pPr/{*}pStyle")
    heading = _HEADING_STYLE.fullmatch(styles.names.get(style, style))
    if not heading:
        return ""
    title = "".join(piece.text or "" for piece in paragraph.iter("{*}t"))
    return division_mark(title, int(heading[1]))


def _value(element: Any, path: str) -> str:
    found = element.find(path)
    return "" if found is None else attribute(found, "val")


def _is_on(switch: Any) -> bool:
    return switch is not None and attribute(switch, "val") not in ("0", "false", "off")


def _odt_rule(hidden: set[str], element: Any, name: str) -> tuple[str, str] | str:
    if name in _NOT_ODT_TEXT or attribute(element, "display") == "none":
        return ""
    if hidden and attribute(element, "style-name") in hidden:
        return ""
    if name == "h":
        level = attribute(element, "outline-level")
        title = line_of(
            element,
            lambda each, inner: ("", "") if inner == "h" else _odt_rule(hidden, each, inner),
        )
        return "\n" + division_mark(title, int(level) if re.fullmatch("[1-9]", level) else 1), ""
    if name == "text-box":
        return "\n", "\n"
    return "\n" if name == "p" else _ODT_MARKS.get(name, ""), ""
