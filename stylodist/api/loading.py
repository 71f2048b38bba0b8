"""Opening a result folder."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path, PurePath

import pandas as pd
import pyarrow as pa

from stylodist.api import jobfile, matrixfiles, tablefiles
from stylodist.api.matrix import Matrix
from stylodist.api.result import Result
from stylodist.engine.arrays import Sink
from stylodist.errors import StylodistError
from stylodist.studies.job import LazyMatrix


def load_result(folder: Path) -> Result:
    kind, settings, record = jobfile.read_job(folder / jobfile.NAME)
    if not {"columns", "files", "jobs"} <= record.keys():
        raise StylodistError(f"{folder} holds a job file but not its results.")
    if any(".." in PurePath(name).parts or PurePath(name).anchor for name in record["files"]):
        raise StylodistError(f"{folder / jobfile.NAME} names a file outside its folder.")
    needed = [name for name in record["files"] if not name.startswith(("figures/", "report."))]
    if missing := [name for name in needed if not (folder / name).exists()]:
        raise StylodistError(f"{folder} has lost {', '.join(missing)}.")
    tables = {
        name: tablefiles.read_csv(folder / f"{name}.csv", types)
        for name, types in record["columns"].items()
    }
    if name := record.get("matrix"):
        rows, columns, tiled = matrixfiles.read_matrix(folder / name, settings["dtype"])

        def fill(sink: Sink) -> dict[str, pd.DataFrame]:
            tiled.stream(sink)
            return {}

        lazy = LazyMatrix(Path(name).stem, rows, columns, tiled, fill)
        return Matrix(kind, settings, record, tables, {}, folder, lazy=lazy, filled=True)
    large: dict[str, Callable[[], Iterator[pa.RecordBatch]]] = {
        Path(name).stem: partial(tablefiles.read_parquet, folder / name)
        for name in needed
        if name.endswith(".parquet")
    }
    others = {
        name: (folder / name).read_bytes for name in record.get("others", ()) if name in needed
    }
    return Result(kind, settings, record, tables, large, folder, others)
