import re

import numpy as np
import pytest

import stylodist
from stylodist.cli.main import main
from tests.corpora import SMALL, invented, write
from tests.studies.test_sweep import findings


def test_a_clean_corpus_has_no_findings(corpus, tmp_path, capsys):
    assert main(["inspect", str(corpus), "--out", str(tmp_path / "out")]) == 0
    assert "These checks found nothing: unreadable files, copies" in capsys.readouterr().out
    result, texts = stylodist.load(tmp_path / "out"), invented()
    assert list(result.texts) == ["text", "author", "work", "group", "words", "encoding", "preview"]
    assert list(result.texts.preview) == [" ".join(text.split()[:12]) for text in texts.values()]
    sizes = np.reshape([len(text.split()) for text in texts.values()], (3, 3))
    assert list(result.authors.longest_fragment) == list(np.sort(sizes)[:, 1])
    swept = stylodist.sweep(corpus, lengths=625, mfw=9, measures="burrows").tpr
    assert list(result.lengths.query("length == 625").fragments) == list(swept.fragments)


def restyled(old, new):
    texts = {n: re.sub(r"(\w+ \w+ \w+) ", r"“Ёж,” — \1… ещё ", t) for n, t in invented().items()}
    return {n: text.replace(old, new) if n.startswith("Bob") else text for n, text in texts.items()}


@pytest.mark.parametrize(
    ("texts", "kind", "words"),
    [
        (
            invented(["Dostoyevski", "Dostoyevsky", "Gogol"]),
            "similar-authors",
            "Dostoyevski / Dostoyevsky",
        ),
        (invented(["Brontë", "bronte"]), "similar-authors", "Brontë / bronte"),
        (invented(["Austen", "Jane Austen"]), "similar-authors", "Austen / Jane Austen"),
        (
            {n.replace("Bob_", "Bob_Saga vol. "): t for n, t in invented().items()},
            "volumes",
            "vol. 0 / Bob_Saga vol. 1",
        ),
        (
            invented() | {"Bob_0": "A Tale, by BOB " + invented()["Bob_0"]},
            "author-in-text",
            "“a tale by bob ",
        ),
        (
            invented() | {"Cy_0": "сл\u006fво " + invented()["Cy_0"]},
            "mixed-scripts",
            "Latin o: Cy_0",
        ),
        (invented() | {"Cy_9": invented()["Cy_0"][:2500]}, "shared-text", "Cy_9 is in Cy_0"),
        (restyled("”", '"'), "typography", 'quotes. "straight": Bob (3 of 3 texts)'),
        (restyled("—", "--"), "typography", "dashes"),
        (restyled("…", "..."), "typography", "Three dots: Bob"),
        (
            {n: t.replace("Ё", "Е") for n, t in restyled("ё", "е").items()},
            "typography",
            "Without ё: Bob",
        ),
    ],
)
def test_findings_are_repeated_in_every_report(texts, kind, words):
    for job, options in (
        (stylodist.inspect, {}),
        (stylodist.sweep, SMALL),
        (stylodist.distances, {}),
    ):
        result = job(texts, **options)
        assert list(result.findings.kind) == [kind]
        assert words in result.report.findings[0]


def test_a_style_that_all_authors_mix_is_no_finding():
    texts = {n: ("— " if n.endswith("0") else "-- ") + text for n, text in invented().items()}
    assert stylodist.inspect(texts).findings.empty


def test_unusable_files_are_named_and_the_rest_is_inspected(corpus):
    write(corpus, {"Solo_1": "a b", "Ann_png": b"\x89PNG\r\n\x1a\n" + bytes(99), "nameless": "c"})
    (corpus / "Ann_old.doc").write_text("x")
    result = stylodist.inspect(corpus)
    assert "Ann_png.txt is not plain text" in findings(result, "unreadable")
    assert "by: Solo." in findings(result, "one-work")
    assert list(result.skipped.file) == ["Ann_old.doc"]
    assert "(no author)" in str(result)


def test_a_script_without_spaces_gets_character_features():
    texts = {"A_1": "我们今天去公园看花，天气很好。" * 9, "B_1": "他们明天在家读书。" * 9}
    with pytest.raises(stylodist.StylodistError, match="--features chars"):
        stylodist.features(texts)
    assert "chars:天" in stylodist.features(texts, features="chars").columns


@pytest.mark.parametrize("thai", [False, True])
def test_inspect_shows_such_a_script_and_takes_its_own_advice(data, thai):
    texts = {"A_1": "วันนี้อากาศดีมาก"} if thai else data("misread") / "cjk-inspect" / "corpus"
    result = stylodist.inspect(texts)
    assert result.texts.preview[0].startswith("วันนี้" if thai else "我们走了 他们来了")
    advice = re.findall(r"--(\w+) ([\w:-]+)", findings(result, "unspaced-script"))
    assert len(advice) == 2
    for option, value in advice:
        assert not findings(stylodist.inspect(texts, **{option: value}), "unspaced-script")


def test_many_findings_stay_readable():
    texts = invented([f"Author{n}" for n in range(40)], 2, 60) | invented(
        ["Brontë", "bronte"], seed=1
    )
    texts |= {f"{name} again": text for name, text in texts.items()}
    result = stylodist.inspect(texts | {"Solo_1": "сл\u006fво", "Solo_2": ""})
    assert list(result.findings.effect) == ["grave", "moderate", "moderate", "corrected", "slight"]
    assert result.findings.message.str.len().max() < 500
    assert (result.details.kind == "shared-text").sum() == len(texts) / 2
    assert result.report.headline == "Mend this before you go on: similar authors."
    assert len(str(result).partition("Can change the results")[2].splitlines()) < 14


@pytest.mark.filterwarnings("ignore:Glyph|Matplotlib currently")
def test_long_names_and_many_authors_stay_legible():
    result = stylodist.inspect(
        invented([f"{'W' * 5} {'long name ' * 6}{n}" for n in range(60)], 2, 30)
    )
    figure = result.figures["sizes"]
    drawn, (width, height) = figure.get_tightbbox(), figure.get_size_inches()
    assert min(drawn.x0, drawn.y0, width - drawn.x1, height - drawn.y1) > -0.01


def test_greek(data):
    result = stylodist.inspect(data("greek"))
    assert "Alcidamas_Soph is in Alcidamas_Od" in findings(result, "shared-text")
    marks = findings(result, "typography")
    assert all(x in marks for x in ("elision", "An apostrophe", "No mark"))
    assert "(δ/δ\u0313, " in findings(result, "spelling")
    assert "sets apart Plotinus" in findings(result, "spelling")
    assert "Aretaeus_SA1 / Aretaeus_SA2" in findings(result, "volumes")
    assert "Thucydides_Hist2" in set(result.details.subject[result.details.kind == "volumes"])


def test_russian(data):
    shared = findings(stylodist.inspect(data("russian")), "shared-text")
    assert "Gogol/Ночь перед Рождеством is in Gogol/Вечера на хуторе близ Диканьки" in shared


def test_editions_of_verse(data):
    marks = findings(stylodist.inspect(data("verse") / "poems.jsonl"), "typography")
    for what in ("no-break spaces", "dashes", "ellipses", "ё", "editors' brackets"):
        assert f"differ in {what}." in marks


def test_german_plays(data):
    result = stylodist.inspect(data("german-plays"))
    assert (len(result.texts), len(result.authors)) == (80, 8)
    assert "Clavigo" in set(result.texts.work[result.texts.author == "Johann Wolfgang Goethe"])
