"""A text, a corpus, and the reading of a text."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from hashlib import sha256
from pathlib import Path, PurePath
from typing import Any

from stylodist.corpus.decoding import read_bytes
from stylodist.corpus.formats import READERS
from stylodist.corpus.limits import TEXT_BYTES
from stylodist.corpus.reading import DEFAULT, Reading
from stylodist.errors import StylodistError
from stylodist.locations import public

_GUTENBERG_START = re.compile(r"\*{3} ?START OF TH(?:E|IS) PROJECT GUTENBERG[^*]{0,400}\*{3}", re.I)
_GUTENBERG_END = re.compile(
    r"\*{3} ?END OF TH(?:E|IS) PROJECT GUTENBERG|End of (?:the |this )?Project Gutenberg", re.I
)


@dataclass(frozen=True)
class Text:
    id: str  # The path under the corpus without its extension, or a table row's id.
    author: str
    work: str  # Texts with the same author and work are volumes of one.
    suffix: str  # Empty for a table's cell, which is already text.
    size: int
    sha256: str
    path: Path | None = None  # Absolute, since workers have working folders of their own.
    data: bytes | None = field(default=None, repr=False)  # If there is no file that they can see.
    metadata: Mapping[str, str] = field(default_factory=dict)
    reading: Reading = DEFAULT
    guessed: bool = False  # Whether only the file's name says who the author is.

    @property
    def identity(self) -> str:
        """All that decides what `read` gives, for keys: the bytes, the format and the options."""
        options = "" if self.reading == DEFAULT else repr(self.reading)
        return self.sha256 + self.suffix + options

    @property
    def fields(self) -> dict[str, str]:
        """All that is known of it, by column."""
        return {**self.metadata, "text": self.id, "author": self.author, "work": self.work}

    @property
    def source(self) -> str:
        """Its name in messages."""
        return public(self.path) if self.path else self.id + self.suffix

    def __getstate__(self) -> dict[str, Any]:
        """The fields, with a local path as a string: Linux cannot unpickle a WindowsPath."""
        return vars(self) | {
            "path": str(self.path) if isinstance(self.path, PurePath) else self.path
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        path = state["path"]
        vars(self).update(state, path=Path(path) if isinstance(path, str) else path)


@dataclass(frozen=True)
class Corpus:
    texts: tuple[Text, ...]  # In code-point order of their ids.
    skipped: dict[str, str]  # Why each other file, folder or row is not a text.
    notes: tuple[str, ...] = ()  # What did not match in its metadata.
    labelled: bool = False  # Whether any label comes from elsewhere than a text's name.

    def hashes(self) -> dict[str, str]:
        labels = repr([(text.author, text.work, dict(text.metadata)) for text in self.texts])
        own = {"(labels)": sha256(labels.encode()).hexdigest()} if self.labelled else {}
        return {text.id: text.sha256 for text in self.texts} | own


def with_bytes(text: Text) -> Text:
    if text.data is not None or text.path is None:
        return text
    data = read_bytes(text.path, TEXT_BYTES)
    if sha256(data).hexdigest() != text.sha256:
        raise StylodistError(f"{text.source} changed while the job ran. Run it again.")
    return replace(text, data=data)


def can_read(texts: Sequence[Text]) -> bool:
    try:
        return all(with_bytes(text) for text in texts)
    except Exception:  # A remote store may refuse a worker in any way.
        return False


def read(text: Text, tokenizer: str = "letters", whole: bool = False) -> tuple[str, str]:
    """The author's words and their encoding. `whole` keeps Project Gutenberg's additions."""
    data = with_bytes(text).data or b""
    content, encoding = (
        READERS[text.suffix](data, text.source) if text.suffix else (data.decode(), "table")
    )
    return content if whole or tokenizer == "stylo" else without_gutenberg(content), encoding


def without_gutenberg(content: str) -> str:
    """Drop Project Gutenberg's header and licence, which thousands of books share."""
    if "GUTENBERG" not in content:
        return content
    start = _GUTENBERG_START.search(content)
    body = content[start.end() :] if start else content
    end = _GUTENBERG_END.search(body)
    return body[: end.start()] if end else body
