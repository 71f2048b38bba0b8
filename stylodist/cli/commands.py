"""What each command does with its options."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import stylodist
from stylodist.api.kinds import Kind
from stylodist.cli.options import option, parse
from stylodist.locations import public

if TYPE_CHECKING:
    from stylodist.api.drawing import Render


def run_command(arguments: Sequence[str], cores: int) -> None:
    command, kind, values = parse(arguments)
    if command == "check-gpu":
        stylodist.check_gpu(say=lambda line: print(line, flush=True))
        return
    if command == "app":
        from stylodist.app.serving import serve

        serve(**values)
        return
    if command in ("submit", "status", "cancel"):
        from stylodist.cli.jobs import run_job_command

        run_job_command(command, values)
        return
    if kind is None:
        print(stylodist.cache(**values))
        return
    from stylodist.api.drawing import helping_with

    # Of a lost scheduler, Dask would log a traceback beside the job's own message.
    logging.getLogger("distributed.client").disabled = True
    with helping_with(kind, values, cores) as helpers:
        _run_job(command, kind, values, helpers)


def _run_job(command: str, kind: Kind, values: dict[str, Any], helpers: Sequence["Render"]) -> None:
    from stylodist.api.executing import execute
    from stylodist.api.jobfile import Job, read_job

    if command == "demo":
        from stylodist.api.functions import demo_job
        from stylodist.corpus.demo import CREDIT

        job = demo_job(values)
        print(CREDIT, flush=True)
    elif command == "run":
        job = read_job(values.pop("job"), values)
    else:
        job = Job(kind, values)
    result = execute(
        *job,
        spell=lambda name: option(name) if name in values else name,
        default_out=Path(f"stylodist-{kind.name if command == 'run' else command}"),
        helpers=helpers,
    )
    print(result)
    if folder := getattr(result, "folder", None):
        print(f"\nReport: {public(folder / 'report.html')}")
