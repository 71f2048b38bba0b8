"""Jobs whose corpus, cache and results are on a real S3 server, on loopback."""

import logging
import os
from uuid import uuid4

import numpy as np
import pandas as pd
import pytest

import stylodist
from stylodist import StylodistError
from stylodist.engine import arrays, remembering
from stylodist.results import matrixfiles
from tests.api.test_submitting import Endless
from tests.clusters import ended, wait_for
from tests.conftest import needs
from tests.corpora import invented
from tests.engine.test_runner import assert_same

SWEEP = {"lengths": 300, "mfw": 40, "measures": "manhattan", "quiet": True}
TEXTS = invented()


@pytest.fixture(scope="module")
def s3(tmp_path_factory):
    """Another user of the server. No client can find any other endpoint or credentials."""
    needs("moto", "flask", "flask_cors", "s3fs")
    folder = tmp_path_factory.mktemp("aws")
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith(("AWS_", "FSSPEC_")) or name.lower().endswith("_proxy"):
                patch.delenv(name)
        patch.setenv("AWS_ACCESS_KEY_ID", "dummy")
        patch.setenv("AWS_SECRET_ACCESS_KEY", "dummy")
        patch.setenv("AWS_DEFAULT_REGION", "us-east-1")
        patch.setenv("AWS_EC2_METADATA_DISABLED", "true")
        for name in ("AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE", "BOTO_CONFIG"):
            patch.setenv(name, str(folder / "absent"))
        patch.setenv("FSSPEC_CONFIG_DIR", str(folder))
        patch.setenv("XDG_CACHE_HOME", str(folder))  # For drafts, while the cache is a URL.
        import fsspec
        from moto.server import ThreadedMotoServer
        from s3fs import S3FileSystem

        logging.getLogger("werkzeug").setLevel(logging.ERROR)
        server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
        server.start()
        endpoint = f"http://127.0.0.1:{server.get_host_and_port()[1]}"
        for name in ("AWS_ENDPOINT_URL", "AWS_ENDPOINT_URL_S3", "FSSPEC_S3_ENDPOINT_URL"):
            patch.setenv(name, endpoint)
        patch.setitem(fsspec.config.conf, "s3", {"endpoint_url": endpoint})
        S3FileSystem.clear_instance_cache()
        yield S3FileSystem(skip_instance_cache=True, use_listings_cache=False)
        S3FileSystem.clear_instance_cache()
        server.stop()


@pytest.fixture
def bucket(s3, monkeypatch):
    url = f"s3://{uuid4().hex}"
    s3.mkdir(url)
    s3.pipe({f"{url}/corpus/{name}.txt": text.encode() for name, text in TEXTS.items()})
    monkeypatch.setenv("STYLODIST_CACHE", f"{url}/cache")
    return url


def test_a_sweep_and_a_text_added_since(s3, bucket):
    stylodist.sweep(f"{bucket}/corpus", out=f"{bucket}/first", **SWEEP)
    assert stylodist.cache().entries == len(s3.find(f"{bucket}/cache")) > 0
    assert not [name for name in s3.find(bucket) if "draft" in name]
    assert_same(stylodist.load(f"{bucket}/first"), stylodist.run(f"{bucket}/first", quiet=True))

    s3.pipe(f"{bucket}/corpus/Ann_new.txt", invented(seed=1)["Ann_0"].encode())
    with pytest.warns(UserWarning, match="changed since this job was first run: Ann_new"):
        stylodist.run(f"{bucket}/first", out=f"{bucket}/first", overwrite=True, quiet=True)
    assert set(stylodist.load(f"{bucket}/first").texts.text) == {*TEXTS, "Ann_new"}
    assert stylodist.cache(clear=True).entries == 0


def test_a_zarr_matrix(s3, bucket, monkeypatch):
    monkeypatch.setattr(matrixfiles, "CSV_CELLS", 0)
    monkeypatch.setattr(arrays, "TILE_ROWS", 5)
    job = {"measure": "manhattan", "quiet": True}
    stylodist.distances(f"{bucket}/corpus", out=f"{bucket}/matrix", **job)
    assert len(s3.find(f"{bucket}/matrix/distances.zarr/c")) == 4
    expected = stylodist.distances(TEXTS, **job).compute()
    pd.testing.assert_frame_equal(stylodist.load(f"{bucket}/matrix").compute(), expected)
    s3.rm_file(f"{bucket}/matrix/distances.zarr/c/1/0")
    with pytest.raises(stylodist.DamagedResultError):
        stylodist.load(f"{bucket}/matrix").compute()


def test_a_saved_attributor(s3, bucket, monkeypatch):
    monkeypatch.setattr(remembering, "SAVED_AFTER_SECONDS", 0)
    texts = list(TEXTS.values())
    authors = [name.partition("_")[0] for name in TEXTS]
    fitted = stylodist.Attributor().fit(texts, authors)
    assert s3.find(f"{bucket}/cache")
    fitted.save(f"{bucket}/models/novelists.npz")
    loaded = stylodist.Attributor.load(f"{bucket}/models/novelists.npz")
    np.testing.assert_array_equal(loaded.predict_proba(texts[:2]), fitted.predict_proba(texts[:2]))


def test_a_submitted_job_file_with_relative_paths(s3, bucket):
    text = 'kind = "inspect"\ncorpus = "../corpus"\nout = "../results"\n'
    s3.pipe(f"{bucket}/jobs/job.toml", text.encode())
    done = ended(stylodist.submit(f"{bucket}/jobs/job.toml").id)
    assert (done.state, str(done.folder)) == ("done", f"{bucket}/results")
    assert set(stylodist.load(done.folder).texts.text) == set(TEXTS)


def test_a_cancelled_job_leaves_nothing(s3, bucket):
    s3.pipe(f"{bucket}/job.toml", b'kind = "inspect"\nout = "results"\n')
    job = stylodist.submit(f"{bucket}/job.toml", corpus=Endless(TEXTS))
    wait_for(lambda: stylodist.status(job.id).stage == "Reading")
    assert s3.find(f"{bucket}/results")
    assert stylodist.cancel(job.id).state == "cancelled"
    assert not s3.find(f"{bucket}/results")


def test_a_mistyped_bucket_is_not_created(s3, bucket, monkeypatch):
    with pytest.raises(StylodistError, match="there is no bucket 'mistyped'"):
        stylodist.sweep(f"{bucket}/corpus", out="s3://mistyped/results", **SWEEP)
    monkeypatch.setenv("STYLODIST_CACHE", "s3://mistyped/cache")
    stylodist.sweep(f"{bucket}/corpus", **SWEEP)
    assert not s3.exists("mistyped")


@pytest.mark.parametrize("place", ["corpus", "out", "job", "cache"])
def test_missing_credentials_are_named(s3, bucket, corpus, monkeypatch, tmp_path, place):
    monkeypatch.delenv("AWS_ACCESS_KEY_ID")
    monkeypatch.delenv("AWS_SECRET_ACCESS_KEY")
    if place != "cache":
        monkeypatch.setenv("STYLODIST_CACHE", str(tmp_path / "cache"))
    s3.clear_instance_cache()
    try:
        with pytest.raises(StylodistError, match=f"{bucket}.*credentials"):
            if place == "job":
                stylodist.run(f"{bucket}/job.toml")
            given = {} if place == "cache" else {place: f"{bucket}/corpus"}
            stylodist.sweep(**{"corpus": corpus} | given | SWEEP)
    finally:
        s3.clear_instance_cache()
