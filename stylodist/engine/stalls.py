"""Noticing that a cluster has no worker that can go on with a job, and saying so."""

import time
import warnings
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, ExitStack
from typing import Any

from stylodist.engine.graph import GPU
from stylodist.engine.memory import size

STAGE = "Waiting for a worker"
SILENT = "no worker answers. Check their network, or start another with 'dask worker'."
PATIENCE_SECONDS = 4  # Workers pause for a moment as they spill, and take one to restart.
SILENT_SECONDS = 10  # Twice the longest time between two of a worker's heartbeats.

Workers = Mapping[str, Mapping[str, Any]]  # As `Client.scheduler_info` gives them, by address.


class StallWatch(ExitStack):
    """Is shown the workers now and then. A stall is a warning, and a stage while it lasts."""

    def __init__(self, stage: Callable[[str, float], AbstractContextManager[Any]]) -> None:
        super().__init__()
        self._stage = stage
        self._heartbeats: dict[str, tuple[float, float]] = {}  # By its clock, and then by ours.
        self._began: float | None = None
        self._announced: str | None = None

    def observe(self, workers: Workers, needs_card: bool, now: float) -> None:
        for name, worker in workers.items():
            if name not in self._heartbeats or self._heartbeats[name][0] != worker["last_seen"]:
                self._heartbeats[name] = (worker["last_seen"], now)
        live = [workers[n] for n in workers if now - self._heartbeats[n][1] < SILENT_SECONDS]
        cause = SILENT if workers and not live else _cause(live, needs_card)
        if cause is None:
            self._began = None
            self._announced = None
            self.close()
        elif self._began is None:
            self._began = now
        elif now - self._began >= PATIENCE_SECONDS and cause != self._announced:
            if not self._announced:
                self.enter_context(self._stage(STAGE, 0))
            self._announced = cause
            # With the time, since Python would not show the same warning for a second stall.
            warnings.warn(
                f"at {time.strftime('%H:%M:%S')} the job is waiting, since {cause} It will go on"
                " by itself when a worker is ready.",
                stacklevel=1,
            )


def _cause(live: list[Mapping[str, Any]], needs_card: bool) -> str | None:
    """Why these workers cannot go on, with the remedy; or None if they can."""
    if not live:
        return "the cluster has no workers. Start one with 'dask worker'."
    paused = [worker for worker in live if worker["status"] == "paused"]
    running = [worker for worker in live if worker["status"] != "paused"]
    if any(_tasks(worker, "executing", "long-running") for worker in running):
        return None
    if needs_card and not any(worker["resources"].get(GPU) for worker in live):
        return f"no worker has a GPU. Start one with 'dask worker --resources {GPU}=1'."
    holding = [worker for worker in paused if _tasks(worker, "ready", "constrained", "waiting")]
    if running and not holding:
        return None
    limit = size(min(worker["memory_limit"] or 0 for worker in paused))
    who = "a worker that holds its tasks" if running else "every worker"
    return (
        f"{who} has paused near its memory limit of {limit}. Stop it, and start one with a"
        " larger --memory-limit or fewer --nthreads."
    )


def _tasks(worker: Mapping[str, Any], *states: str) -> int:
    counts = worker["metrics"].get("task_counts", {})
    return sum(counts.get(state, 0) for state in states)
