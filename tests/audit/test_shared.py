import numpy as np
import pandas as pd
import pytest

from stylodist.audit.sketch import Sketch
from stylodist.corpus.opening import open_corpus
from stylodist.counting.tokenizers import Tokenizer
from stylodist.engine import reading
from stylodist.engine.auditing import audit
from stylodist.engine.session import Session
from tests.audit.preparing import prepare
from tests.corpora import invented, write


def groups(folder, **rules):
    corpus, session = open_corpus(folder), Session(workers=2)
    tokenised = reading.tokenise_corpus(session, corpus.texts, Tokenizer(**rules))
    return audit(session, corpus, tokenised).groups, corpus.texts


def test_shared_text_joins_works_transitively(tmp_path, monkeypatch):
    monkeypatch.setattr(reading, "BATCH_TEXTS", 2)
    a, b, c, d, e = (text.split() for text in invented("X", 5, 60_000).values())
    works = [
        a,
        a[700:730],
        a[:3000] + b[:12_000],
        b[9000:20_000],
        c,
        c[:600] + d[:12_000],
        e[:5],
        e[:5],
    ]
    write(tmp_path, {f"X_{n}": " ".join(words) for n, words in enumerate([*works, [], []])})
    assert list(groups(tmp_path)[0]) == [0, 0, 0, 0, 1, 2, 3, 3, 4, 5]


def test_another_editions_punctuation_hides_nothing(tmp_path):
    (text,) = invented("X", 1).values()
    write(tmp_path, {"X_1": text, "X_2": text.upper().replace(" ", ", ")})
    assert list(groups(tmp_path, punctuation=True)[0]) == [0, 0]


def test_many_copies_are_one_group(tmp_path):
    (text,) = invented("X", 1, 50).values()
    assert not groups(write(tmp_path, {f"X_{n}": text for n in range(200)}))[0].any()


@pytest.mark.parametrize(
    "shared", ["ok", "thanks a lot and see you all at the mill on monday then"]
)
def test_a_tiny_shared_text_joins_no_works(shared):
    rows = [
        {"author": name[0], "work": name, "text": text}
        for name, own in invented("AB", 12, 300).items()
        for text in (own, shared)
    ]
    assert len(set(prepare(pd.DataFrame(rows)).groups)) == 24


def test_works_and_copies_are_told_apart():
    a, b, c = invented("X", 3).values()
    table = pd.DataFrame(
        {"author": "X", "work": ["one", "one", "two", "three"], "text": [a, b, b, c]}
    )
    found = prepare(table).audit
    assert list(found.works) == [0, 0, 1, 2]
    assert list(found.copy_groups) == [0, 1, 1, 2]
    assert list(found.groups) == [0, 0, 0, 1]


def test_a_saved_sketch_notices_copies(tmp_path):
    known = invented("X", 2, 20_000) | {"X_2": invented("Y", 1, 40, seed=1)["Y_0"]}
    new = invented("Z", 1, 2000, seed=2)["Z_0"]
    asked = {
        "a whole": known["X_0"],
        "b excerpt": " ".join(known["X_1"].split()[500:700]),
        "c holder": f"{new} {known['X_2']}",
        "d quotation": f"{new} {known['X_0'][:100]}",
        "e empty": "1",
    }
    prepared = prepare(known)
    np.savez(tmp_path / "sketch", **prepared.sketch._asdict())
    with np.load(tmp_path / "sketch.npz") as arrays:
        sketch = Sketch(**arrays)
    assert len(sketch.hashes) < prepared.sizes.sum() / 10
    others = prepare(asked, like=prepared)
    assert others.copies_of(sketch) == others.copies == [{0}, {1}, {2}, set(), set()]


@pytest.mark.parametrize(("name", "count"), [("greek", 56), ("english", 75), ("russian", 264)])
def test_real_corpora(data, name, count):
    found, texts = groups(data(name))
    assert len(np.unique(found)) == count
    assert len({(group, text.author) for group, text in zip(found, texts, strict=True)}) == count
