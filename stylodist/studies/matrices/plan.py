"""What a matrix will take."""

from stylodist.engine.arrays import Tiled
from stylodist.studies.plan import Plan

CSV_CELLS = 4_000_000  # 80 MB of text, which a spreadsheet can still open.
CSV_CELL_BYTES = 20  # Seventeen digits, "0." and a comma.
TILE_COPIES = 3  # A tile, its mirror image, and what is being written.
ENTRY_BYTES = 20  # Of a row: its count, its column and its prepared value.
COLUMN_BYTES = 2000  # Arrow's and pandas's objects for each column that is written.
SMALLER = "Use longer fragments, less overlap, or a smaller MFW."


def plan_matrix(
    tiled: Tiled,
    *,
    length: int | None,
    row_entries: int,
    cell_seconds: float,
    as_csv: bool,
    threads: int,
) -> Plan:
    """The plan of a matrix whose tiles are made from rows of at most `row_entries` values."""
    rows, columns = tiled.shape
    value_bytes = tiled.dtype.itemsize
    tile_rows = len(tiled.rows[0])
    tile_cells = tile_rows * len(tiled.columns[0])
    operand_bytes = tile_rows * row_entries * ENTRY_BYTES
    is_csv = as_csv or rows * columns <= CSV_CELLS
    # CSV is written by rows, so the mirror images of tiles wait for their turn.
    waiting_cells = rows * columns / 2 if is_csv else 2 * tile_cells
    return Plan(
        fragments={length or 0: rows},
        tasks=len(tiled.tiles),
        task_memory=TILE_COPIES * tile_cells * value_bytes + 2 * operand_bytes,
        result_memory=waiting_cells * value_bytes + columns * COLUMN_BYTES,
        disk=rows * columns * (CSV_CELL_BYTES if is_csv else value_bytes),
        core_seconds=len(tiled.tiles) * tile_cells * cell_seconds,
        threads=threads,
        remedy=SMALLER,
    )
