"""Opening a result folder."""

from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any

import pandas as pd

import stylodist
from stylodist.api.jobfile import settings_of
from stylodist.api.kinds import kind_named
from stylodist.api.matrix import Matrix
from stylodist.api.result import Result
from stylodist.engine.arrays import Sink
from stylodist.locations import is_url
from stylodist.results import matrixfiles, places, tablefiles
from stylodist.results.checking import StoredFolder, open_folder
from stylodist.studies.job import LazyMatrix


def load_result(path: Path) -> Result:
    """The result in a folder, checked against its hashes."""
    folder = open_folder(path)
    record = folder.job.record
    kind = kind_named(folder.job.kind, folder.job.path)
    settings = settings_of(kind, folder.job)
    tables = {
        name: tablefiles.read_csv(folder.data[f"{name}.csv"], types)
        for name, types in record["columns"].items()
    }
    others = {name: folder.data[name].read for name in record.get("others", ())}
    large = {}
    for name, file in folder.data.items():
        if name in others:
            file.read()
        elif name.endswith(".parquet") and name != record.get("matrix"):
            file.check()
            large[PurePosixPath(name).stem] = partial(tablefiles.read_parquet, file)
    same_release = record.get("versions", {}).get("stylodist") == stylodist.__version__
    inputs = [settings.get(name) for name in kind.settings.paths() - {"out"}]
    parts: dict[str, Any] = {
        "kind": kind,
        "settings": settings,
        "record": record,
        "tables": tables,
        "large_tables": large,
        "files": others,
        "folder": path,
        "input_paths": [_as_path(place, path) for place in inputs if places.is_place(place)],
        "stored": None if same_release and not record.get("stored_report") else folder,
    }
    if "matrix" in record:
        return Matrix(**parts, lazy=_saved_matrix(folder), filled=True)
    return Result(**parts)


def _as_path(place: Any, folder: Path) -> Path:
    """Without opening it: a folder must not send its reader to a server that it names."""
    if is_url(place) and is_url(folder):
        from upath import UPath

        if place.partition("://")[0] == str(folder).partition("://")[0]:
            return UPath(place)  # type: ignore[return-value]
    return Path(place)


def _saved_matrix(folder: StoredFolder) -> LazyMatrix:
    record = folder.job.record
    rows, columns, tiled = matrixfiles.read_matrix(
        folder.data[record["matrix"]],
        folder.job.settings.get("dtype", "float64"),
        record.get("matrix_labels"),
    )

    def fill(sink: Sink) -> dict[str, pd.DataFrame]:
        tiled.stream(sink)
        return {}

    return LazyMatrix(PurePosixPath(record["matrix"]).stem, rows, columns, tiled, fill)
