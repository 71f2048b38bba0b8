"""What a sweep will take."""

from collections.abc import Sequence

from stylodist.engine.neighbours import Search
from stylodist.measures.declaration import Pass
from stylodist.studies.plan import Plan

NEIGHBOUR_BYTES = 12  # A float64 distance and an int32 neighbour. Parquet takes about as much.
REPORT_BYTES = 2e6  # The other tables, the figures and the page.
REMEDY = "Use --queries, longer fragments, less overlap, or fewer measures or MFW values."


def neighbour_bytes(queries: int, passes: Sequence[Pass]) -> int:
    """The size of the neighbours of so many fragments, at every setting."""
    settings = sum(len(work.grid_of(measure)) for work in passes for measure in work.measures)
    return NEIGHBOUR_BYTES * queries * settings


def plan_search(search: Search, result_bytes: int, threads: int) -> Plan:
    strips = [
        strip
        for fragments in search.cuts
        for work in search.passes
        for strip in search.strips(fragments, work)
    ]
    return Plan(
        fragments={fragments.length: len(fragments.texts) for fragments in search.cuts},
        tasks=len(strips),
        task_memory=max(strip.memory for strip in strips),
        result_memory=result_bytes,
        disk=result_bytes + REPORT_BYTES,
        core_seconds=sum(strip.seconds for strip in strips),
        threads=threads,
        remedy=REMEDY,
    )
