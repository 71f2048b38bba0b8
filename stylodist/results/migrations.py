"""Everything that turns what an earlier release stored into what this one reads.

Each function takes the contents of a job file one format further. To change what is stored, raise
`FORMAT`, add a function to `_STEPS`, and add a folder of the earlier format to the tests.
"""

from collections.abc import Callable
from typing import Any

FORMAT = 2  # Of job files and of result folders. Releases 0.1.0 and 0.2.0 wrote format 1.

Values = dict[str, Any]


def migrate(kind: str, settings: Values, record: Values, version: int) -> None:
    """Bring a job file's settings, and the record of its run if it has one, up to `FORMAT`."""
    for step in _STEPS[version - 1 :]:
        step(kind, settings, record)


def _from_format_1(kind: str, settings: Values, record: Values) -> None:
    if record:
        # 0.1.0 had no such setting, and counted every text as it was printed.
        settings.setdefault("typography", "printed")
        # Today's reports need today's tables, so the folder keeps the report that it has.
        record["stored_report"] = True


_STEPS: list[Callable[[str, Values, Values], None]] = [_from_format_1]
