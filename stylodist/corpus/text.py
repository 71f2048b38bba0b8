"""A text, and the reading of it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from hashlib import sha256
from pathlib import Path

import chardet

from stylodist.errors import StylodistError, reason
from stylodist.locations import public

_GUTENBERG_START = re.compile(r"\*{3} ?START OF TH(?:E|IS) PROJECT GUTENBERG[^*]{0,400}\*{3}", re.I)
_GUTENBERG_END = re.compile(
    r"\*{3} ?END OF TH(?:E|IS) PROJECT GUTENBERG|End of (?:the |this )?Project Gutenberg", re.I
)


@dataclass(frozen=True)
class Text:
    id: str  # The path under the corpus, without its extension.
    author: str
    work: str
    path: Path  # Absolute, since workers have working folders of their own.
    size: int
    sha256: str
    data: bytes | None = field(default=None, repr=False)  # For workers that cannot see the file.


def read_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise StylodistError(f"cannot read {public(path)}: {reason(error)}.") from None


def with_bytes(text: Text) -> Text:
    data = read_bytes(text.path) if text.data is None else text.data
    if sha256(data).hexdigest() != text.sha256:
        raise StylodistError(f"{public(text.path)} changed while the job ran. Run it again.")
    return replace(text, data=data)


def can_read(texts: Sequence[Text]) -> bool:
    try:
        return all(with_bytes(text) for text in texts)
    except Exception:  # A remote store may refuse a worker in any way.
        return False


def decode(data: bytes, name: str) -> tuple[str, str]:
    """The text, and the encoding that it was saved in."""
    encoding = chardet.detect(data, max_bytes=max(len(data), 1))["encoding"]
    if encoding is None:
        raise StylodistError(f"{name} is not plain text. Save it as UTF-8 text or remove it.")
    try:
        return data.decode(encoding), encoding
    except UnicodeError as error:
        raise StylodistError(f"{name} is damaged ({error}). Save it again as UTF-8.") from None


def read(text: Text, whole: bool = False) -> tuple[str, str]:
    """The author's words, or the `whole` file, and its encoding."""
    content, encoding = decode(with_bytes(text).data or b"", public(text.path))
    return content if whole else without_gutenberg(content), encoding


def without_gutenberg(content: str) -> str:
    """Drop Project Gutenberg's header and licence, which thousands of books share."""
    if "GUTENBERG" not in content:
        return content
    start = _GUTENBERG_START.search(content)
    body = content[start.end() :] if start else content
    end = _GUTENBERG_END.search(body)
    return body[: end.start()] if end else body
