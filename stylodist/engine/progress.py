"""Progress events, and the listener that draws them as a bar with the time left."""

import sys
from collections.abc import Callable
from typing import Any, NamedTuple

from tqdm import tqdm

SILENT_SECONDS = 0.5  # A shorter stage is over before a bar could be read.
TERMINAL_SECONDS = 0.2  # Between two drawings of a bar.
LOG_SECONDS = 5  # The same, where every drawing stays in a file.


class Progress(NamedTuple):
    """How far one stage of a job has come. `done` and `total` are in the stage's own units."""

    stage: str
    done: float
    total: float
    seconds: float  # Since the stage began.
    finished: bool  # True in a stage's last event, also if it failed.

    @property
    def seconds_left(self) -> float | None:
        """The time that the rest of the stage will take at the pace so far, if there is one."""
        if not self.done:
            return None
        return self.seconds * (self.total - self.done) / self.done


Listener = Callable[[Progress], None]


class ProgressBars:
    """A listener that draws a bar for each stage on standard error."""

    def __init__(self) -> None:
        self.bars: dict[str, Any] = {}

    def __call__(self, event: Progress) -> None:
        if event.stage not in self.bars:
            self.bars[event.stage] = tqdm(
                desc=event.stage,
                total=event.total,
                disable=not event.total,
                delay=SILENT_SECONDS,
                mininterval=TERMINAL_SECONDS if sys.stderr.isatty() else LOG_SECONDS,
                miniters=0,
                smoothing=0,
                bar_format="{desc}: {percentage:3.0f}% |{bar:30}| {elapsed} gone, {remaining} left",
            )
        bar = self.bars[event.stage]
        bar.update(min(event.done, event.total) - bar.n)
        if event.finished:
            self.bars.pop(event.stage).close()
