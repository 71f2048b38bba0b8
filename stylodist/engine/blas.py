"""One BLAS thread for each of a cluster's tasks. More would slow them, and change the rounding."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from importlib import import_module
from threading import Lock

from threadpoolctl import ThreadpoolController


class _OneThread:
    """The limit is the whole process's, so the first task sets it and the last one lifts it."""

    def __init__(self) -> None:
        self._lock = Lock()
        self._tasks = 0
        self._limit = ExitStack()

    @contextmanager
    def __call__(self) -> Iterator[None]:
        with self._lock:
            if not self._tasks:
                self._limit.enter_context(_libraries().limit(limits=1, user_api="blas"))
            self._tasks += 1
        try:
            yield
        finally:
            with self._lock:
                self._tasks -= 1
                if not self._tasks:
                    self._limit.close()


@cache
def _libraries() -> ThreadpoolController:
    import_module("scipy.linalg")  # It has a BLAS of its own, which must be there to be held.
    return ThreadpoolController()


one_thread = _OneThread()
