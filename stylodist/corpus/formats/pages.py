"""From printed pages to running text: no running heads, page numbers or hyphens of the layout."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from stylodist.corpus.marks import WORD

_ROWS = 3  # A head or a foot has no more lines than this.
_RUNNING_SHARE = 0.4  # Of the pages. Left and right pages may differ, and openings have no head.
_CLOSE_SHARE = 0.65  # Without a gap, since in a play half the pages may open with a speaker's name.
_SET_APART = 1.4  # Times the usual distance between lines.
_ROMAN = r"(?=[ivxl])(?:xl|l?x{0,3})(?:ix|iv|v?i{0,3})"
_PAGE_NUMBER = re.compile(
    rf"\W*(?:(?i:page|seite|página|pagina|strona|страница|стр\.|p\.|s\.) ?)?(?:\d{{1,5}}|{_ROMAN})"
    r"(?: ?(?:of|von|sur|de|di|z|из|/) ?\d{1,5})?\W*"
)
_END_NUMBER = re.compile(r"^\W*([0-9]{1,5})\b|\b([0-9]{1,5})\W*$")
_BREAK = re.compile(r"(?<![^\W\d_])([^\W\d_]+)([-‐\u00ad¬])\n(?=([^\W\d_]+))")
_COMPOUND = re.compile(r"(?<![^\W\d_])([^\W\d_]+)[-‐](?=([^\W\d_]+))")
_SHORTEST_PART = 3  # Shorter halves are syllables as often as words: be-side, in-deed.
_SEVERAL = 3  # A word that ends so many others, as less does, is a suffix.
_WHOLE_SHARE = 0.15  # Of broken words, those found whole elsewhere. Compounds seldom are.
_BREAKS_PER_COMPOUND = 0.3  # A line has some ten words, so a tenth of compounds meet its end.


class Line(NamedTuple):
    text: str
    depth: float  # From the top of the page, in points.
    height: float


Rows = dict[int, list[Line]]  # By page: the lines that stand side by side at one of its edges.


def running_text(pages: list[list[Line]]) -> str:
    """The pages' own text, in order."""
    steps = [
        b.depth - a.depth for page in pages for a, b in pairwise(page) if b.depth > a.depth + 1
    ]
    pitch = median(steps) if steps else 0.0
    for direction in (1, -1):
        for row in _furniture(pages, direction, pitch):
            pages = _without(pages, row)
    return _unhyphenated("\n".join(line.text for page in pages for line in page))


def _without(pages: list[list[Line]], rows: Rows) -> list[list[Line]]:
    return [
        [line for line in page if line not in rows.get(number, ())]
        for number, page in enumerate(pages)
    ]


def _furniture(pages: list[list[Line]], direction: int, pitch: float) -> list[Rows]:
    """The running rows at the top of the pages, or with direction −1 at their foot."""
    found: list[Rows] = []
    apart = 0  # How many of them stand before a gap.
    while len(found) <= _ROWS:
        edges = {}
        gaps = set()
        for number, page in enumerate(pages):
            if page:
                outermost = min(page, key=lambda line: direction * line.depth)
                distances = [abs(line.depth - outermost.depth) for line in page]
                beside = [distance <= outermost.height / 2 for distance in distances]
                edges[number] = [line for line, near in zip(page, beside, strict=True) if near]
                inner = [far for far, near in zip(distances, beside, strict=True) if not near]
                if inner and min(inner) > _SET_APART * pitch:
                    gaps.add(number)
        running = _running(edges, gaps, outer=not found)
        # The margin's gap has been passed, and what follows is the page's own.
        if not running or (apart and 2 * len(gaps & set(running)) < len(running)):
            return found
        found.append(running)
        if 2 * len(gaps & set(running)) >= len(running):
            apart = len(found)
        pages = _without(pages, running)
    return found[:apart]  # Whole pages repeat, so only a gap shows where their text starts.


def _running(edges: Rows, gaps: set[int], outer: bool) -> Rows:
    """Those of the rows that repeat from page to page, or count the pages."""
    texts = {number: " ".join(line.text for line in row) for number, row in edges.items()}
    wording = {number: "".join(WORD.findall(text.lower())) for number, text in texts.items()}
    offsets = {number: set(_offsets(text, number)) for number, text in texts.items()}
    repeats = Counter(wording.values())
    counting = Counter(offset for own in offsets.values() for offset in own)
    numbers = {number for number, text in texts.items() if _PAGE_NUMBER.fullmatch(text)}
    marked = {
        number
        for number in edges
        if number in numbers
        or repeats[wording[number]] > 1
        or any(counting[offset] > 1 for offset in offsets[number])
    }
    set_apart = 2 * len(marked & gaps) >= len(marked)
    if len(marked) < max(2, (_RUNNING_SHARE if set_apart else _CLOSE_SHARE) * len(edges)):
        return {number: edges[number] for number in numbers} if outer else {}
    usual = median(edges[number][0].depth for number in marked)
    return {
        number: row
        for number, row in edges.items()
        if number in numbers
        # A short chapter's head does not repeat, but it stands where the others do.
        or (
            abs(row[0].depth - usual) <= row[0].height
            and (number in marked or (set_apart and number in gaps))
        )
    }


def _offsets(text: str, page: int) -> Iterator[int]:
    """How far each number at either end of a row is from the page's place in the file."""
    for first, last in _END_NUMBER.findall(text):
        yield int(first or last) - page


def _unhyphenated(text: str) -> str:
    """With the words whole that a line's end broke. A compound keeps its hyphen."""
    if not _BREAK.search(text):
        return text
    unbroken = re.sub(r"[-‐\u00ad¬]\n[^\W\d_]+", "\0", text.lower())
    unbroken = " ".join(piece for piece in unbroken.split() if "\0" not in piece)
    words = set(WORD.findall(unbroken))
    compounds = Counter(_COMPOUND.findall(unbroken))
    prefixes = {head for head, _ in compounds if len(head) > _SHORTEST_PART}  # As self and half.
    endings = Counter(word[-size:] for word in words for size in (3, 4, 5) if len(word) > size + 2)
    # Some programs break words with a hyphen of their own, which no keyboard has.
    own_hyphens = "\u00ad¬" if "‐" in unbroken else "\u00ad¬‐"
    breaks = _BREAK.findall(text.lower())
    plain = [(head, tail) for head, hyphen, tail in breaks if hyphen not in own_hyphens]
    hyphenates = 2 * len(plain) > len(breaks) and _hyphenates(plain, words, compounds)

    def is_compound(head: str, tail: str) -> bool:
        if (head, tail) in compounds or head + tail in words:
            return (head, tail) in compounds
        both_words = {head, tail} <= words and min(len(head), len(tail)) >= _SHORTEST_PART
        return head in prefixes or (both_words and endings[tail] < _SEVERAL)

    def mend(found: re.Match[str]) -> str:
        head, hyphen, tail = found.groups()
        new_name = tail[0].isupper() and not head.isupper()
        typed = not hyphenates or new_name or is_compound(head.lower(), tail.lower())
        return head + hyphen if typed and hyphen not in own_hyphens else head

    return _BREAK.sub(mend, text)


def _hyphenates(
    breaks: list[tuple[str, str]], words: set[str], compounds: Counter[tuple[str, str]]
) -> bool:
    """Whether the layout added hyphens. By default a word processor breaks only at typed ones."""
    whole = sum(head + tail in words and (head, tail) not in compounds for head, tail in breaks)
    typed = sum(pair in compounds or set(pair) <= words for pair in breaks)
    too_many = len(breaks) > _BREAKS_PER_COMPOUND * compounds.total()
    return whole > _WHOLE_SHARE * len(breaks) or (too_many and 2 * typed < len(breaks))
