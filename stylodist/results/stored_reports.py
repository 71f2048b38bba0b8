"""The report and figures that another release drew. Its tables may no longer redraw them."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path, PurePosixPath
from typing import Any

from stylodist.errors import StylodistError
from stylodist.report.page import Report, Section, Table
from stylodist.results.checking import FIGURES, REPORT, StoredFile, StoredFolder, reading


@dataclass(frozen=True)
class StoredFigure:
    """A figure that exists only as files. It shows in a notebook, and can be saved."""

    formats: dict[str, StoredFile]

    def savefig(self, path: str | PathLike[str], **_: Any) -> None:
        """Copy the figure, in the format that the file's name asks for."""
        wanted = Path(path).suffix.lower().removeprefix(".")
        if wanted not in self.formats:
            raise StylodistError(
                f"an earlier release saved this figure only as {', '.join(self.formats)}."
                " Repeat the job with stylodist.run to draw it afresh."
            )
        Path(path).write_bytes(self.formats[wanted].read())

    def _repr_svg_(self) -> str | None:
        return self.formats["svg"].read().decode() if "svg" in self.formats else None


def stored_figures(folder: StoredFolder) -> dict[str, StoredFigure]:
    """By the names of their files."""
    figures: dict[str, StoredFigure] = {}
    for name, file in folder.pages.items():
        if name.startswith(FIGURES):
            path = PurePosixPath(name)
            figures.setdefault(path.stem, StoredFigure({})).formats[path.suffix[1:]] = file
    return figures


def stored_report(folder: StoredFolder) -> Report:
    """The words and tables of the folder's page, or a list of its files if the page is gone."""
    if REPORT not in folder.pages:
        return _inventory(folder)
    from lxml import html

    file = folder.pages[REPORT]
    with reading(file.path):
        page = html.fromstring(file.read().decode()).find(".//main")
        subject, legend = _texts(page, "p[@class='quiet']")[:2]
        headline, *lead = _texts(page, "div[@class='lead']/p[not(a)]")
        sections = [
            Section(_texts(part, "h2")[0], _texts(part, "p")[0], _table(part))
            for part in page.xpath("section[not(@id)][not(table)]")
        ]
        return Report(
            title=_texts(page, "h1")[0],
            subject=subject,
            headline=headline,
            lead=lead,
            table=_table(page) or Table((), []),
            legend=legend,
            findings=_texts(page, "section[@id='notes']//li"),
            sections=sections,
        )


def _inventory(folder: StoredFolder) -> Report:
    version = folder.job.record.get("versions", {}).get("stylodist", "")
    return Report(
        title=f"Results of {folder.job.kind}",
        subject=f"Results of {folder.job.kind}, saved by stylodist {version}.",
        headline="Their report is no longer in the folder.",
        lead=["The tables are whole. Repeat the job with `stylodist run` for a new report."],
        table=Table(("File",), [(name,) for name in folder.data]),
        legend="The files of this result.",
        findings=[],
        sections=[],
    )


def _texts(element: Any, path: str) -> list[str]:
    return [found.text_content() for found in element.xpath(path)]


def _table(element: Any) -> Table | None:
    """The table that stands directly in this part of the page."""
    header = _texts(element, "div[@class='wide']/table/thead//th")
    rows = element.xpath("div[@class='wide']/table/tbody/tr")
    marked = next((number for number, row in enumerate(rows) if row.get("class")), None)
    return Table(header, [_texts(row, "td") for row in rows], marked) if header else None
