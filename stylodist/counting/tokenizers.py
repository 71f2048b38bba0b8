"""What counts as a token: the rules for single characters, and for whole words."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cache
from typing import Literal, NamedTuple

from stylodist.counting import scripts
from stylodist.counting.typography import BRACKETS, join_broken_words, without_doubts

GAP, LETTER, MARK, APOSTROPHE, PUNCTUATION, INVISIBLE, LAST_LETTER = range(7)

_APOSTROPHES = "'\u2019\u02bc\u2018\u00b4`\uff07\u1fbd"
_STRESS = re.compile("([аеиоуыэюяіє]\u0308?)\u0301")
_YO = re.compile("ё\u0308*")
_DASH = re.compile("--+")
_CONTRACTION = re.compile(r"'(?<=[^\W\d_]')(?=(?:[tsdm]|ll|ve|em|im|re)\b)", re.I)
_IOTA_SUBSCRIPT = "\u0345"
_UNSPACED = ("CJK ", "HIRAGANA", "KATAKANA", "THAI ", "LAO ", "KHMER ", "MYANMAR ")


class Character(NamedTuple):
    kind: int
    spelling: str  # One character.
    simple: bool = True  # If not, a word that holds it goes through `Tokenizer.word`.


@dataclass(frozen=True)
class Tokenizer:
    name: Literal["letters", "letters-0.2", "whitespace", "stylo"] = "letters"
    """`letters-0.2` keeps the rules of release 0.2, for models and jobs that were saved then."""
    punctuation: bool = False
    unspaced: bool = False
    """Whether a whole phrase may be a token, as it may if only its characters are counted."""
    printed: bool = False
    """Whether ё stays, and an editor's bracket parts a word."""

    @property
    def cleans(self) -> bool:
        """Whether texts are cleaned first. The other tokenizers promise fixed counts."""
        return self.name == "letters"

    def prepare(self, text: str) -> str:
        """The text, at the same length, after the rules that depend on a character's context."""
        if self.name == "stylo":
            return _CONTRACTION.sub("^", _DASH.sub(lambda dash: " " * len(dash[0]), text))
        if self.name == "whitespace":
            return text
        if not self.printed and not self.punctuation:
            text = without_doubts(text)
        text = join_broken_words(text)
        return scripts.with_word_edges(text) if self.cleans else text

    def character(self, character: str) -> Character:
        if self.name == "whitespace":
            return Character(
                GAP if character.isspace() else LETTER, character, not character.isdigit()
            )
        if self.name == "stylo":
            return _classify_as_stylo(character)
        classify = _classify_in_script if self.cleans else _classify
        if self.printed:
            return classify(character)
        if character in BRACKETS and not self.punctuation:
            return Character(INVISIBLE, " ")
        return classify("е" if character in "ёЁ" else character)

    def word(self, word: str) -> str:
        """The token for a word that holds a character that is not simple; empty to drop it."""
        if self.name == "stylo":
            return word if word.strip("-") else ""
        if self.name == "whitespace":
            return ""
        word = fold(word)
        if not self.printed:
            word = unicodedata.normalize("NFC", _YO.sub("е", word))
        return scripts.one_spelling(word) if self.cleans else word


def fold(word: str) -> str:
    """Case-fold and compose, without Russian stress accents."""
    # Unicode's folding would spell out the iota subscript, and make ἡμέρᾳ the plural ἡμέραι.
    parts = unicodedata.normalize("NFD", word).split(_IOTA_SUBSCRIPT)
    folded = _IOTA_SUBSCRIPT.join(part.casefold() for part in parts)
    folded = folded.replace("i\u0307", "i")  # Turkish İ
    return unicodedata.normalize("NFC", _STRESS.sub(r"\1", folded))


def is_unspaced(text: str) -> bool:
    """Whether most of a text is in a script that has no spaces between words."""
    sample = "" if text.isascii() else text[:: 1 + len(text) // 200]
    return 2 * sum(map(_in_unspaced_script, sample)) > len(sample)


def spaced(text: str) -> str:
    """In such a script a phrase stands for a word, so a space goes after each run of marks."""
    if not is_unspaced(text):
        return text
    marks = re.escape("".join(c for c in {*text, ","} if _classify(c).kind == PUNCTUATION))
    return re.sub(rf"[{marks}]+", r"\g<0> ", text)


@cache
def _in_unspaced_script(character: str) -> bool:
    return unicodedata.name(character, "").startswith(_UNSPACED)


@cache
def _classify_in_script(character: str) -> Character:
    """As `_classify`, but with one form of each letter, and with the marks inside words."""
    if character == scripts.ELISION:
        return Character(LAST_LETTER, "'")
    if character == scripts.INNER_DOT:
        return Character(LETTER, "·")
    if character == scripts.TATWEEL:
        return Character(INVISIBLE, " ")
    if character in (scripts.GERESH, scripts.GERSHAYIM):
        return Character(APOSTROPHE, character)
    plain = _classify(character)
    if plain.kind != LETTER or not plain.simple:
        return plain
    spelling = scripts.one_spelling(plain.spelling)
    return Character(LETTER, spelling) if len(spelling) == 1 else plain._replace(simple=False)


@cache
def _classify(character: str) -> Character:
    category = unicodedata.category(character)
    name = unicodedata.name(character, "")
    if character == scripts.BLANK:
        return Character(INVISIBLE, " ")
    if character in _APOSTROPHES:
        return Character(APOSTROPHE, "'")
    if category == "Cf" or "VARIATION SELECTOR" in name or name == "COMBINING GRAPHEME JOINER":
        return Character(INVISIBLE, " ")
    if category[0] == "M":
        return Character(MARK, character, simple=False)
    if category[0] not in "LP":
        return Character(GAP, " ")
    kind = LETTER if category[0] == "L" else PUNCTUATION
    folded = fold(character)
    # Korean jamo are the letters that compose with their neighbours.
    if len(folded) != 1 or name.startswith(("HANGUL JUNGSEONG", "HANGUL JONGSEONG")):
        return Character(kind, character, simple=False)
    return Character(kind, folded)


def _classify_as_stylo(character: str) -> Character:
    """R stylo's English.all, except that the scripts which it would lose are kept."""
    category = unicodedata.category(character)
    point = ord(character)
    if character in "-^×÷":
        return Character(LETTER, character, simple=character != "-")
    if 0x2B0 <= point <= 0x36F or 0x591 <= point <= 0x5C7 or category[0] not in "LM":
        return Character(GAP, " ")  # Modifiers, loose accents and Hebrew points split its words.
    return Character(LETTER, character.lower()[0])
