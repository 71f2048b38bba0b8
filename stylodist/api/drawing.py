"""Figures to files' contents. Matplotlib holds the GIL, so only other processes can help."""

import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from importlib import import_module
from typing import Any

from stylodist.engine.processes import close, pool_of
from stylodist.report.page import Report

Render = Callable[..., dict[str, bytes]]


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
