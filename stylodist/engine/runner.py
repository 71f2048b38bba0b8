"""Where graphs run: threads in this process, or a cluster."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from threading import Lock
from typing import Any, Protocol

import dask
from dask.delayed import Delayed
from dask.system import CPU_COUNT
from threadpoolctl import threadpool_limits

from stylodist.errors import StylodistError

Receiver = Callable[[int, Any], None]


def task(function: Callable[..., Any], *inputs: Any, **constants: Any) -> Delayed:
    """A call in a graph. Dask searches `inputs` for other tasks, and never looks at `constants`."""
    call = partial(function, **constants)
    return dask.delayed(call, name=function.__name__.strip("_"))(*inputs)


class Runner(Protocol):
    def keep(self, tasks: Sequence[Delayed]) -> list[Delayed]:
        """Hold results where they are made, for later graphs."""

    def each(self, tasks: Sequence[Delayed], receive: Receiver) -> None:
        """Hand over each task's number and result as it finishes, one at a time, and forget it."""


def gather(runner: Runner, *tasks: Delayed) -> list[Any]:
    results: list[Any] = [None] * len(tasks)
    runner.each(tasks, results.__setitem__)
    return results


@dataclass(frozen=True)
class Embedded:
    """Threads, which need no set-up and open no port."""

    workers: int

    def keep(self, tasks: Sequence[Delayed]) -> list[Delayed]:
        return list(dask.persist(*tasks, scheduler="threads", num_workers=self.workers))

    def each(self, tasks: Sequence[Delayed], receive: Receiver) -> None:
        lock = Lock()

        def deliver(result: Any, number: int) -> None:
            with lock:
                receive(number, result)

        ends = [task(deliver, each, number=number) for number, each in enumerate(tasks)]
        with threadpool_limits(1):
            dask.compute(*ends, scheduler="threads", num_workers=self.workers)


@dataclass(frozen=True)
class Cluster:
    client: Any

    def keep(self, tasks: Sequence[Delayed]) -> list[Delayed]:
        return list(self.client.persist(list(tasks)))

    def each(self, tasks: Sequence[Delayed], receive: Receiver) -> None:
        from distributed import as_completed

        pending = {future: n for n, future in enumerate(self.client.compute(list(tasks)))}
        try:
            for future in as_completed(list(pending), loop=self.client.loop):
                receive(pending[future], future.result())
                del pending[future]
                future.release()
        finally:
            self.client.cancel(list(pending))


@contextmanager
def open_runner(scheduler: str | None, workers: int | None) -> Iterator[Runner]:
    """The named cluster, or else the active client's, or else threads."""
    if scheduler is not None:
        with _connect(scheduler) as client:
            yield Cluster(client)
    elif client := _active_client():
        yield Cluster(client)
    else:
        yield Embedded(workers or CPU_COUNT)


def _connect(address: str) -> Any:
    from distributed import Client

    try:
        return Client(address, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise StylodistError(f"--scheduler: cannot connect to {address}: {error}") from None


def _active_client() -> Any:
    if "distributed" not in sys.modules:  # Then there is none, and the import is slow.
        return None
    from distributed import default_client

    try:
        return default_client()
    except ValueError:
        return None
