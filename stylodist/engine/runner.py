"""Where graphs run: threads in this process, or a cluster."""

import sys
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from functools import partial, wraps
from typing import Any, Protocol, Self

from dask import threaded
from dask.system import CPU_COUNT
from dask.task_spec import DataNode
from threadpoolctl import threadpool_limits

from stylodist.corpus.text import Text
from stylodist.engine.graph import Node, tasks_of
from stylodist.engine.processes import close, pool_of

Receiver = Callable[[int, Any], None]


class Overseer(Protocol):
    """Whoever a runner tells that it is waiting, and asks whether to go on."""

    def stage(self, name: str, total: float) -> AbstractContextManager[Any]: ...

    def raise_if_cancelled(self) -> None: ...


class Runner(Protocol):
    """Graphs run inside `with runner:`."""

    lasting: dict[str, Any]
    """Kept results that any scheduler can use, even after the runner is left."""

    remote: bool
    """Whether tasks run on a cluster, and so may not see this computer's files."""

    def __enter__(self) -> Self: ...

    def __exit__(self, *failure: object) -> None: ...

    def keep(self, nodes: Sequence[Node]) -> None:
        """Hold results where they are made, for later graphs."""

    def release(self, nodes: Sequence[Node]) -> None:
        """Let go of kept results."""

    def each(self, nodes: Sequence[Node], receive: Receiver) -> None:
        """Hand over each task's number and result as it finishes, in any thread, and forget it."""

    def apart(self, function: Callable[..., Any]) -> Callable[..., Any]:
        """For a function that holds the GIL: one that runs it where that stops no other worker."""

    def readable(self, texts: Sequence[Text]) -> Sequence[Text]:
        """The texts, in a form that every worker can read."""

    def card_problem(self) -> str | None:
        """Why no worker can use a GPU, if none can."""

    def capacity(self) -> tuple[int, int]:
        """Threads in all, and the least memory that one has."""


class Embedded:
    """Threads, which need no set-up and open no port."""

    remote = False

    def __init__(self, workers: int | None = None) -> None:
        self.workers = workers or CPU_COUNT
        self.lasting: dict[str, Any] = {}
        self.pool: Any = None
        self.elsewhere: set[Callable[..., Any]] = set()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: object) -> None:
        if self.pool:
            close(self.pool)
            self.pool = None

    def keep(self, nodes: Sequence[Node]) -> None:
        def hold(number: int, value: Any) -> None:
            key = nodes[number].key
            self.lasting[key] = DataNode(key, value)

        self.each(nodes, hold)

    def release(self, nodes: Sequence[Node]) -> None:
        for node in nodes:
            self.lasting.pop(node.key, None)

    def each(self, nodes: Sequence[Node], receive: Receiver) -> None:
        def deliver(result: Any, number: int) -> None:
            receive(number, result)

        ends = [
            Node(f"deliver-{number}", partial(deliver, number=number), (node,), on_gpu=False)
            for number, node in enumerate(nodes)
        ]
        tasks, _ = tasks_of(ends, self.lasting)
        # Threads that only wait for processes are doubled, so that each has its next task at hand.
        waiting = all(getattr(node.call, "func", None) in self.elsewhere for node in nodes)
        with threadpool_limits(1):
            threaded.get(tasks, [end.key for end in ends], num_workers=self.workers * (1 + waiting))

    def apart(self, function: Callable[..., Any]) -> Callable[..., Any]:
        if self.workers == 1:
            return function
        pool = self.pool = self.pool or pool_of(self.workers)

        @wraps(function)
        def elsewhere(*arguments: Any, **keywords: Any) -> Any:
            return pool.submit(function, *arguments, **keywords).result()

        self.elsewhere.add(elsewhere)
        return elsewhere

    def readable(self, texts: Sequence[Text]) -> Sequence[Text]:
        return texts

    def card_problem(self) -> str | None:
        from stylodist.measures.cuda.card import card_problem

        return card_problem()

    def capacity(self) -> tuple[int, int]:
        from psutil import virtual_memory

        return self.workers, virtual_memory().total // self.workers


def choose_runner(scheduler: str | None, workers: int | None, overseer: Overseer) -> Runner:
    """The named cluster, or else the active client's, or else threads."""
    if scheduler is None and "distributed" not in sys.modules:  # Its import is slow.
        return Embedded(workers)
    from stylodist.engine.cluster import Cluster, active_client

    client = None if scheduler else active_client()
    return Cluster(scheduler, client, overseer) if scheduler or client else Embedded(workers)
