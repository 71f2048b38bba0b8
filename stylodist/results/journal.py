"""Replacing the files of a folder, so that it ends with the old results or the new, whole.

The folder itself stays, as it may be a mount, or hold other files. The move is first written down
(write-ahead logging), and every step can be repeated, so anyone can finish what was interrupted.
All old files leave before any new one comes. The job file leaves first and comes last.
"""

import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Self

from stylodist.errors import DamagedResultError
from stylodist.locations import is_url, public
from stylodist.results import files
from stylodist.results.claims import OccupiedError, fingerprint
from stylodist.results.jobfile import NAME

JOURNAL = "journal.json"
CLEARED = "cleared"  # Exists while every old file is out of the folder.
NEW = "new"
OLD = "old"


@dataclass(frozen=True)
class Journal:
    folder: Path
    stage: Path  # Holds the journal, the new files until they move, and the old ones afterwards.
    new: Mapping[str, str]  # Hashes, by name.
    displaced: Mapping[str, str]

    @classmethod
    def left_in(cls, stage: Path, folder: Path) -> Self | None:
        """The journal of an interrupted move, if there is one."""
        if not (stage / JOURNAL).exists():
            return None
        with suppress(ValueError, KeyError, TypeError):
            entries = json.loads((stage / JOURNAL).read_bytes())
            journal = cls(folder, stage, dict(entries["new"]), dict(entries["displaced"]))
            if journal._stays_inside():
                return journal
        raise DamagedResultError(
            f"{public(stage)} is damaged. It may hold results that were being moved to"
            f" {public(folder)}: take what you need from it, and delete it."
        )

    def begin(self) -> None:
        entries = {"new": self.new, "displaced": self.displaced}
        files.write_whole(self.stage / JOURNAL, json.dumps(entries).encode())

    def check_undisturbed(self) -> None:
        """Refuse to go on with a move if a file in its way has been saved since it began."""
        pending = {} if self._cleared else self.displaced
        waiting = [name for name in self.new if files.present(self.stage / NEW / name)]
        for name in [*pending, *waiting]:
            path = self.folder / name
            known = (pending.get(name), self.new.get(name))
            if files.present(path) and not path.is_dir() and fingerprint(path) not in known:
                raise OccupiedError(f"{public(path)} was saved while results were being moved")

    def roll_forward(self) -> None:
        if not self._cleared:
            if not (self.stage / NEW / NAME).exists():
                return  # It was rolled back, and the new results have been taken elsewhere.
            for name in reversed(_job_file_last(self.displaced)):
                if files.present(self.folder / name):
                    files.move(self.folder / name, self.stage / OLD / name)
            (self.stage / CLEARED).write_bytes(b"")
        for name in _job_file_last(self.new):
            if files.present(self.stage / NEW / name):
                files.move(self.stage / NEW / name, self.folder / name)
            elif not files.present(self.folder / name):
                raise OccupiedError(f"{name} was deleted while results were being moved")
        self._remove_empty_folders(self.displaced)

    def roll_back(self) -> None:
        if self._cleared:
            for name in reversed(_job_file_last(self.new)):
                if files.present(self.folder / name) and not files.present(self.stage / NEW / name):
                    files.move(self.folder / name, self.stage / NEW / name)
            self._remove_empty_folders(self.new)
            files.remove(self.stage / CLEARED)
        for name in _job_file_last(self.displaced):
            if files.present(old := self.stage / OLD / name):
                target = self.folder / name
                if files.present(target):  # Someone has saved a file in its place.
                    target = self.stage / NEW / "earlier" / name
                files.move(old, target)

    def end(self) -> None:
        files.remove(self.stage / JOURNAL)

    @property
    def _cleared(self) -> bool:
        return (self.stage / CLEARED).exists()

    def _stays_inside(self) -> bool:
        """A folder from someone else may bring a journal with it."""
        if not all(files.stays_inside(self.stage, name) for name in (NEW, OLD, CLEARED)):
            return False
        # A link may be moved, but no name may lead through one.
        names = [PurePosixPath(name) for name in (*self.new, *self.displaced)]
        return all(
            files.is_relative_name(str(name))
            and (not name.parent.name or files.stays_inside(base, str(name.parent)))
            for name in names
            for base in (self.folder, self.stage / NEW, self.stage / OLD)
        )

    def _remove_empty_folders(self, names: Iterable[str]) -> None:
        if is_url(self.folder):
            return
        parents = {parent for name in names for parent in PurePosixPath(name).parents[:-1]}
        for parent in sorted(parents, reverse=True):
            with suppress(OSError):
                (self.folder / parent).rmdir()


def _job_file_last(names: Iterable[str]) -> list[str]:
    """The report comes just before it, so that a folder with a report has its tables."""
    return sorted(names, key=lambda name: (name == NAME, name == "report.html", name))
