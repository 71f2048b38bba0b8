import shlex
import subprocess
import sys
from importlib.util import find_spec

import pytest
import yaml

import stylodist
from stylodist import source
from stylodist.api.jobfile import read_job
from tests.clusters import ROOT
from tests.conftest import missing
from tests.corpora import invented, write

DEPLOY = ROOT / "deploy"


def load(name):
    return yaml.safe_load((DEPLOY / name).read_text())


def strict(schema):
    """A custom resource's schema lets a misspelt key pass."""
    if isinstance(schema, dict):
        schema = {key: strict(value) for key, value in schema.items()}
        if schema.get("type") == "object" and "properties" in schema:
            schema.setdefault("additionalProperties", False)
    return schema


def test_compose_fits_its_schema():
    if not find_spec("check_jsonschema"):
        missing("the ci extra")
    command = ["-m", "check_jsonschema", "--builtin-schema", "vendor.compose-spec"]
    subprocess.run([sys.executable, *command, DEPLOY / "compose.yaml"], check=True)


def test_the_daskjob_fits_its_schema():
    crd = next((ROOT / ".venv/crds").rglob("crds/daskjob.yaml"), None) or missing("`make ci`")
    from jsonschema import ValidationError, validate

    schema = strict(
        yaml.safe_load(crd.read_text())["spec"]["versions"][0]["schema"]["openAPIV3Schema"]
    )
    job = {"spec": load("daskjob.yaml")["spec"]}
    validate(job, schema)
    job["spec"]["cluster"]["spec"]["worker"]["replica"] = 1
    with pytest.raises(ValidationError):
        validate(job, schema)


def test_nothing_is_exposed_and_dask_knows_every_option():
    from distributed.cli import dask_scheduler, dask_worker

    services, cluster = (
        load("compose.yaml")["services"],
        load("daskjob.yaml")["spec"]["cluster"]["spec"],
    )
    assert not [name for name, service in services.items() if "ports" in service]
    assert cluster["scheduler"]["service"]["type"] == "ClusterIP"
    assert load("tls.yaml")["distributed"]["comm"]["require-encryption"]
    assert "DASK_CONFIG=/etc/stylodist/tls.yaml" in shlex.split(
        (DEPLOY / "Dockerfile").read_text(), True
    )
    commands = [service["command"] for service in services.values() if "command" in service]
    commands += [part["spec"]["containers"][0]["args"] for part in cluster.values()]
    for _, role, *arguments in commands:
        main = {"scheduler": dask_scheduler.main, "worker": dask_worker.main}[role]
        options = main.make_context(role, arguments).params
        assert options["dashboard_address"] == "127.0.0.1:0"
        assert not options["preload_argv"]  # Where Dask puts the options that it does not know.
        assert role == "worker" or options["protocol"] == "tls"


def test_compose_builds_each_image_once_and_shares_the_work():
    services = load("compose.yaml")["services"].values()
    built = [service["image"] for service in services if "build" in service]
    assert sorted(built) == sorted({service["image"] for service in services})
    for service in services:
        assert "${WORK:-.}:/data" in service["volumes"]
        assert service["environment"]["STYLODIST_CACHE"].startswith("/data/")


def test_a_daskjob_can_fail_and_its_workers_see_the_data():
    spec = load("daskjob.yaml")["spec"]
    job = spec["job"]["spec"]
    worker = spec["cluster"]["spec"]["worker"]["spec"]
    assert job["restartPolicy"] == "Never"
    assert worker["volumes"] == job["volumes"]
    assert worker["containers"][0]["volumeMounts"] == job["containers"][0]["volumeMounts"]


def test_a_checkout_with_windows_line_endings_is_the_same_software(tmp_path, monkeypatch):
    fingerprints = []
    for text in (b"one = 1\ntwo = 2\n", b"one = 1\r\ntwo = 2\r\n", b"one = 1\ntwo = 3\n"):
        (tmp_path / "module.py").write_bytes(text)
        monkeypatch.setattr(source, "__file__", str(tmp_path / "source.py"))
        fingerprints.append(source.fingerprint.__wrapped__(""))
    assert fingerprints[0] == fingerprints[1] != fingerprints[2]


# Those that classify need parsers, and are run with the tests of classification.
JOBS = [job for job in sorted(ROOT.glob("jobs/*.toml")) if read_job(job).kind.name != "classify"]


@pytest.mark.parametrize("job", JOBS, ids=lambda job: job.stem)
def test_every_job_file_runs(job, tmp_path):
    kind, texts = read_job(job).kind.name, invented("AB", 3, 6000)
    if kind == "segment":
        text = {"x": f"{texts.pop('A_2')} {texts.pop('B_2')}"}
        given = {"candidates": texts} if job.stem == "kinsmen" else {}
        assert len(stylodist.run(job, text=text, quiet=True, **given).segments) == 2
        return
    given = {"disputed": {"x": texts.pop("B_2")}} if kind == "attribute" else {}
    result = stylodist.run(job, corpus=write(tmp_path, texts), quiet=True, **given)
    if kind == "sweep":
        assert result.summary.family.nunique() == 7
        assert result.settings["punctuation"] == (job.stem != "greek")
    elif kind == "attribute":
        assert result.verdicts.author[0] == "B" and result.shares.method.nunique() >= 7
    else:
        assert result.about.measure[0] == "spearman-delta" and len(result.merges) == 5
