"""Rich Text Format: the body, without notes, page headers, hidden text or tracked deletions."""

import re

from stylodist.corpus.reading import Reading
from stylodist.errors import StylodistError

SIGNATURE = "{\\rtf"
_TOKEN = re.compile(
    r"(?P<open>\{)|(?P<close>\})|\\(?P<word>[a-zA-Z]{1,32})(?P<number>-?\d{1,10})? ?"
    r"|(?P<raw>[\x80-\xff])|\\'..|\\.|[^{}\\\x80-\xff]+",
    re.S,
)
_GENERATED_FIELD = re.compile(r"\{\\\*\\fldinst[^A-Z]{0,300}(?:TOC|INDEX)\b")
_HIDING = ("v", "deleted")
# The library would print a link's address and a list's markers, and be slow to pass the others.
_UNREAD_GROUPS = ("fldinst", "listtext", "pict", "objdata", "themedata", "datastore")


def read(data: bytes, name: str, reading: Reading) -> tuple[str, str]:
    """The text of an RTF file, which names its own code pages."""
    return text_of(data.decode("latin-1").lstrip("ï»¿ \r\n"), name, raw_bytes=True), "rtf"


def text_of(source: str, name: str, raw_bytes: bool = False) -> str:
    """The text of RTF source. With `raw_bytes`, each character of it stands for a byte."""
    from striprtf.striprtf import remove_pict_groups, rtf_to_text

    if not source.startswith(SIGNATURE):
        raise StylodistError(f"{name} is not an RTF file. Give it the extension of its format.")
    try:
        text = rtf_to_text(_shown(remove_pict_groups(source), name, raw_bytes), errors="replace")
    except StylodistError:
        raise
    except (ValueError, LookupError, TypeError, OverflowError) as error:
        raise StylodistError(f"{name} is damaged ({error}). Save it again.") from None
    # A character beyond the basic plane is written as two surrogates.
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return text.replace("|", " ").replace("\r", "\n")


def _shown(source: str, name: str, raw_bytes: bool) -> str:
    """The source without the text that would not print, which the library does not know."""
    kept: list[str] = []
    hiding: list[frozenset[str]] = [frozenset()]  # What hides the text of each open group.
    for token in _TOKEN.finditer(source):
        word = token["word"]
        if token["open"]:
            if _GENERATED_FIELD.match(source, token.start()):
                hiding[-1] |= {"field"}
            hiding.append(hiding[-1])
        elif token["close"]:
            hiding.pop()
            if len(hiding) == 1:
                return "".join(kept) + "}"
        elif word in _HIDING:
            hiding[-1] = hiding[-1] - {word} if token["number"] == "0" else hiding[-1] | {word}
        elif word == "plain":
            hiding[-1] -= set(_HIDING)
        elif word in _UNREAD_GROUPS:
            hiding[-1] |= {word}
            continue
        elif hiding[-1]:
            continue
        if word:  # Its closing space keeps it apart from the text that follows a cut.
            kept.append(token[0].rstrip(" ") + " ")
        elif token["raw"] and raw_bytes:
            kept.append(f"\\'{ord(token[0]):02x}")
        else:
            kept.append(token[0])
    raise StylodistError(f"{name} is cut short: its last part is missing. Save it again.")
