"""One BLAS thread for each of a cluster's tasks. More would slow them, and change the rounding."""

from contextlib import ExitStack
from importlib import import_module
from typing import Any

from distributed import WorkerPlugin
from threadpoolctl import threadpool_info, threadpool_limits


class OneThread(WorkerPlugin):
    def setup(self, worker: Any) -> None:
        import_module("scipy.linalg")  # It has a BLAS of its own, which must be there to be held.
        self.held = ExitStack()
        # Of workers that share a process, only the first knows what to go back to.
        if any(library["num_threads"] > 1 for library in threadpool_info()):
            self.held.enter_context(threadpool_limits(1))

    def teardown(self, worker: Any) -> None:
        self.held.close()
