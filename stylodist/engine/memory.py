"""How much memory a job may take, and its refusal when it needs more."""

import sys
from contextlib import suppress
from pathlib import Path

import psutil

from stylodist.errors import StylodistError

USABLE_SHARE = 0.8  # The rest is left to the system and to other programs.
# Where Linux states the limit of a container, in versions 2 and 1 of its control groups.
CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def computer_memory() -> int:
    """The bytes that this process can have: the least of the computer's and of any set limit."""
    limits = [psutil.virtual_memory().total]
    if sys.platform == "linux":
        import resource

        limits += [
            resource.getrlimit(kind)[0] for kind in (resource.RLIMIT_AS, resource.RLIMIT_DATA)
        ]
        for name in CONTAINER_LIMITS:
            with suppress(OSError, ValueError):  # No limit is written as "max".
                limits.append(int(Path(name).read_text(encoding="ascii")))
    return min(limit for limit in limits if limit > 0)


def check_memory(needed: float, what: str, remedy: str) -> None:
    """Refuse, with both numbers, what would not fit in this computer."""
    memory = computer_memory()
    if needed > USABLE_SHARE * memory:
        raise StylodistError(
            f"{what} would need {size(needed)}, and this computer has {size(memory)}. {remedy}"
        )


def size(count: float) -> str:
    """A number of bytes, for a message."""
    return f"{count / 1e9:,.1f} GB" if count >= 0.9995e9 else f"{max(count / 1e6, 0.1):.3g} MB"
