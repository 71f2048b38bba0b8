"""What a job may replace in a folder."""

import os
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path, PurePosixPath

from stylodist.errors import StylodistError, listing
from stylodist.locations import check_bucket, is_url, public
from stylodist.results import files
from stylodist.results.jobfile import NAME, read_stored_job

NAMED_FILES = 4  # In a message.


class OccupiedError(StylodistError):
    """The folder holds something that the job may not replace."""

    def __init__(self, cause: str, remedy: str = "Choose another folder.") -> None:
        super().__init__(cause, remedy)
        self.cause = cause

    def __str__(self) -> str:
        return ". ".join(self.args)


@dataclass(frozen=True)
class Claim:
    """A job's wish to write its results."""

    job: str  # Equal for jobs that give the same results.
    overwrite: bool = False
    inputs: Sequence[Path] = ()  # The files and folders that it reads, which it never replaces.
    outputs: Collection[str] = (NAME,)  # The files that it is known beforehand to write.


def check_place(folder: Path) -> None:
    """Refuse a place where no folder can be written."""
    check_bucket(folder)
    nearest = next((path for path in (folder, *folder.parents) if path.exists()), None)
    if nearest and not nearest.is_dir():
        raise OccupiedError(f"cannot put the results in {public(folder)}: {nearest} is a file")
    if nearest and not is_url(folder) and not os.access(nearest, os.W_OK | os.X_OK):
        raise StylodistError(f"cannot put the results in {folder}: {nearest} is read-only.")


def displaced_by(claim: Claim, folder: Path, outputs: Iterable[str]) -> dict[str, str]:
    """The files that must make way for these outputs, with their hashes.

    They are the earlier results and, with `overwrite`, whatever has an output's name. Raises
    `OccupiedError` if the claim does not reach so far.
    """
    if not folder.is_dir():
        return {}
    jobs, earlier = _earlier_results(folder)
    others = sorted(set(_in_the_way(folder, outputs)) - earlier.keys())
    if read := _inputs_among(folder, earlier, others, claim.inputs):
        victim = public(folder / read)
        raise OccupiedError(f"the results would replace {victim}, which this job reads")
    if not claim.overwrite:
        if jobs and claim.job not in jobs:
            raise _needs_overwrite(folder, "the results of another job, or of other texts")
        foreign = (name for name in files.names_in(folder) if name not in earlier)
        if names := list(islice(foreign, NAMED_FILES)) or others:
            what = f"files that this job did not write, or that were edited ({listing(names)})"
            raise _needs_overwrite(folder, what)
    for name in others:
        if files.is_real_folder(folder / name) and not name.endswith(".zarr"):
            raise OccupiedError(f"{public(folder / name)} is a folder, where a file must go")
    return earlier | {name: fingerprint(folder / name) for name in others}


def fingerprint(path: Path) -> str:
    """The hash of a file. A link or a device is not read."""
    readable = not files.is_link(path) and (path.is_file() or path.is_dir())
    return files.hash_of(path) if readable else ""


def _needs_overwrite(folder: Path, what: str) -> OccupiedError:
    return OccupiedError(
        f"{public(folder)} holds {what}",
        "Choose another folder, or add --overwrite (overwrite=True in Python).",
    )


def _earlier_results(folder: Path) -> tuple[list[str], dict[str, str]]:
    """The ids of the job that last wrote here, and its files that nobody has changed since."""
    try:
        job = read_stored_job(folder / NAME)
    except StylodistError:
        return [], {}
    untouched = {
        name: digest
        for name, digest in job.record.get("files", {}).items()
        if files.stays_inside(folder, name) and digest and fingerprint(folder / name) == digest
    }
    if job.as_written:
        untouched[NAME] = fingerprint(folder / NAME)
    return job.record.get("jobs", []), untouched


def _in_the_way(folder: Path, outputs: Iterable[str]) -> Iterator[str]:
    """What has an output's name, or is a file or a link where an output needs a folder."""
    for output in map(PurePosixPath, outputs):
        for name in [*reversed(output.parents[:-1]), output]:
            path = folder / str(name)
            if files.present(path) and (name == output or not files.is_real_folder(path)):
                yield str(name)
                break


def _inputs_among(
    folder: Path, earlier: Collection[str], others: Collection[str], inputs: Sequence[Path]
) -> str | None:
    """The first of these files that is an input, or lies in a folder that is one."""
    if not earlier and not others:
        return None
    read = {identity for path in inputs for identity in _identities(path)}
    # In a corpus's own folder, earlier results are not read. Any other file may be.
    is_corpus = bool(read & _identities(folder))
    for name in [*others, *earlier]:
        own_paths = [name, *map(str, PurePosixPath(name).parents[:-1])]
        if any(read & _identities(folder / path) for path in own_paths):
            return name
        if is_corpus and name in others:
            return name
    return None


def _identities(path: Path) -> set[object]:
    """What is equal for two names of one file, however they are spelt or linked."""
    identities: set[object] = {public(path).rstrip("/")}
    if not is_url(path):
        with suppress(OSError):
            for status in (path.lstat(), path.stat()):
                if status.st_ino:  # Some network drives have no file numbers.
                    identities.add((status.st_dev, status.st_ino))
    return identities
