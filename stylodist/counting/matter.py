"""What one text shows, by itself, to be no part of its author's writing.

These are quoted replies, signature blocks, mail disclaimers and running heads.
"""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

LONGEST_MAIL = 200_000  # Characters. A longer text is a book, and is not searched for replies.

_QUOTED_LINES = re.compile(r"^[ \t]{0,4}>.*(?:\n[ \t]{0,4}>.*)*", re.M)
_OPENING_ANGLE = re.compile(r"<<|^[ \t]*<(?![\w.+-]+@)", re.M)  # Some mark speech <<like this>>.
_WROTE = (
    "wrote|writes|a écrit|schrieb|escribió|ha scritto|escreveu|schreef|skrev|napisał|pisze"
    "|пишет|написал"
)
# Mail programs wrap a long "On Monday, Bob <address> wrote:" before its last words.
_ATTRIBUTION = re.compile(
    rf"^(?:(?:On|Le|Am|El|Il|Em|Op) .*\d.*\n)?.{{0,200}}(?:{_WROTE}|@).{{0,100}}:\s*\Z", re.M
)
_ATTRIBUTION_REACH = 500  # Characters before the quoted lines.
_EARLIER_MESSAGE = re.compile(
    r"\n[ \t]*(?:"
    r"-{2,} ?(?:Original Message|Forwarded (?:message|by .*)|Message d.origine|Message transféré"
    r"|Ursprüngliche Nachricht|Mensaje original|Messaggio originale|Исходное сообщение) ?-*\s"
    r"|Begin forwarded message:"
    r"|(?:_{10,}\s+)?(?:From|De|Von|Da|Van|От) ?:.*\n(?:.*\n)?[ \t]*"
    r"(?:Sent|Date|Envoyé|Gesendet|Enviado(?: el)?|Inviato|Verzonden|Отправлено) ?:"
    rf"|(?:On|Le|Am|El|Il|Em|Op) .{{0,60}}\d:\d\d.{{0,120}}\s(?:{_WROTE}).{{0,100}}:[ \t\r]*\n"
    r"(?!\s*>)"
    r")",
    re.I,
)
_HEADER_LINE = re.compile(r"[\w-]+:")
_SIGNATURE = re.compile(  # The line "-- " is RFC 3676's mark of a signature.
    r"\n-- \r?\n(?:.*\n){0,12}.*\s*\Z|\n(?:Sent from my|Get Outlook for) [\w ]{2,40}\.?\s*\Z"
)
_LEGAL_PHRASES = re.compile(
    r"intended (?:recipient|addressee|(?:solely|only) for)|received (?:this|it) "
    r"[\w -]{0,25}in error"
    r"|(?:notify|inform|contact) the sender|strictly prohibited|(?:is|are|be|contain) [\w ]{0,25}"
    r"(?:confidential|privileged)|(?:this|the) (?:e-?mail|message) and any (?:attach|files)"
    r"|reçu ce (?:message|courriel) par erreur|(?:est|sont) confidenti|avertir l.expéditeur"
    r"|irrtümlich erhalten|enthält vertrauliche|richtige adressat"
)
_NAMES_A_MESSAGE = re.compile(r"(?:this|ce|diese) (?:e-?mail|message|communication|transm|courr)")
_DISCLAIMER_REACH = 2000  # Characters from the end: about 300 words.
_BLANK_LINE = re.compile(r"\n[ \t\r]*\n")

_AROUND_A_HEAD = "0123456789 \t\r\f[]().-–—|"
_PAGE = (700, 9000)  # The fewest and most characters on a printed page, or on two that face.
_HEAD_SAMPLE = 30_000  # Characters: at least three pages of any size.
_HEAD_LENGTH = (4, 90)
_LEAST_PAGES = 4
_PAGE_SPREAD = 0.2  # Most pages are within this share of the usual one's length.


class Matter(NamedTuple):
    kind: str
    start: int
    stop: int


def foreign_matter(content: str) -> list[Matter]:
    """The stretches of a text that its author did not write as part of it."""
    if "\n" not in content:
        return []
    found = list(_running_heads(content))
    if len(content) > LONGEST_MAIL:
        return found
    end = len(content)
    if earlier := _earlier_message(content):
        found.append(earlier)
        end = earlier.start
    for quoted in reversed(list(_quoted_lines(content[:end]))):
        found.append(quoted)
        if not content[quoted.stop : end].strip():
            end = quoted.start
    if disclaimer := _disclaimer(content[:end]):
        found.append(disclaimer)
        end = disclaimer.start
    if signature := _SIGNATURE.search(content, max(end - _DISCLAIMER_REACH, 0), end):
        found.append(Matter("signature", *signature.span()))
    return found


def _earlier_message(content: str) -> Matter | None:
    """All from the heading of a message that is forwarded or answered."""
    if ":" not in content and "--" not in content:
        return None
    for heading in _EARLIER_MESSAGE.finditer(content):
        line_before = content[: heading.start()].rpartition("\n")[2]
        is_own_header = _HEADER_LINE.match(line_before) and _HEADER_LINE.match(heading[0].strip())
        if content[: heading.start()].strip() and not is_own_header:
            return Matter("quoted reply", heading.start(), len(content))
    return None


def _quoted_lines(content: str) -> Iterator[Matter]:
    """Runs of lines that start with >, each with the line that says who wrote them."""
    if ">" not in content:
        return
    marks_speech = _OPENING_ANGLE.search(content)
    in_a_reply = False
    for lines in _QUOTED_LINES.finditer(content):
        start = lines.start()
        attribution = _ATTRIBUTION.search(content, max(start - _ATTRIBUTION_REACH, 0), start)
        in_a_reply = in_a_reply or bool(attribution)
        if in_a_reply or not (marks_speech or lines[0].rstrip().endswith("<")):
            yield Matter("quoted reply", attribution.start() if attribution else start, lines.end())


def _disclaimer(content: str) -> Matter | None:
    """The closing paragraphs, from the first that speaks of the message in a lawyer's phrases."""
    reach = max(len(content) - _DISCLAIMER_REACH, 0)
    closing = content[reach:].lower()
    if not any(word in closing for word in ("confiden", "intended", "vertraulich")):
        return None
    starts = [gap.start() for gap in _BLANK_LINE.finditer(content, reach)]
    for start, stop in zip(starts, [*starts[1:], len(content)], strict=False):
        paragraph = " ".join(content[start:stop].lower().split())
        if _NAMES_A_MESSAGE.search(paragraph) and len(_LEGAL_PHRASES.findall(paragraph)) > 1:
            return Matter("disclaimer", start, stop)
    return None


def _running_heads(content: str) -> Iterator[Matter]:
    """Lines that come back page after page, with a page number or inside a sentence."""
    if len(content) < _LEAST_PAGES * _PAGE[0]:
        return
    start = max(len(content) - _HEAD_SAMPLE, 0) // 2
    sample = content[start : start + _HEAD_SAMPLE]
    if not _heads_among(sample.split("\n"), least=3):
        return
    lines = content.split("\n")
    starts = np.cumsum([0, *(len(line) + 1 for line in lines)]).tolist()
    for numbers in _heads_among(lines, _LEAST_PAGES):
        if _marks_pages(lines, numbers):
            yield from (Matter("running head", starts[n], starts[n + 1] - 1) for n in numbers)


def _heads_among(lines: list[str], least: int) -> list[list[int]]:
    """For each short line that recurs at a page's distance, the numbers of its lines."""
    bare = [line.strip(_AROUND_A_HEAD) for line in lines]
    numbers: dict[str, list[int]] = {
        line: []
        for line, count in Counter(bare).items()
        if count >= least and _HEAD_LENGTH[0] <= len(line) <= _HEAD_LENGTH[1]
    }
    if not numbers:
        return []
    for number, line in enumerate(bare):
        if line in numbers:
            numbers[line].append(number)
    starts = np.cumsum([0, *map(len, lines)])
    return [own for own in numbers.values() if _a_page_apart(np.diff(starts[own]))]


def _a_page_apart(gaps: np.ndarray) -> bool:
    usual = np.sort(gaps)[len(gaps) // 2]
    regular = np.abs(gaps - usual) <= _PAGE_SPREAD * usual
    return bool(_PAGE[0] <= usual <= _PAGE[1] and 3 * regular.sum() > 2 * len(gaps))


def _marks_pages(lines: list[str], numbers: list[int]) -> bool:
    """Whether most of these lines are numbered, or many cut a sentence, as no refrain does."""
    filled = sum(map(bool, map(str.strip, lines)))
    if sum(line.count(" ") for line in lines) < filled:  # A word to a line shows no pages.
        return False
    numbered = cutting = 0
    for number in numbers:
        before = [line for line in lines[max(number - 3, 0) : number] if line.strip()][-1:]
        after = [line for line in lines[number + 1 : number + 4] if line.strip()][:1]
        beside_a_number = any(line.strip(" \t\r\f-[]").isdigit() for line in before + after)
        numbered += beside_a_number or bool(re.search(r"\d|\f", lines[number]))
        cutting += any(line.lstrip()[0].islower() for line in after)
    is_heading = re.fullmatch(r"\W*\w+\W+\d+\W*", lines[numbers[0]]) and not cutting  # "Sonnet 12"
    starts_small = lines[numbers[0]].lstrip()[0].islower()
    return not is_heading and (
        2 * numbered > len(numbers) or (3 * cutting > len(numbers) and not starts_small)
    )
