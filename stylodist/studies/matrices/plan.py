"""What a matrix will take."""

from stylodist.engine.arrays import Tiled
from stylodist.studies.plan import Plan

CSV_CELLS = 4_000_000
CSV_CELL_BYTES = 20


def plan_matrix(
    tiled: Tiled, length: int | None, width: int, pair_seconds: float, as_csv: bool, threads: int
) -> Plan:
    """`width` is the most entries that a row can have."""
    (rows, columns), number = tiled.shape, tiled.dtype.itemsize
    height, cells = len(tiled.rows[0]), len(tiled.rows[0]) * len(tiled.columns[0])
    csv = as_csv or rows * columns <= CSV_CELLS
    return Plan(
        fragments={length or 0: rows},
        tasks=len(tiled.tiles),
        task_memory=3 * cells * number + 2 * height * width * 20,
        result_memory=number * (rows * columns / 2 if csv else 2 * cells),
        disk=rows * columns * (CSV_CELL_BYTES if csv else number),
        core_seconds=len(tiled.tiles) * cells * pair_seconds,
        threads=threads,
    )
