import numpy as np
import pytest

import stylodist
from stylodist.engine.graph import task
from stylodist.engine.session import Session
from stylodist.measures.catalogue import MEASURES
from tests.corpora import SMALL


def test_equal_tasks_have_equal_keys_and_others_do_not():
    def key(values, measure="burrows"):
        return task(dict, task(list), values=np.array(values), measure=MEASURES[measure]).key

    assert key([1, 2]) == key([1, 2])
    assert len({key([1, 2]), key([2, 1]), key([1.0, 2.0]), key([1, 2], "cosine")}) == 4


def test_a_function_that_cannot_be_named_never_shares_a_key():
    def constant(value):
        return lambda: value

    assert Session().gather(task(constant(1)), task(constant(2))) == [1, 2]


def test_the_same_task_may_be_asked_for_twice():
    assert Session().gather(task(dict, a=1), task(dict, a=1)) == [{"a": 1}] * 2


def test_progress_is_a_stream_of_events(corpus):
    events = []
    stylodist.sweep(corpus, **SMALL, session=Session(listeners=[events.append]))
    comparing = [event for event in events if event.stage == "Comparing"]
    done = [event.done for event in comparing]
    assert events[0].stage == "Reading"
    assert done == sorted(done)
    assert done[0] == 0
    assert done[-1] == pytest.approx(comparing[-1].total)
    assert [event.finished for event in comparing].count(True) == 1


def test_a_cancelled_job_stops_and_leaves_no_folder(corpus, tmp_path):
    session = Session(workers=1)
    done = []

    def cancel_once_comparing(event):
        if event.stage == "Comparing" and event.done:
            done.append(event.done / event.total)
            session.cancel()

    session.listeners.append(cancel_once_comparing)
    with pytest.raises(stylodist.CancelledError):
        stylodist.sweep(corpus, **SMALL, session=session, out=tmp_path / "out")
    assert max(done) < 1
    assert not (tmp_path / "out").exists()
