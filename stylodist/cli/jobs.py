"""What `submit`, `status` and `cancel` print."""

import sys
import time
from typing import Any

from stylodist.api.submitting import cancel, status, submit_job
from stylodist.cli.options import option
from stylodist.errors import counted, duration
from stylodist.locations import public
from stylodist.results.submitted import JobStatus

LATEST = 20  # Jobs that have ended are listed as far back as fills a screen.


def run_job_command(command: str, values: dict[str, Any]) -> None:
    if command == "submit":
        job = submit_job(values.pop("job"), values, option)
        _print_warnings(job)
        turn = "waits for its turn" if job.state == "queued" else "has started"
        print(f"The job {turn}, and goes on if you close this window.")
        if job.folder:
            print(f"Its results will be in {public(job.folder)}")
        print(f"To follow it: stylodist status {job.id}\n{job.id}")
    elif command == "cancel":
        print(_line(cancel(**values)))
    elif "id" in values:
        job = status(**values)
        print(_line(job))
        _print_warnings(job)
    else:
        _print_list(status(**values))


def _print_list(jobs: list[JobStatus]) -> None:
    if not jobs:
        print("No job has been submitted.")
    earlier = {job.id for job in [job for job in jobs if job.ended][:-LATEST]}
    if earlier:
        print(f"Not shown: {counted(len(earlier), 'earlier job')}.")
    for job in jobs:
        if job.id not in earlier:
            print(_line(job))


def _print_warnings(job: JobStatus) -> None:
    for message in job.warnings:
        print(f"stylodist: warning: {message}", file=sys.stderr)


def _line(job: JobStatus) -> str:
    submitted = time.strftime("%Y-%m-%d %H:%M", time.localtime(job.submitted))
    return f"{job.id}  {submitted}  {job.kind:<9}  {job.state:<9}  {_details(job)}".rstrip()


def _details(job: JobStatus) -> str:
    if job.state == "done":
        return public(job.folder)
    if job.state != "running":
        return job.error or ""
    parts = [job.stage]
    if job.progress:
        parts.append(f"{job.progress:.0%}")
    if job.seconds_left is not None:
        parts.append(f"about {duration(job.seconds_left)} left")
    return ", ".join(parts)
