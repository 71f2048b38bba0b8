"""The requests that the page makes, and their answers."""

from collections.abc import Awaitable, Callable
from dataclasses import asdict
from pathlib import Path
from typing import Any
from urllib.parse import quote

from pydantic import BaseModel, ValidationError
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, JSONResponse, Response, StreamingResponse
from starlette.routing import Mount, Route

from stylodist.app import checking, example, keeping
from stylodist.app.forms import FormError, form_of
from stylodist.app.importing import LONGEST_LIST, add_upload
from stylodist.app.projects import (
    NotFoundError,
    Project,
    create_project,
    inside,
    project_named,
    projects_in,
)
from stylodist.app.questions import QUESTIONS
from stylodist.app.runs import STANDBY, Run, run_numbered, runs_of, start_run
from stylodist.app.table import Edit, change_table, read_table, version_of
from stylodist.corpus.delimited import MissingColumnsError
from stylodist.corpus.demo import CREDIT
from stylodist.corpus.limits import CORPUS_BYTES, check_size
from stylodist.corpus.opening import Columns
from stylodist.errors import StylodistError, reason, unknown_name

STATIC = Path(__file__).with_name("static")
# Windows takes these from its registry, which is often wrong about scripts.
MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
# A report runs its own script, but with no origin, so it cannot use the app.
REPORT_POLICY = (
    "sandbox allow-scripts; default-src 'none'; img-src data:; style-src 'unsafe-inline';"
    " script-src 'unsafe-inline'; frame-ancestors 'self'"
)


class Named(BaseModel):
    name: str


class Changes(BaseModel):
    edits: list[Edit] = []
    columns: list[str] = []
    removed: list[str] = []


class Asked(BaseModel):
    kind: str
    answers: dict[str, str | bool] = {}


def build_app(home: Path, token: str) -> Starlette:
    """The app for the projects in a folder, with every path under the token."""
    project = "/api/projects/{project}"
    run = project + "/runs/{run:int}"
    answers: dict[tuple[str, str], Callable[[Request, bytes], Any]] = {
        ("GET", "/"): _static,
        ("GET", "/static/{name}"): _static,
        ("GET", "/api/projects"): _list_projects,
        ("POST", "/api/projects"): _create_project,
        ("POST", "/api/example"): _create_example,
        ("GET", project): _show_project,
        ("PATCH", project): _rename_project,
        ("DELETE", project): _delete_project,
        ("GET", project + "/table"): _show_table,
        ("PATCH", project + "/table"): _change_table,
        ("GET", project + "/check"): lambda request, _: checking.check(_project(request)),
        ("GET", project + "/text"): _show_text,
        ("GET", project + "/questions"): _list_questions,
        ("GET", project + "/runs"): _list_runs,
        ("POST", project + "/runs"): _start_run,
        ("GET", run): lambda request, _: keeping.details_of(_run(request)),
        ("DELETE", run): lambda request, _: _run(request).delete(),
        ("POST", run + "/cancel"): lambda request, _: _run(request).cancel(),
        ("GET", run + "/report.html"): _show_report,
        ("GET", run + "/files/{name:path}"): _download_file,
        ("GET", run + "/zip"): _download_zip,
    }
    routes = [
        Route(path, _in_thread(answer), methods=[method])
        for (method, path), answer in answers.items()
    ]
    routes.append(Route(project + "/texts", _upload, methods=["POST"]))
    refused = (StylodistError, OSError, ValidationError, ClientDisconnect)
    app = Starlette(
        routes=[Mount(f"/{token}", routes=routes)],
        exception_handlers=dict.fromkeys(refused, _refusal),
    )
    app.state.home = home
    return app


def _in_thread(answer: Callable[[Request, bytes], Any]) -> Callable[[Request], Awaitable[Response]]:
    """An endpoint that gives `answer` the request's body, and sends a plain value as JSON."""

    async def endpoint(request: Request) -> Response:
        body = bytearray()
        async for chunk in request.stream():
            body += chunk
            check_size("The request", len(body), LONGEST_LIST)
        value = await run_in_threadpool(answer, request, bytes(body))
        return value if isinstance(value, Response) else JSONResponse(value)

    return endpoint


def _refusal(_: Request, error: Exception) -> Response:
    refusal: dict[str, Any] = {"error": str(error)}
    if isinstance(error, OSError):
        refusal["error"] = f"Cannot use {error.filename or 'the disk'}: {reason(error)}."
    elif isinstance(error, FormError):
        refusal["problems"] = error.problems
    elif isinstance(error, MissingColumnsError):
        refusal["needs_columns"] = True
    return JSONResponse(refusal, 404 if isinstance(error, NotFoundError) else 400)


def _project(request: Request) -> Project:
    project = project_named(request.app.state.home, request.path_params["project"])
    project.about()  # A later format must not be changed by this release.
    return project


def _run(request: Request) -> Run:
    return run_numbered(_project(request), request.path_params["run"])


def _static(request: Request, _: bytes) -> Response:
    path = inside(STATIC, request.path_params.get("name", "index.html"))
    if not path.is_file():
        raise NotFoundError("There is no such page.")
    return FileResponse(path, media_type=MEDIA_TYPES[path.suffix])


def _list_projects(request: Request, _: bytes) -> Any:
    projects = []
    for project in projects_in(request.app.state.home):
        entry: dict[str, Any] = {"id": project.folder.name, "name": project.folder.name}
        try:
            entry["name"] = project.about()["name"]
            entry["texts"] = len(read_table(project).rows)
            entry["runs"] = len(runs_of(project))
        except StylodistError as error:
            entry["error"] = str(error)
        projects.append(entry)
    return {"home": str(request.app.state.home), "projects": projects, "credit": CREDIT}


def _create_project(request: Request, body: bytes) -> Any:
    project = create_project(request.app.state.home, Named.model_validate_json(body).name)
    return {"id": project.folder.name}


def _create_example(request: Request, _: bytes) -> Any:
    project = example.create_example(request.app.state.home)
    run = start_run(project, QUESTIONS["attribute"], example.ANSWERS)
    return {"id": project.folder.name, "run": int(run.folder.name)}


def _show_project(request: Request, _: bytes) -> Any:
    project = _project(request)
    name = project.about()["name"]
    return {"name": name, "folder": str(project.folder), "version": version_of(project)}


def _rename_project(request: Request, body: bytes) -> None:
    _project(request).rename(Named.model_validate_json(body).name)


def _delete_project(request: Request, _: bytes) -> None:
    project = _project(request)
    for run in runs_of(project):
        run.require_ended()
    project.delete()


def _show_table(request: Request, _: bytes) -> Any:
    project = _project(request)
    version = version_of(project)
    table = read_table(project)
    texts = checking.remembered(project)["texts"]
    return {"columns": table.columns, "rows": table.rows, "version": version, "texts": texts}


def _change_table(request: Request, body: bytes) -> None:
    changes = Changes.model_validate_json(body)
    change_table(_project(request), changes.edits, changes.columns, changes.removed)


def _show_text(request: Request, _: bytes) -> Any:
    return checking.opening_of(_project(request), request.query_params.get("file", ""))


async def _upload(request: Request) -> Response:
    """The body goes straight into the project's folder, never into the system's temporary one."""
    project = _project(request)
    query = request.query_params
    check_size("The upload", int(request.headers.get("content-length", 0)), CORPUS_BYTES)
    columns = Columns(query.get("text_column") or None, query.get("author_column") or None)
    with project.draft() as draft:
        upload = draft / "upload"
        with upload.open("wb") as file:
            async for chunk in request.stream():
                file.write(chunk)
                check_size("The upload", file.tell(), CORPUS_BYTES)
        use = query.get("use", "known")
        added = await run_in_threadpool(add_upload, project, upload, use, columns)
    return JSONResponse(asdict(added))


def _list_questions(request: Request, _: bytes) -> Any:
    project = _project(request)
    table = read_table(project)
    STANDBY.prepare()
    unreadable = checking.unreadable(project)
    return [form_of(question, table, unreadable) for question in QUESTIONS.values()]


def _list_runs(request: Request, _: bytes) -> Any:
    return [run.summary() for run in runs_of(_project(request))]


def _start_run(request: Request, body: bytes) -> Any:
    asked = Asked.model_validate_json(body)
    if asked.kind not in QUESTIONS:
        raise NotFoundError(unknown_name("question", asked.kind, QUESTIONS))
    run = start_run(_project(request), QUESTIONS[asked.kind], asked.answers)
    return {"number": int(run.folder.name)}


def _show_report(request: Request, _: bytes) -> Response:
    page = keeping.file_of(_run(request), "report.html")
    headers = {"Content-Security-Policy": REPORT_POLICY}
    return FileResponse(str(page), media_type="text/html", headers=headers)


def _download_file(request: Request, _: bytes) -> Response:
    name = request.path_params["name"]
    file = keeping.file_of(_run(request), name)
    respond: Any = FileResponse if isinstance(file, Path) else Response
    return respond(file, **_as_download(name.rpartition("/")[2]))


def _download_zip(request: Request, _: bytes) -> Response:
    run = _run(request)
    name = f"{request.path_params['project']} - run {run.folder.name}.zip"
    pieces = keeping.zipped(run, with_texts="texts" in request.query_params)
    return StreamingResponse(pieces, **_as_download(name))


def _as_download(name: str) -> dict[str, Any]:
    """A response's options, so that the browser saves the file and never runs it."""
    disposition = f"attachment; filename*=utf-8''{quote(name, safe='')}"
    return {
        "media_type": "application/octet-stream",
        "headers": {"Content-Disposition": disposition},
    }
