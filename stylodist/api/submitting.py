"""Jobs that run on after the caller has gone: `submit`, `status` and `cancel`."""

import os
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from os import PathLike
from pathlib import Path
from secrets import token_hex
from typing import Any, overload

from stylodist.api import supervising
from stylodist.api.driver import Request
from stylodist.errors import StylodistError, UnreachableError
from stylodist.locations import is_url, public
from stylodist.results import files
from stylodist.results.submitted import ID, Entry, JobRecord, JobStatus, saved_at

Where = str | PathLike[str]


def submit(job: Where, **settings: Any) -> JobStatus:
    """Start a job file, or the job of a result folder, and return without waiting for it.

    Keywords replace its settings, as in `run`. The job runs in a process of its own, or with
    `scheduler=` on that cluster, after the jobs that were submitted there before it.
    """
    return submit_job(job, settings)


@overload
def status(id: None = None, *, scheduler: str | None = None) -> list[JobStatus]: ...
@overload
def status(id: str, *, scheduler: str | None = None) -> JobStatus: ...
def status(id: str | None = None, *, scheduler: str | None = None) -> JobStatus | list[JobStatus]:
    """How a submitted job stands; or without an id, all of them, the earliest first.

    `scheduler=` is needed only for the jobs that another computer has submitted to that cluster.
    """
    if id is not None:
        _check_id(id)
    if scheduler:
        entries = _ask(scheduler, supervising.look_up, None if id is None else [id])
        statuses = [Entry.from_plain(entry).status for entry in entries]
    elif id is None:
        job_ids = {record.id for record in JobRecord.every() + JobRecord.every(on_cluster=True)}
        statuses = _statuses(sorted(job_ids), skip_damaged=True)
    else:
        statuses = _statuses([id], skip_damaged=False)
    if id is None:
        return sorted(statuses, key=lambda job: job.submitted)
    if not statuses:
        raise _unknown(id)
    return statuses[0]


def cancel(id: str, *, scheduler: str | None = None) -> JobStatus:
    """Stop a submitted job, and return its status once it has stopped. An ended job stays so."""
    _check_id(id)
    copy = JobRecord(id, on_cluster=True)
    known = copy.read()
    if known and not scheduler and not _seen_here(id):
        if known.status.ended:
            return known.status
        scheduler = known.status.scheduler
    stopped = _ask(scheduler, supervising.stop, id) if scheduler else supervising.stop(id)
    if stopped is None:
        raise _unknown(id)
    entry = Entry.from_plain(stopped)
    if known:
        copy.write(entry)
    return entry.status


def submit_job(
    where: Where,
    replacing: Mapping[str, Any],
    spell: Callable[[str], str] = str,
    start: Callable[[Request], supervising.Plain] = lambda request: supervising.start(request, {}),
) -> JobStatus:
    """`submit`. `spell` names a setting as the user typed it, and `start` starts a local job."""
    request, out = _request(where, replacing, spell)
    if not request.scheduler:
        return Entry.from_plain(start(request)).status
    with _marker_near(out) as marker:
        started = _ask(request.scheduler, _start_on_cluster, request, marker, with_contact=True)
    entry = Entry.from_plain(started)
    copy = JobRecord(request.id, on_cluster=True)
    copy.create()
    copy.write(entry)
    return entry.status


def _request(
    where: Where, replacing: Mapping[str, Any], spell: Callable[[str], str]
) -> tuple[Request, str]:
    """The job as it is now, whatever becomes of its file; and where its results will go."""
    import cloudpickle

    from stylodist.api.jobfile import read_job

    kind, given, origin = read_job(where, replacing)
    assert origin, "The job came from a file."
    values = dict(given)
    if values.pop("session", None):
        raise StylodistError("session: a submitted job has its own. Use status and cancel.")
    if values.get("dry_run"):
        raise StylodistError(f"{spell('dry_run')}: a dry run is not submitted. Give it to run.")
    scheduler = values.pop("scheduler", None) or None
    if not isinstance(scheduler, str | None):
        raise StylodistError(f"scheduler: give its address, not {scheduler!r}.")
    for name in kind.settings.paths() & replacing.keys():
        values[name] = _from_anywhere(name, values[name])
    default_out = str(Path(f"stylodist-{kind.name}").absolute())
    out = str(values.get("out") or default_out)
    if out.startswith("memory://"):
        raise StylodistError(f"{spell('out')}: {out} would end with the job's own process.")
    stored: Any = origin.stored
    origin = replace(origin, stored=replace(stored, path=str(stored.path)))
    spellings = {name: spell(name) for name in replacing}
    job = cloudpickle.dumps((values, origin))
    return Request(token_hex(4), kind.name, job, default_out, spellings, scheduler), out


def _from_anywhere(name: str, value: Any) -> Any:
    """A path as text that does not depend on the working folder. Other values stay as they are."""
    if not isinstance(value, str | PathLike) or is_url(value):
        return value
    path = os.path.expanduser(value)  # noqa: PTH111 (Path's raises for an unknown user.)
    is_parsers_name = name == "model" and not Path(path).exists()
    if is_parsers_name or not path.strip() or path.startswith(("/", "~")):
        return path
    return str(Path(path).absolute())


@contextmanager
def _marker_near(out: str) -> Iterator[str | None]:
    """A passing file by the results' folder, which a cluster that shares the folder can see.

    There is none for a URL, or for a folder that is plainly the cluster's and not this computer's.
    """
    marker = None
    if not is_url(out):
        nearest = next(filter(os.path.isdir, [Path(out), *Path(out).parents]), None)
        if nearest and nearest != nearest.parent:
            wanted = nearest / f"{files.DRAFT}-{token_hex(8)}"
            with suppress(OSError):
                wanted.touch()
                marker = wanted
    try:
        yield str(marker) if marker else None
    finally:
        if marker:
            marker.unlink(missing_ok=True)


def _start_on_cluster(
    request: Request, marker: str | None, address: str, environment: Mapping[str, str]
) -> supervising.Plain:
    """Runs on the scheduler's computer."""
    if marker and not Path(marker).exists():
        raise StylodistError(
            "the cluster cannot reach the folder for the results. Choose one that the scheduler's"
            " computer shares with this one, or a URL such as s3://bucket/results."
        )
    try:
        return supervising.start(replace(request, own_scheduler=address), environment)
    except StylodistError as error:
        hint = " The scheduler's computer must be able to reach every file of the job."
        is_missing = "does not exist" in str(error)
        raise StylodistError(f"on the cluster, {error}{hint if is_missing else ''}") from None


def _ask(scheduler: str, function: Callable[..., Any], *arguments: Any, **options: bool) -> Any:
    from stylodist.engine.connecting import call_on_scheduler  # Its import is slow.

    return call_on_scheduler(scheduler, function, *arguments, **options)


def _statuses(job_ids: list[str], skip_damaged: bool) -> list[JobStatus]:
    """Of the jobs that are known. A cluster is asked only about those that it may still run."""
    entries: list[Entry | None] = []
    by_cluster: dict[str, list[Entry]] = {}
    for job_id in job_ids:
        try:
            known = JobRecord(job_id, on_cluster=True).read()
            if known is None or _seen_here(job_id):
                entries.append(JobRecord(job_id).current())
            elif known.status.ended or not known.status.scheduler:
                entries.append(known)
            else:
                by_cluster.setdefault(known.status.scheduler, []).append(known)
        except StylodistError as error:
            if not skip_damaged:
                raise
            warnings.warn(str(error), stacklevel=3)
    statuses = [entry.status for entry in entries if entry]
    for scheduler, last_known in by_cluster.items():
        statuses += _statuses_on(scheduler, last_known)
    return statuses


def _seen_here(job_id: str) -> bool:
    """Whether a cluster's job can be followed without asking the cluster."""
    entry = JobRecord(job_id).read()
    return entry is not None and (entry.status.ended or supervising.is_driven_here(entry))


def _statuses_on(scheduler: str, last_known: list[Entry]) -> Iterator[JobStatus]:
    try:
        answers = _ask(scheduler, supervising.look_up, [entry.status.id for entry in last_known])
        lost = f"the cluster at {public(scheduler)} no longer knows it."
    except UnreachableError:
        answers = []
        lost = (
            f"the cluster at {public(scheduler)} does not answer. If only the connection is down,"
            " the job may still be running, so ask again later."
        )
    found = {entry.status.id: entry for entry in map(Entry.from_plain, answers)}
    for known in last_known:
        job = known.status
        entry = found.get(job.id)
        if not entry and job.folder and saved_at(job.folder) not in (None, known.earlier_results):
            entry = replace(known, status=job.ending("done"))  # The cluster was then shut down.
        if entry:
            JobRecord(job.id, on_cluster=True).write(entry)
            yield entry.status
        else:
            yield job.ending("failed", f"{lost} A job that is submitted again resumes.")


def _check_id(job_id: object) -> None:
    if not isinstance(job_id, str) or not ID.fullmatch(job_id):
        raise _unknown(job_id)


def _unknown(job_id: object) -> StylodistError:
    return StylodistError(f"there is no job {job_id!r}. 'stylodist status' lists the jobs.")
