"""Greek in Beta Code, the ASCII spelling of the TLG and Perseus: `a)/eide` is ἄειδε."""

import re
import unicodedata

_LETTERS = dict(zip("abgdezhqiklmncoprstufxywv", "αβγδεζηθικλμνξοπρστυφχψωϝ", strict=True))
# In the order in which Unicode composes them.
_MARKS = {")": "\u0313", "(": "\u0314", "+": "\u0308", "/": "\u0301", "\\": "\u0300"}
_MARKS |= {"=": "\u0342", "|": "\u0345", "_": "", "^": ""}  # The last two give a vowel's length.
_MARK = "[" + re.escape("".join(_MARKS)) + "]*"
_CHARACTER = re.compile(rf"(?:\*({_MARK}))?([a-ik-z])({_MARK})(?:(?<=s)[123])?", re.I)
_ACCENTED = re.compile(r"[aehiouw][)(]?[/\\=]", re.I)
_SAMPLE = 600  # Characters, from the middle.
_LEAST_WORDS = 3


def is_beta_code(text: str) -> bool:
    """Whether most words bear its accents, as all but a few Greek words do."""
    middle = max(len(text) - _SAMPLE, 0) // 2
    sample = text[middle : middle + _SAMPLE]
    if "/" not in sample or not ("\\" in sample or "=" in sample) or not re.search("[)(]", sample):
        return False
    words = sample.split()
    accented = sum(bool(_ACCENTED.search(word)) for word in words if "://" not in word)
    return accented >= _LEAST_WORDS and 2 * accented > len(words)


def greek(text: str) -> str:
    """The same text in Greek letters."""
    # Marks of divisions hold ASCII that is not Greek.
    pieces = re.split("(\ufdd0[^\ufdd1]*\ufdd1)", text)
    pieces[::2] = (_CHARACTER.sub(_letter, piece) for piece in pieces[::2])
    return re.sub(r"σ\b", "ς", "".join(pieces))


def _letter(found: re.Match[str]) -> str:
    letter = _LETTERS[found[2].lower()] if found[2].isascii() else found[2]
    marks = (found[1] or "") + found[3]
    accents = "".join(accent for mark, accent in _MARKS.items() if mark in marks)
    return unicodedata.normalize("NFC", (letter if found[1] is None else letter.upper()) + accents)
