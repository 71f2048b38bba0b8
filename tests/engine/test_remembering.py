import json
from typing import NamedTuple

import numpy as np
import pandas as pd
import pytest

import stylodist
from stylodist.counting.notation import Family
from stylodist.engine import learning, remembering
from stylodist.engine.archiving import OUTLINE, UnsupportedValueError, archived, restored
from stylodist.engine.store import Store
from stylodist.studies.classify.observing import Observed
from tests.corpora import invented, pairs_of


def test_an_archive_gives_back_what_it_was_given(tmp_path):
    table = pd.DataFrame({"word": ["a", None], "weight": [0.1, np.nan]}, index=[4, 2])
    points = {("test", "outputs"): np.eye(2, dtype="float32")}
    value = [
        (np.float32(0.1), None, float("inf")),
        Observed(0.5, 3, [(1, 0.2, 0.3)], points),
        table,
    ]
    store = Store(str(tmp_path), 1e6)
    store.put("name", archived(value))
    numbers, observed, same_table = restored(store.get("name"))
    assert numbers == value[0] and type(numbers[0]) is np.float32
    assert type(observed) is Observed and observed[:3] == value[1][:3]
    np.testing.assert_array_equal(
        observed.maps["test", "outputs"], np.eye(2, dtype="f"), strict=True
    )
    pd.testing.assert_frame_equal(same_table, table, check_exact=True)


def test_an_archive_holds_no_code():
    class Foreign(NamedTuple):
        number: int

    for value in (print, Foreign(1), np.array([{}]), Family):
        with pytest.raises(UnsupportedValueError):
            archived(value)
    for place in (["pathlib", "Path"], ["stylodist.studies.job", "Path"], ["absent", "Name"]):
        outline = json.dumps(["record", *place, "x"]).encode()
        with pytest.raises(UnsupportedValueError):
            restored({OUTLINE: np.frombuffer(outline, np.uint8)})


def job_of(kind, changed=False):
    texts = invented("ABCD", 3, 500)
    if changed:
        texts["B_0"] += " " + texts["B_0"][:200].upper()[::-1]
    if kind == "verify":
        return {"train": pairs_of(16, seed=int(changed))}
    if kind == "attribute":
        return {"disputed": {"x": texts.pop("A_2")}, "corpus": texts, "measures": "burrows"}
    return {"corpus": texts}


@pytest.fixture
def computed(monkeypatch):
    """The keys of the fits that have been computed."""
    keys = []
    each = stylodist.Session.each

    def watched(session, nodes, receive):
        def note(number, result):
            if nodes[number].call.func in (learning._fit_and_score, learning._closed_form):
                keys.append(nodes[number].key)
            receive(number, result)

        each(session, nodes, note)

    monkeypatch.setattr(stylodist.Session, "each", watched)
    return keys


@pytest.mark.parametrize("kind", ["attribute", "classify", "verify"])
def test_a_stopped_job_repeats_no_finished_fit(kind, computed, monkeypatch, tmp_path):
    run = getattr(stylodist, kind)
    monkeypatch.setattr(remembering, "SAVED_AFTER_SECONDS", np.inf)
    whole = run(**job_of(kind), workers=1, quiet=True)
    every_fit = list(computed)
    assert not stylodist.cache().entries  # Short stages save nothing.

    monkeypatch.setattr(remembering, "SAVED_AFTER_SECONDS", 0)
    computed.clear()
    session = stylodist.Session(workers=1)
    session.listeners.append(lambda _: computed and session.cancel())
    with pytest.raises(stylodist.CancelledError):
        run(**job_of(kind), session=session)
    assert computed
    run(**job_of(kind), workers=1, quiet=True)
    assert set(computed) == set(every_fit) and len(computed) <= len(every_fit)

    computed.clear()
    recalled = run(**job_of(kind), workers=1, quiet=True)
    assert not computed
    for name, table in whole.tables.items():
        pd.testing.assert_frame_equal(recalled.tables[name], table, check_exact=True, obj=name)

    run(**job_of(kind, changed=True), workers=1, quiet=True)
    assert computed and set(computed).isdisjoint(every_fit)
