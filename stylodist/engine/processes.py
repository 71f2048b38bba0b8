"""Helper processes. Unlike the standard library's, they do not run the user's script again."""

import signal
from typing import Any

ONE_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL")}
IDLE_SECONDS = 20  # Then a helper ends, so that none outlives a job that was killed.


def pool_of(count: int) -> Any:
    """Ctrl-C is for the job to answer, so the helpers ignore it."""
    from loky import ProcessPoolExecutor

    deaf = {"initializer": signal.signal, "initargs": (signal.SIGINT, signal.SIG_IGN)}
    return ProcessPoolExecutor(count, timeout=IDLE_SECONDS, env=ONE_THREAD, **deaf)


def close(pool: Any) -> None:
    feeder = getattr(getattr(pool, "_call_queue", None), "_thread", None)
    pool.shutdown(kill_workers=True)
    if feeder:  # If Python ends while that thread frees its locks, loky warns of a leak.
        feeder.join(1)
