"""The result of a job: its tables, its figures and its report."""

import html
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd
import pyarrow as pa

from stylodist.api import folders, jobfile, tablefiles
from stylodist.api.drawing import Render, images_of
from stylodist.api.kinds import Kind
from stylodist.locations import locate
from stylodist.report.page import Report, as_html, as_text

if TYPE_CHECKING:
    from stylodist.report.style import Figure


@dataclass(repr=False, eq=False)
class Result:
    """Each table is also an attribute: `result.summary`, `result.tpr`, `result.neighbours`."""

    kind: Kind
    settings: dict[str, Any]
    record: dict[str, Any]
    tables: dict[str, pd.DataFrame]
    large_tables: dict[str, Callable[[], Iterator[pa.RecordBatch]]]
    folder: Path | None = None
    """Where the result was last saved or loaded."""
    files: dict[str, Callable[[], bytes]] = field(default_factory=dict)
    """What is saved in a format of its own, such as Newick: `result.files["tree.nwk"]()`."""
    figure_formats: Sequence[str] | None = None
    """Those to save, if not the report's own."""

    def __getattr__(self, name: str) -> pd.DataFrame:
        if name in vars(self).get("tables", ()):
            return self.tables[name]
        if name in vars(self).get("large_tables", ()):
            vars(self)[name] = frame = tablefiles.to_frame(self.large_tables[name]())
            return frame
        raise AttributeError(f"this result has no table '{name}'")

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self.tables, *self.large_tables]

    @cached_property
    def report(self) -> Report:
        return self.kind.module("report").compose(self.tables)

    @cached_property
    def figures(self) -> dict[str, "Figure"]:
        """Matplotlib figures, by the names of their files."""
        from stylodist.report.style import styled

        with styled():
            return {name: draw() for name, draw in self.report.drawings().items()}

    def save(self, folder: str | PathLike[str], overwrite: bool = False) -> Path:
        """Write the tables, figures, report.html and job.toml: all of them, or none."""
        return self._save(folder, overwrite, ())

    def _save(
        self, folder: str | PathLike[str], overwrite: bool, helpers: Sequence[Render]
    ) -> Path:
        folder = locate(folder)
        folders.check_folder(folder, self.record["jobs"][0], overwrite)
        with folders.drafting(folder) as draft, ThreadPoolExecutor(1) as pool:
            matrix = self._write_matrix(draft)
            large = [
                pool.submit(tablefiles.write_parquet, batches(), draft / f"{name}.parquet")
                for name, batches in self.large_tables.items()
            ]
            types = {n: tablefiles.write_csv(t, draft / f"{n}.csv") for n, t in self.tables.items()}
            images = images_of(self.report, self.figure_formats or self.report.formats, helpers)
            contents = ((name, make()) for name, make in self.files.items())
            drawn = ((f"figures/{name}", image) for name, image in images.items())
            for name, data in chain(contents, drawn):
                (draft / name).parent.mkdir(parents=True, exist_ok=True)
                (draft / name).write_bytes(data)
            (draft / "report.html").write_text(as_html(self.report, images, self.settings), "utf-8")
            for writing in large:
                writing.result()
            record = self.record | matrix | {"files": folders.hash_files(draft), "columns": types}
            record |= {"others": list(self.files)} if self.files else {}
            job = jobfile.format_job(self.kind, self.settings, record)
            (draft / jobfile.NAME).write_text(job, "utf-8")
        self.folder = folder
        return folder

    def _write_matrix(self, draft: Path) -> dict[str, Any]:
        """Returns what the record must say of it."""
        return {}

    def __repr__(self) -> str:
        return as_text(self.report)

    def _repr_html_(self) -> str | None:
        page = html.escape(as_html(self.report, images_of(self.report, ["svg"]), self.settings))
        return (
            f'<iframe sandbox srcdoc="{page}" width="100%" height="720" style="border: 0"></iframe>'
        )
