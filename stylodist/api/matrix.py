"""The result of `features` and `distances`: a labelled matrix, computed when it is needed."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import psutil

from stylodist.api import matrixfiles
from stylodist.api.folders import DRAFT
from stylodist.api.result import Result
from stylodist.engine.arrays import Sink
from stylodist.engine.store import key
from stylodist.errors import StylodistError
from stylodist.report.page import Report
from stylodist.studies.job import LazyMatrix


@dataclass(repr=False, eq=False, kw_only=True)
class Matrix(Result):
    lazy: LazyMatrix
    filled: bool = False
    """Whether `tables` has those that come from the matrix itself, such as `nearest`."""

    @cached_property
    def array(self) -> Any:
        """A lazy, chunked `dask.array`."""
        return self.lazy.tiled.array()

    @property
    def rows(self) -> pd.Index:
        return pd.Index(self.lazy.rows, name="text")

    @property
    def columns(self) -> pd.Index:
        return pd.Index(self.lazy.columns)

    @property
    def shape(self) -> tuple[int, int]:
        return self.lazy.tiled.shape

    def compute(self) -> pd.DataFrame:
        """The whole matrix in memory, with its labels."""
        tiled, memory = self.lazy.tiled, psutil.virtual_memory().total
        if (size := np.prod(tiled.shape) * tiled.dtype.itemsize) > 0.8 * memory:
            raise StylodistError(
                f"the matrix needs {size / 1e9:,.1f} GB, and this computer has {memory / 1e9:,.1f}"
                " GB. Use save(), which streams it to disk, or take parts of .array."
            )
        whole = np.empty(tiled.shape, tiled.dtype)

        def place(rows: range, columns: range, values: np.ndarray) -> None:
            whole[rows.start : rows.stop, columns.start : columns.stop] = values

        tiled.stream(Sink(place, concurrent=True))
        return pd.DataFrame(whole, self.rows, self.columns, copy=False)

    def explain(self, one: str, other: str) -> pd.DataFrame:
        """Each feature's contribution to the distance between two rows, the weightiest first."""
        if not self.lazy.explain:
            raise StylodistError("only a result of distances() or run() can explain a distance.")
        return self.lazy.explain(one, other)

    def __array__(self, dtype: Any = None, copy: Any = None) -> np.ndarray:
        return np.asarray(self.compute(), dtype)

    def __getattr__(self, name: str) -> pd.DataFrame:
        if name == "nearest":
            self._fill(Sink())
        return super().__getattr__(name)

    @cached_property
    def report(self) -> Report:
        self._fill(Sink())
        return super().report

    def _fill(self, sink: Sink, again: bool = False) -> None:
        if again or not self.filled:
            self.tables |= self.lazy.fill(sink)
            self.filled = True

    def _write_matrix(self, draft: Path) -> dict[str, Any]:
        name = matrixfiles.file_name(self.lazy, self.settings["as_csv"])
        unfinished = draft.with_name(DRAFT + key(self.record["jobs"][-1])[:16])
        with matrixfiles.writing(self.lazy, draft / name, unfinished) as sink:
            self._fill(sink, again=True)
        return {"matrix": name}

    def __repr__(self) -> str:
        rows, columns = self.shape
        lazy = (
            f"<{self.lazy.name}: {rows:,} × {columns:,}, lazy. Use .compute(), .array or .save()>"
        )
        return super().__repr__() if self.filled else lazy

    def _repr_html_(self) -> str | None:
        return super()._repr_html_() if self.filled else None
