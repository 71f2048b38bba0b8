import signal
import subprocess
import sys

import pytest

import stylodist
from stylodist.api.kinds import KINDS
from stylodist.cli.main import main
from stylodist.cli.options import option, parse


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["loop"], "cannot open loop"),
        (["corpus", "--out", "loop/x"], "cannot open loop/x"),
        (["~nouser/x"], "no such user"),
        ([""], "the path is empty"),
        (["corpus", "--out", ""], "--out: the path is empty"),
        (["x" * 5000], "cannot open xxx"),
        (["corpus", "--start-rank", "9" * 30], "--start-rank: the number is too large"),
        (["corpus", "--mfw", "9" * 5000], "--mfw"),
        (["corpus", "--device", "gpu"], "--device would have no effect: features runs only on"),
        (["corpus", "--overlap", "0.2"], "--overlap would have no effect"),
        (["corpus", "--scheduler", "x", "--workers", "2"], "--workers would have no effect"),
    ],
)
def test_a_bad_or_useless_value_is_named(corpus, arguments, message, monkeypatch, capsys):
    monkeypatch.chdir(corpus.parent)
    (corpus.parent / "loop").symlink_to("loop")
    assert main(["features", *arguments]) == 2
    assert message in capsys.readouterr().err
    assert {path.name for path in corpus.parent.iterdir()} == {"corpus", "loop"}


def test_a_job_file_with_a_useless_setting_runs_and_says_so(corpus):
    job = corpus.parent / "job.toml"
    job.write_text('kind = "features"\ncorpus = "corpus"\ndevice = "gpu"')
    with pytest.warns(UserWarning, match="device would have no effect"):
        assert stylodist.run(job).shape[0] == 9


def test_a_session_says_where_a_job_runs(corpus):
    with pytest.raises(stylodist.StylodistError, match="Give scheduler and workers to it"):
        stylodist.features(corpus, session=stylodist.Session(), workers=1)


@pytest.mark.parametrize("kind", KINDS.values(), ids=KINDS)
def test_every_option_of_a_command_works_under_run(kind, tmp_path):
    job = tmp_path / "job.toml"
    job.write_text(f'kind = "{kind.name}"')
    arguments = []
    expected = {"job": str(job)}
    for name, field in kind.settings.model_fields.items():
        if field.annotation is bool:
            values, expected[name] = [], True
        elif field.annotation == tuple[str, str] | None:
            values = expected[name] = ["one", "other"]
        else:
            values, expected[name] = ["one"], "one"
        arguments += [option(name), *values]
    assert parse(["run", str(job), *arguments]) == ("run", kind, expected)
    assert parse(["run", *arguments, str(job)]) == ("run", kind, expected)
    assert parse(["run", str(job), "--no-quiet"]).values["quiet"] is False


def test_explain_under_run(corpus, tmp_path):
    (tmp_path / "job.toml").write_text('kind = "distances"\ninput = "corpus"\nout = "out"')
    assert main(["run", str(tmp_path / "job.toml"), "--explain", "Ann_0", "Bob_1"]) == 0
    assert set(stylodist.load(tmp_path / "out").contributions.other_text) == {"Bob_1"}


@pytest.mark.parametrize("command", [*KINDS, "demo"])
def test_help_puts_the_everyday_options_first(command, capsys):
    with pytest.raises(SystemExit):
        main([command, "--help"])
    page = capsys.readouterr().out
    assert page.index("everyday options:") < page.index("--out OUT") < page.index("--seed SEED")
    assert ("--device auto" in page) == KINDS.get(command, KINDS["sweep"]).uses_gpu


@pytest.mark.skipif(sys.platform == "win32", reason="it sends a signal")
@pytest.mark.parametrize(
    "module", ["pydantic_core._pydantic_core", "numpy._core._multiarray_umath"]
)
def test_ctrl_c_while_libraries_load(corpus, module):
    code = (
        "import signal, sys; from stylodist.cli.main import script;"
        f"sys.addaudithook(lambda event, about: event == 'import' and about[0] == '{module}'"
        " and signal.raise_signal(signal.SIGINT)); script()"
    )
    ended = subprocess.run(
        [sys.executable, "-c", code, "inspect", corpus, "--dry-run"],
        capture_output=True,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    assert ended.returncode == 130
    assert ended.stderr.startswith("stylodist: interrupted") and "Traceback" not in ended.stderr


def test_check_gpu_without_a_card_says_why(capsys, monkeypatch):
    monkeypatch.setitem(sys.modules, "cupy", None)
    assert main(["check-gpu"]) == 2
    assert "cupy" in capsys.readouterr().err.lower()


@pytest.mark.parametrize("name", stylodist.__all__)
def test_every_public_name_exists(name):
    assert getattr(stylodist, name).__name__ == name
