"""What a job will take, worked out and approved before its heavy part starts."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path

from stylodist.engine.memory import check_memory, size
from stylodist.engine.runner import Embedded
from stylodist.engine.session import Session
from stylodist.errors import StylodistError, duration

SMALLER = "Use longer fragments, less overlap, or fewer measures or MFW values."


@dataclass
class Approval:
    """What the plan of a running job is held against, and whether it has been."""

    dry_run: bool = False
    folder: Path | None = None  # On the disk where the results will be written.
    reusable_bytes: int = 0  # Held there by an interrupted run, whose place this one takes.
    given: bool = False


class DryRunEnded(Exception):
    """Stops a dry run at its plan."""

    def __init__(self, plan: "Plan") -> None:
        self.plan = plan


_APPROVAL: ContextVar[Approval] = ContextVar("approval")


@contextmanager
def awaiting(approval: Approval) -> Iterator[None]:
    """Run a job, whose call of `Plan.approve` is noted in `approval`."""
    token = _APPROVAL.set(approval)
    try:
        yield
    finally:
        _APPROVAL.reset(token)


@dataclass(frozen=True, repr=False, kw_only=True)
class Plan:
    """A job's size. Memory and disk are in bytes, and they and the time are estimates."""

    fragments: dict[int, int]  # By length, which is 0 for whole texts.
    tasks: int
    task_memory: float  # The peak of the largest task.
    result_memory: float  # On the computer that started the job.
    disk: float
    core_seconds: float
    threads: int
    remedy: str = SMALLER  # What the user can do about a job that is too large.

    @property
    def tasks_at_once(self) -> int:
        return max(1, min(self.threads, self.tasks))

    @property
    def seconds(self) -> float:
        return self.core_seconds / self.tasks_at_once

    def approve(self, session: Session) -> None:
        """Refuse a job that would not fit, and end a dry run. Every job calls this once."""
        approval = _APPROVAL.get(Approval())
        self._check_memory(session)
        if approval.folder:
            self._check_disk(approval.folder, approval.reusable_bytes)
        approval.given = True
        if approval.dry_run:
            raise DryRunEnded(self)

    def _check_memory(self, session: Session) -> None:
        check_memory(self.result_memory, "the results", self.remedy)
        if isinstance(session.runner, Embedded):
            check_memory(self.task_memory, "a task", self.remedy)
            check_memory(
                self.tasks_at_once * self.task_memory,
                f"{self.tasks_at_once:,} tasks at once",
                f"Give fewer --workers. {self.remedy}",
            )
        elif self.task_memory > (memory := session.runner.capacity()[1]):
            raise StylodistError(
                f"a task needs {size(self.task_memory)}, and a worker has {size(memory)} for each"
                f" thread. Give the workers more memory or fewer threads. {self.remedy}"
            )

    def _check_disk(self, folder: Path, reusable_bytes: int) -> None:
        nearest = next(path for path in (folder, *folder.parents) if path.exists())
        free = shutil.disk_usage(nearest).free + reusable_bytes
        if self.disk > free:
            raise StylodistError(
                f"the results need {size(self.disk)} of disk, and {folder} has {size(free)} free."
            )

    def __repr__(self) -> str:
        fragments = (
            f"{count:,} of {length:,} words" if length else f"{count:,} whole texts"
            for length, count in self.fragments.items()
        )
        lines = {
            "Fragments": "; ".join(fragments),
            "Tasks": f"{self.tasks:,}",
            "Memory per task": f"about {size(self.task_memory)}",
            "Memory for results": f"about {size(self.result_memory)}",
            "Disk": f"about {size(self.disk)}",
            "Time": f"roughly {duration(self.seconds)} on {self.threads:,} CPU threads",
        }
        return "\n".join(f"{name + ':':20}{value}" for name, value in lines.items())
