"""Cards that are wrong, slow or failing, and the check-up that a user runs."""

import time
import warnings

import numpy as np
import pandas as pd
import pytest

import stylodist
from stylodist.engine.devices import choose_gpu
from stylodist.engine.session import Session
from stylodist.measures.catalogue import MEASURES
from stylodist.measures.cuda import card as card_module
from stylodist.measures.cuda import checkup, proof
from stylodist.measures.cuda.card import card_problem
from stylodist.measures.cuda.device import Gpu

BURROWS = MEASURES["burrows"]
BOTH_JOBS = pytest.mark.parametrize("searching", [True, False], ids=["search", "matrix"])


@pytest.fixture(autouse=True)
def short_races(monkeypatch):
    monkeypatch.setattr(proof, "RACE_ROWS", (20,))


def spoil(card, change):
    """Pass whatever leaves the card through `change`."""
    card.xp.asnumpy = lambda value: change(value.array.copy())


def slightly_off(array):
    return array * 1.0001 if array.dtype.kind == "f" else array


def not_numbers(array):
    return array * np.nan if array.dtype.kind == "f" else array


def choose(device, searching=False):
    with Session(workers=1) as session:
        return choose_gpu(session, device, [BURROWS], searching)


@BOTH_JOBS
@pytest.mark.parametrize("change", [slightly_off, not_numbers])
def test_a_card_with_wrong_numbers_is_never_used(stand_in, change, searching):
    spoil(stand_in, change)
    with pytest.raises(
        stylodist.StylodistError, match=r"cannot be trusted: for burrows.*device cpu"
    ):
        choose("gpu", searching)
    with pytest.warns(UserWarning, match="auto took the CPU, because the GPU cannot be trusted"):
        assert choose("auto", searching) is None


def test_one_wrong_neighbour_at_the_right_distance_is_noticed(stand_in):
    def misplace(array):
        if array.dtype.kind == "i" and array.ndim == 2:
            array[0, 0] = (array[0, 0] + 20) % array.shape[1]
        return array

    spoil(stand_in, misplace)
    with pytest.raises(stylodist.StylodistError, match="other neighbours than the CPU"):
        choose("gpu", searching=True)


def test_a_worker_that_joins_later_proves_its_own_card(stand_in):
    gpu = choose("gpu")
    stand_in.proved.clear()  # As in a new process.
    spoil(stand_in, slightly_off)
    with pytest.raises(stylodist.StylodistError, match="cannot be trusted"):
        proof.exercise(BURROWS, gpu, searching=False)


@BOTH_JOBS
def test_a_slow_card_is_used_only_if_asked_for(stand_in, searching):
    spoil(stand_in, lambda array: time.sleep(0.05) or array)
    with pytest.warns(UserWarning, match="auto took the CPU. In a short trial"):
        assert choose("auto", searching) is None
    assert choose("gpu", searching)


def test_a_card_must_beat_all_the_threads(stand_in, corpus, monkeypatch):
    def race(**_):
        return proof.Race(one_core=3.0, card=1.0)

    monkeypatch.setattr(proof, "race", race)
    expected = stylodist.distances(corpus, device="cpu").compute()
    for workers, verdict in ((2, r"GPU\..* 1\.5 times"), (4, r"CPU\..* 0\.75 times")):
        with pytest.warns(UserWarning, match=f"auto took the {verdict}"):
            found = stylodist.distances(corpus, workers=workers).compute()
        pd.testing.assert_frame_equal(found, expected, rtol=1e-9)


def test_without_a_card_auto_says_nothing():
    if not card_problem():
        pytest.skip("there is a card")
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert choose("auto") is None


def test_a_later_failure_is_a_message_and_frees_the_card(stand_in, corpus, monkeypatch):
    class OutOfMemoryError(MemoryError):
        pass

    def fail(_):
        raise OutOfMemoryError("Out of memory allocating 9 bytes.")

    matrix = stylodist.distances(corpus, device="gpu")
    monkeypatch.setattr(card_module, "IDLE_SECONDS", 0.01)
    stand_in.xp.freed.clear()
    spoil(stand_in, fail)
    with pytest.raises(
        stylodist.StylodistError, match=r"GPU failed \(OutOfMemoryError: Out of.*cpu"
    ):
        matrix.compute()
    assert stand_in.xp.freed.wait(60)
    assert not stand_in._resident


def test_memory_is_given_back_after_a_job(stand_in, monkeypatch):
    monkeypatch.setattr(card_module, "IDLE_SECONDS", 0.01)
    proof.exercise(BURROWS, Gpu.of([BURROWS]), searching=True)
    assert stand_in.xp.freed.wait(60)
    assert not stand_in._resident


def test_the_check_up_has_a_row_for_each_measure(stand_in):
    lines = []
    checkup.check_measures([BURROWS, MEASURES["jensen-shannon"], MEASURES["labbe"]], lines.append)
    assert [line.split()[1] for line in lines[-3:]] == ["agree"] * 3
    stand_in.proved.clear()
    spoil(stand_in, slightly_off)
    with pytest.raises(stylodist.StylodistError, match="the GPU failed for burrows"):
        checkup.check_measures([BURROWS], lines.append)
    assert "WRONG" in lines[-1]


def test_the_check_up_compares_a_whole_sweep(stand_in):
    job = proof.sample(30, vocabulary=50, length=500), (20, 40)
    assert "Nine measures at 2 MFW values on 30 fragments" in list(checkup.full_size(*job))[-1]
    spoil(stand_in, slightly_off)  # After its kernels were proved on small tiles.
    with pytest.raises(stylodist.StylodistError, match="at full size"):
        list(checkup.full_size(*job))


@pytest.mark.gpu
def test_the_full_grid_on_9300_fragments_equals_the_cpus(real_card):
    data = proof.sample(checkup.FULL_ROWS, vocabulary=5000, length=2500)
    assert "9,300 fragments" in list(checkup.full_size(data, checkup.FULL_GRID))[-1]
