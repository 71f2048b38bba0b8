"""What Unicode, or a script's own custom, makes one letter or one word.

Every rule for a text keeps its length, so that each word's place in it stays true.
"""

import re
import unicodedata

# Noncharacters, which Unicode reserves for a program's own use.
BLANK = "\ufdd0"  # Stands where a character is left out.
ELISION = "\ufdd1"  # An apostrophe that ends its word, as in l'homme.
INNER_DOT = "\ufdd2"  # The dot of Catalan l·l, which is part of its word.

TATWEEL = "\u0640"  # It only stretches an Arabic word.
GERESH = "\u05f3"
GERSHAYIM = "\u05f4"
_SAME_LETTER = str.maketrans(
    {
        "\u064a": "\u06cc",  # Arabic and Persian yeh, which keyboards confuse.
        "\u0643": "\u06a9",  # Arabic and Persian kaf.
        "\u06c0": "\u0647",  # Persian heh, with and without the optional sign of ezafe.
        "ϲ": "σ",  # Lunate sigma.
        "ș": "ş",  # Romanian was typed with cedillas for decades.
        "ț": "ţ",
    }
)
# Hebrew points and Arabic vowel signs, which most editions leave out.
_VOWEL_POINTS = re.compile(
    "[\u0591-\u05bd\u05bf\u05c1\u05c2\u05c4\u05c5\u05c7\u064b-\u0652\u0670]|(?<=\u0647)\u0654"
)
_SUPERSCRIPT_E = re.compile("(?<=[aou])\u0364")  # The umlaut of old German print.
_GLYPH_VARIANTS = ("<isolated>", "<initial>", "<medial>", "<final>", "<wide>", "<font>")

# Old print has v for u and j for i, and folding them must move no word's edge.
_VOWEL = "[aeiouyhvjàâäèéêëìíîïòóôöùúûüœæ]"
_UNSEEN = rf"[\[\]<>{BLANK}]"  # Editors' brackets, as in [l]'homme and l'[homme].
_AFTER_A_BRACKET = re.compile(rf"'(?<={_UNSEEN}')")
_BRACKETS_FIRST = re.compile(rf"(?<=[^\W\d_])({_UNSEEN}{{1,9}})'")
_CURLY = "’ʼ´`"
_CLITIC = re.compile(
    rf"'(?:(?<=\b[cdjlmnst]')|(?<=qu')|(?<=\bun')|(?<=[aeu]ll'))(?={_UNSEEN}*{_VOWEL}|\s)", re.I
)
_ELIDED = re.compile(
    rf"'(?<=[^\W\d_aeiou]')(?<!aujourd')(?<!prud')(?={_UNSEEN}*{_VOWEL})"
    rf"|'(?<=qu')|{_CLITIC.pattern}",
    re.I,
)
_CATALAN_ENCLITIC = re.compile(r"'(?<=[aeiouàéí]')(?=(?:ls?|ns?|[mst])\b)")
_ENGLISH = re.compile(r"\b(?:the|and|you|of|to|that|with)\b|n't\b", re.I)
_LANGUAGE_SAMPLE = 3000  # Characters: some fifty clitics in French.
_DOTTED_L = re.compile("[·‧∙](?<=[lL].)(?=[lL])")
_HEBREW_QUOTE = re.compile('["”](?<=[א-ת].)(?=[א-ת](?![א-ת]))')
_HEBREW_APOSTROPHE = re.compile("['’](?<=[א-ת].)(?=[א-ת])")
_DOTLESS_SHARE = 0.1  # Turkish has about six ı to ten i; a foreign name gives far fewer.


def is_glyph_variant(character: str) -> bool:
    """Whether Unicode has the character only as another shape of ordinary letters."""
    return character == "ŀ" or unicodedata.decomposition(character).startswith(_GLYPH_VARIANTS)


def one_spelling(word: str) -> str:
    """A case-folded word, with one form of each letter and without optional vowel points."""
    word = "".join(
        unicodedata.normalize("NFKC", letter).strip().casefold()
        if is_glyph_variant(letter)
        else letter
        for letter in word
    )
    word = _SUPERSCRIPT_E.sub("\u0308", _VOWEL_POINTS.sub("", word)).replace(TATWEEL, "")
    word = word.replace("\u06cc\u0654", "\u0626")  # Only the Arabic yeh composes with a hamza.
    return unicodedata.normalize("NFC", word.replace("ς", "σ")).translate(_SAME_LETTER)


def with_word_edges(text: str) -> str:
    """The text, with the marks that end or join a word in its language told from the others."""
    if elisions := _elisions_in(text):
        text = elisions.sub(ELISION, _brackets_after(_straight(text)))
        if " amb " in text:  # Catalan's "with".
            text = _CATALAN_ENCLITIC.sub(" ", text)
    if text.isascii():
        return text
    if any(dot in text for dot in "·‧∙"):
        text = _DOTTED_L.sub(INNER_DOT, text)
    if any(letter in text for letter in "יוהאלמ"):
        text = _HEBREW_APOSTROPHE.sub(GERESH, _HEBREW_QUOTE.sub(GERSHAYIM, text))
    if "ı" in text or "İ" in text:
        turkish = text.count("ı") + text.count("İ")
        if turkish >= _DOTLESS_SHARE * text.count("i"):
            text = re.sub("I(?!\u0307)", "ı", text)
    return text


def _straight(text: str) -> str:
    for apostrophe in _CURLY:
        text = text.replace(apostrophe, "'")
    return text


def _brackets_after(text: str) -> str:
    """The text with each apostrophe next to its letter, and an editor's bracket after both."""
    return _BRACKETS_FIRST.sub(r"'\1", text) if _AFTER_A_BRACKET.search(text) else text


def _elisions_in(text: str) -> re.Pattern[str] | None:
    """The apostrophes that end a word in this text, if any do.

    In French, Italian or Catalan they are most, and in English none: it has "d'you". In other
    languages they are those of the commonest clitics, for the French that they quote.
    """
    if "'" not in text and not any(apostrophe in text for apostrophe in _CURLY):
        return None
    start = max(len(text) - _LANGUAGE_SAMPLE, 0) // 2
    sample = _straight(text[start : start + _LANGUAGE_SAMPLE])
    clitics = len(_CLITIC.findall(sample))
    if not clitics:
        return None if _ENGLISH.search(sample) else _CLITIC
    return _ELIDED if clitics > len(_ENGLISH.findall(sample)) else None
