"""`job.toml`: a kind, its settings and, in a result folder, a record of the run."""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import tomli_w

from stylodist.api.kinds import KINDS, Kind
from stylodist.corpus.decoding import decode, read_bytes
from stylodist.errors import StylodistError, unknown_name
from stylodist.locations import is_url, public

FORMAT = 1  # Of job files and of result folders.
NAME = "job.toml"


class JobFile(NamedTuple):
    kind: Kind
    settings: dict[str, Any]
    record: dict[str, Any]


def read_job(path: Path) -> JobFile:
    try:
        values = tomllib.loads(decode(read_bytes(path), public(path))[0])
    except tomllib.TOMLDecodeError as error:
        escape = "\\" in str(error) or "hex" in str(error)
        hint = " Put a Windows path in single quotes." * escape
        raise StylodistError(f"{public(path)} is not a TOML file: {error}.{hint}") from None
    version, name = values.pop("format", FORMAT), values.pop("kind", None)
    if version != FORMAT:
        raise StylodistError(
            f"{public(path)} has format {version}, and this stylodist reads {FORMAT}."
            " Upgrade stylodist."
        )
    if name is None:
        raise StylodistError(f'{public(path)} must say what job it is, such as kind = "sweep".')
    if str(name) not in KINDS:
        raise StylodistError(f"{public(path)}: {unknown_name('kind', str(name), KINDS)}")
    kind, record = KINDS[name], values.pop("record", {})
    values = {key.replace("-", "_"): value for key, value in values.items()}  # As in the options.
    for key in kind.settings.paths() & values.keys():
        if isinstance(given := values[key], str) and not is_url(given):
            beside = path.parent / Path(given).expanduser().as_posix()
            named = key == "model" and not beside.exists()  # A parser may be given by its name.
            values[key] = given if named else str(beside)
    if record:  # A result that names no typography was counted as printed.
        values.setdefault("typography", "printed")
    return JobFile(kind, values, record if isinstance(record, dict) else {})


def format_job(kind: Kind, settings: Mapping[str, Any], record: Mapping[str, Any]) -> str:
    return tomli_w.dumps({"kind": kind.name, "format": FORMAT, **settings, "record": record})
