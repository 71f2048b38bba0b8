"""The whole `stylodist distances` command on a matrix that is larger than its memory."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import zarr

from benchmarks.timing import command, header, row


def main(corpus, rows):
    """Fragments overlap as much as it takes for a corpus of novels to give about `rows`."""
    words = sum(len(path.read_bytes().split()) for path in corpus.rglob("*.txt"))
    overlap = round(max(0, 1 - 0.96 * words / rows / 2500), 3)
    with TemporaryDirectory() as scratch:
        job = "--length", 2500, "--overlap", overlap, "--measure", "burrows", "--out", scratch
        seconds, memory = command("distances", corpus, *job)
        matrix = zarr.open_array(Path(scratch, "distances.zarr"))
        np.testing.assert_array_equal(matrix[:50, -50:], matrix[-50:, :50].T)
        header("Matrix", "On disk (GB)", "Seconds", "Peak GB")
        size = " × ".join(f"{n:,}" for n in matrix.shape)
        row(
            f"{size}, {matrix.dtype}",
            f"{matrix.nbytes / 1e9:.1f}",
            f"{seconds:.0f}",
            f"{memory:.2f}",
        )
