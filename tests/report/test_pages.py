"""Every kind of report, on names that are hard to draw and dangerous to print."""

import os
import re
import subprocess

import pandas as pd
import pytest

import stylodist
from tests.corpora import SMALL, invented, pairs_of, punctuated
from tests.report.pages import has_only_its_own_script

AUTHORS = [
    "<script>alert(1)<",
    "=$x^$ & \x1b[31m",
    "Толстой",
    "Πλάτων",
    "एक " + "very long " * 6 + "name",
]
TEXTS = punctuated(invented(AUTHORS, 3, 600, difference=0.6))
TABLE = pd.DataFrame(
    {
        "id": list(TEXTS),
        "author": [n.rpartition("_")[0] for n in TEXTS],
        "text": list(TEXTS.values()),
    }
)
JOBS = {
    "inspect": (TABLE, {}),
    "features": (TABLE, {}),
    "distances": (TABLE, {"explain": tuple(TABLE.id[-2:])}),
    "sweep": (TABLE, SMALL),
    "attribute": (TABLE[:-1], {"disputed": TABLE[-1:], "measures": "burrows,labbe"}),
    "explore": (TABLE, {}),
    "contrast": (TABLE, {"primary": AUTHORS[-1]}),
    "classify": (TABLE, {"features": "words+punctuation,transitions", "workers": 1}),
    "parse": (TABLE.assign(metre="<i>"), {"verse": True, "workers": 1}),
    "verify": (pairs_of(16), {}),
    "verify a case": (
        None,
        {"known": TABLE[:1], "questioned": TABLE[1:2], "reference": TABLE, "methods": "fusion"},
    ),
}


@pytest.fixture(scope="module", params=JOBS)
def saved(request, tmp_path_factory):
    given, settings = JOBS[request.param]
    parser = (
        {"model": request.getfixturevalue("udpipe")}
        if request.param in ("parse", "classify")
        else {}
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("STYLODIST_CACHE", str(tmp_path_factory.mktemp("cache")))
        run = getattr(stylodist, request.param.split()[0])
        return run(given, out=tmp_path_factory.mktemp("out"), **settings, **parser)


def test_names_stay_text(saved):
    page = (saved.folder / "report.html").read_text()
    assert has_only_its_own_script(page) and "\x1b" not in str(saved)
    assert not re.findall(r'(?:src|href)="(?!data:|#)', page)
    for path in saved.folder.rglob("*.csv"):
        assert not re.search(r'(^|,)"?=', path.read_text(), re.M), path


def test_it_opens_again(saved):
    assert str(stylodist.load(saved.folder)) == str(saved)


@pytest.mark.filterwarnings("ignore:Glyph|Matplotlib currently")
def test_nothing_is_clipped(saved):
    for name, figure in saved.figures.items():
        figure.draw_without_rendering()
        drawn, (width, height) = figure.get_tightbbox(), figure.get_size_inches()
        assert min(drawn.x0, drawn.y0, width - drawn.x1, height - drawn.y1) > -0.01, name


def test_the_page_opens_in_a_browser(saved, program, tmp_path):
    """The page's own policy blocks every request, and a blocked one would show in the console."""
    count = "[...document.images].filter(image => image.naturalWidth).length"
    probe = f'<script nonce="probe">onload = () => document.title = {count}</script>'
    page = (saved.folder / "report.html").read_text()
    (tmp_path / "probe.html").write_text(
        page.replace("script-src", "script-src 'nonce-probe'") + probe
    )
    flags = [
        *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
        *("--disable-background-networking", "--disable-component-update"),
        *("--enable-logging=stderr", f"--user-data-dir={tmp_path / 'profile'}", "--dump-dom"),
        *(["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []),
    ]
    browser = program("chromium", "chromium-browser", "google-chrome")
    command = [browser, *flags, (tmp_path / "probe.html").as_uri()]
    shown = subprocess.run(command, capture_output=True, text=True, timeout=120, check=True)
    assert f"<title>{len(saved.report.drawings())}</title>" in shown.stdout
    assert saved.report.title in shown.stdout and "CONSOLE" not in shown.stderr
