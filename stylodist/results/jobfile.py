"""`job.toml`: a kind, its settings and, in a result folder, a record of the run."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import Any

import tomli_w

from stylodist.corpus.decoding import decode, read_bytes
from stylodist.errors import DamagedResultError, StylodistError
from stylodist.locations import public
from stylodist.results.migrations import FORMAT, migrate

NAME = "job.toml"
SEAL = "\n[record.seal]\n"  # The file's last table, with the hash of all that comes before it.
_RECORD_TYPES = {
    "jobs": list,  # The ids of the job as it was given, and with its choices filled in.
    "versions": dict,
    "inputs": dict,  # Hashes, by the text's name.
    "counts": str,  # A hash of what was counted in them.
    "places": dict,  # Where each relative path led when the results were saved.
    "files": dict,  # Hashes, by the file's name.
    "columns": dict,  # For each table, its columns' types.
    "others": list,  # The files in formats of their own.
    "matrix": str,  # The matrix's file.
    "matrix_labels": str,  # The hash of an array's metadata.
}


@dataclass(frozen=True)
class StoredJob:
    """A job file of any format, as the current format would have it."""

    path: Path
    kind: str
    settings: dict[str, Any]
    record: dict[str, Any]
    as_written: bool  # Whether stylodist wrote the file, and nobody has edited it.
    cut_short: bool  # Whether its record has lost its end.


def read_stored_job(path: Path) -> StoredJob:
    """The job in a file, migrated."""
    text = decode(read_bytes(path), public(path))[0].replace("\r\n", "\n")
    values = _parse(text, path)
    # A hand-written file need not name its format. Migrating a current one changes nothing.
    version = values.get("format", 1)
    if type(version) is not int or not 1 <= version <= FORMAT:
        raise StylodistError(
            f"{public(path)} has format {version}, and this stylodist reads formats 1 to {FORMAT}."
            " Upgrade stylodist."
        )
    if "kind" not in values:
        raise StylodistError(f'{public(path)} must say what job it is, such as kind = "sweep".')
    record = values.get("record", {})
    if not isinstance(record, dict) or not all(
        isinstance(record[key], expected)
        for key, expected in _RECORD_TYPES.items()
        if key in record
    ):
        raise DamagedResultError(f"{public(path)} is damaged: its [record] cannot be read.")
    if version == 1:
        as_written = bool(record) and text == tomli_w.dumps(values)
    else:
        as_written = text == _sealed(text.rpartition(SEAL)[0])
    cut_short = version > 1 and bool(record) and not record.pop("seal", None)
    settings = {
        key.replace("-", "_"): value  # As in the options.
        for key, value in values.items()
        if key not in ("kind", "format", "record")
    }
    kind = str(values["kind"])
    migrate(kind, settings, record, version)
    return StoredJob(path, kind, settings, record, as_written, cut_short)


def format_job(kind: str, settings: Mapping[str, Any], record: Mapping[str, Any]) -> bytes:
    """The job file of a result folder."""
    text = tomli_w.dumps({"kind": kind, "format": FORMAT, **settings, "record": record})
    # A folder's name need not be valid Unicode.
    return _sealed(text.encode(errors="replace").decode()).encode()


def _sealed(text: str) -> str:
    return f'{text}{SEAL}sha256 = "{sha256(text.encode()).hexdigest()}"\n'


def _parse(text: str, path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        bad_escape = "\\" in str(error) or "hex" in str(error)
        hint = " Put a Windows path in single quotes." if bad_escape else ""
        raise StylodistError(f"{public(path)} is not a TOML file: {error}.{hint}") from None
