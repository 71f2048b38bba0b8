import numpy as np
import pandas as pd
import pytest

import stylodist
from stylodist import StylodistError
from stylodist.cli.main import main
from stylodist.studies.layout import Layout
from stylodist.studies.segment.tapes import Tapes
from tests.corpora import WORDS, invented, write

AUTHORS = ("Ann", "Bob", "Cy", "Di")
TEXTS = invented((*AUTHORS, "Eve"), works=4, words=9000, difference=0.9)
KNOWN = {name: text for name, text in TEXTS.items() if name[-1] != "3" and name[:3] != "Eve"}
QUICK = {"features": "words", "quiet": True}


def part(author, first, stop):
    return " ".join(TEXTS[f"{author}_3"].split()[first:stop]) + "\n"


PARTS = [part("Ann", 0, 3000), part("Bob", 0, 2500), part("Ann", 3000, 6000)]
JOINT = "".join(PARTS)


@pytest.fixture(scope="module")
def known(tmp_path_factory):
    return write(tmp_path_factory.mktemp("known"), KNOWN)


def tables_of(text, candidates=None, **settings):
    texts = text if isinstance(text, dict) else {"joint": text}
    return stylodist.segment(texts, candidates, **QUICK | settings).tables


def test_the_command_divides_a_text_and_reports_it(known, tmp_path, capsys):
    text = write(tmp_path / "text", {"joint": f"x <y & z {JOINT}"}) / "joint.txt"
    out = tmp_path / "out"
    assert not main(["segment", str(text), "--candidates", str(known), "--out", str(out)])
    assert "Two hands: Ann about 7" in capsys.readouterr().out
    segments = pd.read_csv(out / "segments.csv")
    assert list(segments)[:6] == ["text", "start", "stop", "author", "probability", "opening"]
    assert segments.author.tolist() == ["Ann", "Bob", "Ann"]
    assert (segments.probability > 0.8).all()
    content = text.read_text(encoding="utf-8")
    assert [0, *segments.stop] == [*segments.start, len(content)]
    assert content[segments.start[1] :].split()[:8] == segments.opening[1].split()
    seams = pd.read_csv(out / "seams.csv")
    assert (seams.low <= [3003, 5503]).all() and (seams.high >= [3003, 5503]).all()
    assert (seams.high - seams.low < 1000).all()
    page = (out / "report.html").read_text(encoding="utf-8")
    assert page.index("Two hands") < page.index("<img") < page.index(PARTS[1][2000:2100])
    assert "x &lt;y &amp; z" in page
    assert stylodist.load(out).tables["segments"].author.tolist() == ["Ann", "Bob", "Ann"]


def test_each_text_has_its_own_answer(known):
    texts = {
        "alone": TEXTS["Cy_3"],
        "open": PARTS[0] + part("Eve", 0, 4000) + PARTS[1],
        "stranger": TEXTS["Eve_0"],
        "tiny": part("Di", 0, 60),
    }
    result = stylodist.segment(texts, known, **QUICK)
    authors = result.tables["segments"].groupby("text").author.agg(list).to_dict()
    assert authors == {"alone": ["Cy"], "open": ["Ann", "", "Bob"], "stranger": [""]}
    assert "needs 250" in result.tables["summary"].set_index("text").note["tiny"]
    assert "One hand: Cy throughout." in str(result)
    together = result.tables["segments"].query("text == 'open'").reset_index(drop=True)
    pd.testing.assert_frame_equal(together, tables_of({"open": texts["open"]}, known)["segments"])


def test_seams_fall_at_the_texts_divisions(known):
    scenes = [part("Ann", 0, 1500), part("Ann", 1500, 3000), *PARTS[1:]]
    text = "".join(f"@@ {number}\n{scene}" for number, scene in enumerate(scenes, 1))
    tables = tables_of(text, known, marker="@@")
    assert tables["seams"].division.tolist() == ["@@ 3", "@@ 4"]
    assert tables["segments"].start.tolist() == [0, text.index("@@ 3"), text.index("@@ 4")]
    assert tables["divisions"].hand.tolist() == ["Ann", "Ann", "Bob", "Ann"]
    assert tables["divisions"].words.tolist() == [1500, 1500, 2500, 3000]


def test_a_known_copy_of_the_text_is_left_out(tmp_path):
    tables = tables_of(JOINT, write(tmp_path, KNOWN | {"Di_copy": JOINT}))
    assert tables["segments"].author.tolist() == ["Ann", "Bob", "Ann"]
    assert "Di_copy" in tables["findings"].set_index("kind").message["disputed-copy"]


def test_candidates_may_have_one_work_or_only_short_ones(tmp_path):
    words = " ".join(KNOWN[f"Bob_{work}"] for work in range(3)).split()
    poems = {f"Bob_{n}": " ".join(words[n : n + 90]) for n in range(0, 12_000, 90)}
    corpus = write(tmp_path, poems | {"Ann_0": KNOWN["Ann_0"], "Cy_0": "Too few words."})
    tables = tables_of(JOINT, corpus)
    assert tables["segments"].author.tolist() == ["Ann", "Bob", "Ann"]
    assert {"optimistic", "no-candidate"} <= set(tables["findings"].kind)


def test_candidates_who_cannot_be_told_apart_get_no_names_in_the_headline(tmp_path):
    works = invented(["Ann"], works=9, words=6000)
    text = works.pop("Ann_8")
    corpus = write(tmp_path, {f"{'XY'[n % 2]}an_{n}": w for n, w in enumerate(works.values())})
    result = stylodist.segment({"text": text}, corpus, **QUICK)
    assert result.tables["summary"].expected_accuracy[0] < 0.7
    assert "No reliable answer" in str(result) or "No part fits" in str(result)


@pytest.mark.parametrize("method", ["cosine-delta", "ridge"])
def test_another_method_can_score(known, method):
    tables = tables_of(JOINT, known, method=method, mfw=300)
    assert tables["segments"].author.tolist() == ["Ann", "Bob", "Ann"]
    assert tables["summary"].method[0] == method


def test_without_candidates_stretches_are_grouped():
    three = JOINT + part("Cy", 0, 3000)
    tables = tables_of({"one": TEXTS["Di_0"], "three": three})
    segments = tables["segments"]
    assert segments.groupby("text").hand.agg("".join).to_dict() == {"one": "A", "three": "ABAC"}
    assert (segments.author == "").all()
    seams = dict(list(tables["seams"].groupby("text")))
    np.testing.assert_allclose(seams["three"].word, [3000, 5500, 8500], atol=250)
    assert seams["three"].strength.min() > 1 > seams["one"].strength.max()
    assert not seams["one"].drawn.any()


def test_the_reference_says_what_is_a_large_change(known):
    tables = tables_of(JOINT, reference=known)
    assert tables["segments"].hand.tolist() == ["A", "B", "A"]
    assert tables["summary"].controls_as_strong[0] == 0
    restless = invented(range(8), works=1, words=6000, seed=1, difference=2)
    books = {f"book {n}": restless[f"{n}_0"] + " " + restless[f"{n + 4}_0"] for n in range(4)}
    assert len(tables_of(JOINT, reference=books)["segments"]) == 1


def test_chinese_is_divided_by_its_characters():
    character = {word: chr(0x4E00 + number) for number, word in enumerate(WORDS)}
    characters = "".join(character[word] for word in JOINT.split())
    text = "".join(characters[n : n + 5] + "，。"[n % 2] for n in range(0, len(characters), 5))
    segments = tables_of(text, features="chars:1")["segments"]
    assert segments.hand.tolist() == ["A", "B", "A"]
    np.testing.assert_allclose(segments.start, [0, 3600, 6600], atol=300)


@pytest.mark.parametrize(
    ("text", "settings", "message"),
    [
        (part("Ann", 0, 300), {}, "it has 300 words, and needs 960"),
        (JOINT, {"method": "burrows"}, "needs --candidates"),
        (JOINT, {"reference": {"note": "Too short."}}, "--reference has no other text"),
    ],
    ids=["short", "method", "reference"],
)
def test_what_cannot_be_done_is_refused(text, settings, message):
    with pytest.raises(StylodistError, match=message):
        tables_of(text, **settings)


def test_a_text_that_never_changes_has_no_seam():
    assert len(tables_of("the same five words again " * 600)["segments"]) == 1


@pytest.mark.parametrize("seed", range(5))
def test_no_window_mixes_authors_or_folds_or_loses_words(seed):
    random = np.random.default_rng(seed)
    sizes = random.choice([0, 40, 300, 6000], 30)
    sizes[:3] = 6000
    authors = np.append([0, 1, 2], random.integers(2, size=27))
    tapes = Tapes.of(Layout("abc", authors, np.arange(30), sizes), 500, seed)
    assert tapes.spans.words.sum() == sizes.sum()
    for windows in (tapes.training(500), tapes.probes(500)):
        pieces, rows = tapes.pieces(windows.starts, windows.stops)
        words = np.bincount(rows, pieces.stops - pieces.starts)
        assert words.tolist() == (windows.stops - windows.starts).tolist()
        assert (pieces.starts >= 0).all() and (pieces.stops <= sizes[pieces.texts]).all()
        assert (authors[pieces.texts] == tapes.table.author.to_numpy()[windows.tapes[rows]]).all()
        folds = pd.Series(tapes.table.fold.to_numpy()[windows.tapes[rows]])
        assert folds.groupby(pieces.texts).nunique().drop(2).max() == 1


def test_the_real_collaborations(data):
    folder = data("collaborations")
    kinsmen = folder / "kinsmen"
    segments = stylodist.segment(kinsmen / "disputed", kinsmen / "known").tables["segments"]
    truth = pd.read_csv(kinsmen / "truth" / "TwoNobleKinsmen.csv")
    usual = np.repeat(truth.author.to_numpy(str), truth.words)
    given = np.repeat(segments.author.to_numpy(str), segments.words)
    assert np.mean(usual == given[np.arange(len(usual)) * len(given) // len(usual)]) >= 0.96

    rose = folder / "rose" / "disputed" / "Rose.txt"
    [_, start] = stylodist.segment(rose).tables["segments"].start
    assert abs(len(rose.read_text(encoding="utf-8")[:start].split()) - 23_515) < 1500

    henry = stylodist.segment(folder / "henry8" / "disputed", folder / "henry8" / "known")
    assert "No names can be given" in str(henry)
    assert (henry.tables["segments"].author == "").all()
