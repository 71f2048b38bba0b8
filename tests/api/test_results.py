import csv
import inspect
import re
import shutil
import tomllib
from pathlib import Path

import pandas as pd
import pytest

import stylodist
from stylodist import StylodistError
from stylodist.api import result as result_module
from tests.corpora import SMALL, invented, write

JOB = SMALL | {"measures": "burrows,labbe"}


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_tables_have_the_public_columns(corpus, tmp_path):
    stylodist.sweep(corpus, out=tmp_path / "out", **JOB)
    for name, start in {
        "tpr": "measure,mfw,length,author,fragments,correct,tpr",
        "summary": "family,length,best,held_out,mean_rank",
    }.items():
        assert (tmp_path / "out" / f"{name}.csv").read_text("utf-8-sig").startswith(start)
    assert "\nlabbe,,150,Ann," in (tmp_path / "out" / "tpr.csv").read_text()


def test_a_result_opens_whole_and_its_job_repeats(tmp_path):
    texts = invented(["=SUM(A1)", "'-x", "NA", "007"])
    texts = {name: "null nan " + text for name, text in texts.items()}
    first = stylodist.sweep(
        write(tmp_path / "c", texts), out=tmp_path / "out", mfw=900, lengths=300, quiet=True
    )
    for other in (stylodist.load(tmp_path / "out"), stylodist.run(tmp_path / "out" / "job.toml")):
        assert other.settings == first.settings
        for name in [*first.tables, "neighbours"]:
            pd.testing.assert_frame_equal(getattr(other, name), getattr(first, name), obj=name)
    for path in (tmp_path / "out").glob("*.csv"):
        cells = [cell for row in csv.reader(path.read_text("utf-8").splitlines()) for cell in row]
        words = [cell for cell in cells if not re.fullmatch(r"-[\d.e-]+", cell)]
        assert not [word for word in words if word.startswith(("=", "+", "-", "@"))]


def test_a_job_file_holds_nothing_about_where_it_ran(corpus, tmp_path):
    stylodist.sweep(corpus, out=tmp_path / "out", workers=1, **JOB)
    job = tomllib.loads((tmp_path / "out" / "job.toml").read_text())
    assert (job["kind"], job["format"], job["lengths"]) == ("sweep", 2, [150, 300])
    assert not {"scheduler", "workers", "out"} & job.keys()
    assert len(job["record"]["inputs"]) == 9
    write(corpus, {"Ann_0": "changed"})
    with pytest.warns(UserWarning, match="changed since this job was first run: Ann_0"):
        stylodist.run(tmp_path / "out")


def test_paths_are_relative_to_the_job_file(corpus, tmp_path):
    (tmp_path / "my.toml").write_text('kind = "sweep"\ncorpus = "corpus"\nout = "o"\nmfw = 9\n')
    assert stylodist.run(tmp_path / "my.toml", lengths=300).folder == tmp_path / "o"


@pytest.mark.parametrize(
    ("kind", "shape"), [("sweep", (16, 10)), ("distances", (4, 4)), ("features", (4, 5))]
)
def test_a_folder_of_format_1_opens(tmp_path, kind, shape):
    result = stylodist.load(Path(__file__).parent / "format-1" / kind)
    assert (result.neighbours if kind == "sweep" else result.compute()).shape == shape
    assert "report.html" in {path.name for path in result.save(tmp_path / "copy").iterdir()}


@pytest.mark.parametrize(
    "kind", ["attribute", "explore", "contrast", "classify", "verify", "parse"]
)
def test_a_study_of_format_1_opens(tmp_path, kind):
    shutil.unpack_archive(Path(__file__).parent / "format-1/studies.zip", tmp_path)
    result = stylodist.load(tmp_path / kind)
    assert {f"{name}.csv" for name in result.tables} == {
        p.name for p in result.folder.glob("*.csv")
    }
    assert "no longer in the folder" in repr(result)


def test_an_attributor_of_format_1_opens():
    attributor = stylodist.Attributor.load(Path(__file__).parent / "format-1/attributor.npz")
    (found,) = attributor.predict_proba(["bal dan kir mos " * 20])
    assert found == pytest.approx([0.04288, 0.83361, 0.05337, 0.03869, 0.03145], abs=1e-3)


def test_a_result_that_names_no_typography_is_repeated_as_printed():
    job = Path(__file__).parent / "format-1/features"
    with pytest.warns(UserWarning, match="changed"):
        words = stylodist.run(job, corpus={"A_1": "ёж еж"}).wordlist.word
    assert set(words) == {"ёж", "еж"}


def test_nothing_is_overwritten_unasked(corpus, tmp_path):
    out = tmp_path / "out"
    for _ in range(2):
        result = stylodist.sweep(corpus, out=out, **JOB)
    before = contents(out)
    with pytest.raises(StylodistError, match="results of another job"):
        stylodist.sweep(corpus, out=out, **JOB | {"mfw": 7})
    assert contents(out) == before

    (out / "summary.csv").write_text("my edits")
    with pytest.raises(StylodistError, match=r"edited \(summary.csv\)"):
        result.save(out)
    with pytest.raises(StylodistError, match=r"Ann_0\.txt"):
        result.save(corpus)

    (out / "notes.txt").write_text("mine")
    stylodist.sweep(corpus, out=out, overwrite=True, **JOB | {"measures": "labbe"})
    assert (out / "notes.txt").read_text() == "mine"
    assert not (out / "figures" / "tpr-by-mfw.svg").exists()
    assert set(stylodist.load(out).tpr.measure) == {"labbe"}


@pytest.mark.parametrize("failure", [KeyboardInterrupt(), OSError(28, "No space left on device")])
def test_a_failed_save_leaves_everything_as_it_was(corpus, tmp_path, monkeypatch, failure):
    result = stylodist.sweep(corpus, out=tmp_path / "old", **JOB)
    before, names = contents(tmp_path), set(tmp_path.rglob("*"))

    def fail(*_):
        raise failure

    monkeypatch.setattr(result_module, "as_html", fail)
    for name in ("old", "new"):
        with pytest.raises((KeyboardInterrupt, StylodistError)):
            result.save(tmp_path / name)
    assert (contents(tmp_path), set(tmp_path.rglob("*"))) == (before, names)


def test_keywords(corpus):
    assert inspect.signature(stylodist.sweep).parameters["mfw"].default == "100:3200:50"
    with pytest.raises(StylodistError, match=r"(?s)overlap.*Did you mean 'lengths'"):
        stylodist.sweep(corpus, length=100, overlap=1)
    with pytest.raises(StylodistError, match="not a matrix"):
        stylodist.sweep(stylodist.features(corpus))
