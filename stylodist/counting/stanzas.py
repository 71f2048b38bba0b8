"""A poem's stanza as its rhymes show it. Editions drop blank lines, but cannot drop rhymes."""

import re
import unicodedata

from stylodist.counting.verse import STANZAS

SIZES = (2, 3, 4, 5, 6, 8, 9, 10, 12, 14)  # Lines in a stanza.
RHYMED = 0.8  # The share of lines that must rhyme within their stanza. Spelling hides some rhymes.
SONNET = 14
# Letters that Russian rhyme does not tell apart at the end of a word.
_ALIKE = str.maketrans("яоеэюыбвгджз", "аааауипфктшс", "ьъ")
_VOWELS = "аиуaeiouy"
_ENDING = re.compile(rf"[{_VOWELS}][^{_VOWELS}]+$|.?[{_VOWELS}]$")


def rhymed_stanza(poem: str) -> str:
    """The shortest stanza that divides the poem and keeps its rhymes inside; or else `free`."""
    endings = [ending for line in poem.splitlines() if (ending := _ending(line))]
    for size in SIZES:
        lines = endings[len(endings) % size :]  # One line over may be a title.
        if len(endings) % size > 1 or len(lines) < 2 * size:
            continue
        stanzas = [lines[start : start + size] for start in range(0, len(lines), size)]
        rhymed = sum(stanza.count(ending) > 1 for stanza in stanzas for ending in stanza)
        if rhymed >= RHYMED * len(lines):
            return STANZAS.get(size, f"{size}-line")
    return "sonnet" if len(endings) == SONNET else "free"


def _ending(line: str) -> str:
    """The last vowel of a line, with the consonants after it, or else the one before it."""
    letters = "".join(
        filter(str.isalpha, unicodedata.normalize("NFD", line.lower().replace("й", "j")))
    )
    if not letters.strip("ivxlc"):  # A stanza's number.
        return ""
    ending = _ENDING.search(letters.translate(_ALIKE))
    return ending[0] if ending else letters[-2:]
