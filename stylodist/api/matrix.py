"""The result of `features` and `distances`: a labelled matrix, computed when it is needed."""

from dataclasses import dataclass
from functools import cached_property
from math import prod
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from stylodist.api.result import Result
from stylodist.engine.arrays import Sink
from stylodist.engine.memory import check_memory
from stylodist.errors import StylodistError
from stylodist.report.page import Report
from stylodist.results import matrixfiles
from stylodist.results.files import hash_of
from stylodist.results.zarrfiles import METADATA
from stylodist.studies.job import LazyMatrix


@dataclass(repr=False, eq=False, kw_only=True)
class Matrix(Result):
    lazy: LazyMatrix
    filled: bool = False
    """Whether `tables` has those that come from the matrix itself, such as `nearest`."""

    _computed: ClassVar[bool] = False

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
        tiled = self.lazy.tiled
        check_memory(
            prod(tiled.shape) * tiled.dtype.itemsize,
            "the matrix",
            "Use save(), which streams it to disk, or take parts of .array.",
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
            self.tables |= self.kind.conform(self.lazy.fill(sink))
            self.filled = True

    def _write_matrix(self, draft: Path) -> dict[str, Any]:
        name = matrixfiles.file_name(self.lazy, self.settings["as_csv"])
        with matrixfiles.writing(self.lazy, draft / name, self.record["jobs"][0]) as sink:
            self._fill(sink, again=True)
        if name.endswith(".zarr"):
            return {"matrix": name, "matrix_labels": hash_of(draft / name / METADATA)}
        return {"matrix": name}

    def __repr__(self) -> str:
        if self.filled:
            return super().__repr__()
        rows, columns = self.shape
        return (
            f"<{self.lazy.name}: {rows:,} × {columns:,}, lazy. Use .compute(), .array or .save()>"
        )

    def _repr_html_(self) -> str | None:
        return super()._repr_html_() if self.filled else None
