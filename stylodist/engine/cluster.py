"""Graphs on a Dask cluster.

Nothing is installed on the scheduler or the workers, so even a killed job leaves nothing there.
"""

import time
import warnings
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache, partial
from threading import Event, Thread
from typing import Any, Self

from distributed import Client, KilledWorker, as_completed, default_client
from distributed.client import FutureCancelledError

from stylodist.corpus.text import Text, can_read, with_bytes
from stylodist.engine.blas import one_thread
from stylodist.engine.connecting import Software, check_software, connect, describer
from stylodist.engine.graph import GPU, Node, layered, tasks_of
from stylodist.engine.runner import Overseer, Receiver
from stylodist.engine.stalls import StallWatch
from stylodist.errors import CancelledError, StylodistError, listing
from stylodist.measures.cuda.card import card_problem

WATCH_SECONDS = 1  # Between two looks at the workers, while the job waits for them.
ARRIVAL_SECONDS = 0.1  # The same, while there are none.


def active_client() -> Client | None:
    try:
        return default_client()
    except ValueError:
        return None


class Cluster:
    """Given an address, it is connected only inside `with`. A user's own client stays open."""

    remote = True

    def __init__(self, address: str | None, client: Any, overseer: Overseer) -> None:
        self.address = address
        self.client = client
        self.overseer = overseer
        self.lasting: dict[str, Any] = {}
        self.held: dict[str, Any] = {}
        self.software: Software = {}

    def __enter__(self) -> Self:
        if self.address:
            self.client = connect(self.address)
        try:
            self.software = describer()()
            self._workers()
            self._check_software()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *failure: object) -> None:
        self.held.clear()
        if self.address:
            self.client.close()

    def keep(self, nodes: Sequence[Node]) -> None:
        """These are computed, not scattered, so the scheduler can make them again if lost."""
        futures, _ = self._submit(nodes)
        self.held |= {future.key: future for future in futures}

    def release(self, nodes: Sequence[Node]) -> None:
        for node in nodes:
            self.held.pop(node.key, None)

    def each(self, nodes: Sequence[Node], receive: Receiver) -> None:
        pending: dict[Any, list[int]] = {}  # Equal tasks have one future.
        futures, needs_card = self._submit(nodes)
        for number in range(len(futures)):
            pending.setdefault(futures[number], []).append(number)
        del futures  # So that the workers can forget each result once it has been received.
        try:
            with self._watching(pending, needs_card):
                for future in as_completed(list(pending), loop=self.client.loop):
                    result = future.result()
                    for number in pending[future]:
                        receive(number, result)
                    del pending[future]
        except KilledWorker as error:
            self._check_software()  # A worker that cannot even load a task ends, too.
            raise StylodistError(
                "a task ended every worker that tried it, most likely for want of memory. Give the"
                f" workers a larger --memory-limit or fewer --nthreads. Dask says: {error}"
            ) from None
        except FutureCancelledError as error:
            self.overseer.raise_if_cancelled()
            raise StylodistError(
                f"the cluster gave up the job: {error} Run it again to resume."
            ) from None
        finally:
            if self.client.status == "running":
                for future in pending:
                    if future.key not in self.held:
                        future.release()  # Not cancelled: another job may want the same task.

    def apart(self, function: Callable[..., Any]) -> Callable[..., Any]:
        return function  # Its workers are processes already.

    def readable(self, texts: Sequence[Text]) -> Sequence[Text]:
        sample = [text for text in (*texts[:: 1 + len(texts) // 4], *texts[-1:]) if text.path]
        self._workers()
        if all(self._ask_workers(can_read, sample).values()):
            return texts
        return [with_bytes(text) for text in texts]

    def card_problem(self) -> str | None:
        cards = [name for name, worker in self._workers().items() if worker["resources"].get(GPU)]
        if not cards:
            return f"no worker was started with --resources {GPU}=1."
        problems = self._ask_workers(card_problem, workers=cards)
        return (
            listing(f"{name}: {problem}" for name, problem in problems.items() if problem) or None
        )

    def capacity(self) -> tuple[int, int]:
        workers = self._workers().values()
        memory = min((w["memory_limit"] or 2**62) // w["nthreads"] for w in workers)
        return sum(worker["nthreads"] for worker in workers), memory

    def _workers(self) -> dict[str, Any]:
        """The workers, once there are any."""
        if workers := self._present():
            return workers
        with self._watching():
            while not (workers := self._present()):
                self.overseer.raise_if_cancelled()
                time.sleep(ARRIVAL_SECONDS)
        return workers

    def _present(self) -> dict[str, Any]:
        with suppress(OSError):
            if self.client.status == "running":
                return self.client.scheduler_info(n_workers=-1)["workers"]
        raise StylodistError("the cluster's scheduler is gone. Run the job again to resume.")

    def _ask_workers(self, *call: Any, workers: list[str] | None = None) -> dict[str, Any]:
        """The answers to a call, by worker, without the workers that are lost meanwhile."""
        with self._watching():
            answers = self.client.run(*call, workers=workers, on_error="return")
        for answer in answers.values():
            if isinstance(answer, Exception) and not isinstance(answer, OSError):
                raise answer
        return {name: found for name, found in answers.items() if not isinstance(found, OSError)}

    @contextmanager
    def _watching(self, futures: Collection[Any] = (), needs_card: bool = False) -> Iterator[None]:
        """While the caller waits: say if no worker can go on, and wake it if it is cancelled."""
        over = Event()

        def watch() -> None:
            with StallWatch(self.overseer.stage) as stalls, suppress(StylodistError, OSError):
                try:
                    while not over.wait(WATCH_SECONDS):
                        self.overseer.raise_if_cancelled()
                        stalls.observe(self._present(), needs_card, time.monotonic())
                except CancelledError:
                    self.client.cancel(list(futures))  # For this client alone.

        watcher = Thread(target=watch, daemon=True)
        watcher.start()
        try:
            yield
        finally:
            over.set()
            watcher.join(WATCH_SECONDS)

    def _submit(self, nodes: Sequence[Node]) -> tuple[list[Any], bool]:
        """The nodes' futures, and whether any task needs a card."""
        new = list({node.key: node for node in nodes if node.key not in self.held}.values())
        tasks, on_gpu = tasks_of(new, self.held, partial(_on_worker, self.software))
        own = {key: task for key, task in tasks.items() if key not in self.held}
        keys = [node.key for node in new]
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")  # Texts, when they must be.
            made = self.client.get(layered("job", own, on_gpu), keys, sync=False) if new else []
        futures = self.held | dict(zip(keys, made, strict=True))
        return [futures[node.key] for node in nodes], bool(on_gpu)

    def _check_software(self) -> None:
        describe = describer()
        places = {"the scheduler": self.client.run_on_scheduler(describe)}
        places |= {f"worker {name}": found for name, found in self._ask_workers(describe).items()}
        check_software(self.software, places)


def _on_worker(software: Software, call: Callable[..., Any], *inputs: Any) -> Any:
    """A task's result. Each task checks its worker, so that one that joins late is checked too."""
    check_software(software, {"a worker that joined late": _own_software()})
    with one_thread():
        return call(*inputs)


@cache
def _own_software() -> Software:
    return describer()()
