"""Projects: a folder each, with `project.toml`, the texts and their table, and the runs."""

import re
import shutil
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any
from uuid import uuid4

import tomli_w
from filelock import FileLock

from stylodist.corpus.decoding import decode
from stylodist.corpus.labels import clean
from stylodist.errors import StylodistError
from stylodist.results.files import DRAFT, stays_inside, write_whole

FORMAT = 1
ABOUT = "project.toml"
GONE = "There is no such project. It may have been deleted in another tab."
LONGEST_NAME = 120  # Characters of a project's name, and bytes of each part of a file's.
_FORBIDDEN = re.compile(r'[\x00-\x1f\x7f<>:"/\\|?*]')  # In a file's name on Windows.
_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.I)


class NotFoundError(StylodistError):
    """A request names something that is not in the projects folder."""


@dataclass(frozen=True)
class Project:
    folder: Path

    @property
    def texts(self) -> Path:
        """A corpus that every command can read."""
        return inside(self.folder, "texts")

    @property
    def runs(self) -> Path:
        return inside(self.folder, "runs")

    def about(self) -> dict[str, Any]:
        """What `project.toml` holds, if this release can read the project."""
        about = read_toml(inside(self.folder, ABOUT))
        if about.get("format") != FORMAT:
            raise StylodistError(
                f"The project {self.folder.name} has format {about.get('format')}, and this"
                f" stylodist reads format {FORMAT}. Upgrade stylodist."
            )
        return {"name": self.folder.name} | about

    def rename(self, name: str) -> None:
        """The folder keeps its name, since running jobs write there."""
        write_toml(self.folder / ABOUT, self.about() | {"name": _checked_name(name)})

    def lock(self) -> FileLock:
        """To hold while changing the project, against other tabs and other copies of the app."""
        self.require_present()
        return FileLock(inside(self.folder, ".lock"))

    def require_present(self) -> None:
        """To write in a project that was deleted meanwhile would bring its folder back."""
        if not (self.folder / ABOUT).exists():
            raise NotFoundError(GONE)

    def delete(self) -> None:
        """It is moved aside first, so that it goes whole or, if a file is in use, not at all."""
        shutil.rmtree(self.folder.rename(self.folder.with_name(_draft_name())), ignore_errors=True)

    @contextmanager
    def draft(self) -> Iterator[Path]:
        """A hidden folder, which is gone afterwards."""
        folder = self.folder / _draft_name()
        folder.mkdir()
        try:
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)


def projects_in(home: Path) -> list[Project]:
    """The projects, with the one that was changed last at the head."""
    folders = [path.parent for path in home.glob(f"[!.]*/{ABOUT}") if not path.parent.is_symlink()]
    return [Project(each) for each in sorted(folders, key=lambda each: -each.stat().st_mtime)]


def project_named(home: Path, name: str) -> Project:
    """The project in the folder of that name."""
    for project in projects_in(home):
        if project.folder.name == name:
            return project
    raise NotFoundError(GONE)


def create_project(home: Path, name: str) -> Project:
    """An empty project, in a new folder that is named after it."""
    name = _checked_name(name)
    for number in count(1):
        folder = home / (portable(name) + (f" {number}" if number > 1 else ""))
        try:
            folder.mkdir()
        except FileExistsError:
            continue
        break
    write_toml(folder / ABOUT, {"format": FORMAT, "name": name})
    return Project(folder)


def portable(name: str) -> str:
    """The name as a visible file or folder can have it on every system."""
    name = _FORBIDDEN.sub("_", name).encode(errors="replace")[:LONGEST_NAME].decode(errors="ignore")
    name = name.lstrip(" .~").rstrip(" .")
    return f"_{name}" if not name or _DEVICE.fullmatch(name) else name


def inside(folder: Path, name: str) -> Path:
    """The path of that name in the folder. Neither the name nor a link may lead out of it."""
    if not stays_inside(folder, name):
        raise NotFoundError(f"'{name}' is not in this project.")
    return folder / name


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(decode(path.read_bytes(), path.name)[0])
    except (OSError, ValueError) as error:
        raise StylodistError(f"Cannot read {path}: {error}") from None


def write_toml(path: Path, values: dict[str, Any]) -> None:
    write_whole(path, tomli_w.dumps(values).encode(errors="replace"))


def _draft_name() -> str:
    return f"{DRAFT}-{uuid4().hex[:8]}"


def _checked_name(name: str) -> str:
    if not 0 < len(name := clean(name)) <= LONGEST_NAME:
        raise StylodistError(f"Give the project a name of up to {LONGEST_NAME} letters.")
    return name
