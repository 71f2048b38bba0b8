"""Text that an encoding has garbled, which is refused or put right before it is counted."""

import re

from stylodist.errors import StylodistError

_LOST = "\ufffd"  # What a decoder puts for a byte that it cannot read.
_LOST_IN_WORD = re.compile(r"\ufffd(?:(?<=[^\W\d_]\ufffd)[^\W\d_]|\ufffd\ufffd)")
# Past one lost letter in this many characters (200 words), the frequent words are affected.
_CHARACTERS_PER_LOSS = 1000
_FEW_LOSSES = 3  # So few are a blemish, however short the text.
# Legacy encodings form UTF-8 by chance: a few characters at a time, and far fewer than they break.
_UTF8_WORDS = re.compile(r"(?:[\u0370-\u06ff]{3,20}[ ,.]{1,3}){4}")
_UTF8_PER_STRAY = 2
_UTF8_PER_STRAY_IF_STATED = 20  # The user's word yields only to a plain case.

# UTF-8's first bytes for Latin, Greek, Cyrillic, Hebrew, Arabic and marks, as cp1252 shows them.
_SECOND_BYTE = "[\x80-\xbf€‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸ]"
_MOJIBAKE = {lead: re.compile(lead + _SECOND_BYTE) for lead in "ÂÃÄÅÎÐ×Ø"}
_MOJIBAKE |= {lead: re.compile(lead + 2 * _SECOND_BYTE) for lead in "âà"}
_MOJIBAKE["‚"] = re.compile("‚Ä")  # Quotation marks, as Excel on a Mac shows them.
_MOJIBAKE["√"] = re.compile("√[©®†§∂º°≥]")  # Accented letters, likewise.
_MOJIBAKE["Ђ"] = re.compile("Ђ(?<=[вС]Ђ)")  # Marks and Cyrillic, as cp1251 shows them.
_ACCENTED_WORD = re.compile("[À-ÿ]{4,}")
_SAMPLE = 2000  # Characters enough to see what script a text is in.


def check_decoded(data: bytes, content: str, encoding: str, name: str, stated: bool) -> None:
    """Refuse a file that the encoding does not fit, such as UTF-8 with a stray byte."""
    if not encoding.lower().startswith("utf") and not data.isascii():
        check_not_damaged_utf8(data, name, _UTF8_PER_STRAY_IF_STATED if stated else _UTF8_PER_STRAY)
    elif stated and content.count(_LOST) > _losses_allowed(content) + data.count(_LOST.encode()):
        raise StylodistError(
            f"{name} is not in {encoding}: {content.count(_LOST):,} of its bytes cannot be read"
            " so. If it mixes two encodings, save each part again as UTF-8."
        )


def check_legible(content: str, name: str) -> None:
    """Refuse a text that was garbled before it was saved, beyond what `repaired` can undo."""
    if _LOST in content and (lost := len(_LOST_IN_WORD.findall(content))) > _losses_allowed(
        content
    ):
        raise StylodistError(
            f"{name} has lost letters in {lost:,} places, where it now has {_LOST}. It was once"
            " opened in the wrong encoding. Get it again from its source, or remove it."
        )
    middle = max(len(content) - _SAMPLE, 0) // 2
    sample = content[middle : middle + _SAMPLE]
    words = [] if sample.isascii() else _ACCENTED_WORD.findall(sample)
    if len(words) > _FEW_LOSSES and 2 * sum(map(len, words)) > len(sample):
        raise StylodistError(
            f"{name} is garbled: it reads '{' '.join(words[:3])[:40]}', which is another alphabet"
            " shown as Western letters. If its encoding was misjudged, give it, as in --encoding"
            " cp1251. Otherwise get it again from its source."
        )


def repaired(content: str) -> str:
    """The text with UTF-8 put right where it was once read as a legacy encoding: Ã© is é."""
    if content.isascii():
        return content
    patterns = [found for lead, found in _MOJIBAKE.items() if lead in content]
    patterns = [pattern for pattern in patterns if pattern.search(content)]
    if not patterns:
        return content
    from ftfy import fix_encoding

    suspect = re.compile("|".join(pattern.pattern for pattern in patterns))
    lines = content.split("\n")
    # Where most lines are garbled, those without a sign of it are too.
    throughout = 2 * sum(bool(suspect.search(line)) for line in lines) > sum(map(bool, lines))
    return "\n".join(
        fix_encoding(line) if throughout or suspect.search(line) else line for line in lines
    )


def _losses_allowed(content: str) -> int:
    return _FEW_LOSSES + len(content) // _CHARACTERS_PER_LOSS


def check_not_damaged_utf8(data: bytes, name: str, per_stray: int = _UTF8_PER_STRAY) -> None:
    """Refuse data that has so many sound UTF-8 characters for each byte that is not one."""
    as_utf8 = data.decode("utf-8", "replace")
    strays = as_utf8.count(_LOST) - data.count(_LOST.encode())
    sound = len(as_utf8) - len(as_utf8.encode("ascii", "ignore")) - strays
    if strays and sound and (sound >= per_stray * strays or _UTF8_WORDS.search(as_utf8)):
        line = as_utf8.count("\n", 0, as_utf8.index(_LOST)) + 1
        raise StylodistError(
            f"{name} is damaged UTF-8: it has bytes of another encoding ({strays:,}, the first in"
            f" line {line:,}). Mend them, or give --encoding utf-8 to read it without them."
        )
