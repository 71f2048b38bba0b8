"""`job.toml`: a kind, its settings and, in a result folder, a record of the run."""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import tomli_w

from stylodist.api.kinds import KINDS, Kind
from stylodist.errors import StylodistError, unknown_name

FORMAT = 1  # Of job files and of result folders.
NAME = "job.toml"


class JobFile(NamedTuple):
    kind: Kind
    settings: dict[str, Any]
    record: dict[str, Any]


def read_job(path: Path) -> JobFile:
    try:
        values = tomllib.loads(path.read_text("utf-8-sig"))
    except OSError as error:
        raise StylodistError(f"cannot read {path}: {error.strerror}.") from None
    except ValueError as error:
        raise StylodistError(f"{path} is not a TOML file in UTF-8: {error}.") from None
    version, name = values.pop("format", FORMAT), values.pop("kind", None)
    if version != FORMAT:
        raise StylodistError(
            f"{path} has format {version}, and this stylodist reads {FORMAT}. Upgrade stylodist."
        )
    if name is None:
        raise StylodistError(f'{path} must say what job it is, such as kind = "sweep".')
    if str(name) not in KINDS:
        raise StylodistError(f"{path}: {unknown_name('kind', str(name), KINDS)}")
    kind, record = KINDS[name], values.pop("record", {})
    for key in kind.settings.paths() & values.keys():
        if isinstance(values[key], str):
            values[key] = str(path.absolute().parent / Path(values[key]).expanduser())
    return JobFile(kind, values, record if isinstance(record, dict) else {})


def format_job(kind: Kind, settings: Mapping[str, Any], record: Mapping[str, Any]) -> str:
    return tomli_w.dumps({"kind": kind.name, "format": FORMAT, **settings, "record": record})
