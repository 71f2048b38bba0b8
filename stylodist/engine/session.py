"""The one object that every job is given: where its work runs, and who may watch or stop it."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from threading import Event, Lock
from typing import TYPE_CHECKING, Any, Self

from stylodist.corpus.text import Corpus
from stylodist.engine.graph import Node
from stylodist.engine.progress import Listener, Progress
from stylodist.engine.runner import Receiver, Runner, choose_runner
from stylodist.engine.store import Store
from stylodist.errors import CancelledError

if TYPE_CHECKING:
    from stylodist.counting.cleaning import Cleaning
    from stylodist.counting.scheme import Counting
    from stylodist.engine.preparing import Prepared

Advance = Callable[[float], None]


class Session:
    """A runner, the cache, a stream of progress events, and a way to cancel.

    Graphs run inside `with session:`, which may be nested, and entered again later.
    """

    def __init__(
        self,
        scheduler: str | None = None,
        workers: int | None = None,
        listeners: Iterable[Listener] = (),
    ) -> None:
        self.runner: Runner = choose_runner(scheduler, workers, self)
        self.listeners = list(listeners)
        self._cancelled = Event()
        self._depth = 0

    def __enter__(self) -> Self:
        if not self._depth:
            self.runner.__enter__()
        self._depth += 1
        return self

    def __exit__(self, *failure: object) -> None:
        self._depth -= 1
        if not self._depth:
            self.runner.__exit__(*failure)

    @cached_property
    def store(self) -> Store:
        """The cache of finished work."""
        return Store.default()

    @property
    def threads(self) -> int:
        """How many tasks can run at once."""
        return self.runner.capacity()[0]

    def cancel(self) -> None:
        """Make the job raise `CancelledError` when its next task ends. Any thread may call it."""
        self._cancelled.set()

    def raise_if_cancelled(self) -> None:
        if self._cancelled.is_set():
            raise CancelledError("the job was cancelled.")

    @contextmanager
    def stage(self, name: str, total: float) -> Iterator[Advance]:
        """Announce a stage. Yields the function to call with each amount of work done."""
        began = time.monotonic()
        done = 0.0
        lock = Lock()

        def announce(finished: bool) -> None:
            event = Progress(name, done, total, time.monotonic() - began, finished)
            for listener in self.listeners:
                listener(event)

        def advance(amount: float) -> None:
            nonlocal done
            with lock:
                done = min(done + amount, total)
                announce(finished=False)

        self.raise_if_cancelled()
        announce(finished=False)
        try:
            yield advance
        finally:
            with lock:
                announce(finished=True)

    def keep(self, nodes: Sequence[Node]) -> None:
        """Hold the tasks' results where they are made, for later graphs."""
        self.raise_if_cancelled()
        self.runner.keep(nodes)

    def release(self, nodes: Sequence[Node]) -> None:
        """Let go of kept results."""
        self.runner.release(nodes)

    def each(self, nodes: Sequence[Node], receive: Receiver) -> None:
        """Hand over each task's number and result as it finishes, in any thread."""

        def receive_then_check(number: int, result: Any) -> None:
            receive(number, result)
            self.raise_if_cancelled()

        self.raise_if_cancelled()
        self.runner.each(nodes, receive_then_check)

    def gather(self, *nodes: Node, stage: str | None = None) -> list[Any]:
        """The tasks' results, in order. With a `stage`, each finished task is a progress event."""
        results: list[Any] = [None] * len(nodes)
        if stage is None:
            self.each(nodes, results.__setitem__)
            return results
        with self.stage(stage, len(nodes)) as advance:

            def receive(number: int, result: Any) -> None:
                results[number] = result
                advance(1)

            self.each(nodes, receive)
        return results

    def prepare(
        self,
        corpus: Corpus,
        counting: "Counting",
        like: "Prepared | None" = None,
        cleaning: "Cleaning | None" = None,
    ) -> "Prepared":
        """The corpus, read, audited and ready to count.

        Disputed and test texts are prepared `like` the known ones: they are counted against the
        known texts' vocabulary, and change nothing about it. A saved model gives the `cleaning`
        that its own known texts had.
        """
        from stylodist.engine.preparing import prepare  # Its stages take a Session.

        return prepare(self, corpus, counting, like, cleaning)
