"""A text's own divisions: its acts, scenes, books and chapters."""

import re
from collections.abc import Iterator

from stylodist.corpus.marks import Division, marked_divisions, without_divisions
from stylodist.corpus.text import Text, read_marked

__all__ = ["Division", "divisions"]

# The words that open a heading, from the largest division to the smallest.
_RANKS = (
    "volume|vol\\.|tome|tomo|band|том",
    "book|part|livre|partie|buch|teil|theil|libro|parte|liber|księga|część|книга|часть",
    "act|acte|actus|akt|aufzug|atto|acto|jornada|действие|акт",
    "chapter|chap\\.|chapitre|kapitel|capitel|capitolo|cap[ií]tulo|caput|hoofdstuk|rozdział"
    "|глава|розділ|canto|chant|gesang|песнь|letter|lettre|brief|письмо|stave",
    "scene|scène|scena|scaena|szene|auftritt|escena|сцена|явление|картина",
)
_NUMBER = (
    r"(?:\d{1,4}|(?-i:[IVXLCM]{1,9}|[ivxl]{1,7})|(?:the )?(?:"
    r"one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w{3,5}teen(?:th)?"
    r"|(?:twent|thirt|fort|fift|sixt|sevent|eight|ninet)(?:y(?:[- ]\w+)?|ieth)"
    r"|first|second|third|(?:four|fif|six|seven|eigh|nin|ten|eleven|twelf)th|last"
    r"|premi(?:er|ère)|seconde|\w+ième|prim[oa]|prim(?:us|er[oa])|se[cg][ou]nd(?:[oa]|us)"
    r"|ter[zt]i?(?:[oa]|us)|(?:quart|quint)(?:[oa]|us)"
    r"|(?:ers|zwei|drit|vier|fünf|sechs|sieb(?:en)?|ach|neun|\w*zehn|elf|zwölf|\w+zigs)te[rs]?"
    r"|(?:\w+дцать )?(?:перв|втор|трет|четв[её]рт|пят|шест|седьм|восьм|девят|десят|\w+дцат)"
    r"(?:ая|ое|ый|ой|ья|ье|ий)))"
)
_TITLE = r"(?:[.:]?|[ \t]*[.:—–-]+[ \t]*[^\r\n]{1,90}|[ \t]+(?-i:[^\sa-zа-я])[^\r\n]{0,90})"
_LINE = r"(?<![^\n\r])[ \t\u3000#*_]{{0,60}}(?P<title>{})[ \t*_]{{0,60}}(?![^\n\r])"
_HEADINGS = [
    re.compile(
        _LINE.format(
            rf"(?-i:(?![a-zа-я]))"
            rf"(?:(?:{words})[ \t]+{_NUMBER}|{_NUMBER}\.?[ \t]+(?:{words})){_TITLE}"
        ),
        re.I,
    )
    for words in _RANKS
]
_CHINESE = "第[〇零一二三四五六七八九十百千0-9０-９]{1,8}"
_HEADINGS.insert(2, re.compile(_LINE.format(_CHINESE + r"[卷部篇](?:\s[^\r\n]{0,40})?")))
_HEADINGS.append(
    re.compile(_LINE.format(_CHINESE + r"[回章幕折出話话](?:[ \u3000：:][^\r\n]{0,40})?"))
)
_NUMERAL_ALONE = re.compile(_LINE.format(r"(?:[IVXLC]{1,9}|\d{1,3})\.?"))
_CHAPTER_LEVEL = 4  # The place of the chapters' pattern among those.
_LEAST_NUMERALS = 3
_LEAST_CHAPTER = 3500  # Characters on average. Numbers that stand closer are pages or stanzas.
_CONTENTS_GAP = 120  # Characters. Headings with no more between them may be a table of contents.


def divisions(text: Text, marker: str | None = None, tokenizer: str = "letters") -> list[Division]:
    """The divisions in order, placed in the text as `read(text, tokenizer)` gives it.

    They are the places of the user's `marker`, if one is given. Otherwise they are those that the
    file marks up (and R stylo's `xmilestone`), or else the lines that are evidently headings.
    """
    marked = read_marked(text, tokenizer)[0]
    content = without_divisions(marked)
    if marker and marker != "xmilestone":
        return list(_at_marker(content, marker))
    found = [*marked_divisions(marked), *_at_marker(content, "xmilestone")]
    if len(found) < 2 and all(division.title for division in found):
        found = _headings(content) or found
    levels = {level: rank for rank, level in enumerate(sorted({each.level for each in found}), 1)}
    ranked = (division._replace(level=levels[division.level]) for division in found)
    return sorted(ranked, key=lambda division: (division.start, division.level))


def _at_marker(content: str, marker: str) -> Iterator[Division]:
    """The title is the rest of the marker's line."""
    for found in re.finditer(rf"{re.escape(marker)}(?=([^\r\n]{{0,80}}))", content):
        yield Division(found.start(), (marker + found[1]).strip(), 1)


def _headings(content: str) -> list[Division]:
    found = {
        line.start("title"): Division(line.start("title"), " ".join(line["title"].split()), level)
        for level, pattern in enumerate(_HEADINGS)
        for line in pattern.finditer(content)
    }
    if all(division.level < _CHAPTER_LEVEL for division in found.values()):
        found |= {division.start: division for division in _numbered_chapters(content)}
    return _without_contents(sorted(found.values()))


def _numbered_chapters(content: str) -> list[Division]:
    """The lines that hold only a number, if they are not the numbers of pages or stanzas."""
    numerals = list(_NUMERAL_ALONE.finditer(content))
    if len(numerals) < _LEAST_NUMERALS or len(content) < _LEAST_CHAPTER * len(numerals):
        return []
    return [Division(line.start("title"), line["title"], _CHAPTER_LEVEL) for line in numerals]


def _without_contents(found: list[Division]) -> list[Division]:
    """Without the runs of headings that have no text between them, and that come again later."""

    def number(division: Division) -> tuple[str, ...]:
        return tuple(re.findall(r"\w+", division.title.casefold())[:2])

    def close(first: Division, second: Division) -> bool:
        return second.start - first.start - len(first.title) < _CONTENTS_GAP

    last = {number(division): place for place, division in enumerate(found)}
    listed: set[int] = set()
    for place in range(len(found) - 1):
        first, second = found[place : place + 2]
        again = last[number(first)] > place + 1 and last[number(second)] > place + 1
        if again and first.level >= second.level and close(first, second):
            listed |= {place, place + 1}
            if place and close(found[place - 1], first) and last[number(found[place - 1])] > place:
                listed.add(place - 1)
    return [division for place, division in enumerate(found) if place not in listed]
