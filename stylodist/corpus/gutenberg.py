"""What Project Gutenberg adds to a book: its header, its credits and its licence."""

import re

# Each of these ends matter of Gutenberg's. The first is today's; the others date from before 2003,
# but for the last two: the licence's own last words, and the header of the Australian project.
_START = (
    r"\*{3} ?START OF TH(?:E|IS) (?:COPYRIGHTED )?PROJECT GUTENBERG[^*]{0,400}\*{3}"
    r"|\*END[* ]THE SMALL PRINT[^\r\n]{0,100}?\*END\*"
    r"|\*END[* ]THE SMALL PRINT[^\r\n]{0,100}"
    r"|\*SMALL PRINT! [^\r\n]{0,100}\*END\*"
    r'|\["Small Print" V[^\]]{0,20}\]'
    r"|subscribe to our e-?mail newsletter to hear about\s+new eBooks\."
    r"|To contact Project Gutenberg of Australia go to\s+\S+"
)
_END = (
    r"\*{3} ?END OF TH(?:E|IS) (?:COPYRIGHTED )?PROJECT GUTENBERG"
    r"|(?<![^\n*])[ \t]{0,20}End of (?:the |this )?Project Gutenberg"
    r"|End of (?:the |this )?Project Gutenberg(?:'s| E-?(?:text|book)\b)"
    r"|\*{3} ?START:? FULL LICENSE"
)
_SMALL_PRINT = r"\*{3}START\*\*THE SMALL PRINT"
_MARKER = re.compile(f"(?P<start>{_START})|(?P<end>{_END})|{_SMALL_PRINT}", re.I)
_HEADER = re.compile(
    r"\W*(?:The |A )?Project Gutenberg|.{0,400}?Copyright laws are chang", re.I | re.S
)
_HEADER_LENGTH = 15_000  # The longest header has 1,700 words.
_SHAKESPEARE_NOTICE = re.compile(r"<<THIS ELECTRONIC VERSION OF [^>]{0,800}>>")

_EDGE = 3000  # Characters at either end of a book, in which its makers' notes are sought.
_PARAGRAPH_END = re.compile(r"\n[ \t\r]*\n")
_CREDIT = re.compile(
    r"\W*(?:(?:This |The )?(?:Project Gutenberg )?(?:e-?text|e-?book|file|text) (?:was )?)?"
    r"(?:(?:produced|prepared|scanned|transcribed|digiti[sz]ed|proofread|proofed|typed)"
    r"(?: and \w+)? (?:by|from)\b|Credits?:|Note: (?:Project Gutenberg|Images of the original))",
    re.I,
)
_VOLUNTEERS = re.compile(r"Distributed\s+Proofread|pgdp\.net|Project\s+Gutenberg")
_TRANSCRIBER = re.compile(r"Transcriber(?:['’]s|s['’]?)? Notes?\b", re.I)
_CREDIT_LENGTH = 1200  # A longer paragraph is the book's, whatever it says.


def without_gutenberg(content: str) -> str:
    """The books in a file, of which there may be several, without all that Gutenberg added."""
    ends = content[:_HEADER_LENGTH] + content[max(len(content) - _HEADER_LENGTH, _HEADER_LENGTH) :]
    markers = _markers(content) if "GUTENBERG" in ends or "Gutenberg" in ends else []
    if markers:
        books = map(_without_credits, _books(content, markers))
        return "\n".join(_SHAKESPEARE_NOTICE.sub("", book) for book in books)
    # Many corpora have cut off the header, and left the credit that follows it.
    if not _CREDIT.match(content, 0, _CREDIT_LENGTH):
        return content
    opening = _PARAGRAPH_END.split(content[:_CREDIT_LENGTH].lstrip())[0]
    return _without_credits(content) if _VOLUNTEERS.search(opening) else content


def between_markers(content: str) -> str:
    """What stands between the first pair of today's markers: all that ready tokens need."""
    if "GUTENBERG" not in content:
        return content
    start = re.search(
        r"\*{3} ?START OF TH(?:E|IS) PROJECT GUTENBERG[^*]{0,400}\*{3}", content, re.I
    )
    body = content[start.end() :] if start else content
    end = re.search(
        r"\*{3} ?END OF TH(?:E|IS) PROJECT GUTENBERG|End of (?:the |this )?Project Gutenberg",
        body,
        re.I,
    )
    return body[: end.start()] if end else body


def _books(content: str, markers: list[re.Match[str]]) -> list[str]:
    books = []
    start: int | None = 0  # Where the present book began, unless this is Gutenberg's matter.
    announced = False  # Whether today's marker opened it, after which there is no header.
    for marker in markers:
        if start is not None:
            part = content[start : marker.start()]
            short = len(part) < _HEADER_LENGTH and not announced
            header = short and (marker["start"] or _HEADER.match(part))
            if marker["end"] or not header:
                books.append(part)
        start = marker.end() if marker["start"] else None
        announced = "START OF" in marker[0].upper()
    if start is not None:
        books.append(content[start:])
    return [book for book in books if book.strip()]


def _markers(content: str) -> list[re.Match[str]]:
    """Sought only near the words that they hold, which is far quicker than throughout."""
    found: dict[int, re.Match[str]] = {}
    for word in ("GUTENBERG", "Gutenberg", "SMALL PRINT", "Small Print", "LICENSE", "newsletter"):
        for place in re.finditer(word, content):
            near = _MARKER.finditer(content, max(place.start() - 60, 0), place.end() + 500)
            found |= {each.start(): each for each in near if each.start() <= place.start()}
    return [found[start] for start in sorted(found)]


def _without_credits(book: str) -> str:
    """Without the volunteers' paragraphs at the start, or the transcriber's notes at the end."""
    if notes := _TRANSCRIBER.search(book, max(len(book) - 2 * _EDGE, len(book) // 2)):
        before = book[book.rfind("\n", 0, notes.start()) + 1 : notes.start()]
        book = book if " " in before.strip() else book[: notes.start()]
    kept = []
    start = 0
    opening = True  # "Produced by" is a credit only before the book's own first words.
    for end in _PARAGRAPH_END.finditer(book, 0, _EDGE):
        paragraph = book[start : end.end()]
        credit = (
            (opening and _CREDIT.match(paragraph))
            or _VOLUNTEERS.search(paragraph)
            or _TRANSCRIBER.search(paragraph[:100].lstrip()[:30])
        )
        if not credit or len(paragraph) > _CREDIT_LENGTH:
            kept.append(paragraph)
            opening = opening and not paragraph.strip()
        start = end.end()
    return "".join(kept) + book[start:]
