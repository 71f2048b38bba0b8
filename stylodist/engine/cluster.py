"""Graphs on a Dask cluster, which is checked before any work goes to it."""

import asyncio
import warnings
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from importlib.metadata import version
from typing import Any, Self
from uuid import uuid4

from distributed import Client, KilledWorker, Security, as_completed, default_client
from distributed.client import FutureCancelledError
from distributed.comm import connect
from distributed.versions import VersionMismatchWarning

from stylodist.corpus.text import Text, can_read, with_bytes
from stylodist.engine.blas import OneThread
from stylodist.engine.graph import GPU, Node, layered, tasks_of
from stylodist.engine.runner import Receiver
from stylodist.errors import StylodistError, listing
from stylodist.measures.cuda.card import card_problem


def active_client() -> Client | None:
    try:
        return default_client()
    except ValueError:
        return None


class Cluster:
    """Given an address, it is connected only inside `with`. A user's own client stays open."""

    remote = True

    def __init__(self, address: str | None, client: Any) -> None:
        self.address, self.client = address, client
        self.lasting: dict[str, Any] = {}
        self.held: dict[str, Any] = {}
        self.plugin: str | None = None

    def __enter__(self) -> Self:
        if self.address:
            self.client = _connect(self.address)
        try:
            self._check()
            self.client.register_plugin(OneThread(), name := f"stylodist-{uuid4().hex}")
            self.plugin = name
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *failure: object) -> None:
        self.held.clear()
        plugin, self.plugin = self.plugin, None
        if plugin and self.client.status == "running":
            with suppress(OSError):  # The scheduler may be what was lost.
                self.client.unregister_worker_plugin(plugin)
        if self.address:
            self.client.close()

    def keep(self, nodes: Sequence[Node]) -> None:
        """These are computed, not scattered, so the scheduler can make them again if lost."""
        self.held |= {future.key: future for future in self._submit(nodes)}

    def release(self, nodes: Sequence[Node]) -> None:
        for node in nodes:
            self.held.pop(node.key, None)

    def each(self, nodes: Sequence[Node], receive: Receiver) -> None:
        pending: dict[Any, list[int]] = {}  # Equal tasks have one future.
        for number, future in enumerate(self._submit(nodes)):
            pending.setdefault(future, []).append(number)
        try:
            for future in as_completed(list(pending), loop=self.client.loop):
                result = future.result()
                for number in pending[future]:
                    receive(number, result)
                del pending[future]
        except KilledWorker as error:
            raise StylodistError(
                f"a task ended every worker that tried it, most likely for want of memory: {error}"
            ) from None
        except FutureCancelledError as error:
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
        sample = [text for text in (*texts[:: 1 + len(texts) // 4], texts[-1]) if text.path]
        if all(self.client.run(can_read, sample).values()):
            return texts
        return [with_bytes(text) for text in texts]

    def card_problem(self) -> str | None:
        cards = [name for name, worker in self._workers().items() if worker["resources"].get(GPU)]
        if not cards:
            return f"no worker was started with --resources {GPU}=1."
        problems = self.client.run(card_problem, workers=cards)
        return (
            listing(f"{name}: {problem}" for name, problem in problems.items() if problem) or None
        )

    def capacity(self) -> tuple[int, int]:
        workers = self._workers().values()
        memory = min((w["memory_limit"] or 2**62) // w["nthreads"] for w in workers)
        return sum(worker["nthreads"] for worker in workers), memory

    def _workers(self) -> dict[str, Any]:
        return self.client.scheduler_info(n_workers=-1)["workers"]

    def _submit(self, nodes: Sequence[Node]) -> list[Any]:
        new = list({node.key: node for node in nodes if node.key not in self.held}.values())
        tasks, on_gpu = tasks_of(new, self.held)
        own = {key: task for key, task in tasks.items() if key not in self.held}
        keys = [node.key for node in new]
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")  # Texts, when they must be.
            made = self.client.get(layered("job", own, on_gpu), keys, sync=False) if new else []
        futures = self.held | dict(zip(keys, made, strict=True))
        return [futures[node.key] for node in nodes]

    def _check(self) -> None:
        """Dask only warns of other versions, and knows nothing of stylodist's or Numba's."""
        if not self._workers():
            warnings.warn("the cluster has no workers yet. Waiting for one.", stacklevel=1)
            self.client.wait_for_workers(1)

        def describe() -> dict[str, str]:  # Defined here, so that it travels without stylodist.
            import platform
            from importlib.metadata import PackageNotFoundError

            try:
                names = ("stylodist", "distributed", "numpy", "scipy", "numba", "pyarrow")
                found = {name: ".".join(version(name).split(".")[:2]) for name in names}
            except PackageNotFoundError as absent:
                return {absent.name: "missing"}
            from stylodist.source import fingerprint

            python = ".".join(platform.python_version_tuple()[:2])
            return found | {"Python": python, "stylodist's code": fingerprint("")[:8]}

        own = describe()
        places = {"the scheduler": self.client.run_on_scheduler(describe)}
        places |= {f"worker {name}": found for name, found in self.client.run(describe).items()}
        differences = [
            f"{place} has {name} {theirs}, not {own[name]}"
            for place, found in places.items()
            for name, theirs in found.items()
            if theirs != own[name]
        ]
        if differences:
            raise StylodistError(
                f"the cluster must run the same software as this computer: {listing(differences)}."
            )


def _connect(address: str) -> Client:
    try:
        # Tried without a client first, since one that fails to start spoils the next one.
        with ThreadPoolExecutor(1) as pool:  # A notebook's own thread already has an event loop.
            pool.submit(asyncio.run, _knock(address)).result()
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", VersionMismatchWarning)
            return Client(address, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise StylodistError(f"--scheduler: cannot connect to {address}: {error}") from None


async def _knock(address: str) -> None:
    security = Security().get_connection_args("client")
    if address.startswith("tls://") and not security["ssl_context"]:
        raise ValueError("Dask's configuration names no certificate. See deploy/tls.yaml.")
    await (await connect(address, **security)).close()
