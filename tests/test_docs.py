"""The manual's examples run. Those in a plain fence need a cluster, a card or an installation."""

import re
import shlex

import pytest

from stylodist.cli.main import main
from tests.clusters import ROOT
from tests.corpora import invented, pairs_of, snippets, write

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FENCE = re.compile(r"```(sh|python|toml)\n(.*?)```", re.S)


@pytest.mark.parametrize(
    "page", [p for p in PAGES if FENCE.search(p.read_text())], ids=lambda p: p.stem
)
def test_examples(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    texts = invented(works=4, words=4000)
    write(tmp_path / "DISPUTED", {"x": texts.pop("Ann_3")})
    write(tmp_path / "CORPUS", texts)
    if page.stem == "verify":
        snippets(pairs_of(20)).to_csv("PAIRS.csv", index=False)
        snippets(pairs_of(3, seed=1)).drop(columns="LABEL").to_csv("MORE.csv", index=False)
    for language, code in FENCE.findall(page.read_text()):
        if language == "toml":
            (tmp_path / "job.toml").write_text(code)
        elif language == "python":
            exec(code, {"__name__": "__main__"})
        else:
            for line in code.splitlines():
                assert main(shlex.split(line, comments=True)[1:]) == 0, line


def test_links():
    for page in PAGES:
        for target, anchor in re.findall(r"\]\((?!http)([^)#]+)#?([^)]*)\)", page.read_text()):
            text = (page.parent / target).read_text().lower().replace(" ", "-")
            text = re.sub("[,`]", "", text)  # As anchors drop them.
            assert not anchor or f"#-{anchor}\n" in text, (page, anchor)
