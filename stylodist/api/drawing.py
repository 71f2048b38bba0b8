"""Figures to files' contents. Matplotlib holds the GIL, so only other processes can help."""

import signal
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from importlib import import_module
from typing import Any

from stylodist.api.kinds import Kind
from stylodist.engine.processes import close, pool_of
from stylodist.report.page import Report

MOST_DRAWERS = 4  # Processes, the job's included. No report has figures enough for more.

Render = Callable[..., dict[str, bytes]]


def helping_with(
    kind: Kind, values: Mapping[str, Any], cores: int
) -> AbstractContextManager[list[Render]]:
    """As many helpers as a job of these settings repays."""
    draws_much = kind.many_figures and not values.get("dry_run")
    may_share = str(values.get("workers")) != "1"
    count = min(cores, MOST_DRAWERS) - 1 if draws_much and may_share else 0
    return helping(kind.module_name("report"), count)


@contextmanager
def helping(module: str, count: int) -> Iterator[list[Render]]:
    """Processes that load a report's libraries while the job runs, and can then draw for it."""
    if count < 1:
        yield []
        return
    pool = pool_of(count)
    try:
        with _interrupts_held_back():
            for _ in range(count):
                pool.submit(_load, module)
        yield [lambda *figure: pool.submit(_render, *figure).result()] * count
    finally:
        close(pool)


def images_of(
    report: Report, formats: Sequence[str], helpers: Sequence[Render] = ()
) -> dict[str, bytes]:
    """The contents of the figures' files, by name."""
    todo = iter(list(report.drawings().items()))  # Each worker takes the next.
    images: dict[str, bytes] = {}

    def work(render: Render) -> None:
        for name, draw in todo:
            images.update({f"{name}.{kind}": data for kind, data in render(draw, formats).items()})

    with ThreadPoolExecutor(len(helpers) + 1) as threads:
        helped = [threads.submit(work, helper) for helper in helpers]
        work(_render)
        for each in helped:
            each.result()
    return images


@contextmanager
def _interrupts_held_back() -> Iterator[None]:
    """Processes that start now inherit this, so Ctrl-C cannot break into their first imports."""
    if sys.platform == "win32":
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _load(module: str) -> None:
    import_module(module)


def _render(draw: Any, formats: Sequence[str]) -> dict[str, bytes]:
    from stylodist.report.style import as_images

    return as_images(draw, formats)
