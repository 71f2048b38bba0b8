import os
import signal
import subprocess
import sys
from importlib.metadata import metadata
from pathlib import Path

import pytest

import stylodist
from stylodist.cli.main import main
from tests.clusters import wait_for
from tests.corpora import invented, write

SMALL = ["--lengths", "300", "--mfw", "20,50"]


def python(code, *arguments):
    command = [sys.executable, "-c", code, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def test_summary_and_default_folders(corpus, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for measure in ("burrows", "burrows", "cosine"):
        assert main(["sweep", "corpus", *SMALL, "--measures", measure]) == 0
        assert f"Use {measure} on the" in capsys.readouterr().out
    assert main(["run", "stylodist-sweep-2/job.toml"]) == 0
    assert sorted(p.name for p in tmp_path.iterdir())[1:] == [
        "stylodist-sweep",
        "stylodist-sweep-2",
    ]


def test_demo(tmp_path, capsys):
    assert main(["demo", "--lengths", "7071", "--mfw", "200", "--out", str(tmp_path)]) == 0
    assert "American Presidency Project" in capsys.readouterr().out
    result = stylodist.load(tmp_path)
    assert {"John Adams", "John Quincy Adams"} <= set(result.texts.author)
    assert result.summary.held_out.iloc[-1] > 0.5


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--measures burows", "--measures: unknown measure 'burows'. Did you mean 'burrows'?"),
        ("--lenghts 5", "Did you mean '--lengths'?"),
        ("--lengths 100 200", "commas"),
        ("--lengths 70000", "The longest that this corpus supports is 1,"),
        ("--lengths 2,500", "write 2500, not 2,500"),
        ("--mfw 1,050", "write 2500, not 2,500"),
        ("--mfw 1e3", "--mfw: cannot read '1e3'"),
        ("--overlap nan", "--overlap"),
        ("--workers 0", "--workers"),
        ("--tokenizer words", "'letters', 'whitespace'"),
        ("--tokenizer whitespace --punctuation", "does not go with"),
        ("--out corpus/Ann_0.txt/x", "Ann_0.txt is a file"),
        ("--out corpus", "--overwrite"),
    ],
)
def test_bad_options(corpus, options, message, monkeypatch, capsys):
    monkeypatch.chdir(corpus.parent)
    assert main(["sweep", "corpus", *options.split()]) == 2
    assert message in capsys.readouterr().err
    assert list(corpus.parent.iterdir()) == [corpus]


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        ({}, "does not exist"),
        ({"README": "x"}, "no texts in"),
        (invented("A"), "one author, 'A'"),
        (invented("AB", 1), "no author has two works"),
        (dict.fromkeys(["A_1", "A_2", "B_1"], ""), "no author has two works"),
        (dict.fromkeys(["A_1", "A_2", "B_1"], "the same words"), "share text"),
        (invented("A") | {"B_1": "123"}, "fewer than two authors"),
        (invented() | {"B_1": b"PK\x03\x04" + bytes(99)}, "B_1.txt is not plain text"),
        (invented() | {"B_1": "é слово ".encode() * 50 + b"\xd1"}, "B_1.txt is damaged"),
        (invented() | {"B_1": "我们今天去公园看花，天气很好。" * 50}, "without spaces"),
    ],
)
def test_bad_corpora(tmp_path, texts, message, capsys):
    assert main(["sweep", str(write(tmp_path / "c", texts)), "--out", str(tmp_path / "o")]) == 2
    assert message in capsys.readouterr().err
    assert not (tmp_path / "o").exists()


@pytest.mark.parametrize(
    ("job", "message"),
    [
        ("kind = ", "is not a TOML file"),
        ('corpus = "x"', "must say what job"),
        ('kind = "swep"', "Did you mean 'sweep'?"),
        ('kind = "sweep"\nformat = 99', "Upgrade"),
        ('kind = "sweep"\ncorpus = "x"\nmfv = 3', "Did you mean 'mfw'?"),
    ],
)
def test_bad_job_files(tmp_path, job, message, capsys):
    (tmp_path / "job.toml").write_text(job)
    assert main(["run", str(tmp_path / "job.toml")]) == 2
    assert message in capsys.readouterr().err


def test_every_mistake_in_a_job_file_is_reported_at_once(tmp_path, capsys):
    job = 'kind = "sweep"\ncorpus = "nowhere"\nmfv = 3\nmeasures = ["burows"]\nlengths = "9:1:1"'
    (tmp_path / "job.toml").write_bytes(job.replace("\n", "\r\n").encode("utf-16"))
    assert main(["run", str(tmp_path / "job.toml")]) == 2
    errors = capsys.readouterr().err
    assert all(x in errors for x in ("nowhere does not exist", "'mfw'?", "'burrows'?", "9:1:1"))


def test_options_replace_a_job_files_settings(corpus, tmp_path, capsys):
    (tmp_path / "job.toml").write_text('kind = "sweep"\nmfw = 7\nlengths = 100')
    job = ["run", str(tmp_path / "job.toml"), "--dry-run"]
    assert main(job) == 2
    assert "corpus is not given" in capsys.readouterr().err
    assert main([*job, "--corpus", str(corpus), "--lengths", "333"]) == 0
    assert "of 333 words" in capsys.readouterr().out


def test_a_job_too_large_for_memory_is_refused(addresses, tmp_path, capsys):
    options = ["--lengths", "1:400:1", "--overlap", "0.99", "--mfw", "1:3000:1"]
    assert main(["sweep", str(addresses), *options, "--out", str(tmp_path)]) == 2
    assert "GB, and this computer has" in capsys.readouterr().err


def test_help_loads_nothing_heavy():
    output = python(
        "import atexit, sys; from stylodist.cli.main import main;"
        "atexit.register(lambda: print(*sys.modules)); main(['sweep', '--help'])"
    )
    assert "--lengths" in output
    assert not {"numpy", "numba", "pandas", "dask", "matplotlib"} & set(output.split())


def test_the_embedded_run_opens_no_socket(corpus, tmp_path):
    output = python(
        "import sys; from stylodist.cli.main import main;"
        "sys.addaudithook(lambda e, _: e in ('socket.bind', 'socket.connect') and print('SOCKET'));"
        "main(sys.argv[1:])",
        *("sweep", corpus, *SMALL, "--out", tmp_path / "out"),
    )
    assert "Report:" in output
    assert "SOCKET" not in output


def test_ctrl_c_leaves_no_result(addresses, tmp_path):
    command = [sys.executable, "-m", "stylodist", "sweep", addresses, "--lengths", "15"]
    with subprocess.Popen(
        command,
        cwd=tmp_path,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        shown = b""
        while b"left" not in shown.partition(b"Comparing")[2] and (byte := process.stderr.read(1)):
            shown += byte
        process.send_signal(signal.SIGINT)
        shown += process.stderr.read()
    assert process.returncode == 130
    assert b"interrupted" in shown
    assert b"Traceback" not in shown
    assert not list(tmp_path.iterdir())


def test_ctrl_c_ends_the_parsing_processes_quietly(data, udpipe, tmp_path):
    poems = data("verse") / "poems_lemmas.jsonl"
    command = [
        sys.executable,
        "-m",
        "stylodist",
        "parse",
        poems,
        "--model",
        udpipe,
        "--workers",
        "2",
    ]
    # A shell starts background jobs deaf to Ctrl-C, and these tests may be one.
    hearing = {"preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
    job = subprocess.Popen(
        command, cwd=tmp_path, stderr=subprocess.PIPE, start_new_session=True, **hearing
    )
    wait_for(lambda: any(Path(os.environ["STYLODIST_CACHE"]).rglob("*.entry")))
    os.killpg(job.pid, signal.SIGINT)
    said = job.communicate(timeout=15)[1].decode()  # It ends when every process has let go of it.
    assert job.returncode == 130 and "interrupted" in said
    assert "Traceback" not in said and "Warning" not in said


@pytest.mark.parametrize(
    ("words", "extra"),
    [
        (["classify", "--models", "dense"], "networks"),
        (["classify", "--models", "catboost"], "catboost"),
        (["parse", "--verse"], "verse"),
        (["parse", "--model", "de_core_news_sm"], "spacy"),
        (["verify", "--embeddings", "x"], "embeddings"),
    ],
)
def test_a_missing_extra_gives_its_command(corpus, monkeypatch, capsys, words, extra):
    monkeypatch.setattr("stylodist.errors.find_spec", lambda _: None)
    assert main([words[0], str(corpus), *words[1:], "--out", str(corpus.parent / "out")]) == 2
    assert f'pip install "stylodist[{extra}]"' in capsys.readouterr().err
    assert extra in metadata("stylodist").get_all("Provides-Extra")
