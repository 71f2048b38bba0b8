import os

import pytest

from tests.app.using import App, Visit
from tests.conftest import needs


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    running = App(tmp_path_factory.mktemp("projects"), tmp_path_factory.mktemp("cache"))
    running.start()
    yield running
    running.cancel_all()
    running.stop()


@pytest.fixture(scope="module")
def browser(program):
    needs("playwright")
    from playwright.sync_api import sync_playwright

    path = program("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=path, args=["--disable-quic"])
        yield launched
        launched.close()


@pytest.fixture
def visit(browser):
    """`visit(address)` is a new tab there. Any console error or outside request fails the test."""
    tabs = Visit(browser, os.environ.get("STYLODIST_SCREENSHOTS"))
    yield tabs
    tabs.close()
    assert not tabs.faults
