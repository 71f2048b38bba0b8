import numpy as np
import pytest

from stylodist.counting.fragments import cut


@pytest.mark.parametrize(
    ("length", "overlap", "step"), [(625, 0.5, 312), (1000, 0.9, 100), (700, 0, 700), (1, 0.5, 1)]
)
def test_fragments_start_every_step_and_drop_the_tail(length, overlap, step):
    sizes = [2000, 0, length - 1, length]
    expected = [(t, s) for t, n in enumerate(sizes) for s in range(0, n - length + 1, step)]
    texts, starts, *_ = cut(np.array(sizes), length, overlap)
    assert list(zip(texts, starts, strict=True)) == expected
