"""Starting, watching and stopping drivers on this computer, which may be a scheduler's.

Entries go in and out as plain values, since a client's system may not know this one's paths.
"""

import pickle
import shutil
import time
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import psutil

from stylodist.api.driver import MODULE, STARTING, Request
from stylodist.engine import detaching
from stylodist.errors import StylodistError
from stylodist.results.submitted import Entry, JobRecord, saved_at

GRACE_SECONDS = 1  # For a cancelled job to save its checkpoints, before it is killed.

Plain = dict[str, Any]


def start(
    request: Request, environment: Mapping[str, str], driver: psutil.Process | None = None
) -> Plain:
    """The job's entry, once its driver has accepted it. Raises why the driver did not.

    A driver is started, unless one is given that has the request already.
    """
    record = JobRecord(request.id)
    if driver is None:
        record.create()
        command = detaching.python_command(MODULE, request.id)
        given = pickle.dumps(vars(request))
        driver = detaching.start_detached(command, given, record.log, environment)
    try:
        while True:
            was_alive = driver is not None and detaching.is_alive(driver)
            entry = record.read()
            if entry and entry.accepted:
                return entry.plain()
            if not was_alive:
                break
            time.sleep(detaching.POLL_SECONDS)
    except KeyboardInterrupt:  # The user has not been told of the job, so it must not go on.
        if driver:
            detaching.stop(detaching.with_descendants(driver))
        shutil.rmtree(record.home, ignore_errors=True)
        raise
    if entry and entry.status.state == "cancelled":
        return entry.plain()
    log = record.log.read_text("utf-8", "replace").strip().splitlines()
    shutil.rmtree(record.home, ignore_errors=True)
    cause = log[-1] if log else "it was killed."
    error = entry.status.error if entry else None
    raise StylodistError(error or f"the job's process ended as it started: {cause}")


def look_up(job_ids: list[str] | None) -> list[Plain]:
    """The entries of those of these jobs that are known here, or of all the clusters' jobs."""
    records = JobRecord.every() if job_ids is None else map(JobRecord, job_ids)
    entries = filter(None, (record.current() for record in records))
    return [entry.plain() for entry in entries if entry.status.scheduler]


def is_driven_here(entry: Entry) -> bool:
    """Whether its driver is a process of this computer. Others may share the folder of records."""
    return bool(entry.process and detaching.process_with(entry.process, entry.status.id))


def stop(job_id: str) -> Plain | None:
    """The job's entry, once nothing is left of its work; or None, if it is not known here."""
    record = JobRecord(job_id)
    entry = record.current()
    if entry is None or entry.status.ended:
        return entry.plain() if entry else None
    driver = detaching.process_with(entry.process or 0, job_id)
    processes = detaching.with_descendants(driver) if driver else []
    record.cancel_request.touch()
    if driver:
        detaching.wait_for_end([driver], GRACE_SECONDS)
        detaching.stop(processes + detaching.with_descendants(driver))
        # A process counts as ended a moment before its last thread lets go of its lock.
        record.has_driver(detaching.TERMINATE_SECONDS)
    entry = record.current() or entry
    if not entry.status.ended:
        raise StylodistError(
            f"job {job_id} runs on another computer. It will stop when its present task ends."
        )
    folder = entry.status.folder
    if folder and entry.status.stage and entry.status.state == "cancelled":
        from stylodist.results.reserving import abandon  # `status` need not load it.

        may_have_finished = abandon(folder) and entry.status.stage != STARTING
        if may_have_finished and saved_at(folder) not in (None, entry.earlier_results):
            entry = replace(entry, status=entry.status.ending("done"))
    record.write(entry)
    return entry.plain()
