"""The result of a job: its tables, its figures and its report."""

import html
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cached_property, partial
from os import PathLike
from pathlib import Path
from typing import Any, ClassVar

import pandas as pd
import pyarrow as pa

from stylodist.api.drawing import Render, images_of
from stylodist.api.jobfile import travelling
from stylodist.api.kinds import Kind
from stylodist.errors import KeptElsewhereError, StylodistError
from stylodist.locations import locate
from stylodist.report.page import MARKS, Report, as_html, as_text
from stylodist.results import files, places, tablefiles
from stylodist.results.checking import FIGURES, REPORT, StoredFolder
from stylodist.results.claims import Claim
from stylodist.results.jobfile import NAME, format_job
from stylodist.results.reserving import Reservation, reserve
from stylodist.results.stored_reports import stored_figures, stored_report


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
    input_paths: Sequence[Path] = ()
    """The files and folders that the job read. Saving never replaces them."""
    stored: StoredFolder | None = None
    """For the result of another release: the folder with the report and figures that it drew."""

    _computed: ClassVar[bool] = True  # Whether its work is done before it is written.

    def __getattr__(self, name: str) -> pd.DataFrame:
        if name in vars(self).get("tables", ()):
            return self.tables[name]
        if name in vars(self).get("large_tables", ()):
            vars(self)[name] = tablefiles.to_frame(self.large_tables[name]())
            return vars(self)[name]
        if hasattr(type(self), name):  # A property failed, and Python would hide why.
            return object.__getattribute__(self, name)
        raise AttributeError(f"this result has no table '{name}'")

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self.tables, *self.large_tables]

    @cached_property
    def report(self) -> Report:
        if self.stored:
            return stored_report(self.stored)
        return self.kind.module("report").compose(self.tables)

    @cached_property
    def figures(self) -> dict[str, Any]:
        """Matplotlib figures, by the names of their files. Another release's are its images."""
        if self.stored:
            return stored_figures(self.stored)
        from stylodist.report.style import styled

        with styled():
            return {name: draw() for name, draw in self.report.drawings().items()}

    def save(self, folder: str | PathLike[str], overwrite: bool = False) -> Path:
        """Write the tables, figures, report.html and job.toml: all of them, or none."""
        outputs = [NAME, REPORT, *(f"{name}.csv" for name in self.tables)]
        claim = Claim(self.record["jobs"][0], overwrite, self.input_paths, outputs)
        with reserve(locate(folder), claim) as reservation:
            self.publish(reservation)
        return reservation.folder

    def publish(self, reservation: Reservation, helpers: Sequence[Render] = ()) -> None:
        """Save it in a folder that is already reserved."""
        try:
            reservation.publish(partial(self._write, reservation.folder, helpers), self._computed)
        except KeptElsewhereError as error:
            self.folder = error.folder
            raise
        self.folder = reservation.folder

    def _write(self, folder: Path, helpers: Sequence[Render], draft: Path) -> dict[str, str]:
        """Fill the draft for `folder`. Returns the hashes of its files."""
        record = dict(self.record)
        if self.stored:
            self._copy_stored(self.stored, draft)
            record["stored_report"] = True
        else:
            record |= self._write_afresh(draft, helpers)
        settings, record["places"] = travelling(self.kind, self.settings, folder)
        record["files"] = {name: files.hash_of(draft / name) for name in files.names_in(draft)}
        (draft / NAME).write_bytes(format_job(self.kind.name, settings, record))
        return record["files"] | {NAME: files.hash_of(draft / NAME)}

    def _write_afresh(self, draft: Path, helpers: Sequence[Render]) -> dict[str, Any]:
        """Returns what the record must say of the files."""
        record = self._write_matrix(draft)
        with ThreadPoolExecutor(1) as pool:
            large = [
                pool.submit(tablefiles.write_parquet, batches(), _within(draft, f"{name}.parquet"))
                for name, batches in self.large_tables.items()
            ]
            record["columns"] = {
                name: tablefiles.write_csv(table, _within(draft, f"{name}.csv"))
                for name, table in self.tables.items()
            }
            for name, contents in self.files.items():
                _within(draft, name).write_bytes(contents())
            images = images_of(self.report, self.figure_formats or self.report.formats, helpers)
            for name, image in images.items():
                if not name.endswith(f".{MARKS}"):
                    _within(draft, FIGURES + name).write_bytes(image)
            (draft / REPORT).write_bytes(self._page(images).encode())
            for writing in large:
                writing.result()
        if self.files:
            record["others"] = list(self.files)
        return record

    def _write_matrix(self, draft: Path) -> dict[str, Any]:
        """Returns what the record must say of it."""
        return {}

    def _copy_stored(self, stored: StoredFolder, draft: Path) -> None:
        for name, file in (stored.data | stored.pages).items():
            if name.endswith((".zarr", ".parquet")):
                file.check()
                files.copy(file.path, _within(draft, name))
            else:
                _within(draft, name).write_bytes(file.read())
        if REPORT not in stored.pages:
            (draft / REPORT).write_bytes(self._page({}).encode())

    def _page(self, images: dict[str, bytes]) -> str:
        """Reports are sent to other people, so files go by their names alone."""
        shown = {
            name: places.last_name(value) if places.is_place(value) else value
            for name, value in self.settings.items()
        }
        return as_html(self.report, images, shown, self.tables)

    def __repr__(self) -> str:
        return as_text(self.report)

    def _repr_html_(self) -> str | None:
        if self.stored and REPORT in self.stored.pages:
            page = self.stored.pages[REPORT].read().decode()
        else:
            page = self._page(images_of(self.report, ["svg"]))
        return (
            f'<iframe sandbox="allow-scripts" srcdoc="{html.escape(page)}" width="100%"'
            ' height="720" style="border: 0"></iframe>'
        )


def _within(draft: Path, name: str) -> Path:
    """The place of a file in a draft, with its folder made."""
    if not files.stays_inside(draft, name):
        raise StylodistError(f"cannot save '{name}': it would lie outside the result folder.")
    (draft / name).parent.mkdir(parents=True, exist_ok=True)
    return draft / name
