"""A progress bar with the time left."""

import sys
from collections.abc import Sequence
from typing import Any

from tqdm import tqdm

from stylodist.engine.graph import Node
from stylodist.engine.runner import Runner


def progress_bar(label: str, total: float, quiet: bool) -> Any:
    """Silent for short steps, and sparing when it writes to a log."""
    return tqdm(
        desc=label,
        total=total,
        disable=quiet or not total,
        delay=0.5,
        mininterval=0.2 if sys.stderr.isatty() else 5,
        miniters=0,
        smoothing=0,
        bar_format="{desc}: {percentage:3.0f}% |{bar:30}| {elapsed} gone, {remaining} left",
    )


def gather_showing(runner: Runner, nodes: Sequence[Node], label: str, quiet: bool) -> list[Any]:
    results: list[Any] = [None] * len(nodes)
    with progress_bar(label, len(nodes), quiet) as bar:

        def receive(number: int, result: Any) -> None:
            results[number] = result
            bar.update()

        runner.each(nodes, receive)
    return results
