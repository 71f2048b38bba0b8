"""A project's runs. Each has its own copy of the texts, its job file and its result folder."""

import html
import re
import shutil
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import stylodist
from stylodist.api.standby import Standby
from stylodist.api.submitting import submit_job
from stylodist.app.checking import unreadable
from stylodist.app.forms import STOP_WORDS, Request, request_of, summary_of
from stylodist.app.projects import NotFoundError, Project, inside, read_toml, write_toml
from stylodist.app.questions import QUESTIONS, Answers, Question
from stylodist.app.table import TextTable, as_given_to_jobs, read_table, write_corpus
from stylodist.errors import StylodistError
from stylodist.results.migrations import FORMAT as JOB_FORMAT

ABOUT = "run.toml"
JOB = "job.toml"
UNFINISHED = ("queued", "running")
OPENING_BYTES = 2**16  # A report's headline is within these.
STANDBY = Standby()
_HEADLINE = re.compile(r'<p class="headline">(.*?)</p>', re.S)


@dataclass(frozen=True)
class Run:
    folder: Path

    @property
    def result(self) -> Path:
        return inside(self.folder, "result")

    def about(self) -> dict[str, Any]:
        """The form's answers, when they were given, and the submitted job's id."""
        return read_toml(inside(self.folder, ABOUT))

    def job(self) -> dict[str, Any]:
        """The job file's contents."""
        return read_toml(inside(self.folder, JOB))

    def progress(self) -> dict[str, Any]:
        """Its state, with the headline if it is done, and otherwise how far it is or why not."""
        if not (self.result / JOB).exists():
            try:
                status = stylodist.status(self.about().get("job", "none"))
            except StylodistError:
                return {"state": "failed", "error": "Its job is not known on this computer."}
            if status.state != "done":
                names = ("state", "stage", "progress", "seconds_left", "error")
                return {name: getattr(status, name) for name in names}
        if not (self.result / JOB).exists():
            return {"state": "failed", "error": f"Its results are not in {self.result}."}
        return {"state": "done", "headline": self._headline()}

    def summary(self) -> dict[str, Any]:
        """What the list of runs shows. One damaged run must not hide the others."""
        summary = {"number": int(self.folder.name), "title": "A damaged run"}
        try:
            about = self.about()
            summary |= {"title": QUESTIONS[about["kind"]].title, **about}
        except (StylodistError, KeyError) as error:
            return summary | {"state": "failed", "error": str(error)}
        return summary | self.progress()

    def cancel(self) -> None:
        """Stop its job, unless that has ended."""
        if self.summary()["state"] in UNFINISHED:
            stylodist.cancel(self.about()["job"])

    def delete(self) -> None:
        self.require_ended()
        shutil.rmtree(self.folder)

    def require_ended(self) -> None:
        """A job would go on writing in a folder that was deleted under it."""
        if self.summary()["state"] in UNFINISHED:
            raise StylodistError(f"Run {int(self.folder.name)} has not ended. Cancel it first.")

    def _headline(self) -> str:
        with suppress(OSError), inside(self.result, "report.html").open("rb") as page:
            if found := _HEADLINE.search(page.read(OPENING_BYTES).decode(errors="replace")):
                return html.unescape(found[1])
        return ""


def runs_of(project: Project) -> list[Run]:
    """The runs, newest first."""
    folders = [path.parent for path in project.runs.glob(f"*/{ABOUT}")]
    numbered = [each for each in folders if each.name.isdecimal() and not each.is_symlink()]
    return [Run(folder) for folder in sorted(numbered, key=lambda folder: -int(folder.name))]


def run_numbered(project: Project, number: int) -> Run:
    for run in runs_of(project):
        if int(run.folder.name) == number:
            return run
    raise NotFoundError("There is no such run. It may have been deleted in another tab.")


def start_run(project: Project, question: Question, answers: Answers) -> Run:
    """A new run, whose job has been submitted. If that fails, nothing is left of it."""
    with project.lock():
        table = read_table(project)
        request = request_of(question, table, unreadable(project), answers, project.texts)
        numbers = [int(path.name) for path in project.runs.glob("*") if path.name.isdecimal()]
        run = Run(project.runs / str(max(numbers, default=0) + 1))
        run.folder.mkdir(parents=True)
        try:
            inputs = _write_inputs(project, table, request, run.folder)
            # Other formats are drawn when they are downloaded, so that the answer comes sooner.
            settings = inputs | request.settings | {"figure_formats": "svg"}
            write_toml(run.folder / JOB, {"kind": question.kind, "format": JOB_FORMAT} | settings)
            status = submit_job(run.folder / JOB, {"out": run.result}, start=STANDBY.start)
            about = {
                "kind": question.kind,
                "started": datetime.now(UTC).isoformat(timespec="seconds"),
                "texts": summary_of(request.parts),
                "job": status.id,
                "answers": dict(answers),
            }
            write_toml(run.folder / ABOUT, about)
        except BaseException:
            shutil.rmtree(run.folder, ignore_errors=True)
            raise
    return run


def _write_inputs(
    project: Project, table: TextTable, request: Request, folder: Path
) -> dict[str, str]:
    """Lay out what the job reads. Returns the settings that name it, relative to the folder."""
    inputs = {}
    for name, rows in request.parts.items():
        mixed = len({row["use"] for row in rows}) > 1
        columns = [column for column in table.columns if column != "use" or mixed]
        write_corpus(project, TextTable(columns, list(map(as_given_to_jobs, rows))), folder / name)
        inputs[name] = name
    if request.stop_words:
        inputs[STOP_WORDS] = "stop-words.txt"
        (folder / inputs[STOP_WORDS]).write_bytes(request.stop_words.encode())
    return inputs
