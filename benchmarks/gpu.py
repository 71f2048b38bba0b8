"""The GPU on a real corpus: Manhattan's rate beside `torch.cdist`, and the sweep beside the CPU."""

import numpy as np

from benchmarks.inputs import count
from stylodist.counting.notation import Family
from stylodist.measures.cuda.checkup import FULL_GRID, full_size
from stylodist.measures.cuda.proof import Sample


def main(corpus):
    block, vocabulary, find_groups = count(corpus, Family(), 2500)
    for line in full_size(Sample(block, find_groups().astype(np.int32), vocabulary), FULL_GRID):
        print(line, flush=True)
