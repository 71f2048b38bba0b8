"""The one way in which results reach a folder: reserve, draft, check, publish or roll back.

with reserve(folder, claim) as reservation:
    ...  # The job runs.
    reservation.publish(write)
"""

import warnings
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Self
from uuid import uuid4

from stylodist.engine.store import key
from stylodist.errors import FolderInUseError, KeptElsewhereError, StylodistError
from stylodist.locations import is_url, private_folder, public
from stylodist.results import files
from stylodist.results.claims import Claim, OccupiedError, check_place, displaced_by
from stylodist.results.jobfile import NAME
from stylodist.results.journal import NEW, Journal
from stylodist.results.workspace import Workspace

MOVE_SECONDS = 60  # How long a reader waits for another job's files to finish moving.

Writer = Callable[[Path], Mapping[str, str]]
"""Fills a draft, its job file last. Returns the hash of every file that it wrote."""


class Reservation:
    """The sole right to publish in a folder, held until the `with` block ends."""

    def __init__(self, workspace: Workspace, claim: Claim) -> None:
        self.folder = workspace.folder
        self.workspace = workspace
        self.claim = claim
        self._diverted_by: Exception | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: object) -> None:
        self.workspace.release()

    def publish(self, write: Writer, can_repeat: bool = False) -> None:
        """Draft the results and move them into the folder.

        If they cannot go there, the folder stays as it was, and `KeptElsewhereError` says where
        they are. With `can_repeat`, a draft that its disk refuses is written again in the cache.
        """
        try:
            try:
                if not self.workspace.is_held():
                    self._reserve_again()
                written = self._draft(write)
            except OSError as error:
                if not can_repeat or is_url(self.folder):
                    raise
                self._divert(error)
                written = self._draft(write)
        except OSError as error:
            message = f"cannot write the results to {public(self.folder)}: {error}."
            raise StylodistError(message) from None
        with ThreadPoolExecutor(1) as pool:  # Ctrl-C reaches only the main thread.
            pool.submit(self._move_in, written).result()

    def _draft(self, write: Writer) -> Mapping[str, str]:
        draft = self.workspace.draft
        self.workspace.start_draft(key(self.claim.job))
        written = write(draft)
        if lost := {NAME, *written} - set(files.names_in(draft)):
            raise StylodistError(f"{min(lost)} was deleted from {draft} while the job wrote there.")
        return written

    def _reserve_again(self) -> None:
        """The workspace was deleted while the job ran, and another job may have the folder now."""
        self.workspace.release()
        self.workspace = Workspace(self.folder)
        try:
            self.workspace.acquire()
            _recover(self.workspace)
        except (OSError, StylodistError) as error:
            self._divert(error)

    def _divert(self, cause: Exception) -> None:
        """Give up the folder, and draft in the cache."""
        self._diverted_by = cause
        self.workspace.release()
        self.workspace = Workspace(private_folder("drafts") / uuid4().hex)
        self.workspace.acquire()

    def _move_in(self, written: Mapping[str, str]) -> None:
        workspace = self.workspace
        journal = None
        try:
            if self._diverted_by:
                raise self._diverted_by
            if not workspace.is_held():
                raise FolderInUseError("the folder was removed or taken while this job ran.")
            if not is_url(self.folder) and not files.present(self.folder):
                workspace.draft.rename(self.folder)
                return
            if is_url(self.folder):
                files.copy(workspace.draft, workspace.stage / NEW)
            displaced = displaced_by(self.claim, self.folder, written)
            journal = Journal(self.folder, workspace.stage, written, displaced)
            journal.begin()
            journal.roll_forward()
        except Exception as error:  # Each of fsspec's backends fails in its own way.
            raise _roll_back(workspace, self.folder, journal, error) from None
        with suppress(OSError):  # The next job would finish this.
            journal.end()
            workspace.tidy(keep_array=False)


def reserve(folder: Path, claim: Claim) -> Reservation:
    """The folder's reservation, if the job may write there and no other job is doing so."""
    check_place(folder)
    workspace = Workspace(folder)
    try:
        workspace.acquire()
    except OSError as error:
        raise StylodistError(f"cannot put the results in {public(folder)}: {error}.") from None
    try:
        _recover(workspace)
        displaced_by(claim, folder, claim.outputs)
    except BaseException:
        workspace.release()
        raise
    return Reservation(workspace, claim)


def reserve_free(stem: Path, claim: Claim) -> Reservation:
    """The first of stem, stem-2, stem-3… that is new or holds only this job's results."""
    folders = _numbered(stem)
    while True:
        folder = next(folders)
        if files.is_link(folder) and not folder.exists():
            continue
        if Workspace(folder).unfinished_job() in (None, key(claim.job)):
            with suppress(FolderInUseError, OccupiedError):
                return reserve(folder, claim)


def is_reserved(folder: Path) -> bool:
    """Whether a running job will put its results in this folder."""
    return Workspace(folder).is_in_use()


def settle(folder: Path) -> None:
    """Before a folder is read: wait for, or finish, any move of results into it."""
    workspace = Workspace(folder)
    if not workspace.has_journal():
        return
    try:
        workspace.acquire(MOVE_SECONDS)
    except OSError as error:
        raise StylodistError(
            f"a job was stopped while it moved its results into {public(folder)}, and that cannot"
            f" be finished here ({error}). Open the folder where it can be written to."
        ) from None
    try:
        _recover(workspace)
    finally:
        workspace.release()


def abandon(folder: Path) -> bool:
    """Whether the folder was free. If so, what a killed job has drafted for it is removed.

    A move that was under way is finished, so the folder ends whole.
    """
    workspace = Workspace(folder)
    try:
        workspace.acquire()
    except FolderInUseError:
        return False
    try:
        _recover(workspace)
        workspace.tidy(keep_array=False)
    finally:
        workspace.release()
    return True


def _recover(workspace: Workspace) -> None:
    """Finish a move whose job was killed, or undo it if it can no longer be finished."""
    journal = Journal.left_in(workspace.stage, workspace.folder)
    if journal is None:
        return
    try:
        journal.check_undisturbed()
        journal.roll_forward()
    except (OSError, StylodistError) as error:
        failure = _roll_back(workspace, workspace.folder, journal, error)
        if workspace.has_journal():
            raise failure from None
        warnings.warn(f"of an earlier job: {failure}", stacklevel=2)
    else:
        journal.end()
    workspace.tidy(keep_array=False)


def _roll_back(
    workspace: Workspace, folder: Path, journal: Journal | None, error: Exception
) -> StylodistError:
    """Put the old results back and the new ones in a safe place. Returns the error to raise."""
    cause = error.cause if isinstance(error, OccupiedError) else str(error).rstrip(".")
    failed = f"the results could not be put in {public(folder)}: {cause}."
    if isinstance(error, PermissionError):
        failed += " Is the file open in another program?"
    try:
        if journal:
            journal.roll_back()
    except Exception:
        if not is_url(folder):  # Some of the new files are in the folder, so they stay together.
            return StylodistError(
                f"{failed} The old and the new results are safe in it and in {workspace.home}."
                " Close any of their files that are open, and give the same command again."
            )
        journal = None  # It stays open, for the next job.
    finished = workspace.draft if (workspace.draft / NAME).exists() else workspace.stage / NEW
    kept = _keep(finished, folder)
    if journal:
        journal.end()
    with suppress(OSError):
        files.remove(workspace.draft)  # If it was copied, its array is not one to resume.
    return KeptElsewhereError(f"{failed} They are kept, whole, in {kept}.", kept)


def _keep(finished: Path, folder: Path) -> Path:
    """Move finished results to a new folder: beside the intended one, if that can be done."""
    stems = [Path.cwd() / "stylodist-kept", private_folder("kept") / "results"]
    if not is_url(folder) and not Path.cwd().is_relative_to(folder):
        stems.insert(0, folder)
    for stem in stems:
        target = next(
            path
            for path in _numbered(stem)
            if path != folder and not files.present(path) and not Workspace(path).home.exists()
        )
        with suppress(OSError):
            _move_or_copy(finished, target)
            return target
    # Nothing else can be written, but the workspace's own folder could.
    return finished.rename(finished.parent.with_name(f"stylodist-kept-{uuid4().hex[:8]}"))


def _move_or_copy(finished: Path, target: Path) -> None:
    if not is_url(finished):
        with suppress(OSError):  # It may be on another disk.
            finished.rename(target)
            return
    target.mkdir()
    try:
        files.copy(finished, target)
    except OSError:
        files.remove(target)
        raise


def _numbered(stem: Path) -> Iterator[Path]:
    yield stem
    for number in count(2):
        yield stem.with_name(f"{stem.name}-{number}")
