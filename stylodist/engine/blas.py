"""One BLAS thread for each of a cluster's tasks. More would slow them, and change the rounding."""

import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import lru_cache
from importlib import import_module
from threading import Lock

from threadpoolctl import ThreadpoolController


class _OneThread:
    """BLAS's limit is the whole process's, so the first task sets it and the last one lifts it.

    OpenMP's is each thread's own.
    """

    def __init__(self) -> None:
        self._lock = Lock()
        self._tasks = 0
        self._limit = ExitStack()
        # threadpoolctl lets only the thread that has set OpenBLAS's limit lift it.
        self._keeper = ThreadPoolExecutor(1)

    @contextmanager
    def __call__(self) -> Iterator[None]:
        import_module("scipy.linalg")  # It has a BLAS of its own, which must be there to be held.
        with self._lock:
            libraries = _libraries(len(sys.modules))
            if not self._tasks:
                self._keeper.submit(self._hold, libraries).result()
            self._tasks += 1
        try:
            with libraries.select(user_api="openmp").limit(limits=1):
                yield
        finally:
            with self._lock:
                self._tasks -= 1
                if not self._tasks:
                    self._keeper.submit(self._limit.close).result()

    def _hold(self, libraries: ThreadpoolController) -> None:
        self._limit.enter_context(libraries.select(user_api="blas").limit(limits=1))


@lru_cache(1)
def _libraries(module_count: int) -> ThreadpoolController:
    """The loaded libraries. Finding them is slow, so it is repeated only after an import."""
    return ThreadpoolController()


one_thread = _OneThread()
