"""Folders that 0.1.0 and 0.2.0 wrote."""

import shutil
import warnings
from hashlib import sha256
from pathlib import Path

import pandas as pd
import pytest

import stylodist
from stylodist.api.kinds import KINDS
from stylodist.results import migrations
from stylodist.results.jobfile import NAME, read_stored_job

STORED = Path(__file__).parents[1] / "api" / "format-1"


@pytest.fixture
def project(tmp_path):
    shutil.unpack_archive(STORED / "project.zip", tmp_path / "project")
    return tmp_path / "project"


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != "job.toml")
    return {path.relative_to(folder): path.read_bytes() for path in files}


def test_every_earlier_format_has_its_step():
    assert len(migrations._STEPS) == migrations.FORMAT - 1


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("kind", ["explore", "distances"])
def test_an_old_folder_keeps_its_report_and_figures(project, kind, tmp_path):
    before = contents(project / kind)
    old = stylodist.load(project / kind)
    copy = stylodist.load(old.save(tmp_path / "copy"))
    assert contents(tmp_path / "copy") == contents(project / kind) == before
    for result in (old, copy):
        assert result.report.headline in (project / kind / "report.html").read_text("utf-8")
        assert "A_0" in repr(result) or "4 texts" in repr(result)
        assert "<iframe sandbox" in result._repr_html_()
        assert set(result.figures) == {path.stem for path in project.glob(f"{kind}/figures/*")}
    name, figure = next(iter(copy.figures.items()))
    figure.savefig(tmp_path / "figure.svg")
    assert (tmp_path / "figure.svg").read_bytes() == before[Path(f"figures/{name}.svg")]
    if kind == "distances":
        assert old.shape == (4, 4) and old.compute().iloc[0, 1] > 0
        pd.testing.assert_frame_equal(copy.compute(), old.compute())


def test_an_old_job_repeats_beside_its_corpus_on_another_computer(project):
    """It also has an overlap without a length, which is refused today."""
    with pytest.warns(UserWarning, match="is not there, so .* is used") as said:
        repeated = stylodist.run(project / "distances")
    assert len(said) == 1
    pd.testing.assert_frame_equal(
        repeated.compute(), stylodist.load(project / "distances").compute()
    )


def test_an_old_job_says_when_its_counts_differ(project):
    texts = project / "distances" / "texts.csv"
    job = project / "distances" / "job.toml"
    before = sha256(texts.read_bytes()).hexdigest()
    table = pd.read_csv(texts)
    table.assign(words=table.words + 1).to_csv(texts, index=False)
    job.write_text(job.read_text().replace(before, sha256(texts.read_bytes()).hexdigest()))
    with pytest.warns(UserWarning, match="counts differ from those that stylodist 0.2.0"):
        stylodist.run(job, input=project / "corpus")
    with warnings.catch_warnings(action="error", category=UserWarning):
        stylodist.run(job, input=project / "corpus", mfw=5)


@pytest.mark.parametrize(
    "kind", ["attribute", "explore", "contrast", "classify", "verify", "parse", "sweep", "features"]
)
def test_the_settings_of_every_old_job_are_still_valid(kind, tmp_path):
    shutil.unpack_archive(STORED / "studies.zip", tmp_path)
    stored = read_stored_job((tmp_path if (tmp_path / kind).exists() else STORED) / kind / NAME)
    model = KINDS[kind].settings
    inputs = dict.fromkeys(model.paths() & stored.settings.keys(), tmp_path)
    assert model.parse(stored.settings | inputs).saved().keys() >= stored.settings.keys()
