"""A text, a corpus, and the reading of a text."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from hashlib import sha256
from pathlib import Path, PurePath
from typing import Any

from stylodist.corpus import betacode, garbling, gutenberg, residue
from stylodist.corpus.decoding import read_bytes
from stylodist.corpus.formats import PLAIN, READERS
from stylodist.corpus.limits import TEXT_BYTES
from stylodist.corpus.marks import without_divisions
from stylodist.corpus.reading import DEFAULT, Reading
from stylodist.errors import StylodistError
from stylodist.locations import public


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
        """The hash of each text, and of the labels and reading options that its name lacks."""
        labels = repr([(text.author, text.work, dict(text.metadata)) for text in self.texts])
        own = {"(labels)": sha256(labels.encode()).hexdigest()} if self.labelled else {}
        if options := sorted(map(repr, {text.reading for text in self.texts} - {DEFAULT})):
            own["(reading)"] = sha256(repr(options).encode()).hexdigest()
        return {text.id: text.sha256 for text in self.texts} | own


def with_bytes(text: Text) -> Text:
    """The text with its file's bytes inside it."""
    if text.data is not None or text.path is None:
        return text
    data = read_bytes(text.path, TEXT_BYTES)
    if sha256(data).hexdigest() != text.sha256:
        raise StylodistError(f"{text.source} changed while the job ran. Run it again.")
    return replace(text, data=data)


def can_read(texts: Sequence[Text]) -> bool:
    """Whether this computer sees the files as they were when the corpus was opened."""
    try:
        return all(with_bytes(text) for text in texts)
    except Exception:  # A remote store may refuse a worker in any way.
        return False


def read(text: Text, tokenizer: str = "letters") -> tuple[str, str]:
    """The author's words and their encoding, as the tokenizer of that name is to count them.

    `whitespace` takes a text as it stands, but for Project Gutenberg's header and licence, and
    `stylo` keeps even those, as R stylo does.
    """
    marked, encoding = read_marked(text, tokenizer)
    return without_divisions(marked), encoding


def read_marked(text: Text, tokenizer: str) -> tuple[str, str]:
    """As `read`, with a mark at each division that the file itself shows."""
    data = with_bytes(text).data or b""
    literal = tokenizer != "letters"
    if text.suffix:
        reading = replace(text.reading, literal=True) if literal else text.reading
        content, encoding = READERS[text.suffix](data, text.source, reading)
    else:
        content = data.decode()
        encoding = "table"
    if literal:
        return content if tokenizer == "stylo" else gutenberg.between_markers(content), encoding
    content = garbling.repaired(content)
    if text.suffix:  # One spoilt cell among thousands is no reason to refuse a table.
        garbling.check_legible(content, text.source)
    if text.suffix in PLAIN:
        content = residue.without_residue(content)
    content = residue.without_references(gutenberg.without_gutenberg(content))
    return betacode.greek(content) if betacode.is_beta_code(content) else content, encoding
