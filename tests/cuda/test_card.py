"""Each test runs on the stand-in and, marked `gpu`, on a real card if there is one."""

import math
import subprocess
import sys
from importlib.util import find_spec

import numpy as np
import pandas as pd
import pytest

import stylodist
from stylodist.measures.catalogue import as_in_stylo, measure_named
from stylodist.measures.cuda import device
from stylodist.measures.cuda.card import OPTIONS, card_problem, source_of
from stylodist.measures.cuda.translate import translate
from stylodist.measures.matrix import without_screen
from tests import reference
from tests.conftest import missing
from tests.corpora import SMALL
from tests.measures.test_search import check, zipf

NAMES = [*reference.ALL, "rank-turbulence:1/3", "rank-turbulence:1/2"]


def lorentzian(x, y):
    gap = abs(x - y)
    if 1 < gap <= 2 or not gap < 3:
        gap += 1
    return math.log1p(gap**2) / 2


@pytest.mark.parametrize("name", NAMES)
def test_neighbours_equal_scipys(card, name):
    random = np.random.default_rng(1)
    counts, groups = zipf(random, 141, 75, 90), random.integers(0, 9, 141)
    counts[100], counts[7] = counts[3], np.eye(75, dtype=int)[-1] * 90
    for card.memory, block_rows in ((2**30, 141), (600_000, 60)):
        scan = device.Gpu.of([measure_named(name)]).scan
        check(counts, groups, [3, 37, 70], block_rows, [name], scan)


@pytest.mark.parametrize("name", NAMES)
def test_matrices_equal_scipys(card, name):
    counts = zipf(np.random.default_rng(2), 150, 41, 300)
    table, expected = (
        pd.DataFrame(counts / 300),
        reference.distances(name, counts, 300, 41, table=True),
    )
    for dtype, card.memory, error in (("float64", 900_000, 1e-9), ("float32", 2**30, 1e-4)):
        found = stylodist.distances(table, measure=name, device="gpu", dtype=dtype).compute()
        np.testing.assert_allclose(found, expected, error, error / 10)


def test_the_whole_sweep_equals_the_cpus(card, corpus):
    own = [
        stylodist.define_measure("lorentzian", lorentzian, on="z-scores"),
        stylodist.define_measure("cubic", lambda x, y: abs(x - y) ** 3, lambda s, m: s ** (1 / 3)),
    ]
    job = SMALL | {"measures": ["paper", "canberra", *own], "preset": "stylo"}
    gpu, cpu = (stylodist.sweep(corpus, device=where, **job) for where in ("gpu", "cpu"))
    assert card._modules
    pd.testing.assert_frame_equal(gpu.neighbours, cpu.neighbours, rtol=1e-9)


def test_a_rectangular_matrix_equals_the_cpus(card, corpus):
    job = corpus, corpus / "Ann_0.txt"
    gpu, cpu = (
        stylodist.distances(*job, measure="eder", length=99, device=d) for d in ("gpu", "cpu")
    )
    pd.testing.assert_frame_equal(gpu.compute(), cpu.compute(), rtol=1e-9)
    assert card._modules


def test_blocks_stay_on_the_card_while_they_fit(card):
    sent = []
    for card.memory in (3 * 8000 * 2, 3 * 8000):
        for token in "abab":
            card.resident(f"{token}{card.memory}", lambda: sent.append(1) or {"x": np.zeros(1000)})
    assert len(sent) == 2 + 4


def test_a_term_that_cannot_be_translated_is_named(card, corpus):
    def looping(x, y):
        for _ in range(2):
            x, y = math.sqrt(x), math.sqrt(y)
        return abs(x - y)

    measure = stylodist.define_measure("looping", looping)
    with pytest.raises(stylodist.StylodistError, match=r"(?s)looping: `for _ in.*--device cpu"):
        stylodist.distances(corpus, measure=measure, device="gpu")
    with pytest.warns(UserWarning, match="auto took the CPU, because looping"):
        assert stylodist.distances(corpus, measure=measure).compute().to_numpy().any()
    assert not card._modules


@pytest.mark.parametrize("name", [*NAMES, "lorentzian"])
def test_every_kernel_compiles_for_hopper(name):
    if not find_spec("cuda"):
        missing("NVIDIA's compiler, from the ci extra")
    from cuda.core import Program, ProgramOptions

    measure = (
        stylodist.define_measure(name, lorentzian) if name == "lorentzian" else measure_named(name)
    )
    assert OPTIONS == ("--std=c++17", "--fmad=false")
    options = ProgramOptions(arch="sm_90", std="c++17", fma=False)
    types = ["float32", "float64", *(["uint32"] if name in reference.EXACT else [])]
    for each in {measure, as_in_stylo(measure), without_screen(measure)}:
        for dtype in ["float32"] if each.interval else types:
            source = source_of(translate(each), np.dtype(dtype), len(each.terms), bool(each.absent))
            assert b"sums" in Program(source, "c++", options).compile("cubin").code


def test_asking_for_an_absent_gpu_is_an_error(corpus):
    if not card_problem():
        pytest.skip("there is a card")
    for job in (stylodist.sweep, stylodist.distances):
        with pytest.raises(stylodist.StylodistError, match="--device gpu: CuPy"):
            job(corpus, device="gpu")


def test_measures_import_with_only_numpy_and_numba():
    code = (
        "import sys;"
        "sys.modules.update(dict.fromkeys('dask pandas pyarrow pydantic scipy fsspec'.split()));"
        "import stylodist.measures.custom, stylodist.measures.matrix;"
        "import stylodist.measures.cuda.device"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
