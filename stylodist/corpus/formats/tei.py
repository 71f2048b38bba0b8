"""TEI, as P4 and P5, and any other XML: the body of the work without the editors' matter."""

import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from stylodist.corpus import betacode
from stylodist.corpus.formats import tei_tokens
from stylodist.corpus.formats.markup import (
    attribute,
    is_named,
    layout,
    line_of,
    names,
    tag,
    words_of,
)
from stylodist.corpus.marks import HYPHENATED, PAGE_BREAK, PARTED, division_mark
from stylodist.corpus.reading import Reading
from stylodist.errors import StylodistError

_NEVER_READ = names(
    "teiheader titlepage docauthor note speaker fw del rdg standoff facsimile sourcedoc figdesc"
)
_EDITORIAL = names(
    "front back castlist argument doctitle docimprint docdate docedition imprimatur desc listbibl"
    " listperson listplace listwit wit witdetail interp interpgrp spangrp linkgrp fs certainty"
    " metamark surplus index formula binaryobject header idg figure"
)
_EDITORIAL_DIVISIONS = names(
    "title titlepage halftitle toc contents tableofcontents castlist dramatispersonae"
    " imprint colophon imprimatur errata index advertisement publishersadvertisement notes"
    " footnotes endnotes apparatus commentary bibliography frontispiece editorial liminal"
)
_EDITED = names("sic orig abbr am")  # Within a choice, the editor's reading is taken.
_PHRASES = names(  # These end a word but not a line, and an 's after one belongs to it.
    "w tok pc s phr cl rs ref ptr title term date time num measure q said socalled mentioned"
    " distinct gloss forename surname rolename namelink genname addname orgname geogname country"
    " settlement caesura space shift pause handshift addspan delspan"
)
_WITHIN_WORDS = names("m mod restore retrace rhyme rdggrp")
_DIVISIONS = names("div div0 div1 div2 div3 div4 div5 div6 div7")
_SPEECH = (("sp",), ("said", "u"), ("q",))  # The first of these that a file has is its speech.
_LONG_GAP = re.compile(r"word|line|page|span|para|foreign|sampl|ellips|lacuna", re.I)
_BREAK_IN_WORD = names("inword worddiv hyphen hyphenated shy")


def text_of(root: Any, name: str, reading: Reading) -> str:
    """The text of a parsed file."""
    for choice in root.iter("{*}choice", "{*}subst", "{*}app"):  # Spaces in these are only layout.
        choice.text = None
        for alternative in choice:
            alternative.tail = None
    if not reading.literal:
        _choose_readings(root)
        _spell_greek(root)
        tei_tokens.restore_spacing(root)
    rule = partial(_rule, reading)
    if reading.speech_only:
        return "\n".join(words_of(speech, rule) for speech in _speeches(root, name, reading))
    if not reading.literal:
        _keep_if_all(root)
    return words_of(root, rule)


def _rule(reading: Reading, element: Any, name: str) -> tuple[str, str] | str:
    dropped = (
        name in _NEVER_READ
        or (name in _EDITED and _is_edited(element, name, reading))
        or (name == "stage" and reading.speech_only)
        or (bool(reading.dropped) and is_named(element, name, reading.dropped))
    )
    if dropped and name == "note" and not reading.literal:
        return PARTED
    if dropped or (not reading.literal and _is_editorial(element, name)):
        return layout(element, name, dropped=True)
    if name in _DIVISIONS:
        return "\n" + _division(element), "\n"
    if reading.literal:
        return layout(element, name)
    if name in _PHRASES and element.get("break") != "no":
        return PARTED, PARTED
    if name in _WITHIN_WORDS:
        return "", ""
    if name == "gap":  # A lost letter leaves one word.
        about = " ".join(element.attrib.values())
        return " " if _LONG_GAP.search(about) else ""
    if name == "g" and "EOL" in element.get("ref", ""):  # The Text Creation Partnership's hyphen.
        return HYPHENATED
    if name in ("lb", "pb", "cb", "milestone"):
        return _break(element, name)
    return layout(element, name)


def _is_edited(element: Any, name: str, reading: Reading) -> bool:
    parent = element.getparent()
    if parent is None:
        return False
    if reading.literal:
        return tag(parent) == "choice" and name != "am"
    return tag(parent) == "choice" or (name == "am" and tag(parent) == "expan")


def _is_editorial(element: Any, name: str) -> bool:
    if name in _EDITORIAL:
        return True
    if name in _DIVISIONS:
        return _kind(element) in _EDITORIAL_DIVISIONS
    if name not in ("bibl", "reg", "ref", "label") or (parent := element.getparent()) is None:
        return False
    if name == "bibl":  # The source that an editor found for a quotation.
        return tag(parent) == "cit" or element.get("n") is not None
    if name == "reg":  # A gazetteer's form, beside the name as written.
        beside = len(parent) > 1 or (parent.text or element.tail or "").strip()
        return tag(parent).endswith("name") and bool(beside)
    speaker = name == "label" and tag(parent) in ("said", "sp")
    return speaker or _kind(element) in ("noteanchor", "note", "footnote", "speaker")


def _kind(element: Any) -> str:
    return re.sub("[^a-z]", "", element.get("type", "").lower())


def _break(element: Any, name: str) -> str:
    said = {element.get("type", "").lower(), element.get("rend", "").lower()}
    if element.get("break") == "no" or said & _BREAK_IN_WORD:
        return HYPHENATED
    if name == "lb":
        return "\n"
    if name == "milestone" and element.get("unit") in ("book", "chapter", "act", "scene"):
        title = f"{element.get('unit')} {element.get('n', '')}"
        return " " + division_mark(title, _depth(element) + 1)
    return PAGE_BREAK


def _depth(element: Any) -> int:
    return sum(tag(ancestor) in _DIVISIONS for ancestor in element.iterancestors())


def _division(element: Any) -> str:
    head = element.find("{*}head")
    if head is None:
        title = f"{element.get('subtype') or element.get('type', '')} {element.get('n', '')}"
    else:
        title = line_of(head, lambda each, name: layout(each, name, name in _NEVER_READ))
    return division_mark(title, _depth(element) + 1)


def _speeches(root: Any, name: str, reading: Reading) -> list[Any]:
    """The outermost elements of speech, but for those within something that is not read."""
    for kinds in _SPEECH:
        found = list(root.iter(*(f"{{*}}{kind}" for kind in kinds)))
        if found:
            outer = {parent for speech in found for parent in speech.iterancestors()}
            unread = {
                parent
                for parent in outer
                if tag(parent) in kinds or isinstance(_rule(reading, parent, tag(parent)), str)
            }
            return [speech for speech in found if unread.isdisjoint(speech.iterancestors())]
    raise StylodistError(
        f"speech_only: {name} marks no speech (as sp, said, u or q), so nothing would be left."
    )


def _choose_readings(root: Any) -> None:
    """Make the first reading the text's own, where the editor gives several and prefers none."""
    for apparatus in root.iter("{*}app"):
        readings = apparatus.findall("{*}rdg") or apparatus.findall("{*}rdgGrp/{*}rdg")
        beside_text = any(apparatus.get(link) for link in ("from", "to", "loc"))
        if readings and not beside_text and apparatus.find(".//{*}lem") is None:
            readings[0].tag = "lem"
    for choice in root.iter("{*}choice"):
        preferred = [each for each in choice if tag(each) not in _EDITED] or list(choice)
        for alternative in choice:
            alternative.tag = "seg" if alternative is preferred[0] else "orig"


def _spell_greek(root: Any) -> None:
    """Put Greek quotations in Greek letters. A text that is all Beta Code is converted later."""
    for element in root.iter("{*}foreign", "{*}quote"):
        greek = attribute(element, "lang").lower() in ("greek", "grc", "gk")
        if greek and re.search(r"[aehiouw][)(/\\=]", "".join(element.itertext()), re.I):
            for part in element.iter():
                part.text = betacode.greek(part.text or "")
                if part is not element:
                    part.tail = betacode.greek(part.tail or "")


def _keep_if_all(root: Any) -> None:
    """A commentary or a preface is the work itself in a file that holds nothing else."""
    if any(line.strip() for line in _body_text(root)):
        return
    for element in root.iter():
        name = tag(element)
        if name in ("front", "back") or name in _DIVISIONS:
            element.tag = "div"
            element.attrib.pop("type", None)


def _body_text(element: Any) -> Iterator[str]:
    """The pieces of text outside all editorial matter, lazily."""
    name = tag(element)
    if name not in _NEVER_READ and name != "head" and not _is_editorial(element, name):
        yield element.text or ""
        for child in element:
            yield from _body_text(child)
            yield child.tail or ""
