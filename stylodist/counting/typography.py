"""One way to print a text, so that what an edition chose does not pass for an author's habit."""

import re

from stylodist.counting.scripts import BLANK

BRACKETS = "[]<>⟨⟩"  # Editors put them around what they restore or strike out, even in a word.
_SAME = {
    "": BRACKETS + BLANK + "\u00ad\u200b\u2060\ufeff",
    " ": "\t*_\u00a0\u1680\u202f\u205f\u3000" + "".join(map(chr, range(0x2000, 0x200B))),
    "\n": "\r\v\f\x85\u2028\u2029",
    "-": "\u2010\u2011",
    "—": "\u2012\u2013\u2015\u2212\u2e3a\u2e3b",
    '"': "«»„“”‟‹›〝〞",
    "'": "‘’‚‛",
    "...": "…",
    "е": ("ё", "е\u0308"),
    "Е": ("Ё", "Е\u0308"),
}
_LETTER = r"(?:[^\W\d_]|[\u0300-\u036f])"
_RULES = [  # Each starts with a fixed character, which is several times faster to find.
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (rf"-(?:(?<!{_LETTER}-)|(?!{_LETTER}))", "—"),  # Only between letters is it a hyphen.
        (r"—(?: *—)*", " — "),
        (r"  +", " "),
        (r"\.(?: \.)+", lambda dots: dots[0].replace(" ", "")),
    )
]
_LINE_END = re.compile(r"\r+\n")
_BROKEN_WORD = re.compile("\u00ad[\r\n]+[ \t]*")


def blanks(match: re.Match[str]) -> str:
    """As many blanks as the match has characters."""
    return BLANK * len(match[0])


def join_broken_words(text: str) -> str:
    """The text, with blanks for each soft hyphen at the end of a line, and for that line end."""
    return _BROKEN_WORD.sub(blanks, text) if "\u00ad" in text else text


def without_doubts(text: str) -> str:
    """The text, with blanks for editors' signs of doubt, which are no author's question marks."""
    for sign in ("<?>", "[?]"):
        if sign[0] in text:
            text = text.replace(sign, BLANK * len(sign))
    return text


def plain(text: str) -> str:
    """With one kind of space, dash, quote and ellipsis, and without ё or editors' signs."""
    text = without_doubts(join_broken_words(text))
    text = _LINE_END.sub("\n", text) if "\r" in text else text
    for standard, others in _SAME.items():
        for other in others:
            if other in text:
                text = text.replace(other, standard)
    for pattern, replacement in _RULES:
        text = pattern.sub(replacement, text)
    return text
