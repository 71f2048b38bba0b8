"""What a sweep will take."""

from collections.abc import Sequence

from stylodist.counting.fragments import fragments_per_text
from stylodist.engine.neighbours import Search
from stylodist.measures.declaration import Pass
from stylodist.studies.layout import Layout
from stylodist.studies.plan import Plan


def neighbour_bytes(
    layout: Layout, lengths: Sequence[int], overlap: float, works: Sequence[Pass]
) -> int:
    """A distance and a neighbour for each fragment and setting. Parquet takes about as much."""
    fragments = sum(int(fragments_per_text(layout.sizes, n, overlap).sum()) for n in lengths)
    return 12 * fragments * sum(len(work.grid_of(m)) for work in works for m in work.measures)


def plan_search(search: Search, results: int, threads: int) -> Plan:
    strips = [strip for fragments in search.cuts for _, strip in search.strips(fragments)]
    return Plan(
        fragments={fragments.length: len(fragments.texts) for fragments in search.cuts},
        tasks=len(strips),
        task_memory=max(strip.memory for strip in strips),
        result_memory=results,
        disk=results + 2e6,
        core_seconds=sum(strip.seconds for strip in strips),
        threads=threads,
    )
