"""What can be taken away from a run: its command, its Python, its files, and all as a zip."""

import re
import shlex
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from threading import Lock
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

import stylodist
from stylodist.api.kinds import KINDS
from stylodist.app.forms import label_of
from stylodist.app.projects import NotFoundError, inside
from stylodist.app.runs import ABOUT, Run
from stylodist.results.files import names_in, stays_inside

FIGURE_FORMATS = ("svg", "png", "pdf")
_PLAIN = re.compile(r"[\w.:/\\=-]+")
_drawing = Lock()  # Matplotlib's style is shared by all threads.


def details_of(run: Run) -> dict[str, Any]:
    """The run's summary, with its settings, the ways to repeat it, and its files."""
    summary = run.summary()
    if "kind" not in summary:
        return summary
    job = run.job()
    kind = KINDS[summary["kind"]]
    paths = kind.settings.paths()
    settings = {name: value for name, value in job.items() if name not in ("kind", "format")}
    located = {
        name: str(run.folder / value) if name in paths else value
        for name, value in settings.items()
    }
    shown = settings.keys() - paths - {"figure_formats"}
    files = list(names_in(run.result))
    return summary | {
        "settings": {label_of(name): str(settings[name]) for name in sorted(shown)},
        "command": command_for(kind.name, located),
        "python": python_for(kind.name, located),
        "folder": str(run.folder),
        "figures": [PurePosixPath(name).stem for name in files if name.endswith(".svg")],
        "tables": [name for name in files if "/" not in name and name != "report.html"],
    }


def command_for(kind: str, settings: dict[str, Any]) -> str:
    """The command that repeats a job, quoted for this system's terminal."""
    positional = [name for name in KINDS[kind].settings.positional() if name in settings]
    words = ["stylodist", kind, *(settings[name] for name in positional)]
    for name, value in settings.items():
        option = "--" + name.replace("_", "-")
        if name in positional or value is False:
            continue
        if value is True:
            words.append(option)
        elif str(value).startswith("-"):
            words.append(f"{option}={value}")
        else:
            words += [option, str(value)]
    return " ".join(map(_windows_word, words)) if sys.platform == "win32" else shlex.join(words)


def _windows_word(word: str) -> str:
    """In quotes unless it is plain, since a terminal there would act on & or a comma."""
    quoted = subprocess.list2cmdline([word])
    return quoted if quoted.startswith('"') or _PLAIN.fullmatch(word) else f'"{quoted}"'


def python_for(kind: str, settings: dict[str, Any]) -> str:
    """The program that repeats a job."""
    keywords = "".join(f"    {name}={value!r},\n" for name, value in settings.items())
    return f"import stylodist\n\nresult = stylodist.{kind}(\n{keywords})\nprint(result)"


def file_of(run: Run, name: str) -> Path | bytes:
    """One of the result's files. A figure that was saved only as SVG is drawn afresh."""
    path = inside(run.result, name)
    if path.is_file():
        return path
    file_format = path.suffix.removeprefix(".")
    if file_format in FIGURE_FORMATS and path.with_suffix(".svg").is_file():
        from stylodist.report.style import as_images

        with _drawing:
            if draw := stylodist.load(run.result).report.drawings().get(path.stem):
                return as_images(draw, [file_format])[file_format]
        raise NotFoundError("An earlier release saved this figure only as SVG. Run the job again.")
    raise NotFoundError(f"This run has no file called {name}.")


def zipped(run: Run, with_texts: bool) -> Iterator[bytes]:
    """A zip of the result folder, piece by piece; or of the whole run, which can be repeated."""
    folder = run.folder if with_texts else run.result
    pieces = _Pieces()
    with ZipFile(pieces, "w", ZIP_DEFLATED, strict_timestamps=False) as archive:  # type: ignore[call-overload]
        for name in names_in(folder):
            if name != ABOUT and stays_inside(folder, name):
                archive.write(folder / name, name)
                yield pieces.take()
    yield pieces.take()


class _Pieces:
    """A file that cannot seek, and gives up what was written to it."""

    def __init__(self) -> None:
        self._written: list[bytes] = []

    def write(self, data: bytes) -> int:
        self._written.append(bytes(data))
        return len(data)

    def flush(self) -> None:
        """Nothing is held back."""

    def take(self) -> bytes:
        data = b"".join(self._written)
        self._written.clear()
        return data
