"""A job file as a job to run: its kind, and its paths as they lie from here."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from stylodist.api.kinds import Kind, kind_named
from stylodist.errors import StylodistError
from stylodist.locations import locate, public
from stylodist.results import places
from stylodist.results.checking import StoredFile
from stylodist.results.jobfile import NAME, StoredJob, read_stored_job
from stylodist.results.reserving import settle
from stylodist.studies.job import IN_MEMORY, Settings

if TYPE_CHECKING:
    import pandas as pd

# The tables that show what was counted, each with its columns of names and of counts.
COUNTED = {"texts": ("text", "words"), "wordlist": ("word", "count")}


@dataclass(frozen=True)
class Origin:
    """The file that a job came from."""

    stored: StoredJob
    inherited: frozenset[str]  # The settings that the file gave, and no option replaced.
    counts: str | None  # What its first run counted, if this one should count the same.


class Job(NamedTuple):
    """The arguments of `execute`."""

    kind: Kind
    values: Mapping[str, Any]
    origin: Origin | None = None


def find_job(where: Any) -> StoredJob:
    """The job in a file, or in a result folder."""
    path = locate(where)
    if path.is_dir():
        path = path / NAME
    if path.name == NAME:
        settle(path.parent)
    return read_stored_job(path)


def read_job(where: Any, replacing: Mapping[str, Any] | None = None) -> Job:
    """A stored job, with some of its settings replaced."""
    stored = find_job(where)
    kind = kind_named(stored.kind, stored.path)
    replacing = replacing or {}
    inherited = {key: value for key, value in stored.settings.items() if key not in replacing}
    for key in sorted(kind.settings.paths() & inherited.keys()):
        if stored.record and key != "out" and isinstance(inherited[key], str):
            inherited[key] = _recorded_input(stored, key)
        else:
            inherited[key] = _from_here(stored, key)
    neutral = kind.settings.paths() | Settings.model_fields.keys() | {"session"}
    counts_alike = stored.as_written and replacing.keys() <= neutral
    origin = Origin(stored, frozenset(inherited), _counts(stored) if counts_alike else None)
    return Job(kind, inherited | dict(replacing), origin)


def settings_of(kind: Kind, stored: StoredJob) -> dict[str, Any]:
    """A result's settings, with their paths made absolute again."""
    paths = kind.settings.paths() & stored.settings.keys()
    return stored.settings | {key: _from_here(stored, key) for key in paths}


def counts_digest(tables: Mapping[str, "pd.DataFrame"]) -> str:
    """A hash of the texts' lengths and of the features' totals, or "" for a job with neither."""
    counted = [
        sorted(zip(*(tables[name][column].tolist() for column in columns), strict=True))
        for name, columns in COUNTED.items()
        if name in tables and set(columns) <= set(tables[name].columns)
    ]
    return sha256(repr(counted).encode()).hexdigest() if counted else ""


def _counts(stored: StoredJob) -> str | None:
    """Format 1 did not record them, but its tables have them."""
    record = stored.record
    if "counts" in record:
        return record["counts"]
    from stylodist.results.tablefiles import read_csv  # `submit` need not wait for pandas.

    with suppress(StylodistError, KeyError):  # The job file may have travelled alone.
        tables = {}
        for name in COUNTED.keys() & record["columns"].keys():
            file = StoredFile(stored.path.with_name(f"{name}.csv"), record["files"][f"{name}.csv"])
            tables[name] = read_csv(file, record["columns"][name])
        return counts_digest(tables)
    return None


def _from_here(stored: StoredJob, key: str) -> Any:
    given = stored.settings[key]
    if not isinstance(given, str) or given == IN_MEMORY:
        return given
    place = places.resolved(stored.path.parent, given)
    return given if _may_be_name(key, given) and not locate(place).exists() else place


def _recorded_input(stored: StoredJob, key: str) -> str:
    given = stored.settings[key]
    option = "corpus" if key == "input" else key.replace("_", "-")  # `run` takes either.
    give = f"--{option} ({key}= in Python)"
    if given == IN_MEMORY:
        raise StylodistError(f"the {key} of this job was given in Python. Give it with {give}.")
    former = stored.record.get("places", {}).get(given)
    if _may_be_name(key, given) and former is None:
        return _from_here(stored, key)
    if place := places.found_again(stored.path.parent, given, former):
        return place
    raise StylodistError(
        f"{public(places.resolved(stored.path.parent, given))} does not exist. If it has moved,"
        f" or these results came from another computer, give its place with {give}."
    )


def _may_be_name(key: str, given: str) -> bool:
    """A parser may be given by its name, and not as a file."""
    return key == "model" and not places.is_place(given)


def travelling(
    kind: Kind, settings: Mapping[str, Any], folder: Path
) -> tuple[dict[str, Any], dict[str, str]]:
    """The settings as a job file in `folder` gives them, and where each relative path leads now."""
    relative = {
        key: places.relative_to(folder, settings[key])
        for key in sorted(kind.settings.paths() & settings.keys())
        if places.is_place(settings[key])
    }
    former = {given: places.abbreviated(settings[key]) for key, given in relative.items()}
    return {**settings, **relative}, former
