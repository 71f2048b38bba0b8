"""What is kept of a matrix as its tiles stream past: nearest rows, and a picture's worth."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd

from stylodist.engine.arrays import Sink, Tiled
from stylodist.measures.nearest import NOBODY, Nearest, tile_minima

PICTURE = 80  # Rows and columns.


def fill_and_digest(
    tiled: Tiled, labels: Sequence[pd.DataFrame], sink: Sink
) -> dict[str, pd.DataFrame]:
    """`nearest` has each column's nearest row: in a square matrix, outside its own group."""
    rows, columns, square = labels[0], labels[-1], len(labels) == 1
    groups = (
        rows.group.to_numpy(),
        columns.group.to_numpy() if square else np.full(len(columns), -1),
    )
    shown = [
        np.unique(np.linspace(0, len(side) - 1, PICTURE).round().astype(int))
        for side in (rows, columns)
    ]
    picture = np.zeros(tuple(map(len, shown)))

    def watch(down: range, across: range, values: np.ndarray) -> None:
        spans = down, across
        inside = [(s >= span.start) & (s < span.stop) for s, span in zip(shown, spans, strict=True)]
        local = [s[i] - span.start for s, i, span in zip(shown, inside, spans, strict=True)]
        picture[np.ix_(*inside)] = values[np.ix_(*local)]
        sink.write(down, across, values)

    nearest = Nearest.unknown(1, len(columns))
    for (down, across), (by_row, by_column) in tiled.stream(
        sink._replace(write=watch), partial(_minima, groups)
    ).items():
        nearest.absorb(by_column, 0, across.start)
        if square:
            nearest.absorb(by_row, 0, down.start)
    found = nearest.neighbour[0] != NOBODY
    own, theirs = (
        columns[found],
        rows.iloc[nearest.neighbour[0][found]].set_axis(columns.index[found]),
    )
    names = [
        side.label.to_numpy()[places] for side, places in zip((rows, columns), shown, strict=True)
    ]
    cells = pd.MultiIndex.from_product(names, names=["row", "column"]).to_frame(index=False)
    return {
        "nearest": pd.DataFrame({"text": own.label, "author": own.author, "nearest": theirs.label})
        .assign(nearest_author=theirs.author, distance=nearest.distance[0][found])
        .reset_index(drop=True),
        "picture": cells.assign(distance=picture.ravel()),
    }


def _minima(
    groups: tuple[np.ndarray, np.ndarray], values: np.ndarray, down: range, across: range
) -> list[Nearest]:
    sides = tile_minima(
        values, groups[0][down.start : down.stop], groups[1][across.start : across.stop]
    )
    for side, start in zip(sides, (across.start, down.start), strict=True):
        side.neighbour[side.neighbour != NOBODY] += start
    return list(sides)
