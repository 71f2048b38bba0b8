import numpy as np
import pytest

from stylodist.studies.grids import format_grid, parse_grid


@pytest.mark.parametrize(
    ("grid", "values"),
    [
        ("5000, 2500,2500", (2500, 5000)),
        ("100:300:50", (100, 150, 200, 250, 300)),
        ("625:7071:sqrt2", (625, 884, 1250, 1768, 2500, 3536, 5000, 7071)),
        ("10,100:200:100", (10, 100, 200)),
        (7, (7,)),
        (range(1, 4), (1, 2, 3)),
        (np.array([2, 1]), (1, 2)),
    ],
)
def test_grids(grid, values):
    assert parse_grid(grid) == values
    assert parse_grid(format_grid(values)) == values


@pytest.mark.parametrize(
    "grid",
    [
        "",
        "a",
        "0",
        "5:1:1",
        "1:5:0",
        "1:5",
        "0:9:sqrt2",
        "2,500.5",
        "1:999999999999:1",
        [],
        1.5,
        True,
        -1,
        "10,000",
    ],
)
def test_bad_grids(grid):
    with pytest.raises(ValueError, match=r"cannot read|must|holds"):
        parse_grid(grid)
