from uuid import uuid4

import fsspec
import pandas as pd
import pytest

import stylodist
from stylodist.locations import public
from stylodist.results import matrixfiles
from tests.corpora import SMALL
from tests.engine.test_runner import assert_same


@pytest.fixture
def url(corpus):
    url = f"memory://{uuid4().hex}"
    fsspec.filesystem("memory").put(str(corpus), f"{url}/corpus", recursive=True)
    return url


def test_corpus_cache_job_and_results_at_urls(corpus, url, monkeypatch):
    local = stylodist.sweep(corpus.as_uri(), **SMALL)
    monkeypatch.setenv("STYLODIST_CACHE", f"{url}/cache")
    job = (
        'kind = "sweep"\ncorpus = "corpus"\nout = "out"\nlengths = [150, 300]\nmfw = [10, 40, 120]'
    )
    fsspec.filesystem("memory").pipe_file(f"{url}/job.toml", job.encode())
    for _ in range(2):
        assert_same(stylodist.run(f"{url}/job.toml"), local)
    assert_same(stylodist.load(f"{url}/out"), local)
    assert stylodist.cache().entries == 2 * 9
    with pytest.raises(stylodist.StylodistError, match="another job"):
        stylodist.run(f"{url}/job.toml", mfw=5)


def test_zarr_at_a_url(corpus, url, monkeypatch):
    monkeypatch.setattr(matrixfiles, "CSV_CELLS", 1)
    for _ in range(2):
        saved = stylodist.distances(f"{url}/corpus", out=f"{url}/out")
    pd.testing.assert_frame_equal(stylodist.load(f"{url}/out").compute(), saved.compute())


def test_credentials_are_never_shown_or_saved():
    assert public("sftp://ann:se@cret@example.org/novels?token=x") == "sftp://example.org/novels"
    with pytest.raises(
        stylodist.StylodistError, match=r"cannot open nosuch://example\.org/x"
    ) as error:
        stylodist.sweep("nosuch://ann:secret@example.org/x")
    assert "secret" not in str(error.value)


def test_a_job_file_at_a_url_may_look_in_the_folder_above(url):
    job = b'kind = "features"\ncorpus = "../corpus"\nout = "./x/../../out"\nmfw = 5'
    fsspec.filesystem("memory").pipe_file(f"{url}/jobs/job.toml", job)
    assert stylodist.run(f"{url}/jobs/job.toml").shape == (9, 5)
    assert b'corpus = "../corpus"' in fsspec.filesystem("memory").cat_file(f"{url}/out/job.toml")
    assert stylodist.run(f"{url}/out").shape == (9, 5)
