"""The files of a folder or of a zip, and which of them are texts."""

import os
import re
import unicodedata
from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from stylodist.corpus.archive import open_zip, unpack
from stylodist.corpus.decoding import decode, read_bytes
from stylodist.corpus.formats import READERS
from stylodist.corpus.limits import TEXT_BYTES
from stylodist.errors import StylodistError, reason
from stylodist.locations import public

METADATA = "metadata.csv"
_NOT_A_WORK = re.compile(  # The last four are what R stylo writes.
    r"readme|licen[cs]e|stop_?words|wordlist|stylo_config|table_with_frequencies|distance_table_.*",
    re.I,
)
_HIDDEN, _RESULTS = "hidden or system file", "results of an earlier run"


class File(NamedTuple):
    name: str  # Its path within the corpus.
    problem: str  # Why it is not read, if it is not.
    path: Path | None = None
    data: bytes | None = None

    def read(self) -> bytes:
        return read_bytes(self.path, TEXT_BYTES) if self.path else self.data or b""


def files_at(place: Path) -> Iterator[File]:
    if place.is_dir():
        return _walk(place, "", (place.resolve(),))
    if place.suffix.lower() == ".zip":
        return _unzip(place)
    return iter([File(printable(place.name), _problem(place.name), place)])


def printable(name: str) -> str:
    """One spelling of a name on every system: macOS decomposes accents, old names are not UTF-8."""
    return unicodedata.normalize("NFC", os.fsencode(name).decode(errors="backslashreplace"))


def _problem(name: str) -> str:
    stem, dot, suffix = name.rpartition("/")[2].rpartition(".")
    if any(part.startswith((".", "~$")) or part == "__MACOSX" for part in name.split("/")):
        return _HIDDEN
    if name.lower() == METADATA:
        return ""
    if f"{dot}{suffix}".lower() not in READERS:
        return "not in a format that stylodist reads"
    return "not a work, by its name" if _NOT_A_WORK.fullmatch(stem) else ""


def _walk(folder: Path, prefix: str, parents: tuple[Path, ...]) -> Iterator[File]:
    try:
        paths = sorted(folder.iterdir(), key=str)
    except OSError as error:
        raise StylodistError(f"cannot read {public(folder)}: {reason(error)}.") from None
    for path in paths:
        name = prefix + printable(path.name)
        if (problem := _problem(name)) == _HIDDEN or path.is_file():
            yield File(name, problem, path.absolute())
        elif not path.is_dir():
            yield File(name, "broken link or not a regular file")
        elif path.resolve() in parents:
            yield File(name, "link to a folder already read")
        elif (path / "job.toml").is_file() and (path / "report.html").is_file():
            yield File(name, _RESULTS)
        else:
            yield from _walk(path, f"{name}/", (*parents, path.resolve()))


def _unzip(path: Path) -> Iterator[File]:
    """As the folder would be if it were unpacked, without the folders that hold everything."""
    with open_zip(read_bytes(path), public(path)) as archive:
        entries = [entry for entry in archive.infolist() if not entry.filename.endswith("/")]
        # A name that is not flagged as UTF-8 is in whatever encoding its maker used.
        legacy = [entry.filename for entry in entries if not entry.flag_bits & 0x800]
        spelt = decode("\n".join(legacy).encode("cp437"), f"the list of files in {path.name}")[0]
        names = dict(zip(legacy, spelt.split("\n"), strict=False))
        found = {
            printable(names.get(entry.filename, entry.filename)).replace("\\", "/"): entry.filename
            for entry in entries
        }
        outside = {name for name in found if name.startswith("/") or ".." in name.split("/")}
        shown = [PurePosixPath(n) for n in found if n not in outside and _problem(n) != _HIDDEN]
        results = {
            n.parent
            for n in shown
            if n.name == "job.toml" and str(n.with_name("report.html")) in found
        }
        levels = zip(*(name.parts[:-1] for name in shown), strict=False)
        top = "".join(f"{level[0]}/" for level in takewhile(lambda x: len(set(x)) == 1, levels))
        for whole, entry in sorted(found.items()):
            name = whole.removeprefix(top)
            if whole in outside:
                yield File(whole, "points outside the archive")
            elif results and results.intersection(PurePosixPath(whole).parents):
                yield File(name, _RESULTS)
            elif problem := _problem(name):
                yield File(name, problem)
            else:
                yield File(name, "", data=unpack(archive, entry, path.name, TEXT_BYTES))
