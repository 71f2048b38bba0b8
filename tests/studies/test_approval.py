"""No kind of job can skip the check of its plan."""

import pytest

import stylodist
from stylodist.api.kinds import KINDS
from stylodist.studies import plan
from tests.corpora import invented, pairs_of, punctuated, snippets


def arguments_of(kind):
    texts = punctuated(invented(words=2500))
    disputed = {"x": texts.pop("Cy_2")}
    own = {
        "distances": {"input": texts},
        "attribute": {"corpus": texts, "disputed": disputed},
        "contrast": {"corpus": texts, "primary": "Ann"},
        "parse": {"corpus": texts, "verse": True},
        "verify": {"train": snippets(pairs_of(20))},
        "segment": {"text": disputed, "candidates": texts},
    }
    return own.get(kind, {"corpus": texts}) | {"quiet": True}


@pytest.mark.parametrize("kind", KINDS)
def test_every_job_is_refused_for_memory_before_its_work(kind, tmp_path, monkeypatch):
    monkeypatch.setattr("stylodist.errors.find_spec", lambda _: True)
    arguments = arguments_of(kind) | {"out": tmp_path / "out"}
    assert isinstance(getattr(stylodist, kind)(dry_run=True, **arguments), plan.Plan)
    monkeypatch.setattr("stylodist.engine.memory.computer_memory", lambda: 100)
    with pytest.raises(stylodist.StylodistError, match=r"would need .* this computer has"):
        getattr(stylodist, kind)(**arguments)
    assert not list(tmp_path.iterdir())


def test_a_job_that_never_approves_a_plan_is_a_fault(corpus, monkeypatch):
    monkeypatch.setattr(plan.Plan, "approve", lambda *_: None)
    with pytest.raises(RuntimeError, match="features never approved"):
        stylodist.features(corpus)
