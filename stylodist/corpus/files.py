"""The files of a folder or of a zip, and which of them are texts."""

import errno
import os
import re
import tomllib
import unicodedata
from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from stylodist.corpus.archive import open_zip, unpack
from stylodist.corpus.decoding import decode, read_bytes
from stylodist.corpus.formats import suffix_of
from stylodist.corpus.limits import TEXT_BYTES
from stylodist.errors import StylodistError, reason
from stylodist.locations import public

METADATA = ("metadata.csv", "metadata.tsv", "metadata.xlsx")  # The first that is there is used.
_JOB = "job.toml"
_DRAFT = ".stylodist-draft"  # How the names of a running job's drafts and locks start.
_NOT_A_WORK = re.compile(r"read[ _]?me|licen[cs]e|copying|changelog|__cts__|stop_?words", re.I)
_FROM_STYLO = re.compile(
    r"wordlist|(?:stylo|classify|oppose|delta)_config|table_with_frequencies|distance_table_.*"
    r"|words_(?:preferred|avoided)|final_results|freq_table_\w+_set|Rplots?\d*"
    r"|(?:features|frequencies)_analyzed_.*|.*_\d+_MF[WC]s?_Culled_.*",
    re.I,
)
_ON_RESULTS = re.compile(r"(?:my[ _-]?)?(?:notes?|todo|comments|log|report|summary)", re.I)
_HIDDEN = "hidden or system file"
_RESULTS = "results of an earlier run"
_UNKNOWN = "not in a format that stylodist reads"
_EXPORTS = (".odt", ".rtf", ".fb2.zip", ".pdf")  # Beside a file of the same name, these are copies.


class File(NamedTuple):
    name: str  # Its path within the corpus.
    problem: str  # Why it is not read, if it is not.
    path: Path | None = None
    data: bytes | None = None

    def read(self) -> bytes:
        """Its bytes."""
        return read_bytes(self.path, TEXT_BYTES) if self.path else self.data or b""

    @property
    def stem(self) -> str:
        """Its name without the extension."""
        return self.name[: len(self.name) - len(suffix_of(self.name))]


def files_at(place: Path) -> list[File]:
    """Every file in a folder or a zip; or a file by itself."""
    if place.is_dir():
        files = list(_walk(place, "", (place.resolve(),)))
    elif place.suffix.lower() == ".zip" and not suffix_of(place.name):
        files = list(_unzip(place))
    else:
        return [File(printable(place.name), _problem(place.name), place)]
    return _without_exports(_without_results(files))


def is_metadata(name: str) -> bool:
    """Whether a file of this name labels the texts."""
    return name.rpartition("/")[2].lower() in METADATA


def printable(name: str) -> str:
    """One spelling of a name on every system: macOS decomposes accents, old names are not UTF-8."""
    return unicodedata.normalize("NFC", os.fsencode(name).decode(errors="backslashreplace"))


def _problem(name: str) -> str:
    if any(part.startswith((".", "~$")) or part == "__MACOSX" for part in name.split("/")):
        return _HIDDEN
    if is_metadata(name):
        return ""
    if not suffix_of(name):
        return _UNKNOWN
    stem = name.rpartition("/")[2].rpartition(".")[0]
    if _FROM_STYLO.fullmatch(stem):
        return "R stylo's output, by its name"
    return "not a work, by its name" if _NOT_A_WORK.fullmatch(stem) else ""


def _walk(folder: Path, prefix: str, parents: tuple[Path, ...]) -> Iterator[File]:
    try:
        paths = sorted(folder.iterdir(), key=str)
    except OSError as error:
        raise StylodistError(f"cannot read {public(folder)}: {reason(error)}.") from None
    for path in paths:
        if path.name.startswith(_DRAFT):
            continue
        name = prefix + printable(path.name)
        problem = _problem(name)
        if problem == _HIDDEN or path.suffix == ".zarr" or path.is_file():
            yield File(name, problem, path.absolute())
        elif not path.is_dir():
            yield File(name, _why_unreadable(path))
        elif path.is_symlink() and any(parent.is_relative_to(path.resolve()) for parent in parents):
            yield File(name, "link to a folder that holds it")
        else:
            yield from _walk(path, f"{name}/", (*parents, path.resolve()))


def _why_unreadable(path: Path) -> str:
    try:
        path.stat()
    except OSError as error:
        return "link that leads back to itself" if error.errno == errno.ELOOP else "broken link"
    return "not a regular file"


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
            if _DRAFT not in entry.filename
        }
        outside = {name for name in found if name.startswith("/") or ".." in name.split("/")}
        shown = [name for name in found if name not in outside and _problem(name) != _HIDDEN]
        levels = zip(*(PurePosixPath(name).parts[:-1] for name in shown), strict=False)
        shared = takewhile(lambda level: len(set(level)) == 1, levels)
        top = "".join(f"{level[0]}/" for level in shared)
        for whole, entry in sorted(found.items()):
            name = whole.removeprefix(top)
            problem = _problem(name)
            if whole in outside:
                yield File(whole, "points outside the archive")
            elif problem and not _is_job(name):
                yield File(name, problem)
            else:
                yield File(name, problem, data=unpack(archive, entry, path.name, TEXT_BYTES))


def _is_job(name: str) -> bool:
    return name.rpartition("/")[2] == _JOB


def _without_results(files: list[File]) -> list[File]:
    """With what stylodist wrote set aside. The user's texts in the same folder are still read."""
    for job in [file for file in files if _is_job(file.name)]:
        folder = job.name.removesuffix(_JOB)
        within = [file for file in files if file.name.startswith(folder)]
        written = {folder + name for name in _written_by(job)}
        if not written and f"{folder}report.html" not in (file.name for file in within):
            continue  # A job that the user wrote.
        written |= {job.name, f"{folder}report.html"}
        if folder:
            written |= {
                file.name for file in within if _ON_RESULTS.fullmatch(file.stem[len(folder) :])
            }
        own = [file for file in within if not file.problem and file.name not in written]
        if folder and not own:
            files = [file for file in files if not file.name.startswith(folder)]
            files.append(File(folder.rstrip("/"), _RESULTS))
            continue
        if not own:  # The results of `parse` are themselves the corpus.
            written = {name for name in written if not name.endswith((".conllu", *METADATA))}
        files = [
            file._replace(problem=_RESULTS) if file.name in written else file for file in files
        ]
    return files


def _written_by(job: File) -> list[str]:
    """The files that a finished job lists as its results."""
    try:
        return list(tomllib.loads(job.read().decode("utf-8-sig"))["record"]["files"])
    except (ValueError, KeyError, TypeError, RecursionError):
        return []


def _without_exports(files: list[File]) -> list[File]:
    """With Emma.pdf set aside where Emma.docx is there too."""

    def rank(file: File) -> int:
        suffix = suffix_of(file.name)
        return 1 + _EXPORTS.index(suffix) if suffix in _EXPORTS else 0

    readable = sorted((file for file in files if not file.problem), key=rank, reverse=True)
    sources = {file.stem: file for file in readable}
    return [
        file._replace(problem="the same text as another file, in another format")
        if not file.problem and rank(file) > rank(sources[file.stem])
        else file
        for file in files
    ]
