"""Reaching a Dask scheduler, and making sure that its cluster runs this computer's software."""

import asyncio
import warnings
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import version
from typing import Any

from distributed import Client, Security
from distributed.comm import connect as open_connection
from distributed.versions import VersionMismatchWarning

from stylodist.errors import StylodistError, UnreachableError, listing

QUESTION_SECONDS = 5  # Someone is waiting for the answer. A job waits as long as Dask is set to.

Software = dict[str, str]


def connect(address: str, seconds: float | None = None) -> Client:
    try:
        # Tried without a client first, since one that fails to start spoils the next one.
        with ThreadPoolExecutor(1) as pool:  # A notebook's own thread already has an event loop.
            pool.submit(asyncio.run, _knock(address, seconds)).result()
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", VersionMismatchWarning)
            return Client(address, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise UnreachableError(f"--scheduler: cannot connect to {address}: {error}") from None


def call_on_scheduler(
    address: str, function: Callable[..., Any], *arguments: Any, with_contact: bool = False
) -> Any:
    """The function's result on the scheduler's computer, whose own work goes on meanwhile.

    `with_contact` is for a function that starts a job there. The scheduler's software is checked,
    and two arguments are added: its address, and the environment that lets a process connect.
    """
    with connect(address, None if with_contact else QUESTION_SECONDS) as client:
        if with_contact:
            describe = describer()
            check_software(describe(), {"the scheduler": client.run_on_scheduler(describe)})
        try:
            answer = client.run_on_scheduler(_call, function, arguments, with_contact)
        except OSError as error:
            raise UnreachableError(f"--scheduler: {address} did not answer: {error}") from None
    if isinstance(answer, StylodistError):
        raise answer
    return answer


def describer() -> Callable[[], Software]:
    """A function that gives the versions where it runs. It travels without stylodist.

    Dask only warns of other versions, and knows nothing of stylodist's or Numba's.
    """

    def describe() -> Software:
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

    return describe


def check_software(own: Software, places: Mapping[str, Software]) -> None:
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


async def _call(
    function: Callable[..., Any],
    arguments: tuple[Any, ...],
    with_contact: bool,
    dask_scheduler: Any,
) -> Any:
    if with_contact:
        arguments += (dask_scheduler.address, _credentials(dask_scheduler.security))
    try:
        return await asyncio.to_thread(function, *arguments)
    except StylodistError as error:  # If it were raised, the scheduler would log it as its own.
        return error


def _credentials(security: Security) -> dict[str, str]:
    """The scheduler's certificates as a client's settings. It may have had them as options."""
    given = security.get_tls_config_for_role("client")
    if not given["cert"]:
        given = security.get_tls_config_for_role("scheduler")
    settings = {
        "CA_FILE": given["ca_file"],
        "CLIENT__CERT": given["cert"],
        "CLIENT__KEY": given["key"],
    }
    return {f"DASK_DISTRIBUTED__COMM__TLS__{k}": str(v) for k, v in settings.items() if v}


async def _knock(address: str, seconds: float | None) -> None:
    security = Security().get_connection_args("client")
    if address.startswith("tls://") and not security["ssl_context"]:
        raise ValueError("Dask's configuration names no certificate. See deploy/tls.yaml.")
    connection = await open_connection(address, timeout=seconds, **security)
    await connection.close()
