"""What a job will take, worked out before its heavy part starts."""

import shutil
from dataclasses import dataclass
from pathlib import Path

import psutil

from stylodist.engine.session import Session
from stylodist.errors import StylodistError
from stylodist.locations import is_url

SMALLER = "Use longer fragments, less overlap, or fewer measures or MFW values."


@dataclass(frozen=True, repr=False)
class Plan:
    """Sizes are in bytes, and all but the first two fields are estimates."""

    fragments: dict[int, int]  # By length, which is 0 for whole texts.
    tasks: int
    task_memory: float
    result_memory: float  # On the computer that started the job.
    disk: float
    core_seconds: float
    threads: int

    @property
    def seconds(self) -> float:
        return self.core_seconds / max(1, min(self.threads, self.tasks))

    def check(self, session: Session, out: Path | None) -> None:
        if self.task_memory > (memory := session.runner.capacity()[1]):
            raise StylodistError(
                f"a task needs {size(self.task_memory)}, and a worker has {size(memory)} for each"
                f" thread. Give the workers more memory or fewer threads. {SMALLER}"
            )
        if out and not is_url(out):
            free = shutil.disk_usage(next(p for p in (out, *out.parents) if p.exists())).free
            if self.disk > free:
                raise StylodistError(
                    f"the results need {size(self.disk)} of disk, and {out} has {size(free)} free."
                )

    def __repr__(self) -> str:
        rows = (
            f"{n:,} of {length:,} words" if length else f"{n:,} whole texts"
            for length, n in self.fragments.items()
        )
        lines = {
            "Fragments": "; ".join(rows),
            "Tasks": f"{self.tasks:,}",
            "Memory per task": f"about {size(self.task_memory)}",
            "Memory for results": f"about {size(self.result_memory)}",
            "Disk": f"about {size(self.disk)}",
            "Time": f"roughly {duration(self.seconds)} on {self.threads:,} CPU threads",
        }
        return "\n".join(f"{name + ':':20}{value}" for name, value in lines.items())


def check_results_fit(needed: float) -> None:
    if needed > 0.8 * (memory := psutil.virtual_memory().total):
        raise StylodistError(
            f"the results need {size(needed)}, and this computer has {size(memory)}. {SMALLER}"
        )


def size(count: float) -> str:
    return f"{count / 1e9:,.1f} GB" if count >= 1e9 else f"{max(count / 1e6, 0.1):.3g} MB"


def duration(seconds: float) -> str:
    for unit, length in (("days", 86_400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * length:
            return f"{seconds / length:,.0f} {unit}"
    return f"{max(seconds, 2):.0f} seconds"
