"""The `stylodist` command."""

import gc
import logging
import os
import signal
import sys
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NoReturn

import stylodist
from stylodist.api.drawing import Render, helping
from stylodist.api.kinds import KINDS
from stylodist.cli.options import option, parse
from stylodist.errors import StylodistError
from stylodist.locations import public

INTERRUPTED = 130
DRAWERS = 4


def main(arguments: Sequence[str], cores: int = 1) -> int:
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_: _say(f"warning: {message}")
            _run(*parse(arguments), cores)
    except (StylodistError, OSError) as error:
        _say(f"error: {error}")
        return 2
    except MemoryError:
        _say("error: out of memory. Use fewer --workers, longer fragments or fewer settings.")
        return 2
    except KeyboardInterrupt:
        _say("interrupted. Sweeps, large matrices and parsing go on from here if run again.")
        return INTERRUPTED
    return 0


def script() -> NoReturn:
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # As a batch system ends a job.
    # After Ctrl-C, a process of loky's frees the helpers' locks. It need not say so.
    os.environ["PYTHONWARNINGS"] = f"{os.environ.get('PYTHONWARNINGS', '')},ignore:resource_tracker"
    # Of a lost scheduler, Dask would log a traceback beside the job's own message.
    logging.getLogger("distributed.client").disabled = True
    gc.set_threshold(100_000)  # Imports make a great many objects, and none of them is garbage.
    status = main(sys.argv[1:], min(os.cpu_count() or 1, DRAWERS))
    if status == INTERRUPTED:
        os._exit(status)  # Without waiting for running kernels.
    gc.freeze()  # Spares a last search for garbage.
    sys.exit(status)


def _run(command: str, values: dict[str, Any], cores: int) -> None:
    if command == "cache":
        print(stylodist.cache(**values))
        return
    kind = KINDS.get("sweep" if command == "demo" else command)
    wanted = (
        kind and kind.many_figures and not values.get("dry_run") and values.get("workers") != "1"
    )
    with helping(kind.module_name("report") if kind else "", cores - 1 if wanted else 0) as helpers:
        _run_job(command, values, helpers)


def _run_job(command: str, values: dict[str, Any], helpers: Sequence[Render]) -> None:
    from stylodist.api import functions
    from stylodist.corpus.demo import CREDIT

    job: tuple[Any, ...]
    if command == "demo":
        job = functions.demo_job(values)
        print(CREDIT, flush=True)
    elif command == "run":
        job = functions.file_job(values.pop("job"), values)
    else:
        job = KINDS[command], values
    result = functions.execute(
        *job,
        spell=lambda name: option(name) if name in values else name,
        default_out=Path(f"stylodist-{job[0].name if command == 'run' else command}"),
        helpers=helpers,
    )
    print(result)
    if folder := getattr(result, "folder", None):
        print(f"\nReport: {public(folder / 'report.html')}")


def _say(message: str) -> None:
    print(f"stylodist: {message}", file=sys.stderr, flush=True)
