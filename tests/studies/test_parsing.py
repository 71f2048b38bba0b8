import hashlib
import http.server
import threading
from collections import Counter
from functools import partial

import pandas as pd
import pytest

import stylodist
from stylodist import StylodistError
from stylodist.counting.parsing import parsers
from stylodist.counting.parsing.conllu import read_conllu, write_conllu
from tests.corpora import write

GERMAN = """# text = Er geht zum Haus, oder?
1\tEr\ter\tPRON\t_\t_\t2\tnsubj\t_\t_
2\tgeht\tgehen\tVERB\t_\t_\t0\troot\t_\t_
3-4\tzum\t_\t_\t_\t_\t_\t_\t_\t_
3\tzu\tzu\tADP\t_\t_\t5\tcase\t_\t_
4\tdem\tder\tDET\t_\t_\t5\tdet\t_\t_
5\tHaus\tHaus\tPROPN\t_\t_\t2\tobl\t_\tSpaceAfter=No
6\t,\t,\tPUNCT\t_\t_\t7\tpunct\t_\t_
7\toder\toder\tCCONJ\t_\t_\t2\tcc\t_\tSpaceAfter=No
8\t?\t?\tPUNCT\t_\t_\t2\tpunct\t_\t_

"""


@pytest.fixture
def poems(data):
    return pd.read_json(data("verse") / "poems.jsonl", lines=True)[:12]


@pytest.fixture
def parsed(tmp_path):
    (tmp_path / "A_1.conllu").write_text(GERMAN)
    return tmp_path


def seen(corpus, features, row=0, **settings):
    table = stylodist.features(corpus, features=features, **settings).compute().iloc[row]
    return {name.partition(":")[2]: share for name, share in table.items() if share}


def test_each_family_of_a_parse(parsed):
    assert set(seen(parsed, "lemmas")) == {"er", "gehen", "zu", "der", "haus", "oder"}
    assert seen(parsed, "pos")["PUNCT"] == seen(parsed, "relations")["punct"] == 2 / 8
    assert seen(parsed, "function-words") == {"zu": 0.5, "oder": 0.5}
    assert set(seen(parsed, "function-words:pronouns")) == {"er", "zu", "der", "oder"}
    assert seen(parsed, "word-classes") == pytest.approx(
        dict.fromkeys(["PRON", "VERB", "ADP", "DET", "NOUN", "CONJ"], 1 / 6)
    )
    assert seen(parsed, "transitions")["NOUN CONJ"] == 1 / 5
    assert stylodist.features(parsed, features="transitions").shape == (1, 121)
    assert set(seen(parsed, "pos", row=1, length=2, overlap=0)) == {"ADP", "DET", "PROPN", "PUNCT"}


def test_conllu_is_written_as_it_was_read(data):
    content = (data("treebanks") / "de_gsd-ud-dev.conllu").read_text()
    written = "".join(write_conllu(read_conllu(content, ""), "x"))

    def lines(text):
        return [
            line.split("\t")[:8]
            for line in text.splitlines()
            if line[:1].isdigit() or line.startswith("# text =")
        ]

    assert lines(written) == lines(content)


def test_udpipe_on_two_processes_and_then_from_the_cache(poems, udpipe, tmp_path):
    from ufal.udpipe import Model, Pipeline

    job = {"model": udpipe, "typography": "printed", "workers": 2, "quiet": True}
    first = stylodist.parse(poems, out=tmp_path / "out", **job)
    model = Model.load(str(udpipe))
    direct = Pipeline(model, "tokenize", Pipeline.DEFAULT, Pipeline.DEFAULT, "conllu")
    rows = [
        line.split("\t")
        for line in direct.process(poems.text[0]).splitlines()
        if line[:1].isdigit()
    ]
    own = first.words[first.words.text == "01"]
    assert own[["form", "lemma", "upos", "deprel"]].to_numpy().tolist() == [
        [*r[1:4], r[7]] for r in rows
    ]
    again = stylodist.parse(poems, stages="tags", **job)
    assert again.texts.cached.all() and not first.texts.cached.any()
    pd.testing.assert_frame_equal(again.words, stylodist.load(tmp_path / "out").words)
    tables = [
        stylodist.features(given, features="pos:2+relations+words:2:lines", **more)
        for given, more in ((poems, job), (tmp_path / "out/conllu", {}))
    ]
    pd.testing.assert_frame_equal(*(table.compute() for table in tables))
    assert list(tables[1].texts.author) == list(poems.author)


def test_only_the_stages_that_are_needed(poems, udpipe):
    stylodist.features(poems, features="lemmas", model=udpipe, workers=1)
    tagged = stylodist.parse(poems, model=udpipe, stages="tags", workers=1)
    assert tagged.texts.cached.all() and set(tagged.words.deprel) == {"_"}
    assert not stylodist.parse(poems[:2], model=udpipe, workers=1).texts.cached.any()


def test_a_long_work_is_cut_between_paragraphs(poems, udpipe, monkeypatch):
    work, job = {"A_1": "\n\n".join(poems.text)}, {"model": udpipe, "workers": 1}
    monkeypatch.setenv("STYLODIST_CACHE_GB", "0")
    whole = stylodist.parse(work, **job).words
    monkeypatch.setattr(parsers, "PIECE", 3000)
    assert (
        "".join(pieces := list(parsers.pieces_of(work["A_1"]))) == work["A_1"] and len(pieces) > 3
    )
    cut = stylodist.parse(work, **job).words
    assert "".join(cut.form) == "".join(whole.form) and cut.sentence.is_monotonic_increasing
    assert (cut.id == 1).sum() == cut.sentence.max()


def test_spacy_tags_a_treebank_well(data, german):
    gold = read_conllu((data("treebanks") / "de_gsd-ud-dev.conllu").read_text(), "").to_pandas()
    gold = gold[gold.sentence <= 60]
    text = "\n\n".join(gold.groupby("sentence").form.agg(" ".join))
    words = stylodist.parse({"A_1": text}, model=german, workers=1).words
    agreed = Counter(zip(gold.form, gold.upos, strict=True)) & Counter(
        zip(words.form, words.upos, strict=True)
    )
    assert agreed.total() > 0.85 * len(gold)
    assert (words.groupby("sentence")["head"].min() == 0).all()


def test_a_named_model_is_downloaded_once(poems, udpipe, tmp_path, monkeypatch, capsys):
    (tmp_path / "russian-tiny-ud-2.5-191206.udpipe").write_bytes(udpipe.read_bytes())
    (tmp_path / "russian-page-ud-2.5-191206.udpipe").write_text("<html>")
    handler = partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.setenv("STYLODIST_PARSERS", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        for _ in range(2):
            assert len(stylodist.parse(poems[:1], model="russian-tiny", workers=1).words) > 100
        assert capsys.readouterr().err.count("CC BY-NC-SA") == 1
        for name, why in (("russian-absent", "404"), ("russian-page", "not a model")):
            with pytest.raises(StylodistError, match=why):
                stylodist.parse(poems, model=name)
        server.shutdown()


@pytest.mark.parametrize(
    ("headers", "why"),
    [
        ({"Content-Length": "99"}, "cut off"),
        ({"Transfer-Encoding": "chunked"}, "cut off"),
        ({"ETag": f'"{"0" * 32}"'}, "checksum"),
        ({"ETag": f'"{hashlib.md5(b"ff").hexdigest()}"'}, "not a model"),
    ],
)
def test_a_damaged_download_is_refused(headers, why, cache_folder, monkeypatch):
    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(b"ff")

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        monkeypatch.setenv("STYLODIST_PARSERS", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        with pytest.raises(StylodistError, match=why):
            stylodist.parse({"A_1": "Да."}, model="russian-tiny")
    assert not list((cache_folder / "parsers").iterdir())


def test_what_is_missing_is_named(tmp_path):
    corpus = write(tmp_path / "c", {"A_1": "one two"})
    with pytest.raises(StylodistError, match="need a parser"):
        stylodist.features(corpus, features="pos")
    with pytest.raises(StylodistError, match="not a UDPipe 1 model"):
        stylodist.parse(corpus, model=corpus / "A_1.txt")
    with pytest.raises(StylodistError, match="no file or folder"):
        stylodist.parse(corpus, model="models/ru.udpipe")


def test_ids_do_not_become_paths(udpipe, tmp_path):
    table = pd.DataFrame(
        {"id": ["../../x", "a", "A", "empty"], "text": ["Да.", "Нет.", "Так.", ""]}
    )
    result = stylodist.parse(table, model=udpipe, workers=1, out=tmp_path / "out")
    assert (
        len(list(tmp_path.rglob("*.conllu")))
        == len(list((result.folder / "conllu").glob("*.conllu")))
        == 4
    )
