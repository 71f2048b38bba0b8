"""A text, and the reading of it."""

import re
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

import chardet

from stylodist.errors import StylodistError

_GUTENBERG_START = re.compile(r"\*{3} ?START OF TH(?:E|IS) PROJECT GUTENBERG[^*]{0,400}\*{3}", re.I)
_GUTENBERG_END = re.compile(
    r"\*{3} ?END OF TH(?:E|IS) PROJECT GUTENBERG|End of (?:the |this )?Project Gutenberg", re.I
)


@dataclass(frozen=True)
class Text:
    id: str  # The path under the corpus, without its extension.
    author: str
    work: str
    path: str  # Absolute, since workers have working folders of their own.
    size: int
    sha256: str


def read_bytes(path: str) -> bytes:
    try:
        return Path(path).read_bytes()
    except OSError as error:
        raise StylodistError(f"cannot read {path}: {error.strerror}.") from None


def read(text: Text) -> tuple[str, str]:
    """The author's words, and the encoding that they were saved in."""
    data = read_bytes(text.path)
    if sha256(data).hexdigest() != text.sha256:
        raise StylodistError(f"{text.path} changed while the job ran. Run it again.")
    encoding = chardet.detect(data, max_bytes=max(len(data), 1), prefer_superset=True)["encoding"]
    if encoding is None:
        raise StylodistError(f"{text.path} is not plain text. Save it as UTF-8 text or remove it.")
    try:
        return without_gutenberg(data.decode(encoding)), encoding
    except UnicodeError as error:
        raise StylodistError(f"{text.path} is damaged ({error}). Save it again as UTF-8.") from None


def without_gutenberg(content: str) -> str:
    """Drop Project Gutenberg's header and licence, which thousands of books share."""
    if "GUTENBERG" not in content:
        return content
    start = _GUTENBERG_START.search(content)
    body = content[start.end() :] if start else content
    end = _GUTENBERG_END.search(body)
    return body[: end.start()] if end else body
