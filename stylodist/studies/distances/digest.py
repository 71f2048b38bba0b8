"""What is kept of a matrix as its tiles stream past: nearest rows, and a picture's worth."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np
import pandas as pd

from stylodist.engine.arrays import Sink, Tiled
from stylodist.measures.nearest import NOBODY, Nearest, tile_minima

PICTURE = 80  # Rows and columns: as many as can be labelled on a page.
NO_GROUP = -1  # Of the columns of a second input, which may be near any row.


def fill_and_digest(
    tiled: Tiled,
    labels: Sequence[pd.DataFrame],
    copied_groups: Mapping[int, Sequence[int]],
    sink: Sink,
) -> dict[str, pd.DataFrame]:
    """Stream the matrix into `sink`. Returns the tables `nearest` and `picture`.

    A column's nearest row is outside its own group, and outside its `copied_groups`.
    """
    rows = labels[0]
    columns = labels[-1]
    square = len(labels) == 1
    shown_rows = _evenly_spaced(len(rows))
    shown_columns = _evenly_spaced(len(columns))
    picture = np.zeros((len(shown_rows), len(shown_columns)))

    def watch(down: range, across: range, values: np.ndarray) -> None:
        in_rows = (shown_rows >= down.start) & (shown_rows < down.stop)
        in_columns = (shown_columns >= across.start) & (shown_columns < across.stop)
        in_tile = np.ix_(shown_rows[in_rows] - down.start, shown_columns[in_columns] - across.start)
        picture[np.ix_(in_rows, in_columns)] = values[in_tile]
        sink.write(down, across, values)

    column_groups = columns.group.to_numpy() if square else np.full(len(columns), NO_GROUP)
    minima = partial(_minima, rows.group.to_numpy(), column_groups, copied_groups)
    digests = tiled.stream(sink._replace(write=watch), minima)
    nearest = Nearest.unknown(1, len(columns))
    for (down, across), (by_row, by_column) in digests.items():
        nearest.absorb(by_column, 0, across.start)
        if square:
            nearest.absorb(by_row, 0, down.start)
    cells = pd.MultiIndex.from_product(
        [rows.label.to_numpy()[shown_rows], columns.label.to_numpy()[shown_columns]],
        names=["row", "column"],
    )
    return {
        "nearest": _nearest_table(rows, columns, nearest),
        "picture": cells.to_frame(index=False).assign(distance=picture.ravel()),
    }


def _evenly_spaced(count: int) -> np.ndarray:
    return np.unique(np.linspace(0, count - 1, PICTURE).round().astype(int))


def _nearest_table(rows: pd.DataFrame, columns: pd.DataFrame, nearest: Nearest) -> pd.DataFrame:
    has_neighbour = nearest.neighbour[0] != NOBODY
    texts = columns[has_neighbour].reset_index(drop=True)
    neighbours = rows.iloc[nearest.neighbour[0][has_neighbour]].reset_index(drop=True)
    return pd.DataFrame(
        {
            "text": texts.label,
            "author": texts.author,
            "nearest": neighbours.label,
            "nearest_author": neighbours.author,
            "distance": nearest.distance[0][has_neighbour],
        }
    )


def _minima(
    row_groups: np.ndarray,
    column_groups: np.ndarray,
    copied_groups: Mapping[int, Sequence[int]],
    values: np.ndarray,
    down: range,
    across: range,
) -> list[Nearest]:
    """Within a tile, each row's nearest column and each column's nearest row."""
    row_groups = row_groups[down.start : down.stop]
    if copies := [column for column in copied_groups if column in across]:
        values = values.copy()
        for column in copies:
            values[np.isin(row_groups, copied_groups[column]), column - across.start] = np.inf
    sides = tile_minima(values, row_groups, column_groups[across.start : across.stop])
    for side, start in zip(sides, (across.start, down.start), strict=True):
        side.neighbour[side.neighbour != NOBODY] += start
    return list(sides)
