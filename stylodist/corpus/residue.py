"""What is not words in a plain text or a cell: tags, entities, addresses and page numbers.

Each rule first looks for one character that it needs, so clean text costs almost nothing.
"""

import re
from html import unescape

from stylodist.corpus.entities import character_named
from stylodist.corpus.formats.markup import INLINE
from stylodist.corpus.marks import PAGE_BREAK, division_mark, resolved

_ENTITY = re.compile(
    r"&(?:amp;){0,3}(#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|[A-Za-z][A-Za-z0-9]{1,31});"
)
_TAG = re.compile(
    r"""<(?P<closing>/?)(?P<name>[A-Za-z][A-Za-z0-9:_-]{0,40})
    (?P<attributes>\s[^<>=]{0,200}=[^<>]{0,2000}?)?\s{0,9}(?P<empty>/?)>""",
    re.X,
)
_UNSEEN = re.compile(r"<!--[^<>]{0,9999}?-->|<(script|style)\b[^<>]{0,999}>[^<]*</\1\s*>", re.I)
_NEVER_CLOSED = frozenset({"br", "hr", "img", "p", "li", "lb", "pb", "div", "tr", "td"})
_FORUM_TAG = re.compile(
    r"\[/?(?:(b|i|u|s|color|size|font)|url|img|quote|center|spoiler|code|list)"
    r"(?:=[^\[\]\n]{1,500})?\]",
    re.I,
)
_ADDRESS_END = r"""(?:[^\s<>"\[\]()“”«»\u3000-\u9fff\uff00-\uffef]|\([\w,-]{1,80}\))*"""
_URL = re.compile(rf"(?:https?://|ftp://|www\.(?=\w[\w-]*\.\w)){_ADDRESS_END}(?<![.,;:!?'’])")
_MAIL = re.compile(r"(?<![\w.+-])[A-Za-z0-9._+-]{1,64}@[A-Za-z0-9-]{1,63}(?:\.[A-Za-z0-9-]{2,63})+")
_PAGE = r"(?:[Pp]g\.?|[Pp]age|PAGE|[Pp]p?\.|[Ss]eite|S\.|[Сс]тр\.|[Ff]ol\.)"
_PAGE_NUMBER = re.compile(rf"\[{_PAGE} ?(?:\d{{1,5}}[rvab]?|[ivxlc]{{1,9}})\]")
_PAGE_LINE = re.compile(r"Page \d{1,5}(?: of \d{1,5}|(?= ?-?[ \r]*$))", re.M)
_FIRST_PAGES = 50_000  # Characters. A text that numbers its pages has begun to by then.
_EDITORS_BRACKET = re.compile(
    r"\[(?:Illustration|Footnote(?: \w{1,4})?|Sidenote|Transcriber['’]s [Nn]otes?|Blank Page)"
    r"(?:[:.](?:[^\[\]]|\[[^\[\]]{0,200}\]){0,5000})?\]"
)
_ESCAPED_BREAK = re.compile(r"\\n(?:\\[nr]|[A-Z\"“ ])")
_TERMINAL_COLOUR = re.compile(r"\x1b\[[0-9;]{0,20}m")
_MILESTONE = re.compile(r"<?xmilestone\b(?: ?/?>)?")


def without_residue(content: str) -> str:
    """The words of a text that may hold markup, which neither counts nor fuses two words."""
    if "&" in content:
        content = _ENTITY.sub(_character, content)
    if "<" in content and ">" in content:
        content = _without_tags(_UNSEEN.sub(" ", content))
    if "[" in content and "[/" in content:
        content = _without_forum_tags(content)
    if "\\" in content and "\n" not in content.strip() and _ESCAPED_BREAK.search(content):
        content = re.sub(r"(?:\\r)?\\n", "\n", content).replace("\\t", "\t")
    if "\x1b" in content:
        content = _TERMINAL_COLOUR.sub("", content)
    if "x" in content and "xmilestone" in content:
        content = _MILESTONE.sub(division_mark("", 1), content)
    return content


def without_references(content: str) -> str:
    """The text without addresses, page numbers and the notes that editors put in brackets."""
    if ("/" in content and "://" in content) or ("w" in content and "www." in content):
        content = _URL.sub("", content)
    if "@" in content:
        content = _MAIL.sub("", content)
    if "[" in content:
        content = resolved(_PAGE_NUMBER.sub(PAGE_BREAK, _EDITORS_BRACKET.sub(" ", content)))
    if "Page " in content[:_FIRST_PAGES]:
        content = _PAGE_LINE.sub(_unless_in_sentence, content)
    return content


def _character(entity: re.Match[str]) -> str:
    name = entity[1]
    if name.startswith("#"):
        return unescape(f"&{name};")
    is_name = len(name) > 2 and name[1:].islower()  # Unlike the end of "AT&T;".
    return character_named(name) or (" " if is_name else entity[0])


def _without_tags(content: str) -> str:
    """An editor's brackets, as in qu<i>s, are no tag: nothing closes them."""
    names = {tag["name"].lower() for tag in _TAG.finditer(content) if _is_evident(tag)}

    def replacement(tag: re.Match[str]) -> str:
        name = tag["name"].lower()
        if name not in names or name == "xmilestone":
            return tag[0]
        return "" if name in INLINE else "\n"

    return _TAG.sub(replacement, content)


def _is_evident(tag: re.Match[str]) -> bool:
    if tag["closing"] or tag["attributes"] or tag["empty"] or tag["name"].lower() == "br":
        return True
    neighbours = tag.string[tag.start() - 1 : tag.start()] + tag.string[tag.end() : tag.end() + 1]
    return tag["name"].lower() in _NEVER_CLOSED and not any(map(str.islower, neighbours))


def _without_forum_tags(content: str) -> str:
    return _FORUM_TAG.sub(lambda tag: "" if tag[1] else " ", content)


def _unless_in_sentence(number: re.Match[str]) -> str:
    before = number.string[max(number.start() - 200, 0) : number.start()].rpartition("\n")[2]
    return number[0] if before.strip(" \t\f-") else ""
