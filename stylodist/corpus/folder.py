"""A folder of `Author_Title.txt` or `Author/Title.txt` files."""

import os
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from hashlib import sha256
from itertools import pairwise
from pathlib import Path

from stylodist.corpus.text import Text, read_bytes
from stylodist.errors import StylodistError, listing, reason
from stylodist.locations import public

LAYOUT = (
    "Name the files Author_Title.txt, or put each author's .txt files in a folder of their own."
)


_NOT_A_WORK = re.compile(  # The last four are what R stylo writes.
    r"readme|licen[cs]e|stop_?words|wordlist|stylo_config|table_with_frequencies|distance_table_.*",
    re.I,
)


@dataclass(frozen=True)
class Corpus:
    texts: tuple[Text, ...]  # In code-point order of their ids.
    skipped: dict[str, str]  # Why each other file or folder is not a text.

    def hashes(self) -> dict[str, str]:
        return {text.id: text.sha256 for text in self.texts}


def author_and_work(text_id: str) -> tuple[str, str]:
    """The author is empty if the name does not give one."""
    author, separator, work = text_id.partition("/" if "/" in text_id else "_")
    return (author.strip(), work) if separator and author.strip() else ("", text_id)


def open_corpus(folder: Path, need_authors: bool = True) -> Corpus:
    """Without `need_authors`, a single file will do, and so will a name that gives no author."""
    if folder.is_file() and not need_authors:
        paths, folder = iter([(folder, _file_problem(folder))]), folder.parent
    elif folder.is_dir():
        paths = _walk(folder, (folder.resolve(),))
    else:
        problem = "is a file, not a folder" if folder.exists() else "does not exist"
        raise StylodistError(
            f"the corpus {public(folder)} {problem}. Give a folder of texts. {LAYOUT}"
        )
    texts, skipped = [], {}
    for path, problem in paths:
        name = _printable("/".join(path.parts[len(folder.parts) :]))
        text_id = name[: -len(".txt")]
        author, work = author_and_work(text_id)
        if problem or (need_authors and not author):
            skipped[name] = problem or "no author in its name"
            continue
        data = read_bytes(path)
        digest = sha256(data).hexdigest()
        texts.append(Text(text_id, author, work, path.absolute(), len(data), digest))
    if not texts:
        found = listing(f"{name} ({why})" for name, why in skipped.items()) or "nothing"
        raise StylodistError(f"no texts in {public(folder)}: it holds {found}. {LAYOUT}")
    texts.sort(key=lambda text: text.id)
    for one, other in pairwise(texts):
        if one.id == other.id:
            raise StylodistError(f"two files are called {one.id}. Rename one.")
    return Corpus(tuple(texts), skipped)


def _walk(folder: Path, parents: tuple[Path, ...]) -> Iterator[tuple[Path, str]]:
    """Every file or passed-over folder, with the reason if it is not a text."""
    try:
        paths = sorted(folder.iterdir(), key=str)
    except OSError as error:
        raise StylodistError(f"cannot read {public(folder)}: {reason(error)}.") from None
    for path in paths:
        if path.name.startswith((".", "~$")) or path.name == "__MACOSX":
            yield path, "hidden or system file"
        elif not path.is_dir():
            yield path, _file_problem(path)
        elif path.resolve() in parents:
            yield path, "link to a folder already read"
        elif (path / "job.toml").is_file() and (path / "report.html").is_file():
            yield path, "results of an earlier run"
        else:
            yield from _walk(path, (*parents, path.resolve()))


def _file_problem(path: Path) -> str:
    if path.suffix.lower() != ".txt":
        return "not a .txt file"
    if _NOT_A_WORK.fullmatch(path.stem):
        return "not a work, by its name"
    return "" if path.is_file() else "broken link or not a regular file"


def _printable(name: str) -> str:
    """One spelling of a name on every system: macOS decomposes accents, old zips are not UTF-8."""
    return unicodedata.normalize("NFC", os.fsencode(name).decode(errors="backslashreplace"))
