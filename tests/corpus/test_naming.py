import os
import pickle
from dataclasses import replace
from pathlib import PureWindowsPath

import fsspec
import pytest
from fsspec.implementations.memory import MemoryFileSystem
from upath import UPath

import stylodist
from stylodist import StylodistError
from stylodist.corpus.naming import read_names
from stylodist.corpus.opening import Columns, open_corpus
from stylodist.studies.corpora import outside_corpus
from stylodist.studies.corpus_settings import CorpusSettings
from tests.corpora import write
from tests.documents import printed, tei, zipped


def authors(place, **options):
    return [text.author for text in open_corpus(place, need_authors=False, **options).texts]


@pytest.mark.parametrize(
    ("folder", "expected"),
    [
        ("anonymous-tei", ["Ann Lee", "Bob Ray", ""]),
        ("folder-as-author", ["Ann", "Bob", "Ann", "Bob"]),
        ("two-word-names", ["john_fox", "mary_lee", "mary_ray"]),
        ("metadata-unused", ["Ann", "Bob"]),
        ("teicorpus", ["Ann Lee", "Bob Ray"]),
        ("stylo-output-as-text", ["Ann"]),
    ],
)
def test_misread_labels(data, folder, expected):
    assert authors(data("misread") / folder / "corpus") == expected


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        ("novels2024/Ann_One novels2024/Bob_One", "Ann Bob"),
        ("study/corpus/Ann/One study/corpus/Bob/Two", "Ann Bob"),
        ("train/Ann/1 train/Bob/1 test/Ann/1", "Ann Bob Ann"),
        ("comedy/Ann_x comedy/Bob_y tragedy/Ann_z", "Ann Bob Ann"),
        ("comedy/x comedy/y tragedy/z", "comedy comedy tragedy"),
        ("v1/Ann_Mill v1/Bob_Hat v2/Ann_Road v2/Bob_Door", "Ann Bob Ann Bob"),
        ("train/17/a train/18/b test/17/c", "17 18 17"),
        ("a/b/c/d/e/f/g/h/i/j/k/l/m/n/Ann_x a/b/c/d/e/f/g/h/i/j/k/l/m/n/Bob_y", "Ann Bob"),
        ("known/Ann_a known/Bob_b unknown/x unknown/y unknown/z", "Ann Bob - - -"),
        ("Lev_Ray.Mill.1860 Lev_Fox.Old_road.1861 Li.Hat.1870", "Lev_Ray Lev_Fox Li"),
        ("Ann_1 Cat_1 added/Ann_2 added/Bob_1", "Ann Cat Ann Bob"),
        ("Ann/One Ann/Two", "Ann Ann"),
        ("Ann/novels/x Ann/poems/y Bob/novels/z Bob/poems/w", "Ann Ann Bob Bob"),
        ("Ann/Bleak_House Ann/Hard_Times Bob/Jane_Eyre Bob/Agnes_Grey", "Ann Ann Bob Bob"),
        ("ann/sonnet_1 ann/ode_1 bob/sonnet_2 bob/ode_2", "ann ann bob bob"),
        ("s1/guns_a s1/faith_a s2/guns_a s2/faith_a", "s1 s1 s2 s2"),
        ("Ann/x Bob/y disputed/letter_1", "Ann Bob disputed"),
        ("Eliot.Mill_Floss.1860 Eliot.Romola.1863 Hardy.Tess.1891", "Eliot Eliot Hardy"),
        ("J.Austen_Emma Jane.Porter_Chiefs Mary.Lee_Mill", "J.Austen Jane.Porter Mary.Lee"),
        ("Ann_Emma_-_vol1 Ann_Emma_-_vol2 Ann_Hat_-_a_tale Ann_Mill", "Ann Ann Ann Ann"),
        ("Ann_Emma_1 Ann_Emma_2 Ann_Mill_1 Ann_Mill_2 Bob_Hat_1 Bob_Hat_2", "Ann " * 4 + "Bob Bob"),
    ],
)
def test_the_evident_reading(names, expected):
    naming = read_names(names.split())
    assert [label.author or "-" for label in naming.labels] == expected.split()
    assert not naming.doubt


def test_a_dash_with_spaces():
    labels = read_names(["Ann Lee - Mill", "Ann Ray - Road", "Bob_Hat - a tale"]).labels
    assert [label.author for label in labels] == ["Ann Lee", "Ann Ray", "Bob"]


@pytest.mark.parametrize(
    ("names", "first", "second"),
    [
        ("Spring/Ann_a|Spring/Bob_b|Winter/Ann_c|Winter/Bob_d", "Spring", "Ann"),
        ("Dickens/Bleak_House|Dickens/Hard_Times", "Dickens", "Bleak"),
        ("19c/Ann/a|19c/Bob/b|20c/Cat/c|20c/Dan/d", "19c", "Ann"),
        ("x1/ann/a|x1/bob/b|x2/ann/c|x2/bob/d", "x1", "ann"),
        ("1850_Ann_a|1851_Ann_b|1852_Bob_c|1853_Bob_d", "1850", "Ann"),
        ("Door - Ann|Hat - Ann|Mill - Bob|Road - Bob", "Door", "Ann"),
        ("may_lee_a|may_lee_b|may_ray_c|may_ray_d|tom_fox_e|tom_fox_f", "may", "may lee"),
    ],
)
def test_a_doubt_gives_both_readings_and_their_options(tmp_path, names, first, second):
    write(tmp_path, dict.fromkeys(names.split("|"), "x"))
    with pytest.raises(StylodistError, match=f"'{first}' or '{second}'") as refusal:
        open_corpus(tmp_path)
    patterns = str(refusal.value).split('"')[1::2]
    assert [open_corpus(tmp_path, each).texts[0].author for each in patterns] == [first, second]
    assert "could be" in open_corpus(tmp_path, need_authors=False).notes[0]


def test_a_label_does_not_depend_on_the_other_files(tmp_path):
    (folder := tmp_path / "dracor").mkdir()
    (folder / "a.xml").write_text(tei(["x"], "Ann Lee"))
    alone = authors(tmp_path)
    (folder / "b.xml").write_text(tei(["x"], "Anonymous"))
    (folder / "c.xml").write_text(tei(["x"], "Bob Ray"))
    (folder / "d.txt").write_text("x")
    assert authors(tmp_path) == [*alone, "", "Bob Ray", ""]


def test_a_tei_corpus_lends_its_author_and_ties_no_works(tmp_path):
    letter = tei(["x"], title="Letter").replace("<author></author>", "")
    header = (
        "<teiHeader><fileDesc><titleStmt><author>Ann</author></titleStmt></fileDesc></teiHeader>"
    )
    (tmp_path / "all.xml").write_text(
        f"<teiCorpus>{header}{letter * 2}{tei('y', 'Bob')}</teiCorpus>"
    )
    labels = [(text.author, text.work) for text in open_corpus(tmp_path).texts]
    assert labels == [("Ann", "all/1"), ("Ann", "all/2"), ("Bob", "all/3")]


def test_columns_of_metadata(tmp_path):
    folder = write(tmp_path / "corpus", {"a": "x"})
    (folder / "metadata.csv").write_text("filename,author-name,author-gender\na,Ann,F")
    assert authors(tmp_path) == ["Ann"]
    (folder / "metadata.csv").write_text("file,true author,stated author\na,Ann,Bob")
    with pytest.raises(StylodistError, match=r"true author, stated author.*--author-column"):
        authors(tmp_path)
    assert authors(tmp_path, columns=Columns(author="Stated author")) == ["Bob"]


def test_an_outside_text_has_an_author_only_on_evidence(tmp_path):
    known = open_corpus(write(tmp_path / "known", {"Ann_1": "x", "Bob_1": "x"}))

    def labels(folder, *names):
        place = write(tmp_path / folder, dict.fromkeys(names, "x"))
        return [text.author for text in outside_corpus(CorpusSettings(), place, known).texts]

    assert labels("a", "poem_1", "Winter_evening") == ["", ""]
    assert labels("b", "Ann_2", "Zed_1", "poem_1") == ["Ann", "Zed", ""]
    assert labels("c", "Zed/1", "Yan/1") == ["Yan", "Zed"]


def test_results_within_a_corpus_are_not_texts_and_hide_none(tmp_path):
    place = write(tmp_path / "c", {"Ann/a": "one two", "Bob/b": "two three"})
    stylodist.inspect(place).save(tmp_path / "out")
    for folder in ("", "Ann", "earlier"):
        for path in (tmp_path / "out").glob("*.*"):
            (place / folder).mkdir(exist_ok=True)
            (place / folder / path.name).write_bytes(path.read_bytes())
    write(place, {".stylodist-draft-1/Cat_c": "x"})
    files = {str(p.relative_to(place)): p.read_bytes() for p in place.rglob("*") if p.is_file()}
    (tmp_path / "c.zip").write_bytes(zipped(files))
    for given in (place, tmp_path / "c.zip"):
        corpus = open_corpus(given, need_authors=False)
        assert [text.id for text in corpus.texts] == ["Ann/a", "Bob/b"]
        assert not any("draft" in name for name in corpus.skipped)


def test_an_export_beside_its_source_is_skipped(tmp_path):
    (write(tmp_path, {"Ann_a": "x"}) / "Ann_a.pdf").write_bytes(printed(["x"]))
    (tmp_path / "c_CA_100_MFWs_Culled_0__Classic Delta_001.pdf").write_bytes(printed(["x"]))
    corpus = open_corpus(tmp_path)
    assert ([text.suffix for text in corpus.texts], len(corpus.skipped)) == ([".txt"], 2)


@pytest.mark.skipif(os.name == "nt", reason="links need privileges")
def test_links_in_a_circle_are_named(tmp_path):
    place = write(tmp_path / "c", {"Ann_a": "x"})
    write(tmp_path, {"Bob_beside": "x"})
    (place / "up").symlink_to("..")
    (place / "Ann_b.txt").symlink_to("Ann_b.txt")
    assert open_corpus(place).skipped == {
        "Ann_b.txt": "link that leads back to itself",
        "up": "link to a folder that holds it",
    }


def test_a_text_from_windows_unpickles_anywhere(tmp_path):
    (text,) = open_corpus(write(tmp_path, {"Ann_a": "x"})).texts
    assert pickle.loads(pickle.dumps(text)) == text
    pickled = pickle.dumps(replace(text, path=PureWindowsPath("C:/c/Ann_a.txt")))
    assert b"WindowsPath" not in pickled


def test_a_second_job_sees_what_was_added_to_a_store():
    class Caching(MemoryFileSystem):
        """It keeps its listings, as the clients of object stores do."""

        protocol = "caching"

        def ls(self, path, detail=True, **options):
            if path not in self.dircache:
                self.dircache[path] = super().ls(path, detail=True)
            listed = self.dircache[path]
            return listed if detail else [entry["name"] for entry in listed]

        def invalidate_cache(self, path=None):
            self.dircache.clear()

        @classmethod
        def _strip_protocol(cls, path):
            return super()._strip_protocol(str(path).removeprefix("caching://"))

    fsspec.register_implementation("caching", Caching, clobber=True)
    with pytest.warns(UserWarning, match="caching"):
        place = UPath("caching://added/c")
    for count in (1, 2):
        place.fs.pipe(f"/added/c/Ann_{count}.txt", b"x")
        assert len(open_corpus(place).texts) == count
