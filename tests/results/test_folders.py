"""Real jobs' folders: what they may replace, what damage does, and how they travel."""

import shutil
from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import pytest

import stylodist
from stylodist import DamagedResultError, FolderInUseError, StylodistError
from stylodist.api.executing import execute
from stylodist.api.kinds import KINDS
from stylodist.cli.main import main
from stylodist.engine import arrays
from stylodist.results import matrixfiles
from stylodist.results.jobfile import format_job, read_stored_job
from stylodist.studies.matrices import plan as matrix_plan
from tests.corpora import invented, write
from tests.results.jobs import visible

TEXTS = invented(("Ann", "Éloïse", "Фет"), 2, 400)


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    root = tmp_path_factory.mktemp("saved")
    with pytest.MonkeyPatch.context() as patched:
        patched.setenv("STYLODIST_CACHE", str(tmp_path_factory.mktemp("cache")))
        corpus = write(root / "data" / "novels", TEXTS)
        stylodist.features(corpus, mfw=20, out=root / "features")
        stylodist.sweep(corpus, measures="burrows", mfw=20, lengths=150, out=root / "sweep")
        patched.setattr(matrixfiles, "CSV_CELLS", 1)
        patched.setattr(arrays, "TILE_ROWS", 3)
        stylodist.distances(corpus, mfw=20, out=root / "zarr")
    return root


@pytest.fixture
def project(saved, tmp_path, monkeypatch):
    copy = shutil.copytree(saved, tmp_path / "project")
    monkeypatch.chdir(copy)
    return copy


def sheet():
    return pd.DataFrame({"text": TEXTS.values(), "author": [name[:-2] for name in TEXTS]})


@pytest.mark.parametrize(
    ("command", "victim"),
    [
        ("inspect texts.csv --out .", "texts.csv"),
        ("inspect link/texts.csv --out link", "texts.csv"),
        ("classify data/novels --test test.csv --brief --features words --out .", "test.csv"),
        ("distances features/frequencies.csv --out features", "frequencies.csv"),
        ("features data/novels --stop-words wordlist.csv --out .", "wordlist.csv"),
        ("run job.toml --out .", "job.toml"),
        ("features pages --out pages", "report.html"),
    ],
)
def test_no_option_replaces_a_jobs_own_input(project, command, victim, capsys):
    sheet().to_csv("texts.csv", index=False)
    sheet().assign(text=invented(seed=5, works=2).values()).to_csv("test.csv", index=False)
    Path("wordlist.csv").write_text("bala")
    Path("job.toml").write_text('kind = "features"\ncorpus = "data/novels"')
    write(project / "pages", TEXTS).joinpath("report.html").write_text("<p>bala dina</p>")
    Path("link").mkdir()
    Path("link/texts.csv").symlink_to(project / "texts.csv")
    before = visible(project)
    assert main([*command.split(), "--overwrite"]) == 2
    assert f"{victim}, which this job reads" in capsys.readouterr().err
    assert before.items() <= visible(project).items()
    assert "record" not in Path("job.toml").read_text()


def test_saving_later_does_not_replace_an_input_either(project):
    for table in ("features/frequencies.csv", stylodist.load("features")):
        with pytest.raises(StylodistError, match="which this job reads"):
            stylodist.distances(table).save("features", overwrite=True)


def test_a_result_is_repeated_in_place_unless_its_job_file_was_edited(project):
    assert main(["run", "features", "--out", "features"]) == 0
    job = Path("features/job.toml")
    job.write_text("# My notes.\n" + job.read_text("utf-8"), "utf-8")
    with pytest.raises(StylodistError, match=r"job\.toml, which this job reads"):
        stylodist.run("features", out="features", overwrite=True)
    with pytest.warns(UserWarning, match="was edited"):
        stylodist.load("features")


def test_the_folder_is_reserved_before_the_work_starts(project):
    def another_job(folder):
        with pytest.raises(FolderInUseError):
            stylodist.features("data/novels", out=folder, overwrite=True)
        folder.mkdir()
        (folder / "notes.txt").write_text("saved meanwhile")

    with pytest.warns(UserWarning, match="kept, whole, in .*default-2"):
        result = execute(
            KINDS["features"],
            {"corpus": "data/novels"},
            default_out=Path("default"),
            on_reserved=another_job,
        )
    assert result.folder == project / "default-2"
    assert stylodist.load(result.folder).shape == result.shape


def test_identical_matrices_for_two_folders_share_no_draft(project, monkeypatch):
    monkeypatch.setattr(matrixfiles, "CSV_CELLS", 1)
    monkeypatch.setattr(arrays, "TILE_ROWS", 3)
    job = {"input": "data/novels", "mfw": 20, "workers": 1}
    tile = arrays.tile
    calls = []

    def overtaken(*arguments, **options):
        calls.append(1)
        if len(calls) == 3:
            stylodist.distances(out="z/b", **job)
        return tile(*arguments, **options)

    monkeypatch.setattr(arrays, "tile", overtaken)
    stylodist.distances(out="z/a", **job)
    expected = stylodist.load("zarr").compute()
    for name in ("z/a", "z/b"):
        pd.testing.assert_frame_equal(stylodist.load(name).compute(), expected)


def test_a_matrix_resumes_on_a_disk_that_its_own_tiles_fill(project, monkeypatch):
    for module in (matrixfiles, matrix_plan):
        monkeypatch.setattr(module, "CSV_CELLS", 1)
    job = {"input": "data/novels", "mfw": 20, "out": "z"}
    with monkeypatch.context() as patched:
        patched.setattr("stylodist.api.result.images_of", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            stylodist.distances(**job)
    (tile,) = project.glob(".stylodist-draft-z/new/distances.zarr/c/*/*")
    tile.with_name("0.1234.partial").write_bytes(b"killed")
    tile.write_bytes(bytes(tile.stat().st_size - 1) + b"x")
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=10))
    stylodist.distances(**job)
    assert not [*project.rglob(".*"), *project.rglob("*.partial")]
    pd.testing.assert_frame_equal(stylodist.load("z").compute(), stylodist.load("zarr").compute())


@pytest.mark.parametrize("out", ["data/novels", "data/novels/Ann", "data/novels/results"])
def test_results_in_the_corpus_are_not_texts_and_hide_no_author(project, out):
    write(project / "data" / "novels" / "Ann", {"third": invented(seed=3)["Ann_0"]})
    first = stylodist.features("data/novels", mfw=5, out=out, overwrite=True)
    again = stylodist.features("data/novels", mfw=5)
    assert list(again.rows) == list(first.rows)
    assert "Ann/third" in again.rows


DAMAGE = {
    "deleted": Path.unlink,
    "cut": lambda path: path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3]),
    "changed": lambda path: path.write_bytes(path.read_bytes()[:9] + path.read_bytes()[:8:-1]),
}


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize(
    "name",
    [
        "features/frequencies.csv",
        "features/wordlist.csv",
        "sweep/neighbours.parquet",
        "zarr/distances.zarr/c/1/0",
        "zarr/distances.zarr/zarr.json",
    ],
)
def test_damage_is_named(project, name, damage):
    DAMAGE[damage](project / name)
    folder, file = name.split("/")[:2]
    with pytest.raises(DamagedResultError, match=file):
        stylodist.load(folder).compute()


def test_a_job_file_cut_anywhere_gives_no_smaller_result(project):
    job = Path("features/job.toml")
    lines = job.read_bytes().splitlines(keepends=True)
    for kept in range(len(lines)):
        job.write_bytes(b"".join(lines[:kept]))
        with pytest.raises(StylodistError, match=r"job\.toml|job file"):
            stylodist.load("features")


def test_files_that_change_after_loading_are_not_read_as_the_same_result(project):
    sweep = stylodist.load("sweep")
    matrix = stylodist.load("zarr")
    DAMAGE["cut"](project / "sweep/neighbours.parquet")
    DAMAGE["deleted"](project / "zarr/distances.zarr/c/1/0")
    for read in (lambda: sweep.neighbours, matrix.compute, matrix.array.compute):
        with pytest.raises(DamagedResultError):
            read()


def test_line_endings_changed_on_the_way_are_no_damage(project):
    expected = stylodist.load("features").compute()
    for path in [*project.glob("features/*.csv"), project / "features/job.toml"]:
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    pd.testing.assert_frame_equal(stylodist.load("features").compute(), expected)


@pytest.mark.parametrize("name", ["../beside", "..\\beside", "/beside", "C:beside", "link/beside"])
@pytest.mark.parametrize("key", ["columns", "matrix", "others", "files"])
def test_nothing_that_a_folder_names_reaches_outside_it(project, name, key):
    shutil.copy("features/about.csv", "beside.csv")
    Path("features/link").symlink_to(project)
    job = read_stored_job(project / "features/job.toml")
    job.record[key] = {
        "columns": job.record["columns"] | {name: job.record["columns"]["about"]},
        "matrix": f"{name}.csv",
        "others": [f"{name}.csv"],
        "files": job.record["files"] | {f"{name}.csv": job.record["files"]["about.csv"]},
    }[key]
    job.path.write_bytes(format_job(job.kind, job.settings, job.record))
    with pytest.raises(DamagedResultError, match="outside its folder"):
        stylodist.load("features")


@pytest.mark.filterwarnings("error::UserWarning")
def test_results_sent_with_their_corpus_repeat_there(project):
    repeated = stylodist.run("features")
    assert repeated.settings["corpus"] == str(project / "data" / "novels")
    pd.testing.assert_frame_equal(repeated.compute(), stylodist.load("features").compute())


def test_results_moved_alone_find_their_corpus_or_ask_for_it(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    corpus = write(tmp_path / "home" / "novels", TEXTS)
    stylodist.distances(corpus, out=tmp_path / "home" / "out")
    (tmp_path / "a/b/c").mkdir(parents=True)
    moved = shutil.move(tmp_path / "home" / "out", tmp_path / "a/b/c/out")
    assert stylodist.run(moved).settings["input"] == str(corpus)
    renamed = corpus.rename(tmp_path / "renamed")
    assert main(["run", str(moved), "--dry-run"]) == 2
    assert "give its place with --corpus" in capsys.readouterr().err
    assert main(["run", str(moved), "--dry-run", "--corpus", str(renamed)]) == 0


def test_reports_show_no_private_paths(saved, project):
    table = pd.read_csv("features/frequencies.csv").assign(genre="novel")
    table.to_csv("table.csv", index=False)
    stylodist.distances("table.csv", out="from-table")
    for report in project.glob("*/report.html"):
        page = report.read_text("utf-8")
        assert saved.name not in page and project.parent.name not in page
    assert "in table.csv: genre" in (project / "from-table/report.html").read_text("utf-8")


def test_csv_tells_excel_its_encoding_and_reads_back(project):
    for name in ("texts", "frequencies"):
        assert Path(f"features/{name}.csv").read_bytes().startswith(b"\xef\xbb\xbftext,")
        assert list(pd.read_csv(f"features/{name}.csv").text) == sorted(TEXTS)
    assert Path("features/about.csv").read_bytes().startswith(b"features,")
    assert list(stylodist.distances("features/frequencies.csv").rows) == sorted(TEXTS)


def test_a_repeated_job_says_when_the_same_files_now_count_differently(project):
    job = read_stored_job(project / "features/job.toml")
    job.path.write_bytes(format_job(job.kind, job.settings, job.record | {"counts": "other"}))
    with pytest.warns(UserWarning, match="their counts differ"):
        stylodist.run("features")


@pytest.mark.parametrize("name", ["features", "sweep", "zarr"])
def test_a_later_release_reads_the_report_from_todays_page(project, name, monkeypatch):
    today = stylodist.load(name).report
    monkeypatch.setattr(stylodist, "__version__", "99.0.0")
    later = stylodist.load(name)
    assert later.stored
    for part in ("title", "subject", "headline", "legend"):
        assert getattr(later.report, part) == getattr(today, part)
    assert list(map(list, later.report.table.rows)) == list(map(list, today.table.rows))
    assert later.figures.keys() == today.drawings().keys()
